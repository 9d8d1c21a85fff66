//! Each effect's parameters, and their defaults.

use std::f32::consts::FRAC_1_SQRT_2;

use serde::{Deserialize, Serialize};

use crate::More;
use crate::bank::Take;

/// Which frequencies a [`Filter`] keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FilterShape {
    /// Those below the cutoff.
    #[default]
    LowPass,
    /// Those above the cutoff.
    HighPass,
    /// Those around the cutoff, which itself passes at full level.
    BandPass,
    /// All but those around the cutoff.
    BandStop,
}

/// A two-pole filter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    /// Which frequencies it keeps.
    pub shape: FilterShape,
    /// Its corner, or the centre of its band.
    pub cutoff_hz: f32,
    /// The gain at a corner, or a band's centre divided by its width.
    pub q: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Default for Filter {
    fn default() -> Self {
        Self { shape: FilterShape::LowPass, cutoff_hz: 1000.0, q: FRAC_1_SQRT_2, more: More }
    }
}

/// One echo of a [`Delay`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tap {
    /// How late it is.
    pub time_s: f32,
    /// Its level. At -120 dB it is off.
    pub gain_db: f32,
    /// Its balance: -1 keeps only the left speakers, and 1 only the right.
    pub pan: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Tap {
    /// A tap that is off.
    #[doc(hidden)]
    pub const SILENT: Self = Self { time_s: 0.0, gain_db: -120.0, pan: 0.0, more: More };
}

impl Default for Tap {
    fn default() -> Self {
        Self { time_s: 0.25, gain_db: 0.0, pan: 0.0, more: More }
    }
}

/// A pattern of echoes, which can repeat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delay {
    /// The pattern.
    pub taps: Vec<Tap>,
    /// The pattern starts again at its latest tap, multiplied by this.
    pub feedback: f32,
    /// From 0, only the input, to 1, only the echoes.
    pub mix: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Delay {
    /// The most taps.
    pub const MAX_TAPS: usize = 8;
    /// The latest tap. Every delay holds this much sound, so that its taps can move freely.
    pub const MAX_TIME_S: f32 = 2.0;
}

impl Default for Delay {
    fn default() -> Self {
        Self { taps: vec![Tap::default()], feedback: 0.0, mix: 0.3, more: More }
    }
}

/// An algorithmic reverb. Undamped, its tail has about the energy of its input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reverb {
    /// How long the bass and middle take to fall by 60 dB.
    pub decay_s: f32,
    /// From 0, a cupboard, to 1, a cathedral. It spaces the echoes, and leaves the decay alone.
    pub size: f32,
    /// From 0, where treble lasts as long as the rest, to 1, where it lasts a fifth as long.
    pub damping: f32,
    /// The gap before the tail.
    pub pre_delay_s: f32,
    /// From 0, only the input, to 1, only the tail.
    pub mix: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Reverb {
    /// The longest gap before the tail.
    pub const MAX_PRE_DELAY_S: f32 = 0.25;
}

impl Default for Reverb {
    fn default() -> Self {
        Self { decay_s: 1.5, size: 0.5, damping: 0.5, pre_delay_s: 0.01, mix: 0.3, more: More }
    }
}

/// A reverb that plays its input through a recorded impulse response.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Convolution {
    /// The recording.
    #[doc(hidden)]
    pub response: Take,
    /// Whether to scale the recording so that noise comes out as loud as it went in.
    pub normalize: bool,
    /// The level of the tail.
    pub gain_db: f32,
    /// From 0, only the input, to 1, only the tail.
    pub mix: f32,
}

impl Convolution {
    /// The longest response. Time and memory grow in proportion to it.
    pub const MAX_RESPONSE_S: f64 = 10.0;

    /// A convolution with every optional key at its default.
    #[doc(hidden)]
    pub fn new(response: Take) -> Self {
        Self { response, normalize: true, gain_db: 0.0, mix: 0.3 }
    }
}

/// How a compressor, or one band of a [`Multiband`], answers the peaks of its loudest channel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compression {
    /// The level above which it turns sound down, relative to full scale.
    pub threshold_db: f32,
    /// The decibels of input over the threshold that give one of output.
    pub ratio: f32,
    /// The width of the bend around the threshold.
    pub knee_db: f32,
    /// The time constant of turning down.
    pub attack_s: f32,
    /// The time constant of recovering.
    pub release_s: f32,
    /// A gain applied afterwards.
    pub makeup_db: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Default for Compression {
    fn default() -> Self {
        Self {
            threshold_db: -18.0,
            ratio: 4.0,
            knee_db: 6.0,
            attack_s: 0.01,
            release_s: 0.1,
            makeup_db: 0.0,
            more: More,
        }
    }
}

/// A compressor that turns every channel down together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compressor {
    /// Its curve and speed.
    pub compression: Compression,
    /// How long it holds sound back, so that it can start turning down before a peak.
    pub lookahead_s: f32,
    /// The group whose level it follows in place of its own.
    pub side_chain: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

/// Four compressors, on bands that sum to a flat response.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Multiband {
    /// Where the bands meet, from low to high.
    pub crossovers_hz: [f32; 3],
    /// The bands, from low to high.
    pub bands: [Compression; 4],
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Default for Multiband {
    fn default() -> Self {
        Self {
            crossovers_hz: [120.0, 1000.0, 6000.0],
            bands: [Compression::default(); 4],
            more: More,
        }
    }
}

/// A look-ahead limiter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limiter {
    /// A gain applied beforehand.
    pub gain_db: f32,
    /// The level that no sample passes, relative to full scale.
    pub ceiling_db: f32,
    /// The time constant of recovering.
    pub release_s: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Default for Limiter {
    fn default() -> Self {
        Self { gain_db: 0.0, ceiling_db: -1.0, release_s: 0.1, more: More }
    }
}

/// How far and how fast a [`Ducker`] moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ducking {
    /// The gain while the other group sounds, however loud that is.
    pub db: f32,
    /// The peak level above which the other group counts as sounding.
    pub threshold_db: f32,
    /// How long it takes to go all the way down.
    pub attack_s: f32,
    /// How long it stays down afterwards, which bridges the gaps between words.
    pub hold_s: f32,
    /// How long it then takes to come all the way back.
    pub release_s: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Default for Ducking {
    fn default() -> Self {
        Self {
            db: -12.0,
            threshold_db: -60.0,
            attack_s: 0.1,
            hold_s: 0.4,
            release_s: 0.5,
            more: More,
        }
    }
}

/// Turns sound down by a fixed amount while another group sounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ducker {
    /// The other group's name.
    pub by: String,
    /// How far and how fast.
    pub ducking: Ducking,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Default for Ducker {
    fn default() -> Self {
        Self { by: "voice".to_owned(), ducking: Ducking::default(), more: More }
    }
}
