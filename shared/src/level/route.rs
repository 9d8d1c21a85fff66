//! The way that a sound took through a level, for traces and overlays.

use serde::{Deserialize, Serialize};

/// The loudest way by which a sound reaches a listener.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Route {
    /// From the sound, by each portal and edge, to the listener.
    pub points: Vec<[f64; 3]>,
    /// The change that the level makes to its bass, middle and treble, apart from the longer way.
    /// It is no less than -120.
    pub bands_db: [f32; 3],
    /// What it passes, in order.
    pub past: Vec<Landmark>,
}

/// Something that a sound passes, or is stopped by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Landmark {
    /// The walls of the room with this name.
    Wall(String),
    /// A portal.
    Portal {
        /// Its name.
        name: String,
        /// How far open it is, from 0 to 1.
        open: f32,
    },
    /// The part of the geometry with this name. It is empty for the game's own ray cast.
    Part(String),
}
