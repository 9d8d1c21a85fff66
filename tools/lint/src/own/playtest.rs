//! Traces. Those in one folder are one playtest, and join up by the tickets of their messages.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_shared::trace::{Decision, FORMAT, Header, Note, Reason, Record, Side, Ticket, Verb};
use cuecast_shared::{EmitterId, PlayId};
use rustc_hash::FxHashMap;

use super::{has_extension, sniff, split};
use crate::files::{FileId, Files, Place};
use crate::findings::Findings;
use crate::output::plural;

/// What a trace in a folder may be called. Its first line decides whether it is one.
const EXTENSIONS: &[&str] = &["json", "jsonl", "log", "ndjson", "trace", "txt"];

#[derive(Default)]
pub struct Playtest {
    pub machines: Vec<Machine>,
    /// Whether some of it could not be read, so that a missing record proves nothing.
    pub has_gaps: bool,
}

pub struct Machine {
    pub name: String,
    /// Each cue's plays, in order.
    pub cues: BTreeMap<String, Vec<Play>>,
}

/// All that one machine recorded about one play.
pub struct Play {
    /// Its first record.
    pub place: Place,
    /// When that was, on this machine's clock.
    pub time_s: f64,
    /// `None` if it came from another machine.
    pub call: Option<Call>,
    pub heard: Option<Heard>,
    /// Whether it turned out to be an earlier play.
    pub is_merged: bool,
    /// Whether a play from the server turned out to be this one.
    pub is_confirmed: bool,
    /// Why this machine dropped it, or did not send it to someone.
    pub reasons: Vec<Reason>,
    /// How near the nearest player was from whom it was withheld.
    pub nearest_m: Option<f32>,
    pub sent: Vec<Ticket>,
    pub received: Option<Ticket>,
    /// Whether a server decided anything about it.
    pub is_judged: bool,
}

pub struct Call {
    pub emitter: Option<EmitterId>,
    pub position: Option<[f64; 3]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heard {
    Placed,
    FirstPerson,
    Flat,
}

impl Playtest {
    pub fn cues(&self) -> BTreeSet<&str> {
        self.machines.iter().flat_map(|machine| machine.cues.keys().map(String::as_str)).collect()
    }

    pub fn plays<'a>(&'a self, cue: &'a str) -> impl Iterator<Item = &'a Play> + Clone {
        self.machines.iter().flat_map(move |machine| machine.plays(cue))
    }
}

impl Machine {
    pub fn plays(&self, cue: &str) -> &[Play] {
        self.cues.get(cue).map_or(&[], Vec::as_slice)
    }
}

pub fn read_all(files: &Files, alone: bool, findings: &mut Findings) -> Vec<Playtest> {
    let mut playtests = BTreeMap::<&str, Playtest>::new();
    for (file, path) in files.iter().filter(|(_, path)| alone || has_extension(path, EXTENSIONS)) {
        let is_named = has_extension(path, &["jsonl", "ndjson", "trace"]);
        if is_named && alone || is_trace(sniff(files, file), is_named) {
            let playtest = playtests.entry(split(path).0).or_default();
            let machine = files.text(file).map(|text| read(files, file, &text, playtest));
            let machine = machine.and_then(|machine| files.or_unread(file, machine));
            playtest.has_gaps |= machine.is_none();
            playtest.machines.extend(machine);
        }
    }
    for (folder, playtest) in playtests.iter().filter(|(_, it)| !it.machines.is_empty()) {
        let within = if folder.is_empty() { String::new() } else { format!(" in {folder}") };
        findings.subjects.push(plural(playtest.machines.len(), "trace") + &within);
    }
    playtests.into_values().collect()
}

/// A file that `is_named` as a trace is still one with something ahead of its header, and is unread.
fn is_trace(mut start: Vec<u8>, is_named: bool) -> bool {
    // That leaves the same letters whether it was saved as UTF-8 or as UTF-16.
    start.retain(u8::is_ascii_graphic);
    (is_named || start.starts_with(b"{"))
        && String::from_utf8_lossy(&start).contains("\"cuecast_trace\":")
}

fn read(
    files: &Files,
    file: FileId,
    text: &str,
    playtest: &mut Playtest,
) -> Result<Machine, String> {
    let mut lines = (1..).zip(text.split_inclusive('\n')).filter(|(_, it)| !it.trim().is_empty());
    let header = lines.next().and_then(|(_, line)| serde_json::from_str::<Header>(line).ok());
    let Header { cuecast_trace: format, machine: name, .. } =
        header.ok_or("not a Cuecast trace: its first line is not a trace's header")?;
    if format > FORMAT {
        return Err(format!("trace format {format} is newer than this Cuecast reads ({FORMAT})"));
    }
    let mut machine = Machine { name, cues: BTreeMap::new() };
    // Where each play is among its cue's, or `None` if it is a stop or a change.
    let mut indices = FxHashMap::<PlayId, Option<usize>>::default();
    for (number, line) in lines {
        let Ok(record) = serde_json::from_str::<Record>(line) else {
            // A crash cuts the last line short, and that loses nothing before it.
            if line.ends_with('\n') && serde_json::from_str::<Note>(line).is_err() {
                files.mark_unread(file, format!("line {number} is not a trace record"));
                playtest.has_gaps = true;
            }
            continue;
        };
        let plays = machine.cues.entry(record.cue).or_default();
        let index = *indices.entry(record.play).or_insert_with(|| match record.decision {
            Decision::Called { verb, .. } if verb != Verb::Play => None,
            _ => {
                plays.push(Play::new(Place::line(file, number), record.time_s));
                Some(plays.len() - 1)
            }
        });
        let Some(play) = index.and_then(|index| plays.get_mut(index)) else { continue };
        let confirms = match record.decision {
            Decision::Merged { into, .. } if play.received.is_some() => indices.get(&into),
            _ => None,
        };
        play.add(record.decision);
        if let Some(earlier) = confirms.and_then(|index| plays.get_mut((*index)?)) {
            earlier.is_confirmed = true;
        }
    }
    Ok(machine)
}

impl Play {
    fn new(place: Place, time_s: f64) -> Self {
        Self {
            place,
            time_s,
            call: None,
            heard: None,
            is_merged: false,
            is_confirmed: false,
            reasons: Vec::new(),
            nearest_m: None,
            sent: Vec::new(),
            received: None,
            is_judged: false,
        }
    }

    fn add(&mut self, decision: Decision) {
        match decision {
            Decision::Called { emitter, position, .. } => {
                self.call = Some(Call { emitter, position })
            }
            Decision::Dropped { by, reason } => {
                self.is_judged |= by == Side::Server;
                self.add_reason(reason);
            }
            Decision::Withheld { reason, distance_m, .. } => {
                self.is_judged = true;
                self.nearest_m = self.nearest_m.into_iter().chain(distance_m).reduce(f32::min);
                self.add_reason(reason);
            }
            Decision::Sent { ticket } => {
                self.is_judged |= ticket.from == Side::Server;
                self.sent.push(ticket);
            }
            Decision::Received { ticket } => self.received = Some(ticket),
            Decision::Merged { .. } => self.is_merged = true,
            Decision::Played { distance_m: Some(_), .. } => self.heard = Some(Heard::Placed),
            Decision::Played { first_person: true, .. } => self.heard = Some(Heard::FirstPerson),
            Decision::Played { .. } => self.heard = Some(Heard::Flat),
            _ => {}
        }
    }

    fn add_reason(&mut self, reason: Reason) {
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }
}
