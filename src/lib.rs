//! A Vulkan renderer for crowds of animated characters built from attached parts.
//!
//! Load a [`Model`], dress it in a [`Look`], and put characters in a [`Crowd`]. None of that needs a GPU. Then draw
//! the crowd with a [`Renderer`] inside your own engine, or with the `standalone` module if you have none:
//!
#![cfg_attr(feature = "standalone", doc = concat!("```no_run\n", include_str!("../examples/crowd.rs"), "```"))]

mod animation;
mod asset;
pub mod bake;
pub mod builtin;
mod crowd;
mod error;
pub mod gpu;
mod look;
#[cfg(any(feature = "files", feature = "standalone"))]
mod output;
#[cfg(feature = "ragdoll")]
pub mod ragdoll;
mod random;
mod renderer;
mod rig;
pub mod scene;
#[cfg(feature = "standalone")]
pub mod standalone;

pub use animation::*;
pub use ash;
pub use asset::*;
pub use bake::DetailLevel;
pub use crowd::*;
pub use error::{Error, Result};
pub use glam;
pub use look::*;
#[cfg(any(feature = "files", feature = "standalone"))]
pub use output::{check_replaceable, replace_file};
pub use renderer::*;
pub use rig::*;

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../docs/crowds.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/fur.md")]
#[doc = include_str!("../docs/shaders.md")]
struct Manual;
