//! The one error that reading or writing a user's file can give.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::suggest;

/// Why a file cannot be used. It displays as a compiler's error does:
///
/// ```text
/// bank.toml:4: cue `door`: unknown key `knid`
///   |
/// 4 | knid = "spatial"
///   | ^^^^
///   = help: did you mean `kind`?
/// ```
///
/// After an unknown key or word, `{:#}` adds a line with every one that the reader takes there. The
/// JSON Schemas are tested against that, through whichever error wraps this one.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    path: PathBuf,
    message: String,
    excerpt: Option<Excerpt>,
    help: Option<String>,
    choices: Vec<String>,
    named_file: Option<PathBuf>,
}

/// The part of a line that an error shows.
#[derive(Clone, Debug)]
struct Excerpt {
    line: usize,
    before: String,
    culprit: String,
    after: String,
}

impl Error {
    /// An error about a file as a whole. [`Text::error`](crate::Text::error) points at a line.
    pub fn new(path: impl Into<PathBuf>, message: impl Into<String>) -> Self {
        let (path, message) = (path.into(), message.into());
        let (excerpt, help, choices, named_file) = Default::default();
        Self(Box::new(Details { path, message, excerpt, help, choices, named_file }))
    }

    /// Shows line number `line`, with the bytes `culprit` of its text underlined.
    pub(crate) fn showing(mut self, line: usize, text: &str, culprit: Range<usize>) -> Self {
        /// How much of each part is shown, so that a generated line cannot flood the terminal.
        const SHOWN_BYTES: usize = 100;
        let head = |part: &str| match part.floor_char_boundary(SHOWN_BYTES) {
            end if end < part.len() => printable(&part[..end]) + "...",
            _ => printable(part),
        };
        let tail = |part: &str| match part.len().saturating_sub(SHOWN_BYTES) {
            0 => printable(part),
            start => format!("...{}", printable(&part[part.floor_char_boundary(start)..])),
        };
        let end = text.floor_char_boundary(culprit.end);
        let start = text.floor_char_boundary(culprit.start.min(end));
        self.0.excerpt = Some(Excerpt {
            line,
            before: tail(&text[..start]),
            culprit: head(&text[start..end]),
            after: head(&text[end..]),
        });
        self
    }

    /// Notes that the fault is in another file, which the line names.
    pub(crate) fn naming(mut self, file: &Path) -> Self {
        self.0.named_file = Some(file.to_owned());
        self
    }

    /// That other file.
    pub fn named_file(&self) -> Option<&Path> {
        self.0.named_file.as_deref()
    }

    /// Adds advice on the fix, such as a [`suggest`](crate::suggest)ion.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<Option<String>>) -> Self {
        self.0.help = help.into();
        self
    }

    /// Records what could have been written in place of `typed`, and suggests the nearest.
    pub(crate) fn among<'a>(mut self, typed: &str, known: impl Iterator<Item = &'a str>) -> Self {
        self.0.choices = known.map(str::to_owned).collect();
        self.0.help = suggest(typed, self.0.choices.iter().map(String::as_str));
        self
    }

    /// Says what was being read, such as a cue, ahead of the cause.
    #[must_use]
    pub fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// The file at fault.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The line at fault, counted from 1, unless the fault is the whole file's.
    pub fn line(&self) -> Option<usize> {
        self.0.excerpt.as_ref().map(|excerpt| excerpt.line)
    }

    /// The cause alone.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Advice on the fix.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, message) = (self.path().display(), printable(self.message()));
        let gutter = " ".repeat(self.line().unwrap_or(0).to_string().len());
        if let Some(Excerpt { line, before, culprit, after }) = &self.0.excerpt {
            let indent = " ".repeat(before.chars().count());
            let carets = "^".repeat(culprit.chars().count().max(1));
            writeln!(formatter, "{path}:{line}: {message}\n{gutter} |")?;
            write!(formatter, "{line} | {before}{culprit}{after}\n{gutter} | {indent}{carets}")?;
        } else {
            write!(formatter, "{path}: {message}")?;
        }
        if formatter.alternate() && !self.0.choices.is_empty() {
            write!(formatter, "\n{gutter} = choices: {}", self.0.choices.join(", "))?;
        }
        match self.help() {
            Some(help) => write!(formatter, "\n{gutter} = help: {}", printable(help)),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// Blanks control characters, which would upset a terminal and shift the underline.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_underline_sits_beneath_the_culprit() {
        let error = Error::new("a.toml", "bad").showing(12, "é = 12 # x", 5..7);
        let shown = error.within("cue `c`").with_help("fix it".to_owned()).to_string();
        let lines = ["a.toml:12: cue `c`: bad", "   |", "12 | é = 12 # x", "   |     ^^"];
        assert_eq!(shown, lines.join("\n") + "\n   = help: fix it");
    }

    #[test]
    fn a_long_line_is_cut_around_the_culprit() {
        let line = format!("{0}HERE{0}", "é".repeat(5000));
        let shown = Error::new("a", "bad").showing(1, &line, 10_000..10_004).to_string();
        assert!(shown.contains("éHEREé") && shown.len() < 400, "{shown}");
    }
}
