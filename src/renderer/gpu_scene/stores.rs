//! The heaps, and everything in them that characters share.

use super::{
    assets::Assets, batches::Batches, impostor_sets::ImpostorSets, level_errors::LevelTables, materials::Materials,
    mesh_sets::MeshSets,
};
use crate::gpu::{Block, Heap};

pub(crate) struct Stores {
    /// What dressing and playing change.
    pub records: Heap,
    pub assets: Assets,
    pub batches: Batches,
    pub(super) materials: Materials,
    pub(super) mesh_sets: MeshSets,
    pub(super) impostor_sets: ImpostorSets,
    pub(super) level_tables: LevelTables,
}

impl Stores {
    pub fn new() -> Self {
        Self {
            records: Heap::new("looks and playbacks"),
            assets: Assets::new(),
            batches: Batches::default(),
            materials: Materials::default(),
            mesh_sets: MeshSets::default(),
            impostor_sets: ImpostorSets::default(),
            level_tables: LevelTables::default(),
        }
    }

    /// Frees what nothing uses, holders before what they hold. Returns what [`Assets::sweep`] leaves to its caller.
    pub(super) fn sweep(&mut self) -> Vec<Block> {
        self.level_tables.sweep(&mut self.records);
        self.mesh_sets.sweep(&mut self.records);
        self.impostor_sets.sweep(&mut self.records);
        self.batches.sweep(&mut self.records);
        self.materials.sweep(&mut self.records);
        self.assets.sweep()
    }
}
