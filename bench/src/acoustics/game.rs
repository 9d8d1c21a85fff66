//! A solo game in which the listener and every source run laps through the town's doorways.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cuecast::level::Route;
use cuecast::{
    Bank, CueSpec, Cuecast, Emitter, EmitterId, Level, Output, Renderer, Rolloff, Setup, Sound,
    Trigger,
};
use cuecast_shared::hash::{combine, unit};

use super::town::{CELL_M, CELLS, DOOR};
use crate::measure::thread_time_ns;

pub const SOURCES: u64 = 256;
/// Six seconds, after which everything is back where it began. That is a run of 5.2 m/s.
pub const UPDATES_A_LAP: usize = 360;
const UPDATE_HZ: usize = 60;
const RATE_HZ: usize = 48_000;
/// Every source is in range, wherever it is in the town.
const RANGE_M: f32 = 150.0;

pub struct Game {
    audio: Cuecast,
    renderer: Renderer,
    updates: usize,
}

impl Game {
    /// With no count of rays, it has the default.
    pub fn new(level: Option<&Level>, rays: Option<usize>) -> Result<Self> {
        let (mut bank, sound) = (Bank::new(), Sound::tone(500.0, 1.0));
        let spec = CueSpec::spatial(sound).attenuation(Rolloff::Inverse, 2.0, RANGE_M);
        let spec = spec.trigger(Trigger::Each).looped();
        let cues = (0..SOURCES).map(|source| bank.add(&source.to_string(), spec.clone()));
        let cues: Vec<_> = cues.collect::<Result<_, _>>()?;
        let setup =
            Setup::new(&bank).output(Output::Offline { rate_hz: RATE_HZ as u32, channels: 2 });
        let mut audio = rays.into_iter().fold(setup, Setup::rays_per_update).solo();
        level.map(|level| audio.set_level(level)).transpose()?;
        audio.set_listener(listener_at(0.0));
        audio.update(Duration::ZERO);
        for (source, cue) in (0..).zip(cues) {
            audio.spawn(EmitterId(source), Emitter::at(source_at(source, 0.0)));
            audio.play(cue.on(EmitterId(source)));
        }
        let renderer = audio.take_renderer().context("an offline output has a renderer")?;
        Ok(Self { audio, renderer, updates: 0 })
    }

    /// All that the game's thread does for audio in a frame. Gives its CPU time in milliseconds.
    pub fn update(&mut self) -> f64 {
        self.updates += 1;
        let turn = TAU * self.updates as f64 / UPDATES_A_LAP as f64;
        let places: Vec<_> = (0..SOURCES).map(|source| source_at(source, turn)).collect();
        let start_ns = thread_time_ns();
        self.audio.set_listener(listener_at(turn));
        for (id, place) in (0..).map(EmitterId).zip(places) {
            self.audio.move_emitter(id, place);
        }
        if self.audio.opening(DOOR).is_some() {
            self.audio.open_portal(DOOR, (0.5 + 0.5 * (3.0 * turn).cos()) as f32);
        }
        self.audio.update(Duration::from_secs_f64(self.updates as f64 / UPDATE_HZ as f64));
        let spent_ns = thread_time_ns() - start_ns;
        self.renderer.render(&mut [0.0; 2 * RATE_HZ / UPDATE_HZ]);
        spent_ns as f64 / 1e6
    }

    /// What the level does to the middle band of each source, in decibels.
    pub fn losses_db(&self) -> Vec<f64> {
        let routes: HashMap<_, _> = self.audio.routes().collect();
        let loss_db = |source: u64| Some(-f64::from(routes.get(&*source.to_string())?.bands_db[1]));
        (0..SOURCES).map(|source| loss_db(source).unwrap_or(0.0)).collect()
    }

    /// Checks that every source is playing, and that the town is in the way of most.
    pub fn verify(&self) -> Result<()> {
        let playing = self.audio.mixer_counters().playing as usize;
        let is_hindered = |route: &Route| route.bands_db[1] < -3.0 || route.points.len() > 2;
        let hindered = self.audio.routes().filter(|(_, route)| is_hindered(route)).count();
        ensure!(playing == SOURCES as usize, "{playing} sources are playing");
        ensure!(2 * hindered > playing, "only {hindered} sources are muffled or come round");
        Ok(())
    }
}

/// Round a corner where four cells meet, through the four doorways between them.
fn lap(corner: [u64; 2], turn: f64, height_m: f64) -> [f64; 3] {
    let ([x, z], (sin, cos)) = (corner.map(|it| it as f64), turn.sin_cos());
    [(x + cos / 2.0) * CELL_M, height_m, (z + sin / 2.0) * CELL_M]
}

fn listener_at(turn: f64) -> [f64; 3] {
    lap([CELLS / 2; 2], turn, 1.7)
}

fn source_at(source: u64, turn: f64) -> [f64; 3] {
    let roll = |question| unit(combine(source, question));
    let corner = [0, 1].map(|axis| 1 + ((CELLS - 1) as f64 * roll(axis)) as u64);
    lap(corner, TAU * roll(2) + if roll(3) < 0.5 { turn } else { -turn }, 0.1 + 1.6 * roll(4))
}
