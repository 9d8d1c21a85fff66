//! A level that was built in centimetres and is read in metres.

use cuecast_assets::Error;

use super::Rule;
use crate::files::{FileId, Place};
use crate::findings::{Finding, Severity};

pub const RULE: &Rule = &Rule {
    name: "level-too-large",
    severity: Severity::Warning,
    summary: "A level's rooms or meshes look a hundred times too large",
    explanation: "\
Most of its rooms are over 100 m each way, or a mesh is over 200 m each way, has upright walls, \
and has next to nothing under 2 m across. If it was built in centimetres, its walls are nowhere \
near the players, and nothing is muffled.

Give the level or the mesh a `unit`. Any will do, so `unit = \"m\"` says that the size is meant.",
};

pub fn finding(file: FileId, warning: &Error) -> Finding {
    let place = Place::line(file, warning.line().unwrap_or(0) as u32);
    Finding::new(RULE, place, warning.message(), warning.help().unwrap_or_default())
}
