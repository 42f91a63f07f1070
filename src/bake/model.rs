//! Writes a model with everything that is baked from it.

use std::collections::HashSet;

use super::{Baker, ImpostorJob, Job, Need, Steps};
use crate::{
    asset::{BakedOutputs, BlockFamily, Model, Part, write_baked},
    binary::{self, Array, Digest},
    look::Look,
};

impl Baker {
    /// Gives the bytes of a baked model, for a game's build step. [`Model::load`] reads it with neither the `gltf` nor
    /// the `lod` feature, and a renderer then has nothing left to bake.
    ///
    /// Its images are replaced by their mipmaps, [compressed](Self::with_compression) as this baker says.
    /// Those of a model that was baked already stay as they are.
    pub fn bake_model(&self, model: &Model) -> Vec<u8> {
        let (mut baker, look) = (self.clone(), Look::new(model));
        baker.block_family = Some(BlockFamily::Bc);
        let of_part = |part: &Part| {
            let materials = part.0.variants.iter().map(|(_, material)| material).chain([part.material()]);
            materials.flat_map(|material| Need::of_part(part, &look, material, &baker)).collect::<Vec<_>>()
        };
        // As it will be once the file is loaded.
        let in_one_file = |need: Need| match need {
            Need::Impostor(job) => {
                Need::Impostor(ImpostorJob { parts_in_file: job.parts_in_file.max(model.parts().len()), ..job })
            }
            other => other,
        };
        let needs =
            model.parts().iter().flat_map(of_part).map(in_one_file).chain(model.clips().iter().map(Need::of_clip));
        let needs = Vec::from_iter(needs.collect::<HashSet<_>>());
        let _baked = baker.bake_all(&needs, &Steps::new(needs.len()), |_| false);

        let mut outputs = BakedOutputs::default();
        for need in &needs {
            let BakedOutputs { meshes, clips, images } = &mut outputs;
            match need {
                Need::Geometry(job) => meshes.entry(job.mesh.clone()).or_default().extend([baker.encoded(job)]),
                Need::Probes(job) => meshes.entry(job.skin.mesh.clone()).or_default().extend([baker.encoded(job)]),
                Need::Impostor(job) => meshes.entry(job.part.mesh().clone()).or_default().extend([baker.encoded(job)]),
                Need::Clip(job) => clips.entry(job.0.clone()).or_default().extend([baker.encoded(job)]),
                Need::Mipmaps(job) => {
                    images.entry(job.image.clone()).or_default().extend([(job.usage, (*baker.run(job)).clone())])
                }
            }
        }
        write_baked(model, outputs)
    }

    fn encoded(&self, job: &impl Job) -> (Digest, Array<u8>) {
        (self.key(job), Array(binary::encode(&*self.run(job))))
    }
}
