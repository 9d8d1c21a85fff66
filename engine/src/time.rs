//! The renderer's view of time, and values that change with it.

use crate::CHUNK;

/// The shortest fade or ramp. Anything much faster is heard as a click.
pub(crate) const DECLICK_S: f32 = 0.005;

/// The chunk being mixed.
#[derive(Clone, Copy)]
pub(crate) struct Now {
    /// Its first frame.
    pub frame: i64,
    pub rate_hz: f64,
    /// What to add to the caller's time to get the output's.
    pub offset_s: f64,
    /// The same in frames, as lasting voices follow it.
    pub drift_frames: i64,
}

impl Now {
    /// Times are clamped to this many frames either way, so that sums of them cannot overflow.
    const FOREVER: f64 = 1e17;

    /// The first frame of the next chunk.
    pub fn end(&self) -> i64 {
        self.frame + CHUNK as i64
    }

    /// The frame for a time on the caller's clock.
    pub fn frame_at(&self, at_s: f64) -> i64 {
        self.frames(at_s + self.offset_s)
    }

    /// The length of a fade or ramp that is slow enough not to click.
    pub fn fade_frames(&self, seconds: f32) -> i64 {
        self.frames(f64::from(seconds.max(DECLICK_S)))
    }

    pub fn frames(&self, seconds: f64) -> i64 {
        (seconds * self.rate_hz).round().clamp(-Self::FOREVER, Self::FOREVER) as i64
    }
}

/// A straight line to a value. It is a function of the frame, so an idle one needs no upkeep.
#[derive(Clone, Copy)]
pub(crate) struct Ramp {
    to: f32,
    /// How far short of `to` it is for each frame before `end`.
    slope: f32,
    end: i64,
}

impl Ramp {
    pub fn steady(value: f32) -> Self {
        Self { to: value, slope: 0.0, end: 0 }
    }

    /// The value at a frame, which must not be before the ramp was aimed.
    pub fn at(&self, frame: i64) -> f32 {
        if frame >= self.end { self.to } else { self.to - self.slope * (self.end - frame) as f32 }
    }

    pub fn target(&self) -> f32 {
        self.to
    }

    /// The frame at which it reaches its target.
    pub fn end(&self) -> i64 {
        self.end
    }

    /// Whether it is at its target by the end of this chunk.
    pub fn has_arrived(&self, now: &Now) -> bool {
        now.end() >= self.end
    }

    /// Whether it is 0, and staying so.
    pub fn is_off(&self, now: &Now) -> bool {
        self.to == 0.0 && self.at(now.frame) == 0.0
    }

    /// Heads for a new value from wherever it is now.
    pub fn aim(&mut self, to: f32, over_s: f32, now: &Now) {
        let frames = now.fade_frames(over_s);
        let slope = (to - self.at(now.frame)) / frames as f32;
        *self = Self { to, slope, end: now.frame + frames };
    }
}
