//! What every format says of a run as a whole.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::findings::{Severity, Verdict};
use crate::report::{Report, Unread, Waived};

pub const NOTHING: &str = "Nothing to audit: found no Unreal, Unity or Godot project, and no \
                           Cuecast bank or trace.";
/// How many subjects are named before the rest are only counted.
const MAX_SUBJECTS: usize = 4;

/// A few sentences, which may hold the project's names.
pub fn sentences(report: &Report) -> Vec<String> {
    if report.is_empty() {
        return vec![NOTHING.to_owned()];
    }
    let mut sentences = Vec::new();
    if !report.subjects.is_empty() {
        let mut named: Vec<String> = report.subjects.iter().take(MAX_SUBJECTS).cloned().collect();
        named.extend(nonzero(report.subjects.len() - named.len(), "more"));
        sentences.push(format!("Audited {}.", named.join("; ")));
    }
    if !report.sites.is_empty() {
        let verdicts = [
            (Verdict::Fine, "fine"),
            (Verdict::Fault, "at fault"),
            (Verdict::Unverified, "unverified"),
        ];
        let counts = verdicts.iter().filter_map(|(verdict, word)| {
            nonzero(report.sites.iter().filter(|site| site.verdict == *verdict).count(), word)
        });
        let counts = counts.collect::<Vec<_>>().join(", ");
        sentences.push(format!("{}: {counts}.", plural(report.sites.len(), "play site")));
    }
    sentences.push(outcome(report));
    if report.fixed > 0 {
        let fixed = plural(report.fixed, "finding");
        sentences.push(format!("The baseline holds {fixed} no longer found: write it again."));
    }
    sentences
}

fn outcome(report: &Report) -> String {
    let found =
        [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|level| {
            let count = report.active().filter(|finding| finding.severity == level).count();
            (count > 0).then(|| plural(count, level.name()))
        });
    let mut parts: Vec<String> = found.collect();
    if parts.is_empty() {
        let caveat = if report.unread.is_empty() { "" } else { " in what was read" };
        parts.push(format!("No findings{caveat}"));
    }
    let waivers = || report.findings.iter().filter_map(|finding| finding.waiver.as_ref());
    let old = waivers().filter(|waiver| waiver.by == Waived::Baseline).count();
    parts.extend(nonzero(waivers().count() - old, "suppressed"));
    parts.extend(nonzero(old, "in the baseline"));
    let allowed = report.unread.iter().filter(|file| file.allowed).count();
    for (count, state) in [(report.unread.len() - allowed, ""), (allowed, " but allowed")] {
        parts.extend((count > 0).then(|| format!("{} unread{state}", plural(count, "file"))));
    }
    parts.join(", ") + "."
}

/// Unread files that share a cause.
pub struct Group<'a> {
    /// Their reason, without its numbers and names if those differ.
    cause: String,
    pub files: Vec<&'a Unread>,
}

/// The unread files that fail the run, by cause, the commonest first.
pub fn unread_groups<'a>(report: &'a Report) -> Vec<Group<'a>> {
    let mut alike = BTreeMap::<String, Vec<&Unread>>::new();
    for file in report.unread.iter().filter(|file| !file.allowed) {
        alike.entry(wording(&file.reason)).or_default().push(file);
    }
    let group = |(wording, files): (String, Vec<&'a Unread>)| {
        let is_same = files.iter().all(|file| file.reason == files[0].reason);
        Group { cause: if is_same { files[0].reason.clone() } else { wording }, files }
    };
    let mut groups: Vec<Group> = alike.into_iter().map(group).collect();
    groups.sort_by_key(|group| Reverse(group.files.len()));
    groups
}

/// A reason with each number and quoted name blanked, which is the same for all of one cause.
fn wording(reason: &str) -> String {
    let unnamed = reason.split('`').step_by(2).collect::<Vec<_>>().join("...");
    let runs = unnamed.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| if run[0].is_ascii_digit() { "N".into() } else { String::from_utf8_lossy(run) })
        .collect()
}

impl Group<'_> {
    pub fn title(&self) -> String {
        format!("{} unread: {}", plural(self.files.len(), "file"), self.cause)
    }

    /// A file's own reason in brackets, if it says more than the title.
    pub fn detail(&self, file: &Unread) -> String {
        if file.reason == self.cause { String::new() } else { format!(" ({})", file.reason) }
    }

    pub fn fix(&self) -> &'static str {
        match self.cause.as_str() {
            "large-file pointer" => {
                "fetch them with `git lfs pull`, or list them under `allow_unread` in cuecast-lint.toml"
            }
            _ => "to pass without them, list them under `allow_unread` in cuecast-lint.toml",
        }
    }
}

/// A count and its noun.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn nonzero(count: usize, words: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} {words}"))
}
