//! The kinds of value that several tables, and the recording, have in common.

use cuecast_assets::document::{FromValue, Table, Value};
use cuecast_assets::{Error, suggest};
use cuecast_shared::bank::{Bank, Cue};
use cuecast_shared::{CueId, WORLD_RADIUS_M};

use super::Placement;

/// A name or a value that is wrong wherever it was written. Its reader adds the place.
pub(super) struct Mistake {
    pub message: String,
    pub help: Option<String>,
}

impl Mistake {
    pub fn new(message: String) -> Self {
        Self { message, help: None }
    }

    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { message: format!("unknown {what} `{name}`"), help: suggest(name, known) }
    }

    pub fn at(self, value: Value<'_>) -> Error {
        value.error(self.message).with_help(self.help)
    }
}

/// A time or a length of time, which is not negative.
pub(super) struct Seconds(pub f64);

impl FromValue<'_> for Seconds {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        let seconds: f64 = value.to()?;
        value.require(seconds >= 0.0, "must be 0 seconds or more")?;
        // Adding zero turns -0 into 0, which then sorts with it.
        Ok(Self(seconds + 0.0))
    }
}

/// `[x, y, z]`, inside the world.
pub(super) struct Position(pub [f64; 3]);

impl FromValue<'_> for Position {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        let position: [f64; 3] = value.to()?;
        value.require(position.into_iter().all(is_in_world), OUTSIDE_WORLD)?;
        Ok(Self(position))
    }
}

pub(super) const OUTSIDE_WORLD: &str = "must be within a million kilometres of the origin";

pub(super) fn is_in_world(coordinate_m: f64) -> bool {
    coordinate_m.abs() <= WORLD_RADIUS_M
}

/// Reads `position` and the optional `yaw`.
pub(super) fn read_placement(table: Table<'_>) -> Result<Placement, Error> {
    let Position(position) = table.required("position")?;
    Ok(Placement { position, yaw_degrees: table.optional("yaw")?.unwrap_or(0.0) })
}

pub(super) fn find_cue<'a>(bank: &'a Bank, name: &str) -> Result<&'a Cue, Mistake> {
    let names = || bank.cues().map(|cue| cue.name.as_str());
    bank.cue(CueId::of(name))
        .map(AsRef::as_ref)
        .ok_or_else(|| Mistake::unknown("cue", name, names()))
}

pub(super) fn read_cue<'a>(bank: &'a Bank, name: Value<'_>) -> Result<&'a Cue, Error> {
    find_cue(bank, name.to()?).map_err(|mistake| mistake.at(name))
}
