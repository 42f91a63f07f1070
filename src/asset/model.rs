use std::fmt;

use super::{Clip, Dynamics, Image, Part, PartBoxes, Shared, Skeleton, TextureSlot};
use crate::{
    Error, Result,
    error::{ensure, quoted},
};

/// Something that was wrong or unsupported but did not stop the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning(pub(crate) String);

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A skeleton with its parts and clips: the contents of one glTF file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Model(pub(crate) Shared<ModelData>);

#[derive(Clone)]
pub(crate) struct ModelData {
    pub skeleton: Skeleton,
    pub parts: Vec<Part>,
    pub clips: Vec<Clip>,
    pub warnings: Vec<Warning>,
    pub dynamics: Dynamics,
    /// Those that its materials use, by their indices in a glTF file's `images`.
    pub numbered_images: Vec<(usize, Image)>,
}

impl Model {
    /// Gathers parts and clips that were made for `skeleton`. Either list may be empty.
    pub fn new(skeleton: &Skeleton, parts: Vec<Part>, clips: Vec<Clip>) -> Result<Self> {
        let owners = (parts.iter().map(|part| ("part", part.name(), part.skeleton())))
            .chain(clips.iter().map(|clip| ("clip", clip.name(), clip.skeleton())));
        for (kind, name, owner) in owners {
            ensure!(owner == skeleton, format_args!("{kind} {}", quoted(name)), "it was made for another skeleton");
        }
        let own = || parts.iter().filter(|part| !part.skin().is_attached && !part.is_hidden_by_default());
        if own().next().is_some() {
            let mut seen = std::collections::HashSet::new();
            skeleton
                .part_boxes()
                .get_or_init(|| own().filter(|part| seen.insert(part.skin())).map(PartBoxes::of).collect());
        }
        let (warnings, dynamics, numbered_images) = Default::default();
        Ok(Self(Shared::new(ModelData {
            skeleton: skeleton.clone(),
            parts,
            clips,
            warnings,
            dynamics,
            numbered_images,
        })))
    }

    /// The skeleton. For a glTF file it holds the scene's nodes, less those that only carry a mesh.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    /// Every part. For a glTF file there is one for each primitive of each mesh node.
    pub fn parts(&self) -> &[Part] {
        &self.0.parts
    }

    /// The parts that have this name, or whose material has it. There is at least one.
    pub fn parts_named(&self, name: &str) -> Result<Vec<&Part>> {
        let found: Vec<_> = self.parts().iter().filter(|part| part.answers_to(name)).collect();
        let names = self.parts().iter().flat_map(|part| [part.name(), part.material().name()]);
        if found.is_empty() { Err(Error::unknown("part", name, names)) } else { Ok(found) }
    }

    /// Every clip, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// The first clip with this name.
    pub fn clip(&self, name: &str) -> Result<&Clip> {
        let found = self.clips().iter().find(|clip| clip.name() == name);
        found.ok_or_else(|| Error::unknown("clip", name, self.clips().iter().map(Clip::name)))
    }

    /// The images that the parts' materials use, each once.
    pub fn images(&self) -> Vec<&Image> {
        let mut seen = std::collections::HashSet::new();
        let textures = (self.parts().iter())
            .flat_map(|part| TextureSlot::ALL.iter().filter_map(|&slot| part.material().texture(slot)));
        textures.map(|texture| texture.image()).filter(|image| seen.insert(*image)).collect()
    }

    /// The names of its material variants, sorted, for [`Look::set_variant`](crate::Look::set_variant).
    pub fn variants(&self) -> Vec<&str> {
        let mut files = std::collections::HashSet::new();
        let firsts = self.parts().iter().filter(|part| files.insert(part.0.variant_names.as_ptr()));
        let names: std::collections::BTreeSet<&str> = firsts.flat_map(Part::variant_names).collect();
        names.into_iter().collect()
    }

    /// Whether it came from a VRM file with a humanoid map, baked or not.
    pub fn is_vrm(&self) -> bool {
        !self.skeleton().hints().roles.is_empty()
    }

    /// A VRM's spring bones and node constraints, for a host that simulates them. Any other model has none.
    pub fn dynamics(&self) -> &Dynamics {
        &self.0.dynamics
    }

    /// What the importer skipped or replaced.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }
}
