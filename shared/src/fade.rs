//! A play's volume on its way to another. It is state, so a late joiner hears it where it stands.

/// The longest fade on a call.
pub const MAX_FADE_S: f32 = 3600.0;

/// Where a fade starts from and leads to. The numbers are the gain that it starts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course {
    /// From silence at the start of the sound to its volume, whatever that becomes meanwhile.
    In,
    /// To a new volume.
    From(f32),
    /// To silence, where the sound ends.
    Out(f32),
}

/// A straight line in amplitude.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    /// When it begins.
    pub at_s: f64,
    /// How long it takes, which is above 0.
    pub over_s: f32,
    /// Which way it goes.
    pub course: Course,
}

impl Fade {
    /// A fade, unless it would take no time.
    pub fn new(at_s: f64, over_s: f32, course: Course) -> Option<Self> {
        (over_s > 0.0).then_some(Self { at_s, over_s, course })
    }

    /// When it is complete.
    pub fn end_s(self) -> f64 {
        self.at_s + f64::from(self.over_s)
    }

    /// Whether the sound ends with it.
    pub fn is_out(self) -> bool {
        matches!(self.course, Course::Out(_))
    }

    /// The gain at a time, of a play whose volume is this gain.
    pub fn gain(self, volume: f32, time_s: f64) -> f32 {
        let (from, to) = match self.course {
            Course::In => (0.0, volume),
            Course::From(from) => (from, volume),
            Course::Out(from) => (from, 0.0),
        };
        let along = ((time_s - self.at_s) / f64::from(self.over_s)).max(0.0) as f32;
        if time_s >= self.end_s() { to } else { from + (to - from) * along }
    }

    /// The same fade on a clock that reads this much more.
    #[must_use]
    pub fn shifted(self, by_s: f64) -> Self {
        Self { at_s: self.at_s + by_s, ..self }
    }
}
