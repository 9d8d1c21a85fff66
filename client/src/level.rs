//! What a play's volume and fade ask of its voice at one moment.

use cuecast_shared::Decibels;
use cuecast_shared::fade::{Course, Fade};

/// Remembers the gain of a volume, which is slow to work out and seldom changes.
#[derive(Default)]
pub struct Volume(Option<(Decibels, f32)>);

impl Volume {
    pub fn gain(&mut self, volume: Decibels) -> f32 {
        self.0.take_if(|(known, _)| *known != volume);
        self.0.get_or_insert_with(|| (volume, volume.gain())).1
    }
}

/// A gain, and where it is heading.
#[derive(Clone, Copy)]
pub struct Level {
    pub gain: f32,
    pub to: f32,
    /// How long it takes to get there.
    pub left_s: f64,
    /// Whether this is the sound's fade in, which a voice that begins with it does by itself.
    pub is_rising: bool,
    /// Whether its fade has yet to begin, so that a voice should carry on as it is.
    pub is_waiting: bool,
}

impl Level {
    /// `time_s` is on the fade's clock.
    #[inline]
    pub fn new(volume: f32, fade: Option<Fade>, time_s: f64) -> Self {
        let gain = fade.map_or(volume, |fade| fade.gain(volume, time_s));
        let steady = Self { gain, to: gain, left_s: 0.0, is_rising: false, is_waiting: false };
        let Some(fade) = fade.filter(|fade| time_s < fade.end_s()) else { return steady };
        let is_rising = fade.course == Course::In;
        if time_s < fade.at_s && !is_rising {
            return Self { is_waiting: true, ..steady };
        }
        let left_s = fade.end_s() - time_s.max(fade.at_s);
        Self { to: fade.gain(volume, fade.end_s()), left_s, is_rising, ..steady }
    }

    #[must_use]
    pub fn scaled(self, by: f32) -> Self {
        Self { gain: self.gain * by, to: self.to * by, ..self }
    }
}
