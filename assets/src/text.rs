//! Text files, however an editor or a spreadsheet saved them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Error, file};

/// A file's text, with every line ending as `\n`.
///
/// The file may be UTF-8 or UTF-16, with or without a byte-order mark, or Windows-1252.
#[derive(Debug)]
pub struct Text {
    path: PathBuf,
    content: String,
    line_starts: Vec<usize>,
}

impl Text {
    /// The largest text file, in mebibytes: room for about six million rows of a recording.
    pub const MAX_MIB: u64 = 256;

    /// Reads a file of at most [`Self::MAX_MIB`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::decode(path.as_ref(), &file::read(path.as_ref(), Self::MAX_MIB)?)
    }

    /// Decodes bytes that are already in memory. Errors and relative paths refer to `path`.
    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Result<Self, Error> {
        let path = path.into();
        let (decoded, _, _) = encoding_of(bytes).decode(bytes);
        if decoded.contains('\0') {
            let help = "save it as plain text in UTF-8".to_owned();
            return Err(Error::new(path, "is not a text file").with_help(help));
        }
        // Re-saving can double the byte-order mark, and DOS tools end a file with Ctrl-Z.
        let trimmed = decoded.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        // CR CR LF is what Windows' text mode makes of a CRLF.
        let content = trimmed.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
        let after_breaks = content.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = [0].into_iter().chain(after_breaks).collect();
        Ok(Self { path, content, line_starts })
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text itself, into which all offsets and spans point.
    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The line that holds a byte offset, counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// An error that shows the line on which `span` starts, with the span underlined.
    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        // A fault at the very end is shown on the last line that has anything on it.
        let offset = span.start.min(self.content.trim_end().len());
        let line = self.line_at(offset);
        let start = self.line_starts[line - 1];
        let text = self.content[start..].lines().next().unwrap_or_default();
        let culprit = offset - start..span.end.max(offset) - start;
        Error::new(&self.path, message).showing(line, text, culprit)
    }
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding,
        (None, [1..=127, 0, ..]) => UTF_16LE,
        (None, [0, 1..=127, ..]) => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_ending_gives_the_same_text() {
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(order).collect()
        };
        let files = [
            "\u{feff}café\r\n€\r\n".into(),
            "café\r€\r\u{1a}".into(),
            b"caf\xe9\r\n\x80\n".to_vec(),
            utf16("\u{feff}café\r\n€\r\n", u16::to_le_bytes),
            utf16("\u{feff}café\n€\n", u16::to_be_bytes),
            utf16("café\n€\n", u16::to_le_bytes),
        ];
        for bytes in files {
            assert_eq!(Text::decode("a", &bytes).unwrap().as_str(), "café\n€\n", "{bytes:?}");
        }
    }

    #[test]
    fn binary_is_refused() {
        let error = Text::decode("a.xlsx", b"PK\x03\x04\0\0").unwrap_err();
        assert_eq!(error.message(), "is not a text file");
    }

    #[test]
    fn a_fault_past_the_end_is_shown_on_the_last_line() {
        let text = Text::decode("a", b"one\ntwo\n\n").unwrap();
        assert_eq!(text.error(99..99, "bad").line(), Some(2));
    }
}
