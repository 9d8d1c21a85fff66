//! Code asks for a cue that nothing declares.

use cuecast_assets::suggest;

use super::Rule;
use crate::findings::{Finding, Severity};
use crate::own::calls::{Catalogue, Lookup};

pub const RULE: &Rule = &Rule {
    name: "unknown-cue",
    severity: Severity::Error,
    summary: "Rust code or a level names a cue that no bank declares",
    explanation: "\
`bank.local`, `bank.spatial` and `bank.global` return an error for a name that the bank lacks, \
which a game finds out only when that line runs. So does `set_level`, for a standing sound.

Correct the name, or declare the cue. Every bank in the audited folder counts, as does each \
`bank.add` in its code. A lookup whose failure is handled, as with `.ok()` or `if let`, is not \
reported, and nor is any if the code declares cues under computed names. If it loads a bank from \
elsewhere, only a name that is one slip from a known one is reported, as a warning.",
};

pub fn check(lookup: &Lookup, catalogue: &Catalogue<'_>) -> Option<Finding> {
    let name = lookup.name.as_deref().filter(|name| !catalogue.cues.contains_key(name))?;
    let known = || catalogue.cues.keys().copied();
    let may_exist = || catalogue.has_gaps && !known().any(|known| is_slip(name, known));
    if lookup.is_optional || catalogue.makes_names || may_exist() {
        return None;
    }
    let message = format!("no bank has a cue `{name}`, so this lookup fails and nobody hears it");
    let fix = suggest(name, known()).unwrap_or_else(|| "declare it in a bank".to_owned());
    let severity = if catalogue.has_gaps { Severity::Warning } else { RULE.severity };
    Some(Finding { severity, ..Finding::new(RULE, lookup.place, message, fix) })
}

/// Whether two names differ only in case, or by a letter left out or two swapped. Names that differ
/// in any other way, as `step_1` and `step_2` do, are often both real.
fn is_slip(typed: &str, known: &str) -> bool {
    let letters = |name: &str| -> Vec<char> { name.to_lowercase().chars().collect() };
    let (typed, known) = (letters(typed), letters(known));
    let same = typed.iter().zip(&known).take_while(|(a, b)| a == b).count();
    match (&typed[same..], &known[same..]) {
        ([], []) => true,
        ([a, b, typed @ ..], [c, d, known @ ..]) if (a, b, typed) == (d, c, known) => {
            !a.is_numeric()
        }
        (typed, [left_out, known @ ..]) => typed == known && left_out.is_alphabetic(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sibling_is_not_taken_for_a_slip() {
        assert!(["Rifle", "rilfe", "rfle"].iter().all(|typed| is_slip(typed, "rifle")));
        assert!(!is_slip("step_1", "step_2") && !is_slip("step_1", "step_12"));
        assert!(!is_slip("step_12", "step_21") && !is_slip("rifle_far", "rifle"));
    }
}
