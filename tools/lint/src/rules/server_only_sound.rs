//! A sound that no client ever plays.

use rustc_hash::FxHashSet;

use super::Rule;
use crate::engines::Audit;
use crate::files::Place;
use crate::findings::{Finding, Severity};
use crate::program::NodeId;
use crate::trace::{Machines, Placement, Play, Role, Sound, Step};
use crate::{Name, words};

pub const RULE: &Rule = &Rule {
    name: "server-only-sound",
    severity: Severity::Warning,
    summary: "A sound is played only on the server, so no client hears it",
    explanation: "\
Playing a sound is not replicated. In code that only the server runs, it is heard by a listen host \
and by nobody else, which a test in one window never shows. A placed sound that only the owner and \
the server play is the same mistake for everyone else.

Play it from a message to the clients, or from the callback of a replicated value. There is no \
finding if the same sound is played on clients anywhere else in the project.",
};

pub fn check(audit: &Audit<'_, '_>) {
    let [on_clients, on_others] =
        [Machines::CLIENTS, Machines::OTHERS].map(|machines| Heard::on(audit, machines));
    for play in audit.plays {
        let (machines, name) = (play.machines(), play.name());
        // What only the owner does as a host is that player's own business.
        if machines.meets(Machines::OTHERS) || !machines.meets(Machines::HOST | Machines::DEDICATED)
        {
            continue;
        }
        let is_placed =
            matches!(play.sound.placement, Placement::Spatial | Placement::Unattenuated);
        let message = if !machines.meets(Machines::CLIENTS) && !on_clients.has(play) {
            format!("no client hears {name}: only the server reaches this, and nothing replays it")
        } else if is_placed
            && play.doubt.is_none()
            && machines.meets(Machines::CLIENTS)
            && !on_others.has(play)
        {
            format!("other clients never hear {name}: only the owner and the server reach this")
        } else {
            continue;
        };
        let is_alone = |step: &Step| {
            let class = step.class.map(|class| audit.program[class].name).unwrap_or_default();
            step.role == Role::Interface
                || words::INTERFACE.is_in(&class)
                || words::OFFLINE.is_in(&class)
        };
        if !play.steps.iter().any(is_alone) && audit.is_in_match(play) {
            let fix = "play it from a message to the clients, or when a replicated value changes";
            audit.report(&[play], Finding::new(RULE, play.site().place, message, fix));
        }
    }
}

/// The sounds that some machines may play.
struct Heard {
    sites: FxHashSet<Place>,
    labels: FxHashSet<Name>,
    assets: FxHashSet<NodeId>,
}

impl Heard {
    fn on(audit: &Audit<'_, '_>, machines: Machines) -> Self {
        let plays = audit.plays.iter().filter(|play| play.machines().meets(machines));
        let unreached = audit.unreached.iter().filter_map(|&(_, label)| label);
        Self {
            sites: plays.clone().map(|play| play.site().place).collect(),
            labels: plays.clone().filter_map(|play| play.sound.label).chain(unreached).collect(),
            assets: plays.flat_map(|play| play.sound.assets.iter().copied()).collect(),
        }
    }

    fn has(&self, play: &Play) -> bool {
        let Sound { label, assets, .. } = &play.sound;
        self.sites.contains(&play.site().place)
            || label.is_some_and(|label| self.labels.contains(&label))
            || !assets.is_empty() && assets.iter().all(|asset| self.assets.contains(asset))
    }
}
