//! Finds a voice's slot by its id, in memory that never grows.

use std::num::NonZeroU32;

use cuecast_shared::command::VoiceId;

use crate::kernels::prefetch;

/// How many ids ahead an entry is asked for.
const AHEAD: u64 = 24;

/// Open addressing, never more than half full, and with no tombstones to clear.
pub(super) struct IdMap {
    /// Each slot, plus one.
    entries: Vec<(VoiceId, Option<NonZeroU32>)>,
    shift: u32,
}

impl IdMap {
    pub fn new(capacity: usize) -> Self {
        let size = (2 * capacity).next_power_of_two();
        Self { entries: vec![(VoiceId(0), None); size], shift: u64::BITS - size.ilog2() }
    }

    #[inline]
    pub fn get(&self, id: VoiceId) -> Option<usize> {
        // Voices tend to be moved in the order that they were started.
        prefetch(self.entries.as_ptr().wrapping_add(self.home(id.0.wrapping_add(AHEAD))).addr(), 1);
        self.entries[self.find(id)].1.map(|slot| slot.get() as usize - 1)
    }

    pub fn insert(&mut self, id: VoiceId, slot: u32) {
        let index = self.find(id);
        self.entries[index] = (id, NonZeroU32::new(slot + 1));
    }

    pub fn remove(&mut self, id: VoiceId) {
        let mut index = self.find(id);
        self.entries[index].1 = None;
        // The entries after the gap may have been pushed past it, so each is placed again.
        loop {
            index = self.next(index);
            let Some(slot) = self.entries[index].1.take() else { break };
            self.insert(self.entries[index].0, slot.get() - 1);
        }
    }

    /// The first place to look for an id. Eight consecutive ids lie side by side, and the golden
    /// ratio spreads those runs evenly.
    #[inline]
    fn home(&self, id: u64) -> usize {
        let run = (id / 8).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift;
        (run & !7 | id & 7) as usize
    }

    /// Where an id is, or would go.
    #[inline]
    fn find(&self, id: VoiceId) -> usize {
        let mut index = self.home(id.0);
        while matches!(self.entries[index], (other, Some(_)) if other != id) {
            index = self.next(index);
        }
        index
    }

    fn next(&self, index: usize) -> usize {
        (index + 1) & (self.entries.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_ids_survive_each_others_removal() {
        let id = |number: u32| VoiceId(u64::from(number).pow(3));
        let mut map = IdMap::new(8);
        for newest in 0..2000_u32 {
            if let Some(oldest) = newest.checked_sub(8) {
                map.remove(id(oldest));
                assert_eq!(map.get(id(oldest)), None);
            }
            map.insert(id(newest), newest);
            for number in newest.saturating_sub(7)..=newest {
                assert_eq!(map.get(id(number)), Some(number as usize));
            }
        }
    }
}
