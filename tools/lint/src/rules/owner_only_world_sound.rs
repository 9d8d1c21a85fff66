//! A placed sound that only its owner plays.

use rustc_hash::FxHashSet;

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Machines, Placement, Role};

pub const RULE: &Rule = &Rule {
    name: "owner-only-world-sound",
    severity: Severity::Note,
    summary: "A positional sound is played only for its owner, so nobody nearby hears it",
    explanation: "\
The sound has a place in the world, but only the player who makes it plays it. Somebody standing \
beside them hears no footstep, swing or shot. That can be deliberate.

If others should hear it, send it to them.",
};

pub fn check(audit: &Audit<'_, '_>) {
    let shared = audit.plays.iter().filter(|play| play.machines().meets(Machines::BYSTANDERS));
    let (labels, events): (FxHashSet<_>, FxHashSet<_>) =
        shared.map(|play| (play.sound.label, play.event)).unzip();
    for play in audit.plays.iter().filter(|play| play.sound.placement == Placement::Spatial) {
        let is_alone = !labels.contains(&play.sound.label) && !events.contains(&play.event);
        let is_in_world =
            matches!(play.site().role, Role::Player | Role::Thing) && !play.is_interface();
        if is_alone
            && is_in_world
            && audit.is_in_match(play)
            && !audit.faults().contains(&play.site().place)
        {
            let message =
                format!("only the owner hears {}, though it has a place in the world", play.name());
            audit.report(
                &[play],
                Finding::new(
                    RULE,
                    play.site().place,
                    message,
                    "if others should hear it, send it to them",
                ),
            );
        }
    }
}
