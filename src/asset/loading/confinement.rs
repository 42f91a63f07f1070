//! Keeps paths inside some folders, without showing what exists outside them.

use std::{
    cell::RefCell,
    collections::HashMap,
    ffi::OsString,
    fs, io,
    path::{Component, Path, PathBuf},
};

use super::LoadOptions;
use crate::{Error, Result, error::quoted};

const CONFINED: &str = "it does not exist, or it leads out of the folder that loading is confined to";

/// What a model names a file as.
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) enum Named {
    Buffer,
    Image,
}

pub(crate) struct Confinement {
    /// With every link resolved. `None` admits any path.
    folders: Option<Vec<PathBuf>>,
    refusal: &'static str,
    /// The entries of each folder that was searched, by their names in lower case.
    listings: RefCell<HashMap<PathBuf, HashMap<String, OsString>>>,
}

impl Confinement {
    /// For the files that the caller names.
    pub fn of(options: &LoadOptions) -> Result<Self> {
        options.confinement.as_deref().map_or(Ok(Self::new(None, CONFINED)), Self::to)
    }

    pub fn to(folder: &Path) -> Result<Self> {
        Ok(Self::new(Some(vec![real(folder)?]), CONFINED))
    }

    /// For the files that a model in `folder` names.
    pub(crate) fn around(folder: &Path, named: Named, options: &LoadOptions) -> Result<Self> {
        if options.confinement.is_some() {
            return Self::of(options);
        }
        let own = real(folder)?;
        let (home, refusal) = match named {
            Named::Buffer => (
                own,
                "it is outside the model's folder, so it was not opened; \
                 allow its folder with `LoadOptions::allow_folder`",
            ),
            // One step up to the root would be the whole machine.
            Named::Image => (
                own.parent().filter(|above| above.parent().is_some()).unwrap_or(&own).into(),
                "it is outside the model's folder and the one above, so it was not opened; \
                 allow its folder with `LoadOptions::allow_folder`",
            ),
        };
        let allowed = options.allowed_folders.iter().map(|folder| real(folder));
        Ok(Self::new(Some(allowed.chain([Ok(home)]).collect::<Result<_>>()?), refusal))
    }

    fn new(folders: Option<Vec<PathBuf>>, refusal: &'static str) -> Self {
        Self { folders, refusal, listings: RefCell::default() }
    }

    /// Resolves every link, with an error that names the path.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        self.admit(path).map_err(|cause| Error::io(path, cause))
    }

    /// Where a path that was written in a file leads. A name that does not exist matches one in another letter case.
    pub fn find(&self, folder: &Path, written: &Path) -> io::Result<PathBuf> {
        let written = without_detours(written);
        self.admit(&folder.join(&written))
            .or_else(|cause| self.admit(&self.find_in_any_case(folder, &written).ok_or(cause)?))
    }

    /// A path outside the folders gets one error, whether it exists or not.
    fn admit(&self, path: &Path) -> io::Result<PathBuf> {
        let is_inside =
            |real: &Path| self.folders.as_ref().is_none_or(|all| all.iter().any(|one| real.starts_with(one)));
        let nearest = || path.ancestors().find(|above| above.symlink_metadata().is_ok())?.canonicalize().ok();
        match path.canonicalize() {
            Ok(real) if is_inside(&real) => Ok(real),
            Err(cause) if self.folders.is_none() => Err(with_hint(path, cause)),
            Err(cause) if nearest().is_some_and(|real| is_inside(&real)) => Err(with_hint(path, cause)),
            _ => Err(io::Error::new(io::ErrorKind::NotFound, self.refusal)),
        }
    }

    fn find_in_any_case(&self, folder: &Path, written: &Path) -> Option<PathBuf> {
        let mut path = folder.to_owned();
        for component in written.components() {
            match component {
                Component::Normal(name) if !path.join(name).exists() => {
                    let mut listings = self.listings.borrow_mut();
                    let listing = listings.entry(self.admit(&path).ok()?).or_insert_with_key(|folder| list(folder));
                    path.push(listing.get(&name.to_str()?.to_lowercase())?);
                }
                _ => path.push(component),
            }
        }
        Some(path)
    }
}

fn real(folder: &Path) -> Result<PathBuf> {
    folder.canonicalize().map_err(|cause| Error::io(folder, cause))
}

/// Notepad adds `.txt` to a name, and Explorer hides it.
fn with_hint(missing: &Path, cause: io::Error) -> io::Error {
    let twin = missing.with_added_extension("txt");
    let Some(name) = twin.file_name().filter(|_| twin.symlink_metadata().is_ok()) else { return cause };
    let hint = format!("it does not exist, but {} does; take the `.txt` off its name", quoted(&name.to_string_lossy()));
    io::Error::new(cause.kind(), hint)
}

/// Drops each `name/..`, as URIs do. Otherwise a path that leaves and comes back would show whether `name` exists.
fn without_detours(path: &Path) -> PathBuf {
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

fn list(folder: &Path) -> HashMap<String, OsString> {
    let mut names: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    // Of names that differ only in case, the same one wins on every machine.
    names.sort();
    names.into_iter().filter_map(|name| Some((name.to_str()?.to_lowercase(), name))).collect()
}
