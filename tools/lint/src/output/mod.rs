//! A report, written for people and for programs.
//!
//! Paths, code and names come from the project, and each format keeps them as plain text.

mod github;
mod json;
mod markdown;
mod sarif;
mod summary;
mod text;

use std::borrow::Cow;
use std::fs;
use std::path::Path;

pub(crate) use summary::plural;

use crate::config::{tidy, way};
use crate::report::{Location, Report};

/// A way to write a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// As a compiler would.
    Text {
        /// Whether to use a terminal's colours.
        color: bool,
    },
    /// Every finding, play site and unread file.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// Workflow commands, which GitHub Actions shows on the lines of a pull request.
    Github,
    /// The full audit: a table of every play, and a checklist of what is outstanding.
    Markdown,
}

impl Report {
    /// Writes it out, for a reader who is in the folder `here`.
    ///
    /// Editors and CI need to find the files, so if the project is inside `here`, paths in text,
    /// SARIF and annotations start from there. All other paths start from the project's folder.
    pub fn render(&self, format: Format, here: &Path) -> String {
        let here = fs::canonicalize(here).ok().filter(|here| self.root.starts_with(here));
        let base = Base(here.map(|here| way(&here, &self.root)).unwrap_or_default());
        match format {
            Format::Text { color } => text::render(self, &base, color),
            Format::Json => json::render(self),
            Format::Sarif => sarif::render(self, &base),
            Format::Github => github::render(self, &base),
            Format::Markdown => markdown::render(self),
        }
    }
}

/// The way from the reader's folder to the project's.
#[derive(Default)]
struct Base(String);

impl Base {
    fn path(&self, path: &str) -> String {
        match tidy(&format!("{}{path}", self.0)) {
            path if path.is_empty() => ".".to_owned(),
            path => path,
        }
    }

    /// As `path:line`, or `path (graph/node)` in a binary asset.
    fn location(&self, at: &Location) -> String {
        let line = if at.line > 0 { format!(":{}", at.line) } else { String::new() };
        let node = at.node.as_ref().map(|node| format!(" ({node})")).unwrap_or_default();
        self.path(&at.path) + &line + &node
    }
}

/// Whether a character could drive a terminal, break a line, or reorder the text around it.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text on one line, with each unprintable character spelled out.
fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let shown = |character: char| match character {
        '\t' => " ".to_owned(),
        _ if is_unprintable(character) => character.escape_default().to_string(),
        _ => character.to_string(),
    };
    text.chars().map(shown).collect()
}

#[cfg(test)]
mod tests;
