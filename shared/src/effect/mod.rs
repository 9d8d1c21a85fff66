//! What a bus can do to its sound. Each field is the bank key of the same name.

mod limits;
mod parameters;

pub use limits::EffectError;
pub use parameters::{
    Compression, Compressor, Convolution, Delay, Ducker, Ducking, Filter, FilterShape, Limiter,
    Multiband, Reverb, Tap,
};
use serde::{Deserialize, Serialize};

/// One link in a chain of effects.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Effect {
    /// A low-pass, high-pass, band-pass or band-stop filter.
    Filter(Filter),
    /// Echoes.
    Delay(Delay),
    /// A room made from a few numbers.
    Reverb(Reverb),
    /// A room made from a recording.
    Convolution(Convolution),
    /// Turns loud passages down.
    Compressor(Compressor),
    /// Compresses four ranges of frequency separately.
    Multiband(Multiband),
    /// Keeps every sample under a ceiling.
    Limiter(Limiter),
    /// Makes way for another group.
    Ducker(Ducker),
}

/// The part of an [`Effect`] that can change while it runs. It owns no memory, so the audio thread
/// can take one and drop it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Settings {
    /// All of a [`Filter`].
    Filter(Filter),
    /// All of a [`Delay`].
    Delay {
        /// Its taps, followed by [`Tap::SILENT`].
        taps: [Tap; Delay::MAX_TAPS],
        /// See [`Delay::feedback`].
        feedback: f32,
        /// See [`Delay::mix`].
        mix: f32,
    },
    /// All of a [`Reverb`].
    Reverb(Reverb),
    /// The levels of a [`Convolution`].
    Convolution {
        /// See [`Convolution::gain_db`].
        gain_db: f32,
        /// See [`Convolution::mix`].
        mix: f32,
    },
    /// A [`Compressor`], but for its look-ahead and side chain.
    Compressor(Compression),
    /// All of a [`Multiband`].
    Multiband(Multiband),
    /// All of a [`Limiter`].
    Limiter(Limiter),
    /// A [`Ducker`], but for its group.
    Ducker(Ducking),
}

impl Effect {
    /// The part of it that can change while it runs.
    #[doc(hidden)]
    pub fn settings(&self) -> Settings {
        match self {
            Self::Filter(filter) => Settings::Filter(*filter),
            Self::Delay(Delay { taps, feedback, mix, .. }) => Settings::Delay {
                taps: std::array::from_fn(|index| taps.get(index).copied().unwrap_or(Tap::SILENT)),
                feedback: *feedback,
                mix: *mix,
            },
            Self::Reverb(reverb) => Settings::Reverb(*reverb),
            &Self::Convolution(Convolution { gain_db, mix, .. }) => {
                Settings::Convolution { gain_db, mix }
            }
            Self::Compressor(compressor) => Settings::Compressor(compressor.compression),
            Self::Multiband(multiband) => Settings::Multiband(*multiband),
            Self::Limiter(limiter) => Settings::Limiter(*limiter),
            Self::Ducker(ducker) => Settings::Ducker(ducker.ducking),
        }
    }

    /// The name of the group that it listens to, if any.
    #[doc(hidden)]
    pub fn side_chain(&self) -> Option<&str> {
        match self {
            Self::Compressor(compressor) => compressor.side_chain.as_deref(),
            Self::Ducker(ducker) => Some(&ducker.by),
            _ => None,
        }
    }
}
