//! A positional sound that is given no position.

use super::Rule;
use super::flat_sound_for_everyone::{Intent, intent};
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Machines, Placement, Play};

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
            (Placement::Origin | Placement::Nowhere, _)
                if play.machines().meets(Machines::BYSTANDERS) && !play.is_interface() =>
            {
                at_origin(audit, play)
            }
            _ => continue,
        };
        audit.report(&[play], finding);
    }
}

fn at_origin(audit: &Audit<'_, '_>, play: &Play) -> Finding {
    let (name, is_flat) = (play.name(), play.sound.placement == Placement::Nowhere);
    let (message, fix) = if is_flat {
        (
            format!(
                "{name} is heard flat, at any distance: its location is zero, and it has no attenuation"
            ),
            "give it the location of whatever makes the sound, and attenuation",
        )
    } else {
        (
            format!(
                "{name} plays at the world's origin, wherever its cause is: its location is zero"
            ),
            "give it the location of whatever makes the sound",
        )
    };
    // Zero is also a way to ask for a sound with no place.
    let is_meant =
        audit.has_one_screen() || is_flat && matches!(intent(audit, play), Intent::Shared(_));
    let is_wrong =
        !is_meant && (play.doubt.is_none() && audit.is_multiplayer || audit.is_in_match(play));
    let severity = if is_wrong { Severity::Warning } else { Severity::Note };
    Finding { severity, ..Finding::new(RULE, play.site().place, message, fix) }
}
