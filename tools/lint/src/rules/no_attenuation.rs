//! A placed sound that does not fall off.

use super::flat_sound_for_everyone::{Intent, intent};
use super::{Rule, server_only_sound};
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Cause, Machines, Placement, Play};
use crate::words;

pub const RULE: &Rule = &Rule {
    name: "no-attenuation",
    severity: Severity::Warning,
    summary: "A positional sound has no attenuation, so it is as loud at any distance",
    explanation: "\
Giving a sound a position does not make it fall off. In Unreal, a sound with attenuation on neither \
the call nor the asset is not even panned: it is flat, for everyone who plays it. Give the asset attenuation settings, which \
puts right every call that plays it.

This is a note where no other player is known to hear the sound, where the play is already a \
`server-only-sound`, and in a game on one screen. It is also a note for a Godot player with \
attenuation disabled, and for a Unity source whose minimum distance spans the level, since somebody \
chose those.",
};

pub fn check(audit: &Audit<'_, '_>) {
    for play in audit.plays.iter().filter(|play| play.sound.placement == Placement::Unattenuated) {
        if words::FIRST_PERSON.is_in(audit.program.stem(play.site().place.file))
            && play.site().class.is_none()
        {
            continue;
        }
        let is_heard = play.machines().meets(Machines::BYSTANDERS) && audit.is_in_match(play);
        // A source attenuates unless somebody has chosen otherwise.
        let is_wrong = is_heard
            && !audit.has_one_screen()
            && !play.sound.blames_evidence
            && !matches!(intent(audit, play), Intent::Shared(_));
        let message = format!(
            "{} is as loud at any distance: it has a position, but no attenuation",
            play.name()
        );
        let finding = Finding::new(
            RULE,
            play.culprit(),
            message,
            "give the sound attenuation, or play it flat if that is meant",
        );
        let severity = if is_wrong { Severity::Warning } else { Severity::Note };
        audit.report_unless(doubt(audit, play), &[play], Finding { severity, ..finding });
    }
}

/// Why no player may hear it from afar.
fn doubt(audit: &Audit<'_, '_>, play: &Play) -> Option<&'static str> {
    if play.doubt.is_some_and(|doubt| !doubt.is_about_entry()) {
        Some("only its owner may hear it")
    } else if play.doubt.is_some() && play.source().1 == Cause::Unknown {
        Some("nothing that could be read calls this")
    } else if audit.has_warning(play.site().place, server_only_sound::RULE) {
        Some("it may be for one player, once it is played on the right machines")
    } else {
        None
    }
}
