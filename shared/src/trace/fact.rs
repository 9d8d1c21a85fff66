//! What a trace file holds besides decisions: who and where everybody is, and how the machine is
//! doing. A writer looks these up as it saves, so they cost an untraced game nothing.

use serde::{Deserialize, Serialize};

use super::FloorPlan;
use crate::bank::{Kind, Trigger};
use crate::{EmitterId, PlayerId, TeamId, WorldId};

/// The newest format of trace file.
pub const FORMAT: u32 = 1;
/// Places are noted this often while they change.
pub const PLACE_INTERVAL_S: f64 = 0.1;
/// Loads and links are noted this often.
pub const LOAD_INTERVAL_S: f64 = 0.5;

/// The first line of a trace file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// Its format.
    pub cuecast_trace: u32,
    /// Whose trace it is.
    pub machine: String,
    /// Whether it comes from a simulation, whose machines all have the same clock.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
}

/// A fact and when it held, on this machine's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// What is so. It comes first, so that a reader can tell the line from a record at a glance.
    #[serde(flatten)]
    pub fact: Fact,
    /// When.
    pub time_s: f64,
}

/// Something that is so, whichever sounds play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "fact")]
pub enum Fact {
    /// What this machine is.
    Role {
        /// Who sits at it.
        player: Option<PlayerId>,
        /// Whether it is a server.
        serves: bool,
    },
    /// What the game calls a player.
    PlayerName {
        /// The player.
        player: PlayerId,
        /// Their name.
        name: String,
    },
    /// What the game calls an emitter, until it gives that id another name.
    EmitterName {
        /// The emitter.
        emitter: EmitterId,
        /// Its name.
        name: String,
    },
    /// How a cue that the records mention is declared.
    Cue {
        /// Its name.
        name: String,
        /// Who hears it, and how.
        kind: Kind,
        /// Beyond this a spatial cue is silent.
        range_m: Option<f32>,
        /// Whose call makes others hear it.
        trigger: Trigger,
    },
    /// A world has been given a level, or with an empty plan has lost it.
    Level {
        /// The world.
        world: WorldId,
        /// What it looks like from above.
        plan: FloorPlan,
    },
    /// A portal has moved, as this machine has it.
    Portal {
        /// Its world.
        world: WorldId,
        /// Its name.
        name: String,
        /// How far open it is, from 0 to 1.
        open: f32,
    },
    /// Where a player hears from.
    Listener {
        /// The player.
        player: PlayerId,
        /// Each of their listeners as x, y, z and yaw in degrees. None once they have left.
        ears: Vec<[f64; 4]>,
        /// Their team.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        team: Option<TeamId>,
        /// Their world.
        world: WorldId,
    },
    /// Where an emitter is on which a long sound has been played.
    Emitter {
        /// The emitter.
        emitter: EmitterId,
        /// Its position, or `None` once it has despawned.
        position: Option<[f64; 3]>,
    },
    /// How busy this machine is. Bytes and records are totals since it started.
    Load {
        /// How many sounds are playing, if a player sits at it.
        voices: Option<usize>,
        /// The payload that it has sent.
        bytes_sent: u64,
        /// The payload that has reached it.
        bytes_received: u64,
        /// The records that were dropped because nobody collected them.
        lost_records: u64,
    },
    /// A connection, as either end sees it.
    Link {
        /// The client.
        player: PlayerId,
        /// Which of that client's connections.
        session: u16,
        /// What the server would stamp on a datagram now, which lines up the two clocks. It may be
        /// out by a multiple of [`STAMP_PERIOD_S`](crate::wire::STAMP_PERIOD_S).
        stamp_s: f64,
        /// The round trip.
        rtt_s: f64,
        /// At the server, the payload that it has sent on this connection.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        bytes_down: Option<u64>,
    },
    /// A recording of this machine's sound begins.
    Recording,
    /// The trace was closed. One that lacks this was cut off.
    End,
}
