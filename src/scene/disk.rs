//! Reading with a limit, and staying inside a folder.

use std::{
    fs::{self, File},
    io::{self, Read},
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
    options.note_input(&real);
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
    let path = asset_path::file(path)?;
    Confinement::to(folder)?.find(folder, Path::new(&path)).map_err(|cause| Error::io(&folder.join(path), cause))
}
