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
        if self.has_restarted(now) {
            let latest = self.latest;
            tracing::warn!(
                "the clock went back from {latest:?} to {now:?}, and is followed from there"
            );
            (self.anchor, self.latest) = ((now, ours), now);
        }
        self.latest = self.latest.max(now);
        ours
    }

    /// Our time at one of the game's. One from a clock that we have yet to follow is the latest.
    pub fn read(&mut self, time: Duration) -> Duration {
        if self.first.is_none() {
            (self.first, self.anchor.0, self.latest) = (Some(time), time, time);
        }
        let time = if self.has_restarted(time) { self.latest } else { time };
        (self.anchor.1 + time.saturating_sub(self.anchor.0).min(END)).min(END)
    }

    fn has_restarted(&self, time: Duration) -> bool {
        self.latest.saturating_sub(time) > RESTART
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_datagram_from_the_new_clock_may_come_before_its_first_update() {
        let (mut clock, seconds) = (Clock::default(), Duration::from_secs);
        assert_eq!(clock.read(seconds(100)), seconds(0));
        assert_eq!([0, 30].map(|now| clock.advance(seconds(now))), [0, 30].map(seconds));
        assert_eq!(clock.read(seconds(5)), seconds(30));
        assert_eq!([5, 7].map(|now| clock.advance(seconds(now))), [30, 32].map(seconds));
        assert_eq!((clock.offset_s(), clock.first_s()), (Some(-25.0), Some(100.0)));
    }
}
