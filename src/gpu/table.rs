//! A device buffer kept equal to bytes on the host by copying what changed.
//!
//! Since the host's bytes stay, a larger buffer and an abandoned frame both need only a full copy.

use std::ops::Range;

use ash::vk;

use super::{Device, Growable, MemoryLocation, Retired, Staging};
use crate::Result;

/// Ranges nearer than this are copied as one.
const MERGE_GAP: usize = 256;

pub(crate) struct Table {
    pub buffer: Growable,
    stale: Vec<Range<usize>>,
    regions: Vec<vk::BufferCopy>,
}

impl Table {
    pub fn new(purpose: &'static str) -> Self {
        Self { buffer: Growable::new(purpose, MemoryLocation::Device), stale: Vec::new(), regions: Vec::new() }
    }

    pub fn mark(&mut self, bytes: Range<usize>) {
        match self.stale.last_mut() {
            Some(last) if last.end == bytes.start => last.end = bytes.end,
            _ => self.stale.push(bytes),
        }
    }

    pub fn mark_all(&mut self) {
        self.stale.clear();
        self.stale.push(0..usize::MAX);
    }

    /// Makes room for `length` bytes, and returns how many of them must be copied.
    pub fn fit(&mut self, device: &Device, retired: &mut Retired, length: usize) -> Result<u64> {
        self.stale.retain_mut(|range| {
            range.end = range.end.min(length);
            range.start < range.end
        });
        self.stale.sort_unstable_by_key(|range| range.start);
        self.stale.dedup_by(|next, kept| {
            let touches = next.start <= kept.end + MERGE_GAP;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        if self.buffer.fit(device, retired, length as u64)? {
            self.stale.clear();
            self.stale.extend(Some(0..length).filter(|all| !all.is_empty()));
        }
        Ok(self.stale.iter().map(|range| range.len() as u64).sum())
    }

    /// # Safety
    /// `commands` is recording outside a render pass, and `source` has the length last given to [`fit`](Self::fit).
    pub unsafe fn upload(
        &mut self,
        device: &Device,
        commands: vk::CommandBuffer,
        staging: &mut Staging<'_>,
        source: &[u8],
    ) {
        self.regions.clear();
        self.regions.extend(self.stale.drain(..).map(|range| vk::BufferCopy {
            dst_offset: range.start as u64,
            size: range.len() as u64,
            src_offset: staging.push(&source[range]),
        }));
        if !self.regions.is_empty() {
            // SAFETY: `fit` left the regions apart, not empty and inside the buffer.
            unsafe { device.raw().cmd_copy_buffer(commands, staging.buffer, self.buffer.raw(), &self.regions) };
        }
    }
}
