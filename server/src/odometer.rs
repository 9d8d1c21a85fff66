//! Distance travelled, as a clock. If a sound is ten metres inside its range, nothing about it can
//! change until it and the listener have gone ten metres between them, so it need not be looked at.

use std::ops::Add;

const STEPS_PER_M: f64 = 64.0;
/// No span is longer than this, which keeps comparisons right as the count wraps.
const LONGEST_STEPS: u32 = 1 << 27;

/// A count of distance that wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Odometer(u32);

impl Odometer {
    /// Added to a reading, puts it past every deadline that was set before.
    pub const ALARM: Self = Self(4 * LONGEST_STEPS);

    /// A distance that has been travelled, rounded up. The longest is past any deadline.
    pub fn travelled(metres: f64) -> Self {
        Self(((metres * STEPS_PER_M) as u32).min(LONGEST_STEPS) + u32::from(metres > 0.0))
    }

    /// A distance that may be travelled, rounded down.
    pub fn allowed(metres: f64) -> Self {
        Self(((metres * STEPS_PER_M) as u32).min(LONGEST_STEPS))
    }

    pub fn has_reached(self, deadline: Self) -> bool {
        self.0.wrapping_sub(deadline.0) as i32 >= 0
    }
}

impl Add for Odometer {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}
