//! The buffers that passes fill and read within a frame. Frames in flight share them, behind barriers.

use super::{
    Settings,
    mirror::Mirror,
    records::{self, Chunk, Command, Counters, Instance, Job, MAX_SMALL_TRIANGLES, Sighting, SmallPart, VIEW_RASTERS},
    stream::Stream,
};
use crate::{
    Result,
    gpu::{Device, Growable, MemoryLocation, Retired},
};

const VECTOR_BYTES: u64 = 16;
/// Over all views. Those past it are left to the hardware rasteriser.
const MAX_VISIBILITY_PIXELS: u64 = 32 << 20;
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
    pub small_parts: Growable,
    pub visibility: Growable,
    /// How much of it this frame uses.
    pub visibility_bytes: u64,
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
            small_parts: buffer("draw lists"),
            visibility: buffer("visibility"),
            visibility_bytes: 0,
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
        let (instances, mut listed) = (demand.instances.iter().sum::<u64>(), 0);
        for stream in Stream::all().filter(|stream| settings.per_part_draws || stream.is_sorted()) {
            let sources = Stream::all().filter(|source| *source == stream || source.mirrored() == stream);
            let is_used = stream.is_sorted() || !mirror.batches.ranges[stream.index()].is_empty();
            let capacity = if is_used { sources.map(|source| demand.instances[source.index()]).sum() } else { 0 };
            frame.streams[stream.index()] =
                records::Stream { is_listed: 1, first: listed as u32, capacity: capacity as u32, unused: 0 };
            listed += capacity;
        }
        let (mut pixels, mut small_parts) = (0, 0);
        for view in &mut frame.views[..views as usize] {
            // Clearing and resolving cost something for every pixel, which a few characters do not repay.
            let own = u64::from(view.size[0]) * u64::from(view.size[1]);
            if view.flags & VIEW_RASTERS != 0
                && demand.simple_triangles > own / 2
                && pixels + own <= MAX_VISIBILITY_PIXELS
            {
                view.first_pixel = pixels as u32;
                pixels += own;
                small_parts = (small_parts + instances).min((1 << 32) / u64::from(MAX_SMALL_TRIANGLES));
            } else {
                view.flags &= !VIEW_RASTERS;
            }
        }
        (frame.small_capacity, self.visibility_bytes) = (small_parts as u32, pixels * 8);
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
        frame.instances = fit(&mut self.instances, instances * views, size_of::<Instance>())?;
        frame.small_parts = fit(&mut self.small_parts, small_parts, size_of::<SmallPart>())?;
        frame.visibility = fit(&mut self.visibility, pixels, 8)?;
        (frame.skinned_capacity, frame.chunk_capacity, frame.listed_per_view) =
            (vertices as u32, chunks as u32, listed as u32);
        Ok(())
    }
}
