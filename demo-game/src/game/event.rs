//! Everything that can happen. The audio code and the window each make of it what they will.

use cuecast::PlayerId;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Team, Weapon};

/// Something that happened during a tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields say no more than their variants do")]
pub enum Event {
    /// A player's input did something. This happens on their own machine at once, again in each
    /// rollback, and on the server when the input gets there.
    Acted { player: PlayerId, tick: u32, action: Action },
    /// A foot landed. Each machine works this out from what it shows.
    Stepped { player: PlayerId, at: Vec2 },

    /// The arena was reset. This and all that follow happen on the server alone.
    RoundBegan,
    /// The announcer spoke.
    Announced(Announcement),
    /// A player came into play, and drew a rifle.
    Spawned { player: PlayerId },
    /// A player was hurt.
    Hit { victim: PlayerId, by: PlayerId, harm: Harm, at: Vec2 },
    /// A player's shield began to come back.
    Recharging { player: PlayerId },
    /// A player died.
    Killed { victim: PlayerId, by: PlayerId, at: Vec2 },
    /// A grenade struck a wall or the floor.
    Bounced { at: Vec2 },
    /// A grenade went off.
    Exploded { at: Vec2 },
    /// A door began to open or to shut.
    Slid { at: Vec2 },
    /// Somebody got into or out of the jeep.
    DriverChanged,
}

/// What an input can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Draws a weapon.
    Equip(Weapon),
    /// Fires one round.
    Fire(Weapon),
    /// Begins to reload.
    Reload,
    /// Throws a grenade.
    Throw,
    /// Sounds the jeep's horn.
    Honk,
    /// Tells the team something.
    Radio(Callout),
    /// Tries the jeep's door.
    Board,
}

/// What a hit reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Harm {
    /// The shield took it.
    Shield,
    /// It was the last that the shield could take.
    ShieldBroken,
    /// There was no shield left.
    Body,
}

/// What can be said on the team's radio.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Callout {
    /// "Enemy here."
    Enemy,
    /// "Need help."
    Help,
}

/// What the announcer can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Announcement {
    /// The countdown has begun.
    Ready,
    /// It is over, and shots count.
    Fight,
    /// A team has taken the lead.
    Leads(Team),
    /// The round is over, with this winner or as a draw.
    Won(Option<Team>),
}
