//! Turns where a voice is into a gain, a pan and a cutoff. A mixer with a spatialiser of its own
//! would give that the direction, and keep this gain, which is what the server culls by.

use std::f32::consts::FRAC_1_SQRT_2;

use cuecast::Pose;
use cuecast::command::{Path, Placement};
use glam::{DVec3, Quat, Vec3};

/// A filter at this does nothing that can be heard.
pub const OPEN_HZ: f32 = 22_000.0;
/// The middle of the treble band.
const TREBLE_HZ: f32 = 6300.0;
/// A sound nearer than this drifts to the centre.
const HEAD_RADIUS_M: f32 = 0.25;

pub struct Space {
    pub placement: Placement,
    pub path: Option<Path>,
    pub spread_m: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Heard {
    pub gain: f32,
    /// `None` if it is flat.
    pub pan: Option<f32>,
    pub lowpass_hz: f32,
}

impl Space {
    pub fn place(&mut self, to: [f64; 3]) {
        if let Placement::Placed { position, .. } = &mut self.placement {
            *position = to;
        }
    }

    pub fn heard(&self, listener: Option<Pose>) -> Heard {
        let Placement::Placed { position, falloff } = &self.placement else {
            return Heard { gain: 1.0, pan: None, lowpass_hz: OPEN_HZ };
        };
        let Some(listener) = listener else {
            return Heard { gain: 0.0, pan: Some(0.0), lowpass_hz: OPEN_HZ };
        };
        let offset = (DVec3::from(*position) - DVec3::from(listener.position())).as_vec3();
        let straight = offset / offset.length().hypot(self.spread_m).max(HEAD_RADIUS_M);
        let (direction, length_m, [_, middle, treble]) = match self.path {
            Some(path) => (path.direction.into(), path.length_m, path.band_gains),
            None => (straight, offset.length(), [1.0; 3]),
        };
        let right = Quat::from_array(listener.rotation()) * Vec3::X;
        // The cutoff at which two poles leave the treble as far below the middle.
        let excess = (middle / treble.max(1e-9)).powi(2) - 1.0;
        let lowpass_hz = if excess > 0.0 {
            (TREBLE_HZ / excess.powf(0.25)).clamp(200.0, OPEN_HZ)
        } else {
            OPEN_HZ
        };
        // kira leaves a centred sound whole in both ears, and a placed one shares its power out.
        Heard {
            gain: falloff.gain(length_m) * middle * FRAC_1_SQRT_2,
            pan: Some(direction.dot(right)),
            lowpass_hz,
        }
    }
}
