//! Motion vectors pose each character again as it was in the frame before, so what that frame read stays for one more.

use std::sync::Arc;

use super::{looks::StoredLook, posed_bones::PosedBones, stores::Stores};
use crate::{crowd::Revision, gpu::Block};

/// What has gone out of use since the last frame that was recorded.
#[derive(Default)]
pub(super) struct Past {
    /// That frame's number.
    pub frame: u64,
    /// Whether the next frame may read it.
    is_needed: bool,
    entries: Vec<Block>,
    looks: Vec<Arc<StoredLook>>,
    bones: Vec<Arc<PosedBones>>,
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
    pub fn keep_entries(&mut self, row: &mut Continuity, entries: &mut Block, is_unbaked: bool) {
        if self.is_needed && row.replaced_after.replace(self.frame) != Some(self.frame) {
            self.entries.push(std::mem::take(entries));
            self.unbaked += u64::from(is_unbaked);
        }
    }

    pub fn keep_look(&mut self, look: Arc<StoredLook>) {
        self.looks.push(look);
    }

    pub fn keep_bones(&mut self, bones: Arc<PosedBones>) {
        self.bones.push(bones);
    }

    pub fn keep_assets(&mut self, blocks: Vec<Block>) {
        self.assets.extend(blocks);
    }

    /// `last` is the last frame that was recorded, and `had_motion` is whether the next may look back to it. Returns
    /// whether it freed a look.
    pub fn begin_frame(&mut self, last: u64, had_motion: bool, stores: &mut Stores) -> bool {
        self.is_needed = had_motion;
        std::mem::replace(&mut self.frame, last) != last && self.free(stores)
    }

    pub fn free_if_unneeded(&mut self, stores: &mut Stores) -> bool {
        !self.is_needed && self.free(stores)
    }

    fn free(&mut self, stores: &mut Stores) -> bool {
        let had_looks = !self.looks.is_empty();
        self.unbaked = 0;
        self.bones.clear();
        self.entries.drain(..).for_each(|block| stores.records.free(block));
        stores.assets.heap.free_all(&std::mem::take(&mut self.assets));
        self.looks.drain(..).for_each(|look| stores.records.free_all(&look.blocks));
        had_looks
    }
}
