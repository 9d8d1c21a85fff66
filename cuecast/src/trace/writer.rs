//! A trace file is JSON Lines: a header, then one record or fact a line.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use cuecast_shared::trace::{FORMAT, Fact, Header, Note, Record};
use serde::Serialize;

use super::observer::Observer;
use crate::error::{Cause, Error};
use crate::{Cuecast, EmitterId, PlayerId};

const BUFFER_BYTES: usize = 1 << 16;

/// Saves one machine's trace to a file.
#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    /// A simulation opens it only to append, so that a thousand players need no thousand handles.
    file: Option<File>,
    unwritten: Vec<u8>,
    observer: Observer,
    /// The time on the machine's clock that is written as 0.
    origin_s: f64,
    /// The latest time that the machine has been seen at.
    now_s: f64,
    is_finished: bool,
}

impl Writer {
    /// Starts a file, in place of any that is there. `machine` says whose trace it is, and names
    /// its player unless [`name_player`](Self::name_player) does.
    pub fn create(path: impl Into<PathBuf>, machine: &str) -> Result<Self, Error> {
        Self::open(path.into(), machine, None)
    }

    /// For a simulation, whose machines share a clock that is to be counted from `origin_s`.
    #[doc(hidden)]
    pub fn simulated(path: PathBuf, machine: &str, origin_s: f64) -> Result<Self, Error> {
        Self::open(path, machine, Some(origin_s))
    }

    fn open(path: PathBuf, machine: &str, origin_s: Option<f64>) -> Result<Self, Error> {
        let file = File::create(&path);
        let file = file.map_err(|cause| Error::new(Cause::Io { path: path.clone(), cause }))?;
        let (simulated, origin_s) = (origin_s.is_some(), origin_s.unwrap_or_default());
        let mut writer = Self {
            path,
            file: (!simulated).then_some(file),
            unwritten: Vec::new(),
            observer: Observer::new(simulated),
            origin_s,
            now_s: origin_s,
            is_finished: false,
        };
        writer.line(&Header { cuecast_trace: FORMAT, machine: machine.to_owned(), simulated })?;
        writer.flush()?;
        Ok(writer)
    }

    /// Turns the machine's trace on, takes its records, and notes where the listeners are and how
    /// busy it is. Call it once a frame, after the update. A crash loses at most half a second.
    pub fn save(&mut self, audio: &mut Cuecast) -> Result<(), Error> {
        audio.set_trace(true);
        while let Some(record) = audio.poll_trace() {
            self.write(&record)?;
        }
        self.observe(audio)
    }

    /// The part of [`save`](Self::save) that leaves the records alone.
    #[doc(hidden)]
    pub fn observe(&mut self, audio: &Cuecast) -> Result<(), Error> {
        let Some(now_s) = audio.clock_s() else { return Ok(()) };
        self.now_s = now_s;
        let facts = self.observer.look(audio, now_s);
        let is_due = facts.iter().any(|fact| matches!(fact, Fact::Load { .. }));
        facts.into_iter().try_for_each(|fact| self.note(now_s, fact))?;
        if is_due && self.file.is_some() { self.flush() } else { Ok(()) }
    }

    /// Adds a record that the game took for itself with [`Cuecast::poll_trace`].
    pub fn write(&mut self, record: &Record) -> Result<(), Error> {
        self.observer.read(record);
        let mut record = record.clone();
        record.retime(|time_s| self.written(time_s));
        self.line(&record)
    }

    /// Gives a player a name, on any one machine, for those who read the traces.
    pub fn name_player(&mut self, player: PlayerId, name: &str) -> Result<(), Error> {
        self.note(self.now_s, Fact::PlayerName { player, name: name.to_owned() })
    }

    /// Gives an emitter a name, on any one machine, for those who read the traces.
    pub fn name_emitter(&mut self, emitter: EmitterId, name: &str) -> Result<(), Error> {
        self.note(self.now_s, Fact::EmitterName { emitter, name: name.to_owned() })
    }

    /// Says when the game's recording of this machine's sound begins, on the clock that
    /// [`Cuecast::update`] is given. Otherwise a report takes it to begin with the trace.
    pub fn recording_starts(&mut self, at: Duration) -> Result<(), Error> {
        self.note(at.as_secs_f64(), Fact::Recording)
    }

    /// Marks the trace as whole, and closes it. Dropping the writer does too, but hides any failure.
    pub fn finish(mut self) -> Result<(), Error> {
        self.end()
    }

    fn end(&mut self) -> Result<(), Error> {
        if !std::mem::replace(&mut self.is_finished, true) {
            self.note(self.now_s, Fact::End)?;
        }
        self.flush()
    }

    /// To the microsecond, which keeps lines short.
    fn written(&self, time_s: f64) -> f64 {
        ((time_s - self.origin_s) * 1e6).round() / 1e6 + 0.0
    }

    fn note(&mut self, time_s: f64, fact: Fact) -> Result<(), Error> {
        self.line(&Note { fact, time_s: self.written(time_s) })
    }

    fn line(&mut self, value: &impl Serialize) -> Result<(), Error> {
        serde_json::to_writer(&mut self.unwritten, value).map_err(|it| self.error(it.into()))?;
        self.unwritten.push(b'\n');
        if self.unwritten.len() < BUFFER_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<(), Error> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let bytes = &self.unwritten;
        let written = match &mut self.file {
            Some(file) => file.write_all(bytes),
            None => {
                File::options().append(true).open(&self.path).and_then(|mut it| it.write_all(bytes))
            }
        };
        self.unwritten.clear();
        written.map_err(|cause| self.error(cause))
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::new(Cause::Io { path: self.path.clone(), cause })
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // A game that is going down has not told its whole story.
        if !std::thread::panicking() {
            self.end().ok();
        }
    }
}
