//! Turns meshes, images and clips into what the GPU draws: levels of detail, impostors, mipmaps and poses.
//!
//! Each is a pure function of its source, and needs no Vulkan. A renderer bakes what it lacks when it first needs it.
//! To do it once and for all, ship [baked models](Baker::bake_model) or use a [`DiskCache`](crate::DiskCache). To choose the time and the thread yourself, use its [`Baker`]:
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
mod fixed_point;
mod geometry;
mod impostor;
mod jobs;
mod model;
mod morph_deltas;
mod needs;
mod normals;
mod options;
mod refit;
#[cfg(feature = "lod")]
mod simplify;
mod soundness;
mod tangent_frame;
#[cfg(test)]
mod tests;
mod texture;
mod triangles;
mod vertices;
mod weld;

pub use baker::{Baked, Baker};
pub(crate) use baker::{Job, Ready};
pub(crate) use bending_error::{ByLevel, Probes, bent_poses};
pub(crate) use clip::{BakedClip, Channel, packing_error, poses_at_steps};
pub(crate) use clusters::clusters;
pub use detail_level::DetailLevel;
pub(crate) use geometry::{Geometry, Surface};
pub(crate) use impostor::{Billboard, Impostor, ImpostorShape, MorphFit, Outline};
pub(crate) use jobs::{ClipJob, GeometryJob, ImpostorJob, MipmapsJob, ProbesJob};
pub(crate) use morph_deltas::MorphDeltas;
pub(crate) use needs::{Need, Steps, shown_parts};
pub(crate) use options::GeometryOptions;
pub use texture::Compression;
pub(crate) use triangles::MAX_LEVELS;
pub(crate) use vertices::{DrawVertex, SkinVertex};
#[cfg(test)]
pub(crate) use {
    clip::{CHANNEL_KIND_SHIFT, ChannelKind},
    impostor::{FILLS_GAP, MAX_LAYERS, Surfel},
    morph_deltas::{MORPHS_IN_MASK, MorphDelta},
};
