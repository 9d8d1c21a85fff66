//! A cue that was played in a playtest and reached no one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cuecast_shared::trace::{Reason, Side, Ticket};
use rustc_hash::FxHashSet;

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::output::plural;
use crate::own::playtest::{Play, Playtest};

pub const RULE: &Rule = &Rule {
    name: "cue-nobody-heard",
    severity: Severity::Warning,
    summary: "In a playtest, a cue was played and no player ever heard it",
    explanation: "\
Every play of the cue was refused, withheld from every player, or dropped when it arrived. The \
message gives the commonest reason: often a range in the wrong units, a listener that was never \
placed, or an emitter that was never spawned.

This needs the server's trace, and the trace of each client to which the cue was sent: without \
them it may have been heard, and nothing is reported. One or two plays that merely had nobody in \
range or in their audience are a note.",
};

/// Fewer plays than this may simply have had nobody around.
const PLAYS: usize = 3;

pub fn check(playtest: &Playtest, findings: &mut Findings) {
    for cue in playtest.cues().into_iter().filter(|_| !playtest.has_gaps) {
        let plays = playtest.plays(cue);
        let is_dropped = |play: &&Play| !play.reasons.is_empty();
        let dropped: FxHashSet<Ticket> =
            plays.clone().filter(is_dropped).filter_map(|it| it.received).collect();
        let may_be_heard = |play: &Play| {
            play.heard.is_some()
                || play.sent.iter().any(|ticket| !dropped.contains(ticket))
                // Its owner, or each client, plays it without the server's word.
                || play.received.is_some_and(|ticket| ticket.from == Side::Client)
                || play.reasons.contains(&Reason::WrongTrigger)
        };
        let judged: Vec<&Play> =
            plays.clone().filter(|it| it.is_judged && it.call.is_some()).collect();
        if judged.is_empty() || plays.clone().any(may_be_heard) {
            continue;
        }
        let mut counts = BTreeMap::<Reason, usize>::new();
        let decisive = plays.clone().filter(|play| play.is_judged || play.received.is_some());
        decisive.flat_map(|it| &it.reasons).for_each(|it| *counts.entry(*it).or_default() += 1);
        let Some((reason, _)) = counts.into_iter().min_by_key(|&(_, count)| Reverse(count)) else {
            continue;
        };
        let nearest_m = plays.filter_map(|play| play.nearest_m).reduce(f32::min);
        let nearest = match nearest_m.filter(|_| reason == Reason::OutOfRange) {
            Some(metres) => format!(", with the nearest listener {metres:.0} m away"),
            None => String::new(),
        };
        let what =
            if cue.is_empty() { "a cue that is not loaded".to_owned() } else { format!("`{cue}`") };
        let message =
            format!("nobody heard {what} in {}: {reason}{nearest}", plural(judged.len(), "play"));
        let is_chance = judged.len() < PLAYS && is_ordinary(reason);
        let severity = if is_chance { Severity::Note } else { RULE.severity };
        let finding = Finding::new(RULE, judged[0].place, message, fix(reason));
        findings.findings.push(Finding { severity, ..finding });
    }
}

/// Whether a correct game withholds sounds for this reason all the time.
fn is_ordinary(reason: Reason) -> bool {
    use Reason::{Filtered, Hidden, NoListener, NotInAudience, OtherWorld, OutOfRange};
    matches!(reason, OutOfRange | OtherWorld | NotInAudience | Hidden | Filtered | NoListener)
}

fn fix(reason: Reason) -> &'static str {
    match reason {
        Reason::OutOfRange => {
            "check that positions are in metres, or raise the cue's `max_distance`"
        }
        Reason::NoListener => {
            "place each player's listener, on the server as well as on the client"
        }
        Reason::OtherWorld => "put the emitter and the listeners in the same world",
        Reason::NotInAudience => {
            "check the cue's `audience`, the emitter's owner and the players' teams"
        }
        Reason::UnknownEmitter => "spawn the emitter before playing on it",
        Reason::UnknownCue => "load the bank that has it, on every machine",
        Reason::NoOwner => "give the emitter an owner, or name the player with `.to(..)`",
        _ => "check the `Outcome` that the call returns, and the play's later records",
    }
}
