//! Sound design in the bank: signals, graphs, and the systems that are made of them.

mod agreement;
mod ambience;
mod examples;
mod graphs;
mod mistakes;
mod music;
mod reload;
mod signals;
mod speech;
mod weapons;

use crate::kit::*;

/// The level of one tone at full volume, flat or placed.
const FULL: f64 = 0.25;

/// The sound `500` is a fifth of a second at 500 Hz, `500x2` is two seconds, and `scale` is four
/// seconds of a [`scale`]. Placed sounds are at full volume within 40 m.
fn read(text: &str) -> Result<Bank, Error> {
    let even = "attenuation.default = { rolloff = 'linear', min_distance = 40, max_distance = 44 }";
    Bank::parse("bank.toml", format!("format = 1\n{even}\n{text}"), |name| {
        let (hz, seconds) = name.split_once('x').unwrap_or((name, "0.2"));
        let tone = || Some(Sound::tone(hz.parse().ok()?, seconds.parse().ok()?));
        if name == "scale" { Some(scale(4)) } else { tone() }
    })
}

fn bank(text: &str) -> Bank {
    read(text).unwrap_or_else(|error| panic!("{error}"))
}

/// A game with [`THING`] at the origin, and a player at each of these points along X.
fn scene(bank: &Bank, xs: &[f64]) -> Simulation {
    let mut sim = game(bank, xs);
    sim.server().spawn(THING, Emitter::at([0, 0, 0]));
    sim
}

/// Which of some tones is loudest over a span, if any is there.
fn loudest(tape: &Tape, tones: &[u32], from_s: f64, to_s: f64) -> Option<u32> {
    let levels = tones.iter().map(|&hz| (tape.level(hz.into(), from_s, to_s), hz));
    levels.filter(|&(level, _)| level > 0.01).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

/// The same for each stretch of sound.
fn tune(tape: &Tape, tones: &[u32]) -> Vec<u32> {
    let each = tape.bursts().into_iter();
    each.map(|(from_s, to_s)| loudest(tape, tones, from_s, to_s).unwrap_or(0)).collect()
}

/// When a tone is first heard after a time, to about two milliseconds.
#[track_caller]
fn onset(tape: &Tape, hz: f64, after_s: f64) -> f64 {
    let end_s = tape.0.len() as f64 / 48_000.0 - 0.04;
    let times = (0..).map(|ms| after_s + f64::from(ms) / 1000.0).take_while(|&it| it < end_s);
    let level = |at_s: f64| tape.level(hz, at_s, at_s + 0.008);
    let mut hits = times.filter(|&it| level(it) > 0.03 && level(it) > level(it + 0.03) / 2.0);
    hits.next().unwrap_or_else(|| panic!("{hz} Hz never starts")) + 0.004
}

fn texts(audio: &Cuecast) -> Vec<String> {
    audio.subtitles().into_iter().map(|it| it.text).collect()
}
