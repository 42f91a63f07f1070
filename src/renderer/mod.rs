//! Draws a [`Crowd`](crate::Crowd) into a host's command buffers, on the host's own device.
//!
//! Make a [`Renderer`], and add a view for each [`Target`] that it will draw into. In each frame, describe the
//! [`Frame`] with a [`Camera`] for each view, call [`Renderer::prepare`] outside your render passes, and call
//! [`Renderer::draw`] for each [`Phase`] inside them. [`Settings`] trade work for exactness, and [`Statistics`] say
//! what a frame did.

// Each uses only those above it.
mod draw_streams;
mod records;

mod api;

mod gpu_scene;
mod pipelines;

mod frame;

mod passes;

mod facade;

#[cfg(feature = "shaderc")]
pub use api::ShaderFile;
pub use api::{
    Camera, DebugView, DepthBuffer, ExportedPart, Frame, Lighting, LocalLight, Phase, Settings, Shader, ShadowMap,
    Statistics, Target, ViewId,
};
pub use facade::Renderer;
