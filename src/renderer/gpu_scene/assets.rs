//! Meshes, impostors, clips and masks on the device. Each stays for as long as anyone holds its handle.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use super::{
    clips::{StoredClip, store_clip},
    geometries::{StoredGeometry, store_geometry},
    shown_parts::StoredImpostor,
};
use crate::{
    animation::{BoneMask, MaskData},
    asset::{Clip, ClipData, MeshData, Skin, SkinData, Watch},
    bake::{Baker, ClipJob, Digest, GeometryJob, GeometryOptions, ImpostorJob, Probes, ProbesJob, Ready},
    gpu::{Block, Heap},
};

/// A skin, a geometry's number, a surface, and whether it is double-sided and can be seen through.
type ImpostorKey = (Watch<SkinData>, u64, usize, [bool; 2]);

/// What is not here yet is taken from the baker, which bakes it if nobody has.
pub(crate) struct Assets {
    pub heap: Heap,
    pub baker: Baker,
    geometries: HashMap<(Watch<MeshData>, GeometryOptions), Arc<StoredGeometry>>,
    geometries_stored: u64,
    /// By the skin and its geometry's number.
    probes: HashMap<(Watch<SkinData>, u64), Ready<Probes>>,
    impostors: HashMap<ImpostorKey, Arc<StoredImpostor>>,
    /// The baker's copy of an impostor goes once it is uploaded, so equal parts are matched here.
    impostors_by_content: HashMap<Digest, Weak<StoredImpostor>>,
    clips: HashMap<Watch<ClipData>, StoredClip>,
    masks: HashMap<Watch<MaskData>, Block>,
}

fn impostor_key(ImpostorJob { part, is_see_through, .. }: &ImpostorJob, geometry: &StoredGeometry) -> ImpostorKey {
    (part.skin().0.watch(), geometry.number, part.0.surface, [part.material().is_double_sided(), *is_see_through])
}

impl Assets {
    pub fn new() -> Self {
        Self {
            heap: Heap::new("meshes and clips"),
            baker: Baker::new(),
            geometries: HashMap::new(),
            geometries_stored: 0,
            probes: HashMap::new(),
            impostors: HashMap::new(),
            impostors_by_content: HashMap::new(),
            clips: HashMap::new(),
            masks: HashMap::new(),
        }
    }

    pub(super) fn stored_geometry(&self, job: &GeometryJob) -> Option<Arc<StoredGeometry>> {
        self.geometries.get(&(job.mesh.0.watch(), job.options.clone())).cloned()
    }

    pub(super) fn geometry(&mut self, job: &GeometryJob) -> Arc<StoredGeometry> {
        let stored = self.geometries.entry((job.mesh.0.watch(), job.options.clone())).or_insert_with(|| {
            self.geometries_stored += 1;
            Arc::new(store_geometry(&mut self.heap, self.baker.run(job), job.mesh.0.serial, self.geometries_stored))
        });
        stored.clone()
    }

    pub(super) fn has_probes(&self, skin: &Skin, geometry: &StoredGeometry) -> bool {
        self.probes.contains_key(&(skin.0.watch(), geometry.number))
    }

    pub(super) fn probes(&mut self, skin: &Skin, geometry: &StoredGeometry) -> Ready<Probes> {
        let bake = || self.baker.run(&ProbesJob { skin: skin.clone(), geometry: geometry.source.clone() });
        self.probes.entry((skin.0.watch(), geometry.number)).or_insert_with(bake).clone()
    }

    pub(super) fn has_impostor(&self, job: &ImpostorJob, geometry: &StoredGeometry) -> bool {
        self.impostors.contains_key(&impostor_key(job, geometry))
    }

    pub(super) fn has_equal_impostor(&self, job: &ImpostorJob) -> bool {
        self.impostors_by_content.get(&self.baker.digest(job)).is_some_and(|stored| stored.strong_count() > 0)
    }

    pub(super) fn impostor(&mut self, job: &ImpostorJob, geometry: &StoredGeometry) -> Arc<StoredImpostor> {
        let stored = self.impostors.entry(impostor_key(job, geometry)).or_insert_with(|| {
            let equal = self.impostors_by_content.entry(self.baker.digest(job)).or_default();
            equal.upgrade().unwrap_or_else(|| {
                let stored = Arc::new(StoredImpostor::store(&mut self.heap, &self.baker.run(job)));
                *equal = Arc::downgrade(&stored);
                stored
            })
        });
        stored.clone()
    }

    pub(super) fn has_clip(&self, clip: &Clip) -> bool {
        self.clips.contains_key(&clip.0.watch())
    }

    pub(super) fn clip(&mut self, clip: &Clip) -> &StoredClip {
        let store = || store_clip(&mut self.heap, clip, self.baker.run(&ClipJob(clip.clone())));
        self.clips.entry(clip.0.watch()).or_insert_with(store)
    }

    pub(super) fn mask(&mut self, mask: &BoneMask) -> u32 {
        self.masks.entry(mask.0.watch()).or_insert_with(|| self.heap.store(&mask.0.weights)).start
    }

    /// Frees what nobody holds any more. The crowd holds everything that its characters use.
    ///
    /// It leaves the blocks of clips and masks to the caller, since motion vectors may read those once more.
    pub(super) fn sweep(&mut self) -> Vec<Block> {
        let heap = &mut self.heap;
        self.geometries.extract_if(|key, _| !key.0.is_alive()).for_each(|(_, stored)| heap.free_all(&stored.blocks));
        self.probes.retain(|key, _| key.0.is_alive());
        let impostors = self.impostors.extract_if(|key, _| !key.0.is_alive());
        impostors.filter_map(|(_, stored)| Arc::into_inner(stored)).for_each(|last| heap.free_all(&last.blocks));
        self.impostors_by_content.retain(|_, stored| stored.strong_count() > 0);
        let clips = self.clips.extract_if(|key, _| !key.is_alive()).flat_map(|(_, stored)| stored.blocks);
        clips.chain(self.masks.extract_if(|key, _| !key.is_alive()).map(|(_, block)| block)).collect()
    }
}
