//! What the game calls its players and emitters, and how its cues are declared.

use std::collections::BTreeMap;

use cuecast_shared::bank::{Kind, Trigger};
use cuecast_shared::trace::{Decision, Fact};
use cuecast_shared::{EmitterId, PlayerId};

use crate::machine::Machine;

#[derive(Clone, Copy)]
pub struct Declared {
    pub kind: Kind,
    pub range_m: Option<f32>,
    pub trigger: Trigger,
}

#[derive(Default)]
pub struct Names {
    /// Everybody who is mentioned anywhere.
    pub players: BTreeMap<PlayerId, String>,
    pub cues: BTreeMap<String, Declared>,
    /// Each name that an id has had, with when it was given.
    emitters: BTreeMap<EmitterId, Vec<(f64, String)>>,
}

impl Names {
    pub fn of(machines: &[Machine]) -> Self {
        let mut names = Self::default();
        let seated = machines.iter().filter_map(|it| Some((it.player?, it.name.clone())));
        names.players.extend(seated);
        // The server's rules hold, so it has the last word.
        let mut machines: Vec<_> = machines.iter().collect();
        machines.sort_by_key(|machine| machine.serves);
        for note in machines.iter().flat_map(|machine| &machine.notes) {
            match note.fact {
                Fact::PlayerName { player, ref name } => {
                    names.players.insert(player, name.clone());
                }
                Fact::EmitterName { emitter, ref name } => {
                    names.emitters.entry(emitter).or_default().push((note.time_s, name.clone()));
                }
                Fact::Cue { ref name, kind, range_m, trigger } => {
                    names.cues.insert(name.clone(), Declared { kind, range_m, trigger });
                }
                Fact::Listener { player, .. } | Fact::Link { player, .. } => names.meet(player),
                _ => {}
            }
        }
        for record in machines.iter().flat_map(|machine| &machine.records) {
            match record.decision {
                Decision::Sent { ticket } | Decision::Received { ticket } => {
                    names.meet(ticket.player)
                }
                Decision::Withheld { player, .. }
                | Decision::Called { owner: Some(player), .. }
                | Decision::Routed { player: Some(player), .. } => names.meet(player),
                _ => {}
            }
        }
        names.emitters.values_mut().for_each(|all| all.sort_by(|a, b| a.0.total_cmp(&b.0)));
        names
    }

    pub fn player(&self, player: PlayerId) -> &str {
        self.players.get(&player).map_or("somebody", String::as_str)
    }

    /// The name that an id had at a time.
    pub fn emitter(&self, emitter: EmitterId, time_s: f64) -> String {
        let Some(all) = self.emitters.get(&emitter) else {
            return format!("emitter {}", emitter.0);
        };
        let index = all.partition_point(|&(given_s, _)| given_s <= time_s).saturating_sub(1);
        all[index].1.clone()
    }

    fn meet(&mut self, player: PlayerId) {
        self.players.entry(player).or_insert_with(|| format!("player {player}"));
    }
}
