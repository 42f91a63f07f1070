//! A Vulkan renderer for crowds of animated characters built from attached parts.

mod animation;
mod asset;
pub mod builtin;
mod crowd;
mod detail;
mod error;
pub mod gpu;
mod look;
mod random;
mod renderer;
mod rig;
pub mod scene;
#[cfg(feature = "standalone")]
pub mod standalone;

pub use animation::*;
pub use ash;
pub use asset::*;
pub use crowd::*;
pub use detail::DetailLevel;
pub use error::{Error, Result};
pub use glam;
pub use look::*;
pub use renderer::*;
pub use rig::*;
