//! A model as plain data, for baked files and the cache. `docs/baking.md` describes the file.
//!
//! The structs here are the format: a change to one needs a new version, and a way to read the old one. Whatever is
//! read goes through the same checks as a model that is built in code.

mod clips;
mod dynamics;
mod file;
mod materials;
mod meshes;
mod model;
mod skeleton;
mod table;

pub(crate) use file::write_baked;
pub(super) use file::{is_baked, read_baked};
pub(crate) use model::BakedOutputs;
#[cfg(feature = "gltf")]
pub(super) use model::StoredModel;
