//! A sound that one machine plays both for itself and when the network tells it to.

use std::collections::BTreeMap;

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Cause, Machines, Play, Turn, TurnKind};
use crate::words;

pub const RULE: &Rule = &Rule {
    name: "doubled-sound",
    severity: Severity::Warning,
    summary: "A machine plays a sound itself, and again when it arrives over the network",
    explanation: "\
A sound is played at once so that it feels immediate, and is also sent to everyone, the machine that \
has already played it included. That player hears it twice, a round trip apart, or twice as loud on \
a listen host.

Skip that machine where the message arrives, or leave the first play out.",
};

/// The most paths to one sound from one event that are compared with each other.
const MAX_COMPARED: usize = 64;

pub fn check(audit: &Audit<'_, '_>) {
    let mut groups: BTreeMap<_, Vec<&Play>> = BTreeMap::new();
    for play in audit.plays.iter().filter(|play| play.event != (0, 0)) {
        if let Some(label) = play.sound.label {
            groups.entry((play.event, label.as_str())).or_default().push(play);
        }
    }
    for plays in groups.values().map(|plays| &plays[..plays.len().min(MAX_COMPARED)]) {
        for (first, again) in
            plays.iter().flat_map(|first| plays.iter().map(move |again| (*first, *again)))
        {
            let twice = heard_twice(first, again);
            let Some(message) = again.sends().next_back().filter(|_| !twice.is_empty()) else {
                continue;
            };
            let who =
                if twice == Machines::HOSTING_OWNER { "a listen host" } else { twice.audience() };
            let handler = again.source().0.function;
            let text = format!(
                "{who} hears {} twice: once from here, and again through `{handler}`",
                first.name()
            );
            let fix = format!("skip that machine in `{handler}`, or leave this play out");
            let finding = Finding::new(RULE, first.site().place, text, fix)
                .with(message.place, "it is also sent from here");
            // Whoever leaves the sender out expects the overlap on the sender's machine alone.
            let is_relayed = first.source().1 == Cause::Overlap && !twice.meets(Machines::OWNER);
            let doubt = is_relayed.then_some("only one machine may see the overlap");
            audit.report_unless(doubt, &[first, again], finding);
        }
    }
}

/// The machines that certainly play both, if the second comes by a message that the first does not.
fn heard_twice(first: &Play, again: &Play) -> Machines {
    let shared = first.turns.iter().zip(&again.turns).take_while(|(a, b)| a == b).count();
    let [ours, theirs] = [first, again].map(|play| &play.turns[shared..]);
    let is_open = |turn: &Turn| matches!(turn.kind, TurnKind::Open | TurnKind::Flag);
    let is_apart = first.excludes(again)
        || ours.iter().any(is_open) && theirs.iter().any(is_open)
        || theirs.iter().any(|turn| turn.kind == TurnKind::Latch);
    // A message to one player may be for another than the one who acted.
    let is_broadcast = again.machines().meets(Machines::OTHERS)
        && again.sends().count() > first.sends().count()
        && first.sends().zip(again.sends()).all(|(a, b)| a.place == b.place);
    if is_apart || are_namesakes(first, again) || !is_broadcast || again.doubt.is_some() {
        return Machines::NONE;
    }
    // Whichever machine really runs the first, a host who owns the object is among them.
    let certain = match first.doubt {
        None => Machines::PLAYERS,
        Some(doubt) if doubt.is_about_entry() && !first.machines().meets(!Machines::OWNER) => {
            Machines::OWNER
        }
        Some(doubt) if doubt.is_about_entry() => Machines::HOSTING_OWNER,
        Some(_) => Machines::NONE,
    };
    first.machines() & again.machines() & certain
}

/// Whether two plays of one name may be different objects' own sounds.
fn are_namesakes(first: &Play, again: &Play) -> bool {
    let sources = |play: &Play| play.sound.evidence.iter().map(|&(place, _)| place).collect();
    let is_vague = first.sound.label.is_some_and(|label| words::GENERIC.covers(&label));
    let is_own_source = !first.sound.evidence.is_empty() && first.wrappers().count() == 0;
    is_vague && first.site().place != again.site().place
        || is_own_source && first.site().class != again.site().class
        || are_disjoint(sources(first), sources(again))
        || are_disjoint(first.sound.assets.clone(), again.sound.assets.clone())
}

fn are_disjoint<T: PartialEq>(a: Vec<T>, b: Vec<T>) -> bool {
    !a.is_empty() && !b.is_empty() && !a.iter().any(|item| b.contains(item))
}
