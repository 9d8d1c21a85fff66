//! A sound that every peer asks everybody to play.

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::Machines;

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
        audit.report(&[play], Finding::new(RULE, sender.place, message, fix));
    }
}
