//! What the player chooses in the game's audio menu.

use cuecast_shared::bank::Group;
use cuecast_shared::command::Head;
use cuecast_shared::effect::{Compression, Compressor, Effect, Limiter};
use serde::{Deserialize, Serialize};

/// The player's volume sliders, each from 0 to 1. The amplitude is the square of that, so half way
/// is 12 dB down. Other values are clamped, and one that is not a number counts as 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Volumes {
    /// Everything.
    pub overall: f32,
    /// The music group.
    pub music: f32,
    /// The effects, ambience, interface and other groups.
    pub effects: f32,
    /// The voice group.
    pub dialogue: f32,
    /// The chat group.
    pub voice_chat: f32,
}

impl Default for Volumes {
    fn default() -> Self {
        Self { overall: 1.0, music: 1.0, effects: 1.0, dialogue: 1.0, voice_chat: 1.0 }
    }
}

impl Volumes {
    pub(crate) fn gain(&self, group: Group) -> f32 {
        let position = match group {
            Group::Master => self.overall,
            Group::Music => self.music,
            Group::Effects | Group::Ambience | Group::Interface | Group::Other => self.effects,
            Group::Voice => self.dialogue,
            Group::Chat => self.voice_chat,
            _ => 1.0,
        };
        position.powi(2)
    }
}

/// How far apart the quiet and the loud sounds are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DynamicRange {
    /// As the bank mixes it.
    #[default]
    AsMixed,
    /// For good speakers turned up: 10 dB down, then compressed 6:1 above -6 dB. Sounds that the
    /// limiter would have flattened have room to be loud.
    Wide,
    /// For thin walls: quiet sounds 6 dB up, compressed 4:1 above -24 dB, and nothing over -12 dB.
    Night,
}

impl DynamicRange {
    /// What follows the master's own effects.
    pub(crate) fn effects(self) -> Vec<Effect> {
        // The level comes after the compressor, so its threshold moves the other way.
        let compressor = |level_db: f32, threshold_db: f32, ratio| {
            let (threshold_db, makeup_db) = (threshold_db - level_db, level_db);
            let compression =
                Compression { threshold_db, ratio, makeup_db, ..Compression::default() };
            Effect::Compressor(Compressor { compression, ..Compressor::default() })
        };
        let limiter = Effect::Limiter(Limiter { ceiling_db: -12.0, ..Limiter::default() });
        match self {
            Self::AsMixed => Vec::new(),
            Self::Wide => vec![compressor(-10.0, -6.0, 6.0)],
            Self::Night => vec![compressor(6.0, -24.0, 4.0), limiter],
        }
    }
}

/// Everything that the player chooses, as one value to save and load with serde. What a saved value
/// lacks takes its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// The sliders.
    pub volumes: Volumes,
    /// How far apart the quiet and the loud sounds are.
    pub dynamic_range: DynamicRange,
    /// Headphone 3D, in place of plain panning.
    pub headphones: bool,
    /// How headphone 3D is fitted to the player.
    pub head: Head,
    /// The id of the sound device, or `None` to follow the system's default. While the chosen one is
    /// missing, the default plays.
    pub device: Option<String>,
    /// A tag such as `de` or `pt-BR`, for speech, subtitles and captions. What a bank lacks in it
    /// comes in another form of that language, or else in the bank's first.
    pub language: String,
}

impl Settings {
    /// With every number in its range, so that it can be saved and read again.
    #[doc(hidden)]
    #[must_use]
    pub fn clamped(mut self) -> Self {
        let Volumes { overall, music, effects, dialogue, voice_chat } = &mut self.volumes;
        for position in [overall, music, effects, dialogue, voice_chat] {
            *position = if position.is_nan() { 1.0 } else { position.clamp(0.0, 1.0) };
        }
        Self { head: self.head.clamped(), ..self }
    }

    /// The head that placed sounds go through, if they go through one. Panning with ear delay is a
    /// head that does nothing else.
    pub(crate) fn head_in_use(&self) -> Option<Head> {
        let panning = Head { strength: 0.0, treble_db: 0.0, ..self.head };
        if self.headphones { Some(self.head) } else { self.head.ear_delay.then_some(panning) }
    }
}
