//! A suppression comment that cannot be used.

use super::{Rule, UnknownRule};
use crate::findings::Severity;
use crate::report::{Excerpt, Finding, Location};

pub const RULE: &Rule = &Rule {
    name: "bad-suppression",
    severity: Severity::Warning,
    summary: "A suppression comment has no reason, names no known rule, or is malformed",
    explanation: "\
A suppression records a decision, and the next reader needs to know why it was made. A comment \
with no reason suppresses nothing, and nor does one with a mistyped rule.

Write `cuecast-lint: allow(RULE) REASON` in a comment, at the end of the line or above it. The \
line may be the finding's own, or any related one.",
};

pub enum Fault {
    Form,
    Rule(UnknownRule),
    NoReason,
}

pub fn finding(fault: Fault, at: Location, excerpt: Option<Excerpt>) -> Finding {
    let (problem, fix) = match fault {
        Fault::Form => {
            ("it is malformed".into(), "write `cuecast-lint: allow(RULE) REASON`".into())
        }
        Fault::Rule(unknown) => (unknown.message(), unknown.help()),
        Fault::NoReason => (
            "it gives no reason".into(),
            "after the brackets, say why this is as it should be".into(),
        ),
    };
    let message = format!("this comment suppresses nothing: {problem}");
    Finding::about_suppression(RULE, at, excerpt, message, fix)
}
