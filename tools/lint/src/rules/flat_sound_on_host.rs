//! A player's flat sound in code that the server runs too.

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Cause, Machines, Placement, Role};

pub const RULE: &Rule = &Rule {
    name: "flat-sound-on-host",
    severity: Severity::Warning,
    summary: "A listen host hears other players' flat sounds, because the code is predicted",
    explanation: "\
Predicted code runs twice: on the player who acts, and on the server. A flat sound there seems right \
alone and on a dedicated server. But a listen host is the server and a player at once, so it hears \
everybody's sound inside its own head, and no other player hears anything.

Play the flat sound only where the owner is locally controlled, and give the others a placed one, \
such as a gameplay cue.",
};

pub fn check(audit: &Audit<'_, '_>) {
    for play in audit.plays.iter().filter(|play| play.sound.placement == Placement::Flat) {
        let (machines, (source, cause)) = (play.machines(), play.source());
        let is_predicted = cause == Cause::Prediction
            || cause == Cause::Message && play.site().role == Role::Player;
        let is_on_host = machines.meets(Machines::HOST)
            && machines.meets(Machines::REMOTE_OWNER)
            && !machines.meets(Machines::OTHERS);
        if !is_predicted || !is_on_host || play.doubt.is_some() || play.is_interface() {
            continue;
        }
        let message = format!(
            "a listen host hears {} flat for every player, and the other players hear nothing: {}",
            play.name(),
            audit.because(source, cause),
        );
        let fix =
            "play it only if the owner is locally controlled, and give the others a placed sound";
        audit.report(&[play], Finding::new(RULE, play.site().place, message, fix));
    }
}
