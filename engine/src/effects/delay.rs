//! The multi-tap delay: a line for each channel, fed back from the latest tap.

use std::f32::consts::FRAC_PI_2;

use cuecast_shared::Decibels;
use cuecast_shared::effect::{self, Settings, Tap};

use super::line::{Head, Line};
use super::signal::{Format, MAX_CHANNELS, Side, add_scaled, blend, ramp};
use super::smooth::{Pace, Smooth};
use super::{ProcessorError, Unit};
use crate::CHUNK;
use crate::kernels::Block;

#[derive(Default)]
struct Echo {
    head: Head,
    gains: [Smooth; MAX_CHANNELS],
}

pub(super) struct Delay {
    format: Format,
    lines: Vec<Line>,
    echoes: [Echo; effect::Delay::MAX_TAPS],
    repeat: Head,
    feedback: Smooth,
    mix: Smooth,
}

impl Delay {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            lines: vec![Line::new(format.frames(effect::Delay::MAX_TIME_S)); format.channels],
            echoes: Default::default(),
            repeat: Head::default(),
            feedback: Smooth::default(),
            mix: Smooth::default(),
        }
    }
}

fn gain(tap: &Tap, side: Side) -> f32 {
    let away = match side {
        Side::Left => tap.pan.max(0.0),
        Side::Right => (-tap.pan).max(0.0),
        Side::Centre | Side::Bass => 0.0,
    };
    if tap.gain_db > Tap::SILENT.gain_db {
        Decibels(tap.gain_db).gain() * ((1.0 - away) * FRAC_PI_2).sin()
    } else {
        0.0
    }
}

impl Unit for Delay {
    fn set(&mut self, settings: &Settings, pace: Pace) -> Result<(), ProcessorError> {
        let Settings::Delay { taps, feedback, mix } = settings else {
            return Err(ProcessorError::Kind);
        };
        for (echo, tap) in self.echoes.iter_mut().zip(taps) {
            // A tap that is being removed fades out where it is.
            if *tap != Tap::SILENT {
                echo.head.aim(self.format.frames(tap.time_s), pace);
            }
            for (channel, smooth) in echo.gains[..self.format.channels].iter_mut().enumerate() {
                smooth.aim(gain(tap, self.format.side(channel)), pace);
            }
        }
        // The repeat is read before its chunk is written, so it is a chunk late already.
        let latest_s = taps.iter().map(|tap| tap.time_s).fold(0.0, f32::max);
        self.repeat.aim(self.format.frames(latest_s).saturating_sub(CHUNK), pace);
        self.feedback.aim(*feedback, pace);
        self.mix.aim(*mix, pace);
        Ok(())
    }

    fn process(&mut self, channels: &mut [Block], _: &[Block]) {
        let (feedback, mix) = (ramp(self.feedback.advance()), ramp(self.mix.advance()));
        self.repeat.advance();
        self.echoes.iter_mut().for_each(|echo| echo.head.advance());
        for (index, (channel, line)) in channels.iter_mut().zip(&mut self.lines).enumerate() {
            let mut fed = *channel;
            add_scaled(&mut fed, &self.repeat.read(line), &feedback);
            line.push(&fed);

            let mut wet = Block::SILENT;
            for echo in &mut self.echoes {
                let gain = echo.gains[index].advance();
                if !gain.is_silent() {
                    add_scaled(&mut wet, &echo.head.read(line), &ramp(gain));
                }
            }
            blend(channel, &wet, &mix);
        }
    }

    fn is_at_rest(&self) -> bool {
        self.lines.iter().all(Line::is_silent)
    }
}
