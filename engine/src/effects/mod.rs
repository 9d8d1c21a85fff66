//! The effects that a bus can run.
//!
//! The game's thread builds a [`Processor`], and is the one to drop it. Nothing else that a
//! processor does locks, allocates or frees.

mod compressor;
mod convolution;
mod delay;
mod ducker;
mod filter;
mod limiter;
mod line;
mod multiband;
mod response;
mod reverb;
mod signal;
mod smooth;
mod svf;
#[cfg(test)]
mod tests;

use cuecast_shared::effect::{Effect, EffectError, Settings};

use self::signal::Format;
use self::smooth::Pace;
use crate::kernels::Block;

/// Why a [`Processor`] cannot be built or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProcessorError {
    /// A parameter is outside its limits.
    #[error(transparent)]
    Invalid(#[from] EffectError),
    /// The sample rate or the channel count is outside its limits.
    #[error("effects run on 1 to 8 channels, at 1,000 to 768,000 Hz")]
    Format,
    /// A convolution comes from a bank that was loaded without samples.
    #[error("the samples of `response` are not loaded")]
    NotLoaded,
    /// The settings are for another kind of effect, or for a kind that this engine lacks.
    #[error("the effect is of another kind")]
    Kind,
}

/// One kind of effect. Its input is finite and free of denormals, and its settings are valid.
trait Unit: Send {
    /// Heads for new settings, unless they are for another kind of effect.
    fn set(&mut self, settings: &Settings, pace: Pace) -> Result<(), ProcessorError>;

    /// `side_chain` has no channels while it is silent.
    fn process(&mut self, channels: &mut [Block], side_chain: &[Block]);

    /// Whether more silence would neither come out as sound nor change what happens next.
    fn is_at_rest(&self) -> bool;

    #[cfg(test)]
    fn latency_frames(&self) -> usize {
        0
    }
}

/// One running effect.
pub struct Processor {
    unit: Box<dyn Unit>,
    format: Format,
    input_sounded: bool,
}

impl Processor {
    /// Builds an effect for 1 to 8 channels in WAV order. This allocates, and for a convolution
    /// transforms the whole response.
    pub fn new(effect: &Effect, rate_hz: f64, channels: usize) -> Result<Self, ProcessorError> {
        effect.validate()?;
        let format = Format::new(rate_hz, channels).ok_or(ProcessorError::Format)?;
        let mut unit: Box<dyn Unit> = match effect {
            Effect::Filter(_) => Box::new(filter::Filter::new(format)),
            Effect::Delay(_) => Box::new(delay::Delay::new(format)),
            Effect::Reverb(_) => Box::new(reverb::Reverb::new(format)),
            Effect::Convolution(effect) => Box::new(convolution::Convolution::new(effect, format)?),
            Effect::Compressor(effect) => Box::new(compressor::Compressor::new(effect, format)),
            Effect::Multiband(_) => Box::new(multiband::Multiband::new(format)),
            Effect::Limiter(_) => Box::new(limiter::Limiter::new(format)),
            Effect::Ducker(_) => Box::new(ducker::Ducker::new(format)),
            _ => return Err(ProcessorError::Kind),
        };
        unit.set(&effect.settings(), Pace::AT_ONCE)?;
        Ok(Self { unit, format, input_sounded: false })
    }

    /// Glides to new settings over about 20 ms, or takes them at once if it is idle. On an error
    /// nothing changes.
    pub fn set(&mut self, settings: Settings) -> Result<(), ProcessorError> {
        settings.validate()?;
        let pace = if self.is_idle() { Pace::AT_ONCE } else { Pace::glide(self.format) };
        self.unit.set(&settings, pace)
    }

    /// Processes one chunk in place. A sample that is not finite counts as silence.
    ///
    /// Channels beyond those that it was built for are left alone, and so is a chunk with too few.
    /// `side_chain` is the same chunk of the group that [`Effect::side_chain`] names, with any
    /// number of channels, or `None` while that group is silent.
    pub fn process(&mut self, channels: &mut [Block], side_chain: Option<&[Block]>) {
        let Some(channels) = channels.get_mut(..self.format.channels) else { return };
        for channel in channels.iter_mut() {
            channel.iter_mut().for_each(|sample| *sample = signal::clean(*sample));
        }
        self.input_sounded = channels.iter().any(signal::sounds);
        self.unit.process(channels, side_chain.unwrap_or_default());
    }

    /// How late its output is. This never changes.
    #[cfg(test)]
    pub fn latency_frames(&self) -> usize {
        self.unit.latency_frames()
    }

    /// Whether its tail has died away and its gain has recovered. If so, it can be skipped for as
    /// long as its input and its side chain are both silent.
    pub fn is_idle(&self) -> bool {
        !self.input_sounded && self.unit.is_at_rest()
    }
}
