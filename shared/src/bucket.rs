//! A token bucket: a steady rate, with room for a burst.

/// An allowance that refills with time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bucket {
    /// How much had been spent, and not yet earned back, at `at_s`.
    debt: f64,
    at_s: f64,
}

impl Bucket {
    /// What may be spent now.
    pub fn available(&mut self, now_s: f64, per_second: f64, burst: f64) -> f64 {
        self.debt = (self.debt - (now_s - self.at_s).max(0.0) * per_second).max(0.0);
        self.at_s = self.at_s.max(now_s);
        burst - self.debt
    }

    /// Spends some, whether or not it was there.
    pub fn spend(&mut self, amount: f64) {
        self.debt += amount;
    }

    /// Spends one if there is one.
    pub fn take(&mut self, now_s: f64, per_second: f64, burst: f64) -> bool {
        // Calls at exactly the rate must not fail on a rounding error.
        let granted = self.available(now_s, per_second, burst) >= 1.0 - 1e-6;
        self.spend(if granted { 1.0 } else { 0.0 });
        granted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_the_rate() {
        let mut bucket = Bucket::default();
        let mut granted = |now_s: f64| (0..100).filter(|_| bucket.take(now_s, 10.0, 5.0)).count();
        assert_eq!([granted(0.0), granted(0.2), granted(60.0)], [5, 2, 5]);
    }
}
