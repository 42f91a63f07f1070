//! The heaps, and everything in them that characters share.

use super::{
    assets::Assets, batches::Batches, gaze_bounds::GazeBounds, impostor_sets::ImpostorSets, level_errors::LevelTables,
    materials::Materials, mesh_sets::MeshSets, posed_bones::PosedBoneLists, springs::StoredRigs,
};
use crate::{
    bake::Need,
    gpu::{Block, Device, Heap},
    look::Look,
};

pub(crate) struct Stores {
    /// What dressing and playing change.
    pub records: Heap,
    pub assets: Assets,
    pub batches: Batches,
    pub(super) materials: Materials,
    pub(super) mesh_sets: MeshSets,
    pub(super) impostor_sets: ImpostorSets,
    pub(super) level_tables: LevelTables,
    pub(super) gaze_bounds: GazeBounds,
    pub(super) posed_bones: PosedBoneLists,
    pub(super) spring_rigs: StoredRigs,
}

impl Stores {
    pub fn new(device: &Device) -> Self {
        Self {
            records: Heap::new("looks and playbacks"),
            assets: Assets::new(device),
            batches: Batches::default(),
            materials: Materials::default(),
            mesh_sets: MeshSets::default(),
            impostor_sets: ImpostorSets::default(),
            level_tables: LevelTables::default(),
            gaze_bounds: GazeBounds::default(),
            posed_bones: PosedBoneLists::default(),
            spring_rigs: StoredRigs::default(),
        }
    }

    pub(super) fn needs_of(&self, look: &Look) -> Vec<Need> {
        Need::of_look(look, &self.assets.baker, |material| self.materials.as_edited(material))
    }

    /// Frees what nothing uses, holders before what they hold. Returns what [`Assets::sweep`] leaves to its caller.
    pub(super) fn sweep(&mut self) -> Vec<Block> {
        self.level_tables.sweep(&mut self.records);
        self.gaze_bounds.sweep();
        self.posed_bones.sweep(&mut self.records);
        self.spring_rigs.sweep(&mut self.records);
        self.mesh_sets.sweep(&mut self.records);
        self.impostor_sets.sweep(&mut self.records);
        self.batches.sweep(&mut self.records);
        self.materials.sweep(&mut self.records);
        self.assets.sweep()
    }
}
