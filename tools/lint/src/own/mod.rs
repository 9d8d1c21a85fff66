//! Cuecast's own material: banks, levels, the Rust that uses them, and traces of playtests.

pub mod bank;
pub mod calls;
pub mod level;
pub mod playtest;
pub mod sounds;
mod tokens;

use std::io::Read;

use crate::files::{self, FileId, Files, has_extension};
use crate::findings::Findings;
use crate::output::plural;
use crate::rules::{
    bad_level, cue_nobody_heard, origin_pileup, owner_triggered_global_cue, portal_joins_nothing,
    range_cuts_audibly, rooms_overlap, unknown_cue, unmatched_prediction, unused_cue,
    wrong_cue_kind,
};

/// Audits all of it that is among the files. A file that is `alone` was asked for by name, and so
/// is taken for what it holds whatever it is called.
pub fn audit(files: &Files, alone: bool, findings: &mut Findings) {
    let atlas = level::read_all(files, findings);
    for level in &atlas.levels {
        portal_joins_nothing::check(level, findings);
        rooms_overlap::check(level, findings);
    }

    let shelf = bank::read_all(files, alone, &atlas.files, findings);
    for bank in shelf.banks.iter().filter(|bank| bank.is_audited) {
        range_cuts_audibly::check(bank, findings);
        owner_triggered_global_cue::check(bank, findings);
        sounds::check(files, bank, findings);
    }

    let calls = calls::read_all(files, &shelf);
    let catalogue = calls::Catalogue::new(&shelf, &calls);
    findings.findings.extend(atlas.lookups().filter_map(|lookup| {
        unknown_cue::check(lookup, &catalogue).or_else(|| bad_level::check_cue(lookup, &shelf))
    }));
    if !calls.is_empty() {
        let count = calls.files;
        findings.subjects.push(format!("the Cuecast calls in {}", plural(count, "Rust file")));
        for lookup in &calls.lookups {
            let fault = unknown_cue::check(lookup, &catalogue)
                .or_else(|| wrong_cue_kind::check(lookup, &catalogue));
            findings.sites.push(catalogue.site(lookup, fault.is_some()));
            findings.findings.extend(fault);
        }
        findings.sites.extend(calls.declarations.iter().map(calls::Declaration::site));
        unused_cue::check(&shelf, &calls, &atlas, findings);
    }

    for playtest in playtest::read_all(files, alone, findings) {
        origin_pileup::check(&playtest, findings);
        unmatched_prediction::check(&playtest, findings);
        cue_nobody_heard::check(&playtest, findings);
    }
}

/// The first bytes of a file, without taking it into the audit.
fn sniff(files: &Files, file: FileId) -> Vec<u8> {
    let mut start = Vec::new();
    if let Ok(opened) = files::open(&files.location(file)) {
        // A file that cannot be read is simply not recognised.
        opened.take(512).read_to_end(&mut start).ok();
    }
    start
}

/// Whether any line of some TOML begins in one of these ways, leaving out spaces and quotes.
fn has_lines(text: &str, starts: &[impl AsRef<str>]) -> bool {
    text.lines().any(|line| {
        starts.iter().any(|start| {
            let mut letters = line.chars().filter(|it| ![' ', '\t', '"', '\''].contains(it));
            start.as_ref().chars().all(|it| letters.next() == Some(it))
        })
    })
}

/// A path's folder, which is empty at the root, and its name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
