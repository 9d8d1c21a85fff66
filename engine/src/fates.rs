//! What the renderer decides about voices by itself, told to the game's thread for its trace.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use cuecast_shared::command::{Fate, VoiceId};

/// With this many unread, a new one is left out. The counters still count it.
const CAPACITY: usize = 1024;
const FATES: [Fate; 4] = [Fate::Virtual, Fate::Restored, Fate::Stolen, Fate::Late];

/// A ring that the renderer writes and the handle reads, both through a shared reference.
pub(crate) struct Fates {
    slots: Box<[[AtomicU64; 2]]>,
    written: AtomicUsize,
    read: AtomicUsize,
}

impl Default for Fates {
    fn default() -> Self {
        let slots = (0..CAPACITY).map(|_| Default::default()).collect();
        Self { slots, written: AtomicUsize::new(0), read: AtomicUsize::new(0) }
    }
}

impl Fates {
    pub fn push(&self, voice: VoiceId, fate: Fate) {
        let written = self.written.load(Ordering::Relaxed);
        if written.wrapping_sub(self.read.load(Ordering::Acquire)) < CAPACITY {
            let slot = &self.slots[written % CAPACITY];
            slot[0].store(voice.0, Ordering::Relaxed);
            slot[1].store(fate as u64, Ordering::Relaxed);
            self.written.store(written.wrapping_add(1), Ordering::Release);
        }
    }

    pub fn pop(&self) -> Option<(VoiceId, Fate)> {
        let read = self.read.load(Ordering::Relaxed);
        if read == self.written.load(Ordering::Acquire) {
            return None;
        }
        let [voice, fate] =
            self.slots[read % CAPACITY].each_ref().map(|word| word.load(Ordering::Relaxed));
        self.read.store(read.wrapping_add(1), Ordering::Release);
        Some((VoiceId(voice), FATES[fate as usize]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_ring_keeps_the_oldest_and_then_has_room_again() {
        let (fates, nth) = (Fates::default(), |n: usize| (VoiceId(n as u64), FATES[n % 4]));
        for _ in 0..2 {
            (0..=CAPACITY).map(nth).for_each(|(voice, fate)| fates.push(voice, fate));
            assert!(std::iter::from_fn(|| fates.pop()).eq((0..CAPACITY).map(nth)));
        }
    }
}
