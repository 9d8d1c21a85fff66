//! SARIF 2.1.0.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Base, json, printable, summary};
use crate::report::{Finding, Location, Report};
use crate::rules;
use crate::waivers::baseline::Identity;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn render(report: &Report, base: &Base) -> String {
    let rules = rules::all().map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": message(rule.summary),
            "help": { "text": rule.explanation, "markdown": rule.explanation },
            "defaultConfiguration": { "level": rule.severity.name() },
        })
    });
    // Code scanning would show a suppressed result as an open alert, so those are left out.
    let mut copies = BTreeMap::<u64, u32>::new();
    let results = report.findings.iter().filter_map(|finding| {
        let hash = Identity::of(finding).hash();
        let copy = *copies.entry(hash).and_modify(|count| *count += 1).or_insert(1);
        finding.waiver.is_none().then(|| result(finding, base, format!("{hash:016x}:{copy}")))
    });
    let unread = report.unread.iter().map(|file| {
        json!({
            "level": if file.allowed { "note" } else { "warning" },
            "message": message(&format!("Unread: {}", file.reason)),
            "locations": [location(&Location { path: file.path.clone(), ..Location::default() }, base)],
        })
    });
    let nothing = json!({ "level": "note", "message": message(summary::NOTHING) });
    let notifications: Vec<Value> = unread.chain(report.is_empty().then_some(nothing)).collect();
    json::write(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "cuecast lint",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Vec<_>>(),
            } },
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notifications,
            }],
            "results": results.collect::<Vec<_>>(),
        }],
    }))
}

fn result(finding: &Finding, base: &Base, fingerprint: String) -> Value {
    let related = finding.related.iter().enumerate().map(|(index, related)| {
        let mut place = location(&related.at, base);
        place["id"] = json!(index + 1);
        place["message"] = message(&related.message);
        place
    });
    let node = finding.at.node.as_ref().map(|node| format!("In {node}: ")).unwrap_or_default();
    let text = format!("{node}{}. Fix: {}", finding.message.trim_end_matches('.'), finding.fix);
    json!({
        "ruleId": finding.rule.name,
        "level": finding.severity.name(),
        "message": message(&text),
        "locations": [location(&finding.at, base)],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": { "cuecastLine/v1": fingerprint },
    })
}

fn location(at: &Location, base: &Base) -> Value {
    let file = json!({ "uri": uri(&base.path(&at.path)) });
    let mut place = json!({ "physicalLocation": { "artifactLocation": file } });
    if at.line > 0 {
        place["physicalLocation"]["region"] = json!({ "startLine": at.line });
    }
    if let Some(node) = &at.node {
        place["logicalLocations"] = json!([{ "fullyQualifiedName": node }]);
    }
    place
}

/// Even in plain text, square brackets make a link and curly ones a placeholder.
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    let text = printable(text).into_owned();
    json!({ "text": escapes.iter().fold(text, |text, (from, to)| text.replace(from, to)) })
}

fn uri(path: &str) -> String {
    let encoded = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    path.bytes().map(encoded).collect()
}
