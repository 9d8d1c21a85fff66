//! The preprocessor of C++ and C#.
//!
//! Directives are blanked and their arms are noted, since a grammar copes with them only between
//! whole statements. All arms are parsed if each is whole, and otherwise only the first.

use std::ops::Range;

use super::Expr;
use super::build::{UNKNOWN, binary, joined, not, number};
use super::scan::{Scan, Tokens, is_word};
use super::syntax::Node;

/// A condition with more tokens is taken as unknown, which bounds its depth.
const MAX_CONDITION_TOKENS: usize = 40;

/// From an `#if` to its `#endif`.
pub struct Conditional {
    start: usize,
    pub arms: Vec<Arm>,
}

pub struct Arm {
    pub start: usize,
    pub end: usize,
    pub line: u32,
    /// `None` if it always holds.
    test: Option<Range<usize>>,
    negated: bool,
}

impl Conditional {
    pub fn end(&self) -> usize {
        self.arms.last().map_or(self.start, |arm| arm.end)
    }
}

impl Arm {
    /// Its condition, from the file that the node is in. `None` if it always holds.
    pub fn condition(&self, node: Node) -> Option<Expr> {
        let range = self.test.clone()?;
        let text = node.slice(range.start, range.end);
        let words = Tokens::new(text).filter_map(|token| text.get(token));
        let words: Vec<_> = words.filter(|word| !matches!(*word, "defined" | "\\")).collect();
        let test = if words.len() > MAX_CONDITION_TOKENS { UNKNOWN } else { condition(&words) };
        Some(if self.negated { not(test) } else { test })
    }
}

fn condition(words: &[&str]) -> Expr {
    for operator in [["|", "|"], ["&", "&"], ["=", "="], ["!", "="]] {
        let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
        for (at, word) in words.iter().enumerate() {
            depth += i32::from(*word == "(") - i32::from(*word == ")");
            if depth == 0 && at >= start && words[at..].starts_with(&operator) {
                parts.push(condition(&words[start..at]));
                start = at + 2;
            }
        }
        if start > 0 {
            let earlier = joined(&operator.concat(), parts);
            return binary(&operator.concat(), earlier, condition(&words[start..]));
        }
    }
    match words {
        ["!", operand @ ..] => not(condition(operand)),
        ["(", inner @ .., ")"] => condition(inner),
        [word @ ("true" | "false")] => Expr::Bool(*word == "true"),
        [word] if word.starts_with(|c: char| c.is_ascii_digit()) => number(word),
        [word] => Expr::Name((*word).into()),
        _ => UNKNOWN,
    }
}

/// The outermost conditional that opens at or after `from` and holds all of a node.
pub fn around<'a>(all: &'a [Conditional], from: usize, node: Node) -> Option<&'a Conditional> {
    let later = &all[all.partition_point(|group| group.start < from)..];
    let mut before = later.iter().take_while(|group| group.start < node.start());
    before.find(|group| node.end() <= group.end())
}

/// A conditional that has not yet ended.
struct Open {
    group: Conditional,
    /// The scan's depth, last token and count of tokens at the `#if`.
    before: (isize, u8, usize),
    /// Whether an arm was not whole, so that no later one can be parsed.
    split: bool,
    /// Whether an arm so far always holds.
    settled: bool,
    /// The start and line of the present arm if it is to be blanked, and whether a build may use it.
    dead: Option<(usize, u32, bool)>,
    /// How many conditionals are open inside an arm that is to be blanked.
    skipped: usize,
}

#[derive(Default)]
pub struct Directives {
    open: Vec<Open>,
}

impl Directives {
    pub fn is_dead(&self) -> bool {
        self.open.last().is_some_and(|open| open.dead.is_some())
    }

    /// Takes the directive whose `#` is at `start`.
    pub fn read(&mut self, scan: &mut Scan, start: usize) {
        let text = scan.source[start + 1..].trim_start_matches([' ', '\t']);
        let word = &text[..text.bytes().take_while(|byte| is_word(*byte)).count()];
        let rest = scan.source.len() - text.len() + word.len();
        let end = directive_end(scan.source, rest, matches!(word, "region" | "endregion"));
        scan.tokens.at = end;
        scan.prepared.blank(start..end);
        let opens = matches!(word, "if" | "ifdef" | "ifndef");
        match self.open.last_mut() {
            Some(open) if open.dead.is_some() && opens => open.skipped += 1,
            Some(open) if open.skipped > 0 => open.skipped -= usize::from(word == "endif"),
            _ if opens => {
                let group = Conditional { start, arms: Vec::new() };
                let before = (scan.depth, scan.last, scan.kept);
                let mut open =
                    Open { group, before, split: false, settled: false, dead: None, skipped: 0 };
                open.start_arm(scan, start, word, rest..end);
                self.open.push(open);
            }
            Some(open) if matches!(word, "else" | "elif" | "elifdef" | "elifndef") => {
                open.end_arm(scan, start);
                open.start_arm(scan, start, word, rest..end);
            }
            Some(_) if word == "endif" => self.close(scan, start),
            _ => {}
        }
    }

    fn close(&mut self, scan: &mut Scan, at: usize) {
        let Some(mut open) = self.open.pop() else { return };
        open.end_arm(scan, at);
        scan.prepared.conditionals.push(open.group);
    }

    pub fn finish(mut self, scan: &mut Scan) {
        while !self.open.is_empty() {
            self.close(scan, scan.source.len());
        }
        scan.prepared.conditionals.sort_unstable_by_key(|group| group.start);
    }
}

impl Open {
    fn start_arm(&mut self, scan: &mut Scan, start: usize, word: &str, test: Range<usize>) {
        let line = scan.line(start);
        let text = &scan.source[test.clone()];
        let mut words = Tokens::new(text).filter_map(|token| text.get(token));
        let constant = match (words.next(), words.next()) {
            _ if word == "else" => Some(true),
            (Some("0" | "false"), None | Some("&")) if !text.contains('|') => Some(false),
            (Some("1" | "true"), None) => Some(true),
            _ => None,
        };
        let possible = !self.settled && constant != Some(false);
        self.settled |= constant == Some(true);
        if possible && !self.split {
            let (test, negated) = (constant.is_none().then_some(test), word.ends_with("ndef"));
            self.group.arms.push(Arm { start, end: start, line, test, negated });
        } else {
            self.dead = Some((start, line, possible));
        }
    }

    fn end_arm(&mut self, scan: &mut Scan, end: usize) {
        if let Some((start, line, possible)) = self.dead.take() {
            let text = &scan.source[start..end];
            if possible && text.contains(");") {
                let reason = "is in a directive's arm that cannot be read beside the first";
                scan.prepared.loss.get_or_insert((line, reason));
            }
            scan.prepared.blank(start..end);
        } else if let Some(arm) = self.group.arms.last_mut() {
            arm.end = end;
            let (depth, last, kept) = self.before;
            let is_whole = match scan.last {
                b';' | b'}' | b':' => b";{}]:".contains(&last),
                last => b"],".contains(&last),
            };
            self.split = scan.depth != depth || scan.kept > kept && !is_whole;
        }
    }
}

/// The end of a directive's last line, past any continuations and comments.
fn directive_end(source: &str, mut at: usize, is_prose: bool) -> usize {
    let bytes = source.as_bytes();
    let mut in_string = false;
    while let Some(&byte) = bytes.get(at) {
        match (byte, bytes.get(at + 1)) {
            (b'\n', _) => return at,
            _ if is_prose => {}
            (b'\\', Some(b'\n' | b'"' | b'\\')) => at += 1,
            (b'"', _) => in_string = !in_string,
            (b'/', Some(b'/')) if !in_string => return directive_end(source, at, true),
            (b'/', Some(b'*')) if !in_string => {
                at = source[at + 2..].find("*/").map_or(bytes.len(), |offset| at + offset + 3);
            }
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}
