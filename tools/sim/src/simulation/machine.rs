//! One simulated computer: its Cuecast, its own clock, and its game loop.

use std::time::Duration;

use cuecast::Cuecast;

/// A clock that runs a little fast or slow.
#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    /// A moment at which it read `reading`.
    anchor: Duration,
    reading: Duration,
    drift: f64,
}

impl Clock {
    pub fn read(&self, now: Duration) -> Duration {
        if self.drift == 0.0 && self.reading == self.anchor {
            return now;
        }
        let since_s = (now.as_secs_f64() - self.anchor.as_secs_f64()) * (1.0 + self.drift);
        Duration::from_secs_f64((self.reading.as_secs_f64() + since_s).max(0.0))
    }

    /// The true time at which it gives a reading.
    pub fn true_s(&self, reading_s: f64) -> f64 {
        self.anchor.as_secs_f64() + (reading_s - self.reading.as_secs_f64()) / (1.0 + self.drift)
    }

    pub fn set_drift(&mut self, now: Duration, drift: f64) {
        *self = Self { anchor: now, reading: self.read(now), drift };
    }
}

pub(super) struct Machine {
    /// Differs from that of every other machine that there has been.
    pub number: usize,
    pub audio: Cuecast,
    pub clock: Clock,
    pub stalled_until: Duration,
    pub updated_at: Option<Duration>,
}

impl Machine {
    pub fn new(number: usize, audio: Cuecast) -> Self {
        Self {
            number,
            audio,
            clock: Clock::default(),
            stalled_until: Duration::ZERO,
            updated_at: None,
        }
    }

    pub fn needs_update(&self, now: Duration) -> bool {
        now >= self.stalled_until && self.updated_at != Some(now)
    }

    /// The arrival time that the game would give. After a stall it cannot know the true one.
    pub fn arrival(&self, arrived: Duration) -> Duration {
        self.clock.read(arrived.max(self.stalled_until))
    }

    pub fn update(&mut self, now: Duration) {
        self.updated_at = Some(now);
        self.audio.update(self.clock.read(now));
    }
}
