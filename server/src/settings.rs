//! What a game can tune.

/// How a server runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Datagrams a second to each client, taken to be between 10 and 1,000.
    pub send_hz: f64,
    /// Each client's byte budget.
    pub bytes_per_second: u32,
    /// The most clients at once.
    pub max_clients: usize,
    /// How far from their listener a player may trigger a cue at a point.
    pub reach_m: f64,
    /// Whether clients say where their own listeners and emitters are.
    pub trust_clients: bool,
    /// Whether to keep the recent past, for replays.
    pub replays: bool,
    /// Whether to test every sound against every listener, and use no spatial index. The result
    /// is the same: it is the yardstick for tests and benchmarks.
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
    pub(crate) fn interval_s(&self) -> f64 {
        let send_hz = if self.send_hz.is_nan() { Self::default().send_hz } else { self.send_hz };
        1.0 / send_hz.clamp(10.0, 1000.0)
    }
}
