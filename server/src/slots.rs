//! Values in numbered slots, whose memory can be asked for without being read.

use std::ops::{Index, IndexMut};

use crate::cache::prefetch;

/// A value keeps its slot until it is removed. The slot that was freed last is used first.
pub struct Slots<T> {
    values: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { values: Vec::new(), free: Vec::new() }
    }
}

impl<T> Slots<T> {
    pub fn len(&self) -> usize {
        self.values.len() - self.free.len()
    }

    /// One more than the highest slot that has ever been used.
    pub fn extent(&self) -> usize {
        self.values.len()
    }

    pub fn insert(&mut self, value: T) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.values.push(None);
            self.values.len() as u32 - 1
        });
        self.values[slot as usize] = Some(value);
        slot
    }

    pub fn remove(&mut self, slot: u32) -> T {
        self.free.push(slot);
        self.values[slot as usize].take().expect("only a slot in use is freed")
    }

    pub fn get(&self, slot: u32) -> Option<&T> {
        self.values[slot as usize].as_ref()
    }

    #[inline]
    pub fn prefetch(&self, slot: u32) {
        prefetch(&self.values[slot as usize]);
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut T)> {
        (0..).zip(&mut self.values).filter_map(|(slot, value)| Some((slot, value.as_mut()?)))
    }
}

impl<T> Index<u32> for Slots<T> {
    type Output = T;

    fn index(&self, slot: u32) -> &T {
        self.get(slot).expect("only a slot in use is read")
    }
}

impl<T> IndexMut<u32> for Slots<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        self.values[slot as usize].as_mut().expect("only a slot in use is changed")
    }
}
