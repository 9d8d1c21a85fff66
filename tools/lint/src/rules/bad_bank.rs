//! A bank that the game cannot load.

use cuecast_assets::Error;

use super::Rule;
use crate::files::{FileId, Place};
use crate::findings::{Finding, Severity};
use crate::own::sounds::Mention;

pub const RULE: &Rule = &Rule {
    name: "bad-bank",
    severity: Severity::Error,
    summary: "A bank does not load",
    explanation: "\
The lint reads a bank with the game's own loader, so this is the error that `Bank::load` would \
give: a mistyped key, a value out of range, broken TOML, or a sound file that cannot be decoded. \
None of the bank's cues would play.

Correct the line and run the lint again. The loader stops at the first mistake in the text, and \
the bank's other rules wait until there is none.",
};

pub fn finding(file: FileId, error: &Error) -> Finding {
    let place = Place::line(file, error.line().unwrap_or(0) as u32);
    let subject =
        if error.line().is_none() && error.message().starts_with("is ") { "it " } else { "" };
    report(place, subject, error)
}

pub fn unplayable(mention: &Mention<'_>, error: &Error) -> Finding {
    report(mention.place, &format!("`{}` ", mention.written), error)
}

fn report(place: Place, subject: &str, error: &Error) -> Finding {
    let message = format!("the bank does not load: {subject}{}", error.message());
    Finding::new(RULE, place, message, error.help().unwrap_or("correct it, and run the lint again"))
}
