//! The whole report, for programs.

use serde::Serialize;

use super::is_unprintable;
use crate::report::{Finding, Report, Site, Unread};

/// Raised when a field changes its meaning or goes.
const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    audited: &'a [String],
    findings: Vec<&'a Finding>,
    suppressed: Vec<&'a Finding>,
    sites: &'a [Site],
    unread: &'a [Unread],
}

pub(super) fn render(report: &Report) -> String {
    let (findings, suppressed) = report.findings.iter().partition(|found| found.waiver.is_none());
    let Report { subjects: audited, sites, unread, .. } = report;
    write(&Document { format: FORMAT, audited, findings, suppressed, sites, unread })
}

/// JSON that is also safe to show in a terminal.
pub(super) fn write(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("a report is plain data");
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        // Only the line feeds are outside strings, so the rest can be escaped where they stand.
        match character != '\n' && is_unprintable(character) {
            true => safe += &format!("\\u{:04x}", character as u32),
            false => safe.push(character),
        }
    }
    safe + "\n"
}
