//! Layouts and pipelines. All are built when a renderer or a view is made, and none while drawing.

mod compute;
mod graphics;
pub(super) mod kernels;
mod layouts;
mod modules;

pub(super) use compute::ComputePipelines;
pub(super) use graphics::GraphicsPipelines;
pub(super) use layouts::Layouts;
