//! The CPU's copy of the tables that the shaders read, kept in step with a [`Crowd`](crate::Crowd).
//!
//! Nothing here can fail or calls Vulkan, so a frame that fails later leaves the copy whole, to be uploaded next time.

mod assets;
mod batches;
mod bounds;
mod characters;
mod clips;
mod demand;
mod fur;
mod geometries;
mod impostor_sets;
mod level_errors;
mod looks;
mod loose_bounds;
mod materials;
mod mesh_sets;
mod past;
mod playbacks;
mod stores;
mod streaming;
mod tight_bounds;

pub(super) use characters::GpuScene;
pub(super) use demand::Demand;
pub(super) use impostor_sets::MAX_BILLBOARDS;
pub(super) use looks::StoredLook;
