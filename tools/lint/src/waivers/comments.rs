//! Suppressions that are written in source, as a comment of this form:
//!
//! ```text
//! cuecast-lint: allow(RULE, RULE) REASON
//! ```

use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::files::{FileId, Files};
use crate::report::{Excerpt, Finding, Location};
use crate::rules::{self, Rule, bad_suppression};

const MARKER: &str = "cuecast-lint:";
/// The files that people write comments in. An editor drops any from a scene when it saves.
const EXTENSIONS: &[&str] =
    &["c", "cc", "cpp", "cs", "cxx", "gd", "h", "hh", "hpp", "inl", "rs", "toml"];
/// The most lines that one comment covers, so that it cannot silence a whole table or class.
const MAX_LINES: usize = 12;

/// A comment's suppression of one rule.
pub struct Comment {
    pub rule: &'static Rule,
    pub reason: String,
    pub at: Location,
    pub excerpt: Option<Excerpt>,
    lines: RangeInclusive<u32>,
}

impl Comment {
    pub fn covers(&self, at: &Location) -> bool {
        self.lines.contains(&at.line) && at.path == self.at.path
    }
}

/// The suppressions in every file that was audited, and a finding for each malformed one.
pub fn read(files: &Files) -> (Vec<Comment>, Vec<Finding>) {
    let is_source = |path: &str| {
        let extension = path.rsplit('.').next().unwrap_or_default();
        EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
    };
    let sources = files.iter().filter(|&(file, path)| files.was_opened(file) && is_source(path));
    let sources: Vec<(FileId, &str)> = sources.collect();
    sources
        .into_par_iter()
        .filter_map(|(file, path)| Some((path, files.peek(file)?)))
        .filter(|(_, text)| text.contains(MARKER))
        .map(|(path, text)| parse(path, &text))
        .reduce(Default::default, |mut all, mut more| {
            all.0.append(&mut more.0);
            all.1.append(&mut more.1);
            all
        })
}

fn parse(path: &str, text: &str) -> (Vec<Comment>, Vec<Finding>) {
    let (mut comments, mut malformed) = (Vec::new(), Vec::new());
    let lines: Vec<&str> = text.lines().collect();
    for (index, line) in lines.iter().enumerate() {
        let Some((code, directive)) = split(line) else { continue };
        let number = index as u32 + 1;
        let at = Location { path: path.to_owned(), line: number, node: None };
        let excerpt = Excerpt::new(&lines, number);
        match read_directive(directive) {
            Ok((rules, reason)) => {
                let covered = statement(&lines, if code.is_empty() { index + 1 } else { index });
                comments.extend(rules.into_iter().map(|rule| Comment {
                    rule,
                    reason: reason.to_owned(),
                    at: at.clone(),
                    excerpt: excerpt.clone(),
                    lines: *covered.start() as u32 + 1..=*covered.end() as u32 + 1,
                }));
            }
            Err(fault) => malformed.push(bad_suppression::finding(fault, at, excerpt)),
        }
    }
    (comments, malformed)
}

/// The code before a comment that starts with the marker, and the text after the marker.
fn split(line: &str) -> Option<(&str, &str)> {
    let (before, directive) = line.split_once(MARKER)?;
    let before = before.trim();
    let code = before.trim_end_matches(['/', '*', '#']);
    let quotes =
        code.replace("\\\\", "").replace("\\\"", "").replace("'\"'", "").matches('"').count();
    let is_comment = code.len() < before.len() && quotes.is_multiple_of(2);
    is_comment.then(|| (code.trim(), directive.split("*/").next().unwrap_or(directive)))
}

fn read_directive(text: &str) -> Result<(Vec<&'static Rule>, &str), bad_suppression::Fault> {
    use bad_suppression::Fault;
    let rest = text.trim().strip_prefix("allow").and_then(|rest| rest.trim().strip_prefix('('));
    let (names, reason) = rest.and_then(|rest| rest.split_once(')')).ok_or(Fault::Form)?;
    let rules = names.split(',').map(|name| rules::find(name.trim()).map_err(Fault::Rule));
    let rules = rules.collect::<Result<_, _>>()?;
    let reason = reason.trim_start_matches([':', '-', '–', '—', ' ', '\t']).trim();
    if reason.contains(char::is_alphanumeric) { Ok((rules, reason)) } else { Err(Fault::NoReason) }
}

/// The indices of the lines of the first statement at or after `from`, as far as their ends tell.
fn statement(lines: &[&str], from: usize) -> RangeInclusive<usize> {
    let code = |index: usize| lines.get(index).map_or("", |line| without_comment(line));
    let first = (from..lines.len().min(from + MAX_LINES)).find(|&index| !code(index).is_empty());
    let first = first.unwrap_or(from);
    let goes_on = |index: usize| {
        let (line, next) = (code(index), code(index + 1));
        let is_attribute = line.starts_with("UFUNCTION") || line.starts_with("@rpc");
        line.ends_with(['=', '(', '[', '.', '\\', '?'])
            || line.ends_with("=>")
            || next.starts_with(['.', '?'])
            || next.starts_with("->")
            || is_attribute && line.ends_with([')', 'c']) && !line.contains(';')
            || line.starts_with('[') && line.ends_with(']') && !is_table(line)
    };
    let last = (first..first + MAX_LINES).find(|&index| !goes_on(index));
    first..=last.unwrap_or(first)
}

/// Whether it heads a table in a bank, where C# would have an attribute.
fn is_table(line: &str) -> bool {
    line.trim_start_matches('[').starts_with(char::is_lowercase)
}

fn without_comment(line: &str) -> &str {
    let line = line.trim();
    if line.starts_with(['#', '*']) || line.starts_with("/*") && line.ends_with("*/") {
        return "";
    }
    ["//", " #", "/*"]
        .iter()
        .fold(line, |code, opener| code.split(opener).next().unwrap_or(code))
        .trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines that the one comment in `text` covers, where `@@` stands for a good directive.
    fn covered(text: &str) -> Option<RangeInclusive<u32>> {
        let text = text.replace("@@", &format!("{MARKER} allow(bad-suppression): it is meant"));
        let (mut comments, malformed) = parse("a", &text);
        assert!(malformed.is_empty());
        comments.pop().inspect(|comment| assert_eq!(comment.reason, "it is meant")).map(|c| c.lines)
    }

    #[test]
    fn a_comment_covers_its_own_line_or_else_the_next_statement() {
        assert_eq!(covered("A(); // @@\nB();"), Some(1..=1));
        assert_eq!(covered("A(\"x\"); /* @@ */\nB();"), Some(1..=1));
        assert_eq!(covered("# @@\n# More on that.\n\na()\nb()"), Some(4..=4));
        assert_eq!(covered("// @@\nvoice =\n  Audio\n  .Play();\nB();"), Some(2..=4));
        assert_eq!(covered("// @@\n[ClientRpc]\nvoid Ring() {\nB();"), Some(2..=3));
        assert_eq!(covered("# @@\n@rpc(\"any_peer\")\nfunc ring():\n\tb()"), Some(2..=3));
    }

    #[test]
    fn the_marker_means_nothing_in_a_string_or_in_prose() {
        assert_eq!(covered("Log(\"// @@\");"), None);
        assert_eq!(covered("// Write @@"), None);
    }
}
