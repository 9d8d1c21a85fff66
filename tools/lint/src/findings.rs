//! What the rules conclude, before suppressions and the baseline.

use crate::files::Place;
use crate::rules::Rule;

/// Errors and warnings fail a run, and notes do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// One mistake.
#[derive(Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub place: Place,
    /// Who will hear what.
    pub message: String,
    pub fix: String,
    /// Every other place that takes part, and what it does.
    pub related: Vec<(Place, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Fine,
    Unverified,
    Fault,
}

/// One row of the audit: a place that plays a sound.
#[derive(Debug)]
pub struct Site {
    pub place: Place,
    pub sound: String,
    /// Such as "everyone" or "the owner".
    pub heard_by: String,
    /// "flat", "spatial" or "unknown".
    pub placement: &'static str,
    /// The test that narrows who hears it, if any.
    pub gate: String,
    pub verdict: Verdict,
    /// Why it is unverified, or why it is fine against appearances.
    pub remark: String,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub findings: Vec<Finding>,
    pub sites: Vec<Site>,
    /// What was audited, such as "the Unity project in Basic/Shooter". Empty if nothing was.
    pub subjects: Vec<String>,
}
