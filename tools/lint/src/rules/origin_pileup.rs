//! Sounds that play at the world's origin because nothing gave them a place.

use std::collections::BTreeSet;

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::own::playtest::{Heard, Play, Playtest};

pub const RULE: &Rule = &Rule {
    name: "origin-pileup",
    severity: Severity::Warning,
    summary: "In a playtest, a cue kept playing at the world's origin",
    explanation: "\
Cuecast never falls back to the origin, but a game can still pass a position that it has not set \
yet, or spawn an emitter at zero and play on it before moving it. Players near the origin then \
hear everybody's sounds, and those near the real source hear none.

The lint reports three or more plays within a millimetre of the origin, on one machine. If they \
are all on one emitter, which may really stand there, it is a note. Pass the real position, or \
place the emitter before playing on it.",
};

/// Fewer plays than this may be chance.
const PILE: usize = 3;
/// Nothing that moves or was placed by hand comes this close by accident.
const RADIUS_M: f64 = 0.001;

pub fn check(playtest: &Playtest, findings: &mut Findings) {
    for cue in playtest.cues() {
        // A flat cue has its emitter's position in the trace too, and nobody hears that.
        let is_spatial = playtest.plays(cue).any(|play| {
            matches!(play.heard, Some(Heard::Placed | Heard::FirstPerson))
                || play.nearest_m.is_some()
                || play
                    .call
                    .as_ref()
                    .is_some_and(|it| it.emitter.is_none() && it.position.is_some())
        });
        let piles = playtest.machines.iter().map(|machine| {
            (
                machine,
                machine.plays(cue).iter().filter(|play| is_at_origin(play)).collect::<Vec<_>>(),
            )
        });
        let mut piles: Vec<_> =
            piles.filter(|(_, pile)| is_spatial && pile.len() >= PILE).collect();
        // The owner and the server both record a call, so only the largest pile is counted.
        piles.sort_by_key(|(_, pile)| std::cmp::Reverse(pile.len()));
        let Some(((machine, pile), others)) = piles.split_first() else { continue };

        let emitters: BTreeSet<_> =
            pile.iter().filter_map(|it| it.call.as_ref()?.emitter).collect();
        let (severity, fix) = match Vec::from_iter(&emitters)[..] {
            [] => (RULE.severity, "pass the real position to `.at(..)`".to_owned()),
            [only] => (
                Severity::Note,
                format!("unless emitter {} stands there, move it before it plays", only.0),
            ),
            _ => (
                RULE.severity,
                format!("give these {} emitters their positions before they play", emitters.len()),
            ),
        };
        let calls = machine.plays(cue).iter().filter(|play| play.call.is_some()).count();
        let message = format!(
            "{} of the {calls} plays of `{cue}` on `{}` were at the world's origin, where only \
             players who happen to be near it hear them",
            pile.len(),
            machine.name
        );
        let finding = Finding { severity, ..Finding::new(RULE, pile[0].place, message, fix) };
        findings.findings.push(others.iter().fold(finding, |finding, (machine, pile)| {
            finding.with(
                pile[0].place,
                format!("`{}` played it there {} times", machine.name, pile.len()),
            )
        }));
    }
}

fn is_at_origin(play: &Play) -> bool {
    let position = play.call.as_ref().and_then(|call| call.position);
    position.is_some_and(|position| position.iter().all(|metres| metres.abs() < RADIUS_M))
}
