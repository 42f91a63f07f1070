//! The calls that load a model. The bytes decide the format, not the name.

use std::path::Path;

use super::{
    LoadOptions, Model,
    loading::{Budget, Files},
    stored,
};
use crate::Result;

impl Model {
    /// Reads a [baked model](crate::bake::Baker::bake_model) or, with the `gltf` feature, a `.glb`, `.gltf`, `.vrm` or
    /// `.vrma` file with the buffers and images that it names.
    ///
    /// A buffer must be inside the model's folder, and an image inside that or the folder above. See
    /// [`LoadOptions::allow_folder`] to open more, and [`LoadOptions::confine_to`] for less.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`load`](Self::load), with other limits, a cache, or confined to a folder.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        Files::with(path.as_ref(), options, |bytes, files, budget| read(bytes, Some(files), budget))
    }

    /// Reads from memory whatever [`load`](Self::load) does. It opens no file, so buffers and images must be embedded.
    pub fn from_bytes(bytes: &[u8], options: &LoadOptions) -> Result<Self> {
        let budget = Budget::new(options);
        budget.read(bytes.len() as u64)?;
        read(bytes, None, &budget)
    }

    /// Reads a glTF file from memory, as [`from_bytes`](Self::from_bytes) does within the default limits.
    #[cfg(feature = "gltf")]
    pub fn from_gltf(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes(bytes, &LoadOptions::default())
    }

    /// As [`from_gltf`](Self::from_gltf), with other limits.
    #[cfg(feature = "gltf")]
    pub fn from_gltf_with(bytes: &[u8], options: &LoadOptions) -> Result<Self> {
        Self::from_bytes(bytes, options)
    }
}

fn read(bytes: &[u8], files: Option<&Files<'_>>, budget: &Budget<'_>) -> Result<Model> {
    if stored::is_baked(bytes) { stored::read_baked(bytes, budget) } else { import(bytes, files, budget) }
}

#[cfg(feature = "gltf")]
use super::gltf::import;

#[cfg(not(feature = "gltf"))]
fn import(_: &[u8], _: Option<&Files<'_>>, _: &Budget<'_>) -> Result<Model> {
    Err(crate::Error::invalid(
        "model",
        "it is not a baked model, and this build has no `gltf` feature to import others",
    ))
}
