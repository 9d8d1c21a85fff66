//! Gains that move in straight lines of amplitude, where kira's own are straight in decibels.

use kira::Frame;
use kira::command::{CommandReader, CommandWriter, command_writer_and_reader};
use kira::effect::{Effect, EffectBuilder};
use kira::info::Info;

use crate::clock::Rendered;

/// The shortest change that does not click.
pub const DECLICK_S: f32 = 0.005;

/// A straight line between two times, and level beyond both.
#[derive(Clone, Copy)]
struct Line {
    from: f32,
    to: f32,
    start_s: f64,
    end_s: f64,
}

impl Line {
    fn new(from: f32, to: f32, start_s: f64, over_s: f32) -> Self {
        Self { from, to, start_s, end_s: start_s + f64::from(over_s.max(DECLICK_S)) }
    }

    fn steady(gain: f32) -> Self {
        Self { from: gain, to: gain, start_s: f64::MIN, end_s: f64::MIN }
    }

    fn at(&self, time_s: f64) -> f32 {
        if time_s >= self.end_s {
            return self.to;
        }
        let share = ((time_s - self.start_s) / (self.end_s - self.start_s)).max(0.0);
        self.from + (self.to - self.from) * share as f32
    }
}

/// A gain, a fade in and a fade out, which multiply. It is a function of time alone, so a track
/// that is made during a fade joins it where it stands.
#[derive(Clone, Copy)]
pub struct Level {
    /// The gain until this ends, so that "go silent, then fade in" does both.
    jump: Line,
    gain: Line,
    rise: Line,
    fall: Option<Line>,
}

impl Default for Level {
    fn default() -> Self {
        let whole = Line::steady(1.0);
        Self { jump: whole, gain: whole, rise: whole, fall: None }
    }
}

impl Level {
    /// Sets the gain outright, for when nothing is sounding that could click.
    pub fn set(&mut self, gain: f32) {
        (self.jump, self.gain) = (Line::steady(gain), Line::steady(gain));
    }

    pub fn ramp(&mut self, to: f32, now_s: f64, over_s: f32) {
        let jump_left_s = (self.jump.end_s - now_s) as f32;
        if over_s > DECLICK_S && jump_left_s > 0.0 {
            self.gain = Line::new(self.jump.to, to, self.jump.end_s, over_s - jump_left_s);
        } else {
            self.gain = Line::new(self.gain_at(now_s), to, now_s, over_s);
            self.jump = if over_s > DECLICK_S { Line::steady(to) } else { self.gain };
        }
    }

    pub fn rise(&mut self, at_s: f64, over_s: f32) {
        self.rise = Line::new(0.0, 1.0, at_s, over_s);
    }

    /// Of two falls, the one that brings silence sooner wins.
    pub fn fall(&mut self, at_s: f64, now_s: f64, over_s: f32) {
        let new = Line::new(1.0, 0.0, at_s.max(now_s), over_s);
        self.fall = Some(match self.fall {
            Some(old) if old.end_s <= new.end_s => old,
            Some(old) if old.start_s < new.start_s => {
                let start_s = old.start_s.max(now_s);
                Line { from: old.at(start_s), start_s, ..new }
            }
            _ => new,
        });
    }

    pub fn has_fallen(&self, now_s: f64) -> bool {
        self.fall.is_some_and(|fall| fall.end_s <= now_s)
    }

    /// The most that it will be from now on.
    pub fn peak(&self, now_s: f64) -> f32 {
        self.gain_at(now_s).max(self.gain.to) * self.fall_at(now_s)
    }

    fn at(&self, time_s: f64) -> f32 {
        self.gain_at(time_s) * self.rise.at(time_s) * self.fall_at(time_s)
    }

    fn gain_at(&self, time_s: f64) -> f32 {
        if time_s < self.jump.end_s { self.jump.at(time_s) } else { self.gain.at(time_s) }
    }

    fn fall_at(&self, time_s: f64) -> f32 {
        self.fall.map_or(1.0, |fall| fall.at(time_s))
    }
}

/// An effect that applies a level, and whose handle replaces it.
pub struct FaderBuilder(pub Level, pub Rendered);

impl EffectBuilder for FaderBuilder {
    type Handle = CommandWriter<Level>;

    fn build(self) -> (Box<dyn Effect>, Self::Handle) {
        let (Self(level, rendered), (writer, news)) = (self, command_writer_and_reader());
        (Box::new(Fader { level, rendered, news }), writer)
    }
}

struct Fader {
    level: Level,
    rendered: Rendered,
    news: CommandReader<Level>,
}

impl Effect for Fader {
    fn process(&mut self, frames: &mut [Frame], dt: f64, _: &Info) {
        // A new level may have missed its first callback, so it comes in over a block.
        let old = self.news.read().map(|new| std::mem::replace(&mut self.level, new));
        let (start_s, count) = (self.rendered.seconds(), frames.len() as f32);
        for (index, frame) in frames.iter_mut().enumerate() {
            let time_s = start_s + dt * index as f64;
            let (gain, old_share) = (self.level.at(time_s), 1.0 - index as f32 / count);
            *frame *= old.as_ref().map_or(gain, |old| gain + (old.at(time_s) - gain) * old_share);
        }
    }
}
