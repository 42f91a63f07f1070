//! Checks a frame, and decides all of its plan that does not depend on the tables.

use std::collections::HashSet;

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
        api::{Camera, Frame, Settings},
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
    let eyes =
        || views.iter().flat_map(|(id, camera)| camera.eyes().zip(0..).map(move |(eye, number)| (*id, eye, number)));
    let view_count = eyes().count();
    ensure!(view_count <= MAX_VIEWS as usize, "views", "there are {view_count}; a frame takes {MAX_VIEWS}");
    check_eyes(frame, known)?;
    let exported: HashSet<_> = frame.exports.iter().map(|&(id, _)| crowd.row_of(id)).collect::<Result<_>>()?;
    ensure!(exported.len() == frame.exports.len(), "exports", "a character is listed twice");
    let limits = &device.info().limits;
    let raster_sizes = settings.small_triangle_size.map_or(tuner.sizes(), RasterSizes::fixed);
    let uses_raster = raster_sizes.chosen > 0.0 || raster_sizes.trial.is_some();
    let mut uniforms = records::Frame {
        time: crowd.now.words(),
        row_count: crowd.rows.len() as u32,
        rider_levels: crowd.rider_levels,
        view_count: view_count as u32,
        culls: settings.culling.into(),
        // A key has 31 bits for the row and the billboard, and is never all ones.
        billboard_bits: ((crowd.rows.len() as u32).leading_zeros().saturating_sub(1)).clamp(6, MAX_BILLBOARDS.ilog2()),
        debug_view: settings.debug_view as u32,
        small_triangle_cells: raster_sizes.chosen,
        trial_triangle_cells: raster_sizes.tried,
        fur_quality: settings.fur_quality,
        culls_shells: settings.shell_culling.into(),
        reserved_jobs: 1 + exported.len() as u32,
        main_view: eyes().position(|(id, ..)| known.target(id).is_ok_and(|target| !target.casts_shadows)).unwrap_or(0)
            as u32,
        wind: frame.wind.check().map(|()| frame.wind.into())?,
        captured_row: frame.capture.map_or(Ok(NONE), |id| crowd.row_of(id).map(|row| row as u32))?,
        light: frame.lighting.record(frame.environment, frame.shadow_map.as_ref(), limits)?,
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
    let lent = || frame.depth_buffers.iter().flat_map(|lent| lent.images().map(|_| lent.view));
    for (index, ((id, camera, eye), record)) in eyes().zip(&mut uniforms.views).enumerate() {
        let target = known.target(id)?;
        ensure!(eye == 1 || planned.iter().flatten().all(|view| view.id != id), "views", "one is listed twice");
        camera.check(limits)?;
        *record = camera.record(target, settings.lod_error * if target.casts_shadows { SHADOW_ERROR } else { 1.0 });
        if target.is_stereo {
            record.flags |= [records::VIEW_IS_FIRST_EYE, records::VIEW_IS_SECOND_EYE][eye];
            uniforms.first_eyes |= 1 << (index - eye);
        }
        let Settings { lod_error, culling, compute_raster, impostors, per_part_draws, .. } = *settings;
        let can_raster = compute_raster
            && uses_raster
            && device.info().capabilities.atomics_64
            && (record.samples == 1 || limits.standard_sample_locations != 0)
            && record.size.iter().all(|&side| side <= MAX_RASTER_SIDE);
        let depth_buffer = lent().position(|view| view == id).map(|first| first + eye);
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
    let lent = lent().count();
    ensure!(lent <= MAX_DEPTH_BUFFERS as usize, "depth buffers", "there are {lent}; a frame takes {MAX_DEPTH_BUFFERS}");
    let owners = planned.iter().flatten().filter(|view| view.lends_depth).count();
    ensure!(owners == lent, "depth buffers", "each must belong to a different one of the frame's views");
    if let Some(start) = frame.far_shadow_start {
        ensure!(
            start.is_normal() && start > 0.0,
            "far shadows",
            "their distance, {start}, must be finite and above zero"
        );
        if let Some(main) = &planned[uniforms.main_view as usize] {
            let level = crowd.ground.as_ref().map_or(0.0, |ground| ground.0.lowest);
            (uniforms.far_shadow_start, uniforms.light.far_cells_from_ground) = (start, far_cells(&main.camera, level));
        }
    }
    let mut plan =
        Plan { uniforms, views: planned, raster_sizes, has_per_part_draws: settings.per_part_draws, ..Plan::default() };
    known.plan_motion(crowd, number, last, &mut plan);
    Ok(plan)
}

fn check_eyes(frame: &Frame<'_>, known: &Views) -> Result<()> {
    let cameras = frame.views.iter().map(|(id, camera)| (*id, camera.eyes().count(), "camera"));
    let depths = frame.depth_buffers.iter().map(|lent| (lent.view, lent.images().count(), "depth buffer"));
    for (id, eyes, element) in cameras.chain(depths) {
        let is_drawn = frame.views.iter().any(|(view, _)| *view == id);
        ensure!(
            !is_drawn || known.target(id)?.is_stereo == (eyes == 2),
            element,
            "it must be stereo exactly if its view's target is"
        );
    }
    Ok(())
}

/// The grid is laid over the picture that the camera would have of level ground, so its cells are about a pixel at any
/// distance. It reaches a little further, for what hills lift into view.
fn far_cells(camera: &Camera, level: f32) -> [[f32; 4]; 3] {
    const MARGIN: f32 = 1.15;
    let (clip, below) = (camera.steady_clip_from_relative(), level - camera.world_from_view().translation.y);
    let [x, y, w] =
        [0, 1, 3].map(|row| clip.row(row)).map(|row| glam::Vec4::new(row.x, row.z, row.y * below + row.w, 0.0));
    let cells = |row: glam::Vec4, count: u32| (row / MARGIN + w) * count as f32 / 2.0;
    [cells(x, records::FAR_SHADOW_COLUMNS), cells(y, records::FAR_SHADOW_ROWS), w].map(Into::into)
}
