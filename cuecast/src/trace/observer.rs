//! Looks at a machine now and then, and gives the facts that are new.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use cuecast_shared::bank::{Cue, Kind};
use cuecast_shared::level::Level;
use cuecast_shared::trace::{
    Decision, Fact, FloorPlan, LOAD_INTERVAL_S, PLACE_INTERVAL_S, Record, Verb,
};
use cuecast_shared::{Context, CueId, Pose};

use super::floor_plan;
use crate::{Cuecast, EmitterId, PlayerId, WorldId};

/// A sound this long can move far enough to be worth following on a map.
const LONG_S: f64 = 2.0;

#[derive(Debug, Default)]
pub(super) struct Observer {
    placed_at_s: Option<f64>,
    loaded_at_s: Option<f64>,
    /// The cues that records have mentioned since the last look, each with any emitter.
    mentions: Vec<(CueId, Option<EmitterId>)>,
    /// What was last said of each.
    cues: HashMap<CueId, Fact>,
    listeners: BTreeMap<PlayerId, Fact>,
    /// The emitters that are being followed, each with where it was last said to be, and until when.
    emitters: BTreeMap<EmitterId, (Option<[f64; 3]>, f64)>,
    /// Each world's level, and how far open each of its portals was last said to be.
    levels: BTreeMap<WorldId, (Arc<Level>, Vec<f32>)>,
    /// In a simulation, where the server's trace has them.
    skips_levels_on_clients: bool,
}

impl Observer {
    pub fn new(is_simulated: bool) -> Self {
        Self { skips_levels_on_clients: is_simulated, ..Self::default() }
    }

    pub fn read(&mut self, record: &Record) {
        let emitter = match record.decision {
            Decision::Called { verb: Verb::Play, emitter, .. }
            | Decision::Requested { verb: Verb::Play, emitter, .. } => emitter,
            Decision::Received { .. } => None,
            _ => return,
        };
        self.mentions.push((CueId::of(&record.cue), emitter));
    }

    pub fn look(&mut self, audio: &Cuecast, now_s: f64) -> Vec<Fact> {
        let (mut facts, context) = (Vec::new(), audio.context());
        if self.loaded_at_s.is_none() {
            facts.push(audio.role());
        }
        for (id, emitter) in std::mem::take(&mut self.mentions) {
            let Some(cue) = context.bank.cue(id) else { continue };
            let fact = describe(cue);
            if self.cues.insert(id, fact.clone()).as_ref() != Some(&fact) {
                facts.push(fact);
            }
            let length_s = if cue.looped { f64::INFINITY } else { cue.longest_s() };
            if let Some(id) = emitter.filter(|_| cue.kind == Kind::Spatial && length_s >= LONG_S) {
                let (_, until_s) = self.emitters.entry(id).or_insert((None, now_s));
                *until_s = until_s.max(now_s + length_s);
            }
        }
        if is_due(&mut self.placed_at_s, now_s, PLACE_INTERVAL_S) {
            self.look_at_listeners(context, audio, &mut facts);
            self.look_at_emitters(context, now_s, &mut facts);
            if audio.serves() || !self.skips_levels_on_clients {
                self.look_at_levels(audio, &mut facts);
            }
        }
        if is_due(&mut self.loaded_at_s, now_s, LOAD_INTERVAL_S) {
            facts.extend(audio.load());
        }
        facts
    }

    fn look_at_listeners(&mut self, context: &Context, audio: &Cuecast, facts: &mut Vec<Fact>) {
        // What a client knows of other players decides nothing that they hear.
        let serves = audio.serves();
        let players = context.stage.players().map(|(id, _)| id);
        let mut players: Vec<_> =
            players.filter(|&id| serves || Some(id) == audio.player()).collect();
        players.extend(self.listeners.keys());
        players.sort_unstable();
        players.dedup();
        for player in players {
            let known = context.stage.player(player);
            let ears = context.stage.player(known.follows.unwrap_or(player)).ears.iter().map(ear);
            let fact = Fact::Listener {
                player,
                ears: ears.collect(),
                team: known.team,
                world: known.world,
            };
            if self.listeners.get(&player) != Some(&fact) {
                self.listeners.insert(player, fact.clone());
                facts.push(fact);
            }
        }
    }

    fn look_at_levels(&mut self, audio: &Cuecast, facts: &mut Vec<Fact>) {
        let is_loaded = |contents: &Arc<Level>, world: &WorldId| {
            audio.levels().get(world).is_some_and(|level| Arc::ptr_eq(contents, &level.contents))
        };
        let gone = self.levels.extract_if(.., |world, (contents, _)| !is_loaded(contents, world));
        facts.extend(gone.map(|(world, _)| Fact::Level { world, plan: FloorPlan::default() }));
        for (&world, level) in audio.levels() {
            let (contents, said) = self.levels.entry(world).or_insert_with(|| {
                let plan = floor_plan::draw(&level.contents, level.layout());
                facts.push(Fact::Level { world, plan });
                let name = |name: &String| Fact::EmitterName {
                    emitter: level.emitter_of(name),
                    name: name.clone(),
                };
                facts.extend(level.contents.sounds.keys().map(name));
                (Arc::clone(&level.contents), level.portals().map(|(_, it)| it.open).collect())
            });
            for (name, said) in contents.portals.keys().zip(said) {
                let open = audio.opening((world, &name[..])).unwrap_or(*said);
                if std::mem::replace(said, open) != open {
                    facts.push(Fact::Portal { world, name: name.clone(), open });
                }
            }
        }
    }

    fn look_at_emitters(&mut self, context: &Context, now_s: f64, facts: &mut Vec<Fact>) {
        self.emitters.retain(|&emitter, (said, until_s)| {
            let found = context.stage.find(emitter);
            let position = found.map(|(_, it)| it.pose.position().map(centimetres));
            if std::mem::replace(said, position) != position {
                facts.push(Fact::Emitter { emitter, position });
            }
            position.is_some() && now_s < *until_s
        });
    }
}

fn is_due(last_s: &mut Option<f64>, now_s: f64, interval_s: f64) -> bool {
    // A frame that comes a hair early counts, or the interval would slip by a whole frame.
    let is_due = last_s.is_none_or(|last_s| now_s - last_s >= interval_s - 1e-3);
    if is_due {
        *last_s = Some(now_s);
    }
    is_due
}

fn describe(cue: &Cue) -> Fact {
    let range_m = (cue.kind == Kind::Spatial).then_some(cue.attenuation.max_distance_m);
    Fact::Cue { name: cue.name.clone(), kind: cue.kind, range_m, trigger: cue.trigger }
}

fn ear(pose: &Pose) -> [f64; 4] {
    let [x, y, z, w] = pose.rotation().map(f64::from);
    let yaw = (2.0 * (x * z + w * y)).atan2(1.0 - 2.0 * (x * x + y * y));
    let [x, y, z] = pose.position().map(centimetres);
    [x, y, z, yaw.to_degrees().round() + 0.0]
}

fn centimetres(metres: f64) -> f64 {
    (metres * 100.0).round() / 100.0 + 0.0
}
