//! The buffers that passes fill and read within a frame. Frames in flight share them, behind barriers.

use glam::Vec4;

use crate::{
    Result,
    gpu::{Device, Growable, MemoryLocation, Retired},
    renderer::{
        api::Settings,
        draw_streams::Stream,
        gpu_scene::{Demand, GpuScene},
        pipelines::kernels::modify,
        records::{
            self, Chunk, Command, Counters, DrawItem, Impostor, Instance, Job, MAX_CELL_SAMPLES, MAX_SMALL_TRIANGLES,
            PYRAMID_LEVELS, SmallPart, VIEW_BLENDS_IMPOSTORS, VIEW_CASTS_SHADOWS, VIEW_DRAWS_IMPOSTORS,
            VIEW_HAS_OPAQUE_FUR, VIEW_IS_FIRST_EYE, VIEW_IS_SECOND_EYE, VIEW_MIXES_FUR, VIEW_OCCLUDES, VIEW_RASTERS,
            flag,
        },
    },
};

const VECTOR_BYTES: u64 = 16;
/// Over all views. Those past it are left to the hardware rasteriser.
const MAX_KEYS: u64 = 96 << 20;
/// Keeps a first vertex clear of the flags that share its word.
const MAX_SKINNED_BYTES: u64 = 1 << 30;
/// For the poses of characters past the detail limit.
const MAX_IMPOSTOR_POSE_BYTES: u64 = 1 << 30;
/// For the mounts that are being posed at any moment, and the invocations that pose them.
const MAX_SEATING_BYTES: u64 = 64 << 20;
const MAX_SEATING_INVOCATIONS: u64 = 1 << 14;
/// Under the skinning budget, the list of chunks is sized for meshes that average this many vertices.
const VERTICES_IN_SMALL_MESH: u64 = 16;

pub(crate) struct Scratch {
    pub counters: Growable,
    pub jobs: Growable,
    pub draw_items: Growable,
    pub poses: Growable,
    pub chunks: Growable,
    pub skinned: Growable,
    pub commands: Growable,
    pub listed: Growable,
    pub instances: Growable,
    pub small_parts: Growable,
    pub visibility: Growable,
    pub far_shadows: Growable,
    pub exported: Growable,
    impostors: Growable,
    impostor_rows: Growable,
    impostor_poses: Growable,
    pyramid: Growable,
    placed: Growable,
    /// It alone lasts from frame to frame, so a new one is cleared.
    pub pasts: Growable,
    pub has_new_pasts: bool,
}

impl Scratch {
    pub fn new() -> Self {
        let buffer = |purpose| Growable::new(purpose, MemoryLocation::Device);
        Self {
            counters: buffer("draw lists"),
            jobs: buffer("poses"),
            draw_items: buffer("draw lists"),
            poses: buffer("poses"),
            chunks: buffer("skinned vertices"),
            skinned: buffer("skinned vertices"),
            commands: buffer("draw lists"),
            listed: buffer("draw lists"),
            instances: buffer("draw lists"),
            small_parts: buffer("draw lists"),
            visibility: buffer("visibility"),
            far_shadows: buffer("far shadows"),
            exported: buffer("exported geometry"),
            impostors: buffer("impostors"),
            impostor_rows: buffer("impostors"),
            impostor_poses: buffer("poses"),
            pyramid: buffer("occlusion"),
            placed: buffer("transforms"),
            pasts: buffer("motion vectors"),
            has_new_pasts: false,
        }
    }

    /// Makes room for the most that the crowd can ask in `frame.view_count` views, and tells the frame where it is.
    /// Returns whether that is more than the skinning budget.
    pub fn fit(
        &mut self,
        device: &Device,
        retired: &mut Retired,
        scene: &GpuScene,
        settings: &Settings,
        frame: &mut records::Frame,
    ) -> Result<bool> {
        let (mut demand, limit) = (scene.demand, u64::from(settings.detail_limit) + u64::from(frame.reserved_jobs));
        let cells = share_out_cells(&mut frame.views[..frame.view_count as usize], &demand, demand.characters > limit);
        let mixes_fur = [Stream::FUR, Stream::BLENDED].iter().all(|stream| demand.instances[stream.index()] > 0);
        for view in frame.views.iter_mut().filter(|view| view.flags & (VIEW_CASTS_SHADOWS | VIEW_HAS_OPAQUE_FUR) == 0) {
            view.flags |= flag(mixes_fur, VIEW_MIXES_FUR);
        }
        let used = &frame.views[..frame.view_count as usize];
        let count = |flag: u32| used.iter().filter(|view| view.flags & flag != 0).count() as u64;
        let (views, rastered, has_impostors) =
            (used.len() as u64, count(VIEW_RASTERS), count(VIEW_DRAWS_IMPOSTORS) > 0);
        if demand.characters > limit && count(VIEW_DRAWS_IMPOSTORS) == views {
            demand.combine(&scene.largest, |total, largest| total.min(limit * largest));
            frame.limits_jobs = 1;
        }
        let pose_bytes = scene.largest.bone_span * u64::from(frame.pose_count) * 3 * VECTOR_BYTES;
        let impostor_poses =
            (scene.unbaked() * u64::from(frame.limits_jobs)).min(MAX_IMPOSTOR_POSE_BYTES / pose_bytes.max(1));
        (frame.impostor_pose_capacity, frame.impostor_pose_bones) =
            (impostor_poses as u32, scene.largest.bone_span as u32);
        let tiles = used.iter().filter(|view| view.flags & VIEW_OCCLUDES != 0).map(pyramid_tiles).max().unwrap_or(0);
        let impostors = if has_impostors || demand.modified > 0 { frame.row_count.into() } else { 0 };
        let vertices = demand.vertices.min(settings.skinning_budget.min(MAX_SKINNED_BYTES) / VECTOR_BYTES);
        let may_overflow = vertices < demand.vertices;
        let chunks = demand.chunks.min(if may_overflow { vertices.div_ceil(VERTICES_IN_SMALL_MESH) } else { u64::MAX });
        let (instances, mut listed) = (demand.instances.iter().sum::<u64>(), 0);
        for stream in Stream::all().filter(|stream| settings.per_part_draws || stream.is_sorted()) {
            let joins = |source: Stream| mixes_fur && (source, stream) == (Stream::BLENDED, Stream::FUR);
            let sources =
                Stream::all().filter(|&source| source.variants(true, true).contains(&stream) || joins(source));
            let is_used = stream.is_sorted() || !scene.stores.batches.ranges[stream.index()].is_empty();
            let capacity = match stream {
                Stream::OUTLINE => instances.min(scene.effects.outlined * scene.largest.instances.iter().sum::<u64>()),
                _ if is_used => sources.map(|source| demand.instances[source.index()]).sum(),
                _ => 0,
            };
            frame.streams[stream.index()] =
                records::Stream { is_listed: 1, first: listed as u32, capacity: capacity as u32, unused: 0 };
            listed += capacity;
        }
        // The sort needs a second list.
        let sorted = Stream::all().filter(|stream| stream.is_sorted());
        let spare = sorted.map(|stream| frame.streams[stream.index()].capacity).max().unwrap_or(0);
        // A key has 31 bits for the part and the triangle.
        let small_parts = (demand.small_parts * rastered).min((1 << 31) / u64::from(MAX_SMALL_TRIANGLES));
        (frame.small_capacity, frame.job_capacity) = (small_parts as u32, demand.characters as u32);
        let (rows, seating_bytes) = (u64::from(frame.row_count), scene.largest.bone_span.max(1) * 3 * VECTOR_BYTES);
        let seating = (rows * u64::from(frame.rider_levels > 0))
            .min(MAX_SEATING_INVOCATIONS)
            .min(MAX_SEATING_BYTES / seating_bytes);
        let seating = seating.next_multiple_of(modify::KERNEL.group_size.into());
        frame.seating_invocations = seating as u32;
        let pose_vectors =
            (demand.pose_vectors * u64::from(frame.pose_count)).max(seating * seating_bytes / VECTOR_BYTES);
        let is_placed = frame.rider_levels > 0 || frame.ground_heights != records::NOWHERE;
        let pasts =
            if frame.pose_count == 2 { u64::from(frame.row_count) * size_of::<records::Past>() as u64 } else { 0 };
        self.has_new_pasts |= self.pasts.fit(device, retired, pasts)?;
        frame.pasts = self.pasts.address();
        let mut fit = |buffer: &mut Growable, count: u64, each: usize| {
            buffer.fit(device, retired, count.saturating_mul(each as u64)).map(|_| buffer.address())
        };
        frame.counters = fit(&mut self.counters, 1, size_of::<Counters>())?;
        frame.jobs = fit(&mut self.jobs, demand.characters, size_of::<Job>())?;
        frame.draw_items = fit(&mut self.draw_items, demand.characters * views, size_of::<DrawItem>())?;
        frame.poses = fit(&mut self.poses, pose_vectors, VECTOR_BYTES as usize)?;
        let placed = fit(&mut self.placed, rows * u64::from(is_placed), 3 * VECTOR_BYTES as usize)?;
        frame.transforms = if is_placed { placed } else { frame.given_transforms };
        frame.chunks = fit(&mut self.chunks, chunks, size_of::<Chunk>())?;
        frame.skinned = fit(&mut self.skinned, vertices, VECTOR_BYTES as usize)?;
        frame.commands = fit(&mut self.commands, u64::from(frame.slot_count) * views, size_of::<Command>())?;
        frame.listed = fit(&mut self.listed, (listed + u64::from(spare)) * views, size_of::<Command>())?;
        frame.instances = fit(&mut self.instances, instances * views, size_of::<Instance>())?;
        frame.small_parts = fit(&mut self.small_parts, small_parts, size_of::<SmallPart>())?;
        frame.visibility = fit(&mut self.visibility, cells, 8)?;
        frame.impostors = fit(&mut self.impostors, impostors, size_of::<Impostor>())?;
        frame.impostor_rows = fit(&mut self.impostor_rows, impostors * (3 + 2 * u64::from(frame.limits_jobs)), 4)?;
        frame.impostor_poses = fit(&mut self.impostor_poses, impostor_poses, pose_bytes as usize)?;
        let far_cells =
            u64::from(flag(frame.far_shadow_start > 0.0, records::FAR_SHADOW_COLUMNS * records::FAR_SHADOW_ROWS));
        frame.far_shadows = fit(&mut self.far_shadows, far_cells, 4)?;
        frame.pyramid = fit(&mut self.pyramid, tiles, 4)?;
        (frame.skinned_capacity, frame.chunk_capacity, frame.listed_per_view) =
            (vertices as u32, chunks as u32, listed as u32);
        Ok(may_overflow)
    }
}

/// Gives each view its place in the visibility buffer, or takes away the flags that need one. Returns the total.
fn share_out_cells(views: &mut [records::View], demand: &Demand, needs_impostors: bool) -> u64 {
    let (mut total, mut room) = (0, 0);
    for view in views {
        // A few characters do not repay the memory.
        let pixels = u64::from(view.size[0]) * u64::from(view.size[1]);
        if demand.triangles <= pixels / 2 {
            view.flags &= !(VIEW_RASTERS | flag(!needs_impostors, VIEW_DRAWS_IMPOSTORS));
        }
        if view.flags & VIEW_DRAWS_IMPOSTORS == 0 || demand.instances[Stream::BLENDED.index()] == 0 {
            view.flags &= !VIEW_BLENDS_IMPOSTORS;
        }
        // A cell of four texels moves a shadow's edge by less than its allowed error.
        let is_shadow = view.flags & (VIEW_CASTS_SHADOWS | VIEW_OCCLUDES) == VIEW_CASTS_SHADOWS;
        let side = if is_shadow && view.lod_error >= 2.0 && view.samples == 1 { 0.5 } else { 1.0 };
        let cell_count = view.size.map(|pixels| (pixels as f32 * side).ceil() as u32);
        let keys = |view: &records::View| {
            let (layers, samples) =
                (1 + u64::from(view.flags & VIEW_BLENDS_IMPOSTORS != 0), u64::from(view.cell_samples));
            // Cells with several samples also have a word each, for their shadings.
            let cells = u64::from(cell_count[0]) * u64::from(cell_count[1]) * layers;
            cells * samples + if samples > 1 { cells.div_ceil(2) } else { 0 }
        };
        // Both eyes must come to the same choice.
        if view.flags & VIEW_IS_SECOND_EYE == 0 {
            room = (MAX_KEYS - total) >> u32::from(view.flags & VIEW_IS_FIRST_EYE != 0);
        }
        view.cell_samples = view.samples.min(MAX_CELL_SAMPLES);
        if keys(view) > room {
            view.cell_samples = 1;
        }
        if view.cell_samples != view.samples {
            view.flags &= !VIEW_RASTERS;
        }
        if keys(view) > room {
            view.flags &= !(VIEW_RASTERS | VIEW_DRAWS_IMPOSTORS | VIEW_BLENDS_IMPOSTORS);
        }
        if view.flags & (VIEW_RASTERS | VIEW_DRAWS_IMPOSTORS) != 0 {
            let [x, y, _, w] = &mut view.cells_from_relative;
            [*x, *y] = [*x, *y].map(|row| (Vec4::from(row) * side + Vec4::from(*w) * (side - 1.0) / 2.0).into());
            (view.first_cell, view.cell_count, view.cells_per_pixel) =
                (total as u32, cell_count.map(u32::cast_signed), side);
            total += keys(view);
        }
    }
    total
}

/// As `level_of_pyramid` in `shaders/passes/occlusion/pyramid.glsl` lays them out.
fn pyramid_tiles(view: &records::View) -> u64 {
    let [width, height] = view.size.map(|side| u64::from(side.div_ceil(1 << PYRAMID_LEVELS)));
    (width * height * ((1 << (2 * PYRAMID_LEVELS)) - 1) / 3) << u32::from(view.flags & VIEW_IS_SECOND_EYE != 0)
}
