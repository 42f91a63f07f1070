//! Runs jobs, unless their outputs are in memory, in a baked model or on disk.

use std::{
    any::Any,
    collections::HashMap,
    fmt,
    hash::Hash,
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak},
    time::Instant,
};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    Compression,
    content_hash::{Content, KnownDigests},
};
use crate::{
    DiskCache,
    asset::{BlockFamily, Prebaked},
    binary::{self, Digest, digest_of},
    disk_cache::WORTH_KEEPING,
    parallel,
};

/// For the lists of structs in one output that is read. Arrays of numbers are not counted.
const MOST_STRUCT_BYTES: u64 = 512 << 20;

/// A pure function with its arguments. It is hashed by their handles.
pub(crate) trait Job: Hash + Send + 'static {
    /// Part of its key in baked models. A new number, for any change to the output's layout or meaning, has what older
    /// files hold baked again from their sources.
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Adds all that the output depends on.
    fn describe(&self, content: &mut Content<'_>) -> Option<()>;
    fn prebaked(&self) -> Option<&Prebaked>;
    fn run(&self, baker: &Baker) -> Self::Output;
    /// Whether an output that was read is safe for the CPU and the device to use.
    fn accepts(&self, output: &Self::Output) -> bool;
}

type Held = Arc<dyn Any + Send + Sync>;
type Outputs = HashMap<Digest, Weak<dyn Any + Send + Sync>>;
type Progress = dyn Fn(usize, usize) + Send + Sync;

/// A job's output. The baker finds it again for as long as anybody holds it.
pub(crate) struct Ready<T>(Arc<OnceLock<T>>);

/// Keeps what was baked in its [`Baker`]. Drop it once a frame has drawn the look or played the clip.
#[derive(Clone, Default)]
#[must_use = "what is baked is forgotten when this is dropped"]
pub struct Baked(Arc<Mutex<Vec<Held>>>);

/// Bakes on the thread that calls it, with help from the other cores. It finds what it has baked again by content, so
/// equal assets are baked once.
///
/// Clones share what is baked, on any number of threads and renderers. It keeps nothing alive itself.
#[derive(Clone)]
pub struct Baker {
    memory: Arc<Memory>,
    cache: Option<DiskCache>,
    pub(crate) threads: usize,
    pub(super) compression: Compression,
    /// What the device can sample.
    pub(crate) block_family: Option<BlockFamily>,
    pub(super) progress: Option<Arc<Progress>>,
    keeper: Option<Baked>,
}

#[derive(Default)]
struct Memory {
    outputs: Mutex<Outputs>,
    known: KnownDigests,
}

impl Baker {
    /// One that has baked nothing, uses every core, and touches no file.
    pub fn new() -> Self {
        Self {
            memory: Arc::default(),
            cache: None,
            threads: parallel::cores(),
            compression: Compression::default(),
            block_family: Some(BlockFamily::Bc),
            progress: None,
            keeper: None,
        }
    }

    /// Looks in this cache before it bakes, and leaves there what took long.
    #[must_use]
    pub fn with_cache(self, cache: &DiskCache) -> Self {
        Self { cache: Some(cache.clone()), ..self }
    }

    /// Shares each piece of work among at most this many threads. With 1, it starts none.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Chooses how large images are held on the device.
    #[must_use]
    pub fn with_compression(self, compression: Compression) -> Self {
        Self { compression, ..self }
    }

    /// Calls `report`, on any thread, with how many steps of a bake are done and how many there are. It is not called
    /// while a renderer streams.
    #[must_use]
    pub fn with_progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// A clone that leaves every output that it touches in `baked`, those of the jobs that others depend on too.
    pub(crate) fn keeping(&self, baked: &Baked) -> Self {
        Self { keeper: Some(baked.clone()), ..self.clone() }
    }

    /// If another thread is doing the job, this waits for that.
    pub(crate) fn run<J: Job>(&self, job: &J) -> Ready<J::Output> {
        let digest = self.digest(job);
        let mut outputs = lock(&self.memory.outputs);
        let output = find(&outputs, &digest).unwrap_or_else(|| {
            if outputs.len() == outputs.capacity() {
                outputs.retain(|_, output| output.strong_count() > 0);
            }
            let output = Arc::new(OnceLock::new());
            outputs.insert(digest, Arc::downgrade(&(output.clone() as Held)));
            output
        });
        drop(outputs);
        let cached = || read(job, &self.cache.as_ref()?.read(&digest)?);
        output.get_or_init(|| self.brought(job).or_else(cached).unwrap_or_else(|| self.make(job, &digest)));
        self.keeper.iter().for_each(|keeper| lock(&keeper.0).push(output.clone()));
        Ready(output)
    }

    /// The output that a baked model has for it.
    pub(super) fn brought<J: Job>(&self, job: &J) -> Option<J::Output> {
        read(job, job.prebaked()?.get(&self.key(job))?)
    }

    fn make<J: Job>(&self, job: &J, digest: &Digest) -> J::Output {
        let (started, output) = (Instant::now(), job.run(self));
        debug_assert!(job.accepts(&output), "{} would not be read back", J::NAME);
        if let Some(cache) = self.cache.as_ref().filter(|_| started.elapsed() >= WORTH_KEEPING) {
            cache.write(digest, &binary::encode(&output));
        }
        output
    }

    /// Whether an output can be had with no work and no wait.
    pub(crate) fn has<J: Job>(&self, job: &J) -> bool {
        let found = self.known_digest(job).and_then(|digest| find::<J::Output>(&lock(&self.memory.outputs), &digest));
        found.is_some_and(|output| output.get().is_some())
    }

    /// What a baked model files the job's output under.
    pub(super) fn key<J: Job>(&self, job: &J) -> Digest {
        self.describe(job, true).expect("it may read every asset")
    }

    /// Equal for jobs whose outputs may be shared.
    pub(crate) fn digest<J: Job>(&self, job: &J) -> Digest {
        with_origin(job, self.key(job))
    }

    /// The same, unless a large asset would have to be read for it.
    pub(crate) fn known_digest<J: Job>(&self, job: &J) -> Option<Digest> {
        Some(with_origin(job, self.describe(job, false)?))
    }

    fn describe<J: Job>(&self, job: &J, may_read: bool) -> Option<Digest> {
        let mut content = Content::new(&self.memory.known, may_read);
        job.describe(content.list(J::NAME.as_bytes()))?;
        Some(content.finish())
    }
}

fn read<J: Job>(job: &J, bytes: &[u8]) -> Option<J::Output> {
    binary::decode(bytes, MOST_STRUCT_BYTES).filter(|output| job.accepts(output))
}

fn with_origin(job: &impl Job, key: Digest) -> Digest {
    job.prebaked().map_or(key, |prebaked| digest_of(&[&key, prebaked.origin(&key)]))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn find<T: Send + Sync + 'static>(outputs: &Outputs, digest: &Digest) -> Option<Arc<OnceLock<T>>> {
    outputs.get(digest)?.upgrade()?.downcast().ok()
}

impl Default for Baker {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Baker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baker").field("cache", &self.cache).field("threads", &self.threads).finish_non_exhaustive()
    }
}

impl fmt::Debug for Baked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baked").finish_non_exhaustive()
    }
}

impl<T> Deref for Ready<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.wait()
    }
}

impl<T> Clone for Ready<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
