//! Decoded sound, shared between the bank and the voices that play it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use crate::More;

/// Samples in memory, one channel after another. A clone shares them.
///
/// A clip always has at least one frame, and every sample is a number.
#[derive(Clone)]
pub struct Clip {
    samples: Arc<[f32]>,
    channels: usize,
    frames: usize,
    rate_hz: f64,
    /// The first frame of what repeats, and the frame after its last.
    repeats: [u32; 2],
}

/// Names a [`Clip`]'s samples. Its clones have equal keys, and no other clip ever has.
#[derive(Clone, Debug)]
pub struct ClipKey(Weak<[f32]>);

impl ClipKey {
    /// False once the clip can never play again. Then drop this key, which holds its memory.
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl PartialEq for ClipKey {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for ClipKey {}

impl Hash for ClipKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().addr().hash(state);
    }
}

/// A sound that is decoded from its file as it plays.
#[derive(Clone, Debug)]
pub struct Stream {
    /// The file.
    pub path: PathBuf,
    /// Frames a second.
    pub rate_hz: u32,
    /// How many channels it has.
    pub channels: usize,
    /// Its length.
    pub frames: usize,
    /// The frames that repeat if it is looped.
    pub repeats: Range<usize>,
    #[doc(hidden)]
    pub more: More,
}

/// Why samples do not make a [`Clip`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ClipError {
    /// There is not one whole frame.
    #[error("it holds no samples")]
    Empty,
    /// The channel count is outside the limits.
    #[error("it has {0} channels, and 1 to {max} are supported", max = Clip::MAX_CHANNELS)]
    Channels(usize),
    /// The sample rate is outside the limits.
    #[error("its sample rate is {0} Hz, and 1,000 to 768,000 Hz are supported")]
    Rate(f64),
    /// It holds too many samples.
    #[error("it holds over {max} samples, counting every channel", max = Clip::MAX_SAMPLES)]
    TooLong,
}

impl Clip {
    /// 7.1 is the widest layout.
    pub const MAX_CHANNELS: usize = 8;
    /// A gibibyte of samples: 46 minutes of 48 kHz stereo.
    #[doc(hidden)]
    pub const MAX_SAMPLES: usize = 1 << 28;
    /// Float files may pass full scale, but a sample 60 dB over it is damage, and is clamped.
    const MAX_AMPLITUDE: f32 = 1000.0;
    /// At -300 dB a sample is silence, and its products would be slow denormal numbers.
    const MIN_AMPLITUDE: f32 = 1e-15;

    /// A sample as the mixer can trust it: silence if it is not a number or is below -300 dB.
    #[inline]
    #[doc(hidden)]
    pub fn clean(sample: f32) -> f32 {
        let is_sound = sample.is_finite() && sample.abs() >= Self::MIN_AMPLITUDE;
        if is_sound { sample.clamp(-Self::MAX_AMPLITUDE, Self::MAX_AMPLITUDE) } else { 0.0 }
    }

    /// Copies interleaved frames. Each sample goes through [`Clip::clean`].
    #[doc(hidden)]
    pub fn new(rate_hz: f64, channels: usize, interleaved: &[f32]) -> Result<Self, ClipError> {
        if !(1..=Self::MAX_CHANNELS).contains(&channels) {
            return Err(ClipError::Channels(channels));
        }
        if !(1000.0..=768_000.0).contains(&rate_hz) {
            return Err(ClipError::Rate(rate_hz));
        }
        if interleaved.len() > Self::MAX_SAMPLES {
            return Err(ClipError::TooLong);
        }
        let frames = interleaved.len() / channels;
        if frames == 0 {
            return Err(ClipError::Empty);
        }
        let mut samples = Vec::with_capacity(frames * channels);
        for channel in 0..channels {
            let planar = interleaved[channel..].iter().step_by(channels).take(frames);
            samples.extend(planar.copied().map(Self::clean));
        }
        Ok(Self { samples: samples.into(), channels, frames, rate_hz, repeats: [0, frames as u32] })
    }

    /// The same samples with loop points. Looped, it plays from its start to the end of these
    /// frames, and then repeats them. They are cut to its length, and ignored if that leaves none.
    #[must_use]
    #[doc(hidden)]
    pub fn with_repeats(self, frames: Range<usize>) -> Self {
        let end = frames.end.min(self.frames);
        if frames.start < end {
            Self { repeats: [frames.start as u32, end as u32], ..self }
        } else {
            self
        }
    }

    /// The frames that repeat if it is looped: all of them, unless it has loop points.
    pub fn repeats(&self) -> Range<usize> {
        self.repeats[0] as usize..self.repeats[1] as usize
    }

    /// Frames a second.
    pub fn rate_hz(&self) -> f64 {
        self.rate_hz
    }

    /// How many channels it has, in WAV order: left, right, centre, low-frequency, then surrounds.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// Its length in frames.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// Its length at pitch 1.
    pub fn duration_s(&self) -> f64 {
        self.frames() as f64 / self.rate_hz
    }

    /// One channel's samples. It panics if there is no such channel.
    #[inline]
    pub fn channel(&self, index: usize) -> &[f32] {
        let frames = self.frames();
        &self.samples[index * frames..][..frames]
    }

    /// What to keep your own copy of its samples under.
    pub fn key(&self) -> ClipKey {
        ClipKey(Arc::downgrade(&self.samples))
    }

    /// Every channel's samples, one channel after another.
    #[doc(hidden)]
    pub fn samples(&self) -> &Arc<[f32]> {
        &self.samples
    }

    /// The mean of its channels, which is what a placed voice plays.
    #[must_use]
    pub fn to_mono(&self) -> Self {
        if self.channels == 1 {
            return self.clone();
        }
        let frames = self.frames();
        let mean = |frame: usize| {
            self.samples[frame..].iter().step_by(frames).sum::<f32>() / self.channels as f32
        };
        Self { samples: (0..frames).map(mean).collect(), channels: 1, ..*self }
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Clip({} x {} at {} Hz)", self.frames(), self.channels, self.rate_hz)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stereo_is_split_cleaned_and_averaged() {
        let clip = Clip::new(8000.0, 2, &[1.0, 0.0, f32::NAN, 0.5, 9.0]).unwrap();
        assert_eq!((clip.channel(0), clip.channel(1)), (&[1.0, 0.0][..], &[0.0, 0.5][..]));
        assert_eq!(clip.to_mono().channel(0), [0.5, 0.25]);
    }

    #[test]
    fn samples_whose_products_would_be_denormal_become_silence() {
        let clip = Clip::new(8000.0, 1, &[1e-14, -1e-14, 9e-16, -1e-37, 1e-40]).unwrap();
        assert_eq!(clip.channel(0), [1e-14, -1e-14, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn impossible_shapes_are_refused() {
        assert_eq!(Clip::new(8000.0, 2, &[1.0]).unwrap_err(), ClipError::Empty);
        assert_eq!(Clip::new(8000.0, 9, &[0.0; 9]).unwrap_err(), ClipError::Channels(9));
        assert_eq!(Clip::new(0.0, 1, &[0.0]).unwrap_err(), ClipError::Rate(0.0));
    }
}
