//! A ready-made host, for programs with no engine: a device, shadow maps, an offscreen target and a window.
//!
//! It uses only what the rest of the crate makes public, as any other host would, so its source is a guide to
//! writing your own.

mod backdrop;
mod check;
mod gpu;
mod instance;
mod offscreen;
#[cfg(feature = "window")]
mod overlay;
mod picture;
mod resources;
mod screen_pipeline;
mod shadows;
mod stage;
mod targets;
mod temporal;
#[cfg(feature = "window")]
mod window;

pub use gpu::{DeviceInfo, Gpu, GpuOptions};
pub use instance::ValidationLog;
pub use offscreen::Offscreen;
pub use picture::Picture;
pub use stage::{Backdrop, Stage};
#[cfg(feature = "window")]
pub use window::Presenter;
#[cfg(feature = "window")]
pub use winit;
