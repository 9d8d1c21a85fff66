//! The low-pass, high-pass, band-pass and band-stop filters, with channels in the lanes.

use cuecast_shared::effect::{FilterShape, Settings};
use wide::f32x4;

use super::signal::{Format, MAX_CHANNELS};
use super::smooth::{Pace, Smooth};
use super::svf::{self, LANES, Svf, Tuning};
use super::{ProcessorError, Unit};
use crate::CHUNK;
use crate::kernels::{Block, Glide};

pub(super) struct Filter {
    format: Format,
    octaves: Smooth,
    damping: Smooth,
    weights: [Smooth; 3],
    sections: [Svf; MAX_CHANNELS / LANES],
}

impl Filter {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            octaves: Smooth::default(),
            damping: Smooth::default(),
            weights: Default::default(),
            sections: Default::default(),
        }
    }
}

impl Unit for Filter {
    fn set(&mut self, settings: &Settings, pace: Pace) -> Result<(), ProcessorError> {
        let Settings::Filter(filter) = settings else { return Err(ProcessorError::Kind) };
        self.octaves.aim(svf::octaves(filter.cutoff_hz, self.format), pace);
        self.damping.aim(filter.q.recip(), pace);
        let weights = match filter.shape {
            FilterShape::LowPass => svf::LOW_PASS,
            FilterShape::HighPass => svf::HIGH_PASS,
            FilterShape::BandPass => svf::BAND_PASS,
            FilterShape::BandStop => svf::BAND_STOP,
            _ => return Err(ProcessorError::Kind),
        };
        for (weight, target) in self.weights.iter_mut().zip(weights) {
            weight.aim(target, pace);
        }
        Ok(())
    }

    fn process(&mut self, channels: &mut [Block], _: &[Block]) {
        let (octaves, damping) = (self.octaves.advance(), self.damping.advance());
        let weights = self.weights.each_mut().map(Smooth::advance);
        let tuning = |end: fn(Glide) -> f32| {
            let gain = svf::integrator_gain(end(octaves), self.format);
            Tuning::new([gain; LANES], end(damping), [weights.map(end); LANES])
        };
        let (from, to) = (tuning(|glide| glide.from), tuning(|glide| glide.to));

        for (section, channels) in self.sections.iter_mut().zip(channels.chunks_mut(LANES)) {
            let mut frames = [[0.0; LANES]; CHUNK];
            for (lane, channel) in channels.iter().enumerate() {
                frames.iter_mut().zip(channel.iter()).for_each(|(to, &from)| to[lane] = from);
            }
            let mut frames = frames.map(f32x4::from);
            section.run(&mut frames, &from, &to);
            for (lane, channel) in channels.iter_mut().enumerate() {
                channel.iter_mut().zip(&frames).for_each(|(to, from)| *to = from.as_array()[lane]);
            }
        }
    }

    fn is_at_rest(&self) -> bool {
        self.sections.iter().all(Svf::is_at_rest)
    }
}
