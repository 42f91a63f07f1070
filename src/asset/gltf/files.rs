//! Finds and reads the files of one load, each once, and inside the confining folder if there is one.

use std::{
    cell::RefCell,
    collections::HashMap,
    ffi::OsString,
    fs,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    rc::Rc,
};

use super::budget::Budget;
use crate::{Error, Result};

pub(super) type Bytes = Rc<Vec<u8>>;

pub(super) struct Files<'a> {
    budget: &'a Budget<'a>,
    folder: PathBuf,
    /// With every link resolved.
    confinement: Option<PathBuf>,
    contents: RefCell<HashMap<PathBuf, Bytes>>,
    /// The entries of each folder that was searched, by their names in lower case.
    listings: RefCell<HashMap<PathBuf, HashMap<String, OsString>>>,
}

impl<'a> Files<'a> {
    /// Reads the file that the others are relative to.
    pub fn open(path: &Path, budget: &'a Budget<'a>) -> Result<(Self, Bytes)> {
        let resolve = |folder: &Path| folder.canonicalize().map_err(|cause| Error::io(folder, cause));
        let files = Self {
            budget,
            folder: Path::new(".").join(path.parent().unwrap_or(path)),
            confinement: budget.options.confinement.as_deref().map(resolve).transpose()?,
            contents: RefCell::default(),
            listings: RefCell::default(),
        };
        let real = files.admit(path).map_err(|cause| Error::io(path, cause))?;
        let bytes = files.read(real, |cause| Error::io(path, cause));
        Ok((files, bytes.map_err(|error| if budget.is_exceeded() { error.in_file(path) } else { error })?))
    }

    /// Where a path from the model leads. A name that does not exist matches one in another letter case.
    pub fn find(&self, relative: &Path) -> io::Result<PathBuf> {
        let relative = without_detours(relative);
        let exact = self.admit(&self.folder.join(&relative));
        exact.or_else(|cause| self.find_in_any_case(&relative).ok_or(cause))
    }

    /// Takes a path from [`find`](Self::find).
    pub fn read(&self, path: PathBuf, failed: impl Fn(io::Error) -> Error) -> Result<Bytes> {
        if let Some(bytes) = self.contents.borrow().get(&path) {
            return Ok(bytes.clone());
        }
        // Pipes and devices would block or never end.
        let metadata = fs::metadata(&path).map_err(&failed)?;
        if !metadata.is_file() {
            return Err(failed(io::Error::other("it is not a regular file")));
        }
        self.budget.read(metadata.len())?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(&path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes)).map_err(failed)?;
        Ok(self.contents.borrow_mut().entry(path).or_insert(Rc::new(bytes)).clone())
    }

    /// Resolves every link. Under confinement, the error does not tell whether a path outside exists.
    fn admit(&self, path: &Path) -> io::Result<PathBuf> {
        let real = path.canonicalize();
        let Some(confinement) = &self.confinement else { return real };
        let outside = || io::Error::new(io::ErrorKind::NotFound, "it is not in the folder that loading is confined to");
        real.ok().filter(|real| real.starts_with(confinement)).ok_or_else(outside)
    }

    fn find_in_any_case(&self, relative: &Path) -> Option<PathBuf> {
        let mut path = self.folder.clone();
        for component in relative.components() {
            match component {
                Component::Normal(name) if !path.join(name).exists() => {
                    let mut listings = self.listings.borrow_mut();
                    let listing = listings.entry(self.admit(&path).ok()?).or_insert_with_key(|folder| list(folder));
                    path.push(listing.get(&name.to_str()?.to_lowercase())?);
                }
                _ => path.push(component),
            }
        }
        self.admit(&path).ok()
    }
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
