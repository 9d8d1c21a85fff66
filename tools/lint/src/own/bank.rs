//! Finds banks, loads them as a game would, and remembers where each thing was written.

use std::sync::Arc;

use cuecast_assets::document::{Document, Value};
use cuecast_assets::{Error, Load, read_bank, read_bank_rules};
use cuecast_shared::bank::{Cue, Mixing};
use cuecast_shared::{CueId, bank};
use rustc_hash::FxHashMap;

use super::{has_extension, has_lines, sniff, split};
use crate::files::{FileId, Files, Place};
use crate::findings::Findings;
use crate::rules::bad_bank;

const PACKED_MARK: &[u8] = b"\x89CUEBANK";

/// Every bank among the files.
#[derive(Default)]
pub struct Shelf {
    pub banks: Vec<Bank>,
    /// Whether one did not load, so that its cues are not known.
    pub has_gaps: bool,
}

pub struct Bank {
    pub file: FileId,
    /// A packed bank in a folder is build output, and only tells which cues exist.
    pub is_audited: bool,
    pub cues: Vec<Declared>,
    pub mixing: Mixing,
    /// The cues that its triggers play.
    pub triggered: Vec<CueId>,
    /// The files that its convolutions name.
    pub responses: Vec<(String, Place)>,
}

/// A cue, and where its parts are written.
pub struct Declared {
    pub cue: Arc<Cue>,
    pub place: Place,
    keys: Vec<(String, Place)>,
    /// Where the range of its attenuation is set, unless that is built in.
    pub range: Option<Place>,
    /// The files that it names. A packed bank is shipped without them, so it lists none.
    pub files: Vec<(String, Place)>,
}

impl Declared {
    /// Whether it loops one of its files.
    pub fn loops(&self, file: &str) -> bool {
        [false, true].into_iter().any(|is_owner| {
            let mut takes = self.cue.takes_for(is_owner).iter().enumerate();
            takes.any(|(index, take)| take.path == file && self.cue.loops_take(is_owner, index))
        })
    }

    /// Where one of its keys is, or else where the cue is.
    pub fn key(&self, key: &str) -> Place {
        self.keys.iter().find(|(name, _)| name == key).map_or(self.place, |(_, place)| *place)
    }
}

/// A file that is `alone` is taken for a bank unless it is one of `levels`.
pub fn read_all(files: &Files, alone: bool, levels: &[FileId], findings: &mut Findings) -> Shelf {
    let mut shelf = Shelf::default();
    for (file, path) in files.iter().filter(|(file, _)| !levels.contains(file)) {
        let is_packed = (alone || has_extension(path, &["pack"]))
            && sniff(files, file).starts_with(PACKED_MARK);
        let loaded = if is_packed {
            Some(read_packed(files, file, alone))
        } else if has_extension(path, &["toml"]) && (alone || is_bank(files, file)) {
            files.open(file).map(|_| read_written(files, file))
        } else {
            continue;
        };
        findings.subjects.push(format!("the bank {path}"));
        shelf.has_gaps |= !matches!(loaded, Some(Ok(_)));
        match loaded {
            Some(Ok(bank)) => shelf.banks.push(bank),
            Some(Err(error)) => findings.findings.push(bad_bank::finding(file, &error)),
            None => {}
        }
    }
    shelf
}

/// Whether a TOML file declares cues. It goes by lines, so that a broken bank is still known for one.
fn is_bank(files: &Files, file: FileId) -> bool {
    let Some(text) = files.peek(file) else {
        return split(files.path(file)).1.to_lowercase().contains("bank");
    };
    let has = |starts: &[&str]| has_lines(&text, starts);
    has(&["[cue.", "[cue]", "[[cue]]", "cue.", "cue={", "[attenuation."])
        && has(&["format=", "kind=", "sounds=", "graph"])
}

fn read_packed(files: &Files, file: FileId, is_audited: bool) -> Result<Bank, Error> {
    let bank = read_bank(files.location(file), Load::DurationsOnly)?;
    let cues = bank.ids().iter().filter_map(|&id| bank.cue(id)).map(|cue| Declared {
        cue: Arc::clone(cue),
        place: Place { file, line: 0, node: Some(cue.name.as_str().into()) },
        keys: Vec::new(),
        range: None,
        files: Vec::new(),
    });
    let mixing = bank.mixing().clone();
    Ok(Bank {
        file,
        is_audited,
        cues: cues.collect(),
        mixing,
        triggered: triggered(&bank),
        responses: Vec::new(),
    })
}

fn read_written(files: &Files, file: FileId) -> Result<Bank, Error> {
    let document = Document::read(files.location(file))?;
    let bank: bank::Bank = read_bank_rules(&document)?;
    let place = |value: Value| Place::line(file, value.line() as u32);
    let named_file = |value: Value| Some((value.relative_path().ok()?, place(value)));
    let tables = |key| child(document.top(), key).into_iter().flat_map(children);

    let range = |table| ["max_distance", "rolloff"].iter().find_map(|key| child(table, key));
    let ranges: FxHashMap<&str, Place> =
        tables("attenuation").map(|it| (it.key(), place(range(it).unwrap_or(it)))).collect();
    let cues = tables("cue").filter_map(|table| {
        let attenuation = child(table, "attenuation").and_then(|name| name.to().ok());
        let cue = bank.cue(CueId::of(table.key()))?;
        let written: Vec<_> = table.descendants().into_iter().filter_map(named_file).collect();
        let mut seen = FxHashMap::<&str, usize>::default();
        // A file that a patch or a language supplies is not written in the cue.
        let files = cue.sounds.iter().chain(&cue.owner_sounds).map(|take| {
            let earlier = *seen.entry(&take.path).and_modify(|times| *times += 1).or_default();
            let found =
                written.iter().filter(|(path, _)| *path == take.path).take(earlier + 1).last();
            (take.path.clone(), found.map_or(place(table), |&(_, place)| place))
        });
        let files = files.filter(|_| !cue.feed).collect();
        Some(Declared {
            cue: Arc::clone(cue),
            place: place(table),
            keys: children(table).map(|value| (value.key().to_owned(), place(value))).collect(),
            range: ranges.get(attenuation.unwrap_or("default")).copied(),
            files,
        })
    });
    let effects = tables("group").filter_map(|it| child(it, "effects")).flat_map(Value::items);
    let responses = effects.filter_map(|it| child(it, "response")).filter_map(named_file).collect();
    let mixing = bank.mixing().clone();
    Ok(Bank {
        file,
        is_audited: true,
        cues: cues.collect(),
        mixing,
        triggered: triggered(&bank),
        responses,
    })
}

fn triggered(bank: &bank::Bank) -> Vec<CueId> {
    bank.signals().values().flat_map(|it| &it.thresholds).filter_map(|it| it.play).collect()
}

pub(super) fn children(table: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    table.entries().into_iter().flatten()
}

pub(super) fn child<'a>(table: Value<'a>, key: &str) -> Option<Value<'a>> {
    children(table).find(|value| value.key() == key)
}
