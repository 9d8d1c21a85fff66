//! A scenario: who is in a match, what happens in it, and what each player should hear.
//!
//! [`Plan::read`] reports every mistake that can be known before running, so a runner can
//! trust each name, index and number here.

mod calls;
mod cast;
mod model;
mod read;
mod recording;
mod sheet;
mod steps;
#[cfg(test)]
mod tests;
mod track;
mod values;

pub use model::{
    Action, Call, Caller, Emitter, Expectation, Extras, Placement, Plan, Player, Presentation,
    Setting, Step, Target,
};
pub use track::{Track, TrackKey};

use crate::Network;
