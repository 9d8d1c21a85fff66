//! Findings that a project has chosen to live with: by comment, by config or by baseline.

pub mod baseline;
mod comments;

use std::collections::BTreeMap;

use crate::config::Config;
use crate::files::Files;
use crate::findings::Severity;
use crate::report::{Finding, Location, Report, Waived, Waiver};
use crate::rules::{self, Rule, unused_suppression};
use crate::target::Target;

/// Applies the comments and the config, and reports those of them that are at fault.
///
/// A suppression is not called unused if its finding may lie in what the target leaves out.
pub fn suppress(report: &mut Report, files: &Files, config: &Config, target: &Target) {
    let (comments, malformed) = comments::read(files);
    let mut faults = malformed;
    // A rule that could not look proves nothing by finding nothing.
    let is_unread = |path: &str| report.unread.iter().any(|file| file.path == path);
    for comment in comments {
        let waiver = Waiver { by: Waived::Comment, reason: comment.reason.clone() };
        let is_used = waive(&mut report.findings, comment.rule, |at| comment.covers(at), &waiver);
        if !is_used
            && rules::runs(comment.rule)
            && !is_unread(&comment.at.path)
            && !target.is_alone()
        {
            faults.push(unused_suppression::finding(comment.rule, comment.at, comment.excerpt));
        }
    }
    report.findings.append(&mut faults);
    let is_whole = target.is_folder() && !config.covers_more;
    for entry in &config.suppressions {
        let waiver = Waiver { by: Waived::Config, reason: entry.reason.clone() };
        let is_used = waive(&mut report.findings, entry.rule, |at| entry.covers(at), &waiver);
        let is_unread = report.unread.iter().any(|file| entry.paths.contain(&file.path, false));
        if !is_used && rules::runs(entry.rule) && !is_unread && is_whole {
            let (at, excerpt) = (entry.at.clone(), entry.excerpt.clone());
            faults.push(unused_suppression::finding(entry.rule, at, excerpt));
        }
    }
    report.findings.append(&mut faults);

    for finding in &mut report.findings {
        match config.severities.get(finding.rule.name) {
            Some(Some(severity)) => finding.severity = *severity,
            Some(None) => {
                let reason = format!("`{}` is off", finding.rule.name);
                finding.waiver.get_or_insert(Waiver { by: Waived::Config, reason });
            }
            None => {}
        }
    }
    for file in &mut report.unread {
        file.allowed = config.allow_unread.contain(&file.path, false)
            || config.allow_unread.contain(&file.path, true);
    }
    report.sort();
}

/// Waives each finding of a rule that has a covered location, and says whether there was one.
fn waive(
    findings: &mut [Finding],
    rule: &Rule,
    covers: impl Fn(&Location) -> bool,
    waiver: &Waiver,
) -> bool {
    let mut is_used = false;
    for finding in findings.iter_mut().filter(|finding| finding.rule.name == rule.name) {
        if finding.locations().any(&covers) {
            finding.waiver.get_or_insert_with(|| waiver.clone());
            is_used = true;
        }
    }
    is_used
}

/// Gives each site the reasons of its waived findings, unless an error or warning remains there.
pub fn explain_sites(report: &mut Report) {
    let mut involved = BTreeMap::<&Location, Vec<&Finding>>::new();
    for finding in &report.findings {
        finding.locations().for_each(|at| involved.entry(at).or_default().push(finding));
    }
    for site in &mut report.sites {
        let Some(findings) = involved.get(&site.at) else { continue };
        let counts =
            |finding: &&Finding| finding.waiver.is_none() && finding.severity > Severity::Note;
        let waivers = findings.iter().filter_map(|finding| finding.waiver.as_ref());
        let mut reasons: Vec<&str> = waivers.map(|waiver| waiver.reason.as_str()).collect();
        reasons.sort_unstable();
        reasons.dedup();
        if !reasons.is_empty() && !findings.iter().any(counts) {
            site.suppressed = Some(reasons.join("; "));
        }
    }
}
