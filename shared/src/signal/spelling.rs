//! In JSON a signal or its value can be given by name, for a game that has no handles.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Given, Signal, SignalValue};

#[derive(Deserialize)]
#[serde(untagged, expecting = "a signal is given by its name")]
enum SpeltSignal {
    Name(String),
    Id(u64),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a signal's value is a number, a boolean or a name")]
enum SpeltValue {
    Number(f32),
    Flag(bool),
    Name(String),
    Id { id: u64 },
}

impl<'de> Deserialize<'de> for Signal {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if !from.is_human_readable() {
            return u64::deserialize(from).map(Self);
        }
        Ok(match SpeltSignal::deserialize(from)? {
            SpeltSignal::Name(name) => Self::named(&name),
            SpeltSignal::Id(id) => Self(id),
        })
    }
}

impl Serialize for SignalValue {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            given if !to.is_human_readable() => given.serialize(to),
            // JSON has no infinity, and either is clamped.
            Given::Number(number) => number.clamp(f32::MIN, f32::MAX).serialize(to),
            Given::Name(id) => SpeltValue::Id { id }.serialize(to),
        }
    }
}

impl<'de> Deserialize<'de> for SignalValue {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if !from.is_human_readable() {
            return Given::deserialize(from).map(Self);
        }
        Ok(match SpeltValue::deserialize(from)? {
            SpeltValue::Number(number) => number.into(),
            SpeltValue::Flag(flag) => flag.into(),
            SpeltValue::Name(name) => name.as_str().into(),
            SpeltValue::Id { id } => Self(Given::Name(id)),
        })
    }
}
