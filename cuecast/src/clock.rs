//! The game's clock, made into one that starts at zero and never goes back.

use std::time::Duration;

/// A step back of more than this is a new clock, as after loading a map. A smaller one is jitter.
const RESTART: Duration = Duration::from_secs(1);
/// Time stops here, so that no sum of times can overflow: over a century.
const END: Duration = Duration::from_secs(1 << 32);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    /// The first time that the game gave.
    first: Option<Duration>,
    /// One moment, by the game's present clock and by this one.
    anchor: (Duration, Duration),
    /// The game's latest time.
    latest: Duration,
}

impl Clock {
    /// Moves on to the game's time, and gives ours.
    pub fn advance(&mut self, now: Duration) -> Duration {
        let ours = self.read(self.latest.max(now));
        if self.latest.saturating_sub(now) > RESTART {
            tracing::warn!(
                "the clock went back from {:?} to {now:?}, and is followed from there",
                self.latest
            );
            (self.anchor, self.latest) = ((now, ours), now);
        }
        self.latest = self.latest.max(now);
        ours
    }

    /// Our time at one of the game's.
    pub fn read(&mut self, time: Duration) -> Duration {
        if self.first.is_none() {
            (self.first, self.anchor.0) = (Some(time), time);
        }
        (self.anchor.1 + time.saturating_sub(self.anchor.0).min(END)).min(END)
    }

    /// What to add to our time to get the game's, once that is known.
    pub fn offset_s(&self) -> Option<f64> {
        self.first.map(|_| self.anchor.0.as_secs_f64() - self.anchor.1.as_secs_f64())
    }

    /// The same for the game's first clock, on which a trace stays.
    pub fn first_s(&self) -> Option<f64> {
        self.first.map(|first| first.as_secs_f64())
    }
}
