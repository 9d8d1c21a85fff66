//! A pass over the text ahead of the parser, which blanks what the grammar would trip on.

use std::ops::Range;

use super::directives::{Conditional, Directives};

/// A file as the parser is to see it. Every byte keeps its offset and its line.
#[derive(Default)]
pub struct Prepared {
    pub text: Vec<u8>,
    /// In the order of their starts.
    pub conditionals: Vec<Conditional>,
    /// In the order of the text.
    pub marks: Vec<Mark>,
    /// The first line of code that had to be blanked, and why.
    pub loss: Option<(u32, &'static str)>,
    /// What stands for the source if lines had to be broken, and which of its lines are new.
    pub rewritten: Option<String>,
    pub added_lines: Vec<u32>,
}

/// A blanked macro or keyword that still means something.
pub struct Mark {
    pub name: Range<usize>,
    pub arguments: Range<usize>,
    pub line: u32,
    /// Where the declaration that it belongs to starts.
    pub target: usize,
}

impl Prepared {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn original_line(&self, line: u32) -> u32 {
        line - self.added_lines.partition_point(|added| *added <= line) as u32
    }

    pub fn blank(&mut self, range: Range<usize>) {
        self.text[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }

    pub fn marks_on(&self, start: usize) -> impl Iterator<Item = &Mark> {
        let first = self.marks.partition_point(|mark| mark.target < start);
        self.marks[first..].iter().take_while(move |mark| mark.target == start)
    }
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The tokens of C++ or C#, less comments. An operator comes a byte at a time.
#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    fn past(&self, from: usize, closer: &str) -> usize {
        let found = self.text.get(from..).and_then(|rest| rest.find(closer));
        found.map_or(self.text.len(), |offset| from + offset + closer.len())
    }

    fn string_end(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let (before, quote) = (&bytes[..start], bytes[start]);
        let verbatim = quote == b'"' && (before.ends_with(b"@") || before.ends_with(b"@$"));
        if !verbatim && bytes[start..].starts_with(b"\"\"\"") {
            return self.past(start + 3, "\"\"\"");
        }
        // The delimiter of a raw string has at most sixteen characters.
        if quote == b'"'
            && before.ends_with(b"R")
            && let Some(open) = bytes[start..].iter().take(18).position(|byte| *byte == b'(')
        {
            return self.past(start + open, &format!("){}\"", &self.text[start + 1..start + open]));
        }
        let mut at = start + 1;
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'"' if verbatim && bytes.get(at + 1) == Some(&b'"') => at += 1,
                b'\\' if !verbatim => at += 1,
                b'\n' if !verbatim => return at,
                _ if byte == quote => return at + 1,
                _ => {}
            }
            at += 1;
        }
        bytes.len()
    }
}

impl Iterator for Tokens<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let bytes = self.text.as_bytes();
        loop {
            let start = self.at;
            let byte = *bytes.get(start)?;
            self.at += 1;
            match (byte, bytes.get(start + 1)) {
                (..=b' ', _) => continue,
                (b'/', Some(b'/')) => self.at = self.past(start, "\n"),
                (b'/', Some(b'*')) => self.at = self.past(start + 2, "*/"),
                (b'"' | b'\'', _) => {
                    self.at = self.string_end(start);
                    return Some(start..self.at);
                }
                _ => {
                    let continues =
                        |next: &u8| is_word(*next) || *next == b'\'' && byte.is_ascii_digit();
                    while is_word(byte) && bytes.get(self.at).is_some_and(continues) {
                        self.at += 1;
                    }
                    return Some(start..self.at);
                }
            }
        }
    }
}

/// The state of a pass over C++ or C#.
pub struct Scan<'a> {
    pub source: &'a str,
    pub tokens: Tokens<'a>,
    pub prepared: Prepared,
    /// The first byte of the last token that was kept, and how many have been.
    pub last: u8,
    pub kept: usize,
    /// How many brackets of any kind are open.
    pub depth: isize,
    /// An offset and its line, from which the next is counted.
    counted: (usize, u32),
}

impl<'a> Scan<'a> {
    /// Blanks the directives, and each other token for which `keep` says no.
    pub fn run(source: &'a str, mut keep: impl FnMut(&mut Self, Range<usize>) -> bool) -> Prepared {
        let (tokens, prepared) = (Tokens::new(source), Prepared::new(source));
        let mut scan =
            Self { source, tokens, prepared, last: b';', kept: 0, depth: 0, counted: (0, 1) };
        let mut directives = Directives::default();
        while let Some(token) = scan.tokens.next() {
            if source.as_bytes()[token.start] == b'#' && scan.starts_line(token.start) {
                directives.read(&mut scan, token.start);
            } else if directives.is_dead() {
            } else if keep(&mut scan, token.clone()) {
                // `keep` may have respelled it.
                scan.last = scan.prepared.text[token.start];
                scan.kept += 1;
                match scan.last {
                    b'(' | b'[' | b'{' => scan.depth += 1,
                    b')' | b']' | b'}' => scan.depth -= 1,
                    _ => {}
                }
                let marks = scan.prepared.marks.iter_mut().rev();
                marks
                    .take_while(|mark| mark.target == usize::MAX)
                    .for_each(|mark| mark.target = token.start);
            } else {
                scan.prepared.blank(token.start..scan.tokens.at);
            }
        }
        directives.finish(&mut scan);
        scan.prepared
    }

    fn starts_line(&self, at: usize) -> bool {
        let mut before = self.source[..at].chars().rev();
        before
            .find(|c| *c == '\n' || !(c.is_whitespace() || *c == '\u{feff}'))
            .is_none_or(|c| c == '\n')
    }

    /// The line of an offset that is no earlier than the last one asked for.
    pub fn line(&mut self, at: usize) -> u32 {
        let passed = &self.source.as_bytes()[self.counted.0..at];
        self.counted = (at, self.counted.1 + passed.iter().filter(|b| **b == b'\n').count() as u32);
        self.counted.1
    }
}
