//! What one play knows of the signals that its cue reads. With the seed, it is all that decides
//! what a graph plays, and all that is sent.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Signal, SignalSpec};

/// A change on a grid waits at least this long, so that it reaches every client in time.
const LEAD_S: f64 = 0.1;
/// How many more readings of a timed input playback keeps than are sent.
const REMEMBERED: usize = 29;

/// A signal that nobody sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sense {
    /// Metres from the listener.
    Distance,
    /// The listener's metres a second.
    ListenerSpeed,
    /// How enclosed the listener is.
    Enclosure,
    /// How open the sky is above the listener.
    OpenSky,
    /// Seconds into the play.
    Time,
    /// The emitter's metres a second.
    Speed,
    /// Which play of its cue on its emitter this is, from 1.
    Count,
    /// The count from a start that differs between emitters, so that they do not shuffle alike.
    Ordinal,
}

impl Sense {
    /// Those that a bank can name.
    pub const NAMED: [(&str, Self); 7] = [
        ("distance", Self::Distance),
        ("listener_speed", Self::ListenerSpeed),
        ("enclosure", Self::Enclosure),
        ("open_sky", Self::OpenSky),
        ("time", Self::Time),
        ("speed", Self::Speed),
        ("count", Self::Count),
    ];
    /// Ordinals come round after this many.
    pub const ORDINALS: u16 = 1024;

    /// Its range and smoothing.
    pub fn spec(self) -> SignalSpec {
        let (high, steps, smooth_s) = match self {
            Self::Distance => (8191.875, u16::MAX, 0.03),
            Self::Speed | Self::ListenerSpeed => (1024.0, 8192, 0.2),
            Self::Enclosure | Self::OpenSky => (1.0, 1000, 0.3),
            Self::Time => (f32::from(u16::MAX), u16::MAX, 0.0),
            Self::Count | Self::Ordinal => (f32::from(u16::MAX), u16::MAX, 0.0),
        };
        let local = !matches!(self, Self::Speed | Self::Count | Self::Ordinal);
        SignalSpec { steps, smooth_s, local, ..SignalSpec::new([0.0, high]) }
    }
}

/// When a cue reads a signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    /// All the time. Machines may take a change up at slightly different moments.
    Live,
    /// Once, as the play starts.
    Held,
    /// Each change holds from a stated point of the play, the same for everybody.
    Timed {
        /// Those points are multiples of this, unless it is 0.
        grid_s: f64,
        /// Only crossing one of these levels is a change. With none, any step is.
        edges: Vec<u16>,
    },
}

/// One way in which a cue reads one signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The signal.
    pub signal: Signal,
    /// Set if it is built in.
    pub sense: Option<Sense>,
    /// A copy of what its bank says of it.
    pub spec: SignalSpec,
    /// When it is read.
    pub mode: Mode,
    /// Names it on the wire. It follows from the signal and the mode, so that machines whose cues
    /// have other inputs too still agree on this one.
    pub tag: u8,
}

impl Input {
    /// The most that one cue has.
    pub const MAX: usize = 16;

    /// Whether only playback can know it.
    pub fn is_heard(&self) -> bool {
        self.sense.is_some() && self.spec.local
    }
}

/// An input's level, from a point of the play on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// The input.
    pub tag: u8,
    /// Its step.
    pub level: u16,
    /// The point, which is 0 unless the input is timed.
    pub from_s: f64,
}

/// One play's readings. Those of one input are in order of time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Readings(pub SmallVec<[Reading; 3]>);

impl Readings {
    /// How many a timed input keeps: what is dying away, what is playing and what is to come.
    pub const HISTORY: usize = 3;
    /// The most for one play.
    pub const MAX: usize = Self::HISTORY * Input::MAX;

    /// Those of one input.
    pub fn of(&self, input: &Input) -> impl DoubleEndedIterator<Item = Reading> + Clone {
        let grid_s = if let Mode::Timed { grid_s, .. } = input.mode { grid_s } else { 0.0 };
        // The wire rounds times, and a beat must stay exact.
        let snap = move |it: &Reading| Reading {
            from_s: if grid_s > 0.0 { (it.from_s / grid_s).round() * grid_s } else { it.from_s },
            ..*it
        };
        let tag = input.tag;
        self.0.iter().filter(move |it| it.tag == tag).map(snap)
    }

    /// An input's newest level.
    pub fn latest(&self, input: &Input) -> u16 {
        self.of(input).next_back().map_or(input.spec.level(input.spec.default), |it| it.level)
    }

    /// A timed input's level at a point, unless that is too long ago to be known.
    pub fn at(&self, input: &Input, position_s: f64) -> Option<u16> {
        let found = self.of(input).rfind(|it| it.from_s <= position_s).map(|it| it.level);
        found.or_else(|| self.of(input).next().is_none().then(|| self.latest(input)))
    }

    /// Takes an input's value, or with `None` its default. `position_s` is how far the play has
    /// got, or `None` as it starts. True if anything has changed.
    pub fn take(&mut self, input: &Input, value: Option<f32>, position_s: Option<f64>) -> bool {
        let level = |value: Option<f32>| input.spec.level(value.unwrap_or(input.spec.default));
        match (&input.mode, position_s) {
            (Mode::Live, _) => self.replace(input, value.map(|_| level(value))),
            (Mode::Held, None) => {
                self.replace(input, Some(level(value)).filter(|&it| it != level(None)))
            }
            (Mode::Held, Some(_)) => false,
            (Mode::Timed { grid_s, edges }, Some(position_s)) => {
                self.latch(input, level(value), position_s.max(0.0), (*grid_s, edges))
            }
            (Mode::Timed { .. }, None) => self.replace(input, Some(level(value))),
        }
    }

    /// Takes an input's readings from others. True if anything has changed.
    pub fn copy(&mut self, input: &Input, from: &Self) -> bool {
        self.set(input, from.of(input).take(Self::HISTORY))
    }

    /// The same, but keeps some that the others have forgotten. A chance that was taken by one of
    /// those then stands for as long as what it chose is playing.
    pub fn follow(&mut self, input: &Input, from: &Self) -> bool {
        let first_s = from.of(input).next().map_or(0.0, |it| it.from_s);
        let older = self.of(input).filter(|it| it.from_s < first_s - 1e-3);
        let spare = older.clone().count().saturating_sub(REMEMBERED);
        let all: SmallVec<[Reading; REMEMBERED + Self::HISTORY]> =
            older.skip(spare).chain(from.of(input).take(Self::HISTORY)).collect();
        self.set(input, all.iter().copied())
    }

    fn replace(&mut self, input: &Input, level: Option<u16>) -> bool {
        self.set(
            input,
            level.map(|level| Reading { tag: input.tag, level, from_s: 0.0 }).into_iter(),
        )
    }

    fn set(&mut self, input: &Input, new: impl Iterator<Item = Reading> + Clone) -> bool {
        let is_same = self.of(input).eq(new.clone());
        if !is_same {
            self.0.retain(|it| it.tag != input.tag);
            self.0.extend(new);
        }
        !is_same
    }

    fn latch(
        &mut self,
        input: &Input,
        level: u16,
        now_s: f64,
        (grid_s, edges): (f64, &[u16]),
    ) -> bool {
        let band = |level: u16| match edges {
            [] => usize::from(level),
            [_, rest @ ..] => rest.partition_point(|&edge| edge <= level),
        };
        let sure_s = now_s + if grid_s > 0.0 { LEAD_S } else { 0.0 };
        let last = |readings: &Self| readings.of(input).next_back();
        // One that is further off than any wait has been left behind by a seek.
        let Some(newest) = last(self).filter(|it| it.from_s <= sure_s + grid_s + 1.0) else {
            return self.replace(input, Some(level));
        };
        if band(newest.level) == band(level) {
            return false;
        }
        if newest.from_s >= sure_s && self.of(input).count() > 1 {
            self.remove(input, self.of(input).count() - 1);
        }
        if last(self).is_none_or(|it| band(it.level) != band(level)) {
            let from_s = if grid_s > 0.0 { (sure_s / grid_s).ceil() * grid_s } else { sure_s };
            self.0.push(Reading { tag: input.tag, level, from_s });
        }
        if self.of(input).count() > Self::HISTORY {
            self.remove(input, 0);
        }
        true
    }

    fn remove(&mut self, input: &Input, nth: usize) {
        let place = (0..self.0.len()).filter(|&index| self.0[index].tag == input.tag).nth(nth);
        place.map(|index| self.0.remove(index));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_waits_for_the_bar_and_can_be_taken_back_until_then() {
        let mode = Mode::Timed { grid_s: 2.0, edges: vec![0, 5, 8] };
        let spec = SignalSpec { steps: 10, ..SignalSpec::new([0.0, 10.0]) };
        let input = Input { signal: Signal(0), sense: None, spec, mode, tag: 0 };
        let mut readings = Readings::default();
        let mut after = |value, position_s| {
            readings.take(&input, Some(value), position_s);
            readings.of(&input).map(|it| (it.level, it.from_s)).collect::<Vec<_>>()
        };
        assert_eq!(after(1.0, None), [(1, 0.0)]);
        assert_eq!(after(4.0, Some(0.5)), [(1, 0.0)]);
        assert_eq!(after(6.0, Some(0.6)), [(1, 0.0), (6, 2.0)]);
        assert_eq!(after(0.0, Some(1.0)), [(1, 0.0)]);
        assert_eq!(after(9.0, Some(1.5)), [(1, 0.0), (9, 2.0)]);
        // That one is too near to take back.
        assert_eq!(after(5.0, Some(1.95)), [(1, 0.0), (9, 2.0), (5, 4.0)]);
        assert_eq!(after(0.0, Some(9.0)), [(9, 2.0), (5, 4.0), (0, 10.0)]);
        assert_eq!(after(0.0, Some(0.0)), [(0, 0.0)]);
    }
}
