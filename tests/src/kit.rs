//! Sets a scene, and reads tones out of rendered sound. Each test sound is a tone of its own
//! frequency, so the samples alone say who heard what.

use std::f64::consts::TAU;

pub use cuecast::*;
pub use cuecast_sim::{Network, Simulation};

pub const A: PlayerId = PlayerId(1);
pub const B: PlayerId = PlayerId(2);
pub const C: PlayerId = PlayerId(3);
pub const THING: EmitterId = EmitterId(100);
/// Everybody is connected and settled by this time, from which tests count.
pub const START_S: f64 = 3.0;
const RATE: f64 = 48_000.0;
/// -60 dBFS.
const AUDIBLE: f64 = 1e-3;

/// The emitter that a player owns and stands at.
pub fn body(player: PlayerId) -> EmitterId {
    EmitterId(player.0)
}

pub fn beep(hz: f32) -> Sound {
    Sound::tone(hz, 0.2)
}

/// 500 Hz for the first second, 1,000 Hz for the next and so on, so its pitch tells its position.
pub fn scale(seconds: usize) -> Sound {
    let sample = |frame: usize| {
        0.25 * (TAU * (500 * (1 + frame / 48_000)) as f64 * frame as f64 / RATE).sin() as f32
    };
    Sound::samples(48_000, 1, &(0..48_000 * seconds).map(sample).collect::<Vec<_>>())
}

pub fn bank_of<K: CueKind>(spec: CueSpec<K>) -> (Bank, Cue<K>) {
    let mut bank = Bank::new();
    let cue = bank.add("cue", spec).unwrap();
    (bank, cue)
}

/// A dedicated server at 100 ms, with a player at each of these points along X.
pub fn game(bank: &Bank, xs: &[f64]) -> Simulation {
    settle(Simulation::dedicated(Setup::new(bank), Network::rtt_ms(100.0), 1), xs)
}

pub fn game_over(network: Network, bank: &Bank, xs: &[f64]) -> Simulation {
    settle(Simulation::dedicated(Setup::new(bank), network, 1), xs)
}

/// The same, with A as the host.
pub fn hosted_game(bank: &Bank, xs: &[f64]) -> Simulation {
    settle(Simulation::host(Setup::new(bank), Network::rtt_ms(100.0), 1, A), xs)
}

pub fn settle(mut sim: Simulation, xs: &[f64]) -> Simulation {
    for (player, &x) in (1..).map(PlayerId).zip(xs) {
        if sim.server().player() != Some(player) {
            sim.join(player);
        }
        sim.stand(player, [x, 0.0, 0.0]);
    }
    sim.until(0.0);
    sim
}

pub trait Scene {
    /// Runs to a time after [`START_S`].
    fn until(&mut self, time_s: f64);
    /// Puts a player's ears and body somewhere, as the server and their own client know it.
    fn stand(&mut self, player: PlayerId, position: [f64; 3]);
    /// Runs to a time, and renders what a player has heard.
    fn tape(&mut self, player: PlayerId, until_s: f64) -> Tape;
}

impl Scene for Simulation {
    fn until(&mut self, time_s: f64) {
        self.run_for((START_S + time_s - self.now_s()).max(0.0));
    }

    fn stand(&mut self, player: PlayerId, position: [f64; 3]) {
        let place = |audio: &mut Cuecast| {
            audio.set_listeners(player, &[position.into()]);
            if audio.move_emitter(body(player), position) != Outcome::Accepted {
                audio.spawn(body(player), Emitter::at(position).owned_by(player));
            }
        };
        place(self.server());
        place(self.client(player));
    }

    fn tape(&mut self, player: PlayerId, until_s: f64) -> Tape {
        self.until(until_s);
        Tape(self.samples(player).split_off((START_S * RATE) as usize))
    }
}

#[derive(Debug, PartialEq)]
pub enum Ear {
    Left,
    Right,
}

/// One player's speakers, from [`START_S`].
pub struct Tape(pub Vec<[f32; 2]>);

impl Tape {
    fn span(&self, from_s: f64, to_s: f64) -> &[[f32; 2]] {
        &self.0[(from_s * RATE) as usize..(to_s * RATE) as usize]
    }

    /// The amplitude of a tone in each ear, over a span.
    pub fn ears(&self, hz: f64, from_s: f64, to_s: f64) -> [f64; 2] {
        let span = self.span(from_s, to_s);
        [0, 1].map(|ear| {
            let (mut real, mut imaginary) = (0.0, 0.0);
            for (index, frame) in span.iter().enumerate() {
                let window = 1.0 - (TAU * index as f64 / span.len() as f64).cos();
                let (sin, cos) = (TAU * hz * index as f64 / RATE).sin_cos();
                real += f64::from(frame[ear]) * window * cos;
                imaginary += f64::from(frame[ear]) * window * sin;
            }
            2.0 * real.hypot(imaginary) / span.len() as f64
        })
    }

    pub fn level(&self, hz: f64, from_s: f64, to_s: f64) -> f64 {
        let [left, right] = self.ears(hz, from_s, to_s);
        left.hypot(right)
    }

    /// The side that a tone is well over to, if it is on either.
    pub fn side(&self, hz: f64, from_s: f64, to_s: f64) -> Option<Ear> {
        match self.ears(hz, from_s, to_s) {
            [left, right] if left > 5.0 * right + AUDIBLE => Some(Ear::Left),
            [left, right] if right > 5.0 * left + AUDIBLE => Some(Ear::Right),
            _ => None,
        }
    }

    /// Whether a tone sounds in every twentieth of a second of a span.
    pub fn holds(&self, hz: f64, from_s: f64, to_s: f64) -> bool {
        self.slices(hz, from_s, to_s).all(|level| level > 10.0 * AUDIBLE)
    }

    /// Whether a tone sounds in no part of a span.
    pub fn lacks(&self, hz: f64, from_s: f64, to_s: f64) -> bool {
        self.slices(hz, from_s, to_s).all(|level| level < AUDIBLE)
    }

    fn slices(&self, hz: f64, from_s: f64, to_s: f64) -> impl Iterator<Item = f64> {
        let count = ((to_s - from_s) / 0.05).round() as usize;
        assert!(count > 0);
        (0..count)
            .map(move |slice| from_s + 0.05 * slice as f64)
            .map(move |at_s| self.level(hz, at_s, at_s + 0.049))
    }

    /// A tone's level about a time, as a share of its level about another.
    pub fn share(&self, hz: f64, at_s: f64, whole_at_s: f64) -> f64 {
        let level = |at_s: f64| self.level(hz, at_s - 0.01, at_s + 0.01);
        level(at_s) / level(whole_at_s)
    }

    /// How far the samples stray from any sine of this frequency, which shows up a click.
    pub fn roughness(&self, hz: f64) -> f64 {
        let turn = 2.0 * (TAU * hz / RATE).cos() as f32;
        let stray = |it: &[[f32; 2]]| (it[0][0] + it[2][0] - turn * it[1][0]).abs();
        self.0.windows(3).map(stray).fold(0.0, f32::max).into()
    }

    pub fn is_silent_from(&self, from_s: f64) -> bool {
        let rest = &self.0[(from_s * RATE) as usize..];
        assert!(!rest.is_empty());
        rest.as_flattened().iter().all(|sample| f64::from(sample.abs()) < AUDIBLE)
    }

    pub fn is_silent(&self) -> bool {
        self.is_silent_from(0.0)
    }

    /// The start and end of each stretch of sound, where 3 ms of silence parts two.
    pub fn bursts(&self) -> Vec<(f64, f64)> {
        let mut bursts: Vec<(f64, f64)> = Vec::new();
        for (index, [left, right]) in self.0.iter().enumerate() {
            let time_s = index as f64 / RATE;
            match bursts.last_mut() {
                _ if f64::from(left.hypot(*right)) < AUDIBLE => {}
                Some((_, end_s)) if time_s - *end_s < 0.003 => *end_s = time_s,
                _ => bursts.push((time_s, time_s)),
            }
        }
        bursts
    }

    /// When the only sound began. It must last `seconds`, and be no louder than one copy is.
    #[track_caller]
    pub fn once(&self, seconds: f64) -> f64 {
        let [(start_s, end_s)] = self.bursts()[..] else {
            panic!("not one sound: {:?}", self.bursts())
        };
        assert!((end_s - start_s - seconds).abs() < 0.01, "it lasted from {start_s} to {end_s}");
        assert!(
            self.0.as_flattened().iter().all(|sample| sample.abs() < 0.26),
            "two copies overlap"
        );
        start_s
    }

    /// When a [`scale`] first reached a whole second of itself, to the millisecond.
    #[track_caller]
    pub fn reaches(&self, second: u32) -> f64 {
        let (hz, end_s) = (f64::from(500 * (second + 1)), self.0.len() as f64 / RATE - 0.02);
        let times = (0..).map(|ms| f64::from(ms) / 1000.0).take_while(|&at_s| at_s < end_s);
        let mut hits = times.filter(|&at_s| {
            let level = self.level(hz, at_s, at_s + 0.01);
            level > 0.05 && level > self.level(hz - 500.0, at_s, at_s + 0.01)
        });
        hits.next().expect("it never got that far") + 0.005
    }
}

/// Asserts that a number lies in a range, and shows it if not.
#[track_caller]
pub fn within(value: f64, range: std::ops::Range<f64>) {
    assert!(range.contains(&value), "{value} is outside {range:?}");
}
