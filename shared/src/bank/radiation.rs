//! How a spatial cue's sound leaves its emitter and reaches a listener, apart from its falloff.

use serde::{Deserialize, Serialize};

use crate::Decibels;
use crate::More;

/// Full volume about a direction, and less away from it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cone {
    /// The whole angle within which the sound is at full volume, in degrees.
    pub inner_deg: f32,
    /// The whole angle beyond which it is at `outer_db`, in degrees.
    pub outer_deg: f32,
    /// The level outside, from -120 to 0 dB.
    pub outer_db: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

/// A cone that is as loud every way.
impl Default for Cone {
    fn default() -> Self {
        Self { inner_deg: 360.0, outer_deg: 360.0, outer_db: 0.0, more: More }
    }
}

impl Cone {
    /// The gain at an angle from the axis. Between the two angles, decibels fall in a straight line.
    #[doc(hidden)]
    pub fn gain(&self, off_axis_rad: f32) -> f32 {
        let beyond_deg = 2.0 * off_axis_rad.to_degrees() - self.inner_deg;
        let along = beyond_deg / (self.outer_deg - self.inner_deg).max(1e-3);
        Decibels(self.outer_db * along.clamp(0.0, 1.0)).gain()
    }

    fn is_valid(&self) -> bool {
        (0.0..=self.outer_deg).contains(&self.inner_deg)
            && self.outer_deg <= 360.0
            && (-120.0..=0.0).contains(&self.outer_db)
    }
}

/// The keys of an attenuation that do not concern its range. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Radiation {
    /// Quieter away from the emitter's forward.
    pub cone: Option<Cone>,
    /// Quieter away from the listener's forward.
    pub focus: Option<Cone>,
    /// The strength of the Doppler shift, where 1 is as in air.
    pub doppler: f32,
    /// Whether treble fades with distance.
    pub air_absorption: bool,
    /// The source's radius. The nearer the listener is to that, the more it surrounds them.
    pub spread_m: f32,
    /// Whether it arrives only after its distance at the speed of sound.
    pub travel: bool,
}

impl Radiation {
    /// The bank key at fault and what it should have been, if there is one.
    pub fn fault(&self) -> Option<(&'static str, &'static str)> {
        const CONE: &str = "needs 0 <= inner <= outer <= 360, and an outer_db from -120 to 0";
        let rules = [
            (self.cone.is_none_or(|cone| cone.is_valid()), "cone", CONE),
            (self.focus.is_none_or(|cone| cone.is_valid()), "focus", CONE),
            ((0.0..=10.0).contains(&self.doppler), "doppler", "must be from 0 to 10"),
            ((0.0..=10_000.0).contains(&self.spread_m), "spread", "must be from 0 to 10,000 m"),
        ];
        rules.into_iter().find(|(holds, ..)| !holds).map(|(_, key, problem)| (key, problem))
    }
}
