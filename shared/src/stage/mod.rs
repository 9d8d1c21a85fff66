//! What the game has told this machine about emitters and players.

mod points;
mod signals;

use glam::{DVec3, Quat, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
pub use signals::Holder;
use slotmap::SlotMap;
use smallvec::SmallVec;

use self::points::Point;
use crate::hearing::{Filter, Muffle};
use crate::motion::{Gait, Motion};
use crate::signal::{Board, Signal};
use crate::trace::Reason;
use crate::{EmitterId, PlayerId, Pose, Shape, TeamId, WorldId, hash};

slotmap::new_key_type! {
    /// One life of an emitter. A later emitter with the same id has another key.
    pub struct EmitterKey;
}

/// The most emitters on one machine.
pub const MAX_EMITTERS: usize = 1_000_000;
/// The most listeners of one player: a screen split four ways.
pub const MAX_LISTENERS: usize = 4;

/// A despawned emitter is remembered until no sound or request that names it can still arrive.
const DEPARTED_S: f64 = 3.0;

/// How an emitter starts out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    pose: Pose,
    owner: Option<PlayerId>,
    world: WorldId,
    key: Option<u64>,
}

impl Emitter {
    /// An emitter in world 0 that nobody owns.
    pub fn at(pose: impl Into<Pose>) -> Self {
        Self { pose: pose.into(), owner: None, world: WorldId::default(), key: None }
    }

    /// Gives it an owner, who hears its local and first-person sounds and may predict it.
    #[must_use]
    pub fn owned_by(self, owner: impl Into<Option<PlayerId>>) -> Self {
        Self { owner: owner.into(), ..self }
    }

    /// Puts it in another world.
    #[must_use]
    pub fn in_world(self, world: WorldId) -> Self {
        Self { world, ..self }
    }

    /// Makes it the real form of the provisional emitter that its owner spawned under this key.
    #[must_use]
    pub fn adopting(self, key: u64) -> Self {
        Self { key: Some(key), ..self }
    }

    /// Its pose, owner, world and adopted key, for sending it to a server.
    #[doc(hidden)]
    pub fn parts(self) -> (Pose, Option<PlayerId>, WorldId, Option<u64>) {
        (self.pose, self.owner, self.world, self.key)
    }
}

/// An emitter as it now stands.
#[derive(Clone, Debug)]
pub struct Spawned {
    /// The game's id for it.
    pub id: EmitterId,
    /// The id of the provisional emitter that it adopts, or else its own.
    pub first_id: EmitterId,
    /// Where it is.
    pub pose: Pose,
    /// Who owns it.
    pub owner: Option<PlayerId>,
    /// Its world.
    pub world: WorldId,
    /// What it covers round its position.
    pub shape: Option<Shape>,
    /// Rises with each teleport.
    pub jumps: u8,
    /// When it spawned.
    pub spawned_at_s: f64,
    /// When it last spawned or teleported.
    pub jumped_at_s: f64,
    /// When the game last gave its pose.
    pub placed_at_s: f64,
    gait: Gait,
    is_touched: bool,
    /// Few emitters have any, and a server walks many.
    extras: Option<Box<Extras>>,
}

/// An emitter's signals and points.
#[derive(Clone, Debug, Default)]
struct Extras {
    signals: Board,
    points: Vec<Point>,
    /// The emitter that it is itself a point of.
    parent: Option<EmitterKey>,
}

impl Spawned {
    /// Its position.
    pub fn position(&self) -> DVec3 {
        self.pose.position().into()
    }

    /// Which way it faces, and how fast it has been moving.
    pub fn motion(&self, now_s: f64) -> Motion {
        let forward = Some(Quat::from_array(self.pose.rotation()) * Vec3::NEG_Z);
        Motion { forward, velocity: self.gait.velocity(now_s - self.placed_at_s) }
    }
}

/// The last emitter to have had an id, before any that has it now.
struct Departed {
    first_id: EmitterId,
    spawned_at_s: f64,
    despawned_at_s: f64,
}

/// A player as the game has described them. One that it never mentioned has the defaults.
#[derive(Clone, Debug, Default)]
pub struct Player {
    /// Their team.
    pub team: Option<TeamId>,
    /// The world that their listeners are in.
    pub world: WorldId,
    /// Their listeners. With none they hear no placed sound.
    pub ears: SmallVec<[Pose; 1]>,
    /// The player whom they are spectating.
    pub follows: Option<PlayerId>,
    /// If set, only these others hear the sounds that they own.
    pub hidden_except_from: Option<Vec<PlayerId>>,
}

impl Player {
    fn is_hidden(&self) -> bool {
        self.hidden_except_from.is_some()
    }
}

/// What has changed on a stage, so that a server need look at nothing else.
#[derive(Default)]
pub struct Changes {
    /// The emitters that have moved, changed hands or worlds, or despawned.
    pub emitters: Vec<EmitterKey>,
    /// Those that have despawned, as they last stood.
    pub despawned: FxHashMap<EmitterKey, Spawned>,
    /// The players whose team, world, hiding or following has changed.
    pub players: FxHashSet<PlayerId>,
    /// Whether anybody at all may have joined or left an audience. This is always so while there
    /// is a filter, whose answers may change at any time.
    pub everybody: bool,
    /// Whether a signal of the world has been set.
    pub world_signals: bool,
}

/// Every emitter and player that this machine knows.
#[derive(Default)]
pub struct Stage {
    emitters: SlotMap<EmitterKey, Spawned>,
    ids: FxHashMap<EmitterId, EmitterKey>,
    departed: FxHashMap<EmitterId, Departed>,
    now_s: f64,
    players: FxHashMap<PlayerId, Player>,
    stranger: Player,
    /// How many players are hidden. While none is, no sound's owner need be looked up.
    hidden: usize,
    changes: Changes,
    world_signals: Board,
    /// The signals that have been set, and whose triggers have yet to be looked at.
    stirred: Vec<(Holder, Signal)>,
    pub(crate) bleeds: FxHashMap<(WorldId, WorldId), Muffle>,
    pub(crate) filter: Option<Filter>,
}

impl Stage {
    /// The id that a provisional emitter goes by, on its owner's machine and on the server.
    pub fn provisional_id(owner: PlayerId, key: u64) -> EmitterId {
        EmitterId(hash::combine(owner.0, key))
    }

    /// Adds an emitter, in place of any that has its id.
    pub fn spawn(&mut self, now_s: f64, id: EmitterId, emitter: Emitter) -> Result<(), Reason> {
        let Emitter { pose, owner, world, key } = emitter;
        if !pose.is_valid() {
            return Err(Reason::BadNumber);
        }
        let first_id = owner.zip(key).map_or(id, |(owner, key)| Self::provisional_id(owner, key));
        if first_id != id && self.adopt(first_id, id) {
            self.set_world(id, world)?;
            return self.place(now_s, id, pose, false);
        }
        self.despawn(id).ok();
        if self.emitters.len() >= MAX_EMITTERS {
            return Err(Reason::Limit);
        }
        let (jumped_at_s, placed_at_s) = (now_s, now_s);
        let spawned = Spawned {
            id,
            first_id,
            pose,
            owner,
            world,
            shape: None,
            jumps: 0,
            spawned_at_s: now_s,
            jumped_at_s,
            placed_at_s,
            gait: Gait::default(),
            is_touched: false,
            extras: None,
        };
        let key = self.emitters.insert(spawned);
        self.ids.extend([(id, key), (first_id, key)]);
        Ok(())
    }

    /// Gives a provisional emitter its real id, after which it answers to both. False if there is
    /// no such emitter, or it has been adopted under another id.
    pub fn adopt(&mut self, provisional: EmitterId, id: EmitterId) -> bool {
        match self.find(provisional) {
            Some((_, emitter)) if emitter.id == id => true,
            Some((key, emitter)) if emitter.id == provisional => {
                self.despawn(id).ok();
                self.emitters[key].id = id;
                self.ids.insert(id, key);
                for Point { name, .. } in self.points(key).to_vec() {
                    self.adopt(provisional.point_by(name), id.point_by(name));
                }
                true
            }
            _ => false,
        }
    }

    /// Removes an emitter.
    pub fn despawn(&mut self, id: EmitterId) -> Result<(), Reason> {
        let key = *self.ids.get(&id).ok_or(Reason::UnknownEmitter)?;
        self.for_points(id, |stage, point, _| stage.despawn(point));
        let emitter = self.emitters.remove(key).ok_or(Reason::UnknownEmitter)?;
        self.changes.emitters.push(key);
        let Spawned { first_id, spawned_at_s, .. } = emitter;
        self.departed
            .insert(emitter.id, Departed { first_id, spawned_at_s, despawned_at_s: self.now_s });
        for id in [emitter.id, emitter.first_id] {
            // Two emitters may have been spawned under one key, and the later holds that id.
            if self.ids.get(&id) == Some(&key) {
                self.ids.remove(&id);
            }
        }
        self.changes.despawned.insert(key, emitter);
        Ok(())
    }

    /// Moves an emitter. A pose that is not valid leaves it where it was.
    pub fn place(
        &mut self,
        now_s: f64,
        id: EmitterId,
        pose: Pose,
        jump: bool,
    ) -> Result<(), Reason> {
        if !pose.is_valid() {
            return Err(Reason::BadNumber);
        }
        let emitter = self.emitter_mut(id)?;
        if jump {
            (emitter.jumps, emitter.jumped_at_s) = (emitter.jumps.wrapping_add(1), now_s);
            emitter.gait = Gait::default();
        } else {
            emitter.gait.step(
                emitter.position(),
                pose.position().into(),
                now_s - emitter.placed_at_s,
            );
        }
        (emitter.pose, emitter.placed_at_s) = (pose, now_s);
        if emitter.extras.is_some() {
            self.for_points(id, |stage, point, offset| {
                stage.place(now_s, point, pose.carrying(offset), jump)
            });
        }
        Ok(())
    }

    /// Hands an emitter to a player, or to nobody.
    pub fn set_owner(&mut self, id: EmitterId, owner: Option<PlayerId>) -> Result<(), Reason> {
        self.for_points(id, |stage, point, _| stage.set_owner(point, owner));
        self.emitter_mut(id).map(|emitter| emitter.owner = owner)
    }

    /// Sets what an emitter covers, for the sounds that are played on it from now on.
    pub fn set_shape(&mut self, id: EmitterId, shape: Option<Shape>) -> Result<(), Reason> {
        self.emitter_mut(id).map(|emitter| emitter.shape = shape)
    }

    /// Moves an emitter to another world.
    pub fn set_world(&mut self, id: EmitterId, world: WorldId) -> Result<(), Reason> {
        self.for_points(id, |stage, point, _| stage.set_world(point, world));
        self.emitter_mut(id).map(|emitter| emitter.world = world)
    }

    /// The emitter that has an id now.
    pub fn find(&self, id: EmitterId) -> Option<(EmitterKey, &Spawned)> {
        self.ids.get(&id).map(|&key| (key, &self.emitters[key]))
    }

    /// The id that the emitter with this one had first, even if it has lately despawned.
    pub fn first_id(&self, id: EmitterId) -> EmitterId {
        let departed = || self.departed.get(&id).map_or(id, |departed| departed.first_id);
        self.find(id).map_or_else(departed, |(_, emitter)| emitter.first_id)
    }

    /// When the previous emitter with an id spawned, if the id was reused soon after it went.
    pub fn predecessor_spawned_at_s(&self, id: EmitterId) -> Option<f64> {
        self.departed.get(&id).map(|departed| departed.spawned_at_s)
    }

    /// Whether any emitter has despawned in the last few seconds.
    pub fn has_departures(&self) -> bool {
        !self.departed.is_empty()
    }

    /// Moves time on, and once a second forgets the emitters that despawned long enough ago.
    pub fn advance(&mut self, now_s: f64) {
        if std::mem::replace(&mut self.now_s, now_s).floor() != now_s.floor() {
            self.departed.retain(|id, departed| {
                now_s - departed.despawned_at_s < DEPARTED_S || self.ids.contains_key(id)
            });
        }
    }

    /// An emitter, unless it has despawned.
    pub fn emitter(&self, key: EmitterKey) -> Option<&Spawned> {
        self.emitters.get(key)
    }

    /// What is known of a player.
    #[inline]
    pub fn player(&self, id: PlayerId) -> &Player {
        self.players.get(&id).unwrap_or(&self.stranger)
    }

    /// Whether the sounds that one player owns are kept from another.
    #[inline]
    pub(crate) fn hides(&self, owner: PlayerId, from: PlayerId) -> bool {
        let allowed = || self.player(owner).hidden_except_from.as_ref();
        self.hidden > 0 && owner != from && allowed().is_some_and(|others| !others.contains(&from))
    }

    /// Every player that the game has described.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, &Player)> {
        self.players.iter().map(|(&id, player)| (id, player))
    }

    /// Places a player's listeners. Bad poses leave the old ones where they were.
    pub fn set_ears(&mut self, id: PlayerId, ears: &[Pose]) -> Result<(), Reason> {
        if ears.len() > MAX_LISTENERS {
            return Err(Reason::Limit);
        }
        if !ears.iter().all(Pose::is_valid) {
            return Err(Reason::BadNumber);
        }
        let kept = &mut self.players.entry(id).or_default().ears;
        kept.clear();
        kept.extend(ears.iter().copied());
        Ok(())
    }

    /// Sets one of the facts that decide whose audience a player is in.
    pub fn describe<T: PartialEq>(
        &mut self,
        id: PlayerId,
        field: fn(&mut Player) -> &mut T,
        value: T,
    ) {
        let player = self.players.entry(id).or_default();
        self.hidden -= usize::from(player.is_hidden());
        let field = field(player);
        if *field != value {
            *field = value;
            self.changes.players.insert(id);
        }
        self.hidden += usize::from(player.is_hidden());
    }

    /// Forgets a player. Their emitters stay, with no owner, and their spectators stop following.
    pub fn remove_player(&mut self, id: PlayerId) {
        self.changes.players.insert(id);
        self.hidden -= usize::from(self.players.remove(&id).is_some_and(|gone| gone.is_hidden()));
        for (&spectator, player) in &mut self.players {
            self.changes
                .players
                .extend(player.follows.take_if(|followed| *followed == id).map(|_| spectator));
        }
        for (key, emitter) in
            self.emitters.iter_mut().filter(|(_, emitter)| emitter.owner == Some(id))
        {
            emitter.owner = None;
            self.changes.emitters.push(key);
        }
    }

    /// Lets the sounds of one world through to another, muffled, or with `None` seals it again.
    pub fn set_bleed(&mut self, from: WorldId, to: WorldId, muffle: Option<Muffle>) {
        self.changes.everybody = true;
        match muffle {
            Some(muffle) => self.bleeds.insert((from, to), muffle),
            None => self.bleeds.remove(&(from, to)),
        };
    }

    /// Sets or removes the game's own test of who may hear what.
    pub fn set_filter(&mut self, filter: Option<Filter>) {
        self.changes.everybody = true;
        self.filter = filter;
    }

    /// What has changed since this was last called.
    pub fn take_changes(&mut self) -> Changes {
        let mut changes = std::mem::take(&mut self.changes);
        changes.everybody |= self.filter.is_some();
        for &key in &changes.emitters {
            if let Some(emitter) = self.emitters.get_mut(key) {
                emitter.is_touched = false;
            }
        }
        changes
    }

    fn emitter_mut(&mut self, id: EmitterId) -> Result<&mut Spawned, Reason> {
        let key = *self.ids.get(&id).ok_or(Reason::UnknownEmitter)?;
        let emitter = &mut self.emitters[key];
        if !std::mem::replace(&mut emitter.is_touched, true) {
            self.changes.emitters.push(key);
        }
        Ok(emitter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CRATE: EmitterId = EmitterId(1);

    #[test]
    fn a_reused_id_is_another_emitter() {
        let mut stage = Stage::default();
        stage.spawn(0.0, CRATE, Emitter::at([0, 0, 0])).unwrap();
        let (first, _) = stage.find(CRATE).unwrap();
        stage.spawn(0.0, CRATE, Emitter::at([1, 0, 0])).unwrap();
        assert!(stage.emitter(first).is_none());
    }

    #[test]
    fn an_adopted_emitter_answers_to_both_ids_until_it_despawns() {
        let (mut stage, owner) = (Stage::default(), PlayerId(4));
        let provisional = Stage::provisional_id(owner, 9);
        let grenade = Emitter::at([0, 0, 0]).owned_by(owner).adopting(9);
        stage.spawn(0.0, provisional, grenade).unwrap();
        let (key, _) = stage.find(provisional).unwrap();
        stage.spawn(0.1, CRATE, grenade).unwrap();
        assert_eq!([CRATE, provisional].map(|id| stage.find(id).unwrap().0), [key; 2]);
        stage.despawn(CRATE).unwrap();
        assert!(stage.find(provisional).is_none());
        let first_ids = [2.0, 4.0].map(|now_s| {
            stage.advance(now_s);
            stage.first_id(CRATE)
        });
        assert_eq!(first_ids, [provisional, CRATE]);
    }

    #[test]
    fn a_player_stays_hidden_whatever_others_do() {
        let (mut stage, [spy, other, guard]) = (Stage::default(), [1, 2, 3].map(PlayerId));
        let hide = |stage: &mut Stage, id, except| {
            stage.describe(id, |player| &mut player.hidden_except_from, except);
        };
        hide(&mut stage, spy, Some(vec![other]));
        for except in [None, Some(vec![]), Some(vec![guard]), None, Some(vec![])] {
            hide(&mut stage, other, except);
            assert!(stage.hides(spy, guard) && !stage.hides(spy, other) && !stage.hides(spy, spy));
        }
        [other, other, guard].into_iter().for_each(|id| stage.remove_player(id));
        stage.describe(spy, |player| &mut player.team, Some(TeamId(1)));
        assert!(stage.hides(spy, guard));
        stage.remove_player(spy);
        assert!(!stage.hides(spy, guard));
    }

    #[test]
    fn a_bad_pose_changes_nothing() {
        let mut stage = Stage::default();
        stage.spawn(0.0, CRATE, Emitter::at([1, 2, 3])).unwrap();
        assert_eq!(stage.place(0.0, CRATE, [f32::NAN; 3].into(), false), Err(Reason::BadNumber));
        assert_eq!(stage.find(CRATE).unwrap().1.pose.position(), [1.0, 2.0, 3.0]);
        assert_eq!(stage.set_ears(PlayerId(1), &[Pose::at([0, 0, 0]); 5]), Err(Reason::Limit));
    }
}
