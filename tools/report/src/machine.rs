//! One machine's trace file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use cuecast_assets::{Error, Text, read_bytes};
use cuecast_shared::PlayerId;
use cuecast_shared::trace::{FORMAT, Fact, Header, Note, Record};

/// Twice the size at which a dedicated server stops its trace.
const MAX_MIB: u64 = 2048;

pub struct Machine {
    pub path: PathBuf,
    pub name: String,
    pub is_simulated: bool,
    pub player: Option<PlayerId>,
    pub serves: bool,
    pub records: Vec<Record>,
    pub notes: Vec<Note>,
}

impl Machine {
    pub fn read(path: PathBuf, warnings: &mut Vec<String>) -> Result<Self, Error> {
        let text = Text::decode(&path, without_debris(&read_bytes(&path, MAX_MIB)?))?;
        let lines = (1..).zip(text.as_str().split_inclusive('\n'));
        let mut lines = lines.filter(|(_, line)| !line.trim().is_empty());
        let header = lines.next().and_then(|(_, line)| serde_json::from_str::<Header>(line).ok());
        let Some(Header { cuecast_trace: format, machine: name, simulated }) = header else {
            return Err(Error::new(path, "is not a trace: its first line is not a trace's header"));
        };
        if format > FORMAT {
            let problem = format!("is in trace format {format}, and this Cuecast reads {FORMAT}");
            return Err(Error::new(path, problem).with_help("use a newer Cuecast".to_owned()));
        }
        let (mut records, mut notes, mut unread) = (Vec::new(), Vec::<Note>::new(), Vec::new());
        for (number, line) in lines {
            let mut as_note = || serde_json::from_str(line).map(|note| notes.push(note)).is_ok();
            let is_read = line.starts_with(r#"{"fact""#) && as_note()
                || serde_json::from_str(line).map(|record| records.push(record)).is_ok()
                || as_note();
            // A crash cuts the last line short, and that loses nothing before it.
            unread.extend((!is_read && line.ends_with('\n')).then_some(number));
        }

        let mut warn = |problem: &str| warnings.push(format!("{}: {problem}", path.display()));
        if let Some(first) = unread.first() {
            warn(&format!("skipped {} unreadable line(s), from line {first}", unread.len()));
        }
        let facts = || notes.iter().map(|note| &note.fact);
        if facts().all(|fact| *fact != Fact::End) {
            warn("is cut off, so its last moments are missing");
        }
        if facts().any(|fact| matches!(fact, Fact::Load { lost_records: 1.., .. })) {
            warn("has gaps, because the game did not save its records often enough");
        }
        let role = facts().find_map(|fact| match *fact {
            Fact::Role { player, serves } => Some((player, serves)),
            _ => None,
        });
        let (player, serves) = role.unwrap_or_default();
        Ok(Self { path, name, is_simulated: simulated, player, serves, records, notes })
    }

    /// The time of each line.
    pub fn times_s(&self) -> impl Iterator<Item = f64> {
        // A name may be given before the machine's clock is known.
        let is_timed =
            |it: &&Note| !matches!(it.fact, Fact::PlayerName { .. } | Fact::EmitterName { .. });
        let noted = self.notes.iter().filter(is_timed).map(|note| note.time_s);
        noted.chain(self.records.iter().map(|record| record.time_s))
    }
}

/// Whether a file starts as a trace does, in any encoding.
pub fn has_header(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).is_ok();
    start.retain(u8::is_ascii_graphic);
    is_read && String::from_utf8_lossy(&start).contains(r#""cuecast_trace":"#)
}

/// Leaves out what a crash can put at the end of UTF-8: zeros, and half a character.
fn without_debris(bytes: &[u8]) -> &[u8] {
    if !bytes.starts_with(b"{\"") {
        return bytes;
    }
    let bytes = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    match str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => &bytes[..error.valid_up_to()],
        _ => bytes,
    }
}
