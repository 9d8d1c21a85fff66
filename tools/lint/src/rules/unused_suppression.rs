//! A suppression that no finding needs.

use super::Rule;
use crate::findings::Severity;
use crate::report::{Excerpt, Finding, Location};

pub const RULE: &Rule = &Rule {
    name: "unused-suppression",
    severity: Severity::Warning,
    summary: "A suppression matches no finding",
    explanation: "\
The code that it excused was fixed or moved, or it was put in the wrong place. Left there, it \
would hide the next real mistake.

Delete it, or move it to a line that the finding shows. It is not reported while a file that it \
covers is unread.",
};

pub fn finding(rule: &Rule, at: Location, excerpt: Option<Excerpt>) -> Finding {
    let message = format!("there is no `{}` finding for this to suppress", rule.name);
    let fix = "delete it, or move it to a place that the finding shows".to_owned();
    Finding::about_suppression(RULE, at, excerpt, message, fix)
}
