//! Units that are easy to confuse as plain numbers.

use serde::{Deserialize, Serialize};

/// A change of level: 0 leaves a sound alone, and -6 about halves its amplitude.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Decibels(pub f32);

impl Decibels {
    /// The factor by which this multiplies samples.
    pub fn gain(self) -> f32 {
        10f32.powf(self.0 / 20.0)
    }
}
