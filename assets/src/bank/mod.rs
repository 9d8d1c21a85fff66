//! Banks on disk: the TOML that people write, and the packed form that servers load.

mod authored;
mod effects;
mod graph;
mod mixing;
mod packed;
mod rebase;
mod signals;
mod takes;

use std::fs;
use std::path::Path;

use cuecast_shared::bank::{Bank, Take};
pub use packed::pack;

use self::packed::Contents;
use crate::document::Document;
use crate::{Error, Files, Text, file};

/// How much of each sound a bank is loaded with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// Its samples at 48 kHz, for a machine that plays it.
    Samples,
    /// Only its length, for a server. A packed bank then needs no sound files.
    DurationsOnly,
}

/// Reads a TOML bank or a packed one, whichever the file's content says that it is.
pub fn read_bank(path: impl AsRef<Path>, load: Load) -> Result<Bank, Error> {
    read_bank_from(Files::Disk, path.as_ref(), load)
}

/// The same from any files. Only those on disk can stream, so others are decoded whole.
pub fn read_bank_from(files: Files<'_>, path: &Path, load: Load) -> Result<Bank, Error> {
    let bytes = files.read(path, packed::MAX_MIB)?;
    if !packed::is_packed(&bytes) {
        return read_authored(Text::decode(path, &bytes)?, files, load);
    }
    let mut contents = packed::unpack(&bytes).map_err(|problem| {
        Error::new(path, problem).with_help("make it again with `cuecast pack`".to_owned())
    })?;
    if load == Load::Samples {
        load_samples(&mut contents, files, path)?;
    }
    collect(contents, path)
}

/// Reads a TOML bank whose sounds the game supplies, given each one's name and whether it loops.
pub fn parse_bank(
    text: Text,
    sounds: impl FnMut(&str, bool) -> Option<Result<Take, String>>,
) -> Result<Bank, Error> {
    authored::read(&Document::parse(text)?, &mut takes::Supplied(sounds))
}

/// Reads a TOML bank without opening its sounds, so it needs no decoder. Each take is an instant of
/// silence.
pub fn read_bank_rules(document: &Document) -> Result<Bank, Error> {
    authored::read(document, &mut takes::Unopened)
}

/// Packs the bank at `bank_path` into `out_path`, and returns it as packed, without samples.
///
/// Its sounds' paths are rewritten to be relative to `out_path`, whose folder is made if need be.
/// A failure leaves any earlier output as it was. The bank and its sounds are never overwritten.
pub fn pack_file(bank_path: impl AsRef<Path>, out_path: impl AsRef<Path>) -> Result<Bank, Error> {
    let (bank_path, out_path) = (bank_path.as_ref(), out_path.as_ref());
    let unwritable = |error| Error::new(out_path, format!("cannot be written: {error}"));
    let bank = read_bank(bank_path, Load::DurationsOnly)?;
    let mut contents = Contents::of(&bank);
    let from = fs::canonicalize(file::folder_of(bank_path))
        .map_err(|error| Error::new(bank_path, format!("cannot be read: {error}")))?;
    let to = file::folder_of(out_path);
    let to = fs::create_dir_all(to).and_then(|()| fs::canonicalize(to)).map_err(unwritable)?;
    let Contents { cues, mixing, .. } = &mut contents;
    let takes = cues.iter_mut().flat_map(|cue| cue.sounds.iter_mut().chain(&mut cue.owner_sounds));
    let takes: Vec<&mut Take> = takes.chain(mixing.responses_mut()).collect();
    refuse_to_overwrite(out_path, bank_path, &takes)?;

    for take in takes {
        take.path = rebase::rebase(&take.path, &from, &to);
    }
    let bank = collect(contents, bank_path)?;
    let bytes = pack(&bank);
    if bytes.len() as u64 > packed::MAX_MIB << 20 {
        let message = format!("packs to over the limit of {} MiB", packed::MAX_MIB);
        return Err(Error::new(bank_path, message));
    }
    file::write_atomically(out_path, &bytes).map_err(unwritable)?;
    Ok(bank)
}

fn refuse_to_overwrite(
    out_path: &Path,
    bank_path: &Path,
    takes: &[&mut Take],
) -> Result<(), Error> {
    let Ok(existing) = fs::canonicalize(out_path) else { return Ok(()) };
    if !existing.is_file() {
        return Err(Error::new(out_path, "is a folder or a device, and a file is needed"));
    }
    let sounds = takes.iter().map(|take| file::folder_of(bank_path).join(&take.path));
    let mut inputs = sounds.chain([bank_path.to_owned()]);
    if inputs.any(|input| fs::canonicalize(input).is_ok_and(|input| input == existing)) {
        return Err(Error::new(out_path, "is the bank's own input, and would be overwritten")
            .with_help("choose another name for the output".to_owned()));
    }
    Ok(())
}

fn collect(Contents { cues, mixing, signals }: Contents, path: &Path) -> Result<Bank, Error> {
    let mut bank = Bank::default();
    bank.set_mixing(mixing).map_err(|error| Error::new(path, error.to_string()))?;
    for declared in signals {
        bank.add_signal(declared).map_err(|error| Error::new(path, error.to_string()))?;
    }
    for cue in cues {
        bank.add(cue).map_err(|error| Error::new(path, error.to_string()))?;
    }
    Ok(bank)
}

#[cfg(feature = "decode")]
fn read_authored(text: Text, files: Files<'_>, load: Load) -> Result<Bank, Error> {
    authored::read(&Document::parse(text)?, &mut crate::sound::Library::new(files, load))
}

#[cfg(not(feature = "decode"))]
fn read_authored(text: Text, _: Files<'_>, _: Load) -> Result<Bank, Error> {
    Err(Error::new(text.path(), "is not a packed bank, and this build cannot read sound files")
        .with_help("pack it first, with `cuecast pack BANK --out FILE`".to_owned()))
}

/// Fills a packed bank's takes from the sound files that they name.
#[cfg(feature = "decode")]
fn load_samples(
    Contents { cues, mixing, .. }: &mut Contents,
    files: Files<'_>,
    path: &Path,
) -> Result<(), Error> {
    let mut library = crate::sound::Library::new(files, Load::Samples);
    let folder = path.parent().unwrap_or(Path::new(""));
    let file = |take: &Take| match take.path.as_str() {
        "" => Err(Error::new(path, "a sound was made in code, and has no file to load")),
        written => Ok((written.to_owned(), folder.join(written))),
    };
    let within = |owner: &str, error: Error| error.within(format!("{owner} of {}", path.display()));
    for cue in cues.iter_mut().filter(|cue| !cue.feed) {
        let lists = [(false, cue.sounds.len()), (true, cue.owner_sounds.len())].into_iter();
        let places =
            lists.flat_map(|(is_owner, count)| (0..count).map(move |index| (is_owner, index)));
        let loops: Vec<bool> =
            places.map(|(is_owner, index)| cue.loops_take(is_owner, index)).collect();
        for (take, looped) in cue.sounds.iter_mut().chain(&mut cue.owner_sounds).zip(loops) {
            let loaded = file(take).and_then(|(written, file)| match cue.stream {
                true => library.streamed_take(written, &file, looped, &mut cue.streams),
                false => library.take(written, &file, looped),
            });
            let loaded = loaded.map_err(|error| within(&format!("cue `{}`", cue.name), error))?;
            *take = Take { lines: std::mem::take(&mut take.lines), ..loaded };
        }
    }
    for take in mixing.responses_mut() {
        let loaded = file(take).and_then(|(written, file)| library.take(written, &file, false));
        *take = loaded.map_err(|error| within("a convolution", error))?;
    }
    Ok(())
}

#[cfg(not(feature = "decode"))]
fn load_samples(_: &mut Contents, _: Files<'_>, path: &Path) -> Result<(), Error> {
    Err(Error::new(path, "its sounds cannot be loaded: this build has no `decode` feature"))
}
