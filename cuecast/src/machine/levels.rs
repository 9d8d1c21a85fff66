//! Giving a machine its level, and moving what moves in it.

use std::sync::Arc;

use cuecast_assets::suggest;
use cuecast_playback::Scenery;
use cuecast_shared::CueId;
use cuecast_shared::bank::Trigger;
use cuecast_shared::call::{Action, Call, Target};
use cuecast_shared::level::{LevelError, StandingSound};

use super::Cuecast;
use super::pools::Pool;
use crate::level::{Fixture, Level, OUTDOORS, Obstacles, Route, Shape, Surroundings};
use crate::{Emitter, Error, Outcome, Pose, Reason, Signal, WorldId};

/// A standing sound that has been checked against the bank.
struct Standing {
    call: Call,
    position: [f64; 3],
    shape: Option<Shape>,
    trigger: Trigger,
    pool: Option<Pool>,
}

impl Cuecast {
    /// Gives a world its level, in place of any that it had, and starts its standing sounds. Make
    /// the same call on every machine, once the bank has their cues. After an error, nothing has
    /// changed.
    pub fn set_level(&mut self, level: &Level) -> Result<(), Error> {
        let check = |(name, sound): (&String, _)| {
            self.check_standing(level, name, sound).map_err(Error::new)
        };
        let standing: Vec<_> = level.contents.sounds.iter().map(check).collect::<Result<_, _>>()?;
        self.replace_level(level.world, Some(level));
        for Standing { call, position, shape, trigger, pool } in standing.into_iter().flatten() {
            if let Some(pool) = pool {
                self.pools.push(pool);
                continue;
            }
            let is_ours =
                if trigger == Trigger::Each { self.seat.is_some() } else { self.server.is_some() };
            let (Target::Emitter(id), true) = (call.target, is_ours) else { continue };
            self.spawn(id, Emitter::at(position).in_world(level.world));
            self.set_shape(id, shape);
            self.standing.push((level.world, id));
            // A refusal is counted and traced, as any call's is.
            self.dispatch(Action::Play, call, None).ok();
        }
        Ok(())
    }

    /// Takes a world's level away. Its standing sounds fade.
    pub fn clear_level(&mut self, world: WorldId) -> Outcome {
        self.replace_level(world, None);
        Outcome::Accepted
    }

    /// Opens a portal by a share from 0, shut, to 1. Call it as often as the door moves.
    ///
    /// The server's call reaches every client in that world, late joiners included. A client's
    /// call is a prediction: it holds for a round trip plus 0.5 s, or for good if the server has no
    /// level there.
    pub fn open_portal<'a>(&mut self, portal: impl Into<Fixture<'a>>, open: f32) -> Outcome {
        let (portal, now_s) = (portal.into().id(), self.context.now_s);
        if !(0.0..=1.0).contains(&open) {
            return self.conclude(Err(Reason::BadNumber));
        }
        let mut result =
            self.server.as_mut().map_or(Ok(()), |server| server.open_portal(portal, open));
        if let Some(seat) = &mut self.seat {
            match seat.playback.scenery().opening(portal) {
                Some(_) => seat.client.open_portal(now_s, portal, open),
                None => result = Err(Reason::NotInLevel),
            }
        }
        self.flush();
        self.conclude(result)
    }

    /// How far open a portal is, as this machine hears it or, on a dedicated server, has set it.
    pub fn opening<'a>(&self, portal: impl Into<Fixture<'a>>) -> Option<f32> {
        match &self.seat {
            Some(seat) => seat.playback.scenery().opening(portal.into().id()),
            None => self.server.as_ref()?.opening(portal.into().id()),
        }
    }

    /// Moves a part of the geometry on this machine, or with `None` takes it away until it is
    /// placed again. It is not sent, since a server casts no rays.
    pub fn place_part<'a>(
        &mut self,
        part: impl Into<Fixture<'a>>,
        pose: impl Into<Option<Pose>>,
    ) -> Outcome {
        let result = self
            .scenery()
            .map_or(Ok(()), |scenery| scenery.place_part(part.into().id(), pose.into()));
        self.conclude(result)
    }

    /// Uses the game's own ray cast in place of any level's geometry. It is called on the thread
    /// that updates and plays, within [`Setup::rays_per_update`](crate::Setup::rays_per_update).
    pub fn set_obstacles(&mut self, obstacles: impl Obstacles + Send + Sync + 'static) {
        if let Some(scenery) = self.scenery() {
            scenery.set_ray_cast(Some(Box::new(obstacles)));
        }
    }

    /// Undoes [`set_obstacles`](Self::set_obstacles).
    pub fn clear_obstacles(&mut self) {
        self.scenery().into_iter().for_each(|scenery| scenery.set_ray_cast(None));
    }

    /// What is round this machine's first listener, as of the latest update.
    pub fn surroundings(&self) -> Surroundings<'_> {
        let (found, room) =
            self.seat.as_ref().map(|seat| seat.playback.surroundings()).unwrap_or_default();
        Surroundings {
            room: room.unwrap_or(OUTDOORS),
            enclosure: found.enclosure,
            open_sky: found.open_sky,
        }
    }

    /// For an overlay: the cue and the way of each sound that does not come straight through open
    /// air from a point.
    pub fn routes(&self) -> impl Iterator<Item = (&str, Route)> {
        self.seat.iter().flat_map(|seat| seat.playback.routes())
    }

    fn scenery(&mut self) -> Option<&mut Scenery> {
        self.seat.as_mut().map(|seat| seat.playback.scenery_mut())
    }

    fn replace_level(&mut self, world: WorldId, level: Option<&Level>) {
        for (_, id) in self.standing.extract_if(.., |(its, _)| *its == world) {
            self.context.stage.despawn(id).ok();
        }
        for mut pool in self.pools.extract_if(.., |pool| pool.world == world).collect::<Vec<_>>() {
            self.tend_pool(&mut pool, None);
        }
        self.levels.remove(&world);
        self.levels.extend(level.map(|level| (world, level.clone())));
        if let Some(server) = &mut self.server {
            server.set_level(world, level.map(|level| Arc::clone(level.layout())));
        }
        if let Some(seat) = &mut self.seat {
            let parts = |it: &Level| {
                (Arc::clone(&it.contents), Arc::clone(it.layout()), Arc::clone(it.built()))
            };
            seat.playback.scenery_mut().set_level(world, level.map(parts));
            seat.client.handle_level_change(world);
        }
        self.flush();
    }

    /// `None` on a client that lacks the cue, which skips it as it would any other of the server's.
    fn check_standing(
        &self,
        level: &Level,
        name: &str,
        sound: &StandingSound,
    ) -> Result<Option<Standing>, LevelError> {
        let fault = |problem: String| LevelError {
            what: "sound",
            name: name.to_owned(),
            key: "cue",
            problem,
        };
        let (bank, wanted) = (&self.context.bank, &sound.cue);
        let Some(cue) = bank.cue(CueId::of(wanted)) else {
            let help = suggest(wanted, bank.cues().map(|cue| &cue.name[..]))
                .map_or(String::new(), |it| format!(": {it}"));
            let missing = fault(format!("names `{wanted}`, and the bank has no such cue{help}"));
            return if self.server.is_some() { Err(missing) } else { Ok(None) };
        };
        let (position, shape) = level.contents.place_of(sound).unzip();
        let kind = sound.kind();
        if cue.kind != kind || !cue.looped {
            return Err(fault(format!("names `{wanted}`, and needs a {kind} cue that loops")));
        }
        if sound.pool.is_some() && cue.trigger != Trigger::Each {
            return Err(fault(format!(
                "names `{wanted}`, and needs a cue whose trigger is `each`"
            )));
        }
        if let Some(count) = sound.pool.as_ref().and_then(|pool| pool.count.as_ref())
            && bank.signals().get(&Signal::named(count)).is_none_or(|it| !it.spec.local)
        {
            let problem = format!("names `{count}`, and the bank has no such local signal");
            return Err(LevelError { key: "count", ..fault(problem) });
        }
        let id = level.emitter_of(name);
        let call = Call::new(CueId::of(wanted), kind, Target::Emitter(id));
        Ok(Some(Standing {
            call,
            position: position.unwrap_or_default(),
            shape: shape.flatten(),
            trigger: cue.trigger,
            pool: sound
                .pool
                .as_ref()
                .map(|pool| Pool::new(pool, level.world, id, CueId::of(wanted))),
        }))
    }
}
