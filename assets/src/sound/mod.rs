//! Sound files in, clips at the mixer's rate out.

mod chunks;
mod decode;
mod loop_points;
mod resample;
mod stream;
mod track;
mod vorbis;

use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cuecast_shared::bank::Take;
use cuecast_shared::{Clip, Stream};
pub use stream::{StreamReader, read_stream};

use crate::{Error, Files, Load};

/// Decodes a WAV, Ogg Vorbis, MP3, FLAC or AIFF file, whatever its extension, at 48 kHz.
///
/// A `looped` clip stays seamless and keeps its exact period, so its rate may be slightly off
/// 48 kHz. A file that is cut short gives what it has, and a warning through `tracing`.
pub fn read_take(path: &Path, looped: bool) -> Result<Take, Error> {
    Library::new(Files::Disk, Load::Samples).take(path.to_string_lossy().into_owned(), path, looped)
}

/// Decodes a file at its own rate, with every sample as it was saved.
pub fn read_recording(path: &Path) -> Result<Clip, Error> {
    decode::decode(Files::Disk, path)
}

fn convert(recorded: &Clip, path: &Path, looped: bool) -> Result<Clip, Error> {
    resample::to_mixer_rate(recorded, looped).map_err(|error| Error::new(path, error.to_string()))
}

/// The sounds of a bank that is being loaded, each decoded once however many cues use it.
pub(crate) struct Library<'a> {
    pub files: Files<'a>,
    load: Load,
    sounds: HashMap<PathBuf, Sound>,
}

struct Sound {
    /// The file as it was measured, with no samples.
    take: Take,
    /// At the file's own rate. Kept only while loading samples.
    recorded: Option<Clip>,
    one_shot: Option<Clip>,
    looped: Option<Clip>,
}

impl<'a> Library<'a> {
    pub fn new(files: Files<'a>, load: Load) -> Self {
        Self { files, load, sounds: HashMap::new() }
    }

    /// The take for a streamed file, which is listed in `streams` unless this is for a server. Only
    /// a file on disk can stream, and any other is decoded whole.
    pub fn streamed_take(
        &mut self,
        written: String,
        path: &Path,
        looped: bool,
        streams: &mut BTreeMap<String, Arc<Stream>>,
    ) -> Result<Take, Error> {
        if !matches!(self.files, Files::Disk) {
            return self.take(written, path, looped);
        }
        let stream = read_stream(path)?;
        let take = Take::streamed(&written, &stream);
        if self.load == Load::Samples {
            streams.insert(written, stream);
        }
        Ok(take)
    }

    /// The take for the file at `path`, which its bank calls `written`.
    pub fn take(&mut self, written: String, path: &Path, looped: bool) -> Result<Take, Error> {
        let sound = match self.sounds.entry(self.files.identity(path)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let recorded = decode::decode(self.files, path)?;
                let take = Take { clip: None, ..Take::new("", recorded.clone()) };
                let recorded = (self.load == Load::Samples).then_some(recorded);
                new.insert(Sound { take, recorded, one_shot: None, looped: None })
            }
        };
        let clip = if looped { &mut sound.looped } else { &mut sound.one_shot };
        if let (None, Some(recorded)) = (&clip, &sound.recorded) {
            *clip = Some(convert(recorded, path, looped)?);
        }
        Ok(Take { path: written, clip: clip.clone(), ..sound.take.clone() })
    }
}
