//! What an operator can tune.

use std::ops::RangeInclusive;

/// How a server runs. The defaults suit most games, and values outside the limits are clamped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Datagrams a second to each client: 10 to 1,000, and 30 by default. A higher rate lowers
    /// the delay of remote sounds, which includes two send intervals.
    pub send_hz: f64,
    /// Each client's byte budget: at least 1,000, and 16,000 by default.
    pub bytes_per_second: u32,
    /// The most clients at once: 16,384 by default. One more is told that the server is full.
    pub max_clients: usize,
    /// How far from their listener a player may trigger a cue at a point: 100 m by default.
    pub reach_m: f64,
    /// Whether clients say where their own listeners and emitters are, and what team they are on.
    /// It is for a relay with no game inside, and lets a cheat listen anywhere. Off by default.
    pub trust_clients: bool,
    /// Whether to keep the last ten seconds of every sound, for replays. Off by default.
    pub replays: bool,
    /// Whether to test every sound against every listener, and use no spatial index. The result
    /// is the same: it is the yardstick for tests and benchmarks.
    #[doc(hidden)]
    pub test_every_pair: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            send_hz: 30.0,
            bytes_per_second: 16_000,
            max_clients: 16_384,
            reach_m: 100.0,
            trust_clients: false,
            replays: false,
            test_every_pair: false,
        }
    }
}

impl Settings {
    const SEND_HZ: RangeInclusive<f64> = 10.0..=1000.0;

    pub(crate) fn interval_s(&self) -> f64 {
        // `max` then `min`, because `clamp` would let a NaN through.
        1.0 / self.send_hz.max(*Self::SEND_HZ.start()).min(*Self::SEND_HZ.end())
    }
}
