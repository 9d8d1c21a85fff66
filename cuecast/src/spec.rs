//! Declaring a cue in code, as a bank file would.

use std::marker::PhantomData;

use cuecast_shared::bank::{Audience, Cone, Cue, Group, Limit, Trigger};
use cuecast_shared::{Decibels, Falloff, Rolloff};

use crate::cue::{CueKind, Global, Local, SharedKind, Spatial};
use crate::{Error, Sound};

/// A cue for [`Bank::add`](crate::Bank::add). Each method sets the bank key of the same name.
/// Graphs and signals are written as a bank is: see [`Bank::parse`](crate::Bank::parse).
#[derive(Clone, Debug)]
#[must_use]
pub struct CueSpec<K> {
    cue: Cue,
    sounds: Vec<Sound>,
    owner_sounds: Vec<Sound>,
    kind: PhantomData<K>,
}

impl CueSpec<Local> {
    /// A cue that only its owner hears, flat.
    pub fn local(sound: Sound) -> Self {
        Self::new(sound)
    }
}

impl CueSpec<Global> {
    /// A cue that its audience hears anywhere, flat.
    pub fn global(sound: Sound) -> Self {
        Self::new(sound)
    }
}

impl CueSpec<Spatial> {
    /// A cue that its audience hears from a place: at full volume within 4 m, and not beyond 44 m.
    pub fn spatial(sound: Sound) -> Self {
        Self::new(sound)
    }

    /// Adds a first-person sound, which the owner hears flat in place of the others.
    pub fn owner_sound(mut self, sound: Sound) -> Self {
        self.owner_sounds.push(sound);
        self
    }

    /// Makes it full volume within `min_distance_m`, and silent from `max_distance_m`.
    pub fn attenuation(
        mut self,
        rolloff: Rolloff,
        min_distance_m: f32,
        max_distance_m: f32,
    ) -> Self {
        self.cue.attenuation =
            Falloff { rolloff, min_distance_m, max_distance_m, ..Default::default() };
        self
    }

    /// Makes it quieter away from its emitter's forward. Played at a point, it has no cone.
    pub fn cone(mut self, cone: Cone) -> Self {
        self.cue.radiation.cone = Some(cone);
        self
    }

    /// Makes it quieter away from the listener's forward.
    pub fn focus(mut self, cone: Cone) -> Self {
        self.cue.radiation.focus = Some(cone);
        self
    }

    /// Shifts its pitch as it comes and goes: from 0 to 10, where 1 is as in air.
    pub fn doppler(mut self, strength: f32) -> Self {
        self.cue.radiation.doppler = strength;
        self
    }

    /// Makes its treble fade with distance.
    pub fn air_absorption(mut self) -> Self {
        self.cue.radiation.air_absorption = true;
        self
    }

    /// Makes it arrive only after its distance at the speed of sound.
    pub fn travel(mut self) -> Self {
        self.cue.radiation.travel = true;
        self
    }

    /// Gives it a radius, so that it surrounds a listener who comes near.
    pub fn spread(mut self, radius_m: f32) -> Self {
        self.cue.radiation.spread_m = radius_m;
        self
    }

    /// Says whether a level's walls and rooms stand in its way. By default they do.
    pub fn occlusion(mut self, applies: bool) -> Self {
        self.cue.occlusion = applies;
        self
    }

    /// Makes the level's surfaces and reflectors echo it. It is for loud one-shots.
    pub fn reflections(mut self) -> Self {
        self.cue.reflections = true;
        self
    }

    /// Tells others its position only to a grid of this many metres, and not whose it is.
    pub fn concealed(mut self, grid_m: f32) -> Self {
        self.cue.concealed = Some(grid_m);
        self
    }
}

impl<K: SharedKind> CueSpec<K> {
    /// Says who may hear it, relative to its owner. The default is everyone.
    pub fn audience(mut self, audience: Audience) -> Self {
        self.cue.audience = audience;
        self
    }

    /// Says whose call makes others hear it. The default is the server's.
    pub fn trigger(mut self, trigger: Trigger) -> Self {
        self.cue.trigger = trigger;
        self
    }

    /// Limits owner-triggered plays a second, for each client. The default is 20.
    pub fn max_rate(mut self, per_second: f32) -> Self {
        self.cue.max_rate = per_second;
        self
    }
}

impl<K: CueKind> CueSpec<K> {
    fn new(sound: Sound) -> Self {
        let cue = Cue::new("", K::KIND, Vec::new());
        Self { cue, sounds: vec![sound], owner_sounds: Vec::new(), kind: PhantomData }
    }

    /// Adds another take. One is picked for each play, and everybody hears the same.
    pub fn sound(mut self, sound: Sound) -> Self {
        self.sounds.push(sound);
        self
    }

    /// Makes it repeat until it is stopped.
    pub fn looped(mut self) -> Self {
        self.cue.looped = true;
        self
    }

    /// Sets its level, from -120 to 40 dB.
    pub fn volume_db(mut self, db: f32) -> Self {
        self.cue.volume = Decibels(db);
        self
    }

    /// Makes each play pick a speed between these two, where 1 is as recorded.
    pub fn pitch(mut self, lowest: f32, highest: f32) -> Self {
        self.cue.pitch = [lowest, highest];
        self
    }

    /// Dulls it above a cutoff.
    pub fn lowpass_hz(mut self, cutoff_hz: f32) -> Self {
        self.cue.lowpass_hz = Some(cutoff_hz);
        self
    }

    /// Puts it under a volume control. The default is effects.
    pub fn group(mut self, group: Group) -> Self {
        self.cue.group = group;
        self
    }

    /// Makes it feed another group too, such as a reverb, at a level from -120 to 40 dB.
    pub fn send(mut self, group: Group, db: f32) -> Self {
        self.cue.sends.push((group, db));
        self
    }

    /// Scales the level's reverb for it, from 0 to 4. The default is 1 if it is spatial, else 0.
    pub fn reverb(mut self, factor: f32) -> Self {
        self.cue.reverb = Some(factor);
        self
    }

    /// Limits how many copies play at once on each client, in all or for each owner.
    pub fn limit(mut self, limit: Limit) -> Self {
        self.cue.limit = Some(limit);
        self
    }

    /// Weighs it against other cues when bytes or voices run short. The default is 1.
    pub fn priority(mut self, priority: f32) -> Self {
        self.cue.priority = priority;
        self
    }

    /// Says whether those who follow a player hear it when that player does. By default they do.
    pub fn spectators(mut self, hear_it: bool) -> Self {
        self.cue.spectators = hear_it;
        self
    }

    /// Says whether it slows and pauses with the game. By default all but menus and music do.
    pub fn game_time(mut self, follows: bool) -> Self {
        self.cue.game_time = Some(follows);
        self
    }

    pub(crate) fn compile(self, name: &str) -> Result<Cue, Error> {
        let mut cue = Cue { name: name.to_owned(), ..self.cue };
        let is_feed = matches!(&self.sounds[..], [only] if only.is_feed());
        let mut takes = |sounds: Vec<Sound>| -> Result<_, Error> {
            sounds.into_iter().map(|sound| sound.into_take_of(&mut cue)).collect()
        };
        let owner_sounds = takes(self.owner_sounds)?;
        if is_feed {
            return Ok(Cue { owner_sounds, ..cue }.into_feed());
        }
        Ok(Cue { sounds: takes(self.sounds)?, owner_sounds, ..cue })
    }
}
