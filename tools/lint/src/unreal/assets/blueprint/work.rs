//! Bounds the time and memory that lowering one Blueprint takes, whatever its wires do.

use std::cell::Cell;

use super::super::package::{Error, Result};

/// Visits to pins and nodes. The code that so many give takes about 200 MB.
const MAX_STEPS: usize = 2_000_000;

#[derive(Default)]
pub struct Work(Cell<usize>);

impl Work {
    /// Returns whether the work may go on.
    pub fn spend(&self, steps: usize) -> bool {
        self.0.set(self.0.get().saturating_add(steps));
        self.0.get() <= MAX_STEPS
    }

    pub fn check(&self) -> Result<()> {
        if self.spend(0) { Ok(()) } else { Err(Error::Limit("steps in its graphs", MAX_STEPS)) }
    }
}
