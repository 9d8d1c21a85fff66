//! A sound that no client ever plays.

use rustc_hash::FxHashSet;

use super::Rule;
use crate::engines::Audit;
use crate::findings::{Finding, Severity};
use crate::trace::{Machines, Play, Role};
use crate::words;

pub const RULE: &Rule = &Rule {
    name: "server-only-sound",
    severity: Severity::Warning,
    summary: "A sound is played only on the server, so no client hears it",
    explanation: "\
Playing a sound is not replicated. In code that only the server runs, it is heard by a listen host \
and by nobody else, which a test in one window never shows.

Play it from a message to the clients, or from the callback of a replicated value. There is no \
finding if the same sound is played on clients anywhere else in the project.",
};

pub fn check(audit: &Audit<'_, '_>) {
    let on_clients = audit.plays.iter().filter(|play| play.machines().meets(Machines::CLIENTS));
    let sites: FxHashSet<_> = on_clients.clone().map(|play| play.site().place).collect();
    let assets: FxHashSet<_> = on_clients.clone().flat_map(|play| &play.sound.assets).collect();
    let unreached = audit.unreached.iter().filter_map(|&(_, label)| label);
    let labels: FxHashSet<_> =
        on_clients.filter_map(|play| play.sound.label).chain(unreached).collect();
    let is_replayed = |play: &Play| {
        sites.contains(&play.site().place)
            || play.sound.label.is_some_and(|label| labels.contains(&label))
            || !play.sound.assets.is_empty()
                && play.sound.assets.iter().all(|asset| assets.contains(asset))
    };
    for play in audit.plays {
        // What only the owner does as a host is that player's own business.
        let is_servers = play.machines().meets(Machines::HOST | Machines::DEDICATED)
            && !play.machines().meets(Machines::CLIENTS);
        let is_in_menu = || {
            play.steps.iter().any(|step| {
                step.role == Role::Interface
                    || step
                        .class
                        .is_some_and(|class| words::INTERFACE.is_in(&audit.program[class].name))
            })
        };
        if is_servers && !is_replayed(play) && !is_in_menu() && audit.is_in_match(play) {
            let message = format!(
                "no client hears {}: only the server reaches this, and nothing replays it",
                play.name()
            );
            let fix = "play it from a message to the clients, or when a replicated value changes";
            audit.report(&[play], Finding::new(RULE, play.site().place, message, fix));
        }
    }
}
