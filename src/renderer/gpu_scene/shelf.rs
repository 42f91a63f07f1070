//! Things on the device that are found by their sources' handles, and that equal sources share.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use crate::binary::Digest;

pub(super) struct Shelf<K, V> {
    by_handle: HashMap<K, Arc<V>>,
    by_content: HashMap<Digest, Arc<V>>,
}

impl<K: Hash + Eq, V> Shelf<K, V> {
    pub fn new() -> Self {
        Self { by_handle: HashMap::new(), by_content: HashMap::new() }
    }

    pub fn has(&self, key: &K) -> bool {
        self.by_handle.contains_key(key)
    }

    pub fn has_content(&self, digest: &Digest) -> bool {
        self.by_content.contains_key(digest)
    }

    pub fn get(&mut self, key: K, digest: impl FnOnce() -> Digest, store: impl FnOnce() -> V) -> &Arc<V> {
        let shared = || self.by_content.entry(digest()).or_insert_with(|| Arc::new(store())).clone();
        self.by_handle.entry(key).or_insert_with(shared)
    }

    /// Takes out what nobody holds any more.
    pub fn sweep(&mut self, is_alive: impl Fn(&K) -> bool) -> impl Iterator<Item = V> {
        self.by_handle.retain(|key, _| is_alive(key));
        self.by_content.extract_if(|_, one| Arc::strong_count(one) == 1).filter_map(|(_, last)| Arc::into_inner(last))
    }
}
