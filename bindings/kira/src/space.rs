//! Turns where a voice is into a gain, a pan and filters. A mixer with a spatialiser of its own
//! would give that the direction, and keep this gain, which is what the server culls by.

use std::f32::consts::FRAC_1_SQRT_2;

use cuecast::Pose;
use cuecast::command::{Placement, Start};
use glam::{DVec3, Quat, Vec3};

/// A low-pass at this does nothing that can be heard.
pub const OPEN_HZ: f32 = 22_000.0;
/// Nor does a high-pass at this.
pub const LOWEST_HZ: f32 = 10.0;
/// The top of the bass band.
pub const BASS_HZ: f64 = 300.0;
/// The middle of the treble band.
const TREBLE_HZ: f32 = 6300.0;
/// The bass is lifted above the middle by no more than this, so that a shelf can reach it.
const MAX_LIFT: f32 = 100.0;
/// A sound nearer than this drifts to the centre.
const HEAD_RADIUS_M: f32 = 0.25;

/// How a voice sounds to the listener, apart from its own gain and fades.
#[derive(Clone, Copy)]
pub struct Heard {
    pub gain: f32,
    /// A further gain for the bass.
    pub bass: f32,
    pub pan: f32,
    pub pitch: f32,
    pub lowpass_hz: f32,
    pub highpass_hz: f32,
}

impl Heard {
    pub fn new(voice: &Start, listener: Option<Pose>) -> Self {
        let flat = Self {
            gain: 1.0,
            bass: 1.0,
            pan: voice.pan,
            pitch: voice.pitch,
            lowpass_hz: voice.lowpass_hz.unwrap_or(OPEN_HZ).min(OPEN_HZ),
            highpass_hz: voice.highpass_hz.unwrap_or(LOWEST_HZ).max(LOWEST_HZ),
        };
        let Placement::Placed { position, falloff } = &voice.placement else { return flat };
        let Some(listener) = listener else { return Self { gain: 0.0, ..flat } };
        let offset = (DVec3::from(*position) - DVec3::from(listener.position())).as_vec3();
        let straight = offset / offset.length().hypot(voice.spread_m).max(HEAD_RADIUS_M);
        let (direction, length_m, [bass, middle, treble]) = match voice.path {
            Some(path) => (path.direction.into(), path.length_m, path.band_gains),
            None => (straight, offset.length(), [1.0; 3]),
        };
        let middle = middle.max(bass / MAX_LIFT).max(f32::EPSILON);
        // The cutoff at which two poles leave the treble as far below the middle.
        let excess = ((middle / treble.max(1e-9)).powi(2) - 1.0).max(0.0);
        Self {
            // kira leaves a centred sound whole in both ears, and a placed one shares its power out.
            gain: falloff.gain(length_m) * middle * FRAC_1_SQRT_2,
            bass: bass / middle,
            pan: direction.dot(Quat::from_array(listener.rotation()) * Vec3::X),
            lowpass_hz: flat.lowpass_hz.min((TREBLE_HZ / excess.powf(0.25)).max(200.0)),
            ..flat
        }
    }

    /// The gain of its loudest band.
    pub fn loudness(&self) -> f32 {
        self.gain * self.bass.max(1.0)
    }
}
