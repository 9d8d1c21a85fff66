//! Who heard what and why, worked out from the machines' traces alone.
//!
//! The server's trace has each call, and for each player a ticket or a reason to withhold it. The
//! ticket turns up again in that player's trace, beside what their machine did about it.

use std::collections::BTreeMap;
use std::fmt;

use cuecast::Reason;
use cuecast::trace::{Decision, PlayId, Record, Verb};

use crate::machine::emitter_name;
use crate::scene::Witness;
use crate::script::Player;

/// What became of one sound for one player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// It played flat, as the owner's own sound.
    FirstPerson,
    /// It played flat, as it does for everybody.
    Flat,
    /// It played from this many metres away.
    Placed(f32),
    /// It did not play, for this reason, and perhaps at a known distance in metres.
    Silent(Reason, Option<f32>),
    /// No trace mentions it.
    Unknown,
}

/// A sound that the server dealt with, or a run of them such as a burst.
#[derive(Clone, Debug)]
pub struct Row {
    /// When the server first played it.
    pub at_s: f64,
    /// The cue's name.
    pub cue: String,
    /// What it was played on.
    pub source: Option<String>,
    /// How many times the server played it.
    pub plays: usize,
    /// For each witness, what became of the first play, and how many voices all of them were given.
    pub heard: Vec<(Fate, usize)>,
}

/// A table with a row for each sound and a column for each player.
#[derive(Clone, Debug)]
pub struct Report {
    /// The sounds that the server dealt with, in order.
    pub rows: Vec<Row>,
    /// For each cue that the server had no part in, how often each witness played it.
    pub unsent: BTreeMap<String, Vec<usize>>,
    players: Vec<Player>,
}

impl Report {
    /// Joins up the traces, of which the host's is the server's too.
    pub fn new(witnesses: &[Witness]) -> Self {
        let host = witnesses.iter().find(|witness| witness.player == Player::Host);
        let server = host.map_or(&[][..], |host| &host.trace);
        let (mut rows, mut unsent) = (Vec::<Row>::new(), BTreeMap::new());
        for call in server {
            let Decision::Called { verb: Verb::Play, emitter, .. } = call.decision else {
                continue;
            };
            let is_routed = about(server, call.play).any(|decision| {
                matches!(decision, Decision::Sent { .. } | Decision::Withheld { .. })
            });
            if !is_routed {
                let totals =
                    || witnesses.iter().map(|witness| voices(witness, &call.cue)).collect();
                unsent.entry(call.cue.clone()).or_insert_with(totals);
                continue;
            }
            let heard = witnesses.iter().map(|witness| follow(server, call.play, witness));
            let source = emitter.and_then(emitter_name);
            match rows.last_mut().filter(|row| row.cue == call.cue && row.source == source) {
                Some(row) => {
                    row.plays += 1;
                    row.heard.iter_mut().zip(heard).for_each(|(total, (_, more))| total.1 += more);
                }
                None => {
                    let (at_s, cue) = (call.time_s, call.cue.clone());
                    rows.push(Row { at_s, cue, source, plays: 1, heard: heard.collect() });
                }
            }
        }
        Self { rows, unsent, players: witnesses.iter().map(|witness| witness.player).collect() }
    }
}

fn about(trace: &[Record], play: PlayId) -> impl Iterator<Item = &Decision> {
    trace.iter().filter(move |record| record.play == play).map(|record| &record.decision)
}

fn voices(witness: &Witness, cue: &str) -> usize {
    let of_cue = witness.trace.iter().filter(|record| record.cue == cue);
    of_cue.filter(|record| matches!(record.decision, Decision::Played { .. })).count()
}

/// Follows one of the server's plays to one player: its fate there, and how many voices it got.
fn follow(server: &[Record], play: PlayId, witness: &Witness) -> (Fate, usize) {
    let (me, trace) = (witness.player.id(), &witness.trace);
    // A host's call goes to its own client too, under the same id.
    let mut local_ids = Vec::from_iter((witness.player == Player::Host).then_some(play));
    let mut fate = Fate::Unknown;
    for decision in about(server, play) {
        match *decision {
            Decision::Withheld { player, reason, distance_m } if player == me => {
                fate = Fate::Silent(reason, distance_m);
            }
            Decision::Sent { ticket } if ticket.player == me => {
                let receipt = Decision::Received { ticket };
                let arrivals = trace.iter().filter(|record| record.decision == receipt);
                local_ids.extend(arrivals.map(|record| record.play));
            }
            _ => {}
        }
    }
    for record in trace {
        if let Decision::Merged { into, .. } = record.decision
            && local_ids.contains(&record.play)
        {
            local_ids.push(into);
        }
    }

    let mut voices = 0;
    for record in trace.iter().filter(|record| local_ids.contains(&record.play)) {
        match record.decision {
            Decision::Played { first_person, distance_m, .. } => {
                let flat = if first_person { Fate::FirstPerson } else { Fate::Flat };
                fate = distance_m.map_or(flat, Fate::Placed);
                voices += 1;
            }
            Decision::Dropped { reason, .. } if fate == Fate::Unknown => {
                fate = Fate::Silent(reason, None);
            }
            _ => {}
        }
    }
    (fate, voices)
}

impl fmt::Display for Fate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FirstPerson => write!(formatter, "first-person"),
            Self::Flat => write!(formatter, "flat, for all"),
            Self::Placed(metres) => write!(formatter, "from {metres:.0} m"),
            Self::Silent(reason, Some(metres)) => write!(formatter, "no: {reason}, {metres:.0} m"),
            Self::Silent(reason, None) => write!(formatter, "no: {reason}"),
            Self::Unknown => write!(formatter, "no: never reached them"),
        }
    }
}

impl Report {
    fn cells(&self) -> Vec<Vec<String>> {
        let times = |count: usize| if count > 1 { format!(" x{count}") } else { String::new() };
        let names = self.players.iter().map(Player::to_string);
        let mut lines = vec![["Time".into(), "Sound".into()].into_iter().chain(names).collect()];
        for Row { at_s, cue, source, plays, heard } in &self.rows {
            let source = source.as_ref().map_or(String::new(), |source| format!("{source}: "));
            let lead =
                [format!("{:4.1}", at_s.max(0.0)), format!("{source}{cue}{}", times(*plays))];
            let fates = heard.iter().map(|(fate, voices)| format!("{fate}{}", times(*voices)));
            lines.push(lead.into_iter().chain(fates).collect());
        }
        for (cue, totals) in &self.unsent {
            let lead = [String::new(), format!("{cue} (never sent)")];
            let totals = totals.iter().map(|total| format!("heard {total}"));
            lines.push(lead.into_iter().chain(totals).collect());
        }
        lines
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.cells();
        let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
        for line in &lines {
            let cells = line.iter().enumerate();
            let text: String = cells.map(|(at, cell)| format!("{cell:0$}  ", width(at))).collect();
            writeln!(formatter, "{}", text.trim_end())?;
        }
        Ok(())
    }
}
