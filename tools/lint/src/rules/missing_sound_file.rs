//! A bank names a file that is not there.

use super::Rule;
use crate::findings::{Finding, Severity};
use crate::own::sounds::Mention;

pub const RULE: &Rule = &Rule {
    name: "missing-sound-file",
    severity: Severity::Error,
    summary: "A bank names a sound file that does not exist",
    explanation: "\
One missing file stops the whole bank from loading. The game reports only the first, and the lint \
lists them all.

Add the file, or correct the path, which is relative to the bank. If it is on your machine and \
not in CI, it was probably never committed.",
};

pub fn finding(mention: &Mention<'_>, guess: Option<String>) -> Finding {
    let message = format!("there is no file `{}`, so the bank does not load", mention.written);
    let usual = || "add the file, or correct the path, which is relative to the bank".to_owned();
    Finding::new(RULE, mention.place, message, guess.unwrap_or_else(usual))
}
