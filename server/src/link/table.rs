//! A hash table that can say where a key will be, so that its memory can be fetched in advance.

use crate::cache::{prefetch, prefetch_pages};

const LEAST_SLOTS: usize = 16;

/// Values by key, each in the first free slot at or after its key's home.
pub struct Table<V> {
    /// A power of two of them, at most three quarters in use.
    slots: Vec<Option<(u64, V)>>,
    len: usize,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self { slots: empty_slots(LEAST_SLOTS), len: 0 }
    }
}

impl<V> Table<V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn prefetch_pages(&self) {
        prefetch_pages(&self.slots);
    }

    /// Asks for a key's home, and the slots after it in which most others lie.
    #[inline]
    pub fn prefetch(&self, key: u64) {
        let home = self.home(key);
        for slot in [home, home + 2] {
            prefetch(&self.slots[slot & (self.slots.len() - 1)]);
        }
    }

    pub fn get_mut(&mut self, key: u64) -> Option<&mut V> {
        let slot = self.find(key);
        self.slots[slot].as_mut().map(|(_, value)| value)
    }

    pub fn get_or_insert_with(&mut self, key: u64, new: impl FnOnce() -> V) -> &mut V {
        if 4 * self.len >= 3 * self.slots.len() {
            let larger = empty_slots(2 * self.slots.len());
            let entries = std::mem::replace(&mut self.slots, larger);
            entries.into_iter().flatten().for_each(|entry| self.place(entry));
        }
        let slot = self.find(key);
        self.len += usize::from(self.slots[slot].is_none());
        &mut self.slots[slot].get_or_insert_with(|| (key, new())).1
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut V) -> bool) {
        // Starting from a free slot, no run of entries is met part-way.
        let start = self.slots.iter().position(Option::is_none).unwrap_or_default();
        let mut has_gap = false;
        for slot in (start..self.slots.len()).chain(0..start) {
            match self.slots[slot].as_mut().map(|(_, value)| keep(value)) {
                None => has_gap = false,
                Some(false) => (self.slots[slot], self.len, has_gap) = (None, self.len - 1, true),
                // A search would stop at the gap before it, so it may have to move up.
                Some(true) if has_gap => {
                    self.slots[slot].take().into_iter().for_each(|entry| self.place(entry));
                }
                Some(true) => {}
            }
        }
    }

    fn place(&mut self, entry: (u64, V)) {
        let slot = self.find(entry.0);
        self.slots[slot] = Some(entry);
    }

    /// The slot that holds a key, or else the one that would.
    fn find(&self, key: u64) -> usize {
        let mut slot = self.home(key);
        while self.slots[slot].as_ref().is_some_and(|&(held, _)| held != key) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    fn home(&self, key: u64) -> usize {
        cuecast_shared::hash::mix(key) as usize & (self.slots.len() - 1)
    }
}

fn empty_slots<T>(count: usize) -> Vec<Option<T>> {
    (0..count).map(|_| None).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use cuecast_shared::hash::combine;

    use super::*;

    #[test]
    fn it_behaves_as_a_map_while_it_grows_and_is_thinned() {
        for keys in [5, 14, 300] {
            let (mut table, mut model) = (Table::default(), BTreeMap::new());
            for step in 0..3000 {
                let key = (step / 500 + combine(step, 0) % keys) << 32;
                assert_eq!(
                    table.get_or_insert_with(key, || step),
                    model.entry(key).or_insert(step)
                );
                if step % keys == 0 {
                    let keep = |value: &mut u64| combine(step, *value) % 8 < 6;
                    table.retain(keep);
                    model.retain(|_, value| keep(value));
                    assert!(
                        model.iter_mut().all(|(&key, value)| table.get_mut(key) == Some(value))
                    );
                }
                assert_eq!(table.len(), model.len());
            }
        }
    }
}
