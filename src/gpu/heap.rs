//! Records of any type in one table, which shaders address by granule.
//!
//! A freed range may be used again at once: its new contents arrive by a copy that is ordered after earlier frames.

use bytemuck::Pod;

use super::{
    Block, GRANULE, Table,
    granules::{Granules, NULL_BYTES},
};

/// Spare room that is not worth giving back.
const KEPT_BYTES: usize = 1 << 20;

pub(crate) struct Heap {
    pub table: Table,
    pub bytes: Vec<u8>,
    granules: Granules,
}

impl Heap {
    pub fn new(purpose: &'static str) -> Self {
        Self { table: Table::new(purpose), bytes: vec![0; NULL_BYTES], granules: Granules::new() }
    }

    pub fn store<T: Pod>(&mut self, records: &[T]) -> Block {
        let block = self.allocate(size_of_val(records));
        self.write(block.start, records);
        block
    }

    /// Stores records, adds their block to `owned`, and returns its pointer.
    pub fn store_in<T: Pod>(&mut self, owned: &mut Vec<Block>, records: &[T]) -> u32 {
        let block = self.store(records);
        owned.push(block);
        block.start
    }

    pub fn write<T: Pod>(&mut self, granule: u32, records: &[T]) {
        self.rewritten(granule, size_of_val(records)).copy_from_slice(bytemuck::cast_slice(records));
    }

    pub fn write_each<T: Pod>(&mut self, granule: u32, records: impl ExactSizeIterator<Item = T>) {
        let places = self.rewritten(granule, records.len() * size_of::<T>()).chunks_exact_mut(size_of::<T>());
        places.zip(records).for_each(|(place, record)| place.copy_from_slice(bytemuck::bytes_of(&record)));
    }

    fn rewritten(&mut self, granule: u32, length: usize) -> &mut [u8] {
        let start = granule as usize * GRANULE;
        if length > 0 {
            self.table.mark(start..start + length);
        }
        &mut self.bytes[start..start + length]
    }

    /// Gives a block room for exactly this many bytes. Its contents are lost.
    pub fn resize(&mut self, block: &mut Block, bytes: usize) {
        if block.length as usize != bytes.div_ceil(GRANULE) {
            self.free(*block);
            *block = self.allocate(bytes);
        }
    }

    fn allocate(&mut self, bytes: usize) -> Block {
        let (block, end) = (self.granules.allocate(bytes), self.granules.bytes());
        if end > self.bytes.capacity() {
            // Doubling would cost a large heap hundreds of megabytes for one more block.
            self.bytes.reserve_exact(end - self.bytes.len() + end / 32);
        }
        self.bytes.resize(end, 0);
        block
    }

    pub fn free(&mut self, block: Block) {
        self.granules.free(block);
        self.bytes.truncate(self.granules.bytes());
        let wanted = self.bytes.len() + self.bytes.len() / 32;
        if self.bytes.capacity() > wanted + KEPT_BYTES {
            self.bytes.shrink_to(wanted);
        }
    }

    pub fn free_all(&mut self, blocks: &[Block]) {
        blocks.iter().for_each(|&block| self.free(block));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn blocks_never_overlap_and_all_space_comes_back() {
        let (mut heap, mut random, mut live) = (Heap::new("test"), Random::new(7), Vec::new());
        for step in 0..5000u32 {
            let capacity = heap.bytes.capacity();
            if random.below(5) < 3 || live.is_empty() {
                let words = vec![step; 1 + random.below(100)];
                live.push((heap.store(&words), words));
                assert!(heap.bytes.capacity() <= capacity.max(heap.bytes.len() * 21 / 20));
            } else {
                heap.free(live.swap_remove(random.below(live.len())).0);
            }
        }
        for (block, words) in live {
            assert!(heap.bytes[block.start as usize * GRANULE..].starts_with(bytemuck::cast_slice(&words)));
            heap.free(block);
        }
        assert_eq!(heap.bytes.len(), NULL_BYTES);
    }
}
