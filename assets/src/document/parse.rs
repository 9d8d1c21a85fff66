//! Turns text into a tree of values that know where they were written.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::{Error, Text};

/// A value, and the key that it is under. An item of a list has the list's key.
#[derive(Debug)]
pub(super) struct Node {
    pub key: String,
    pub key_span: Range<usize>,
    pub span: Range<usize>,
    pub data: Data,
}

#[derive(Debug)]
pub(super) enum Data {
    String(String),
    /// Wider than TOML's own integers, so that a seed can be any `u64`.
    Integer(i128),
    Float(f64),
    Boolean(bool),
    Date,
    List(Vec<Node>),
    Table(Vec<Node>),
}

pub(super) fn parse(text: &Text) -> Result<Node, Error> {
    let strict = Strict::new(text.as_str());
    let root = DeTable::parse(&strict.text).map_err(|error| {
        let span = strict.original(error.span().unwrap_or_default());
        let line = text.as_str().lines().nth(text.line_at(span.start) - 1).unwrap_or_default();
        text.error(span, format!("invalid TOML: {}", error.message())).with_help(advice(line))
    })?;
    let data = strict.table(root.get_ref());
    Ok(Node { key: String::new(), key_span: 0..0, span: 0..0, data })
}

/// Names the characters that a word processor puts in, which look right and are not.
fn advice(line: &str) -> Option<String> {
    if line.contains(['“', '”', '„', '‘', '’']) {
        Some("use straight quotes (\") in place of curly ones".to_owned())
    } else {
        line.contains('\u{a0}').then(|| "retype the no-break spaces on this line".to_owned())
    }
}

/// A user's text, with what people type by habit rewritten as TOML has it.
struct Strict {
    text: String,
    /// The offsets in `text` of the bytes that were added.
    added: Vec<usize>,
}

impl Strict {
    fn new(source: &str) -> Self {
        let mut strict = Self { text: String::with_capacity(source.len()), added: Vec::new() };
        let (mut copied, mut previous) = (0, TokenKind::Newline);
        for token in Source::new(source).lex() {
            // Taking everything since the last token keeps whatever the lexer skips.
            let written = &source[copied..token.span().end()];
            copied = token.span().end();
            let is_boolean = || ["true", "false"].iter().any(|b| written.eq_ignore_ascii_case(b));
            match token.kind() {
                TokenKind::BasicString if has_bare_backslash(written) => strict.escape(written),
                TokenKind::Atom if previous == TokenKind::Equals && is_boolean() => {
                    strict.text += &written.to_ascii_lowercase();
                }
                _ => strict.text += written,
            }
            if token.kind() != TokenKind::Whitespace {
                previous = token.kind();
            }
        }
        strict
    }

    /// Copies a quoted string so that each of its backslashes stands for itself.
    fn escape(&mut self, quoted: &str) {
        for character in quoted.chars() {
            if character == '\\' {
                self.added.push(self.text.len());
                self.text.push('\\');
            }
            self.text.push(character);
        }
    }

    /// Where a span of the strict text is in the user's.
    fn original(&self, span: Range<usize>) -> Range<usize> {
        let shift = |offset: usize| offset - self.added.partition_point(|&added| added < offset);
        shift(span.start)..shift(span.end)
    }

    fn table(&self, table: &DeTable<'_>) -> Data {
        let nodes = table.iter().map(|(key, value)| self.node(key.get_ref(), key.span(), value));
        Data::Table(nodes.collect())
    }

    fn node(&self, key: &str, key_span: Range<usize>, value: &Spanned<DeValue<'_>>) -> Node {
        let data = match value.get_ref() {
            DeValue::String(string) => Data::String(string.to_string()),
            DeValue::Integer(digits) => i128::from_str_radix(digits.as_str(), digits.radix())
                .map_or(Data::Float(f64::INFINITY), Data::Integer),
            DeValue::Float(digits) => Data::Float(digits.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(boolean) => Data::Boolean(*boolean),
            DeValue::Datetime(_) => Data::Date,
            DeValue::Array(items) => Data::List(
                items.iter().map(|item| self.node(key, key_span.clone(), item)).collect(),
            ),
            DeValue::Table(table) => self.table(table),
        };
        let (key_span, span) = (self.original(key_span), self.original(value.span()));
        Node { key: key.to_owned(), key_span, span, data }
    }
}

/// Whether a double-quoted string was typed as a Windows path, with no thought of escapes.
///
/// No name or path holds a control character, so `\n` and `\t` start a file's name. That leaves
/// `\\`, `\"` and whole Unicode escapes, which are what programs write.
fn has_bare_backslash(quoted: &str) -> bool {
    let mut rest = quoted;
    while let Some((_, after)) = rest.split_once('\\') {
        let has_hex = |digits: usize| {
            after.get(1..=digits).is_some_and(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()))
        };
        rest = match after.as_bytes().first() {
            Some(b'\\' | b'"') => &after[1..],
            Some(b'u') if has_hex(4) => after,
            Some(b'U') if has_hex(8) => after,
            _ => return true,
        };
    }
    false
}
