//! What the two ends say. Each message is a line of JSON: an object whose one key is its name.
//!
//! `docs/authority-protocol.md` describes every field. A command with an unknown field is refused, so that
//! a misspelt audience cannot reach everybody. Unknown events and their fields are ignored.

// The manual is the reference, and most fields are the arguments of the `Cuecast` method named.
#![allow(missing_docs)]

use cuecast_shared::hearing::Bleed;
use cuecast_shared::level::NameId;
use cuecast_shared::playhead::Change;
use cuecast_shared::shape::{Form, ShapeError};
use cuecast_shared::signal::{Signal, SignalValue};
use cuecast_shared::{EmitterId, PlayerId, ScopeId, TeamId, WorldId};
use serde::{Deserialize, Serialize};

use super::Fault;

/// From the authority.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    Spawn {
        emitter: EmitterId,
        pose: Pose,
        owner: Option<PlayerId>,
        #[serde(default)]
        world: WorldId,
        adopting: Option<u64>,
    },
    Despawn {
        emitter: EmitterId,
    },
    MoveEmitter {
        emitter: EmitterId,
        pose: Pose,
    },
    TeleportEmitter {
        emitter: EmitterId,
        pose: Pose,
    },
    SetOwner {
        emitter: EmitterId,
        owner: Option<PlayerId>,
    },
    SetEmitterWorld {
        emitter: EmitterId,
        world: WorldId,
    },
    SetShape {
        emitter: EmitterId,
        shape: Option<Shape>,
    },
    SetPoint {
        emitter: EmitterId,
        name: String,
        offset: Pose,
    },
    SetSignal {
        emitter: Option<EmitterId>,
        point: Option<String>,
        signal: Signal,
        value: SignalValue,
    },

    SetListeners {
        player: PlayerId,
        poses: Vec<Pose>,
    },
    SetTeam {
        player: PlayerId,
        team: Option<TeamId>,
    },
    SetPlayerWorld {
        player: PlayerId,
        world: WorldId,
    },
    Follow {
        player: PlayerId,
        followed: Option<PlayerId>,
    },
    Hide {
        player: PlayerId,
        #[serde(default)]
        except_from: Vec<PlayerId>,
    },
    Reveal {
        player: PlayerId,
    },
    SetBudget {
        player: PlayerId,
        bytes_per_second: u32,
    },
    StartReplay {
        player: PlayerId,
        subject: PlayerId,
        length_s: f64,
    },
    StopReplay {
        player: PlayerId,
    },
    Kick {
        player: PlayerId,
    },
    RemovePlayer {
        player: PlayerId,
    },

    Play(Call),
    Stop(Call),
    Change {
        call: Call,
        to: Change,
    },
    AskPlaying {
        call: Call,
        question: u64,
    },
    EndScope {
        scope: ScopeId,
    },
    SetTimeScale {
        scale: f32,
    },
    SetBleed {
        from: WorldId,
        to: WorldId,
        bleed: Option<Bleed>,
    },

    SetLevel {
        level: String,
        #[serde(default)]
        world: WorldId,
    },
    ClearLevel {
        #[serde(default)]
        world: WorldId,
    },
    OpenPortal {
        portal: String,
        open: f32,
        #[serde(default)]
        world: WorldId,
    },
}

/// A place, with or without an orientation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "a pose is [x, y, z], or a `position` with either a `yaw` or a `rotation`")]
pub enum Pose {
    At([f64; 3]),
    Turned { position: [f64; 3], yaw: f32 },
    Rotated { position: [f64; 3], rotation: [f32; 4] },
}

#[doc(hidden)]
impl From<cuecast_shared::Pose> for Pose {
    fn from(pose: cuecast_shared::Pose) -> Self {
        match (pose.position(), pose.rotation()) {
            (position, [0.0, 0.0, 0.0, 1.0]) => Self::At(position),
            (position, rotation) => Self::Rotated { position, rotation },
        }
    }
}

#[doc(hidden)]
impl From<Pose> for cuecast_shared::Pose {
    fn from(pose: Pose) -> Self {
        match pose {
            Pose::At(position) => Self::at(position),
            Pose::Turned { position, yaw } => Self::at(position).with_yaw_deg(yaw),
            Pose::Rotated { position, rotation } => Self::at(position).with_rotation(rotation),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub form: Form,
    pub points: Vec<[f64; 3]>,
    pub room: Option<Room>,
}

/// A Rust game's shape has kept only the id of its room's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a room is given by its name")]
pub enum Room {
    Name(String),
    Id(u64),
}

#[doc(hidden)]
impl From<cuecast_shared::Shape> for Shape {
    fn from(shape: cuecast_shared::Shape) -> Self {
        let (form, points, room) = shape.parts();
        let points = points.iter().map(|point| point.to_array()).collect();
        Self { form, points, room: room.map(|room| Room::Id(room.0)) }
    }
}

#[doc(hidden)]
impl TryFrom<Shape> for cuecast_shared::Shape {
    type Error = ShapeError;

    fn try_from(Shape { form, points, room }: Shape) -> Result<Self, ShapeError> {
        let room = room.map(|room| match room {
            Room::Name(name) => NameId::of(&name),
            Room::Id(id) => NameId(id),
        });
        Self::new(form, points.into_iter().map(Into::into), room)
    }
}

/// A cue and its circumstances. Its numbers are not `Option`s because JSON writes NaN as `null`,
/// which must be refused and not pass for a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Call {
    pub cue: String,
    pub at: Option<[f64; 3]>,
    pub on: Option<EmitterId>,
    pub point: Option<String>,
    pub towards: Option<[f64; 3]>,
    pub with: Vec<(Signal, SignalValue)>,
    pub world: Option<WorldId>,
    pub by: Option<PlayerId>,
    pub to_team: Option<TeamId>,
    pub to_players: Option<Vec<PlayerId>>,
    pub except: Option<Vec<PlayerId>>,
    pub key: Option<u64>,
    pub scope: Option<ScopeId>,
    pub tied: bool,
    pub volume_db: f32,
    pub pitch: f32,
    pub lowpass_hz: Option<f32>,
    pub fade_s: f32,
    pub threat: f32,
}

impl Default for Call {
    fn default() -> Self {
        Self {
            cue: String::new(),
            at: None,
            on: None,
            point: None,
            towards: None,
            with: Vec::new(),
            world: None,
            by: None,
            to_team: None,
            to_players: None,
            except: None,
            key: None,
            scope: None,
            tied: false,
            volume_db: 0.0,
            pitch: 1.0,
            lowpass_hz: None,
            fade_s: 0.0,
            threat: 1.0,
        }
    }
}

/// From the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Attached {
        players: Vec<PlayerId>,
    },
    Joined {
        player: PlayerId,
    },
    Left {
        player: PlayerId,
    },
    BankDiffers {
        player: PlayerId,
    },
    Refused {
        command: String,
        cue: Option<String>,
        reason: String,
        message: String,
    },
    Playing {
        question: u64,
        position_s: Option<f64>,
        length_s: Option<f64>,
        pitch: Option<f32>,
        is_paused: Option<bool>,
    },
    Closing {
        reason: Closing,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closing {
    Replaced,
    ShutDown,
}

#[doc(hidden)]
impl From<Closing> for Fault {
    fn from(closing: Closing) -> Self {
        match closing {
            Closing::Replaced => Self::Replaced,
            Closing::ShutDown => Self::ShutDown,
        }
    }
}
