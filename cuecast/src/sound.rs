//! The samples behind a cue that is declared in code.

use std::f32::consts::TAU;
#[cfg(feature = "decode")]
use std::path::PathBuf;

use cuecast_shared::bank::{Cue, Take};
use cuecast_shared::effect::Convolution;
use cuecast_shared::{Clip, ClipError};

use crate::error::{Cause, Error};

const TONE_RATE_HZ: u32 = 48_000;
const TONE_AMPLITUDE: f32 = 0.25;
/// A tone that is not looped rises and falls over this long, so that it does not click.
const TONE_EDGE_S: f32 = 0.002;
const LONGEST_TONE_S: f32 = 600.0;

/// A recording for a [`CueSpec`](crate::CueSpec). Any fault in it is reported by
/// [`Bank::add`](crate::Bank::add), with the cue's name.
#[derive(Clone, Debug)]
pub struct Sound(Form);

#[derive(Clone, Debug)]
enum Form {
    Samples(Result<Clip, ClipError>),
    Tone {
        hz: f32,
        seconds: f32,
    },
    #[cfg(feature = "decode")]
    File(PathBuf),
    #[cfg(feature = "decode")]
    Stream(PathBuf),
    Feed,
}

impl Sound {
    /// A WAV, Ogg Vorbis, MP3, FLAC or AIFF file, with the subtitles of any `.srt` beside it.
    #[cfg(feature = "decode")]
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Form::File(path.into()))
    }

    /// The same, decoded as it plays and not kept in memory: for music and long speech.
    #[cfg(feature = "decode")]
    pub fn stream(path: impl Into<PathBuf>) -> Self {
        Self(Form::Stream(path.into()))
    }

    /// Samples that the game supplies while the cue plays, through `Cuecast::play_feed`. It must be
    /// its cue's only sound.
    pub fn feed() -> Self {
        Self(Form::Feed)
    }

    /// Interleaved samples from -1 to 1, in 1 to 8 channels.
    pub fn samples(rate_hz: u32, channels: usize, interleaved: &[f32]) -> Self {
        Self(Form::Samples(Clip::new(rate_hz.into(), channels, interleaved)))
    }

    /// A sine wave at a quarter of full scale and up to ten minutes long, as a placeholder or for
    /// a test. It loops cleanly if it holds a whole number of cycles.
    pub fn tone(hz: f32, seconds: f32) -> Self {
        Self(Form::Tone { hz, seconds })
    }

    /// A convolution with this as its response, and every other key at its default.
    pub fn into_convolution(self) -> Result<Convolution, Error> {
        self.into_take("a convolution", false).map(Convolution::new)
    }

    pub(crate) fn is_feed(&self) -> bool {
        matches!(self.0, Form::Feed)
    }

    /// Its take in a cue, which is told of a stream.
    pub(crate) fn into_take_of(self, cue: &mut Cue) -> Result<Take, Error> {
        let owner = format!("cue `{}`", cue.name);
        #[cfg(feature = "decode")]
        if let Form::Stream(path) = &self.0 {
            let stream = cuecast_assets::read_stream(path).map_err(|error| error.within(&owner))?;
            let lines = cuecast_assets::read_subtitles(cuecast_assets::Files::Disk, path, &[])?;
            let take = Take { lines, ..Take::streamed(path.to_string_lossy(), &stream) };
            cue.stream = true;
            cue.streams.insert(take.path.clone(), stream);
            return Ok(take);
        }
        self.into_take(&owner, cue.looped)
    }

    /// `owner` says whose it is, for errors.
    pub(crate) fn into_take(self, owner: &str, looped: bool) -> Result<Take, Error> {
        let clip = match self.0 {
            Form::Samples(clip) => clip,
            Form::Feed => Err(ClipError::Empty),
            Form::Tone { hz, seconds } => tone(hz, seconds, looped),
            #[cfg(feature = "decode")]
            Form::File(path) | Form::Stream(path) => {
                let lines =
                    cuecast_assets::read_subtitles(cuecast_assets::Files::Disk, &path, &[])?;
                let take =
                    cuecast_assets::read_take(&path, looped).map_err(|it| it.within(owner))?;
                return Ok(Take { lines, ..take });
            }
        };
        let clip = clip.map_err(|error| Error::new(Cause::Samples(owner.to_owned(), error)))?;
        Ok(Take::new("", clip))
    }
}

fn tone(hz: f32, seconds: f32, looped: bool) -> Result<Clip, ClipError> {
    if !hz.is_finite() {
        return Err(ClipError::Empty);
    } else if seconds > LONGEST_TONE_S {
        return Err(ClipError::TooLong);
    }
    let frames = (seconds * TONE_RATE_HZ as f32).round() as u32;
    let sample = |frame: u32| {
        let cycles = f64::from(frame) * f64::from(hz) / f64::from(TONE_RATE_HZ);
        let from_edge_s = frame.min(frames - frame) as f32 / TONE_RATE_HZ as f32;
        let envelope = if looped { 1.0 } else { (from_edge_s / TONE_EDGE_S).min(1.0) };
        TONE_AMPLITUDE * envelope * (TAU * cycles.fract() as f32).sin()
    };
    Clip::new(TONE_RATE_HZ.into(), 1, &(0..frames).map(sample).collect::<Vec<_>>())
}
