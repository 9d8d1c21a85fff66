//! The format of `.uasset` and `.umap` files, as the editor saves them.
//!
//! Opening a package reads only its header. Each object is read when it is asked for, so the bulk
//! of a sound or a texture never is.

mod bytes;
mod error;
mod pins;
mod properties;
mod summary;
mod tables;
mod tags;

use std::cell::Cell;
use std::io::{BufReader, Read, Seek, SeekFrom};

use bytes::Bytes;
pub use error::{Error, Result};
pub use pins::{PinId, PinLayout, SavedPin};
pub use properties::Properties;
use properties::Values;
use summary::Summary;
pub use tables::{Tables, leaf};

use crate::scene::Data;

/// The header of a level with 100,000 objects is about a quarter of this.
const MAX_HEADER_BYTES: usize = 64 << 20;
/// What is read of one object. Only samples and geometry, which we do not read, come near it.
const MAX_OBJECT_BYTES: usize = 64 << 20;
/// Enough for nearly any summary, and for nearly any object's properties.
const FIRST_READ_BYTES: usize = 4096;

pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

pub struct Package<'a> {
    pub tables: Tables,
    reader: Reader<'a>,
    /// How many values have been read.
    values: Cell<usize>,
}

impl<'a> Package<'a> {
    pub fn open(mut source: impl Source + 'a) -> Result<Self> {
        let length = source.seek(SeekFrom::End(0))?;
        let source = BufReader::with_capacity(FIRST_READ_BYTES, Box::new(source) as _);
        let mut reader = Reader { source, position: Some(length) };
        let summary = reader.parse_start(0, length, Summary::parse)?;
        if summary.header_size as u64 > length {
            return Err(Error::Truncated);
        }
        if summary.header_size > MAX_HEADER_BYTES {
            return Err(Error::Limit("bytes of header", MAX_HEADER_BYTES));
        }
        let tables = Tables::parse(&summary, &reader.read(0, summary.header_size)?)?;

        // Objects that overlapped could make a small file cost as much as a huge one.
        let mut room = length;
        for range in tables.exports.iter().map(|export| &export.range) {
            let left = room.checked_sub(range.end - range.start).filter(|_| range.end <= length);
            room = left.ok_or(Error::Truncated)?;
        }
        Ok(Self { tables, reader, values: Cell::new(0) })
    }

    /// An export's properties. References in them are as `Tables::data` gives them.
    pub fn properties(&mut self, export: usize) -> Result<Properties> {
        let is_table = self.tables.class_of(export).ends_with("DataTable");
        self.parse(export, |values, bytes| {
            let mut properties = values.object(bytes)?;
            if is_table && properties.iter().any(|(name, _)| name == "RowStruct") {
                skip_object_id(bytes)?;
                properties.push(("Rows".into(), Data::Record(values.rows(bytes)?)));
            }
            Ok(properties)
        })
    }

    /// Properties that will not be kept, and so do not count towards the package's limit.
    pub fn glance(&mut self, export: usize) -> Result<Properties> {
        let before = self.values.get();
        let properties = self.properties(export);
        self.values.set(before);
        properties
    }

    /// A graph node's properties, and the bytes from which a `PinLayout` reads its pins.
    pub fn graph_node(&mut self, export: usize) -> Result<(Properties, Vec<u8>)> {
        let range = self.tables.exports[export].range.clone();
        let size = (range.end - range.start).min(MAX_OBJECT_BYTES as u64);
        let whole = self.reader.read(range.start, size as usize)?;
        let bytes = &mut Bytes(&whole);
        let properties = Values { tables: &self.tables, count: &self.values }.object(bytes)?;
        skip_object_id(bytes)?;
        Ok((properties, bytes.0.to_vec()))
    }

    /// The object that a redirector stands for.
    pub fn destination(&mut self, export: usize) -> Result<Data> {
        self.parse(export, |values, bytes| {
            values.object(bytes)?;
            skip_object_id(bytes)?;
            values.tables.object(bytes)
        })
    }

    fn parse<T>(
        &mut self,
        export: usize,
        parse: impl Fn(&Values, &mut Bytes) -> Result<T>,
    ) -> Result<T> {
        let range = &self.tables.exports[export].range;
        let values = Values { tables: &self.tables, count: &self.values };
        let before = self.values.get();
        self.reader.parse_start(range.start, range.end - range.start, |bytes| {
            values.count.set(before);
            parse(&values, &mut Bytes(bytes))
        })
    }
}

fn skip_object_id(bytes: &mut Bytes) -> Result<()> {
    let has_id = bytes.flag()?;
    bytes.skip(if has_id { 16 } else { 0 })
}

struct Reader<'a> {
    source: BufReader<Box<dyn Source + 'a>>,
    /// Unknown after a failed read.
    position: Option<u64>,
}

impl Reader<'_> {
    fn read(&mut self, offset: u64, length: usize) -> Result<Vec<u8>> {
        // A relative seek keeps the buffer, which often holds the next object already.
        match self.position.take() {
            Some(position) => self.source.seek_relative(offset as i64 - position as i64)?,
            None => drop(self.source.seek(SeekFrom::Start(offset))?),
        }
        let mut bytes = vec![0; length];
        self.source.read_exact(&mut bytes)?;
        self.position = Some(offset + length as u64);
        Ok(bytes)
    }

    /// Parses something at the start of a range, reading more of the range only as that needs.
    fn parse_start<T>(
        &mut self,
        offset: u64,
        length: u64,
        parse: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let mut size = FIRST_READ_BYTES;
        loop {
            match parse(&self.read(offset, length.min(size as u64) as usize)?) {
                Err(Error::Truncated) if (size as u64) < length => size *= 4,
                result => return result,
            }
            if size > MAX_OBJECT_BYTES {
                return Err(Error::Limit("bytes in an object", MAX_OBJECT_BYTES));
            }
        }
    }
}
