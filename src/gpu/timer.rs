//! Timestamps around the passes of one frame.

use std::{
    ffi::CStr,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use ash::vk;

use super::{Device, Owned};
use crate::Result;

/// Spans past this many are recorded, but not timed.
const MAX_SPANS: usize = 96;
/// A start, a spare and an end. Only lavapipe gets the spare: once it has drawn, it holds a timestamp back until the next
/// one is written.
const STAMPS: usize = 3;
/// Each has two queries, since in a stereo pass it is written once for each eye.
const QUERIES: usize = 2 * STAMPS;

pub(crate) struct Timer {
    /// `None` if the queue has no timestamps.
    pool: Option<Owned<vk::QueryPool>>,
    is_on: bool,
    spans: Mutex<Vec<&'static CStr>>,
}

impl Timer {
    pub fn new(device: &Device) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count((QUERIES * MAX_SPANS) as u32);
        // SAFETY: the description is valid on every device.
        let create = || device.own("vkCreateQueryPool", unsafe { device.raw().create_query_pool(&info, None) });
        Ok(Self {
            pool: (device.info().timestamp_bits > 0).then(create).transpose()?,
            is_on: false,
            spans: Mutex::default(),
        })
    }

    fn pool(&self) -> Option<vk::QueryPool> {
        self.pool.as_deref().copied().filter(|_| self.is_on)
    }

    fn spans(&self) -> MutexGuard<'_, Vec<&'static CStr>> {
        self.spans.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Safety
    /// `commands` is recording outside a render pass, and the frame that last used the timer has completed.
    pub unsafe fn reset(&mut self, device: &Device, commands: vk::CommandBuffer, is_on: bool) {
        self.spans().clear();
        self.is_on = is_on;
        if let Some(pool) = self.pool() {
            // SAFETY: the caller's promise is the call's.
            unsafe { device.raw().cmd_reset_query_pool(commands, pool, 0, (QUERIES * MAX_SPANS) as u32) };
        }
    }

    /// Times and labels what `record` records.
    ///
    /// # Safety
    /// `commands` is recording, and runs after the buffer given to [`reset`](Self::reset).
    pub unsafe fn span(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        name: &'static CStr,
        record: impl FnOnce(),
    ) {
        let queries = self.pool().and_then(|pool| {
            let mut spans = self.spans();
            (spans.len() < MAX_SPANS).then(|| {
                spans.push(name);
                (pool, (QUERIES * (spans.len() - 1)) as u32)
            })
        });
        let stamp = |index: u32| {
            if let Some((pool, first)) = queries {
                // SAFETY: each query is written once after its reset.
                unsafe {
                    device.raw().cmd_write_timestamp2(
                        commands,
                        vk::PipelineStageFlags2::ALL_COMMANDS,
                        pool,
                        first + 2 * index,
                    )
                };
            }
        };
        stamp(0);
        if device.info().driver == vk::DriverId::MESA_LLVMPIPE {
            stamp(1);
        }
        // SAFETY: the buffer is recording.
        unsafe { device.labelled(commands, name, record) };
        stamp(2);
    }

    /// Adds up the spans of each name, and returns the time from the first timestamp to the last. It does not wait.
    ///
    /// # Safety
    /// The frame was submitted and has completed.
    pub unsafe fn read(&self, device: &Device, passes: &mut Vec<(&'static str, Duration)>) -> Option<Duration> {
        passes.clear();
        let spans = self.spans();
        let mut results = [[0u64; 2]; QUERIES * MAX_SPANS];
        let results = &mut results[..QUERIES * spans.len()];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
        // SAFETY: the queries were reset by the frame. Any that the host did not submit are marked unavailable, and
        // so is everything after an error, so the result code adds nothing.
        let _ = unsafe { device.raw().get_query_pool_results(self.pool()?, 0, results, flags) };
        let valid = u64::MAX >> (64 - device.info().timestamp_bits.min(64));
        let period = f64::from(device.info().limits.timestamp_period);
        let between =
            |start: u64, end: u64| Duration::from_nanos(((end.wrapping_sub(start) & valid) as f64 * period) as u64);
        let mut total = None;
        for (name, stamps) in
            spans.iter().zip(results.chunks_exact(QUERIES)).filter(|(_, stamps)| stamps[0][1] != 0 && stamps[4][1] != 0)
        {
            let (name, time) = (name.to_str().unwrap_or_default(), between(stamps[0][0], stamps[4][0]));
            match passes.iter_mut().find(|(known, _)| *known == name) {
                Some((_, sum)) => *sum = sum.saturating_add(time),
                None => passes.push((name, time)),
            }
            total = total.max(Some(between(results[0][0], stamps[4][0])));
        }
        total
    }
}
