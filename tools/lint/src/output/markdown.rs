//! The full audit, as a document.

use super::{Base, printable, summary};
use crate::findings::Verdict;
use crate::report::{Finding, Location, Report, Site, Waived};

/// How many unread files of one cause are named.
const MAX_UNREAD: usize = 20;

pub(super) fn render(report: &Report) -> String {
    let sentences: Vec<String> = summary::sentences(report).iter().map(|s| prose(s)).collect();
    let mut blocks = vec!["# Sound audit".to_owned(), sentences.join(" ")];
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            blocks.extend([format!("## {title}"), lines.join("\n")]);
        }
    };
    section("Plays", table(&report.sites));
    section("Outstanding", outstanding(report));
    section("Suppressed", report.findings.iter().filter_map(suppressed).collect());
    blocks.join("\n\n") + "\n"
}

fn table(sites: &[Site]) -> Vec<String> {
    let row = |site: &Site| {
        let mut verdict = match site.verdict {
            Verdict::Fine => "fine",
            Verdict::Unverified => "unverified",
            Verdict::Fault if site.suppressed.is_some() => "fault",
            Verdict::Fault => "**fault**",
        }
        .to_owned();
        if !site.remark.is_empty() {
            verdict += &format!(": {}", prose(&site.remark));
        }
        if let Some(reason) = &site.suppressed {
            verdict += &format!(" (suppressed: {})", prose(reason));
        }
        let facts = [&site.sound, &site.heard_by, site.placement, &site.gate].map(prose);
        format!("| {} | {} | {verdict} |", place(&site.at), facts.join(" | "))
    };
    let header = [
        "| Place | Sound | Who hears it | Flat or spatial | Gate | Verdict |",
        "| --- | --- | --- | --- | --- | --- |",
    ];
    let header = header.into_iter().filter(|_| !sites.is_empty()).map(str::to_owned);
    header.chain(sites.iter().map(row)).collect()
}

fn outstanding(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    // A baseline lets a run pass, and the work remains.
    let is_open = |found: &&Finding| found.waiver.as_ref().is_none_or(|w| w.by == Waived::Baseline);
    let mut findings: Vec<&Finding> = report.findings.iter().filter(is_open).collect();
    findings.sort_by_key(|found| (found.waiver.is_some(), std::cmp::Reverse(found.severity)));
    for finding in findings {
        let (severity, rule) = (finding.severity.name(), finding.rule.name);
        let age = if finding.waiver.is_some() { ", in the baseline" } else { "" };
        let (at, message) = (place(&finding.at), prose(&finding.message));
        lines.push(format!("- [ ] **{severity}** (`{rule}`{age}) at {at}: {message}"));
        for related in &finding.related {
            lines.push(format!("  - At {}: {}", place(&related.at), prose(&related.message)));
        }
        lines.push(format!("  - Fix: {}", prose(&finding.fix)));
    }
    for site in report.sites.iter().filter(|site| site.verdict == Verdict::Unverified) {
        let colon = if site.remark.is_empty() { "" } else { ": " };
        let (at, remark) = (place(&site.at), prose(&site.remark));
        lines.push(format!("- [ ] **unverified** at {at}{colon}{remark}"));
    }
    for group in summary::unread_groups(report) {
        lines.push(format!("- [ ] {}", prose(&group.title())));
        for file in group.files.iter().take(MAX_UNREAD) {
            lines.push(format!("  - File {}{}", code(&file.path), prose(&group.detail(file))));
        }
        if group.files.len() > MAX_UNREAD {
            lines.push(format!("  - And {} more", group.files.len() - MAX_UNREAD));
        }
    }
    lines
}

fn suppressed(finding: &Finding) -> Option<String> {
    let waiver = finding.waiver.as_ref().filter(|waiver| waiver.by != Waived::Baseline)?;
    Some(format!("- `{}` at {}: {}", finding.rule.name, place(&finding.at), prose(&waiver.reason)))
}

fn place(at: &Location) -> String {
    code(&Base::default().location(at))
}

/// Text whose only markup is what it has between backticks. It must not start a line.
fn prose(text: &str) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    // Two spans that touch would be read as one, with a different end.
    let has_gaps = parts.iter().skip(1).rev().skip(1).all(|part| !part.is_empty());
    if parts.len().is_multiple_of(2) || !has_gaps {
        return escape(text);
    }
    let part =
        |(index, part): (usize, &&str)| if index % 2 == 1 { code(part) } else { escape(part) };
    parts.iter().enumerate().map(part).collect()
}

/// A code span, unless the text could end the span or a table's cell.
fn code(text: &str) -> String {
    if text.contains(['`', '|']) { escape(text) } else { format!("`{}`", printable(text)) }
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '|' => escaped += "&#124;",
            // A word joiner, unseen, keeps these from becoming a mention or a reference.
            '@' | '#' => escaped += &format!("{character}&#8288;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped.replace("://", ":&#8288;//").replace("www.", "www&#8288;.")
}
