//! A crowd's ground and markers, as the shaders read them.

use crate::{
    crowd::{Crowd, Ground, Revision},
    gpu::{AssetHeap, Block, Table},
    renderer::records::{self, NONE},
};

pub(crate) struct Surroundings {
    ground: Option<Ground>,
    ground_blocks: Vec<Block>,
    pub(super) markers: Vec<records::Marker>,
    pub(super) marker_table: Table,
}

impl Surroundings {
    pub(super) fn new() -> Self {
        Self { ground: None, ground_blocks: Vec::new(), markers: Vec::new(), marker_table: Table::new("markers") }
    }

    /// `last` is the last frame that was recorded.
    pub(super) fn follow(&mut self, crowd: &Crowd, seen: Revision, last: u64, heap: &mut AssetHeap) {
        if self.ground != crowd.ground {
            heap.free_all(&std::mem::take(&mut self.ground_blocks));
            self.ground = crowd.ground.clone();
            self.ground.iter().for_each(|ground| _ = heap.store_in(&mut self.ground_blocks, &ground.0.heights));
        }
        let (marks, previous_number) = (&crowd.markers.marks, last as u32);
        self.markers.resize(marks.len(), Default::default());
        for run in crowd.markers.changes.since(seen, marks.len()) {
            self.marker_table.mark(run.start * size_of::<records::Marker>()..run.end * size_of::<records::Marker>());
            for (mark, record) in marks[run.clone()].iter().zip(&mut self.markers[run]) {
                let (point, anchor) = (mark.point.into(), mark.anchor.unwrap_or(NONE));
                // It may have been followed already, for a frame that then failed.
                let last_drawn = if record.previous_number == previous_number { record.previous } else { record.point };
                let previous = if mark.cut > seen { point } else { last_drawn };
                *record = records::Marker { point, anchor, previous, previous_number };
            }
        }
    }

    pub fn describe_ground(&self, frame: &mut records::Frame) {
        if let (Some(Ground(ground)), [heights]) = (&self.ground, &self.ground_blocks[..]) {
            (frame.ground_corner, frame.ground_counts) =
                (ground.corner.into(), ground.counts.map(|count| count as u32));
            (frame.ground_spacing, frame.ground_heights) = (ground.spacing, heights.start);
        }
    }
}
