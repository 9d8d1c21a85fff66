//! A positional sound that is given no position.

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Machines, Placement};

pub const RULE: &Rule = &Rule {
    name: "cue-without-location",
    severity: Severity::Warning,
    summary: "A cue or a positional sound is given no location, so it plays at the world's origin",
    explanation: "\
A location that is never set is zero, and zero is a real place. The sound comes from the middle of \
the map, for every player who is sent it, whoever caused it and wherever they are.

In Unreal the mistake spans three files: code fires a gameplay cue with neither a location nor a hit \
result, an asset binds the tag to a notify, and the notify plays its sound unattached. A stock burst \
notify may fall back to the cue's target, so that is a warning. A notify of your own that reads the \
location is an error.

Set the location in the cue's parameters, or attach the sound to the target in the notify.",
};

pub fn check(audit: &Audit<'_, '_>) {
    for play in audit.plays {
        let (name, audience) = (play.name(), play.machines().audience());
        let finding = match (play.sound.placement, play.sends().next_back()) {
            (Placement::Unplaced, _) => Finding::new(
                RULE,
                play.site().place,
                format!(
                    "{audience} may hear {name} at the world's origin: this cue has no location, and its notify is not attached, though the engine may fall back to the target"
                ),
                "set `Location` in the cue's parameters, or attach the sound to the target in the notify",
            ),
            (Placement::CueOrigin, Some(cue)) => Finding {
                severity: Severity::Error,
                ..Finding::new(
                    RULE,
                    cue.place,
                    format!(
                        "{audience} hears {name} at the world's origin: this cue has no location, and its notify plays the sound there"
                    ),
                    "set `Location` in the cue's parameters, or have the notify use its target's",
                )
            },
            (Placement::Origin, _)
                if play.machines().meets(Machines::BYSTANDERS) && !play.is_interface() =>
            {
                Finding {
                    severity: if play.doubt.is_none() || audit.is_in_match(play) {
                        Severity::Warning
                    } else {
                        Severity::Note
                    },
                    ..Finding::new(
                        RULE,
                        play.site().place,
                        format!(
                            "{name} plays at the world's origin, wherever its cause is: its location is zero"
                        ),
                        "give it the location of whatever makes the sound",
                    )
                }
            }
            _ => continue,
        };
        audit.report(&[play], finding);
    }
}
