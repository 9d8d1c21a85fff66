//! Tables of text, as spreadsheets save them.

mod header;
mod number;

use std::fmt;

use csv::StringRecord;
use cuecast_assets::{Error, Text};
use header::Header;
use number::{DecimalMarks, NumberError};

use super::values::Mistake;

/// A column that a reader needs. Any others in the file are ignored.
#[derive(Clone, Copy)]
pub(super) struct Column {
    name: &'static str,
    numeric: bool,
}

impl Column {
    pub const fn text(name: &'static str) -> Self {
        Self { name, numeric: false }
    }

    pub const fn number(name: &'static str) -> Self {
        Self { name, numeric: true }
    }
}

/// A file whose separator, header and decimal mark have been worked out.
pub(super) struct Sheet<'a, const N: usize> {
    text: &'a Text,
    columns: [Column; N],
    header: Header<N>,
    marks: DecimalMarks,
}

impl<'a, const N: usize> Sheet<'a, N> {
    pub fn open(text: &'a Text, columns: [Column; N]) -> Result<Self, Error> {
        let header = Header::find(text, columns.map(|column| column.name))?;
        let mut marks = DecimalMarks::new(header.separator);
        let sheet = Self { text, columns, header, marks };
        sheet.for_each_row(|cells| {
            let numbers = cells.iter().filter(|cell| cell.column.numeric);
            numbers.for_each(|cell| marks.observe(cell.text));
            Ok(())
        })?;
        Ok(Self { marks, ..sheet })
    }

    /// Visits every row that is not blank, with its cells in the order of the columns asked for.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut([Cell<'_>; N]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (file, header) = (self.text, &self.header);
        let mut records = Records::new(file.as_str(), header.end, header.separator);
        let mut first_width = None;
        while let Some(row) = records.next() {
            let texts = header.indices.map(|index| row.field(index));
            // Files that were joined end to end repeat their header.
            let is_header = || texts.iter().zip(self.columns).all(|(t, c)| header::is(t, c.name));
            if row.fields().all(str::is_empty) || is_header() {
                continue;
            }
            if row.raw.contains('\n') && row.raw.matches('"').count() % 2 == 1 {
                return Err(row.error(file, "a quote in this row is never closed"));
            }
            // Blank cells past the header are harmless only if every row has them.
            let widest = header.width.max(*first_width.get_or_insert(row.record.len()));
            if row.record.len() > widest || row.fields().skip(header.width).any(|t| !t.is_empty()) {
                let (found, wanted) = (row.record.len(), header.width);
                let message = format!("this row has {found} cells, and the header has {wanted}");
                let help = "put quotes around a value that holds the separator".to_owned();
                return Err(row.error(file, message).with_help(help));
            }
            visit(std::array::from_fn(|index| Cell {
                file,
                row_offset: row.offset,
                column: self.columns[index],
                text: texts[index],
                marks: self.marks,
            }))?;
        }
        Ok(())
    }
}

/// One value in a [`Sheet`].
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    file: &'a Text,
    row_offset: usize,
    column: Column,
    text: &'a str,
    marks: DecimalMarks,
}

impl<'a> Cell<'a> {
    /// Its text without quotes or padding, which may be empty.
    pub fn text(self) -> &'a str {
        self.text
    }

    pub fn required(self) -> Result<&'a str, Error> {
        self.require(!self.text.is_empty(), "is empty").map(|()| self.text)
    }

    pub fn number(self) -> Result<f64, Error> {
        let (name, text) = (self.column.name, self.required()?);
        self.marks.parse(text).map_err(|error| match error {
            NumberError::NotANumber => self.error(format!("`{name}` needs a number, not `{text}`")),
            NumberError::Ambiguous => {
                let (whole, decimal) = (text.replace(['.', ','], ""), format!("{text}0"));
                self.error(format!("`{name}` is ambiguous: `{text}` may be thousands or a decimal"))
                    .with_help(format!("write `{whole}` or `{decimal}`"))
            }
        })
    }

    /// Where its row starts in the file's text.
    pub fn row_offset(self) -> usize {
        self.row_offset
    }

    /// An error that shows its row.
    pub fn error(self, message: String) -> Error {
        self.file.error(self.row_offset..usize::MAX, message)
    }

    pub fn blame(self, mistake: Mistake) -> Error {
        self.error(mistake.message).with_help(mistake.help)
    }

    /// Fails unless a rule holds. The message is the column's name, followed by `problem`.
    pub fn require(self, holds: bool, problem: impl fmt::Display) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(self.error(format!("`{}` {problem}", self.column.name))) }
    }
}

/// The rows of a text from some offset on, each with its place.
struct Records<'a> {
    text: &'a str,
    start: usize,
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
}

struct Row<'a> {
    record: &'a StringRecord,
    offset: usize,
    raw: &'a str,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, start: usize, separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let reader = builder.from_reader(&text.as_bytes()[start..]);
        Self { text, start, reader, record: StringRecord::new() }
    }

    fn next(&mut self) -> Option<Row<'_>> {
        let from = self.start + self.reader.position().byte() as usize;
        let read = self.reader.read_record(&mut self.record);
        read.expect("valid text in memory, with rows of any length, always reads").then_some(())?;
        let to = self.start + self.reader.position().byte() as usize;
        // The reader counts the blank lines before a row as part of it.
        let raw = self.text[from..to].trim_start_matches('\n');
        Some(Row { record: &self.record, offset: to - raw.len(), raw: raw.trim_end_matches('\n') })
    }
}

impl<'a> Row<'a> {
    fn field(&self, index: usize) -> &'a str {
        let field = self.record.get(index).unwrap_or_default().trim();
        // The reader leaves the quotes on a field that has padding before them.
        field.strip_prefix('"').and_then(|field| field.strip_suffix('"')).unwrap_or(field)
    }

    fn fields(&self) -> impl Iterator<Item = &'a str> {
        (0..self.record.len()).map(|index| self.field(index))
    }

    fn error(&self, file: &Text, message: impl Into<String>) -> Error {
        file.error(self.offset..usize::MAX, message)
    }
}
