//! A cue that no code asks for.

use cuecast_shared::CueId;
use rustc_hash::FxHashSet;

use super::Rule;
use crate::findings::{Finding, Findings, Severity};
use crate::own::bank::Shelf;
use crate::own::calls::Calls;
use crate::own::level::Atlas;

pub const RULE: &Rule = &Rule {
    name: "unused-cue",
    severity: Severity::Note,
    summary: "No Rust code looks up a bank's cue",
    explanation: "\
The cue's sounds are loaded and never heard. Either it is left over, or the code that should play \
it was never written.

Remove it, or play it. A cue that a level or a trigger plays is in use. \
Nothing is reported if any lookup's name is computed, if the code lists the \
bank's names, or if some of the Rust is unread. Where the code names the banks that it loads, only \
those are checked.",
};

pub fn check(shelf: &Shelf, calls: &Calls, atlas: &Atlas, findings: &mut Findings) {
    let is_computed = calls.lookups.iter().any(|lookup| lookup.name.is_none());
    if calls.lookups.is_empty() || is_computed || calls.is_open_ended || atlas.has_gaps() {
        return;
    }
    let in_levels: FxHashSet<_> = atlas.lookups().filter_map(|it| it.name.as_ref()).collect();
    let names_its_banks = !calls.loaded.is_empty() && !calls.loads_unseen;
    let banks = shelf.banks.iter().filter(|bank| bank.is_audited);
    let banks = banks.filter(|bank| !names_its_banks || calls.loaded.contains(&bank.file));
    let cues = banks.flat_map(|bank| {
        bank.cues.iter().filter(|it| !bank.triggered.contains(&CueId::of(&it.cue.name)))
    });
    for declared in cues {
        let name = &declared.cue.name;
        // Any mention will do, since it may reach a lookup in a way that was not followed.
        if !calls.strings.contains(name) && !in_levels.contains(name) {
            let message = format!("no code looks up `{name}`, so nobody ever hears it");
            findings.findings.push(Finding::new(
                RULE,
                declared.place,
                message,
                "play it, or remove it",
            ));
        }
    }
}
