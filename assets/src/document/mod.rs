//! TOML files, read so that every mistake can point at its line.
//!
//! A reader names the keys of each table as it opens it, which refuses any other key, and then
//! asks for each value as the type that it needs. Each format also has a JSON Schema in `schemas/`,
//! and a test fails until a new key or word is in both.
//!
//! ```
//! use cuecast_assets::{Text, document::Document};
//!
//! let text = Text::decode("level.toml", b"format = 1\n[room.hall]\nmax = [20, 5, 10]")?;
//! let document = Document::parse(text)?;
//! let root = document.root(&["format", "room"])?;
//! for room in root.named("room")? {
//!     let max: [f64; 3] = room.table(&["min", "max"])?.required("max")?;
//!     assert_eq!((room.key(), max), ("hall", [20.0, 5.0, 10.0]));
//! }
//! # Ok::<(), cuecast_assets::Error>(())
//! ```

mod parse;
mod table;
mod value;

use std::path::Path;

use parse::Node;
pub use table::Table;
pub use value::{FromValue, Value};

use crate::{Error, Text};

/// A parsed TOML file.
#[derive(Debug)]
pub struct Document {
    text: Text,
    root: Node,
}

impl Document {
    /// The newest `format` that this release reads.
    pub const FORMAT: u64 = 1;
    /// The largest document, in mebibytes. Parsing takes tens of times as much memory.
    pub const MAX_MIB: usize = 32;

    /// Reads and parses a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(Text::read(path)?)
    }

    /// Parses text that has been read already.
    pub fn parse(text: Text) -> Result<Self, Error> {
        if text.as_str().len() > Self::MAX_MIB << 20 {
            let message = format!("is too large: the limit is {} MiB", Self::MAX_MIB);
            return Err(Error::new(text.path(), message));
        }
        Ok(Self { root: parse::parse(&text)?, text })
    }

    /// The top level as it is, for a tool that looks into a document that another reader has checked.
    pub fn top(&self) -> Value<'_> {
        Value::new(&self.text, &self.root)
    }

    /// Checks `format` and opens the top level, which may hold only `keys`.
    pub fn root<'a>(&'a self, keys: &'a [&'a str]) -> Result<Table<'a>, Error> {
        let root = self.top();
        let format = root.entries()?.find(|value| value.key() == "format");
        // A newer file has keys that we do not know, and its version is the thing to report.
        if let Some(format) = format {
            let (found, known) = (format.to::<u64>()?, Self::FORMAT);
            if found > known {
                let message = format!("format {found} is newer than this Cuecast reads ({known})");
                return Err(format.error(message).with_help("update Cuecast".to_owned()));
            }
            format.require(found == known, format_args!("must be {known}"))?;
        }
        let table = root.table(keys)?;
        let help = || format!("begin the file with `format = {}`", Self::FORMAT);
        table.required::<Value>("format").map_err(|error| error.with_help(help()))?;
        Ok(table)
    }
}
