//! The cache of what has been baked.

use std::{
    any::{Any, type_name},
    collections::HashMap,
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak},
};

use super::content_hash::{Content, Digest, KnownDigests};

/// A pure function with its arguments. It is hashed by their handles.
pub(crate) trait Job: Hash + Send + 'static {
    type Output: Send + Sync + 'static;

    /// Adds all that the output depends on.
    fn describe(&self, content: &mut Content<'_>) -> Option<()>;
    fn run(&self) -> Self::Output;
}

pub(super) type Held = Arc<dyn Any + Send + Sync>;

/// A job's output. The baker finds it again for as long as anybody holds it.
pub(crate) struct Ready<T> {
    pub digest: Digest,
    output: Arc<OnceLock<T>>,
}

/// Bakes on the thread that calls it, and finds what it has baked again by content, so equal assets are baked once.
///
/// Clones share one cache, on any number of threads and renderers. It keeps nothing alive itself.
#[derive(Clone, Default)]
pub struct Baker(Arc<Cache>);

#[derive(Default)]
struct Cache {
    outputs: Mutex<Outputs>,
    known: KnownDigests,
}

type Outputs = HashMap<Digest, Weak<dyn Any + Send + Sync>>;

impl Baker {
    /// One that has baked nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Does the job unless its output is there. If another thread is doing it, this waits for that.
    pub(crate) fn run<J: Job>(&self, job: &J) -> Ready<J::Output> {
        let (digest, mut outputs) = (self.digest(job), self.outputs());
        let output = find(&outputs, &digest).unwrap_or_else(|| {
            if outputs.len() == outputs.capacity() {
                outputs.retain(|_, output| output.strong_count() > 0);
            }
            let output = Arc::new(OnceLock::new());
            outputs.insert(digest, Arc::downgrade(&(output.clone() as Held)));
            output
        });
        drop(outputs);
        output.get_or_init(|| job.run());
        Ready { digest, output }
    }

    /// The job's output, if that can be had with no long work and no wait.
    pub(crate) fn peek<J: Job>(&self, job: &J) -> Option<Ready<J::Output>> {
        let digest = self.describe(job, false)?;
        Some(Ready { digest, output: find(&self.outputs(), &digest).filter(|output| output.get().is_some())? })
    }

    pub(crate) fn digest<J: Job>(&self, job: &J) -> Digest {
        self.describe(job, true).expect("it may read every asset")
    }

    fn describe<J: Job>(&self, job: &J, may_read: bool) -> Option<Digest> {
        let mut content = Content::new(&self.0.known, may_read);
        job.describe(content.list(type_name::<J>().as_bytes()))?;
        Some(content.finish())
    }

    fn outputs(&self) -> MutexGuard<'_, Outputs> {
        self.0.outputs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn find<T: Send + Sync + 'static>(outputs: &Outputs, digest: &Digest) -> Option<Arc<OnceLock<T>>> {
    outputs.get(digest)?.upgrade()?.downcast().ok()
}

impl fmt::Debug for Baker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baker").finish_non_exhaustive()
    }
}

impl<T: Send + Sync + 'static> Ready<T> {
    pub(super) fn held(&self) -> Held {
        self.output.clone()
    }
}

impl<T> Deref for Ready<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.output.wait()
    }
}

impl<T> Clone for Ready<T> {
    fn clone(&self) -> Self {
        Self { digest: self.digest, output: self.output.clone() }
    }
}

impl<T> Hash for Ready<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}
