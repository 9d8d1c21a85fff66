//! A level as a map shows it.

use serde::{Deserialize, Serialize};

/// A level from above. Points are x and z.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FloorPlan {
    /// Its rooms.
    pub rooms: Vec<Outline>,
    /// Its portals.
    pub portals: Vec<Doorway>,
    /// The ends of the largest upright faces of its geometry, where they start.
    pub walls: Vec<[[f64; 2]; 2]>,
}

/// A room from above.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// Its name.
    pub name: String,
    /// Its corners, in order round it.
    pub corners: Vec<[f64; 2]>,
}

/// A portal from above.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doorway {
    /// Its name.
    pub name: String,
    /// Two opposite corners.
    pub ends: [[f64; 2]; 2],
    /// How far open it starts.
    pub open: f32,
}
