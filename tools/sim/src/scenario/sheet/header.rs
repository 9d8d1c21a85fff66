//! Finds a sheet's header row, and with it the separator.

use cuecast_assets::{Error, Text};

use super::{Records, Row};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many lines of titles and notes may come before the header.
const MAX_TITLE_LINES: usize = 100;

pub(super) struct Header<const N: usize> {
    pub separator: u8,
    /// Where in a row each needed column is.
    pub indices: [usize; N],
    /// How many columns the file has.
    pub width: usize,
    /// The offset at which the rows begin.
    pub end: usize,
}

impl<const N: usize> Header<N> {
    /// The first line that has every one of `names`, under any separator.
    pub fn find(file: &Text, names: [&str; N]) -> Result<Self, Error> {
        let text = file.as_str();
        let separators = declared_separator(text).map_or(SEPARATORS.to_vec(), |only| vec![only]);
        let mut nearest = (0, file.error(0..usize::MAX, "there is no header row"));
        let mut offset = 0;
        for line in text.split_inclusive('\n').take(MAX_TITLE_LINES) {
            let end = offset + line.len();
            for &separator in &separators {
                let mut records = Records::new(&text[..end], offset, separator);
                let Some(row) = records.next() else { continue };
                let found = names.map(|name| row.fields().position(|field| is(field, name)));
                let count = found.iter().flatten().count();
                match found.iter().position(Option::is_none) {
                    None => {
                        refuse_twins(file, &row, &names)?;
                        let indices = found.map(Option::unwrap_or_default);
                        return Ok(Self { separator, indices, width: row.record.len(), end });
                    }
                    Some(missing) if count > nearest.0 => {
                        let message = format!("the header has no `{}` column", names[missing]);
                        nearest = (count, row.error(file, message));
                    }
                    Some(_) => {}
                }
            }
            offset = end;
        }
        Err(nearest.1.with_help(format!("it needs these, in any order: {}", names.join(", "))))
    }
}

/// Whether a heading is `name`, whatever its case and punctuation: `Time (s)` is `time_s`.
pub(super) fn is(heading: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
    }
    letters(heading).eq(letters(name))
}

/// The separator that a first line such as `sep=;` names.
fn declared_separator(text: &str) -> Option<u8> {
    match text.trim_start_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] => {
            (separator.is_ascii() && *separator != b'\n').then_some(*separator)
        }
        _ => None,
    }
}

fn refuse_twins(file: &Text, row: &Row<'_>, names: &[&str]) -> Result<(), Error> {
    match names.iter().find(|name| row.fields().filter(|field| is(field, name)).count() > 1) {
        Some(name) => Err(row.error(file, format!("the header has two `{name}` columns"))),
        None => Ok(()),
    }
}
