//! Writing files so that nothing is lost. Every file that the crate and its command write goes through here.
#![forbid(unsafe_code)]

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Writes a file atomically: a reader, a failure or a crash finds the old file or the new one, never a part of either.
///
/// It writes through a link, keeps the old file's permissions, and refuses a file that is read-only. A pipe or a
/// device is just written to.
pub fn replace_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    let replace = || {
        let Some((mut draft, destination)) = draft_for(path)? else { return fs::write(path, bytes) };
        draft.as_file_mut().write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(destination).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|cause| Error::io(path, cause))
}

/// Fails as [`replace_file`] would for want of a folder or of permission, and changes nothing. Call it before long work.
pub fn check_replaceable(path: impl AsRef<Path>) -> Result<()> {
    draft_for(path.as_ref()).map(drop).map_err(|cause| Error::io(path.as_ref(), cause))
}

/// An empty file beside the destination, and the destination with its links resolved. `None` for a pipe or a device.
fn draft_for(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let old = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::Error::other("it is a folder")),
        Ok(old) if !old.is_file() => return Ok(None),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
        found => found.ok(),
    };
    let mut destination = path.to_owned();
    while let Ok(target) = destination.read_link() {
        destination = folder_of(&destination).join(target);
    }
    let folder = folder_of(&destination);
    if !folder.is_dir() {
        return Err(io::Error::new(io::ErrorKind::NotFound, format!("there is no folder {}", folder.display())));
    }
    // Made as any file is, since a temporary file's own permissions would shut other users out.
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
    Ok(Some((draft, destination)))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
