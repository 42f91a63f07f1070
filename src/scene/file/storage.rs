//! Loads and saves scene files.

use std::path::Path;

use super::{Scene, edit};
use crate::{
    Result,
    asset::LoadOptions,
    output::{folder_of, replace_file},
    scene::disk,
};

impl Scene {
    /// Reads a scene file. The files that it names are opened by [`build`](Self::build).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`load`](Self::load), with other limits or a confinement. They also hold when the scene is built or saved.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let path = path.as_ref();
        let mut scene =
            Self::from_toml_with(&disk::read(path, options)?, options).map_err(|error| error.in_file(path))?;
        (scene.folder, scene.origin.file) = (folder_of(path).into(), Some(path.into()));
        Ok(scene)
    }

    /// Writes a scene file atomically: a failure or a crash leaves the old file whole.
    ///
    /// If it replaces a scene file, only what differs is rewritten, so comments and layout stay. Paths are written as
    /// they are, so save it in the folder that they are relative to.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, fresh) = (path.as_ref(), self.to_toml()?);
        let old = disk::read(path, &LoadOptions::default().max_text_bytes(self.origin.options.max_text_bytes));
        let edited = old.ok().and_then(|old| edit::carried_over(&old, &fresh, &self.origin.options));
        replace_file(path, edited.unwrap_or(fresh).as_bytes())
    }
}
