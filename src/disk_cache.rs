//! A folder of results that took long to make.
#![forbid(unsafe_code)]

use std::{
    fs::{self, DirBuilder, File},
    hash::{BuildHasher, RandomState},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, SystemTime},
};

use crate::binary::{Digest, digest_of};

/// What is made quicker than this is not worth a file.
pub(crate) const WORTH_KEEPING: Duration = Duration::from_millis(2);
/// It changes with the code that imports and bakes, and with the features that change their results.
const BUILD: &str = env!("THRONG_BAKE_BUILD");
const ENTRY: &str = "baked";
const DRAFT: &str = "draft";

/// Keeps imported models and what is baked from them in a folder, so that the next launch need not repeat the work.
///
/// Give it to [`Baker::with_cache`](crate::bake::Baker::with_cache) and
/// [`LoadOptions::cache`](crate::LoadOptions::cache). Entries are found by content and options. One that is damaged
/// or cannot be written costs only time, and any number of processes may share the folder.
#[derive(Clone, Debug)]
pub struct DiskCache {
    folder: Arc<Path>,
    max_bytes: u64,
    /// What was there at the last count, plus what has been written since.
    used_bytes: Arc<Mutex<Option<u64>>>,
}

impl DiskCache {
    /// The folder is made when the first entry is written. Past `max_bytes`, the entries that have gone unused for
    /// longest are deleted. Other files in the folder are left alone.
    pub fn new(folder: impl Into<PathBuf>, max_bytes: u64) -> Self {
        Self { folder: folder.into().into(), max_bytes, used_bytes: Arc::default() }
    }

    pub(crate) fn read(&self, key: &Digest) -> Option<Vec<u8>> {
        let path = self.path_of(key);
        // Opening a pipe would block.
        fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= self.max_bytes)?;
        let mut bytes = fs::read(&path).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(size_of::<Digest>())?);
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        (checksum == digest_of(&[key, &bytes])).then_some(bytes)
    }

    pub(crate) fn write(&self, key: &Digest, bytes: &[u8]) {
        let (path, length) = (self.path_of(key), (bytes.len() + size_of::<Digest>()) as u64);
        let draft = self.path_of(&digest_of(&[&RandomState::new().hash_one(key).to_le_bytes()])).with_extension(DRAFT);
        let publish = || -> io::Result<()> {
            let mut folder = DirBuilder::new();
            // It holds copies of the user's models.
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
            folder.recursive(true).create(&self.folder)?;
            let mut file = File::create_new(&draft)?;
            file.write_all(bytes)?;
            file.write_all(&digest_of(&[key, bytes]))?;
            fs::rename(&draft, &path)
        };
        if length > self.max_bytes || publish().is_err() {
            return drop(fs::remove_file(&draft));
        }
        let mut used = self.used_bytes.lock().unwrap_or_else(PoisonError::into_inner);
        *used = used.map(|used| used + length).filter(|&used| used <= self.max_bytes).or_else(|| Some(self.trim()));
    }

    fn path_of(&self, key: &Digest) -> PathBuf {
        let name = blake3::Hash::from(digest_of(&[BUILD.as_bytes(), key])).to_hex();
        self.folder.join(name.as_str()).with_extension(ENTRY)
    }

    /// If it is over its limit, frees a quarter of that, so that the next write need not count again. Returns what is left.
    fn trim(&self) -> u64 {
        let describe = |entry: fs::DirEntry| {
            let (path, file) = (entry.path(), entry.metadata().ok()?);
            let (name, extension) = path.file_name()?.to_str()?.split_once('.')?;
            let is_own = blake3::Hash::from_hex(name).is_ok() && [ENTRY, DRAFT].contains(&extension);
            is_own.then_some((file.modified().ok()?, file.len(), path))
        };
        let mut files: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(describe).collect();
        files.sort();
        let mut used: u64 = files.iter().map(|(_, length, _)| length).sum();
        let goal = if used > self.max_bytes { self.max_bytes / 4 * 3 } else { used };
        for (_, length, path) in files {
            if used > goal && fs::remove_file(path).is_ok() {
                used -= length;
            }
        }
        used
    }
}

impl PartialEq for DiskCache {
    fn eq(&self, other: &Self) -> bool {
        (&self.folder, self.max_bytes) == (&other.folder, other.max_bytes)
    }
}

impl Eq for DiskCache {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_go_first_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, stranger) = (DiskCache::new(folder.path(), 10_000), folder.path().join("notes.baked"));
        fs::write(&stranger, [0; 20_000]).unwrap();
        for number in 0..40 {
            cache.write(&[number; 32], &[number; 968]);
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(number.into());
            File::options().write(true).open(cache.path_of(&[number; 32])).unwrap().set_modified(long_ago).unwrap();
            assert_eq!(cache.read(&[0; 32]), Some(vec![0; 968]));
            assert!(fs::read_dir(folder.path()).unwrap().count() <= 11);
        }
        assert!(stranger.exists() && cache.read(&[39; 32]).is_some() && cache.read(&[1; 32]).is_none());
    }

    #[test]
    fn an_entry_under_another_name_is_not_believed() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache::new(folder.path(), 10_000);
        cache.write(&[1; 32], b"one");
        fs::copy(cache.path_of(&[1; 32]), cache.path_of(&[2; 32])).unwrap();
        assert_eq!([1, 2].map(|key| cache.read(&[key; 32])), [Some(b"one".to_vec()), None]);
    }
}
