//! A device buffer kept equal to bytes on the CPU by copying what changed.
//!
//! Since the CPU's bytes stay, an abandoned frame needs only a full copy. A new buffer takes what it can from the old.

use std::ops::Range;

use ash::vk;

use super::{Buffer, Device, Growable, MemoryLocation, Retired, Staging};
use crate::Result;

/// Ranges nearer than this are copied as one.
const MERGE_GAP: usize = 256;

pub(crate) struct Table {
    pub buffer: Growable,
    /// The last buffer that a frame filled, if it has been replaced since.
    outgrown: Option<Buffer>,
    /// How many bytes that frame left in it.
    filled: usize,
    stale: Vec<Range<usize>>,
    regions: Vec<vk::BufferCopy>,
}

impl Table {
    pub fn new(purpose: &'static str) -> Self {
        Self {
            buffer: Growable::new(purpose, MemoryLocation::Device),
            outgrown: None,
            filled: 0,
            stale: Vec::new(),
            regions: Vec::new(),
        }
    }

    pub fn mark(&mut self, bytes: Range<usize>) {
        match self.stale.last_mut() {
            Some(last) if last.end == bytes.start => last.end = bytes.end,
            _ => self.stale.push(bytes),
        }
    }

    pub fn mark_all(&mut self) {
        self.stale.clear();
        self.filled = 0;
    }

    /// Makes room for `length` bytes, and returns how many of them must be copied.
    pub fn fit(&mut self, device: &Device, retired: &mut Retired, length: usize) -> Result<u64> {
        self.buffer.fit_keeping(device, retired, length as u64, &mut self.outgrown)?;
        self.filled = self.filled.min(length);
        self.stale.push(self.filled..length);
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
        retired: &mut Retired,
    ) {
        if let Some(old) = self.outgrown.take() {
            self.regions = copies_around(self.stale.iter().cloned(), source.len());
            if !self.regions.is_empty() {
                // SAFETY: the regions lie within what the old buffer was filled with, and within the new one.
                unsafe { device.raw().cmd_copy_buffer(commands, *old.raw, self.buffer.raw(), &self.regions) };
            }
            retired.push(old);
        }
        self.filled = source.len();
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

/// Takes over the first `length` bytes of an old buffer, but for some sorted ranges, so that no byte is written twice.
pub(super) fn copies_around(stale: impl Iterator<Item = Range<usize>> + Clone, length: usize) -> Vec<vk::BufferCopy> {
    let starts = std::iter::once(0).chain(stale.clone().map(|range| range.end));
    let ends = stale.map(|range| range.start.min(length)).chain([length]);
    let kept = starts.zip(ends).filter(|(start, end)| start < end);
    kept.map(|(start, end)| vk::BufferCopy {
        src_offset: start as u64,
        dst_offset: start as u64,
        size: (end - start) as u64,
    })
    .collect()
}
