use std::{collections::HashMap, hash::Hash};

const LEAST_ROOM: usize = 256;

/// A cache that drops what nobody uses as it fills, so that a stream of different recipes cannot grow it for ever.
pub(super) struct Kept<K, V> {
    entries: HashMap<K, V>,
    room: usize,
    is_in_use: fn(&V) -> bool,
}

impl<K: Eq + Hash, V: Clone> Kept<K, V> {
    pub fn new(is_in_use: fn(&V) -> bool) -> Self {
        Self { entries: HashMap::new(), room: LEAST_ROOM, is_in_use }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.entries.get(key).cloned()
    }

    pub fn keep(&mut self, key: K, value: V) -> V {
        if self.entries.len() >= self.room {
            self.entries.retain(|_, value| (self.is_in_use)(value));
            self.room = LEAST_ROOM.max(2 * self.entries.len());
        }
        self.entries.insert(key, value.clone());
        value
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_in_use_survives_a_flood() {
        let mut kept = Kept::new(|value| value % 1000 == 0);
        for number in 0..10_000 {
            kept.keep(number, number);
        }
        assert!(kept.entries.len() <= LEAST_ROOM);
        assert!((0..10).all(|thousands| kept.get(&(thousands * 1000)).is_some()));
    }
}
