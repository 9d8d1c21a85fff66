//! Saves what each player heard.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::Error;
use crate::scene::{CHANNELS, Witness};
use crate::script::Player;
use crate::synth::SAMPLE_RATE;

/// A folder that can take a WAV for each player.
#[derive(Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// Makes the folder if need be and tries it out, so that a fault shows before the scene does.
    pub fn prepare(path: &Path) -> Result<Self, Error> {
        if path.exists() && !path.is_dir() {
            return Err(unwritable(path, io::ErrorKind::NotADirectory.into()));
        }
        let folder = Self(path.to_owned());
        let trial = folder.draft(Player::Host);
        fs::create_dir_all(path)
            .and_then(|()| File::create(&trial).map(drop))
            .and_then(|()| fs::remove_file(&trial))
            .map_err(|cause| unwritable(path, cause))?;
        match Player::ALL.map(|player| folder.file(player)).iter().find(|file| file.is_dir()) {
            Some(file) => Err(unwritable(file, io::ErrorKind::IsADirectory.into())),
            None => Ok(folder),
        }
    }

    /// Where a player's recording goes.
    pub fn file(&self, player: Player) -> PathBuf {
        self.0.join(format!("{player}.wav").to_lowercase())
    }

    /// Writes every recording. No earlier file is replaced until all of them are complete.
    pub fn save(&self, witnesses: &[Witness]) -> Result<(), Error> {
        let for_each = |step: &dyn Fn(&Witness, &Path) -> io::Result<()>| {
            witnesses.iter().try_for_each(|witness| {
                step(witness, &self.draft(witness.player))
                    .map_err(|cause| unwritable(&self.file(witness.player), cause))
            })
        };
        let saved =
            for_each(&|witness, draft| write(draft, &witness.samples).map_err(io::Error::other))
                .and_then(|()| {
                    for_each(&|witness, draft| fs::rename(draft, self.file(witness.player)))
                });
        if saved.is_err() {
            witnesses.iter().for_each(|witness| drop(fs::remove_file(self.draft(witness.player))));
        }
        saved
    }

    fn draft(&self, player: Player) -> PathBuf {
        self.file(player).with_extension("wav.part")
    }
}

fn write(path: &Path, samples: &[f32]) -> hound::Result<()> {
    let spec = WavSpec {
        channels: CHANNELS as u16,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut writer = WavWriter::create(path, spec)?;
    for sample in samples {
        writer.write_sample((sample * f32::from(i16::MAX)).round() as i16)?;
    }
    writer.finalize()
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::Unwritable { path: path.to_owned(), cause }
}
