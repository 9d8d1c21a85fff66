//! What happens to a sound between its emitter and the listener, apart from its falloff.

use cuecast_shared::Pose;
use cuecast_shared::bank::{Cone, Radiation};
use cuecast_shared::motion::Motion;
use glam::{DVec3, Quat, Vec3};

use crate::voice::Colour;
use cuecast_shared::SPEED_OF_SOUND_M_S;

/// An octave either way. Near the speed of sound the true shift grows without bound.
const MAX_SHIFT: f32 = 2.0;
/// Temperate air takes about this many decibels from each metre, times the frequency squared.
const ABSORPTION_DB: f32 = 1.6e-9;
/// Nearer than this a sound has no direction to speak of, so cones and Doppler ease off.
const NEAR_M: f32 = 0.25;

/// Where a placed sound is, and how it lies and moves.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub position: DVec3,
    pub motion: Motion,
    /// The listener that its position is for.
    pub ear: u8,
}

impl Body {
    pub fn distance_m(&self, listener: &Pose) -> f32 {
        self.position.distance(listener.position().into()) as f32
    }

    pub fn colour(&self, radiation: &Radiation, listener: &Pose) -> Colour {
        let away = (self.position - DVec3::from(listener.position())).as_vec3();
        let distance_m = away.length();
        let (away, definite) = (away.normalize_or_zero(), (distance_m / NEAR_M).min(1.0));
        let through = |cone: Option<Cone>, axis: Option<Vec3>, towards: Vec3| {
            let Some((cone, axis)) = cone.zip(axis.and_then(Vec3::try_normalize)) else {
                return 1.0;
            };
            cone.gain(axis.dot(towards).clamp(-1.0, 1.0).acos()).powf(definite)
        };
        let gaze = Quat::from_array(listener.rotation()) * Vec3::NEG_Z;
        let receding =
            radiation.doppler * definite * self.motion.velocity.dot(away) / SPEED_OF_SOUND_M_S;
        let half_power_hz = (3.0 / (ABSORPTION_DB * distance_m)).sqrt();
        Colour {
            gain: through(radiation.cone, self.motion.forward, -away)
                * through(radiation.focus, Some(gaze), away),
            speed: 1.0 / (1.0 + receding).clamp(1.0 / MAX_SHIFT, MAX_SHIFT),
            cutoff_hz: if radiation.air_absorption { half_power_hz } else { f32::INFINITY },
        }
    }
}
