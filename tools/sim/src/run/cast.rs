//! The scenario's game state: where every emitter and listener truly is, and which machines know.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use cuecast::{Cuecast, EmitterId, PlayerId, WorldId};

use crate::Simulation;
use crate::scenario::{Action, Caller, Emitter, Placement, Plan, Target};

struct Glide {
    from: [f64; 3],
    to: [f64; 3],
    start_s: f64,
    over_s: f64,
}

struct Body {
    placement: Placement,
    owner: Option<PlayerId>,
    world: WorldId,
    glide: Option<Glide>,
    points: Vec<(String, [f64; 3])>,
}

/// Every emitter of a scenario. A player's own has the same number as the player.
pub(super) struct Cast<'a> {
    plan: &'a Plan,
    /// A point has its emitter's.
    pub names: BTreeMap<EmitterId, Arc<str>>,
    ids: HashMap<Arc<str>, EmitterId>,
    /// For each emitter, the clients that ever own it or call on it. No other is told of it, so
    /// the positions of their remote cues come through the protocol alone.
    informed: Vec<BTreeSet<PlayerId>>,
    bodies: BTreeMap<EmitterId, Body>,
    gone: BTreeSet<PlayerId>,
    moved_at_s: f64,
}

pub(super) fn player_id(index: usize) -> PlayerId {
    PlayerId(index as u64)
}

impl<'a> Cast<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut cast = Self {
            plan,
            names: BTreeMap::new(),
            ids: HashMap::new(),
            informed: Vec::new(),
            bodies: BTreeMap::new(),
            gone: BTreeSet::new(),
            moved_at_s: f64::NEG_INFINITY,
        };
        for (index, player) in plan.players.iter().enumerate() {
            cast.enrol(&player.name, [index]);
        }
        plan.emitters.iter().for_each(|emitter| cast.enrol(&emitter.name, emitter.owner));
        for step in &plan.steps {
            match &step.action {
                Action::Spawn(emitter) => cast.enrol(&emitter.name, emitter.owner),
                Action::Give { emitter, to } => cast.enrol(emitter, [*to]),
                Action::Play(call) | Action::Stop(call) => {
                    let Target::Emitter(name) = &call.target else { continue };
                    cast.enrol(name, players_among(&call.by));
                }
                Action::Set(setting, _) => {
                    setting
                        .emitter
                        .iter()
                        .for_each(|name| cast.enrol(name, players_among(&setting.by)));
                }
                Action::Move { .. }
                | Action::Despawn { .. }
                | Action::Open { .. }
                | Action::Stall { .. } => {}
            }
        }
        cast
    }

    pub fn id(&self, name: &str) -> EmitterId {
        self.ids[name]
    }

    /// The same, or that of one of its points.
    pub fn point(&self, name: &str, point: Option<&String>) -> EmitterId {
        point.map_or(self.id(name), |point| self.id(name).point(point))
    }

    /// Spawns what exists from the start.
    pub fn open(&mut self, sim: &mut Simulation) {
        let plan = self.plan;
        self.describe_players(sim.server());
        for (index, player) in plan.players.iter().enumerate() {
            if let Some(placement) = player.placement {
                self.spawn(sim, &body_of(plan, index, placement));
            }
        }
        plan.emitters.iter().for_each(|emitter| self.spawn(sim, emitter));
    }

    /// Tells a client that has just joined what its game would know.
    pub fn brief(&self, sim: &mut Simulation, player: PlayerId) {
        let audio = sim.client(player);
        self.describe_players(audio);
        for (&id, body) in
            self.bodies.iter().filter(|(id, _)| self.informed[id.0 as usize].contains(&player))
        {
            body.spawn(audio, id);
            self.place_ears(audio, id, body.placement);
        }
    }

    pub fn spawn(&mut self, sim: &mut Simulation, emitter: &Emitter) {
        let id = self.id(&emitter.name);
        let world =
            self.plan.players.get(id.0 as usize).map(|player| player.world).unwrap_or_default();
        let owner = emitter.owner.map(player_id).filter(|owner| !self.gone.contains(owner));
        let body = Body {
            placement: emitter.placement,
            owner,
            world,
            glide: None,
            points: emitter.points.clone(),
        };
        self.tell(sim, id, |audio| {
            body.spawn(audio, id);
            self.place_ears(audio, id, body.placement);
        });
        let points =
            body.points.iter().map(|(name, _)| (id.point(name), Arc::clone(&emitter.name)));
        self.names.extend(points);
        self.bodies.insert(id, body);
    }

    pub fn despawn(&mut self, sim: &mut Simulation, id: EmitterId) {
        if self.bodies.remove(&id).is_some() {
            self.tell(sim, id, |audio| audio.despawn(id));
        }
    }

    pub fn give(&mut self, sim: &mut Simulation, id: EmitterId, to: PlayerId) {
        let owner = Some(to).filter(|to| !self.gone.contains(to));
        if let Some(body) = self.bodies.get_mut(&id) {
            body.owner = owner;
            self.tell(sim, id, |audio| audio.set_owner(id, owner));
        }
    }

    /// Takes a player out, with their own emitter. Their others lose their owner.
    pub fn dismiss(&mut self, sim: &mut Simulation, player: PlayerId) {
        self.despawn(sim, EmitterId(player.0));
        for body in self.bodies.values_mut() {
            body.owner.take_if(|owner| *owner == player);
        }
        self.gone.insert(player);
        sim.leave(player);
    }

    /// Starts a straight line from wherever an emitter is, or with no time teleports it.
    pub fn travel(
        &mut self,
        sim: &mut Simulation,
        now_s: f64,
        id: EmitterId,
        to: [f64; 3],
        over_s: Option<f64>,
    ) {
        let Some(body) = self.bodies.get_mut(&id) else { return };
        let from = body.placement.position;
        body.glide = over_s.map(|over_s| Glide { from, to, start_s: now_s, over_s });
        if over_s.is_none() {
            self.put(sim, id, to, true);
        }
    }

    /// Puts an emitter somewhere, facing as it was.
    pub fn put(&mut self, sim: &mut Simulation, id: EmitterId, position: [f64; 3], teleport: bool) {
        if let Some(body) = self.bodies.get(&id) {
            self.place(sim, id, Placement { position, ..body.placement }, teleport);
        }
    }

    /// Moves everything that is under way to where it is at a time.
    pub fn advance(&mut self, sim: &mut Simulation, now_s: f64) {
        let since_s = std::mem::replace(&mut self.moved_at_s, now_s);
        for (index, player) in self.plan.players.iter().enumerate() {
            let Some(sample) = player.track.as_ref().and_then(|track| track.sample(since_s, now_s))
            else {
                continue;
            };
            let is_new =
                player.track.as_ref().is_some_and(|track| track.sample(since_s, since_s).is_none());
            if is_new {
                self.spawn(sim, &body_of(self.plan, index, sample.placement));
            } else {
                self.place(sim, EmitterId(index as u64), sample.placement, sample.teleported);
            }
        }
        let step = |(&id, body): (&EmitterId, &mut Body)| {
            let Glide { from, to, start_s, over_s } = *body.glide.as_ref()?;
            let share = ((now_s - start_s) / over_s).min(1.0);
            body.glide.take_if(|_| share >= 1.0);
            Some((id, std::array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * share)))
        };
        for (id, position) in self.bodies.iter_mut().filter_map(step).collect::<Vec<_>>() {
            self.put(sim, id, position, false);
        }
    }

    fn enrol(&mut self, name: &Arc<str>, informed: impl IntoIterator<Item = usize>) {
        let id = *self.ids.entry(Arc::clone(name)).or_insert_with(|| {
            self.informed.push(BTreeSet::new());
            let id = EmitterId(self.informed.len() as u64 - 1);
            self.names.insert(id, Arc::clone(name));
            id
        });
        self.informed[id.0 as usize].extend(informed.into_iter().map(player_id));
    }

    fn describe_players(&self, audio: &mut Cuecast) {
        for (index, player) in self.plan.players.iter().enumerate() {
            audio.set_team(player_id(index), player.team);
            audio.set_player_world(player_id(index), player.world);
        }
    }

    fn place(&mut self, sim: &mut Simulation, id: EmitterId, placement: Placement, teleport: bool) {
        let Some(body) = self.bodies.get_mut(&id) else { return };
        body.placement = placement;
        self.tell(sim, id, |audio| {
            self.place_ears(audio, id, placement);
            if teleport {
                audio.teleport_emitter(id, placement)
            } else {
                audio.move_emitter(id, placement)
            }
        });
    }

    /// A player's listener goes with their own emitter.
    fn place_ears(&self, audio: &mut Cuecast, id: EmitterId, placement: Placement) {
        if (id.0 as usize) < self.plan.players.len() {
            audio.set_listeners(PlayerId(id.0), &[placement.into()]);
        }
    }

    /// Acts on the server's machine, and on each client's that knows of an emitter.
    fn tell<T>(&self, sim: &mut Simulation, id: EmitterId, mut act: impl FnMut(&mut Cuecast) -> T) {
        let host = self.plan.host.map(player_id);
        let clients =
            self.informed[id.0 as usize].iter().copied().map(Some).filter(|&client| client != host);
        for machine in clients.chain([None]) {
            sim.between_frames(machine).map(&mut act);
        }
    }
}

impl Body {
    fn spawn(&self, audio: &mut Cuecast, id: EmitterId) {
        audio.spawn(
            id,
            cuecast::Emitter::at(self.placement).owned_by(self.owner).in_world(self.world),
        );
        for (name, offset) in &self.points {
            audio.set_point(id, name, *offset);
        }
    }
}

/// A player's own emitter.
fn body_of(plan: &Plan, player: usize, placement: Placement) -> Emitter {
    let name = Arc::clone(&plan.players[player].name);
    Emitter { name, placement, owner: Some(player), points: Vec::new() }
}

fn players_among(callers: &[Caller]) -> impl Iterator<Item = usize> {
    callers.iter().filter_map(|caller| match caller {
        Caller::Player(index) => Some(*index),
        Caller::Server => None,
    })
}
