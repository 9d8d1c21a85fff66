//! Joins the machines' traces into an account of who heard what.

use std::collections::{BTreeMap, HashMap, HashSet};

use cuecast::trace::{Decision, PlayId, Record, Ticket, Verb};
use cuecast::{EmitterId, PlayerId, Reason, Side};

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

/// The call behind a play, wherever that call was made.
#[derive(Clone, Copy)]
struct Cause {
    number: usize,
    at_s: f64,
    emitter: Option<EmitterId>,
}

/// What one player has and has not heard.
#[derive(Default)]
pub(super) struct Account {
    pub heard: Vec<Heard>,
    pub missed: BTreeMap<Reason, u64>,
    started: HashSet<usize>,
    /// The server's causes that turned out to be the same sound as one of this player's own.
    twins: HashMap<usize, Cause>,
}

/// Follows each play from its call to each player.
#[derive(Default)]
pub(super) struct Witness {
    causes: usize,
    /// By machine, since each numbers its own plays.
    plays: HashMap<(usize, PlayId), Cause>,
    tickets: HashMap<Ticket, Cause>,
    pub accounts: BTreeMap<PlayerId, Account>,
}

impl Witness {
    /// Takes in a record whose times are the simulation's. `player` is who sits at the machine.
    pub fn observe(&mut self, machine: usize, player: Option<PlayerId>, record: &Record) {
        let play = (machine, record.play);
        let cause = self.plays.get(&play).copied();
        let account = player.map(|player| self.accounts.entry(player).or_default());
        match (&record.decision, cause, account) {
            (&Decision::Called { verb: Verb::Play, emitter, .. }, ..) => {
                self.begin(play, record.time_s, emitter);
            }
            // A replayed sound has no call of its own.
            (&Decision::Sent { ticket }, None, _) if ticket.from == Side::Server => {
                let cause = self.begin(play, record.time_s, None);
                self.tickets.insert(ticket, cause);
            }
            (&Decision::Sent { ticket }, Some(cause), _) => {
                self.tickets.insert(ticket, cause);
            }
            (Decision::Received { ticket }, _, account) => {
                let twin = |cause: &Cause| {
                    account.and_then(|account| account.twins.get(&cause.number).copied())
                };
                let cause = self.tickets.get(ticket).map(|cause| twin(cause).unwrap_or(*cause));
                self.plays.extend(cause.map(|cause| (play, cause)));
            }
            (&Decision::Merged { by: Side::Client, into }, Some(cause), Some(account)) => {
                account
                    .twins
                    .extend(self.plays.get(&(machine, into)).map(|&twin| (cause.number, twin)));
            }
            (&Decision::Withheld { player, reason, .. }, ..) => {
                *self.accounts.entry(player).or_default().missed.entry(reason).or_default() += 1;
            }
            (&Decision::Dropped { by: Side::Client, reason }, Some(cause), Some(account))
                if !account.started.contains(&cause.number) =>
            {
                *account.missed.entry(reason).or_default() += 1;
            }
            (
                &Decision::Played { at_s, offset_s, distance_m, first_person, take, pitch },
                cause,
                Some(account),
            ) => {
                let is_first = cause.is_none_or(|cause| account.started.insert(cause.number));
                if is_first || offset_s == 0.0 {
                    let (called_at_s, emitter) =
                        cause.map_or((record.time_s, None), |cause| (cause.at_s, cause.emitter));
                    let cue = record.cue.clone();
                    account.heard.push(Heard {
                        cue,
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

    fn begin(&mut self, play: (usize, PlayId), at_s: f64, emitter: Option<EmitterId>) -> Cause {
        self.causes += 1;
        let cause = Cause { number: self.causes, at_s, emitter };
        self.plays.insert(play, cause);
        cause
    }
}
