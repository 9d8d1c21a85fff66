//! Smooth motion from occasional samples.

use std::collections::VecDeque;

const MAX_SAMPLES: usize = 64;

/// Something that can be part-way between two values.
pub trait Glide: Copy {
    /// The value a share of the way to `next`. One that must jump stays as it is.
    fn towards(self, next: Self, share: f64) -> Self;
}

/// Samples in order of time. There is always at least one.
pub struct Track<T>(VecDeque<(f64, T)>);

impl<T: Glide> Track<T> {
    pub fn new(at_s: f64, first: T) -> Self {
        Self([(at_s, first)].into())
    }

    /// Adds a sample, unless it is older than the present.
    pub fn insert(&mut self, at_s: f64, value: T) {
        match self.0.partition_point(|&(time_s, _)| time_s <= at_s) {
            0 => {}
            after if self.0[after - 1].0 == at_s => self.0[after - 1].1 = value,
            after => self.0.insert(after, (at_s, value)),
        }
        if self.0.len() > MAX_SAMPLES {
            self.0.pop_front();
        }
    }

    /// The value at a time, after which earlier ones are forgotten. A sample is sent only when
    /// the last has become wrong, so each holds until `glide_s` before the next.
    pub fn advance(&mut self, time_s: f64, glide_s: f64) -> T {
        while self.0.get(1).is_some_and(|&(at_s, _)| at_s <= time_s) {
            self.0.pop_front();
        }
        let (at_s, value) = self.0[0];
        let Some(&(next_s, next)) = self.0.get(1) else { return value };
        let from_s = at_s.max(next_s - glide_s);
        if time_s <= from_s {
            value
        } else {
            value.towards(next, (time_s - from_s) / (next_s - from_s))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Glide for f64 {
        fn towards(self, next: f64, share: f64) -> f64 {
            self + (next - self) * share
        }
    }

    #[test]
    fn it_holds_then_glides_whatever_order_samples_came_in() {
        let mut track = Track::new(0.0, 0.0);
        track.insert(5.0, 30.0);
        track.insert(4.0, 10.0);
        track.insert(-1.0, 99.0);
        let values = [1.0, 3.0, 4.5, 9.0].map(|time_s| track.advance(time_s, 2.0));
        assert_eq!(values, [0.0, 5.0, 20.0, 30.0]);
    }
}
