//! Workflow commands for GitHub Actions.

use super::{Base, printable, summary};
use crate::findings::Severity;
use crate::report::{Finding, Report};

/// How many unread files of one cause are named.
const MAX_UNREAD: usize = 10;

pub(super) fn render(report: &Report, base: &Base) -> String {
    let mut lines: Vec<String> = report.active().map(|found| annotate(found, base)).collect();
    for group in summary::unread_groups(report) {
        let shown = group.files.iter().take(MAX_UNREAD);
        let paths = shown.map(|file| base.path(&file.path) + &group.detail(file));
        let text =
            [group.title()].into_iter().chain(paths).chain([format!("Fix: {}", group.fix())]);
        lines.push(format!("::warning title=unread::{}", message(text)));
    }
    lines.push(format!("::notice title=cuecast lint::{}", message(summary::sentences(report))));
    lines.join("\n") + "\n"
}

fn annotate(finding: &Finding, base: &Base) -> String {
    let level = match finding.severity {
        Severity::Note => "notice",
        severity => severity.name(),
    };
    let file = escape(&base.path(&finding.at.path)).replace(':', "%3A").replace(',', "%2C");
    let line =
        if finding.at.line > 0 { format!(",line={}", finding.at.line) } else { String::new() };
    // The log shows only the message, so that says where it is too.
    let mut text = vec![format!("{}: {}", base.location(&finding.at), finding.message)];
    let related = finding.related.iter();
    text.extend(related.map(|other| format!("{}: {}", base.location(&other.at), other.message)));
    text.push(format!("Fix: {}", finding.fix));
    format!("::{level} file={file}{line},title={}::{}", finding.rule.name, message(text))
}

fn message(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| escape(&line)).collect::<Vec<_>>().join("%0A")
}

fn escape(text: &str) -> String {
    printable(text).replace('%', "%25")
}
