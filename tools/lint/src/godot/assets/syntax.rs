//! Splits Godot's text format into sections, leaving each value as text until it is wanted.

use std::borrow::Cow;

/// A header such as `[node name="Gun"]`, with the `key = value` lines under it.
pub struct Section<'a> {
    /// Empty for the lines before the first header.
    pub tag: &'a str,
    pub line: u32,
    pub attributes: Vec<(&'a str, &'a str)>,
    pub properties: Vec<(&'a str, &'a str)>,
}

impl<'a> Section<'a> {
    pub fn attribute(&self, key: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(name, _)| *name == key).map(|&(_, raw)| raw)
    }

    pub fn property(&self, key: &str) -> Option<&'a str> {
        self.properties.iter().find(|(name, _)| *name == key).map(|&(_, raw)| raw)
    }

    pub fn text(&self, attribute: &str) -> Option<Cow<'a, str>> {
        self.attribute(attribute).map(unquote)
    }
}

/// A text's sections, which end at the first error.
pub struct Sections<'a> {
    rest: &'a str,
    line: u32,
}

impl<'a> Sections<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.line = self.line.saturating_add(taken.matches('\n').count() as u32);
        taken
    }

    fn skip_blanks_and_comments(&mut self) {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            if !self.rest.starts_with([';', '#']) {
                return;
            }
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    /// A `key = value` pair whose value ends at one of `stops`.
    fn pair(&mut self, stops: &[u8]) -> Option<(&'a str, &'a str)> {
        let quoted =
            if self.rest.starts_with('"') { string_end(self.rest.as_bytes(), 0)? } else { 0 };
        let equals = quoted + self.rest[quoted..].find(['=', '\n'])?;
        self.rest[equals..].starts_with('=').then_some(())?;
        let key = self.take(equals + 1)[..equals].trim().trim_matches('"');
        self.take(self.rest.len() - self.rest.trim_start().len());
        Some((key, self.take(value_length(self.rest, stops)?).trim_end()))
    }

    fn section(&mut self) -> Option<Section<'a>> {
        let (attributes, properties) = (Vec::new(), Vec::new());
        let mut section = Section { tag: "", line: self.line, attributes, properties };
        if self.rest.starts_with('[') {
            section.tag = &self.take(self.rest.find([' ', ']'])?)[1..];
            self.skip_blanks_and_comments();
            while !self.rest.starts_with(']') {
                section.attributes.push(self.pair(b" \n]")?);
                self.skip_blanks_and_comments();
            }
            self.take(1);
            self.skip_blanks_and_comments();
        }
        while !self.rest.is_empty() && !self.rest.starts_with('[') {
            section.properties.push(self.pair(b"\n;")?);
            self.skip_blanks_and_comments();
        }
        Some(section)
    }
}

impl<'a> Iterator for Sections<'a> {
    type Item = Result<Section<'a>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.skip_blanks_and_comments();
        (!self.rest.is_empty()).then(|| {
            self.section().ok_or_else(|| {
                self.rest = "";
                format!("a syntax error at line {}", self.line)
            })
        })
    }
}

/// The line of a text's first merge conflict, and the text with only the first side of each. The
/// other lines are left blank, so that the rest keep their numbers.
pub fn without_conflicts(text: &str) -> Option<(usize, String)> {
    text.contains("<<<<<<< ").then_some(())?;
    let first = text.lines().position(|line| line.starts_with("<<<<<<< "))?;
    let mut ours = String::with_capacity(text.len());
    // Conflicts that were committed can end up inside later ones.
    let (mut depth, mut dropped_from) = (0_usize, None);
    for line in text.lines() {
        match line.split(' ').next() {
            Some("<<<<<<<") => depth += 1,
            Some("=======" | "|||||||") if depth > 0 => dropped_from = dropped_from.or(Some(depth)),
            Some(">>>>>>>") if depth > 0 => {
                dropped_from = dropped_from.filter(|&from| from < depth);
                depth -= 1;
            }
            _ if dropped_from.is_none() => ours += line,
            _ => {}
        }
        ours.push('\n');
    }
    Some((first + 1, ours))
}

/// The index past the closing quote of the string that opens at `start`.
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += bytes.get(at..)?.iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The length of the value at the start, up to one of `stops` outside all quotes and brackets.
/// `None` if those do not balance.
pub fn value_length(text: &str, stops: &[u8]) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(byte) = bytes.get(at) {
        match byte {
            _ if depth == 0 && stops.contains(byte) => break,
            b'"' => at = string_end(bytes, at)? - 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        at += 1;
    }
    (depth == 0).then_some(at)
}

/// The values in a list that is separated by commas.
pub fn items(mut list: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (item, rest) = list.split_at(value_length(list, b",")?);
        list = rest.get(1..).unwrap_or_default();
        Some(item.trim()).filter(|item| !item.is_empty())
    })
}

/// A dictionary's keys and values.
pub fn entries(dictionary: &str) -> impl Iterator<Item = (&str, &str)> {
    items(inside(dictionary, '{', '}').unwrap_or_default()).filter_map(|entry| {
        let (key, value) = entry.split_at(value_length(entry, b":")?);
        Some((key.trim(), value.get(1..)?.trim()))
    })
}

/// The value that a dictionary has for a string key.
pub fn entry<'a>(dictionary: &'a str, key: &str) -> Option<&'a str> {
    entries(dictionary).find(|(name, _)| unquote(name) == key).map(|(_, value)| value)
}

pub fn inside(raw: &str, open: char, close: char) -> Option<&str> {
    raw.strip_prefix(open)?.strip_suffix(close).map(str::trim)
}

/// The name and arguments of a value such as `NodePath("..")` or `Array[Node]([])`.
pub fn call(raw: &str) -> Option<(&str, &str)> {
    let name = &raw[..raw.find(['(', '['])?];
    let arguments = &raw[value_length(raw, b"(")?..];
    Some((name.trim(), inside(arguments, '(', ')')?))
}

/// A string's content. Anything else, such as a number that serves as an id, is left as it is.
pub fn unquote(raw: &str) -> Cow<'_, str> {
    let Some(content) = inside_quotes(raw) else { return raw.into() };
    if !content.contains('\\') {
        return content.into();
    }
    let mut text = String::new();
    let mut rest = content.chars();
    while let Some(next) = rest.next() {
        text.extend(match (next == '\\').then(|| rest.next()).flatten() {
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some(escape @ ('u' | 'U')) => {
                let digits: String =
                    rest.by_ref().take(if escape == 'u' { 4 } else { 6 }).collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
            }
            other => other.or(Some(next)),
        });
    }
    text.into()
}

/// The escaped content of a string, or of a `&"name"`, which version 3 writes as `@"name"`.
pub fn inside_quotes(raw: &str) -> Option<&str> {
    raw.strip_prefix(['&', '@']).unwrap_or(raw).strip_prefix('"')?.strip_suffix('"')
}
