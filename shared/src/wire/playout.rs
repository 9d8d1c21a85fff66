//! Chooses a steady lag behind another machine's clock, long enough that its news is in on time.

use std::collections::VecDeque;

const WINDOW: usize = 128;
/// One datagram in this many may be slower than the lag. The rest of the tail would cost every
/// sound more delay than the odd late one is worth.
const OUTLIERS: usize = 20;
/// The lag holds until it is this much too short or too long. Each change bends one beat of a
/// rhythm, so a narrower band would make rapid fire stumble.
const TOO_SHORT_S: f64 = 0.010;
const TOO_LONG_S: f64 = 0.025;

/// What to add to the other machine's time to get the moment here at which to act on it.
#[derive(Default)]
pub struct Playout {
    needs_s: VecDeque<f64>,
    lag_s: Option<f64>,
}

impl Playout {
    /// Notes the lag that one datagram needed.
    pub fn sample(&mut self, needed_s: f64) {
        if self.needs_s.len() == WINDOW {
            self.needs_s.pop_front();
        }
        self.needs_s.push_back(needed_s);
    }

    /// The lag, revised if the recent samples call for it. There is none before the first.
    pub fn lag_s(&mut self) -> Option<f64> {
        let mut needs_s = [0.0; WINDOW];
        let needs_s = &mut needs_s[..self.needs_s.len()];
        if needs_s.is_empty() {
            return None;
        }
        needs_s.iter_mut().zip(&self.needs_s).for_each(|(copy, need_s)| *copy = *need_s);
        let outliers = needs_s.len().div_ceil(OUTLIERS).min(needs_s.len() - 1);
        let target_s = *needs_s.select_nth_unstable_by(outliers, |a, b| b.total_cmp(a)).1;
        let holds = |lag_s: &f64| (-TOO_SHORT_S..=TOO_LONG_S).contains(&(lag_s - target_s));
        self.lag_s = self.lag_s.filter(holds).or(Some(target_s));
        self.lag_s
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_is_ignored_and_a_lasting_change_is_followed() {
        let mut playout = Playout::default();
        let mut lag_after = |needs_s: &[f64]| {
            needs_s.iter().for_each(|&need_s| playout.sample(need_s));
            playout.lag_s().unwrap()
        };
        assert_eq!(lag_after(&[0.1; 100]), 0.1);
        assert_eq!(lag_after(&[0.9, 0.105, 0.105, 0.105, 0.105, 0.105, 0.105, 0.105]), 0.1);
        assert_eq!(lag_after(&[0.3; 8]), 0.3);
        assert_eq!(lag_after(&[0.05; 128]), 0.05);
    }
}
