//! What is shared is stored once, and named by its place in a list.

use std::{collections::HashMap, hash::Hash};

use crate::{Error, Result};

pub(super) struct Table<K, V> {
    places: HashMap<K, usize>,
    pub items: Vec<V>,
}

impl<K: Hash + Eq, V> Table<K, V> {
    pub fn new() -> Self {
        Self { places: HashMap::new(), items: Vec::new() }
    }

    pub fn find(&self, key: &K) -> Option<usize> {
        self.places.get(key).copied()
    }

    pub fn place(&mut self, key: K, store: impl FnOnce() -> V) -> usize {
        *self.places.entry(key).or_insert_with(|| {
            self.items.push(store());
            self.items.len() - 1
        })
    }
}

pub(super) fn at<'a, T>(items: &'a [T], place: usize, kind: &str) -> Result<&'a T> {
    items.get(place).ok_or_else(|| Error::invalid(format_args!("{kind} {place}"), "there is no such one"))
}

/// Says in any error which of them it is about.
pub(super) fn restore_all<S, T>(stored: Vec<S>, kind: &str, restore: impl Fn(S) -> Result<T>) -> Result<Vec<T>> {
    let numbered = stored.into_iter().enumerate();
    numbered.map(|(place, one)| restore(one).map_err(|error| error.within(format_args!("{kind} {place}")))).collect()
}
