//! Finds the sound files under a folder, and checks that each one decodes.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::fs;
use std::path::{self, Component, Path, PathBuf};

use cuecast_assets::read_stream;

use crate::Error;
use crate::destination::Destination;

/// Sound files in one draft. As many cues still fit in one bank.
const MAX_SOUNDS: usize = 50_000;
/// Files and folders of any kind, so that naming a whole disk by mistake fails soon.
const MAX_ENTRIES: usize = 1_000_000;

/// Those that do not decode are here too, so that the user is told of them.
const EXTENSIONS: &[&str] = &[
    "wav", "wave", "bwf", "rf64", "ogg", "oga", "mp3", "flac", "aif", "aiff", "aifc", "opus",
    "m4a", "aac", "wma", "caf", "w64", "wv", "au", "ac3", "wem", "mid", "midi",
];

/// A folder of sounds.
pub struct Source {
    given: PathBuf,
    resolved: PathBuf,
}

/// A file that decodes.
pub struct Sound {
    /// From the bank, with forward slashes.
    pub path: String,
    /// The folders between the source and it.
    pub folders: Vec<String>,
    pub stem: String,
    pub duration_s: f64,
    pub has_loop_points: bool,
}

#[derive(Default)]
pub struct Found {
    pub sounds: Vec<Sound>,
    pub left_out: Vec<String>,
}

impl Source {
    pub fn open(given: &Path) -> Result<Self, Error> {
        let resolved = fs::read_dir(given).and_then(|_| fs::canonicalize(given));
        let resolved = resolved.map_err(|error| {
            Error::new(given, format!("cannot be read as a folder of sounds: {error}"))
        })?;
        Ok(Self { given: given.to_owned(), resolved })
    }

    /// The folder's own name.
    pub fn name(&self) -> &str {
        self.resolved.file_name().and_then(OsStr::to_str).unwrap_or_default()
    }

    /// Fails if there is no sound that can be used.
    pub fn scan(&self, destination: &Destination) -> Result<Found, Error> {
        let (mut found, way) = (Found::default(), self.way_from(destination));
        for file in self.list(&mut found.left_out)? {
            match self.measure(&file, &way) {
                Ok(sound) => found.sounds.push(sound),
                Err(problem) => found.left_out.push(self.blame(&file, &problem)),
            }
        }
        if found.sounds.is_empty() {
            let help = found.left_out.first().cloned();
            let help = help.unwrap_or("WAV, Ogg Vorbis, MP3, FLAC and AIFF files load".to_owned());
            return Err(Error::new(&self.given, "has no sound that can be used").with_help(help));
        }
        Ok(found)
    }

    /// A link inside the bank's folder keeps its name, since where it leads differs between machines.
    fn way_from(&self, destination: &Destination) -> PathBuf {
        let as_named = || {
            let (from, to) = (path::absolute(destination.folder()), path::absolute(&self.given));
            let way = to.ok()?.strip_prefix(from.ok()?).ok()?.to_owned();
            way.components().all(|part| matches!(part, Component::Normal(_))).then_some(way)
        };
        let resolved = || pathdiff::diff_paths(&self.resolved, destination.resolved());
        as_named().or_else(resolved).unwrap_or_else(|| self.resolved.clone())
    }

    /// Every file with a sound's extension, from the source. Links are followed, and each folder
    /// is read once.
    fn list(&self, left_out: &mut Vec<String>) -> Result<Vec<PathBuf>, Error> {
        let (mut files, mut seen, mut entries) = (Vec::new(), HashSet::new(), 0);
        let mut folders = VecDeque::from([PathBuf::new()]);
        while let Some(folder) = folders.pop_front() {
            let place = self.resolved.join(&folder);
            if !seen.insert(fs::canonicalize(&place).unwrap_or_else(|_| place.clone())) {
                continue;
            }
            let names = fs::read_dir(&place).and_then(|listing| {
                listing.take(MAX_ENTRIES + 1).map(|entry| Ok(entry?.file_name())).collect()
            });
            let mut names: Vec<_> = names.unwrap_or_else(|error| {
                left_out.push(self.blame(&folder, &format!("cannot be read: {error}")));
                Vec::new()
            });
            entries += names.len();
            names.sort();
            for name in names.iter().filter(|name| !is_hidden(name)) {
                match place.join(name) {
                    // A link waits, so that a folder goes by its own name where it has one.
                    it if it.is_dir() && it.is_symlink() => folders.push_back(folder.join(name)),
                    it if it.is_dir() => folders.push_front(folder.join(name)),
                    it if has_sound_extension(&it) => files.push(folder.join(name)),
                    _ => {}
                }
            }
            if files.len() > MAX_SOUNDS || entries > MAX_ENTRIES {
                let message =
                    format!("has over {MAX_SOUNDS} sounds, or {MAX_ENTRIES} files in all");
                let help = "draft a bank for each of its folders".to_owned();
                return Err(Error::new(&self.given, message).with_help(help));
            }
        }
        files.sort();
        Ok(files)
    }

    fn measure(&self, file: &Path, way: &Path) -> Result<Sound, String> {
        let path = parts(&way.join(file))?.join("/");
        let stream = read_stream(self.given.join(file)).map_err(|error| match error.help() {
            Some(help) => format!("{} ({help})", error.message()),
            None => error.message().to_owned(),
        })?;
        Ok(Sound {
            path,
            folders: parts(file.parent().unwrap_or(Path::new("")))?,
            stem: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            duration_s: stream.frames as f64 / f64::from(stream.rate_hz),
            has_loop_points: stream.repeats != (0..stream.frames),
        })
    }

    fn blame(&self, file: &Path, problem: &str) -> String {
        format!("{}: {problem}", self.given.join(file).display())
    }
}

/// A path's parts, as a bank can write them.
fn parts(path: &Path) -> Result<Vec<String>, String> {
    let part = |part: Component| match (part, part.as_os_str().to_str()) {
        (Component::RootDir, _) => Ok(String::new()),
        (_, None) => Err("its path is not Unicode (rename it)".to_owned()),
        (Component::Normal(_), Some(name)) if name.contains('\\') => {
            Err("a bank would take the backslash for a folder (rename it)".to_owned())
        }
        (_, Some(name)) => Ok(name.to_owned()),
    };
    path.components().map(part).collect()
}

/// That includes what macOS leaves in archives and on other systems' disks, such as `._shot.wav`.
fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

fn has_sound_extension(path: &Path) -> bool {
    path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
}
