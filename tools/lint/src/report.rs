//! The outcome of a run, with its places spelled out so that it no longer needs the files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use cuecast_shared::hash;
use serde::{Serialize, Serializer};

use crate::files::{FileId, Files, Place};
use crate::findings::{Findings, Severity, Verdict};
use crate::rules::Rule;

/// How much of a line is kept, so that a generated one cannot flood the output.
const MAX_LINE_BYTES: usize = 240;
/// How many lines on each side of an excerpt make its context.
const CONTEXT_LINES: usize = 3;

/// Everything that a run found.
#[derive(Debug)]
pub struct Report {
    pub(crate) root: PathBuf,
    /// What was audited. Empty if nothing was.
    pub(crate) subjects: Vec<String>,
    /// Those that are waived too, in the order of their places.
    pub(crate) findings: Vec<Finding>,
    pub(crate) sites: Vec<Site>,
    pub(crate) unread: Vec<Unread>,
    /// How many of the baseline's entries no longer match a finding.
    pub(crate) fixed: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Location {
    pub path: String,
    pub line: u32,
    pub node: Option<String>,
}

/// The line at a location.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Excerpt {
    /// Without its indentation.
    pub code: String,
    /// A hash of the lines around it, which tells one copy of a line from another.
    pub context: u32,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Finding {
    #[serde(serialize_with = "rule_name")]
    pub rule: &'static Rule,
    pub severity: Severity,
    #[serde(flatten)]
    pub at: Location,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
    pub message: String,
    pub fix: String,
    pub related: Vec<Related>,
    #[serde(flatten)]
    pub waiver: Option<Waiver>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Related {
    #[serde(flatten)]
    pub at: Location,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
    pub message: String,
}

/// Why a finding does not count.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Waiver {
    pub by: Waived,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Waived {
    Comment,
    Config,
    Baseline,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Site {
    #[serde(flatten)]
    pub at: Location,
    pub verdict: Verdict,
    pub sound: String,
    pub heard_by: String,
    pub placement: &'static str,
    pub gate: String,
    pub remark: String,
    /// The reason, if its findings are waived.
    pub suppressed: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Unread {
    pub path: String,
    pub reason: String,
    /// Whether the config lets the run pass without it.
    pub allowed: bool,
}

impl Report {
    /// Whether there is no error, no warning, and no unread file that the config does not allow.
    pub fn passes(&self) -> bool {
        self.active().all(|finding| finding.severity == Severity::Note)
            && self.unread.iter().all(|file| file.allowed)
    }

    /// Whether there was nothing to audit.
    pub fn is_empty(&self) -> bool {
        self.subjects.is_empty() && self.findings.is_empty() && self.unread.is_empty()
    }

    pub(crate) fn new(root: PathBuf, files: &Files, found: Findings) -> Self {
        let places = found.findings.iter().flat_map(|finding| {
            finding.related.iter().map(|(place, _)| *place).chain([finding.place])
        });
        let excerpts = excerpts(files, places);
        let excerpt = |place: Place| excerpts.get(&(place.file, place.line)).cloned();
        let locate = |place: Place| Location {
            path: files.path(place.file).to_owned(),
            line: place.line,
            node: place.node.map(|node| node.to_string()),
        };
        let findings = found.findings.into_iter().map(|finding| Finding {
            rule: finding.rule,
            severity: finding.severity,
            at: locate(finding.place),
            excerpt: excerpt(finding.place),
            message: finding.message,
            fix: finding.fix,
            related: (finding.related.into_iter())
                .map(|(at, message)| Related { at: locate(at), excerpt: excerpt(at), message })
                .collect(),
            waiver: None,
        });
        let sites = found.sites.into_iter().map(|site| Site {
            at: locate(site.place),
            verdict: site.verdict,
            sound: site.sound,
            heard_by: site.heard_by,
            placement: site.placement,
            gate: site.gate,
            remark: site.remark,
            suppressed: None,
        });
        let unread = files.unread().into_iter();
        let mut report = Self {
            root,
            subjects: BTreeSet::from_iter(found.subjects).into_iter().collect(),
            findings: findings.collect(),
            sites: BTreeSet::from_iter(sites).into_iter().collect(),
            unread: unread.map(|(path, reason)| Unread { path, reason, allowed: false }).collect(),
            fixed: 0,
        };
        report.sort();
        report
    }

    /// Puts the findings in an order that does not depend on which thread made them first.
    pub(crate) fn sort(&mut self) {
        self.findings.sort_by(|a, b| a.order().cmp(&b.order()));
        self.findings.dedup();
    }

    /// Drops whatever does not involve one file.
    pub(crate) fn narrow_to(&mut self, path: &str) {
        self.findings.retain(|finding| finding.locations().any(|at| at.path == path));
        self.sites.retain(|site| site.at.path == path);
        self.unread.retain(|file| file.path == path);
        for subject in &mut self.subjects {
            *subject += &format!(", as far as it involves {path}");
        }
    }

    /// The findings that are not waived.
    pub(crate) fn active(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.waiver.is_none())
    }
}

impl Finding {
    /// One that is made after the analysis, and may lie outside the audited files.
    pub fn about_suppression(
        rule: &'static Rule,
        at: Location,
        excerpt: Option<Excerpt>,
        message: String,
        fix: String,
    ) -> Self {
        let severity = rule.severity;
        Self { rule, severity, at, excerpt, message, fix, related: Vec::new(), waiver: None }
    }

    /// Its own location, then each related one.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        [&self.at].into_iter().chain(self.related.iter().map(|related| &related.at))
    }

    fn order(&self) -> impl Ord {
        (&self.at, self.rule.name, &self.message, &self.related, &self.fix, self.severity)
    }
}

impl Excerpt {
    /// Line number `line` of `lines`, if there is one.
    pub fn new(lines: &[&str], line: u32) -> Option<Self> {
        let index = (line as usize).checked_sub(1)?;
        let code = lines.get(index)?.trim();
        let code = match code.floor_char_boundary(MAX_LINE_BYTES) {
            end if end < code.len() => format!("{}...", &code[..end]),
            _ => code.to_owned(),
        };
        let around =
            &lines[index.saturating_sub(CONTEXT_LINES)..lines.len().min(index + CONTEXT_LINES + 1)];
        let visible = |line: &&str| -> Vec<u8> {
            line.bytes().filter(|byte| !byte.is_ascii_whitespace()).take(MAX_LINE_BYTES).collect()
        };
        let around: Vec<u8> = around.iter().flat_map(visible).collect();
        Some(Self { code, context: hash::bytes(&around) as u32 })
    }
}

/// Reads each file once, for all the lines that are wanted from it.
fn excerpts(
    files: &Files,
    places: impl Iterator<Item = Place>,
) -> BTreeMap<(FileId, u32), Excerpt> {
    let mut wanted = BTreeMap::<FileId, BTreeSet<u32>>::new();
    for place in places.filter(|place| place.line > 0) {
        wanted.entry(place.file).or_default().insert(place.line);
    }
    let mut excerpts = BTreeMap::new();
    for (file, numbers) in wanted {
        let text = files.peek(file).unwrap_or_default();
        let needed = numbers.last().map_or(0, |&last| last as usize + CONTEXT_LINES);
        let lines: Vec<&str> = text.lines().take(needed).collect();
        let excerpt = |&line: &u32| Some(((file, line), Excerpt::new(&lines, line)?));
        excerpts.extend(numbers.iter().filter_map(excerpt));
    }
    excerpts
}

fn rule_name<S: Serializer>(rule: &&'static Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(rule.name)
}
