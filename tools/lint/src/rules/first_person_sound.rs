//! A first-person sound that others hear, or that leaves them with nothing.

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Machines, Play};
use crate::words::{self, Vocabulary};

pub const RULE: &Rule = &Rule {
    name: "first-person-sound",
    severity: Severity::Warning,
    summary: "A first-person sound is not gated to its owner, or has no third-person twin",
    explanation: "\
A sound that is named `1P`, `FP` or `FirstPerson` is mixed for the player who makes it. Ungated, it \
reaches other players as well. With no twin, those players hear nothing of the action at all.

Play the first-person sound if the owner is locally controlled, and otherwise a placed third-person \
one. A twin is any sound that others hear from the same event, or one named `3P`, `TP` or \
`ThirdPerson` in the same class.",
};

pub fn check(audit: &Audit<'_, '_>) {
    for play in audit
        .plays
        .iter()
        .filter(|play| audit.is_multiplayer && is_named(play, words::FIRST_PERSON))
    {
        let (name, place) = (play.name(), play.site().place);
        let for_others =
            || audit.plays.iter().filter(|other| other.machines().meets(Machines::OTHERS));
        let is_twin = |other: &Play| {
            other.event == play.event
                || other.site().class == play.site().class && is_named(other, words::THIRD_PERSON)
        };
        let finding = if play.reaches_others() && !audit.faults().contains(&place) {
            let message = format!(
                "{} hears the first-person sound {name}: nothing keeps it to its owner",
                play.machines().audience()
            );
            Finding::new(RULE, place, message, "play it only if the owner is locally controlled")
        } else if !play.machines().meets(Machines::BYSTANDERS) && !for_others().any(is_twin) {
            let message = format!(
                "other players hear nothing: the first-person sound {name} has no third-person twin"
            );
            Finding::new(RULE, place, message, "play a placed sound for everyone but the owner")
        } else {
            continue;
        };
        audit.report(&[play], finding);
    }
}

/// An engine's first-person template lends its name to sounds of every kind.
fn is_named(play: &Play, vocabulary: Vocabulary) -> bool {
    play.sound
        .label
        .is_some_and(|label| vocabulary.is_in(&label) && !Vocabulary("template").is_in(&label))
}
