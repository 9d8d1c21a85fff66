//! A voice's fade in and fade out, exact to the frame.

use crate::kernels::Block;
use crate::time::Now;

/// A fade out, on the caller's clock.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub at_s: f64,
    pub fade_s: f32,
}

impl Stop {
    /// Of two stops, the one that brings silence sooner wins.
    pub fn sooner(self, other: Self) -> Self {
        let end_s = |stop: Self| stop.at_s + f64::from(stop.fade_s);
        if end_s(other) < end_s(self) { other } else { self }
    }
}

/// A straight line between silence at one frame and `level` at another, and level beyond both.
#[derive(Clone, Copy)]
struct Fade {
    silent_at: i64,
    /// The change in gain with each frame, which is negative for a fade out.
    slope: f32,
    level: f32,
}

impl Fade {
    fn gain(self, frame: i64) -> f32 {
        ((frame - self.silent_at) as f32 * self.slope).clamp(0.0, self.level)
    }
}

#[derive(Default)]
pub(super) struct Envelope {
    rise: Option<Fade>,
    fall: Option<Fade>,
    /// A stop whose time has not come.
    stop: Option<Stop>,
}

impl Envelope {
    pub fn fade_in(&mut self, first_frame: i64, frames: i64) {
        self.rise = Some(Fade { silent_at: first_frame, slope: 1.0 / frames as f32, level: 1.0 });
    }

    pub fn stop(&mut self, stop: Stop) {
        self.stop = Some(self.stop.map_or(stop, |earlier| earlier.sooner(stop)));
    }

    /// Whether a stop leaves nothing of a voice that is due at a frame. One that is merely late is
    /// still heard through its fade, which may be all of its shape.
    pub fn forestalls(&self, frame: i64, now: &Now) -> bool {
        self.stop.is_some_and(|stop| {
            now.frame_at(stop.at_s) <= frame.min(now.end())
                || now.frame_at(stop.at_s + f64::from(stop.fade_s)) <= now.frame
        })
    }

    /// Begins a fade out within this chunk, unless one under way will end first.
    pub fn fade_out(&mut self, first_frame: i64, frames: i64, now: &Now) {
        let silent_at = first_frame + frames;
        let (first_frame, level) = match self.fall {
            Some(fall) if fall.silent_at <= silent_at => return,
            Some(fall) => (now.frame, fall.gain(now.frame)),
            None => (first_frame, 1.0),
        };
        self.fall =
            Some(Fade { silent_at, slope: level / (first_frame - silent_at) as f32, level });
    }

    /// Ends a rise that is complete, and begins a stop that is due.
    pub fn advance(&mut self, now: &Now) {
        self.rise.take_if(|rise| rise.gain(now.frame) >= 1.0);
        if let Some(stop) = self.stop.take_if(|stop| now.frame_at(stop.at_s) < now.end()) {
            let first_frame = now.frame_at(stop.at_s).max(now.frame);
            self.fade_out(first_frame, now.fade_frames(stop.fade_s), now);
        }
    }

    /// Whether there is nothing to do, now or later.
    pub fn is_idle(&self) -> bool {
        !self.is_fading() && self.stop.is_none()
    }

    pub fn is_fading(&self) -> bool {
        self.rise.is_some() || self.fall.is_some()
    }

    /// How much of the voice its fade out leaves at a frame.
    pub fn remaining(&self, frame: i64) -> f32 {
        self.fall.map_or(1.0, |fall| fall.gain(frame))
    }

    pub fn apply(&self, row: &mut Block, now: &Now) {
        for fade in [self.rise, self.fall].into_iter().flatten() {
            let first = (now.frame - fade.silent_at) as f32;
            for (frame, sample) in (0_i32..).zip(row.iter_mut()) {
                *sample *= ((first + frame as f32) * fade.slope).max(0.0).min(fade.level);
            }
        }
    }
}
