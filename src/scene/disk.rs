//! Reading with a limit, staying inside a folder, and writing atomically.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use crate::{
    Error, Result,
    asset::{Confinement, LoadOptions},
    look::asset_path,
};

/// Refuses pipes and devices, which would block or never end.
pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<Vec<u8>> {
    let real = Confinement::of(options)?.resolve(path)?;
    let read = || {
        let metadata = fs::metadata(&real)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if let Some(problem) = too_long(metadata.len(), options) {
            return Err(io::Error::other(problem));
        }
        let mut bytes = Vec::new();
        File::open(&real)?.take(options.max_text_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|cause| Error::io(path, cause))
}

pub(super) fn too_long(bytes: u64, options: &LoadOptions) -> Option<String> {
    let most = options.max_text_bytes;
    (bytes > most)
        .then(|| format!("it has {bytes} bytes, over the limit of {most}; raise it with `LoadOptions::max_text_bytes`"))
}

/// Where `path` really is in `folder`, with links followed.
pub(super) fn locate(folder: &Path, path: &str) -> Result<PathBuf> {
    Confinement::to(folder)?.resolve(&folder.join(asset_path::file(path)?))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A reader, or a crash, finds the old file or the new one and never a part of either.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || {
        // Writes through a link, not over it.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        // Made as any file is, since a temporary file's own permissions would shut other users out.
        let mut draft = tempfile::Builder::new().make_in(folder_of(&path), |draft| File::create_new(draft))?;
        if let Ok(old) = fs::metadata(&path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|cause| Error::io(path, cause))
}
