//! Shares out the room in a buffer that shaders address by granule.

use std::collections::{BTreeMap, BTreeSet};

/// Bytes. It is the size of a draw vertex, so that any block can start a vertex buffer range.
pub(crate) const GRANULE: usize = 32;

/// Zeros at the start of every heap, for null pointers to point at. No record is larger.
pub(super) const NULL_BYTES: usize = 12 * GRANULE;

/// Granules in a heap. An empty block starts at zero, the shaders' null pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Block {
    pub start: u32,
    pub(super) length: u32,
}

pub(super) struct Granules {
    end: u32,
    holes_by_start: BTreeMap<u32, u32>,
    holes_by_length: BTreeSet<(u32, u32)>,
}

impl Granules {
    pub fn new() -> Self {
        Self { end: (NULL_BYTES / GRANULE) as u32, holes_by_start: BTreeMap::new(), holes_by_length: BTreeSet::new() }
    }

    /// Up to the end of the last block.
    pub fn bytes(&self) -> usize {
        self.end as usize * GRANULE
    }

    pub fn allocate(&mut self, bytes: usize) -> Block {
        let length = bytes.div_ceil(GRANULE) as u32;
        if length == 0 {
            return Block::default();
        }
        if let Some(&(hole, start)) = self.holes_by_length.range((length, 0)..).next() {
            self.take_hole(start, hole);
            if hole > length {
                self.add_hole(start + length, hole - length);
            }
            return Block { start, length };
        }
        self.end += length;
        Block { start: self.end - length, length }
    }

    pub fn free(&mut self, Block { mut start, mut length }: Block) {
        if length == 0 {
            return;
        }
        if let Some((&before, &size)) =
            self.holes_by_start.range(..start).next_back().filter(|(at, size)| *at + *size == start)
        {
            self.take_hole(before, size);
            (start, length) = (before, length + size);
        }
        if let Some(&size) = self.holes_by_start.get(&(start + length)) {
            self.take_hole(start + length, size);
            length += size;
        }
        if start + length < self.end { self.add_hole(start, length) } else { self.end = start }
    }

    fn add_hole(&mut self, start: u32, length: u32) {
        self.holes_by_start.insert(start, length);
        self.holes_by_length.insert((length, start));
    }

    fn take_hole(&mut self, start: u32, length: u32) {
        self.holes_by_start.remove(&start);
        self.holes_by_length.remove(&(length, start));
    }
}
