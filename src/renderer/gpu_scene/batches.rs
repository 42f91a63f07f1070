//! Gives each surface in use a draw command at each level.
//!
//! The CPU fixes the slots and the GPU fills in their counts. An empty command costs next to nothing, the order of
//! draws is the same in every frame, and no `drawIndirectCount` is needed.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use super::geometries::StoredGeometry;
use crate::{
    asset::Part,
    bake::MAX_LEVELS,
    gpu::{Block, Heap},
    renderer::{draw_streams::Stream, records},
};

pub(crate) struct Batch {
    pub block: Block,
    geometry: Arc<StoredGeometry>,
}

#[derive(Default)]
pub(crate) struct Batches {
    /// By the serial of the mesh, the number of the geometry, the surface and the stream.
    shared: BTreeMap<(u64, u64, usize, Stream), Arc<Batch>>,
    is_stale: bool,
    has_mirrored: bool,
    has_fading: bool,
    pub slots: Block,
    pub slot_count: u32,
    /// The slots of each stream.
    pub ranges: [Range<u32>; Stream::COUNT],
}

impl Batches {
    pub fn get(
        &mut self,
        geometry: &Arc<StoredGeometry>,
        part: &Part,
        stream: Stream,
        records: &mut Heap,
    ) -> Arc<Batch> {
        let batch =
            self.shared.entry((part.mesh().0.serial, geometry.number, part.0.surface, stream)).or_insert_with(|| {
                self.is_stale = true;
                Arc::new(Batch { block: records.store(&[records::Batch::default()]), geometry: geometry.clone() })
            });
        batch.clone()
    }

    /// From now on, mirrored instances have streams of their own. Most crowds never need them.
    pub fn allow_mirrored(&mut self) {
        self.is_stale |= !std::mem::replace(&mut self.has_mirrored, true);
    }

    /// The same for those that are fading, which need a shader that can discard.
    pub fn allow_fading(&mut self) {
        self.is_stale |= !std::mem::replace(&mut self.has_fading, true);
    }

    pub fn sweep(&mut self, records: &mut Heap) {
        for (_, batch) in self.shared.extract_if(.., |_, batch| Arc::strong_count(batch) == 1) {
            records.free(batch.block);
            self.is_stale = true;
        }
    }

    pub fn assign_slots(&mut self, heap: &mut Heap) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        let mut slots = Vec::new();
        let mut batch_records = vec![records::Batch::default(); self.shared.len()];
        for stream in Stream::all() {
            let first = slots.len() as u32;
            // Fine levels are near the camera, so this order draws roughly from near to far.
            for level in 0..MAX_LEVELS {
                for ((&(.., surface, own), batch), record) in self.shared.iter().zip(&mut batch_records) {
                    let takes = own.variants(self.has_mirrored, self.has_fading).map(|variant| variant == stream);
                    let surface = &batch.geometry.surfaces[surface];
                    let Some(slot) = surface.levels.get(level) else { continue };
                    let slot = if level == 0 && own.is_sorted() { &surface.finest_blended } else { slot };
                    for side in (0..takes.len()).filter(|&side| takes[side]) {
                        record.slots[side * MAX_LEVELS + level] = slots.len() as u32;
                    }
                    if takes.contains(&true) {
                        slots.push(records::Slot { stream: stream.index() as u32, ..*slot });
                    }
                }
            }
            self.ranges[stream.index()] = first..slots.len() as u32;
        }
        for (batch, record) in self.shared.values().zip(batch_records) {
            heap.write(batch.block.start, &[record]);
        }
        heap.resize(&mut self.slots, size_of_val(&slots[..]));
        heap.write(self.slots.start, &slots);
        self.slot_count = slots.len() as u32;
    }
}
