//! What the level does to each voice: its way to the listener, its reverb and its echoes.

mod echoes;
mod passage;
mod reverbs;
mod scenery;

use std::collections::VecDeque;

use cuecast_acoustics::rays::{Leg, Occluder, Probe, Surroundings};
use cuecast_acoustics::rooms::RoomId;
use cuecast_shared::command::Command;
use cuecast_shared::cueing::Listeners;
use cuecast_shared::level::Route;
use cuecast_shared::stage::MAX_LISTENERS;
use cuecast_shared::{PlayId, Pose};
pub(crate) use echoes::Echo;
use glam::{DVec3, Quat};
pub(crate) use passage::Passage;
pub(crate) use reverbs::REVERB_BUSES;
use reverbs::Reverbs;
use rustc_hash::FxHashMap;
pub use scenery::{Built, Scenery};
use smallvec::SmallVec;

use crate::desk::Desk;
use crate::voice::{Role, Voice};

/// A listener, and where it is in the level.
#[derive(Clone, Copy, PartialEq)]
struct Ear {
    /// Its place in [`Listeners`].
    index: u8,
    position: DVec3,
    room: RoomId,
    /// Turns a direction from it into the same direction from the mixer's listener.
    turn: Quat,
}

impl Ear {
    fn is_live(&self) -> bool {
        usize::from(self.index) < MAX_LISTENERS
    }
}

/// One client's hearing of its level.
pub(crate) struct Acoustics {
    pub scenery: Scenery,
    /// The most rays in one update. Half are kept for sounds that start.
    rays_per_update: usize,
    rays_for_starts: usize,
    listener: Option<Pose>,
    several: Option<Box<Listeners>>,
    ears: SmallVec<[Ear; 1]>,
    /// The revision of the scenery that the ears were placed in, unless they have moved since.
    ears_placed_in: Option<u64>,
    occluder: Occluder,
    legs: Vec<Leg>,
    probe: Probe,
    reverbs: Reverbs,
    /// When each echo that has been started will be over.
    echo_ends_s: Vec<f64>,
    now_s: f64,
}

impl Default for Acoustics {
    fn default() -> Self {
        let rays_per_update = Occluder::DEFAULT_BUDGET * 2;
        Self {
            scenery: Scenery::default(),
            rays_per_update,
            rays_for_starts: rays_per_update / 2,
            listener: None,
            several: None,
            ears: SmallVec::new(),
            ears_placed_in: None,
            occluder: Occluder::default(),
            legs: Vec::new(),
            probe: Probe::default(),
            reverbs: Reverbs::default(),
            echo_ends_s: Vec::new(),
            now_s: 0.0,
        }
    }
}

impl Acoustics {
    pub fn set_budget(&mut self, rays: usize) {
        (self.rays_per_update, self.rays_for_starts) = (rays, rays / 2);
    }

    pub fn set_listener(&mut self, listener: Option<Pose>) {
        (self.listener, self.ears_placed_in) = (listener, None);
    }

    pub fn set_listeners(&mut self, several: Option<Box<Listeners>>) {
        (self.several, self.ears_placed_in) = (several, None);
    }

    /// Works out how a voice that is about to start is heard, so that its attack is right.
    pub fn admit(&mut self, voice: &mut Voice) {
        if !self.concerns(voice) {
            return;
        }
        self.place_ears();
        self.legs.clear();
        self.find_ways(voice);
        if let Some(obstacles) = self.scenery.obstacles() {
            let rays = [self.rays_for_starts, self.rays_for_walls()];
            self.rays_for_starts -= self.occluder.admit(obstacles, rays, &self.legs);
        }
        if let Some(passage) = &mut voice.passage {
            passage.settle(&voice.cue, voice.id, &self.occluder);
            voice.is_sealed = passage.is_sealed();
        }
    }

    /// Gives a voice that has just started its reverb.
    pub fn send(&mut self, voice: &mut Voice, desk: &Desk, out: &mut VecDeque<Command>) {
        if self.concerns(voice) {
            self.reverbs.feed(voice, desk, (&mut self.scenery, &self.ears), 0.0, out);
        }
    }

    /// Follows the voices, the listeners and the level. Gives the plays that walls have just come
    /// to keep out, or to let in.
    pub fn update(
        &mut self,
        now_s: f64,
        voices: &mut FxHashMap<PlayId, Voice>,
        desk: &Desk,
        out: &mut VecDeque<Command>,
    ) -> Vec<PlayId> {
        let mut crossed = Vec::new();
        self.now_s = now_s;
        self.rays_for_starts = self.rays_per_update / 2;
        if !self.scenery.has_been_used {
            return crossed;
        }
        self.place_ears();
        self.legs.clear();
        voices.values_mut().for_each(|voice| self.find_ways(voice));
        let mut rays = self.rays_per_update - self.rays_for_starts;
        match self.scenery.obstacles().zip(self.listener) {
            Some((obstacles, listener)) => {
                let for_probe = Probe::DEFAULT_BUDGET.min(rays / 4);
                rays -= self.probe.update(now_s, obstacles, for_probe, listener.position().into());
                self.occluder.update(now_s, obstacles, rays, &self.legs);
            }
            None => (self.occluder, self.probe) = Default::default(),
        }
        self.reverbs.update(now_s, (&mut self.scenery, &self.ears), out);
        for (&play, voice) in voices {
            if let Some(passage) = &mut voice.passage {
                passage.settle(&voice.cue, voice.id, &self.occluder);
                let news = passage.news().filter(|_| voice.role != Role::Conductor);
                out.extend(news.map(|path| Command::Path(voice.id, path)));
                crossed.extend((passage.is_sealed() != voice.is_sealed).then_some(play));
            }
            if voice.role != Role::Conductor {
                self.reverbs.feed(
                    voice,
                    desk,
                    (&mut self.scenery, &self.ears),
                    reverbs::GLIDE_S,
                    out,
                );
            }
        }
        crossed.sort_unstable();
        crossed
    }

    /// The way that a voice takes, if the level or a shape has any say in it.
    pub fn route(&self, voice: &Voice) -> Option<Route> {
        voice.passage.as_ref()?.route(&voice.cue, voice.id, &self.scenery, &self.occluder)
    }

    /// What is round the mixer's listener, and the name of the room that it is in.
    pub fn surroundings(&self) -> (Surroundings, Option<&str>) {
        let place = self.scenery.current().zip(self.listener).map(|(level, listener)| {
            let layout = &level.site.layout;
            layout.room(layout.locate(listener.position().into()))
        });
        let room = place.filter(|room| room.inside.is_some()).map(|room| &room.name[..]);
        match room {
            // With nothing to cast rays at, a room is taken to be shut.
            Some(_) if self.scenery.obstacles().is_none() => {
                (Surroundings { enclosure: 1.0, open_sky: 0.0 }, room)
            }
            _ => (self.probe.surroundings(), room),
        }
    }

    /// The last of the rays for sounds that start go only on finding their walls. An echo or a way
    /// round costs ten times as many, and is missed far less.
    fn rays_for_walls(&self) -> usize {
        self.rays_per_update / 6
    }

    /// Whether a voice needs more than the mixer does by itself.
    fn concerns(&mut self, voice: &Voice) -> bool {
        self.scenery.has_been_used |= voice.shape.is_some();
        self.scenery.has_been_used
    }

    fn place_ears(&mut self) {
        if self.ears_placed_in.replace(self.scenery.revision) == Some(self.scenery.revision) {
            return;
        }
        self.ears.clear();
        let Some(listener) = self.listener else { return };
        let poses = self.several.as_deref().map_or(std::slice::from_ref(&self.listener), |all| all);
        let rotation = |pose: &Pose| Quat::from_array(pose.rotation());
        for (index, pose) in
            (0..).zip(poses).filter_map(|(index, pose)| Some((index, pose.as_ref()?)))
        {
            let position = pose.position().into();
            let room = self
                .scenery
                .current()
                .map_or(RoomId::OUTDOORS, |it| it.site.layout.locate(position));
            let turn = if *pose == listener {
                Quat::IDENTITY
            } else {
                rotation(&listener) * rotation(pose).inverse()
            };
            self.ears.push(Ear { index, position, room, turn });
        }
    }

    /// Finds a voice's ways through the rooms, and lists the legs of them that rays must check.
    fn find_ways(&mut self, voice: &mut Voice) {
        let placed = voice.body.zip(self.listener).and_then(|(body, listener)| {
            let own = self.ears.iter().find(|ear| ear.index == body.ear)?;
            let offset = body.position - DVec3::from(listener.position());
            let is_moved = own.turn != Quat::IDENTITY || own.position != listener.position().into();
            Some((
                own,
                if is_moved {
                    own.position + own.turn.inverse().as_dquat() * offset
                } else {
                    body.position
                },
            ))
        });
        let Some((own, position)) = placed else { return };
        let is_within = voice.cue.occlusion && !voice.is_foreign;
        let passage =
            voice.passage.get_or_insert_with(|| Box::new(Passage::new(voice.shape.clone(), *own)));
        passage.find_ways(&voice.cue, position, (own, &self.ears), &mut self.scenery, is_within);
        if is_within && self.scenery.obstacles().is_some() {
            let importance = voice.priority * voice.own.gain * voice.levels.gain;
            self.legs.extend(passage.legs(&voice.cue, voice.id, importance));
        }
    }
}
