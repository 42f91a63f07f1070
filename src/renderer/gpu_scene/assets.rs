//! Meshes, impostors, clips and masks on the device. Each stays for as long as anyone holds its handle.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{clips::StoredClip, geometries::StoredGeometry, shelf::Shelf, shown_parts::StoredImpostor};
use crate::{
    animation::{BoneMask, MaskData},
    asset::{Clip, ClipData, MeshData, Skin, SkinData, Watch},
    bake::{Baker, ClipJob, GeometryJob, GeometryOptions, ImpostorJob, Need, Probes, ProbesJob, Ready},
    binary::Digest,
    gpu::{AssetHeap, Block, Device, Textures},
};

type GeometryKey = (Watch<MeshData>, GeometryOptions);
type ProbesKey = (Watch<SkinData>, GeometryOptions);
/// With a surface, and whether it is double-sided and can be seen through.
type ImpostorKey = (ProbesKey, usize, [bool; 2]);

/// What is not here yet is taken from the baker, which bakes it if nobody has.
pub(crate) struct Assets {
    pub heap: AssetHeap,
    pub baker: Baker,
    /// Whether the compute rasteriser takes triangles in clusters, if there is one.
    clusters: Option<bool>,
    geometries: Shelf<GeometryKey, StoredGeometry>,
    geometries_stored: u64,
    probes: Shelf<ProbesKey, Ready<Probes>>,
    impostors: Shelf<ImpostorKey, StoredImpostor>,
    clips: Shelf<Watch<ClipData>, StoredClip>,
    masks: HashMap<Watch<MaskData>, Vec<Block>>,
    skins: HashSet<Watch<SkinData>>,
}

fn geometry_key(job: &GeometryJob) -> GeometryKey {
    (job.mesh.0.watch(), job.options.clone())
}

fn probes_key(skin: &Skin, geometry: &GeometryJob) -> ProbesKey {
    (skin.0.watch(), geometry.options.clone())
}

fn impostor_key(ImpostorJob { part, geometry, is_see_through, .. }: &ImpostorJob) -> ImpostorKey {
    (probes_key(part.skin(), geometry), part.0.surface, [part.material().is_double_sided(), *is_see_through])
}

impl Assets {
    pub fn new(device: &Device) -> Self {
        let (mut baker, capabilities) = (Baker::new(), device.info().capabilities);
        baker.block_family = device.info().features.block_family;
        Self {
            heap: AssetHeap::new("meshes and clips"),
            baker,
            clusters: capabilities.atomics_64.then_some(capabilities.gpu_shaders),
            geometries: Shelf::new(),
            geometries_stored: 0,
            probes: Shelf::new(),
            impostors: Shelf::new(),
            clips: Shelf::new(),
            masks: HashMap::new(),
            skins: HashSet::new(),
        }
    }

    pub fn set_baker(&mut self, baker: &Baker) {
        let block_family = std::mem::replace(&mut self.baker, baker.clone()).block_family;
        self.baker.block_family = block_family;
    }

    pub(super) fn geometry(&mut self, job: &GeometryJob) -> Arc<StoredGeometry> {
        let store = || {
            self.geometries_stored += 1;
            StoredGeometry::store(&mut self.heap, &self.baker.run(job), self.clusters, self.geometries_stored)
        };
        self.geometries.get(geometry_key(job), || self.baker.digest(job), store).clone()
    }

    pub(super) fn probes(&mut self, job: &ProbesJob) -> Arc<Ready<Probes>> {
        self.skins.insert(job.skin.0.watch());
        self.probes.get(probes_key(&job.skin, &job.geometry), || self.baker.digest(job), || self.baker.run(job)).clone()
    }

    pub(super) fn impostor(&mut self, job: &ImpostorJob) -> Arc<StoredImpostor> {
        let store = || StoredImpostor::store(&mut self.heap, &self.baker.run(job));
        self.impostors.get(impostor_key(job), || self.baker.digest(job), store).clone()
    }

    pub(super) fn clip(&mut self, clip: &Clip) -> &StoredClip {
        let job = || ClipJob(clip.clone());
        let store = || StoredClip::store(&mut self.heap, clip, &self.baker.run(&job()));
        self.clips.get(clip.0.watch(), || self.baker.digest(&job()), store)
    }

    pub(super) fn mask(&mut self, mask: &BoneMask) -> u32 {
        let blocks = self.masks.entry(mask.0.watch()).or_default();
        blocks.first().map(|block| block.start).unwrap_or_else(|| self.heap.store_in(blocks, &mask.0.weights))
    }

    /// A quick sign that a look may need baking.
    pub(super) fn is_new(&self, skin: &Skin) -> bool {
        !self.skins.contains(&skin.0.watch())
    }

    pub(super) fn has_clip(&self, clip: &Clip) -> bool {
        self.clips.has(&clip.0.watch())
    }

    pub(super) fn has(&self, need: &Need, textures: &Textures) -> bool {
        match need {
            Need::Geometry(job) => self.geometries.has(&geometry_key(job)),
            Need::Probes(job) => self.probes.has(&probes_key(&job.skin, &job.geometry)),
            Need::Impostor(job) => self.impostors.has(&impostor_key(job)),
            Need::Clip(job) => self.has_clip(&job.0),
            Need::Mipmaps(job) => textures.has_slot(&job.image, job.usage) || textures.is_borrowed(&job.image),
        }
    }

    /// Whether it has the output of a job with this digest, from whatever handle.
    pub(super) fn has_content(&self, digest: &Digest, textures: &Textures) -> bool {
        self.geometries.has_content(digest)
            || self.probes.has_content(digest)
            || self.impostors.has_content(digest)
            || self.clips.has_content(digest)
            || textures.has_content(digest)
    }

    /// Returns how many bytes that adds to the frame's upload.
    pub(super) fn take_in(&mut self, need: &Need, textures: &mut Textures) -> u64 {
        let before = self.heap.written;
        match need {
            Need::Geometry(job) => _ = self.geometry(job),
            Need::Probes(job) => _ = self.probes(job),
            Need::Impostor(job) => _ = self.impostor(job),
            Need::Clip(job) => _ = self.clip(&job.0),
            Need::Mipmaps(job) => {
                textures.slot(&job.image, job.usage, &self.baker);
                return textures.waiting_bytes(&self.baker.digest(job));
            }
        }
        self.heap.written - before
    }

    /// Frees what nobody holds any more. The crowd holds everything that its characters use.
    ///
    /// It leaves the blocks of clips and masks to the caller, since motion vectors may read those once more.
    pub(super) fn sweep(&mut self) -> Vec<Block> {
        let heap = &mut self.heap;
        self.geometries.sweep(|key| key.0.is_alive()).for_each(|geometry| geometry.free(heap));
        self.probes.sweep(|key| key.0.is_alive()).for_each(drop);
        self.impostors.sweep(|key| key.0.0.is_alive()).for_each(|impostor| heap.free_all(&impostor.blocks));
        self.skins.retain(Watch::is_alive);
        let clips = self.clips.sweep(Watch::is_alive).flat_map(|clip| clip.blocks);
        clips.chain(self.masks.extract_if(|key, _| !key.is_alive()).flat_map(|(_, blocks)| blocks)).collect()
    }
}
