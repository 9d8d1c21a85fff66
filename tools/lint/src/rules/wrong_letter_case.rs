//! A path that works only where letter case is ignored.

use super::Rule;
use crate::findings::{Finding, Severity};
use crate::own::sounds::Mention;

pub const RULE: &Rule = &Rule {
    name: "wrong-letter-case",
    severity: Severity::Error,
    summary: "A sound's path differs in letter case from the file",
    explanation: "\
Windows and macOS usually ignore letter case, and Linux does not. So the bank loads for whoever \
wrote it, and fails on a Linux server or handheld. The lint reports it on every system.

Spell the path, folders included, exactly as it is on the disk.",
};

pub fn check(mention: &Mention<'_>, actual: &str) -> Option<Finding> {
    (mention.written != actual).then(|| {
        let written = mention.written;
        let message =
            format!("`{written}` is `{actual}` on the disk, so the bank does not load on Linux");
        Finding::new(RULE, mention.place, message, format!("write `{actual}`"))
    })
}
