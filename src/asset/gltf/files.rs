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

use super::{
    budget::Budget,
    confinement::{Confinement, without_detours},
};
use crate::{Error, Result};

pub(super) type Bytes = Rc<Vec<u8>>;

pub(super) struct Files<'a> {
    budget: &'a Budget<'a>,
    folder: PathBuf,
    confinement: Confinement,
    contents: RefCell<HashMap<PathBuf, Bytes>>,
    /// The entries of each folder that was searched, by their names in lower case.
    listings: RefCell<HashMap<PathBuf, HashMap<String, OsString>>>,
}

impl<'a> Files<'a> {
    /// Reads the file that the others are relative to.
    pub fn open(path: &Path, budget: &'a Budget<'a>) -> Result<(Self, Bytes)> {
        let files = Self {
            budget,
            folder: Path::new(".").join(path.parent().unwrap_or(path)),
            confinement: Confinement::of(budget.options)?,
            contents: RefCell::default(),
            listings: RefCell::default(),
        };
        let real = files.confinement.resolve(path)?;
        let bytes = files.read(real, |cause| Error::io(path, cause));
        Ok((files, bytes.map_err(|error| if budget.is_exceeded() { error.in_file(path) } else { error })?))
    }

    /// Where a path from the model leads. A name that does not exist matches one in another letter case.
    pub fn find(&self, relative: &Path) -> io::Result<PathBuf> {
        let relative = without_detours(relative);
        let exact = self.confinement.admit(&self.folder.join(&relative));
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

    fn find_in_any_case(&self, relative: &Path) -> Option<PathBuf> {
        let mut path = self.folder.clone();
        for component in relative.components() {
            match component {
                Component::Normal(name) if !path.join(name).exists() => {
                    let mut listings = self.listings.borrow_mut();
                    let listing =
                        listings.entry(self.confinement.admit(&path).ok()?).or_insert_with_key(|folder| list(folder));
                    path.push(listing.get(&name.to_str()?.to_lowercase())?);
                }
                _ => path.push(component),
            }
        }
        self.confinement.admit(&path).ok()
    }
}

fn list(folder: &Path) -> HashMap<String, OsString> {
    let mut names: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    // Of names that differ only in case, the same one wins on every machine.
    names.sort();
    names.into_iter().filter_map(|name| Some((name.to_str()?.to_lowercase(), name))).collect()
}
