//! A Vulkan renderer for crowds of animated characters built from attached parts.
//!
//! # Load, dress, spawn and play
//!
//! A [`Model`] holds a skeleton, parts and clips. A [`Look`] says which parts a character wears, and in what colours. A
//! [`Crowd`] holds the characters. None of them needs a GPU, so a server can run the same code.
//!
//! ```
//! use throng::{Color, Crowd, Look, Playback, builtin, glam::{Affine3A, Vec3}};
//!
//! let model = builtin::person(); // or Model::load("hero.glb")?
//!
//! let mut look = Look::new(&model);
//! look.set_color("Top", Color::hex(0xc0392b))?;
//!
//! let mut crowd = Crowd::new();
//! let id = crowd.spawn(&look, Affine3A::from_translation(Vec3::X))?;
//! crowd.play(id, Playback::new(model.clip("walk")?).fade(0.3))?;
//!
//! // Each frame:
//! crowd.advance(1.0 / 60.0)?;
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! # Draw in your engine
//!
//! Lend a [`Renderer`] your device and allocator as a [`gpu::Device`], and add a view for each [`Target`]. In each
//! frame, call [`Renderer::prepare`] outside a render pass and [`Renderer::draw`] inside your own. The renderer only
//! records commands: it never submits or waits.
//!
//! # Draw with no engine
//!
//! The `standalone` feature has a ready-made host, which opens a device and draws to a picture or a window.
//!
#![cfg_attr(feature = "standalone", doc = concat!("```no_run\n", include_str!("../examples/crowd.rs"), "```"))]
//!
//! # Topics
//!
//! The names in the first six modules are also at the root: `throng::Look` is `throng::look::Look`.
//!
//! | Module | Holds |
//! | --- | --- |
//! | [`asset`] | Models, meshes, materials, skeletons and clips, from glTF files or from code |
//! | [`look`] | What a character wears: parts, colours, outfits and fur, and their text and wire forms |
//! | [`crowd`] | The characters, with their transforms, clock, events, modifiers and ground |
//! | [`animation`] | Playbacks, blend spaces, layers, masks, poses and root motion |
//! | [`rig`] | Humanoid bones, attaching parts by bone name, and retargeting |
//! | [`renderer`] | Views, cameras, lights, settings and the draws |
//! | [`bake`] | Baked models, and making levels of detail, impostors and mipmaps ahead of time |
//! | [`gpu`] | The device and the allocator that you lend |
//! | [`scene`] | Formations, scene files and the asset library |
//! | [`builtin`] | Characters and clips that need no files |
#![cfg_attr(feature = "ragdoll", doc = " | [`ragdoll`] | Characters that fall |")]
#![cfg_attr(feature = "standalone", doc = " | [`standalone`] | A device, shadows, pictures and a window |")]
//!
//! # Cargo features
//!
//! The default is `cli`. A library should set `default-features = false` and choose from the rest.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `gltf` | Model and image import, with its codecs. Baked models need neither this nor `lod` |
//! | `lod` | Levels of detail |
//! | `files` | Material files, scene files and the asset library |
//! | `ragdoll`, `ragdoll-threads` | Physics, on rapier, and its steps on rayon's threads |
//! | `gpu-allocator`, `vk-mem` | [`gpu::Allocator`] for that allocator |
//! | `standalone`, `window` | A ready-made host, and a window for it |
//! | `shaderc` | Compiling your own shader at run time |
//! | `blend-2d` | Blend spaces in two dimensions |
//! | `capi` | The C interface |
//! | `cli` | The `throng` command, and all that it needs |

pub mod animation;
pub mod asset;
pub mod bake;
mod binary;
pub mod builtin;
#[cfg(feature = "capi")]
mod capi;
pub mod crowd;
mod disk_cache;
mod error;
pub mod gpu;
pub mod look;
#[cfg(any(feature = "files", feature = "standalone"))]
mod output;
mod parallel;
#[cfg(feature = "ragdoll")]
pub mod ragdoll;
mod random;
pub mod renderer;
pub mod rig;
pub mod scene;
#[cfg(feature = "standalone")]
pub mod standalone;

#[doc(no_inline)]
pub use animation::*;
pub use ash;
#[doc(no_inline)]
pub use asset::*;
#[doc(no_inline)]
pub use bake::DetailLevel;
#[doc(no_inline)]
pub use crowd::*;
pub use disk_cache::DiskCache;
pub use error::{Error, Result};
pub use glam;
#[doc(no_inline)]
pub use look::*;
#[cfg(any(feature = "files", feature = "standalone"))]
pub use output::{check_replaceable, replace_file};
#[doc(no_inline)]
pub use renderer::*;
#[doc(no_inline)]
pub use rig::*;

/// Compiles the manual's examples, each page with the features that it needs.
#[cfg(doctest)]
mod manual {
    #[cfg(feature = "blend-2d")]
    #[doc = include_str!("../docs/animation.md")]
    struct Animation;
    #[doc = include_str!("../docs/baking.md")]
    struct Baking;
    #[doc = include_str!("../docs/crowds.md")]
    struct Crowds;
    #[cfg(feature = "files")]
    #[doc = include_str!("../docs/dressing.md")]
    struct Dressing;
    #[doc = include_str!("../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../docs/fur.md")]
    struct Fur;
    #[cfg(feature = "gltf")]
    #[doc = include_str!("../docs/models.md")]
    struct Models;
    #[doc = include_str!("../docs/modifiers.md")]
    struct Modifiers;
    #[cfg(feature = "ragdoll")]
    #[doc = include_str!("../docs/ragdolls.md")]
    struct Ragdolls;
    #[doc = include_str!("../docs/shaders.md")]
    struct Shaders;
}
