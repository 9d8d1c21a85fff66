//! Reads a bank again whenever a designer saves it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use cuecast_assets::subtitle_paths;

use crate::error::Cause;
use crate::{Bank, Error};

const LOOK_INTERVAL: Duration = Duration::from_millis(100);

/// How each file last looked, if it was there.
type Looks = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

/// Watches a bank, its sounds and their subtitles, and loads it on another thread when one changes.
///
/// ```no_run
/// # use cuecast::*;
/// let (bank, mut watcher) = Watcher::start("bank.toml", Bank::load)?;
/// let mut audio = Cuecast::solo(&bank);
/// // Once a frame:
/// match watcher.poll() {
///     Some(Ok(bank)) => audio.replace_bank(&bank),
///     Some(Err(error)) => eprintln!("{error}"), // and the old bank plays on
///     None => {}
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Watcher {
    loaded: Receiver<Result<Bank, Error>>,
    /// The thread ends when this is dropped.
    _alive: Sender<()>,
}

impl Watcher {
    /// Loads a bank with `load`, such as [`Bank::load_for_server`], and starts watching it.
    pub fn start(
        path: impl Into<PathBuf>,
        mut load: impl FnMut(PathBuf) -> Result<Bank, Error> + Send + 'static,
    ) -> Result<(Bank, Self), Error> {
        let path: PathBuf = path.into();
        let mut looks = Looks::from([(path.clone(), look(&path))]);
        let first = load(path.clone())?;
        watch(&mut looks, files_of(&first, &path));
        let ((sender, loaded), (alive, lives)) = (mpsc::channel(), mpsc::channel());
        let name = path.clone();
        let run = move || {
            let mut is_changed = false;
            while lives.recv_timeout(LOOK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let changes =
                    looks.iter_mut().map(|(file, was)| std::mem::replace(was, look(file)) != *was);
                // An editor may save in several steps, so it waits for one look that finds nothing.
                let is_changing = changes.filter(|&is_changed| is_changed).count() > 0;
                if !std::mem::replace(&mut is_changed, is_changing) || is_changing {
                    continue;
                }
                let result = load(path.clone());
                match &result {
                    Ok(bank) => watch(&mut looks, files_of(bank, &path)),
                    Err(error) => watch(&mut looks, error.wanted_files()),
                }
                sender.send(result).ok();
            }
        };
        let spawned = thread::Builder::new().name("cuecast-watcher".into()).spawn(run);
        spawned.map_err(|cause| Error::new(Cause::Io { path: name, cause }))?;
        Ok((first, Self { loaded, _alive: alive }))
    }

    /// The bank, or what is wrong with it, if it has been loaded again since the last call.
    pub fn poll(&mut self) -> Option<Result<Bank, Error>> {
        self.loaded.try_iter().last()
    }
}

fn look(file: &Path) -> Option<(SystemTime, u64)> {
    fs::metadata(file).and_then(|it| Ok((it.modified()?, it.len()))).ok()
}

fn watch(looks: &mut Looks, files: impl IntoIterator<Item = PathBuf>) {
    for file in files {
        looks.entry(file).or_insert_with_key(|file| look(file));
    }
}

fn files_of(bank: &Bank, path: &Path) -> Vec<PathBuf> {
    let (folder, mut mixing) = (path.parent().unwrap_or(Path::new("")), bank.0.mixing().clone());
    let mut files: Vec<_> = mixing.responses_mut().map(|take| folder.join(&take.path)).collect();
    for take in bank.0.cues().flat_map(|cue| cue.sounds.iter().chain(&cue.owner_sounds)) {
        if !take.path.is_empty() {
            let sound = folder.join(&take.path);
            let languages = take.lines.0.iter().map(|(language, _)| &language[..]);
            files.extend(
                languages.chain([""]).flat_map(|language| subtitle_paths(&sound, language)),
            );
            files.push(sound);
        }
    }
    files
}
