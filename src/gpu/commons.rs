//! What the renderers of one device have in common, for as long as any of them holds it.

use std::{
    any::Any,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use crate::Result;

#[derive(Default)]
pub(crate) struct Commons(Mutex<Vec<Weak<dyn Any + Send + Sync>>>);

/// A thing, and the key that finds it.
pub(crate) type Common<K, T> = Arc<(K, T)>;

impl Commons {
    /// Two threads that ask at once may both build it, since neither waits for the other.
    pub fn get<K, T>(&self, key: K, build: impl FnOnce() -> Result<T>) -> Result<Common<K, T>>
    where
        K: Eq + Any + Send + Sync,
        T: Any + Send + Sync,
    {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all().retain(|one| one.strong_count() > 0);
        let found = all().iter().filter_map(|one| one.upgrade()?.downcast::<(K, T)>().ok()).find(|one| one.0 == key);
        found.map_or_else(|| Ok(Arc::new((key, build()?))).inspect(|new| all().push(Arc::downgrade(new) as _)), Ok)
    }
}
