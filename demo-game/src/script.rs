//! What the players do and when. It says nothing of who should hear it.
//!
//! Everybody faces -Z throughout, so +X is on their right.

use std::fmt;

use cuecast::{PlayerId, Pose};

/// Game ticks a second.
pub const TICK_HZ: u32 = 60;
/// The length of the scene.
pub const LENGTH_S: f64 = 17.0;
/// Where the generator stands: just left of the host's path.
pub const GENERATOR_AT: [f64; 3] = [-2.5, 0.0, -19.0];

/// When Red draws a weapon after respawning, beside Blue and far from the host at the origin.
pub const EQUIP_S: f64 = 4.2;
/// When Red throws a grenade, beside Blue and far from the host.
pub const FAR_THROW_S: f64 = 5.3;
/// When Blue throws a grenade, to the left of both the host and Red.
pub const NEAR_THROW_S: f64 = 12.9;

const RESPAWN_S: f64 = 2.2;
const RUN_FROM_S: f64 = 6.3;
const RUN_UNTIL_S: f64 = 12.4;
const RUN_M_PER_S: f64 = 7.0;
const STRIDE_TICKS: u64 = 19;

/// One of the three players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Player {
    /// Runs the listen server, and starts at the world origin.
    Host,
    /// A bot who respawns at the far end of the level.
    Red,
    /// A bot who stands 6 m to the left of Red's spawn point.
    Blue,
}

impl Player {
    /// Everybody, the host first.
    pub const ALL: [Self; 3] = [Self::Host, Self::Red, Self::Blue];

    /// Their id on every machine.
    pub fn id(self) -> PlayerId {
        PlayerId(self as u64)
    }

    /// Where they are at a tick.
    pub fn pose(self, tick: u64) -> Pose {
        let run_s = seconds(tick).clamp(RUN_FROM_S, RUN_UNTIL_S) - RUN_FROM_S;
        Pose::at(match self {
            Self::Host => [0.0, 0.0, -RUN_M_PER_S * run_s],
            Self::Red if tick < tick_at(RESPAWN_S) => [30.0, 0.0, -80.0],
            Self::Red => [2.0, 0.0, -45.0],
            Self::Blue => [-4.0, 0.0, -45.0],
        })
    }

    /// Whether one of their feet lands at a tick.
    pub fn steps(self, tick: u64) -> bool {
        let is_running = (tick_at(RUN_FROM_S)..tick_at(RUN_UNTIL_S)).contains(&tick);
        self == Self::Host && is_running && tick.is_multiple_of(STRIDE_TICKS)
    }
}

impl fmt::Display for Player {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Host => "Host",
            Self::Red => "Red",
            Self::Blue => "Blue",
        })
    }
}

/// Something that happens in the game.
#[derive(Clone, Copy, Debug)]
pub enum Act {
    /// The server starts the round.
    StartRound,
    /// The server brings a player back.
    Respawn(Player),
    /// A player draws their rifle.
    Equip(Player),
    /// A player fires this many rounds.
    Burst(Player, u64),
    /// A player throws a grenade, which comes to rest at this point.
    Throw(Player, [f64; 3]),
}

/// One moment of the scene.
#[derive(Clone, Copy, Debug)]
pub struct Beat {
    /// When, from the start of the scene.
    pub at_s: f64,
    /// What happens, unless this is only a remark.
    pub act: Option<Act>,
    /// What the narrator says.
    pub narration: &'static str,
}

const fn beat(at_s: f64, act: Act, narration: &'static str) -> Beat {
    Beat { at_s, act: Some(act), narration }
}

const fn remark(at_s: f64, narration: &'static str) -> Beat {
    Beat { at_s, act: None, narration }
}

/// The scene, in order.
pub const BEATS: [Beat; 11] = [
    beat(0.0, Act::StartRound, "The round starts. Host stands at the world origin."),
    beat(RESPAWN_S, Act::Respawn(Player::Red), "Red respawns 45 m away, beside Blue..."),
    beat(
        EQUIP_S,
        Act::Equip(Player::Red),
        "...and draws a rifle. Bug 1 would play it at the origin.",
    ),
    beat(
        FAR_THROW_S,
        Act::Throw(Player::Red, [10.0, 0.0, -56.0]),
        "Red throws a grenade. Bug 2 would play it in Host's head, and not to Blue.",
    ),
    remark(RUN_FROM_S, "Host runs towards them."),
    remark(8.2, "Host passes a generator on the left."),
    beat(9.6, Act::Burst(Player::Blue, 5), "Blue fires a burst, without waiting for the server."),
    beat(10.5, Act::Burst(Player::Host, 4), "Host fires back."),
    beat(11.2, Act::Burst(Player::Red, 3), "Red joins in."),
    beat(
        NEAR_THROW_S,
        Act::Throw(Player::Blue, [9.0, 0.0, -52.0]),
        "Blue throws a grenade from Host's left.",
    ),
    remark(NEAR_THROW_S + 1.0, "It bounces away to the right."),
];

/// The tick nearest to a time.
pub fn tick_at(seconds: f64) -> u64 {
    (seconds * f64::from(TICK_HZ)).round() as u64
}

/// The time of a tick.
pub fn seconds(tick: u64) -> f64 {
    tick as f64 / f64::from(TICK_HZ)
}
