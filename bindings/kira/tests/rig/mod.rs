//! A solo game that plays through kira into memory.

#![allow(dead_code, reason = "each test program uses a part")]

use std::convert::Infallible;
use std::f32::consts::TAU;
use std::time::Duration;

use cuecast::*;
use cuecast_kira::Mixer;
use kira::backend::{Backend, Renderer};
use kira::track::TrackBuilder;
use kira::{AudioManager, AudioManagerSettings};

/// The frames in a tick, which is a hundredth of a second.
pub const FRAMES: usize = 480;
pub const THING: EmitterId = EmitterId(1);
pub const HUM: &str = "cue.hum = { kind = 'global', loop = true, sounds = '500' }\n";

struct Offline(Option<Renderer>);

impl Backend for Offline {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), 48_000))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

pub struct Rig {
    pub audio: Cuecast,
    pub mixer: Mixer,
    pub now: Duration,
    /// All that has been rendered, in stereo.
    pub samples: Vec<f32>,
    manager: AudioManager<Offline>,
}

impl Rig {
    pub fn new(bank: &Bank) -> Self {
        let settings = AudioManagerSettings {
            capacities: Default::default(),
            main_track_builder: Default::default(),
            internal_buffer_size: 128,
            backend_settings: (),
        };
        let mut manager = AudioManager::<Offline>::new(settings).unwrap();
        let mixer = Mixer::new(manager.add_sub_track(TrackBuilder::new()).unwrap()).unwrap();
        let audio = solo(bank, Output::Commands);
        Self { audio, mixer, now: Duration::ZERO, samples: Vec::new(), manager }
    }

    /// One frame of the game.
    pub fn update(&mut self, game: impl FnOnce(&mut Cuecast)) {
        self.audio.update(self.now);
        game(&mut self.audio);
        while let Some(command) = self.audio.poll_command() {
            self.mixer.handle(command);
        }
        self.mixer.update(self.now);
    }

    /// One callback of the device.
    pub fn render(&mut self, frames: usize) {
        let (renderer, from) = (self.manager.backend_mut().0.as_mut().unwrap(), self.samples.len());
        self.samples.resize(from + 2 * frames, 0.0);
        renderer.on_start_processing();
        renderer.process(&mut self.samples[from..], 2);
    }

    /// One of each, in step.
    pub fn tick(&mut self, game: impl FnOnce(&mut Cuecast)) {
        self.update(game);
        self.render(FRAMES);
        self.now += Duration::from_millis(10);
    }

    pub fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.tick(|_| {}));
    }

    /// A tone's amplitude in the louder ear, once things have settled.
    pub fn level(&mut self, hz: f32) -> f32 {
        self.run(20);
        let [left, right] = ears(&self.samples[self.samples.len() - 9600..], hz, 0.0);
        left.max(right)
    }
}

pub fn solo(bank: &Bank, output: Output) -> Cuecast {
    let mut audio = Setup::new(bank).output(output).solo();
    audio.set_listener([0, 0, 0]);
    audio.spawn(THING, Emitter::at([10, 0, 0]));
    audio
}

/// A tone's amplitude in each ear, for a tenth of a second.
pub fn ears(samples: &[f32], hz: f32, from_s: f32) -> [f32; 2] {
    let span = &samples[2 * (from_s * 48_000.0) as usize..][..9600];
    [0, 1].map(|ear| {
        let sum = |wave: fn(f32) -> f32| -> f32 {
            (0..4800)
                .map(|it| span[2 * it + ear] * wave(TAU * (hz * it as f32 / 48_000.0).fract()))
                .sum()
        };
        sum(f32::sin).hypot(sum(f32::cos)) / 2400.0
    })
}

pub fn bank(cues: &str) -> Bank {
    Bank::parse("bank", format!("format = 1\n{cues}"), |hz| {
        Some(Sound::tone(hz.parse().ok()?, 0.5))
    })
    .unwrap()
}
