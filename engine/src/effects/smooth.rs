//! Parameters that move to a new value without a click.

use super::signal::Format;
use crate::kernels::Glide;

/// A shorter glide would thump on bass, and a longer one would lag behind a control.
const GLIDE_S: f32 = 0.02;

/// How many chunks a change takes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Pace(u32);

impl Pace {
    pub const AT_ONCE: Self = Self(0);

    pub fn glide(format: Format) -> Self {
        Self((GLIDE_S / format.chunk_s()).ceil() as u32)
    }
}

/// A number that travels to its target in a straight line, and arrives exactly.
#[derive(Clone, Copy, Default)]
pub(super) struct Smooth {
    value: f32,
    target: f32,
    chunks_left: u32,
}

impl Smooth {
    pub fn aim(&mut self, target: f32, pace: Pace) {
        if pace == Pace::AT_ONCE {
            *self = Self { value: target, target, chunks_left: 0 };
        } else if target != self.target {
            (self.target, self.chunks_left) = (target, pace.0);
        }
    }

    pub fn has_arrived(&self) -> bool {
        self.chunks_left == 0
    }

    /// Moves on by a chunk, and returns the way that it went.
    pub fn advance(&mut self) -> Glide {
        let from = self.value;
        self.value = match self.chunks_left {
            0 | 1 => self.target,
            chunks => from + (self.target - from) / chunks as f32,
        };
        self.chunks_left = self.chunks_left.saturating_sub(1);
        Glide { from, to: self.value }
    }
}
