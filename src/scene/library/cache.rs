//! Caches that let go of what nobody uses.

use std::{collections::HashMap, hash::Hash};

pub(super) struct Cache<K, V> {
    /// Each with the time that it was last asked for.
    entries: HashMap<K, (V, u64)>,
    time: u64,
    /// How many unused entries stay, so that going back to one costs nothing.
    spares: usize,
    room: usize,
    is_in_use: fn(&V) -> bool,
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(spares: usize, is_in_use: fn(&V) -> bool) -> Self {
        Self { entries: HashMap::new(), time: 0, spares, room: 2 * spares, is_in_use }
    }

    pub fn get(&mut self, key: &K) -> Option<V> {
        let (value, asked) = self.entries.get_mut(key)?;
        self.time += 1;
        *asked = self.time;
        Some(value.clone())
    }

    pub fn insert(&mut self, key: K, value: V) -> V {
        if self.is_full() {
            self.trim();
        }
        self.time += 1;
        self.entries.insert(key, (value.clone(), self.time));
        value
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= self.room
    }

    /// Drops what nobody uses, but for the spares that were asked for last.
    pub fn trim(&mut self) {
        self.release_all_but(self.spares);
    }

    pub fn release_unused(&mut self) {
        self.release_all_but(0);
    }

    /// From now on it drops nothing by itself.
    pub fn keep_all(&mut self) {
        self.room = usize::MAX;
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|(key, (value, _))| (key, value))
    }

    fn release_all_but(&mut self, spares: usize) {
        let unused = self.entries.values().filter(|(value, _)| !(self.is_in_use)(value));
        let mut times: Vec<u64> = unused.map(|(_, asked)| *asked).collect();
        times.sort_unstable();
        let oldest_kept = times.get(times.len().saturating_sub(spares)).copied().unwrap_or(u64::MAX);
        self.entries.retain(|_, (value, asked)| *asked >= oldest_kept || (self.is_in_use)(value));
        // The room grows with what is in use, so that trimming costs a constant for each entry.
        self.room = self.entries.len() + self.spares.max(self.entries.len() / 4);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_in_use_or_recent_survives_a_flood() {
        let mut kept = Cache::new(16, |value| value % 1000 == 0);
        for number in 0..10_000 {
            kept.insert(number, number);
        }
        assert!(kept.entries.len() <= 10 + 2 * 16);
        assert!((0..10).all(|thousands| kept.get(&(thousands * 1000)).is_some()));
        assert!((9984..10_000).all(|recent| kept.get(&recent).is_some()));
    }
}
