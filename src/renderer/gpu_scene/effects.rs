//! The device's copy of a crowd's effects.

use crate::{
    crowd::{Crowd, Effects, Revision},
    gpu::Table,
};

pub(crate) struct StoredEffects {
    /// They end with an empty one.
    pub(super) rows: Vec<Effects>,
    pub(super) table: Table,
    pub outlined: u64,
    pub fading: u64,
}

impl StoredEffects {
    pub(super) fn new() -> Self {
        Self { rows: vec![Effects::default()], table: Table::new("characters"), outlined: 0, fading: 0 }
    }

    pub fn row_count(&self) -> u32 {
        self.rows.len() as u32 - 1
    }

    pub(super) fn follow(&mut self, crowd: &Crowd, seen: Revision) {
        if seen == Revision::default() {
            (self.rows, self.outlined, self.fading) = (Vec::new(), 0, 0);
            self.table.mark_all();
        }
        let given = &crowd.effects.rows;
        self.rows.resize(given.len() + 1, Effects::default());
        for row in crowd.effects.changes.since(seen, given.len()).flatten() {
            let (old, new) = (std::mem::replace(&mut self.rows[row], given[row]), given[row]);
            if old != new {
                self.outlined = self.outlined + u64::from(new.has_outline()) - u64::from(old.has_outline());
                self.fading = self.fading + u64::from(new.fade() > 0) - u64::from(old.fade() > 0);
                self.table.mark(row * size_of::<Effects>()..(row + 1) * size_of::<Effects>());
            }
        }
    }
}
