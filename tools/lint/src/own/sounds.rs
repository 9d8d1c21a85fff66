//! The sound files that a bank names: whether they are there, and what is in them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use cuecast_assets::{Error, Load, read_bank, suggest};
use cuecast_shared::Clip;
use rustc_hash::FxHashMap;

use super::bank::{Bank, Declared};
use super::split;
use crate::config::tidy;
use crate::files::{self, Files, Place};
use crate::findings::{Findings, Severity};
use crate::rules::{bad_bank, clipping, loop_clicks, missing_sound_file, wrong_letter_case};

/// A mention of a sound file in a bank.
pub struct Mention<'a> {
    pub written: &'a str,
    pub place: Place,
    /// `None` for a convolution's response, which is not played.
    pub cue: Option<&'a Declared>,
}

pub fn check(files: &Files, bank: &Bank, findings: &mut Findings) {
    let takes = bank.cues.iter().flat_map(|cue| cue.files.iter().map(move |it| (it, Some(cue))));
    let mentions = takes.chain(bank.responses.iter().map(|it| (it, None)));
    let location = files.location(bank.file);
    let folder = location.parent().unwrap_or(&location);

    let (earlier, mut is_all_read) = (findings.findings.len(), true);
    let (mut listings, mut found) = (Listings::default(), BTreeMap::<String, Vec<Mention>>::new());
    for ((written, place), cue) in mentions {
        let mention = Mention { written, place: *place, cue };
        match listings.resolve(folder, written) {
            Err(guess) => findings.findings.push(missing_sound_file::finding(&mention, guess)),
            Ok(actual) => {
                findings.findings.extend(wrong_letter_case::check(&mention, &actual));
                found.entry(actual).or_default().push(mention);
            }
        }
    }
    // One at a time, because a decoded piece of music takes a hundred megabytes.
    for (actual, mentions) in found {
        let location = folder.join(&actual);
        match files::open(&location).and_then(|_| decode(&location)) {
            Err(reason) => {
                let path = tidy(&format!("{}/{actual}", split(files.path(bank.file)).0));
                files.mark_path_unread(&path, reason);
                is_all_read = false;
            }
            Ok(Err(error)) => findings.findings.push(bad_bank::unplayable(&mentions[0], &error)),
            Ok(Ok(clip)) => {
                loop_clicks::check(&clip, &mentions, findings);
                clipping::check(&clip, &mentions, &bank.mixing, findings);
            }
        }
    }
    // The loader asks more of these than that they decode, so it has the last word.
    let is_special =
        |it: &Declared| it.cue.stream || it.cue.graph.is_some() || it.cue.owner_graph.is_some();
    let has_special = !bank.responses.is_empty() || bank.cues.iter().any(is_special);
    let loads = findings.findings[earlier..].iter().all(|it| it.severity != Severity::Error);
    if has_special && is_all_read && loads {
        let error = read_bank(&location, Load::DurationsOnly).err();
        findings.findings.extend(error.map(|error| bad_bank::finding(bank.file, &error)));
    }
}

/// The outer error says why the lint cannot tell, and the inner why no game could play it.
#[cfg(feature = "decode")]
fn decode(location: &Path) -> Result<Result<Clip, Error>, String> {
    Ok(cuecast_assets::read_recording(location))
}

#[cfg(not(feature = "decode"))]
fn decode(_: &Path) -> Result<Result<Clip, Error>, String> {
    Err("this build has no decoder to check for damage, clipping and clicking loops".to_owned())
}

/// The names in each folder so far. Asking the system for a file would not show its letter case.
#[derive(Default)]
struct Listings(FxHashMap<PathBuf, Vec<String>>);

impl Listings {
    /// A path as the disk spells it, or else advice on the first part that is missing.
    fn resolve(&mut self, folder: &Path, written: &str) -> Result<String, Option<String>> {
        let (mut location, mut parts) = (folder.to_owned(), Vec::new());
        for part in written.split('/') {
            let is_name = matches!(Path::new(part).components().next(), Some(Component::Normal(_)));
            let actual = if is_name { self.find(&location, part)? } else { part.to_owned() };
            parts.push(actual);
            location = folder.join(parts.join("/") + "/");
        }
        let actual = parts.join("/");
        if folder.join(&actual).is_dir() {
            Err(Some("name a file in that folder".into()))
        } else {
            Ok(actual)
        }
    }

    fn find(&mut self, folder: &Path, wanted: &str) -> Result<String, Option<String>> {
        let names = self.0.entry(folder.to_owned()).or_insert_with(|| {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let mut names: Vec<_> =
                entries.filter_map(|it| it.file_name().into_string().ok()).collect();
            names.sort_unstable();
            names
        });
        if names.binary_search_by(|name| name.as_str().cmp(wanted)).is_ok() {
            return Ok(wanted.to_owned());
        }
        let lower = wanted.to_lowercase();
        if let Some(name) = names.iter().find(|name| name.to_lowercase() == lower) {
            return Ok(name.clone());
        }
        // The folder may be one that cannot be listed, or the system may spell accents its own way.
        if folder.join(wanted).try_exists().unwrap_or(folder.is_dir()) {
            return Ok(wanted.to_owned());
        }
        let is_alike =
            |name: &&String| Path::new(name).extension() == Path::new(wanted).extension();
        let guess = suggest(wanted, names.iter().filter(is_alike).map(String::as_str));
        Err(guess.filter(|guess| guess.ends_with('?')))
    }
}
