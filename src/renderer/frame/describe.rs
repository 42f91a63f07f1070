//! Checks a frame, and decides all of its plan that does not depend on the tables.

use super::{
    plan::{Plan, PlannedView},
    raster_tuner::{RasterSizes, RasterTuner},
    views::Views,
};
use crate::{
    Result,
    crowd::Crowd,
    error::ensure,
    gpu::Device,
    renderer::{
        api::{Frame, Settings},
        gpu_scene::MAX_BILLBOARDS,
        records::{self, MAX_DEPTH_BUFFERS, MAX_LOCAL_LIGHTS, MAX_VIEWS, NONE, flag},
    },
};

/// Shadows are read through a filter three texels wide, which hides an error of this many.
const SHADOW_ERROR: f32 = 2.0;
/// Keeps subpixel coordinates within what `rounded` in `shaders/records/packing.glsl` takes.
const MAX_RASTER_SIDE: u32 = 15_000;

/// `last` is the number of the last frame that was recorded.
pub(crate) fn describe(
    crowd: &Crowd,
    frame: &Frame<'_>,
    last: u64,
    settings: &Settings,
    (known, tuner): (&mut Views, &RasterTuner),
    device: &Device,
) -> Result<Plan> {
    let Frame { number, completed, views, .. } = *frame;
    ensure!(number > last, format_args!("frame {number}"), "its number must be above {last}");
    ensure!(completed < number, format_args!("frame {number}"), "frame {completed} cannot have completed before it");
    ensure!(views.len() <= MAX_VIEWS as usize, "views", "there are {}; a frame takes {MAX_VIEWS}", views.len());
    let limits = &device.info().limits;
    let raster_sizes = settings.small_triangle_size.map_or(tuner.sizes(), RasterSizes::fixed);
    let uses_raster = raster_sizes.chosen > 0.0 || raster_sizes.trial.is_some();
    let mut uniforms = records::Frame {
        time: crowd.now.words(),
        row_count: crowd.rows.len() as u32,
        rider_levels: crowd.rider_levels,
        view_count: views.len() as u32,
        culls: settings.culling.into(),
        // A key has 31 bits for the row and the billboard, and is never all ones.
        billboard_bits: ((crowd.rows.len() as u32).leading_zeros().saturating_sub(1)).clamp(6, MAX_BILLBOARDS.ilog2()),
        debug_view: settings.debug_view as u32,
        small_triangle_cells: raster_sizes.chosen,
        trial_triangle_cells: raster_sizes.tried,
        fur_quality: settings.fur_quality,
        culls_shells: settings.shell_culling.into(),
        main_view: views
            .iter()
            .position(|(id, _)| known.target(*id).is_ok_and(|target| !target.casts_shadows))
            .unwrap_or(0) as u32,
        wind: frame.wind.check().map(|()| frame.wind.into())?,
        captured_row: frame.capture.map_or(Ok(NONE), |id| crowd.row_of(id).map(|row| row as u32))?,
        light: frame.lighting.record(frame.shadow_map.as_ref(), limits)?,
        ..Default::default()
    };
    let lights = frame.local_lights.len();
    ensure!(
        lights <= MAX_LOCAL_LIGHTS as usize,
        "local lights",
        "there are {lights}; a frame takes {MAX_LOCAL_LIGHTS}"
    );
    for (index, (light, record)) in frame.local_lights.iter().zip(&mut uniforms.local_lights).enumerate() {
        *record = light.record().map_err(|error| error.within(format_args!("local light {index}")))?;
    }
    uniforms.local_light_count = lights as u32;
    if let Some((address, count)) = frame.transforms {
        ensure!(count >= crowd.rows.len(), "transforms", "there are {count} for {} rows", crowd.rows.len());
        ensure!(address != 0 && address % 16 == 0, "transforms", "their address must be a multiple of 16, above zero");
    }
    let mut planned = [None::<PlannedView>; MAX_VIEWS as usize];
    for (index, (&(id, camera), record)) in views.iter().zip(&mut uniforms.views).enumerate() {
        let target = known.target(id)?;
        ensure!(planned.iter().flatten().all(|view| view.id != id), "views", "one is listed twice");
        camera.check(limits)?;
        *record = camera.record(target, settings.lod_error * if target.casts_shadows { SHADOW_ERROR } else { 1.0 });
        let Settings { lod_error, culling, compute_raster, impostors, per_part_draws, .. } = *settings;
        let can_raster = compute_raster
            && uses_raster
            && device.info().capabilities.atomics_64
            && (record.samples == 1 || limits.standard_sample_locations != 0)
            && record.size.iter().all(|&side| side <= MAX_RASTER_SIDE);
        let depth_buffer = frame.depth_buffers.iter().position(|lent| lent.view == id);
        let has_depth_range = record.depth_range[0] != record.depth_range[1];
        let can_blend = record.flags & records::VIEW_HAS_COLOR != 0 && target.blended().samples == target.samples;
        if !per_part_draws && !camera.is_empty() {
            record.flags |= flag(can_raster, records::VIEW_RASTERS)
                | flag(impostors && lod_error > 0.0, records::VIEW_DRAWS_IMPOSTORS)
                | flag(can_blend, records::VIEW_BLENDS_IMPOSTORS)
                | flag(culling && depth_buffer.is_some() && has_depth_range, records::VIEW_OCCLUDES);
        }
        record.depth_buffer = depth_buffer.unwrap_or(0) as u32;
        planned[index] = Some(PlannedView { id, camera, lends_depth: depth_buffer.is_some() });
    }
    let lent = frame.depth_buffers.len();
    ensure!(lent <= MAX_DEPTH_BUFFERS as usize, "depth buffers", "there are {lent}; a frame takes {MAX_DEPTH_BUFFERS}");
    let owners = planned.iter().flatten().filter(|view| view.lends_depth).count();
    ensure!(owners == lent, "depth buffers", "each must belong to a different one of the frame's views");
    let mut plan =
        Plan { uniforms, views: planned, raster_sizes, has_per_part_draws: settings.per_part_draws, ..Plan::default() };
    known.plan_motion(crowd, number, last, &mut plan);
    Ok(plan)
}
