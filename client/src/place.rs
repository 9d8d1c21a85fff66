//! Where a sound is: where the game has its emitter if that can be trusted, else where the server
//! last said.

use cuecast_shared::motion::Motion;
use cuecast_shared::stage::{EmitterKey, Spawned, Stage};
use cuecast_shared::wire::down::Fix;
use cuecast_shared::{EmitterId, Shape};
use glam::DVec3;

use crate::track::{Glide, Track};

/// The game's pose and the server's agree if they are this close.
const AGREEMENT_M: f64 = 2.0;
/// A pose that the game has not refreshed for this long may be of something out of its sight.
const FRESH_S: f64 = 0.5;
/// Two times this close may have been in either order.
const CLOCK_ERROR_S: f64 = 0.05;

impl Glide for Fix {
    fn towards(self, next: Self, share: f64) -> Self {
        let share = if self.jumps == next.jumps { share } else { 0.0 };
        let motion = self.motion.lerp(next.motion, share as f32);
        Self { position: self.position.lerp(next.position, share), motion, ..self }
    }
}

/// What locating a sound needs to know.
#[derive(Clone, Copy)]
pub struct Moment {
    pub now_s: f64,
    /// When the sound really began, on our clock.
    pub began_s: f64,
    /// The server's time whose positions are heard now.
    pub track_s: f64,
    pub glide_s: f64,
    /// Whether the sound lasts long enough for its emitter to come into the game's sight. If not,
    /// an emitter that turns up later under that id is a stranger.
    pub is_loop: bool,
    /// Whether its cue has a use for [`Place::motion`], which is otherwise left to go stale.
    pub needs_motion: bool,
}

/// The position of one spatial sound.
pub struct Place {
    pub position: DVec3,
    pub motion: Motion,
    /// What it covers round that position.
    pub shape: Option<Shape>,
    /// Whether it stays where it set out from.
    pub is_fixed: bool,
    /// What the server has said, unless the sound is this machine's alone.
    track: Option<Track<Fix>>,
    track_jumps: u8,
    emitter: Option<EmitterId>,
    /// The game's emitter that it is following, and that emitter's count of teleports.
    bound: Option<(EmitterKey, u8)>,
}

impl Place {
    /// For a sound that the game played here.
    pub fn local(position: DVec3, emitter: Option<(EmitterKey, &Spawned)>, now_s: f64) -> Self {
        let bound = emitter.map(|(key, emitter)| (key, emitter.jumps));
        Self {
            position,
            motion: emitter.map(|(_, emitter)| emitter.motion(now_s)).unwrap_or_default(),
            shape: None,
            is_fixed: false,
            track: None,
            track_jumps: 0,
            emitter: None,
            bound,
        }
    }

    /// For a sound that the server sent.
    pub fn remote(fix: Fix, emitter: Option<EmitterId>) -> Self {
        let track = Some(Track::new(fix.at_s, fix));
        Self {
            position: fix.position,
            motion: fix.motion,
            shape: None,
            is_fixed: false,
            track,
            track_jumps: fix.jumps,
            emitter,
            bound: None,
        }
    }

    /// Takes over from a prediction, and keeps following the emitter that it followed.
    pub fn succeed(&mut self, predicted: &Self) {
        self.bound = predicted.bound;
    }

    /// Puts it where its path passes a listener, and gives how far along that is. `None` if the
    /// path ends before it gets there, or starts beyond.
    pub fn pass(&mut self, ear: DVec3) -> Option<f64> {
        let Some(shape) = self.shape.take() else { return Some(0.0) };
        let (forward, length_m) = shape.parts().1.last()?.normalize_and_length();
        let along_m = (ear - self.position).dot(forward);
        self.position += forward * along_m;
        self.motion = Motion { forward: Some(forward.as_vec3()), ..Motion::default() };
        (0.0..length_m).contains(&along_m).then_some(along_m)
    }

    pub fn handle_fix(&mut self, fix: Fix) {
        if let Some(track) = &mut self.track {
            track.insert(fix.at_s, fix);
        }
    }

    /// Brings the position up to date. True if it got there by teleport.
    #[inline]
    pub fn update(&mut self, stage: &Stage, moment: Moment) -> bool {
        if self.is_fixed {
            return false;
        }
        let mut teleport = false;
        if let Some(track) = &mut self.track {
            let fix = track.advance(moment.track_s, moment.glide_s);
            teleport = std::mem::replace(&mut self.track_jumps, fix.jumps) != fix.jumps;
            (self.position, self.motion) = (fix.position, fix.motion);
            self.rebind(stage, moment);
        }
        if let Some((key, jumps)) = &mut self.bound
            && let Some(emitter) = stage.emitter(*key)
        {
            teleport = std::mem::replace(jumps, emitter.jumps) != emitter.jumps;
            self.position = emitter.position();
            if moment.needs_motion {
                self.motion = emitter.motion(moment.now_s);
            }
        }
        teleport
    }

    fn rebind(&mut self, stage: &Stage, moment: Moment) {
        let agrees = |emitter: &Spawned| emitter.position().distance(self.position) <= AGREEMENT_M;
        let is_fresh = |emitter: &Spawned| moment.now_s - emitter.placed_at_s <= FRESH_S;
        let still_holds = |&(key, _): &(EmitterKey, u8)| {
            stage.emitter(key).is_some_and(|emitter| is_fresh(emitter) || agrees(emitter))
        };
        // An emitter that has spawned or teleported since the sound began may be a stranger with
        // the same id, or the same player in their next life.
        let is_the_source = |(_, emitter): &(EmitterKey, &Spawned)| {
            agrees(emitter)
                || is_fresh(emitter) && emitter.jumped_at_s < moment.began_s - CLOCK_ERROR_S
        };
        self.bound = self.bound.filter(still_holds).or_else(|| {
            let (key, emitter) = stage.find(self.emitter?).filter(is_the_source)?;
            Some((key, emitter.jumps))
        });
        self.emitter.take_if(|_| !moment.is_loop);
    }
}
