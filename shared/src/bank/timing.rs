//! When a cue starts, other than at once: on the beat of some music, or in its turn.

use serde::{Deserialize, Serialize};

use crate::CueId;

/// The beat of a cue, counted from its start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tempo {
    /// Beats a minute.
    pub bpm: f64,
    /// Beats in a bar.
    pub beats_per_bar: u32,
}

impl Tempo {
    /// The length of a bar, or else of a beat.
    pub fn unit_s(self, is_bar: bool) -> f64 {
        60.0 / self.bpm * if is_bar { f64::from(self.beats_per_bar) } else { 1.0 }
    }
}

/// Makes a cue wait for the next beat or bar of another, if that one is playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sync {
    /// The other cue.
    pub to: CueId,
    /// Whether it waits for a bar.
    pub is_bar: bool,
}

/// Makes a cue wait until each client has finished the others of its queue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    /// The hash of the queue's name.
    pub id: u64,
    /// A play that has waited this long is dropped.
    pub max_wait_s: f64,
}
