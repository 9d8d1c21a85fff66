//! From the server to a client: bit-packed records.
//!
//! Times are seconds on the server's clock when written, and seconds after the datagram's stamp
//! (so mostly negative) when read. A record that replaces an earlier one carries the whole new
//! state, and the one from the newest datagram wins.

mod reader;
#[cfg(test)]
pub(super) mod tests;
mod writer;

use glam::DVec3;
pub use reader::read;
pub use writer::Writer;

use crate::bank::{Audience, Kind, Rules, Trigger};
use crate::fade::Fade;
use crate::hearing::View;
use crate::ledger::Seed;
use crate::level::NameId;
use crate::motion::Motion;
use crate::playhead::Playhead;
use crate::shape::Form;
use crate::signal::{Readings, Signal};
use crate::{Decibels, EmitterId, PlayerId, Pose, Shape, WorldId};

/// The fastest that a playhead runs: the highest pitch at the highest time scale.
const MAX_SPEED: f32 = 16.0 * MAX_TIME_SCALE;
/// The fastest that a game may run.
pub const MAX_TIME_SCALE: f32 = 16.0;

/// Within this distance of the listener on every axis, positions are sent more finely, since a
/// few centimetres there are a noticeable angle.
const NEAR_M: f64 = 8.0;
const NEAR_STEPS_PER_M: f64 = 128.0;
const NEAR_BITS: u32 = 11;
const FAR_STEPS_PER_M: f64 = 16.0;
const ROTATION_STEPS: f32 = 511.0;
const FORWARD_STEPS: f32 = 127.0;
const VELOCITY_STEPS_PER_M_S: f32 = 8.0;
/// 40 dB, the highest volume.
const MAX_GAIN: f32 = 100.0;
const VOLUME_STEPS_PER_DB: f32 = 16.0;

const KINDS: [Kind; 3] = [Kind::Local, Kind::Spatial, Kind::Global];
const AUDIENCES: [Audience; 3] = [Audience::Everyone, Audience::Team, Audience::Enemies];
const TRIGGERS: [Trigger; 3] = [Trigger::Server, Trigger::Owner, Trigger::Each];

/// The records other than sounds and moves, which have shorter tags.
#[derive(Clone, Copy)]
enum Tag {
    End,
    Stop,
    Denied,
    Name,
    Rule,
    TimeScale,
    Ears,
    /// A second tag follows.
    More,
}

const TAGS: [Tag; 8] =
    [Tag::End, Tag::Stop, Tag::Denied, Tag::Name, Tag::Rule, Tag::TimeScale, Tag::Ears, Tag::More];

/// The rarest records.
#[derive(Clone, Copy)]
enum More {
    Shape,
    NoLevel,
    Level,
    Portal,
    Readings,
    Signal,
}

const MORE: [More; 6] =
    [More::Shape, More::NoLevel, More::Level, More::Portal, More::Readings, More::Signal];
const MORE_BITS: u32 = 4;
const FORMS: [Form; 3] = [Form::Line, Form::Area, Form::Volume];

/// What every datagram says about the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preface {
    /// The time between its sends, up to 127.
    pub interval_ms: u8,
    /// Whether it wants the client to report where it is.
    pub wants_reports: bool,
}

/// What follows the header.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    /// About the server.
    pub preface: Preface,
    /// The news.
    pub records: Vec<Record>,
}

/// Where something was at some time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fix {
    /// The time.
    pub at_s: f64,
    /// The position.
    pub position: DVec3,
    /// The low two bits of its count of teleports. Fixes that differ in this do not glide.
    pub jumps: u8,
    /// How it was turned and moving, as far as its cue cares.
    pub motion: Motion,
}

/// The whole state of one sound, for one client.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sound {
    /// Counts the sounds sent to this client, so it says nothing of the others.
    pub id: u64,
    /// The cue's place in the client's bank, or the number that a [`Record::Rule`] gave it.
    pub cue: u32,
    /// What its choices follow from.
    pub seed: Seed,
    /// How far it has got.
    pub playhead: Playhead,
    /// Its volume on top of the cue's.
    pub volume: Decibels,
    /// The cutoff of its own low-pass filter.
    pub lowpass_hz: Option<f32>,
    /// Its latest fade.
    pub fade: Option<Fade>,
    /// Its owner, if a limit counts each owner's sounds apart.
    pub owner: Option<PlayerId>,
    /// The game's rating of how much it matters.
    pub threat: f32,
    /// The number that a [`Record::Name`] gave its emitter.
    pub emitter: Option<u32>,
    /// Where it is, if it is spatial.
    pub fix: Option<Fix>,
    /// How this client hears it.
    pub view: View,
    /// Whether it can be joined part-way.
    pub lasting: bool,
    /// Whether it belongs to a replay.
    pub replayed: bool,
    /// Whether this client asked for it, and so has certainly played it already.
    pub requested: bool,
}

/// Whose ears a client hears through, other than its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ears {
    /// When they were there.
    pub at_s: f64,
    /// Where they were.
    pub pose: Option<Pose>,
    /// Whether they are for a replay. If not, the client is spectating.
    pub replay: bool,
}

/// How far open a portal is, as finely as it is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opening(u8);

impl Opening {
    /// The nearest to a share from 0 to 1. Only 0 is shut.
    pub fn new(share: f32) -> Self {
        Self(((share * 255.0).round() as u8).max(u8::from(share > 0.0)))
    }

    /// From 0 to 1.
    pub fn share(self) -> f32 {
        f32::from(self.0) / 255.0
    }
}

/// News of the level that a client is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenery {
    /// The server has none there.
    NoLevel,
    /// It has one, whose portals are as the level starts them until it says otherwise.
    Level,
    /// A portal of it has been moved.
    Portal(NameId, Opening),
}

/// An emitter as one client is told of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    /// The emitter.
    pub id: EmitterId,
    /// For its owner, the provisional emitter that it adopts.
    pub adopts: Option<EmitterId>,
}

impl Name {
    /// One word for the pair, as unlikely to be another emitter's id as a provisional id is.
    #[inline]
    pub fn key(self) -> u64 {
        self.adopts.map_or(self.id.0, |adopts| crate::hash::combine(adopts.0, self.id.0))
    }
}

/// One piece of news.
#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    /// A sound starts, comes into earshot or changes.
    Sound(Sound),
    /// The sound with this id moves.
    Move(u64, Fix),
    /// A sound ends early, or leaves earshot.
    Stop {
        /// The sound.
        id: u64,
        /// When.
        at_s: f64,
        /// Whether it plays on, though not like this for this client. That sets off no outro.
        is_withdrawn: bool,
    },
    /// The request with this number was refused. The reason stays on the server.
    Denied(u64),
    /// Gives an emitter a short number.
    Name {
        /// The number.
        number: u32,
        /// The emitter.
        name: Name,
    },
    /// Gives a cue a number and says what the server's rules for it are.
    Rule {
        /// The number. A later rule for the same name has a higher one.
        number: u32,
        /// The cue's name.
        name: String,
        /// The rules.
        rules: Rules,
    },
    /// How fast the game runs: 0 while it is paused.
    TimeScale(f32),
    /// The client hears through other ears, or with `None` through its own again.
    Ears(Option<Ears>),
    /// What the sound in the next record covers.
    Shape(Shape),
    /// The signals that a sound's cue reads. It may come ahead of the sound.
    Readings {
        /// The sound.
        id: u64,
        /// When they were taken. The latest win.
        at_s: f64,
        /// The readings.
        readings: Readings,
    },
    /// A signal of the world has been set.
    Signal {
        /// The signal.
        signal: Signal,
        /// When.
        at_s: f64,
        /// To what.
        value: f32,
    },
    /// News of the level.
    Scenery {
        /// Rises with each change of world or level, which outdates all earlier news.
        epoch: u32,
        /// The world that the client's listeners are in.
        world: WorldId,
        /// The news.
        what: Scenery,
    },
}
