//! Leaning a bus towards the speakers that lie in some direction, as for a hall heard by its door.

use glam::{Quat, Vec3};

use crate::kernels::{Block, Glide, Kernels, STEREO_WIDTH};
use crate::speakers::{Gains, MAX_SPEAKERS, Panning};

/// The share of the way to new gains that a chunk covers: a time constant of 40 ms at 48 kHz.
const EASING: f32 = 1.0 / 15.0;

pub(super) struct Aim {
    /// On the world's axes, and shorter the less it leans.
    pub direction: Vec3,
    gains: Gains,
}

impl Default for Aim {
    fn default() -> Self {
        Self { direction: Vec3::ZERO, gains: [1.0; MAX_SPEAKERS] }
    }
}

impl Aim {
    pub fn is_idle(&self) -> bool {
        self.direction == Vec3::ZERO && self.gains == [1.0; MAX_SPEAKERS]
    }

    /// Each channel keeps its own sound, so a reverb stays as wide as it was. With `is_new`, there
    /// is nothing to glide from.
    pub fn apply(
        &mut self,
        channels: &mut [Block],
        (panning, head): (&Panning, Quat),
        is_new: bool,
        kernels: &Kernels,
    ) {
        let Vec3 { x, z, .. } = head.inverse() * self.direction * STEREO_WIDTH;
        let mut powers = [1.0; MAX_SPEAKERS];
        match panning {
            Panning::Mono => {}
            Panning::Stereo => (powers[0], powers[1]) = (1.0 - x, 1.0 + x),
            Panning::Surround(speakers) => {
                speakers.iter().for_each(|it| powers[it.channel] += x * it.x + z * it.z);
            }
        }
        for ((channel, gain), power) in channels.iter_mut().zip(&mut self.gains).zip(powers) {
            let wanted = f32::sqrt(power);
            let from = if is_new { wanted } else { *gain };
            *gain =
                if (wanted - from).abs() < 1e-4 { wanted } else { from + (wanted - from) * EASING };
            (kernels.scale)(&{ *channel }, Glide { from, to: *gain }, channel);
        }
    }
}
