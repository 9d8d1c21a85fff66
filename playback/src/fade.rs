//! A number on its way to another.

/// A straight line in time, level beyond its ends.
#[derive(Clone, Copy)]
pub(crate) struct Fade {
    from: f32,
    to: f32,
    start_s: f64,
    pub end_s: f64,
}

impl Fade {
    pub const fn steady(value: f32) -> Self {
        Self { from: value, to: value, start_s: f64::MIN, end_s: f64::MIN }
    }

    pub fn line([from, to]: [f32; 2], start_s: f64, end_s: f64) -> Self {
        Self { from, to, start_s, end_s }
    }

    pub fn at(&self, time_s: f64) -> f32 {
        if time_s >= self.end_s {
            return self.to;
        }
        let along = (time_s - self.start_s) / (self.end_s - self.start_s);
        self.from + (self.to - self.from) * along.max(0.0) as f32
    }

    /// Heads for a value from wherever it is now. Asking again for the same one changes nothing,
    /// so a game may do so at every frame.
    pub fn aim(&mut self, to: f32, now_s: f64, over_s: f32) {
        if to != self.to {
            let end_s = now_s + f64::from(over_s);
            *self = Self { from: self.at(now_s), to, start_s: now_s, end_s };
        }
    }
}
