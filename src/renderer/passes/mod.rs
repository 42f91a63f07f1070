//! The frame, top to bottom. Each compute pass has a file here, and a shader of the same name in `shaders/passes`.

pub(super) mod drawing;
pub(super) mod upload;

mod culling {
    pub mod cull;
}
mod motion_vectors {
    pub mod remember;
}
mod placing {
    pub mod place;
}
mod posing {
    pub mod far_pose;
    pub mod modify;
    pub mod palette;
    pub mod sample;
    pub mod springs;
}
mod occlusion {
    pub mod occlude;
    pub mod pyramid;
    pub mod restart;
}
mod shadows {
    pub mod far_shadows;
}
mod skinning {
    pub mod capture;
    pub mod export;
    pub mod plan;
    pub mod skin;
}
mod draw_lists {
    pub mod commands;
    pub mod count;
    pub mod emit;
    pub mod sort;
}
mod visibility_buffer {
    pub mod classify;
    pub mod clear;
    pub mod impostors;
    pub mod raster;
}
mod prelude;
mod readback;

use ash::vk;

use super::{
    frame::{Plan, Recorder, Work},
    records::NONE,
};

/// Everything between the upload and the draws. It runs once for `prepare`, with a `late_view` of [`NONE`], and again
/// for each view that occludes, once the host has drawn its depth.
pub(super) fn record(recorder: &mut Recorder<'_>, plan: &Plan, counters_copy: vk::Buffer, late_view: u32) {
    let work = Work { frame: &plan.uniforms, late_view };
    if late_view == NONE {
        placing::place::record(recorder, work);
        motion_vectors::remember::record(recorder, work);
        culling::cull::record(recorder, work);
        visibility_buffer::clear::record(recorder, work);
        posing::sample::record(recorder);
        posing::modify::record(recorder, work, plan.has_modified);
        posing::springs::record(recorder, work, plan.has_springs);
        posing::palette::record(recorder);
        posing::far_pose::record(recorder, work);
        skinning::export::record(recorder, work);
        shadows::far_shadows::record(recorder, plan);
    } else {
        occlusion::restart::record(recorder, plan, late_view);
        occlusion::pyramid::record(recorder, work);
        occlusion::occlude::record(recorder, work);
    }
    skinning::plan::record(recorder, work);
    skinning::skin::record(recorder);
    draw_lists::count::record(recorder, work);
    draw_lists::commands::record(recorder, work);
    draw_lists::emit::record(recorder, work);
    draw_lists::sort::record(recorder, work);
    visibility_buffer::raster::record(recorder, work, plan.has_cutouts());
    visibility_buffer::impostors::record(recorder, work);
    visibility_buffer::classify::record(recorder, work);
    skinning::capture::record(recorder, work);
    readback::record(recorder, plan, counters_copy);
}
