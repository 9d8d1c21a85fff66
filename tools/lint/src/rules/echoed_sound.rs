//! A sound that every peer asks everybody to play.

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Cause, Machines, Role, Step};
use crate::words;

pub const RULE: &Rule = &Rule {
    name: "echoed-sound",
    severity: Severity::Warning,
    summary: "Several machines send the message that plays a sound, so it starts once for each",
    explanation: "\
Code that already runs on every machine, such as a broadcast's handler, an overlap or an object's \
start, sends another message that plays the sound. Every peer sends its own, so the sound stacks or \
stutters, and does so more with each player who joins.

Play it directly, since this code is already everywhere, or let only one machine send the message.",
};

const LOCAL: &str = "the object may be on one machine only";

pub fn check(audit: &Audit<'_, '_>) {
    // A count passes one only where every sender is certain, so later doubts do not matter.
    for play in audit.plays {
        let repeated = play.counts.at_least(2) & Machines::PLAYERS;
        let mut pairs = play.steps.windows(2);
        let send = pairs.rfind(|pair| {
            pair[0].counts.at_least(2).is_empty() && !pair[1].counts.at_least(2).is_empty()
        });
        let Some([sender, handler]) = send.filter(|_| !repeated.is_empty()) else { continue };
        let message = format!(
            "{} hears {} more than once: several machines run `{}`, and each of them calls `{}`",
            repeated.audience(),
            play.name(),
            sender.function,
            handler.function,
        );
        let fix =
            "let only the server or the owner send it, or play the sound here with no message";
        let earlier = play.steps.iter().take_while(|step| !std::ptr::eq(*step, handler));
        let doubt =
            earlier.filter(|step| step.cause.is_some()).last().and_then(|step| doubt(audit, step));
        audit.report_unless(doubt, &[play], Finding::new(RULE, sender.place, message, fix));
    }
}

/// Why the step that begins the sending may not run on every machine after all.
fn doubt(audit: &Audit<'_, '_>, step: &Step) -> Option<&'static str> {
    let is_everywhere = step.class.is_none_or(|class| audit.engine.appears_everywhere(class));
    let is_missile =
        step.class.is_some_and(|class| words::MISSILE.is_in(&audit.program[class].name));
    match step.cause? {
        Cause::Overlap if audit.switches_collision(step) => {
            Some("the collider may be switched on for some machines only")
        }
        Cause::Overlap if is_missile && !is_everywhere => Some(LOCAL),
        Cause::Spawn if step.role == Role::Thing && !is_everywhere => Some(LOCAL),
        Cause::Despawn => Some("a message from an object that is going may never arrive"),
        _ => None,
    }
}
