//! Motion vectors pose each character again as it was in the frame before, so what that frame read stays for one more.

use std::sync::Arc;

use super::{Mirror, Row, dress::Dress};
use crate::{crowd::Revision, gpu::Block};

/// What has gone out of use since the last frame that was recorded.
#[derive(Default)]
pub(super) struct Past {
    /// That frame's number.
    frame: u64,
    /// Whether the next frame may read it.
    is_needed: bool,
    entries: Vec<Block>,
    dresses: Vec<Arc<Dress>>,
    /// Of clips and masks, in the heap of assets.
    assets: Vec<Block>,
    /// How many of the replaced entries no baked pose could show.
    pub unbaked: u64,
}

/// Tells the GPU whether a row's character moved on from the frame before.
#[derive(Default)]
pub(super) struct Continuity {
    cut: Revision,
    pub stamp: u16,
    /// The recorded frames after which it was last stamped, and last got new entries.
    stamped_after: Option<u64>,
    replaced_after: Option<u64>,
}

impl Past {
    /// A stamp changes at most once between two frames, so it cannot wrap round to the same.
    pub fn stamp(&self, row: &mut Continuity, cut: Revision) {
        if std::mem::replace(&mut row.cut, cut) != cut && row.stamped_after.replace(self.frame) != Some(self.frame) {
            row.stamp = row.stamp.wrapping_add(1);
        }
    }

    /// Takes the block that the last frame read away from a row that is about to be rewritten.
    pub fn keep_entries(&mut self, row: &mut Row) {
        if self.is_needed && row.continuity.replaced_after.replace(self.frame) != Some(self.frame) {
            self.entries.push(std::mem::take(&mut row.entries));
            self.unbaked += u64::from(row.is_unbaked);
        }
    }

    pub fn keep_dress(&mut self, dress: Arc<Dress>) {
        self.dresses.push(dress);
    }

    pub fn keep_assets(&mut self, blocks: Vec<Block>) {
        self.assets.extend(blocks);
    }
}

impl Mirror {
    /// `last` is the last frame that was recorded, and `had_motion` is whether the next may look back to it.
    pub fn begin_frame(&mut self, last: u64, had_motion: bool) {
        if std::mem::replace(&mut self.past.frame, last) != last {
            self.free_past();
        }
        self.past.is_needed = had_motion;
    }

    pub(super) fn free_past_if_unneeded(&mut self) {
        if !self.past.is_needed {
            self.free_past();
        }
    }

    fn free_past(&mut self) {
        self.past.unbaked = 0;
        self.past.entries.drain(..).for_each(|block| self.records.free(block));
        self.past.assets.drain(..).for_each(|block| self.assets.heap.free(block));
        for dress in self.past.dresses.drain(..) {
            self.records.free_all(&dress.blocks);
            self.frames_until_sweep = 0;
        }
    }
}
