//! A ready-made host, for programs with no engine: a device, shadow maps, an offscreen target and a window.
//!
//! It uses only what the rest of the crate makes public, as any other host would, so its source is a guide to
//! writing your own.

mod ambient_occlusion;
mod backdrop;
mod canvas;
mod check;
mod filter;
mod frames;
mod gpu;
mod ids;
mod instance;
mod lending;
mod offscreen;
#[cfg(feature = "window")]
mod overlay;
mod painter;
mod picture;
mod pipeline;
mod resources;
mod scale;
mod scenery;
mod shadows;
mod stage;
mod studio;
mod targets;
mod temporal;
#[cfg(feature = "window")]
mod window;

pub use gpu::{DeviceInfo, Gpu, GpuOptions};
pub use ids::Ids;
pub use instance::ValidationLog;
pub use offscreen::{Offscreen, OffscreenOptions};
pub use picture::Picture;
pub use stage::{Backdrop, Stage};
#[cfg(feature = "window")]
pub use window::Presenter;
#[cfg(feature = "window")]
pub use winit;
