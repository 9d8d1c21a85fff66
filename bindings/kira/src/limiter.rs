//! Keeps the sum under full scale, where kira would clip it.

use kira::Frame;
use kira::effect::Effect;
use kira::info::Info;

/// -0.2 dBFS. A mix that stays under it is left as it is.
const CEILING: f32 = 0.98;
/// Longer than half a cycle of the lowest bass, which would otherwise be reshaped and buzz.
const HOLD_S: f64 = 0.03;
/// The time constant of the recovery. Shorter pumps, and longer leaves a hole.
const RELEASE_S: f64 = 0.1;

#[derive(Default)]
pub struct Limiter {
    peak: f32,
    since_peak_s: f64,
}

impl Effect for Limiter {
    fn process(&mut self, frames: &mut [Frame], dt: f64, _: &Info) {
        for frame in frames {
            self.since_peak_s += dt;
            if self.since_peak_s > HOLD_S {
                self.peak *= (1.0 - dt / RELEASE_S) as f32;
            }
            let peak = frame.left.abs().max(frame.right.abs()).max(CEILING);
            if peak >= self.peak {
                (self.peak, self.since_peak_s) = (peak, 0.0);
            }
            *frame *= CEILING / self.peak;
        }
    }
}
