//! The buffers that passes fill and read within a frame. Frames in flight share them, behind barriers.

use super::{
    Settings,
    mirror::Mirror,
    records::{self, Chunk, Command, Counters, Instance, Job, Sighting},
    stream::Stream,
};
use crate::{
    Result,
    gpu::{Device, Growable, MemoryLocation, Retired},
};

const VECTOR_BYTES: u64 = 16;
/// Keeps a first vertex clear of the flags that share its word.
const MAX_SKINNED_BYTES: u64 = 1 << 30;
/// The list of chunks is sized for pieces that average this many vertices.
const VERTICES_IN_SMALL_PIECE: u64 = 16;

pub(super) struct Scratch {
    pub counters: Growable,
    pub jobs: Growable,
    pub sightings: Growable,
    pub poses: Growable,
    pub chunks: Growable,
    pub skinned: Growable,
    pub commands: Growable,
    pub listed: Growable,
    pub instances: Growable,
}

impl Scratch {
    pub fn new() -> Self {
        let buffer = |purpose| Growable::new(purpose, MemoryLocation::Device);
        Self {
            counters: buffer("draw lists"),
            jobs: buffer("poses"),
            sightings: buffer("draw lists"),
            poses: buffer("poses"),
            chunks: buffer("skinned vertices"),
            skinned: buffer("skinned vertices"),
            commands: buffer("draw lists"),
            listed: buffer("draw lists"),
            instances: buffer("draw lists"),
        }
    }

    /// Makes room for the most that the crowd can ask in `frame.view_count` views, and tells the frame where it is.
    pub fn fit(
        &mut self,
        device: &Device,
        retired: &mut Retired,
        mirror: &Mirror,
        settings: &Settings,
        frame: &mut records::Frame,
    ) -> Result<()> {
        let (demand, views) = (&mirror.demand, u64::from(frame.view_count));
        let vertices = demand.vertices.min(settings.skinning_budget.min(MAX_SKINNED_BYTES) / VECTOR_BYTES);
        let chunks = demand.chunks.min(vertices.div_ceil(VERTICES_IN_SMALL_PIECE));
        let mut listed = 0;
        for stream in Stream::all().filter(|stream| settings.per_part_draws || *stream == Stream::BLENDED) {
            let sources = Stream::all().filter(|source| *source == stream || source.mirrored() == stream);
            let is_used = !mirror.batches.ranges[stream.index()].is_empty();
            let capacity = if is_used { sources.map(|source| demand.instances[source.index()]).sum() } else { 0 };
            frame.streams[stream.index()] =
                records::Stream { is_listed: 1, first: listed as u32, capacity: capacity as u32, unused: 0 };
            listed += capacity;
        }
        let mut fit = |buffer: &mut Growable, count: u64, each: usize| {
            buffer.fit(device, retired, count.saturating_mul(each as u64)).map(|_| buffer.address())
        };
        frame.counters = fit(&mut self.counters, 1, size_of::<Counters>())?;
        frame.jobs = fit(&mut self.jobs, demand.characters, size_of::<Job>())?;
        frame.sightings = fit(&mut self.sightings, demand.characters * views, size_of::<Sighting>())?;
        frame.poses = fit(&mut self.poses, demand.pose_vectors, VECTOR_BYTES as usize)?;
        frame.chunks = fit(&mut self.chunks, chunks, size_of::<Chunk>())?;
        frame.skinned = fit(&mut self.skinned, vertices, VECTOR_BYTES as usize)?;
        frame.commands = fit(&mut self.commands, u64::from(frame.slot_count) * views, size_of::<Command>())?;
        frame.listed = fit(&mut self.listed, listed * views, size_of::<Command>())?;
        frame.instances =
            fit(&mut self.instances, demand.instances.iter().sum::<u64>() * views, size_of::<Instance>())?;
        (frame.skinned_capacity, frame.chunk_capacity, frame.listed_per_view) =
            (vertices as u32, chunks as u32, listed as u32);
        Ok(())
    }
}
