//! Gathers all that every machine recorded about each sound.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use cuecast_shared::level::Route;
use cuecast_shared::trace::{Decision, Join, Reason, Record, Side, Ticket, Verb};
use cuecast_shared::{EmitterId, PlayerId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::Machine;

/// One sound, however many machines called it and however often.
pub struct Play {
    pub cue: String,
    pub verb: Verb,
    /// The first that any machine knew of it.
    pub at_s: f64,
    pub emitter: Option<EmitterId>,
    pub position: Option<[f64; 3]>,
    pub owner: Option<PlayerId>,
    /// Each machine whose game called it, and how many times.
    pub callers: Vec<(usize, usize)>,
    /// The player who asked the server to relay it.
    pub requester: Option<PlayerId>,
    /// Why the server would not have it.
    pub refusal: Option<Reason>,
    pub fates: BTreeMap<PlayerId, Fate>,
}

/// What became of a sound for one player.
#[derive(Default)]
pub struct Fate {
    /// When it was last called, sent or received.
    pub latest_s: f64,
    pub is_sent: bool,
    pub is_received: bool,
    /// Whether their own game called it.
    pub is_called: bool,
    /// The server's reason, and how far away they were.
    pub withheld: Option<(Reason, Option<f32>)>,
    /// Their own machine's reasons, each with its time.
    pub dropped: Vec<(f64, Reason)>,
    pub voices: Vec<Voice>,
    /// Each way that it took to them, from when.
    pub routes: Vec<(f64, Route)>,
}

/// A stretch for which a sound was heard.
pub struct Voice {
    pub at_s: f64,
    /// When it ran out, which for a loop is never.
    pub ends_at_s: f64,
    pub silenced_at_s: Option<f64>,
    /// How many of its fate's drops came before it.
    pub earlier_drops: usize,
    pub offset_s: f64,
    pub distance_m: Option<f32>,
    pub is_first_person: bool,
    pub gain: f32,
}

/// Every sound, in order of time.
pub fn gather(machines: &[Machine]) -> Vec<Play> {
    let mut join = Join::default();
    let records = in_causal_order(machines).into_iter();
    let calls: Vec<_> =
        records.map(|(index, record)| (join.observe(index, record), index, record)).collect();
    let mut plays = BTreeMap::new();
    for (call, index, record) in calls {
        let play = plays.entry(join.sound(call)).or_insert_with(|| Play::new(record));
        play.add((index, &machines[index]), record);
    }
    let mut plays: Vec<Play> = plays.into_values().collect();
    plays.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
    plays
}

/// By time, except that a message is sent before it arrives, whatever the clocks say.
fn in_causal_order(machines: &[Machine]) -> Vec<(usize, &Record)> {
    let all = machines.iter().flat_map(|machine| &machine.records);
    let mut unsent: FxHashSet<Ticket> = all.filter_map(sent).collect();
    let mut next = vec![0; machines.len()];
    let head = |next: &[usize], index: usize| {
        let record = machines[index].records.get(next[index])?;
        Some(Reverse(((record.time_s * 1e6) as i64, index)))
    };
    let mut ready: BinaryHeap<_> = (0..machines.len()).filter_map(|it| head(&next, it)).collect();
    let mut parked = FxHashMap::<Ticket, Vec<usize>>::default();
    let mut ordered = Vec::new();
    loop {
        let Some(Reverse((_, index))) = ready.pop() else {
            // Only traces of different matches could wait for each other.
            let Some((ticket, waiting)) = parked.extract_if(|_, _| true).next() else { break };
            unsent.remove(&ticket);
            ready.extend(waiting.into_iter().filter_map(|index| head(&next, index)));
            continue;
        };
        let record = &machines[index].records[next[index]];
        if let Decision::Received { ticket } = record.decision
            && unsent.contains(&ticket)
        {
            parked.entry(ticket).or_default().push(index);
            continue;
        }
        ordered.push((index, record));
        next[index] += 1;
        let ticket = sent(record).filter(|ticket| unsent.remove(ticket));
        let woken = ticket.and_then(|ticket| parked.remove(&ticket)).into_iter().flatten();
        ready.extend(woken.chain([index]).filter_map(|index| head(&next, index)));
    }
    ordered
}

fn sent(record: &Record) -> Option<Ticket> {
    match record.decision {
        Decision::Sent { ticket } => Some(ticket),
        _ => None,
    }
}

impl Play {
    fn new(first: &Record) -> Self {
        Self {
            cue: first.cue.clone(),
            verb: Verb::Play,
            at_s: first.time_s,
            emitter: None,
            position: None,
            owner: None,
            callers: Vec::new(),
            requester: None,
            refusal: None,
            fates: BTreeMap::new(),
        }
    }

    fn add(&mut self, (index, machine): (usize, &Machine), record: &Record) {
        let time_s = record.time_s;
        let mut unseated = Fate::default();
        let whose = match record.decision {
            Decision::Sent { ticket } | Decision::Received { ticket } => Some(ticket.player),
            Decision::Withheld { player, .. } => Some(player),
            Decision::Routed { player, .. } => player.or(machine.player),
            // A host's call is the server's too, and need not concern its own player.
            Decision::Called { owner, .. } if machine.serves && owner != machine.player => None,
            Decision::Requested { .. }
            | Decision::Dropped { by: Side::Server, .. }
            | Decision::Merged { .. } => None,
            _ => machine.player,
        };
        let fate = whose.map_or(&mut unseated, |player| self.fates.entry(player).or_default());
        if let Decision::Called { .. } | Decision::Sent { .. } | Decision::Received { .. } =
            record.decision
        {
            fate.latest_s = time_s;
        }
        match record.decision {
            Decision::Called { verb, emitter, position, owner, .. } => {
                (self.verb, self.owner, fate.is_called) = (verb, self.owner.or(owner), true);
                (self.emitter, self.position) =
                    (self.emitter.or(emitter), self.position.or(position));
                match self.callers.iter_mut().find(|(caller, _)| *caller == index) {
                    Some((_, times)) => *times += 1,
                    None => self.callers.push((index, 1)),
                }
            }
            Decision::Requested { verb, emitter, position } => {
                (self.verb, self.emitter) = (verb, self.emitter.or(emitter));
                self.position = self.position.or(position);
            }
            Decision::Sent { ticket } | Decision::Received { ticket }
                if ticket.from == Side::Client =>
            {
                self.requester = Some(ticket.player)
            }
            Decision::Sent { .. } => fate.is_sent = true,
            Decision::Received { .. } => fate.is_received = true,
            Decision::Withheld { reason, distance_m, .. } => {
                fate.withheld = Some((reason, distance_m))
            }
            Decision::Dropped { by: Side::Server, reason } => self.refusal = Some(reason),
            Decision::Dropped { reason, .. } => fate.dropped.push((time_s, reason)),
            Decision::Played {
                at_s,
                offset_s,
                distance_m,
                first_person,
                gain,
                length_s,
                position,
                ..
            } => {
                self.position = self.position.or(position);
                fate.voices.push(Voice {
                    at_s,
                    ends_at_s: at_s + length_s.map_or(f64::INFINITY, f64::from),
                    silenced_at_s: None,
                    earlier_drops: fate.dropped.len(),
                    offset_s,
                    distance_m,
                    is_first_person: first_person,
                    gain,
                });
            }
            Decision::Silenced { at_s } => {
                if let Some(voice) = fate.voices.last_mut().filter(|voice| at_s < voice.ends_at_s) {
                    voice.silenced_at_s = Some(at_s);
                }
            }
            Decision::Routed { ref route, .. } => fate.routes.push((time_s, Route::clone(route))),
            _ => {}
        }
    }
}

impl Voice {
    pub fn until_s(&self) -> f64 {
        self.silenced_at_s.unwrap_or(self.ends_at_s)
    }

    pub fn level_db(&self) -> f32 {
        (20.0 * self.gain.log10()).max(-120.0)
    }
}
