//! Why each sound was or was not heard.
//!
//! With [`Cuecast::set_trace`](crate::Cuecast::set_trace) on, a machine keeps a [`Record`] of each
//! decision. Records of one play share a [`PlayId`], and a [`Ticket`] joins a play on one machine
//! to the same play on another. The server's reasons never go to a client.
//!
//! A trace file is JSON Lines: a header, then one record a line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

pub use cuecast_shared::PlayId;
pub use cuecast_shared::trace::{Decision, Record, Ticket, Verb};
use serde::{Deserialize, Serialize};

use crate::error::{Cause, Error};

const FORMAT: u32 = 1;
/// No record comes near this.
const MAX_LINE_BYTES: u64 = 64 * 1024;

#[derive(Serialize, Deserialize)]
struct Header {
    cuecast_trace: u32,
    machine: String,
}

/// Saves records to a file as they come.
#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    file: BufWriter<File>,
}

impl Writer {
    /// Starts a file, in place of any that is there. `machine` says whose trace it is.
    pub fn create(path: impl Into<PathBuf>, machine: &str) -> Result<Self, Error> {
        let path = path.into();
        let file = BufWriter::new(File::create(&path).map_err(|cause| io_error(&path, cause))?);
        let mut writer = Self { path, file };
        writer.line(&Header { cuecast_trace: FORMAT, machine: machine.to_owned() })?;
        Ok(writer)
    }

    /// Adds a record.
    pub fn write(&mut self, record: &Record) -> Result<(), Error> {
        self.line(record)
    }

    /// Writes out what is buffered. Dropping the writer does too, but hides any failure.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.file.flush().map_err(|cause| io_error(&self.path, cause))
    }

    fn line(&mut self, value: &impl Serialize) -> Result<(), Error> {
        let written = serde_json::to_writer(&mut self.file, value).map_err(io::Error::from);
        written
            .and_then(|()| self.file.write_all(b"\n"))
            .map_err(|cause| io_error(&self.path, cause))
    }
}

/// A trace file, as read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Saved {
    /// Whose trace it is.
    pub machine: String,
    /// Its records, in order.
    pub records: Vec<Record>,
}

impl Saved {
    /// Reads a trace file. A last line that a crash cut short is left out.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::parse(File::open(path).map(BufReader::new)).map_err(|cause| io_error(path, cause))
    }

    fn parse(file: io::Result<impl BufRead>) -> io::Result<Self> {
        let (mut file, mut line) = (file?, Vec::new());
        let invalid = |message: String| io::Error::new(io::ErrorKind::InvalidData, message);
        let mut next_line = |line: &mut Vec<u8>| {
            line.clear();
            file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', line).map(|length| length as u64)
        };
        next_line(&mut line)?;
        let header =
            serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line));
        let header: Header = header.map_err(|_| invalid("is not a Cuecast trace".into()))?;
        if header.cuecast_trace > FORMAT {
            let format = header.cuecast_trace;
            return Err(invalid(format!(
                "is trace format {format}, and this Cuecast reads up to {FORMAT}"
            )));
        }
        let mut records = Vec::new();
        for number in 2.. {
            let length = next_line(&mut line)?;
            match serde_json::from_slice(&line) {
                Ok(record) => records.push(record),
                Err(_) if !line.ends_with(b"\n") && length < MAX_LINE_BYTES => break,
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(error) => {
                    return Err(invalid(format!("line {number} is not a trace record: {error}")));
                }
            }
        }
        Ok(Self { machine: header.machine, records })
    }
}

fn io_error(path: &Path, cause: io::Error) -> Error {
    Error::new(Cause::Io { path: path.to_owned(), cause })
}
