//! A rate limit that allows bursts.

use std::time::Duration;

/// A token bucket, kept as the time at which it will be full again.
pub(crate) struct RateLimit {
    interval: Duration,
    depth: Duration,
    full_at: Duration,
}

impl RateLimit {
    pub fn new(rate_hz: u32, burst: u32) -> Self {
        let interval = Duration::from_secs(1) / rate_hz;
        Self { interval, depth: interval * burst, full_at: Duration::ZERO }
    }

    /// Spends one token, if there is one.
    pub fn allows(&mut self, now: Duration) -> bool {
        let full_at = self.full_at.max(now).saturating_add(self.interval);
        let allowed = full_at - now <= self.depth;
        if allowed {
            self.full_at = full_at;
        }
        allowed
    }
}
