//! An account of who heard what, kept from the machines' traces.

use std::collections::{BTreeMap, HashSet};

use cuecast::trace::{Decision, Record, Verb};
use cuecast::{EmitterId, PlayerId, Reason, Side};
use cuecast_shared::trace::{CallNumber, Join};

/// A sound that a client started. One that resumes part-way is not listed again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heard {
    /// The cue's name.
    pub cue: String,
    /// The emitter that it was played on.
    pub emitter: Option<EmitterId>,
    /// When the call that caused it was made.
    pub called_at_s: f64,
    /// When it started to sound.
    pub at_s: f64,
    /// How far in it started.
    pub offset_s: f64,
    /// How far away it was, or `None` if it was flat.
    pub distance_m: Option<f32>,
    /// Whether it was one of the cue's `owner_sounds`.
    pub first_person: bool,
    /// Which of the cue's sounds was picked, from 0.
    pub take: usize,
    /// The pitch that was picked.
    pub pitch: f32,
}

/// When and on what a call was made.
#[derive(Clone, Copy)]
struct Cause {
    at_s: f64,
    emitter: Option<EmitterId>,
    /// A stop or a change that is refused is no sound missed.
    is_play: bool,
}

/// What one player has and has not heard.
#[derive(Default)]
pub(super) struct Account {
    pub heard: Vec<Heard>,
    pub missed: BTreeMap<Reason, u64>,
    started: HashSet<CallNumber>,
}

/// Keeps each player's account.
#[derive(Default)]
pub(super) struct Witness {
    join: Join,
    /// By the number of their call.
    causes: Vec<Cause>,
    pub accounts: BTreeMap<PlayerId, Account>,
}

impl Witness {
    /// Takes in a record whose times are the simulation's. `player` is who sits at the machine.
    pub fn observe(&mut self, machine: usize, player: Option<PlayerId>, record: &Record) {
        let call = self.join.observe(machine, record);
        if call == self.causes.len() {
            let (emitter, is_play) = match record.decision {
                Decision::Called { emitter, verb, .. } => (emitter, verb == Verb::Play),
                _ => (None, true),
            };
            self.causes.push(Cause { at_s: record.time_s, emitter, is_play });
        }
        let account = player.map(|player| self.accounts.entry(player).or_default());
        match (&record.decision, account) {
            (&Decision::Withheld { player, reason, .. }, _) => {
                *self.accounts.entry(player).or_default().missed.entry(reason).or_default() += 1;
            }
            (&Decision::Dropped { by: Side::Client, reason }, Some(account))
                if self.causes[call].is_play && !account.started.contains(&call) =>
            {
                *account.missed.entry(reason).or_default() += 1;
            }
            (
                &Decision::Played { at_s, offset_s, distance_m, first_person, take, pitch, .. },
                Some(account),
            ) => {
                let is_first = account.started.insert(call);
                if is_first || offset_s == 0.0 {
                    let Cause { at_s: called_at_s, emitter, .. } = self.causes[call];
                    account.heard.push(Heard {
                        cue: record.cue.clone(),
                        emitter,
                        called_at_s,
                        at_s,
                        offset_s,
                        distance_m,
                        first_person,
                        take,
                        pitch,
                    });
                }
            }
            _ => {}
        }
    }
}
