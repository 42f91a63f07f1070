//! Turns meshes, images and clips into what the GPU draws: levels of detail, impostors, mipmaps and poses.
//!
//! Each is a pure function of its source, and needs no Vulkan. A renderer bakes what it lacks when it first needs it.
//! To choose the time and the thread yourself, use its [`Baker`]:
//!
//! ```
//! # fn load(renderer: &throng::Renderer, look: throng::Look) {
//! let baker = renderer.baker();
//! let job = std::thread::spawn(move || (baker.bake_look(&look), look));
//! // Later: spawn the look, and hold `baked` until a frame has drawn it.
//! let (baked, look) = job.join().unwrap();
//! # }
//! ```
#![forbid(unsafe_code)]

mod baker;
mod bending_error;
mod body_class;
mod clip;
mod clusters;
mod content_hash;
mod correspondence;
mod detail_level;
mod geometry;
mod impostor;
mod jobs;
mod mipmaps;
mod normals;
mod options;
mod refit;
#[cfg(feature = "lod")]
mod simplify;
mod tangent_frame;
#[cfg(test)]
mod tests;
mod triangles;
mod vertices;
mod weld;

pub use baker::Baker;
pub(crate) use baker::{Job, Ready};
pub(crate) use bending_error::{ByLevel, Probes, bent_poses};
pub(crate) use clip::BakedClip;
pub(crate) use clusters::clusters;
pub(crate) use content_hash::Digest;
pub use detail_level::DetailLevel;
pub(crate) use geometry::{Geometry, Surface};
pub(crate) use impostor::{Billboard, Impostor, ImpostorShape, MorphFit, Outline};
#[cfg(test)]
pub(crate) use impostor::{FILLS_GAP, MAX_LAYERS, Surfel};
pub use jobs::Baked;
pub(crate) use jobs::{ClipJob, GeometryJob, ImpostorJob, MipmapsJob, ProbesJob, shown_parts, textures_of};
pub(crate) use mipmaps::{Mipmaps, Usage};
pub(crate) use options::GeometryOptions;
pub(crate) use triangles::MAX_LEVELS;
pub(crate) use vertices::{DrawVertex, MorphDelta, SkinVertex};
