//! The CPU's copy of the tables that the shaders read, kept in step with a [`Crowd`](crate::Crowd).
//!
//! Nothing here can fail or calls Vulkan, so a frame that fails later leaves the copy whole, to be uploaded next time.

mod assets;
mod batches;
mod bounds;
mod characters;
mod clips;
mod effects;
mod exposure;
mod frame_demand;
mod fur;
mod gaze_bounds;
mod geometries;
mod impostor_sets;
mod intake;
mod level_errors;
mod looks;
mod loose_bounds;
mod materials;
mod mesh_sets;
mod modified_bounds;
mod modifiers;
mod playbacks;
mod posed_bones;
mod previous_frame;
mod shelf;
mod shown_parts;
mod springs;
mod stores;
mod streaming;
mod surroundings;
mod tight_bounds;
mod worker;

pub(super) use characters::GpuScene;
pub(super) use frame_demand::Demand;
pub(super) use impostor_sets::MAX_BILLBOARDS;
pub(super) use looks::StoredLook;
