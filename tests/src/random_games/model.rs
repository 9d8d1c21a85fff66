//! Who should hear what, worked out the plain way.

use crate::kit::*;

pub const RANGE_M: f64 = 44.0;
pub const LOOP_S: f64 = 5.0;

/// The cues of a random game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Predicted with a key, and repeated by rollbacks.
    Keyed,
    /// Predicted without a key.
    Unkeyed,
    /// Triggered by its owner.
    Taunt,
    /// For enemies.
    Warning,
    /// Global, for the team.
    Radio,
    /// For the owner.
    Marker,
    /// A loop that the server starts, for the team.
    Hum,
    /// A loop that its owner starts.
    Horn,
}

impl Kind {
    pub fn is_loop(self) -> bool {
        matches!(self, Self::Hum | Self::Horn)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub position: [f64; 3],
    pub owner: Option<usize>,
    pub world: u32,
}

/// One sound that the game meant to be heard at most once by each player.
#[derive(Clone, Copy, Debug)]
pub struct Meant {
    pub kind: Kind,
    pub emitter: usize,
    /// Its emitter, as it was when the server took the call.
    pub body: Body,
    /// Its emitter as it was when it despawned, which is where a fade out finishes.
    pub orphaned_at: Option<Body>,
    pub is_playing: bool,
    pub volume_db: f32,
    /// A time, how far it had got by then, and its speed since.
    pub playhead: (f64, f64, f64),
}

impl Meant {
    pub fn position_s(&self, now_s: f64) -> f64 {
        self.playhead.1 + (now_s - self.playhead.0) * self.playhead.2
    }
}

/// The first bodies are the players' own, and carry their ears.
pub struct Model {
    pub teams: Vec<u32>,
    pub bodies: Vec<Body>,
    pub sounds: Vec<Meant>,
}

pub fn player(index: usize) -> PlayerId {
    PlayerId(index as u64)
}

pub fn distance_m(a: [f64; 3], b: [f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

impl Model {
    /// Whether a player is in a sound's audience, and within `range_m` of it if it is placed.
    pub fn admits(&self, listener: usize, kind: Kind, source: &Body, range_m: f64) -> bool {
        let ears = &self.bodies[listener];
        let is_ally = source.owner.is_some_and(|owner| self.teams[owner] == self.teams[listener]);
        let is_near =
            source.world == ears.world && distance_m(source.position, ears.position) <= range_m;
        match kind {
            Kind::Marker => source.owner == Some(listener),
            Kind::Radio => is_ally,
            Kind::Hum => is_ally && is_near,
            Kind::Warning => !is_ally && is_near,
            Kind::Keyed | Kind::Unkeyed | Kind::Taunt | Kind::Horn => is_near,
        }
    }
}
