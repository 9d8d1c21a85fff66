//! Code and bank disagree on who hears a cue.

use cuecast_shared::bank::Kind;

use super::Rule;
use crate::findings::{Finding, Severity};
use crate::own::calls::{Catalogue, Lookup};

pub const RULE: &Rule = &Rule {
    name: "wrong-cue-kind",
    severity: Severity::Error,
    summary: "Rust code looks a cue up as another kind than it is declared",
    explanation: "\
A lookup names the kind that the code is written for, and fails if the bank has another. This is \
what stops a flat sound from being played in the world, but a game finds out only when that line \
runs.

Decide who should hear it, and change the lookup or the bank to agree. If layered banks declare \
the name more than once, it is enough that one of them has the kind.",
};

pub fn check(lookup: &Lookup, catalogue: &Catalogue<'_>) -> Option<Finding> {
    let name = lookup.name.as_deref().filter(|_| !lookup.is_optional)?;
    let entries = catalogue.cues.get(name)?;
    if entries.iter().any(|entry| entry.kind.is_none_or(|kind| kind == lookup.kind)) {
        return None;
    }
    let (wanted, actual) = (lookup.kind, entries[0].kind?);
    let message =
        format!("`{name}` is {actual}, not {wanted}, so this lookup fails and nobody hears it");
    let fix = format!(
        "use `.{actual}(..)` if {}, or declare it {wanted} if {}",
        meaning(actual),
        meaning(wanted)
    );
    let severity = if catalogue.has_gaps { Severity::Warning } else { RULE.severity };
    let finding = Finding { severity, ..Finding::new(RULE, lookup.place, message, fix) };
    Some(
        entries
            .iter()
            .fold(finding, |finding, entry| finding.with(entry.place, "it is declared here")),
    )
}

fn meaning(kind: Kind) -> &'static str {
    match kind {
        Kind::Local => "only its owner should hear it",
        Kind::Spatial => "it comes from a place",
        Kind::Global => "it should be heard flat anywhere",
    }
}
