//! What the rules conclude, before suppressions and the baseline.

use serde::Serialize;

use crate::files::Place;
use crate::rules::Rule;

/// Errors and warnings fail a run, and notes do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth a look, and often deliberate.
    Note,
    /// Very likely a mistake that players will hear.
    Warning,
    /// Wrong for certain.
    Error,
}

impl Severity {
    /// In lower case, as every output spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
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

impl Finding {
    /// One of its rule's usual severity, with no related place.
    pub fn new(
        rule: &'static Rule,
        place: Place,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let (message, fix) = (message.into(), fix.into());
        Self { rule, severity: rule.severity, place, message, fix, related: Vec::new() }
    }

    /// Adds a related place, and what it does.
    #[must_use]
    pub fn with(mut self, place: Place, role: impl Into<String>) -> Self {
        self.related.push((place, role.into()));
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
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
