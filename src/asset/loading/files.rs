//! Finds and reads the files of one load, each once, and only where a model may reach.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    rc::Rc,
};

use serde::{Deserialize, Serialize};

use super::{
    LoadOptions,
    budget::Budget,
    confinement::{Confinement, Named},
};
use crate::{
    Error, Result,
    binary::{Digest, digest_of},
};

pub(crate) type Bytes = Rc<Vec<u8>>;

pub(crate) struct Files<'a> {
    budget: &'a Budget<'a>,
    folder: PathBuf,
    /// For each way of being [`Named`].
    confinements: [Confinement; 2],
    contents: RefCell<HashMap<PathBuf, Bytes>>,
    /// Each path that was looked for, and where it led.
    sought: RefCell<HashMap<(PathBuf, Named), Option<PathBuf>>>,
    has_failed_to_read: Cell<bool>,
}

/// What a model found at a path that it names.
#[derive(Serialize, Deserialize)]
pub(crate) struct Lookup {
    written: String,
    named: Named,
    exists: bool,
    /// If it was read.
    content: Option<Digest>,
}

impl<'a> Files<'a> {
    /// Parses a file, which may name others. An error names it.
    pub fn with<T>(
        path: &Path,
        options: &LoadOptions,
        parse: impl FnOnce(&[u8], &Files<'_>, &Budget<'_>) -> Result<T>,
    ) -> Result<T> {
        let budget = Budget::new(options);
        let (files, bytes) = Files::open(path, &budget)?;
        parse(&bytes, &files, &budget).map_err(|error| error.in_file(path))
    }

    /// Reads the file that the others are relative to.
    fn open(path: &Path, budget: &'a Budget<'a>) -> Result<(Self, Bytes)> {
        let (options, folder) = (budget.options, Path::new(".").join(path.parent().unwrap_or(path)));
        let real = Confinement::of(options)?.resolve(path)?;
        options.note_input(&real);
        let [buffers, images] = [Named::Buffer, Named::Image].map(|named| Confinement::around(&folder, named, options));
        let (confinements, (contents, sought, has_failed_to_read)) = ([buffers?, images?], Default::default());
        let files = Self { budget, folder, confinements, contents, sought, has_failed_to_read };
        let bytes = files.read(real, |cause| Error::io(path, cause));
        Ok((files, bytes.map_err(|error| if budget.is_exceeded() { error.in_file(path) } else { error })?))
    }

    /// Where a path from the model leads.
    pub fn find(&self, written: &Path, named: Named) -> io::Result<PathBuf> {
        let found = self.confinements[named as usize].find(&self.folder, written);
        self.sought.borrow_mut().insert((written.into(), named), found.as_ref().ok().cloned());
        found.inspect(|real| self.budget.options.note_input(real))
    }

    /// All that the load depended on besides its own file. `None` if something failed that may not fail again.
    pub fn lookups(&self) -> Option<Vec<Lookup>> {
        let contents = self.contents.borrow();
        let digests: HashMap<_, _> = contents.iter().map(|(real, bytes)| (real, digest_of(&[bytes]))).collect();
        let describe = |((written, named), real): (&(PathBuf, Named), &Option<PathBuf>)| {
            let content = real.as_ref().and_then(|real| digests.get(real).copied());
            Some(Lookup { written: written.to_str()?.into(), named: *named, exists: real.is_some(), content })
        };
        if self.has_failed_to_read.get() { None } else { self.sought.borrow().iter().map(describe).collect() }
    }

    /// Whether each path leads to what it did, under the confinement of this load.
    pub fn finds_again(&self, lookups: &[Lookup]) -> bool {
        let mut digests = HashMap::new();
        lookups.iter().all(|lookup| {
            let Ok(real) = self.find(Path::new(&lookup.written), lookup.named) else { return !lookup.exists };
            let read =
                |real: &PathBuf| Some(digest_of(&[&self.read(real.clone(), |cause| Error::io(real, cause)).ok()?]));
            lookup.exists
                && (lookup.content.is_none() || *digests.entry(real).or_insert_with_key(read) == lookup.content)
        })
    }

    /// Takes a path from [`find`](Self::find).
    pub fn read(&self, path: PathBuf, failed: impl Fn(io::Error) -> Error) -> Result<Bytes> {
        if let Some(bytes) = self.contents.borrow().get(&path) {
            return Ok(bytes.clone());
        }
        let failed = |cause| {
            self.has_failed_to_read.set(true);
            failed(cause)
        };
        // Pipes and devices would block or never end.
        let metadata = fs::metadata(&path).map_err(failed)?;
        if !metadata.is_file() {
            return Err(failed(io::Error::other("it is not a regular file")));
        }
        self.budget.read(metadata.len())?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(&path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes)).map_err(failed)?;
        Ok(self.contents.borrow_mut().entry(path).or_insert(Rc::new(bytes)).clone())
    }
}
