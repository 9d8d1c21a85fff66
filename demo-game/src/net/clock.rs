//! Ticks in real time.

use std::time::{Duration, Instant};

use crate::game::TICK_HZ;

/// The time between ticks.
pub const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICK_HZ as u64);

/// After a longer stall, the game skips ahead and does not run every tick that it missed.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);

/// Says when each tick is due.
pub struct Clock {
    start: Instant,
    next: Duration,
}

impl Clock {
    /// A clock whose first tick is due now.
    pub fn start() -> Self {
        Self { start: Instant::now(), next: Duration::ZERO }
    }

    /// The time of each tick that has come due since the last call.
    pub fn due(&mut self) -> Vec<Duration> {
        let (now, mut due) = (self.start.elapsed(), Vec::new());
        self.next = self.next.max(now.saturating_sub(LONGEST_CATCH_UP));
        while self.next <= now {
            due.push(self.next);
            self.next += TICK;
        }
        due
    }

    /// How long it is until the next.
    pub fn wait(&self) -> Duration {
        self.next.saturating_sub(self.start.elapsed())
    }
}
