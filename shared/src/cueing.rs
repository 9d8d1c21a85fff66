//! What a client tells playback: which cues sound here, when and where.

use std::sync::Arc;

use glam::DVec3;

use crate::bank::Cue;
use crate::ledger::Seed;
use crate::level::FixtureId;
use crate::motion::Motion;
use crate::signal::Readings;
use crate::stage::MAX_LISTENERS;
use crate::{EmitterId, PlayId, PlayerId, Pose, Shape, WorldId};

/// What may change while a cue sounds, on top of what the cue itself sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    /// The factor on its samples.
    pub gain: f32,
    /// When it gets to that gain, on the caller's clock. A time that has passed means at once.
    pub settles_at_s: f64,
    /// The factor on its speed.
    pub speed: f32,
    /// The low-pass cutoff that the play or its surroundings impose, which may be infinite.
    pub cutoff_hz: f32,
}

/// Whose a sound is, for limits that count each owner's sounds apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// A player's, on whichever emitter.
    Player(PlayerId),
    /// That of an emitter which belongs to no player.
    Emitter(EmitterId),
}

/// A play that has not been stopped, whether or not it can be heard.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    /// The play.
    pub play: PlayId,
    /// Its cue.
    pub cue: &'a Cue,
    /// What its choices follow from.
    pub seed: Seed,
    /// Whether it is heard as its owner hears it.
    pub as_owner: bool,
    /// How far it has got, as a playhead counts.
    pub offset_s: f64,
    /// Whether it is held, by itself or with the game.
    pub is_paused: bool,
}

/// A cue that starts to sound.
#[derive(Clone, Debug)]
pub struct Entrance {
    /// The cue.
    pub cue: Arc<Cue>,
    /// What its choices follow from.
    pub seed: Seed,
    /// Whether it is heard as its owner hears it.
    pub as_owner: bool,
    /// Whose it is.
    pub owner: Option<Owner>,
    /// When it sounds, on the caller's clock.
    pub at_s: f64,
    /// How far in it starts, as a playhead counts.
    pub offset_s: f64,
    /// Its gain, speed and cutoff.
    pub levels: Levels,
    /// The gain that it sets out from, if it comes in part-way through a fade.
    pub first_gain: f32,
    /// How long it takes to rise from its first sample.
    pub fade_in_s: f32,
    /// The game's rating of how much it matters.
    pub threat: f32,
    /// Where it is, unless it is flat.
    pub position: Option<DVec3>,
    /// Which way it faces if the cue has a cone, and its velocity relative to the listener if the
    /// cue has Doppler.
    pub motion: Motion,
    /// The place in [`Listeners`] of the one that its position is for.
    pub ear: u8,
    /// What it covers round that position.
    pub shape: Option<Shape>,
    /// Whether it has bled in from another world, and so knows nothing of this one's level.
    pub is_foreign: bool,
    /// The signals that its cue reads.
    pub readings: Readings,
}

/// Each live listener, then the one of a replay.
///
/// A mixer has one listener. A position that is for any other has been moved so that it stands to
/// the mixer's as it really stands to its own.
pub type Listeners = [Option<Pose>; MAX_LISTENERS + 1];

/// One instruction to playback.
#[derive(Clone, Debug)]
pub enum Cueing {
    /// A play starts to sound. It may do so again after it has been cut. The box keeps moves,
    /// which are far more common, cheap to copy.
    Enter(PlayId, Box<Entrance>),
    /// Its gain, speed or cutoff changes.
    Adjust(PlayId, Levels),
    /// It moves, turns or changes velocity.
    Move {
        /// The play.
        play: PlayId,
        /// Where to.
        position: DVec3,
        /// As in [`Entrance::motion`].
        motion: Motion,
        /// As in [`Entrance::ear`].
        ear: u8,
        /// Whether it jumps there.
        teleport: bool,
    },
    /// It fades out early.
    Cut {
        /// The play.
        play: PlayId,
        /// When, on the caller's clock.
        at_s: f64,
        /// Over how long.
        fade_s: f32,
        /// Whether it has been stopped, and not merely paused or left behind.
        is_stop: bool,
    },
    /// The signals that its cue reads change.
    Signals(PlayId, Box<Readings>),
    /// It has run its course, and will not be mentioned again.
    Done(PlayId),
    /// The listener moves, appears or goes.
    Listener(Option<Pose>),
    /// There are several listeners, or with `None` the mixer's is the only one again.
    Listeners(Option<Box<Listeners>>),
    /// The listeners are now in this world.
    World(WorldId),
    /// A portal is open by this share, or with `None` is as its level starts it.
    Portal(FixtureId, Option<f32>),
}
