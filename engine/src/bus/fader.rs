//! A bus's gain, or that of one of its sends.

use crate::kernels::Glide;
use crate::time::{DECLICK_S, Now, Ramp};

/// A ramp that lets a jump finish before a fade begins. So "go silent, then fade in" does that,
/// even when both commands reach the same chunk.
#[derive(Clone, Copy)]
pub(super) struct Fader {
    jump: Ramp,
    /// It takes over when the jump ends.
    ramp: Ramp,
}

impl Fader {
    pub fn steady(gain: f32) -> Self {
        Self { jump: Ramp::steady(gain), ramp: Ramp::steady(gain) }
    }

    pub fn glide(&self, now: &Now) -> Glide {
        Glide { from: self.at(now.frame), to: self.at(now.end()) }
    }

    pub fn is_off(&self, now: &Now) -> bool {
        now.frame >= self.jump.end() && self.ramp.is_off(now)
    }

    pub fn aim(&mut self, to: f32, over_s: f32, now: &Now) {
        let (is_jump, delay) = (over_s <= DECLICK_S, self.jump.end() - now.frame);
        if delay > 0 && !is_jump {
            let left_s = over_s - (delay as f64 / now.rate_hz) as f32;
            self.ramp = Ramp::steady(self.jump.target());
            return self.ramp.aim(to, left_s, &Now { frame: self.jump.end(), ..*now });
        }
        // Before the first chunk there is nothing to click, and a muted bus must not leak.
        if now.frame == 0 && over_s == 0.0 {
            return *self = Self::steady(to);
        }
        *self = Self::steady(self.at(now.frame));
        self.ramp.aim(to, over_s, now);
        if is_jump {
            self.jump = self.ramp;
        }
    }

    fn at(&self, frame: i64) -> f32 {
        if frame < self.jump.end() { self.jump.at(frame) } else { self.ramp.at(frame) }
    }
}
