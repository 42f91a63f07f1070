//! A heap of large blocks that are each written whole. The CPU keeps one only until it is on the device.

use std::collections::BTreeMap;

use ash::vk;
use bytemuck::Pod;

use super::{
    Block, Buffer, Device, GRANULE, Growable, MemoryLocation, Retired, Staging,
    granules::{Granules, NULL_BYTES},
    table::copies_around,
};
use crate::Result;

/// The bytes of some blocks, by their first granules.
type Writes = BTreeMap<u32, Vec<u8>>;

pub(crate) struct AssetHeap {
    pub buffer: Growable,
    /// The bytes ever written.
    pub written: u64,
    granules: Granules,
    waiting: Writes,
    /// The last buffer that a frame filled, if it has been replaced since, and how many bytes that frame left.
    outgrown: Option<Buffer>,
    filled: usize,
    /// What the last frame took of those three, in case it is abandoned.
    sent: (Writes, Option<Buffer>, usize),
}

impl AssetHeap {
    pub fn new(purpose: &'static str) -> Self {
        Self {
            buffer: Growable::new(purpose, MemoryLocation::Device),
            written: 0,
            granules: Granules::new(),
            waiting: Writes::from([(0, vec![0; NULL_BYTES])]),
            outgrown: None,
            filled: 0,
            sent: Default::default(),
        }
    }

    /// Stores records, adds their block to `owned`, and returns its pointer.
    pub fn store_in<T: Pod>(&mut self, owned: &mut Vec<Block>, records: &[T]) -> u32 {
        let block = self.granules.allocate(size_of_val(records));
        self.rewrite(block.start, records);
        owned.push(block);
        block.start
    }

    /// Room for shaders to write in, of which only the start is filled.
    pub fn reserve<T: Pod>(&mut self, bytes: usize, start: &[T]) -> Block {
        let block = self.granules.allocate(bytes);
        self.rewrite(block.start, start);
        block
    }

    /// `records` are no longer than the block.
    pub fn rewrite<T: Pod>(&mut self, pointer: u32, records: &[T]) {
        if !records.is_empty() {
            self.written += size_of_val(records) as u64;
            self.waiting.insert(pointer, bytemuck::cast_slice(records).to_vec());
        }
    }

    pub fn free_all(&mut self, blocks: &[Block]) {
        for &block in blocks.iter().filter(|block| block.length > 0) {
            self.granules.free(block);
            self.waiting.remove(&block.start);
            self.sent.0.remove(&block.start);
        }
    }

    /// Makes room, and returns how many bytes must be copied.
    pub fn fit(&mut self, device: &Device, retired: &mut Retired) -> Result<u64> {
        self.buffer.fit_keeping(device, retired, self.granules.bytes() as u64, &mut self.outgrown)?;
        Ok(self.waiting.values().map(|bytes| bytes.len() as u64).sum())
    }

    /// # Safety
    /// `commands` is recording outside a render pass, and nothing has changed since [`fit`](Self::fit).
    pub unsafe fn upload(
        &mut self,
        device: &Device,
        commands: vk::CommandBuffer,
        staging: &mut Staging<'_>,
        retired: &mut Retired,
    ) {
        let ranges =
            self.waiting.iter().map(|(&start, bytes)| start as usize * GRANULE..start as usize * GRANULE + bytes.len());
        let kept = self
            .outgrown
            .as_ref()
            .map(|old| (*old.raw, copies_around(ranges.clone(), self.filled.min(self.granules.bytes()))));
        let staged = ranges.zip(self.waiting.values()).map(|(range, bytes)| vk::BufferCopy {
            src_offset: staging.push(bytes),
            dst_offset: range.start as u64,
            size: bytes.len() as u64,
        });
        let staged: Vec<_> = staged.collect();
        for (source, regions) in
            kept.into_iter().chain([(staging.buffer, staged)]).filter(|(_, regions)| !regions.is_empty())
        {
            // SAFETY: the regions are apart and not empty, and `fit` made the buffer hold them.
            unsafe { device.raw().cmd_copy_buffer(commands, source, self.buffer.raw(), &regions) };
        }
        let filled = std::mem::replace(&mut self.filled, self.granules.bytes());
        let (_, old, _) =
            std::mem::replace(&mut self.sent, (std::mem::take(&mut self.waiting), self.outgrown.take(), filled));
        old.into_iter().for_each(|old| retired.push(old));
    }

    pub fn abandon_last_frame(&mut self, retired: &mut Retired) {
        let (writes, outgrown, filled) = std::mem::take(&mut self.sent);
        writes.into_iter().for_each(|(start, bytes)| _ = self.waiting.entry(start).or_insert(bytes));
        if let Some(never_filled) = outgrown.and_then(|old| self.outgrown.replace(old)) {
            retired.push(never_filled);
        }
        self.filled = filled;
    }
}
