//! One player's mixer, run from a log of their commands.

use cuecast::command::Command;
use cuecast_engine::{Config, Engine, LOOKAHEAD_FRAMES, Renderer};

/// The rate of all simulated sound, which is stereo.
pub const SAMPLE_RATE_HZ: u32 = 48_000;

/// A command, and the time on its player's clock at which it was given.
pub(crate) type Timed = (f64, Command);

pub(crate) struct Speakers {
    engine: Engine,
    renderer: Renderer,
    /// The time of the first frame.
    origin_s: f64,
    now_s: f64,
}

impl Speakers {
    pub fn new(origin_s: f64) -> Self {
        let config = Config {
            sample_rate_hz: SAMPLE_RATE_HZ,
            channels: 2,
            ..Config { buses: cuecast::command::MAX_BUSES, ..Config::default() }
        };
        let (engine, renderer) = Engine::offline(config);
        Self { engine, renderer, origin_s, now_s: 0.0 }
    }

    /// Gives each command at its time, and appends the samples that are final by then.
    pub fn play(&mut self, commands: impl IntoIterator<Item = Timed>, samples: &mut Vec<f32>) {
        for (time_s, mut command) in commands {
            self.catch_up(time_s, samples);
            command.delay(-self.origin_s);
            self.engine.send(command);
        }
    }

    /// Appends the samples that no command given at `time_s` or later could change.
    pub fn catch_up(&mut self, time_s: f64, samples: &mut Vec<f32>) {
        if time_s - self.origin_s > self.now_s {
            self.now_s = time_s - self.origin_s;
            self.render_to(frames(self.now_s).saturating_sub(LOOKAHEAD_FRAMES), samples);
            self.engine.update(self.now_s);
        }
    }

    pub fn frames_rendered(&self) -> u64 {
        self.renderer.frames_rendered()
    }

    /// Appends the samples up to a frame.
    pub fn render_to(&mut self, frame: u64, samples: &mut Vec<f32>) {
        let (start, count) = (samples.len(), frame.saturating_sub(self.renderer.frames_rendered()));
        samples.resize(start + 2 * count as usize, 0.0);
        self.renderer.render(&mut samples[start..]);
    }
}

pub(crate) fn frames(seconds: f64) -> u64 {
    (seconds * f64::from(SAMPLE_RATE_HZ)).round() as u64
}
