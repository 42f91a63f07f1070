//! Keeps paths inside a folder, without showing what exists outside it.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use super::LoadOptions;
use crate::{Error, Result};

/// The folder, if there is one, with every link resolved.
pub(crate) struct Confinement(Option<PathBuf>);

impl Confinement {
    pub fn of(options: &LoadOptions) -> Result<Self> {
        options.confinement.as_deref().map_or(Ok(Self(None)), Self::to)
    }

    pub fn to(folder: &Path) -> Result<Self> {
        Ok(Self(Some(folder.canonicalize().map_err(|cause| Error::io(folder, cause))?)))
    }

    /// Resolves every link. A path outside the folder gets the same error as one that does not exist.
    pub fn admit(&self, path: &Path) -> io::Result<PathBuf> {
        const REFUSAL: &str = "it does not exist, or it leads out of the folder that loading is confined to";
        let real = path.canonicalize();
        let Some(folder) = &self.0 else { return real };
        real.ok()
            .filter(|real| real.starts_with(folder))
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, REFUSAL))
    }

    /// As [`admit`](Self::admit), with an error that names the path.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        self.admit(path).map_err(|cause| Error::io(path, cause))
    }
}

/// Drops each `name/..`, as URIs do. Otherwise a path that leaves and comes back would show whether `name` exists.
pub(crate) fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir && direct.file_name().is_some() {
            direct.pop();
        } else {
            direct.push(component);
        }
    }
    direct
}
