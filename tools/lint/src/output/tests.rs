use serde_json::Value;

use super::*;
use crate::findings::{Severity, Verdict};
use crate::report::{Excerpt, Finding, Related, Site, Unread};
use crate::rules::bad_suppression::RULE;

/// A name that means something to every format.
const NAME: &str = "a\u{1b}[2J\u{9b}\u{202e}\r\n::error ::%0A,|<b>[x](http://y){0}`@z *#9";
const FORMATS: [Format; 5] =
    [Format::Text { color: false }, Format::Json, Format::Sarif, Format::Github, Format::Markdown];

/// A report in which everything that comes from a project is `name`.
fn report(name: &str) -> Report {
    let name = || name.to_owned();
    let at = |line| Location { path: name(), line, node: (line == 0).then(name) };
    let excerpt = Some(Excerpt { code: name(), context: 0 });
    let finding = Finding {
        severity: Severity::Error,
        related: vec![Related { at: at(0), excerpt: None, message: name() }],
        ..Finding::about_suppression(RULE, at(7), excerpt, name(), name())
    };
    let site = Site {
        at: at(7),
        verdict: Verdict::Unverified,
        sound: name(),
        heard_by: name(),
        placement: "flat",
        gate: name(),
        remark: name(),
        suppressed: Some(name()),
    };
    Report {
        root: "/nowhere".into(),
        subjects: vec![name()],
        findings: vec![finding],
        sites: vec![site],
        unread: vec![Unread { path: name(), reason: name(), allowed: false }],
        fixed: 0,
    }
}

fn render(report: &Report, format: Format) -> String {
    report.render(format, Path::new("."))
}

#[test]
fn no_name_can_drive_a_terminal_or_add_a_line() {
    for format in FORMATS {
        let (odd, plain) = (render(&report(NAME), format), render(&report("a"), format));
        assert!(!odd.replace('\n', "").contains(is_unprintable), "{odd:?}");
        assert_eq!(odd.lines().count(), plain.lines().count(), "{odd}");
    }
    assert!(!report(NAME).baseline().replace('\n', "").contains(is_unprintable));
}

#[test]
fn json_keeps_names_exactly() {
    let json: Value = serde_json::from_str(&render(&report(NAME), Format::Json)).unwrap();
    assert_eq!(json["findings"][0]["path"], NAME);
    assert_eq!(json["findings"][0]["related"][0]["node"], NAME);
    assert_eq!(json["sites"][0]["sound"], NAME);
}

#[test]
fn sarif_makes_no_link_or_placeholder_of_a_name() {
    let sarif = render(&report("a b#[x](1){0}"), Format::Sarif);
    let result = &serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%20b%23%5Bx%5D%281%29%7B0%7D");
    assert_eq!(place["region"]["startLine"], 7);
    let related = &result["relatedLocations"][0];
    assert_eq!(related["message"]["text"], r"a b#\[x\](1){{0}}");
    assert!(related["physicalLocation"].get("region").is_none(), "there is no line 0 in SARIF");
}

#[test]
fn an_annotation_gains_no_property_from_a_name() {
    let annotations = render(&report("a,line=1::%0A"), Format::Github);
    let start = "::error file=a%2Cline=1%3A%3A%250A,line=7,title=bad-suppression::";
    assert!(annotations.starts_with(start), "{annotations}");
}

#[test]
fn markdown_gains_no_markup_from_a_name() {
    let audit = render(&report(NAME), Format::Markdown);
    for markup in ["<b>", "[x]", "http://", "@z", " *#", "#9"] {
        assert!(!audit.contains(markup), "{markup} in {audit}");
    }
    let rows: Vec<&str> = audit.lines().filter(|line| line.starts_with('|')).collect();
    assert_eq!(rows.iter().map(|row| row.matches('|').count()).collect::<Vec<_>>(), [7; 3]);
}

#[test]
fn thousands_of_unread_files_take_a_few_lines() {
    let mut report = report("a");
    let file = |path: String, reason: String| Unread { path, reason, allowed: false };
    let pointers = (0..2000).map(|n| file(format!("{n}.uasset"), "large-file pointer".into()));
    let broken = (0..50).map(|n| file(format!("{n}.cs"), format!("syntax error at line {n}")));
    report.unread = pointers.chain(broken).collect();
    for format in [Format::Text { color: false }, Format::Github, Format::Markdown] {
        let output = render(&report, format);
        assert!(output.lines().count() < 70, "{output}");
        assert!(output.contains("2000 files unread: large-file pointer"), "{output}");
        assert!(output.contains("50 files unread: syntax error at line N"), "{output}");
    }
}
