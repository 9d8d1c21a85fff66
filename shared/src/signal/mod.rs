//! Named values that cues follow, such as an engine's revs or the surface under a foot.

mod board;
mod readings;
mod spelling;

pub use board::{Board, Setting};
pub use readings::{Input, Mode, Reading, Readings, Sense};
use serde::{Deserialize, Serialize};

use crate::trace::Reason;
use crate::{CueId, hash};

/// A handle to a signal. It stands for the signal's name, so it is valid on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Signal(pub(crate) u64);

impl Signal {
    #[doc(hidden)]
    pub fn named(name: &str) -> Self {
        Self(hash::bytes(name.as_bytes()))
    }

    /// A short name on the wire for one way of reading it.
    #[doc(hidden)]
    pub fn tag(self, way: u64) -> u8 {
        hash::combine(self.0, way) as u8
    }
}

/// What a signal is set to: a number, a `bool`, or the name of one of its `values`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SignalValue(Given);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Given {
    Number(f32),
    Name(u64),
}

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for SignalValue {
            fn from(number: $number) -> Self {
                Self(Given::Number(f64::from(number) as f32))
            }
        }
    )*};
}

from_numbers!(f32, f64, i32, u32, u8, bool);

impl From<&str> for SignalValue {
    fn from(name: &str) -> Self {
        Self(Given::Name(hash::bytes(name.as_bytes())))
    }
}

/// What a bank says of a signal. Each field is the bank key of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignalSpec {
    /// Its lowest and highest values.
    pub range: [f32; 2],
    /// How many equal steps it takes from one to the other.
    pub steps: u16,
    /// Its value until it is set.
    pub default: f32,
    /// Curves follow about two thirds of a change in this long.
    pub smooth_s: f32,
    /// How far it falls back towards its default in a second.
    pub decay: f32,
    /// Whether each machine has its own, which is never sent.
    pub local: bool,
    /// The names of the whole numbers from 0, if it is a choice among them.
    pub values: Vec<String>,
}

impl SignalSpec {
    /// A replicated signal that starts at the low end, in about a thousand steps. They fall on whole
    /// numbers where they can.
    pub fn new(range: [f32; 2]) -> Self {
        let span = range[1] - range[0];
        let is_whole = span.fract() == 0.0 && (1.0..=1000.0).contains(&span);
        let steps = if is_whole { 1000 / span as u16 * span as u16 } else { 1000 };
        let (default, values) = (range[0], Vec::new());
        Self { range, steps, default, smooth_s: 0.05, decay: 0.0, local: false, values }
    }

    /// The number that a value stands for, clamped to the range.
    pub fn resolve(&self, value: SignalValue) -> Result<f32, Reason> {
        match value.0 {
            Given::Number(number) if number.is_nan() => Err(Reason::BadNumber),
            Given::Number(number) => Ok(self.value(self.level(number))),
            Given::Name(name) => {
                let found = self.values.iter().position(|it| hash::bytes(it.as_bytes()) == name);
                found.map(|index| index as f32).ok_or(Reason::UnknownName)
            }
        }
    }

    /// The nearest step to a number.
    pub fn level(&self, number: f32) -> u16 {
        let [low, high] = self.range.map(f64::from);
        let share = ((f64::from(number) - low) / (high - low)).clamp(0.0, 1.0);
        (share * f64::from(self.steps)).round() as u16
    }

    /// The number at a step.
    pub fn value(&self, level: u16) -> f32 {
        let [low, high] = self.range.map(f64::from);
        (low + (high - low) * f64::from(level.min(self.steps)) / f64::from(self.steps)) as f32
    }

    /// The bank key at fault and what it should have been, if there is one.
    pub fn fault(&self) -> Option<(&'static str, &'static str)> {
        let [low, high] = self.range;
        let is_repeated = |(index, name): (usize, &String)| self.values[..index].contains(name);
        let are_names =
            self.values.len() <= 1024 && !self.values.iter().enumerate().any(is_repeated);
        let rules = [
            (are_names, "values", "must be at most 1,024 different names"),
            (low < high && (high - low).is_finite(), "range", "must be [lowest, highest]"),
            (self.steps > 0, "steps", "must be from 1 to 65,535"),
            ((low..=high).contains(&self.default), "default", "must be within `range`"),
            ((0.0..=60.0).contains(&self.smooth_s), "smooth", "must be from 0 to 60 s"),
            (self.decay >= 0.0 && self.decay.is_finite(), "decay", "must be 0 or more"),
        ];
        rules.into_iter().find(|(holds, ..)| !holds).map(|(_, key, problem)| (key, problem))
    }
}

/// A bank's `[trigger.NAME]`: what happens when a signal crosses a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    /// The hash of its name.
    pub id: u64,
    /// Whether it trips at or above the value. If not, it trips at or below.
    pub is_rising: bool,
    /// The value.
    pub value: f32,
    /// How far back the signal must come before it can trip again.
    pub margin: f32,
    /// The cue that it plays. A loop stops as the signal comes back.
    pub play: Option<CueId>,
    /// The cue that it stops.
    pub stop: Option<CueId>,
}

impl Threshold {
    /// Whether it is tripped at a value, given whether it was.
    pub fn holds(&self, spec: &SignalSpec, value: f32, was_tripped: bool) -> bool {
        let margin = if was_tripped { self.margin } else { 0.0 };
        match self.is_rising {
            true => spec.level(value) >= spec.level(self.value - margin),
            false => spec.level(value) <= spec.level(self.value + margin),
        }
    }
}

/// A signal as a bank holds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declared {
    /// The name that the game looks up.
    pub name: String,
    /// How it behaves.
    pub spec: SignalSpec,
    /// Its triggers.
    pub thresholds: Vec<Threshold>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_clamped_and_whole_numbers_are_exact() {
        let spec =
            SignalSpec { values: vec!["a".into(), "b".into()], ..SignalSpec::new([0.0, 3.0]) };
        let given: [SignalValue; 5] =
            [1.into(), 9.into(), f32::NEG_INFINITY.into(), "b".into(), true.into()];
        assert_eq!(given.map(|value| spec.resolve(value).unwrap()), [1.0, 3.0, 0.0, 1.0, 1.0]);
        assert_eq!(spec.resolve(f32::NAN.into()), Err(Reason::BadNumber));
        assert_eq!(spec.resolve("c".into()), Err(Reason::UnknownName));
    }
}
