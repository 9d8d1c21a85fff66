//! Finds levels, loads them as a game would, and remembers where each thing was written.

use std::collections::BTreeMap;

use cuecast_assets::document::{Document, Value};
use cuecast_assets::{Error, Meshes, read_level_document};
use cuecast_shared::level;

use super::bank::{child, children};
use super::calls::Lookup;
use super::{has_lines, split};
use crate::config::tidy;
use crate::files::{self, FileId, Files, Place};
use crate::findings::Findings;
use crate::rules::{bad_level, level_too_large};

/// Every level among the files.
#[derive(Default)]
pub struct Atlas {
    pub levels: Vec<Level>,
    /// Their files, whether or not they load.
    pub files: Vec<FileId>,
}

pub struct Level {
    pub contents: level::Level,
    pub rooms: BTreeMap<String, Place>,
    pub portals: BTreeMap<String, Place>,
    /// The cue of each standing sound.
    pub lookups: Vec<Lookup>,
}

impl Atlas {
    pub fn lookups(&self) -> impl Iterator<Item = &Lookup> {
        self.levels.iter().flat_map(|level| &level.lookups)
    }

    /// Whether one did not load, so that its cues are not known.
    pub fn has_gaps(&self) -> bool {
        self.levels.len() < self.files.len()
    }
}

pub fn read_all(files: &Files, findings: &mut Findings) -> Atlas {
    let mut atlas = Atlas::default();
    for (file, path) in files.iter() {
        if files::extension(path) != "toml" || !is_level(files, file) {
            continue;
        }
        findings.subjects.push(format!("the level {path}"));
        atlas.files.push(file);
        match files.open(file).map(|_| read(files, file, findings)) {
            Some(Ok(level)) => atlas.levels.push(level),
            Some(Err(error)) => findings.findings.push(bad_level::finding(files, file, &error)),
            None => {}
        }
    }
    atlas
}

/// It goes by lines, so that a broken level is still known for one. Other tools' files have rooms
/// and meshes too, and are told apart by their `format`.
fn is_level(files: &Files, file: FileId) -> bool {
    let Some(text) = files.peek(file) else { return false };
    let has_table = |name: &str| {
        let starts = [format!("[{name}."), format!("[{name}]"), format!("[[{name}]]")];
        let keys = [format!("{name}."), format!("{name}={{"), format!("{name}=[")];
        has_lines(&text, &starts) || has_lines(&text, &keys)
    };
    has_lines(&text, &["format=1"])
        && ["room", "portal", "mesh", "zone", "reflector", "sound"].into_iter().any(has_table)
        && !["cue", "patch"].into_iter().any(has_table)
}

fn read(files: &Files, file: FileId, findings: &mut Findings) -> Result<Level, Error> {
    let document = Document::read(files.location(file))?;
    let (contents, warnings) = read_level_document(&document, meshes(files, file, &document))?;
    findings.findings.extend(warnings.iter().map(|it| level_too_large::finding(file, it)));

    let place = |value: Value| Place::line(file, value.line() as u32);
    let tables = |key| child(document.top(), key).into_iter().flat_map(children);
    let [rooms, portals] = ["room", "portal"]
        .map(|key| tables(key).map(|it| (it.key().to_owned(), place(it))).collect());
    let tones = tables("room").filter_map(|it| Some((child(it, "tone")?, None)));
    let sounds =
        tables("sound").filter_map(|it| Some((child(it, "cue")?, contents.sounds.get(it.key()))));
    let lookups = tones.chain(sounds).map(|(cue, sound)| Lookup {
        place: place(cue),
        name: cue.to().ok(),
        kind: sound.map_or(cuecast_shared::bank::Kind::Spatial, level::StandingSound::kind),
        is_optional: false,
    });
    Ok(Level { lookups: lookups.collect(), contents, rooms, portals })
}

/// A mesh that is there and cannot be read, such as a large-file pointer, is no fault of the level.
fn meshes(files: &Files, file: FileId, document: &Document) -> Meshes {
    let listed = child(document.top(), "mesh").into_iter().flat_map(Value::items);
    let mut meshes = Meshes::Read;
    for written in listed.filter_map(|it| child(it, "file")?.relative_path().ok()) {
        let location = files.location(file).with_file_name(&written);
        if let (true, Err(reason)) = (location.is_file(), files::open(&location)) {
            let path = tidy(&format!("{}/{written}", split(files.path(file)).0));
            files.mark_path_unread(&path, reason);
            meshes = Meshes::Skip;
        }
    }
    meshes
}
