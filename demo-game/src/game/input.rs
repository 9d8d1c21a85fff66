//! What a player wants during one tick.

use cuecast::PlayerId;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Callout, Weapon};

/// The state of the controls. The default stands still.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Input {
    /// Its number, which the player's machine fills in. It is the key of any sound that it causes.
    pub tick: u32,
    /// The server's tick that was on screen, so that shots are judged by what the player saw.
    pub seen_tick: u32,
    /// Which way to walk or drive.
    pub travel: Vec2,
    /// From the player to the crosshair.
    pub aim: Vec2,
    /// The trigger is held.
    pub fire: bool,
    /// Throws a grenade, or in the jeep sounds the horn.
    pub throw: bool,
    /// Reloads.
    pub reload: bool,
    /// Gets into or out of the jeep.
    pub board: bool,
    /// The weapon to draw.
    pub weapon: Option<Weapon>,
    /// What to tell the team.
    pub radio: Option<Callout>,
    /// Whose ears to listen through, if not the player's own.
    pub ears: Option<PlayerId>,
}

impl Input {
    /// The same, held to what the controls can give.
    pub fn limited(self) -> Self {
        let limit = |it: Vec2, length: f32| {
            if it.length().is_finite() { it.clamp_length_max(length) } else { Vec2::ZERO }
        };
        Self { travel: limit(self.travel, 1.0), aim: limit(self.aim, 100.0), ..self }
    }
}
