//! The plain data that a scenario file becomes. A player is named by its index in `players`.

use std::sync::Arc;

use cuecast::{Level, Signal};
use cuecast_shared::bank::Bank;
use cuecast_shared::{CueId, Pose, TeamId, WorldId};

use super::Track;
use crate::Network;

/// A match to simulate.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The cues, with their samples.
    pub bank: Bank,
    /// The level of the world `main`.
    pub level: Option<Level>,
    /// How long it runs, from time 0.
    pub duration_s: f64,
    /// Decides everything that is random. The default is 0.
    pub seed: u64,
    /// The player who hosts a listen server. Without one the server is dedicated.
    pub host: Option<usize>,
    /// Whether clients render for headphones.
    pub hrtf: bool,
    /// Every link but the host's.
    pub network: Network,
    /// Those that the file declares, in its order, then those of its recording, by name.
    pub players: Vec<Player>,
    /// The emitters that exist at time 0, besides the players' own.
    pub emitters: Vec<Emitter>,
    /// In order of time and then of the file, with repeats expanded. None is after `duration_s`.
    pub steps: Vec<Step>,
    /// What makes the scenario a test.
    pub expectations: Vec<Expectation>,
}

impl Plan {
    /// The longest run: three hours, which keeps each player's WAV under that format's 4 GiB.
    pub const MAX_DURATION_S: f64 = 10_800.0;
    /// The most players, which is as many as a server takes.
    pub const MAX_PLAYERS: usize = 1024;
    /// The most steps that can run, counting repeats and recorded events.
    pub const MAX_STEPS: usize = 2_000_000;
}

/// Where something is, and which way it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// In metres.
    pub position: [f64; 3],
    /// Forward is `(-sin yaw, 0, -cos yaw)`.
    pub yaw_degrees: f64,
}

impl From<Placement> for Pose {
    fn from(placement: Placement) -> Self {
        Self::at(placement.position).with_yaw_deg((placement.yaw_degrees % 360.0) as f32)
    }
}

/// A client, its listener, and an emitter of the same name that it owns.
///
/// With neither a placement nor a track it is in the lobby, and has no listener and no emitter.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// Safe as a file's name, and unlike any other player's even when case is ignored.
    pub name: Arc<str>,
    /// Where a declared player starts.
    pub placement: Option<Placement>,
    /// Where a recorded player is at each time.
    pub track: Option<Track>,
    /// Its team. Teams are numbered as the scenario first mentions them.
    pub team: Option<TeamId>,
    /// Its world. `main` is world 0, where everything is unless it says otherwise.
    pub world: WorldId,
    /// When it connects. Without a time it is connected and settled before time 0.
    pub join_s: Option<f64>,
    /// When it disconnects, which is after it joins.
    pub leave_s: Option<f64>,
    /// The language of its speech.
    pub language: String,
}

/// A thing that makes sound.
#[derive(Clone, Debug, PartialEq)]
pub struct Emitter {
    /// What steps call it.
    pub name: Arc<str>,
    /// Where it starts.
    pub placement: Placement,
    /// The player who owns it.
    pub owner: Option<usize>,
    /// Its points, and their offsets.
    pub points: Vec<(String, [f64; 3])>,
}

/// Something that happens.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// When.
    pub at_s: f64,
    /// What.
    pub action: Action,
}

/// What a [`Step`] does.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Plays a cue.
    Play(Call),
    /// Stops a cue.
    Stop(Call),
    /// Moves an emitter, and its player's listener if it is a player's own.
    Move {
        /// Its name.
        emitter: Arc<str>,
        /// Where it ends up.
        position: [f64; 3],
        /// How long its straight line takes, which is above 0. Without a time it teleports.
        over_s: Option<f64>,
    },
    /// Makes an emitter, under a name that is not in use at that time.
    Spawn(Emitter),
    /// Removes an emitter.
    Despawn {
        /// Its name.
        emitter: Arc<str>,
    },
    /// Changes an emitter's owner.
    Give {
        /// Its name.
        emitter: Arc<str>,
        /// The new owner.
        to: usize,
    },
    /// Has the server open or shut a portal.
    Open {
        /// Its name.
        portal: Arc<str>,
        /// How far, from 0 to 1.
        value: f32,
    },
    /// Sets a signal.
    Set(Arc<Setting>, f32),
    /// Halts a player's game loop, but not its audio thread.
    Stall {
        /// Whose.
        player: usize,
        /// For how long.
        over_s: f64,
    },
}

/// A call to play or stop a cue, which the same code makes on one or more machines.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// A cue in the bank.
    pub cue: CueId,
    /// What it is played on.
    pub target: Target,
    /// The machines that make the call: at least one, and none twice.
    pub by: Arc<[Caller]>,
    /// Calls with the same key are one sound.
    pub key: Option<u64>,
    /// For a recorded event on a player: where to put that player before making the call.
    pub place: Option<[f64; 3]>,
    /// What few calls have.
    pub extras: Option<Arc<Extras>>,
}

/// The rarer parts of a [`Call`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// The point of its emitter that it is on.
    pub point: Option<String>,
    /// Signals for this play alone.
    pub with: Vec<(Signal, f32)>,
    /// The far end of its path.
    pub towards: Option<[f64; 3]>,
    /// How long it fades.
    pub fade_s: f32,
}

/// Which signal a step sets, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The signal.
    pub signal: Signal,
    /// Its emitter, unless it is the world's.
    pub emitter: Option<Arc<str>>,
    /// The point of that emitter.
    pub point: Option<String>,
    /// The machines that set it.
    pub by: Arc<[Caller]>,
    /// If it moves there in a straight line: the value that it ends at, and how long that takes.
    pub ramp: Option<(f32, f64)>,
}

/// What a [`Call`] plays its cue on.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Nothing, which only a flat cue allows.
    None,
    /// The emitter of this name. It may be gone by then, or not there yet: a scenario can test
    /// that such a call is refused.
    Emitter(Arc<str>),
    /// A point, which only a spatial cue allows.
    Position([f64; 3]),
}

/// A machine whose code makes a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The server.
    Server,
    /// A player's client.
    Player(usize),
}

/// How often a player should hear a cue.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    /// Who listens.
    pub player: usize,
    /// A cue in the bank.
    pub cue: CueId,
    /// How many times.
    pub count: u64,
    /// The `as` key: how it should be heard, if that matters.
    pub presentation: Option<Presentation>,
    /// Its line in the scenario file.
    pub line: usize,
}

/// How a sound reaches a listener.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Presentation {
    /// From a place.
    Spatial,
    /// From no place.
    Flat,
}
