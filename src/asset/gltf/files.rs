//! Finds and reads the files of one load, each once, and only where a model may reach.

use std::{
    cell::RefCell,
    collections::HashMap,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    rc::Rc,
};

use super::{
    budget::Budget,
    confinement::{Confinement, Named},
};
use crate::{Error, Result};

pub(super) type Bytes = Rc<Vec<u8>>;

pub(super) struct Files<'a> {
    budget: &'a Budget<'a>,
    folder: PathBuf,
    /// For each way of being [`Named`].
    confinements: [Confinement; 2],
    contents: RefCell<HashMap<PathBuf, Bytes>>,
}

impl<'a> Files<'a> {
    /// Reads the file that the others are relative to.
    pub fn open(path: &Path, budget: &'a Budget<'a>) -> Result<(Self, Bytes)> {
        let (options, folder) = (budget.options, Path::new(".").join(path.parent().unwrap_or(path)));
        let real = Confinement::of(options)?.resolve(path)?;
        options.note_input(&real);
        let [buffers, images] = [Named::Buffer, Named::Image].map(|named| Confinement::around(&folder, named, options));
        let files = Self { budget, folder, confinements: [buffers?, images?], contents: RefCell::default() };
        let bytes = files.read(real, |cause| Error::io(path, cause));
        Ok((files, bytes.map_err(|error| if budget.is_exceeded() { error.in_file(path) } else { error })?))
    }

    /// Where a path from the model leads.
    pub fn find(&self, written: &Path, named: Named) -> io::Result<PathBuf> {
        self.confinements[named as usize]
            .find(&self.folder, written)
            .inspect(|real| self.budget.options.note_input(real))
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
}
