//! A Vulkan renderer for crowds of animated characters built from attached parts.

mod animation;
mod asset;
pub mod builtin;
mod error;
mod rig;

pub use animation::*;
pub use ash;
pub use asset::*;
pub use error::{Error, Result};
pub use glam;
pub use rig::*;
