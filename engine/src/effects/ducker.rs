//! The ducker. It asks only whether the other group sounds, so it does not follow syllables.

use cuecast_shared::Decibels;
use cuecast_shared::effect::{Ducking, Settings};

use super::signal::{Format, peak, ramp, scale};
use super::smooth::{Pace, Smooth};
use super::{ProcessorError, Unit};
use crate::kernels::{Block, Glide};

pub(super) struct Ducker {
    chunk_s: f32,
    ducking: Ducking,
    depth_db: Smooth,
    hold_left_s: f32,
    /// From 0, untouched, to 1, all the way down.
    progress: f32,
    gain: f32,
}

impl Ducker {
    pub fn new(format: Format) -> Self {
        Self {
            chunk_s: format.chunk_s(),
            ducking: Ducking::default(),
            depth_db: Smooth::default(),
            hold_left_s: 0.0,
            progress: 0.0,
            gain: 1.0,
        }
    }
}

impl Unit for Ducker {
    fn set(&mut self, settings: &Settings, pace: Pace) -> Result<(), ProcessorError> {
        let Settings::Ducker(ducking) = settings else { return Err(ProcessorError::Kind) };
        self.ducking = *ducking;
        self.depth_db.aim(ducking.db, pace);
        Ok(())
    }

    fn process(&mut self, channels: &mut [Block], side_chain: &[Block]) {
        let Ducking { threshold_db, attack_s, hold_s, release_s, .. } = self.ducking;
        let sounds = peak(side_chain) > Decibels(threshold_db).gain();
        self.hold_left_s = if sounds { hold_s } else { (self.hold_left_s - self.chunk_s).max(0.0) };
        let travel_s = if sounds || self.hold_left_s > 0.0 { attack_s } else { -release_s };
        self.progress = (self.progress + self.chunk_s / travel_s).clamp(0.0, 1.0);

        // Easing both ends makes it sound like a hand on a fader.
        let eased = self.progress * self.progress * (3.0 - 2.0 * self.progress);
        let to = Decibels(self.depth_db.advance().to * eased).gain();
        let gains = ramp(Glide { from: std::mem::replace(&mut self.gain, to), to });
        channels.iter_mut().for_each(|channel| scale(channel, &gains));
    }

    fn is_at_rest(&self) -> bool {
        self.progress == 0.0
    }
}
