//! A sound that no client ever plays.

use rustc_hash::FxHashSet;

use super::Rule;
use crate::engines::Audit;
use crate::files::Place;
use crate::findings::{Finding, Severity};
use crate::program::{NodeId, TypeId};
use crate::trace::{Machines, Placement, Play, Role, Sound, Step, TurnKind};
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
    let is_relay = |play: &&Play| {
        play.machines().meets(Machines::OTHERS)
            && !play.machines().meets(Machines::HOST)
            && play.sound.label.is_none_or(|label| !words::ACTION.is_in(&label))
    };
    let relays = audit.plays.iter().filter(is_relay);
    let relays: FxHashSet<_> = relays.map(|play| (play.event, play.site().class)).collect();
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
            let finding = Finding::new(RULE, play.site().place, message, fix);
            audit.report_unless(doubt(audit, play, &relays), &[play], finding);
        }
    }
}

/// Why clients may hear it after all, or may not be meant to.
fn doubt(
    audit: &Audit<'_, '_>,
    play: &Play,
    relays: &FxHashSet<((u32, u32), Option<TypeId>)>,
) -> Option<&'static str> {
    let is_apart = |step: &Step| {
        step.role == Role::Match && step.class.is_none_or(|class| !audit.meets_the_network(class))
    };
    let is_gated = play.turns.iter().any(|turn| matches!(turn.kind, TurnKind::Gate(..)));
    if relays.contains(&(play.event, play.site().class)) {
        Some("its class also tells the clients alone to play a sound")
    } else if play.machines().meets(Machines::CLIENTS) && play.site().role == Role::Controller {
        Some("a controller's sound may be for its own player")
    } else if !is_gated && play.steps.iter().all(is_apart) {
        Some("this mode shows no sign of having clients")
    } else {
        None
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
