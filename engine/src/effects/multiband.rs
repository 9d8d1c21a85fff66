//! The four-band compressor, with bands in the lanes.
//!
//! Fourth-order Linkwitz-Riley crossovers split the sound at the middle, and then each half again.
//! Each half also gets the phase shift of the other's crossover, so the four sum to an all-pass.

use std::f32::consts::SQRT_2;

use cuecast_shared::effect::Settings;
use wide::f32x4;

use super::compressor::Follower;
use super::signal::Format;
use super::smooth::{Pace, Smooth};
use super::svf::{self, ALL_PASS, HIGH_PASS, LANES, LOW_PASS, Svf, Tuning};
use super::{ProcessorError, Unit};
use crate::CHUNK;
use crate::kernels::Block;

const SECTIONS: usize = 5;

struct Channel {
    sections: [Svf; SECTIONS],
    bands: [f32x4; CHUNK],
}

pub(super) struct Multiband {
    format: Format,
    crossover_octaves: [Smooth; 3],
    followers: [Follower; LANES],
    channels: Vec<Channel>,
}

impl Multiband {
    pub fn new(format: Format) -> Self {
        let channel = |_| Channel { sections: Default::default(), bands: [f32x4::ZERO; CHUNK] };
        Self {
            format,
            crossover_octaves: Default::default(),
            followers: Default::default(),
            channels: (0..format.channels).map(channel).collect(),
        }
    }

    fn tunings(&self, octaves: [f32; 3]) -> [Tuning; SECTIONS] {
        let [low, middle, high] = octaves.map(|octaves| svf::integrator_gain(octaves, self.format));
        let butterworth = |gains, weights| Tuning::new(gains, SQRT_2, weights);
        let halves = butterworth([middle; LANES], [LOW_PASS, LOW_PASS, HIGH_PASS, HIGH_PASS]);
        let quarters =
            butterworth([low, low, high, high], [LOW_PASS, HIGH_PASS, LOW_PASS, HIGH_PASS]);
        let phase = butterworth([high, high, low, low], [ALL_PASS; LANES]);
        [halves, halves, quarters, quarters, phase]
    }
}

impl Unit for Multiband {
    fn set(&mut self, settings: &Settings, pace: Pace) -> Result<(), ProcessorError> {
        let Settings::Multiband(multiband) = settings else { return Err(ProcessorError::Kind) };
        for (octaves, hz) in self.crossover_octaves.iter_mut().zip(multiband.crossovers_hz) {
            octaves.aim(svf::octaves(hz, self.format), pace);
        }
        for (follower, band) in self.followers.iter_mut().zip(&multiband.bands) {
            follower.set(band, self.format, pace);
        }
        Ok(())
    }

    fn process(&mut self, channels: &mut [Block], _: &[Block]) {
        let octaves = self.crossover_octaves.each_mut().map(Smooth::advance);
        let from = self.tunings(octaves.map(|glide| glide.from));
        let to = self.tunings(octaves.map(|glide| glide.to));
        let mut levels = [f32x4::ZERO; CHUNK];
        for (samples, channel) in channels.iter().zip(&mut self.channels) {
            channel.bands = samples.map(f32x4::splat);
            for (index, section) in channel.sections.iter_mut().enumerate() {
                section.run(&mut channel.bands, &from[index], &to[index]);
            }
            for (level, bands) in levels.iter_mut().zip(&channel.bands) {
                *level = level.max(bands.abs());
            }
        }
        let gains: [Block; LANES] = std::array::from_fn(|band| {
            self.followers[band].follow(Block(levels.map(|level| level.as_array()[band])))
        });
        for (samples, channel) in channels.iter_mut().zip(&self.channels) {
            for frame in 0..CHUNK {
                let gains = f32x4::from(gains.each_ref().map(|gains| gains[frame]));
                samples[frame] = (channel.bands[frame] * gains).reduce_add();
            }
        }
    }

    fn is_at_rest(&self) -> bool {
        self.followers.iter().all(Follower::has_recovered)
            && self.channels.iter().flat_map(|channel| &channel.sections).all(Svf::is_at_rest)
    }
}
