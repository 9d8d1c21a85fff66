//! Predictions that the server never confirms.

use std::collections::VecDeque;

use cuecast_shared::trace::{Reason, Side, Ticket};
use rustc_hash::FxHashMap;

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::own::playtest::{Play, Playtest};

pub const RULE: &Rule = &Rule {
    name: "unmatched-prediction",
    severity: Severity::Warning,
    summary: "In a playtest, a client's predictions of a cue did not match the server's plays",
    explanation: "\
An owner hears its own call at once, and the server's play is matched to it by cue, emitter and \
key. If the two use different keys, the owner hears the sound twice. If the server never makes the \
call, the owner hears it fade out and nobody else hears it at all.

Some wrong guesses are normal, so the lint reports a cue only when at least three, and more than \
half, of one client's predictions went unconfirmed. Make the same call on both machines, with a key \
that both know, such as the input's tick. If the server does not run that code, the cue needs \
`trigger = \"owner\"`.

A sound that ends within about half a second leaves no record of going unconfirmed, so it is \
reported only if the server's copy was heard too.",
};

/// Fewer than this may be honest mispredictions.
const MISSES: usize = 3;
/// The server's copy of a prediction arrives within this, on any link that is fit to play over.
const ECHO_S: f64 = 1.0;
/// How many arrivals in that time are compared with one prediction. No client hears more.
const MAX_CANDIDATES: usize = 1024;

pub fn check(playtest: &Playtest, findings: &mut Findings) {
    for cue in playtest.cues() {
        let sent = playtest.plays(cue).flat_map(|play| play.sent.iter().map(move |it| (*it, play)));
        let senders: FxHashMap<Ticket, &Play> = sent.collect();
        for machine in &playtest.machines {
            let plays = machine.plays(cue);
            let total = plays.iter().filter(|play| is_predicted(play)).count();
            let missed = misses(plays, &senders);
            if missed.len() < MISSES || 2 * missed.len() <= total {
                continue;
            }
            let doubled = missed.iter().find_map(|(play, echo)| Some((*play, (*echo)?)));
            let (effect, fix) = match doubled {
                Some(_) => (
                    "that player hears it twice",
                    "give both machines' calls the same emitter and key, such as the input's tick",
                ),
                None => (
                    "it fades out for that player",
                    "make the same call on the server, or give the cue `trigger = \"owner\"`",
                ),
            };
            let message = format!(
                "{} of the {total} predictions of `{cue}` on `{}` matched no play of the server's, \
                 so {effect}",
                missed.len(),
                machine.name
            );
            let shown = doubled.map_or(missed[0].0, |(play, _)| play);
            let mut finding = Finding::new(RULE, shown.place, message, fix);
            if let Some((_, echo)) = doubled {
                if let Some(sender) = echo.received.and_then(|ticket| senders.get(&ticket)) {
                    finding = finding.with(sender.place, "the server played it here");
                }
                finding = finding.with(echo.place, "the server's copy arrived, and was heard too");
            }
            findings.findings.push(finding);
        }
    }
}

/// Whether a client played its own call without the server's word.
fn is_predicted(play: &Play) -> bool {
    play.call.is_some() && play.heard.is_some() && !play.is_judged
}

/// Each prediction that was not matched, with the server's copy of it if that was heard as well.
fn misses<'a>(
    plays: &'a [Play],
    senders: &FxHashMap<Ticket, &Play>,
) -> Vec<(&'a Play, Option<&'a Play>)> {
    let is_stray = |play: &&Play| {
        !play.is_merged
            && play.heard.is_some()
            && play.received.is_some_and(|it| it.from == Side::Server)
    };
    let mut strays: VecDeque<&Play> = plays.iter().filter(is_stray).collect();
    let emitter = |play: &Play| play.call.as_ref().map(|call| call.emitter);
    let open = plays.iter().filter(|it| is_predicted(it) && !it.is_confirmed && it.sent.is_empty());
    open.filter_map(|play| {
        while strays.pop_front_if(|stray| stray.time_s < play.time_s).is_some() {}
        // Without the server's trace, the two can be compared only by how they sounded.
        let is_echo = |stray: &&Play| match stray.received.and_then(|it| senders.get(&it)) {
            Some(sender) => emitter(sender) == emitter(play),
            None => stray.heard == play.heard,
        };
        let soon = strays.iter().take(MAX_CANDIDATES).copied();
        let index =
            soon.take_while(|it| it.time_s <= play.time_s + ECHO_S).position(|it| is_echo(&it));
        let echo = index.and_then(|index| strays.remove(index));
        (echo.is_some() || play.reasons.contains(&Reason::Unconfirmed)).then_some((play, echo))
    })
    .collect()
}
