//! Sounds with a pitch: the respawn, the fanfare, the generator and the shield.

use std::f32::consts::TAU;

use super::filter::Pass;
use super::signal::{Signal, ease, glide};
use super::sources::{burst, clank, noise, swish, thump, tone};
use crate::random::Random;

/// The frequency of a MIDI note.
pub fn note_hz(note: u8) -> f32 {
    440.0 * ((f32::from(note) - 69.0) / 12.0).exp2()
}

/// A rising rush that breaks into a run of glassy chimes.
pub fn respawn() -> Vec<f32> {
    let random = &mut Random::new("respawn", 0);
    let riser = tone(0.5, &[1.0, 0.4, 0.2], |t| 110.0 * (4.0 * t).exp2()).faded(0.35, 0.15);
    let mut sound = swish(random, 0.6, 500.0, 7000.0).saturated(0.4).layer(0.0, 0.3, riser);
    for (step, note) in (0_u8..).zip([69, 76, 81, 83, 85, 88, 93, 95, 97, 100]) {
        // Each chime is a detuned pair, whose beating is the shimmer.
        for detune in [0.997, 1.003] {
            let chime = tone(1.5, &[1.0, 0.15, 0.0, 0.08], |_| note_hz(note) * detune);
            let step = f32::from(step);
            sound = sound.layer(0.18 + 0.045 * step, 0.3 - 0.015 * step, chime.struck(0.006));
        }
    }
    sound.reverberant(0.9, 0.35).one_shot()
}

/// Three players on one note, each scooping up to it and brightening as they blow.
fn brass(random: &mut Random, note: u8, seconds: f32) -> Signal {
    let sawtooth: Vec<f32> = (1..=18_u8).map(|n| 1.0 / f32::from(n)).collect();
    let mut section = Signal::silence(0.0);
    for detune in [0.996, 1.0, 1.004] {
        let (scoop, vibrato_hz) = (glide(0.97, 1.0, 0.02), random.around(5.5, 0.1));
        let vibrato = |t: f32| 1.0 + 0.004 * ease(t / 0.5) * (TAU * vibrato_hz * t).sin();
        let player = tone(seconds, &sawtooth, |t| note_hz(note) * detune * scoop(t) * vibrato(t));
        section = section.layer(random.between(0.0, 0.008), 1.0, player);
    }
    let brightness = glide(9.0, 3.5, 0.35);
    section
        .swept(Pass::Low, 1.1, |t| note_hz(note) * (1.0 + brightness(t) * ease(t / 0.05)))
        .faded(0.015, seconds * 0.45)
}

/// A short brass fanfare over drums, which lands on a chord and a cymbal.
pub fn round_start() -> Vec<f32> {
    let random = &mut Random::new("round_start", 0);
    let landing_s = 0.6;
    let mut sound = Signal::silence(0.0);
    for (at_s, note, seconds) in [(0.0, 62, 0.12), (0.13, 62, 0.12), (0.26, 69, 0.3)] {
        sound = sound
            .layer(at_s, 0.6, brass(random, note, seconds))
            .layer(at_s, 0.4, brass(random, note - 12, seconds))
            .layer(at_s, 0.3, burst(random, 0.14, 2200.0))
            .layer(at_s, 0.3, thump(0.2, 190.0, 110.0));
    }
    for (note, level) in [(50, 0.35), (57, 0.3), (66, 0.3), (69, 0.3), (74, 0.55)] {
        sound = sound.layer(landing_s, level, brass(random, note, 1.0));
    }
    sound
        .layer(landing_s, 0.7, thump(0.9, 130.0, note_hz(38)))
        .layer(landing_s, 0.25, noise(random, 1.4).filtered(Pass::Band, 7000.0).struck(0.004))
        .saturated(1.2)
        .reverberant(1.0, 0.22)
        .one_shot()
}

/// A running generator, as a seamless loop: a beating hum, a piston, a fan and a faint whine.
pub fn generator() -> Vec<f32> {
    // Every rate below makes a whole number of cycles in this time.
    const PERIOD_S: f32 = 2.0;
    const STROKES: u8 = 25;
    let random = &mut Random::new("generator", 0);
    let stroke_s = PERIOD_S / f32::from(STROKES);
    let cycle = |hz: f32, t: f32| (TAU * hz * t).sin();

    let hum = tone(PERIOD_S, &[1.0, 0.8, 0.45, 0.4, 0.15, 0.2, 0.06, 0.1], |_| 50.0);
    let mut machine = Signal::silence(PERIOD_S)
        .layer(0.0, 0.6, hum)
        .layer(0.0, 0.15, tone(PERIOD_S, &[1.0, 0.5, 0.3], |_| 101.0))
        .layer(0.0, 0.02, tone(PERIOD_S, &[1.0, 0.3], |t| 1180.0 + 5.0 * cycle(1.5, t)));
    for stroke in 0..STROKES {
        let at_s = f32::from(stroke) * stroke_s;
        let chug = noise(random, stroke_s * 0.9).filtered(Pass::Low, 420.0).struck(0.012);
        machine = machine.layer(at_s, random.around(0.55, 0.2), chug).layer(
            at_s + 0.03,
            random.around(0.07, 0.4),
            clank(random, 0.04, 900.0),
        );
    }
    let fan = noise(random, PERIOD_S).map(|t, x| x * (1.0 + 0.4 * cycle(25.0, t))).twice();
    machine
        .twice()
        .layer(0.0, 0.1, fan.filtered(Pass::Band, 1100.0))
        .saturated(1.5)
        .filtered(Pass::Low, 5000.0)
        .looped(PERIOD_S)
}

/// A shield taking a hit: a short electric fizz.
pub fn shield_hit(take: u32) -> Vec<f32> {
    let random = &mut Random::new("shield_hit", take);
    let pitch = random.around(1.0, 0.15);
    let zap = tone(0.2, &[1.0, 0.5, 0.4], glide(2400.0 * pitch, 700.0 * pitch, 0.03));
    Signal::silence(0.0)
        .layer(0.0, 1.0, zap.map(|t, x| x * (TAU * 130.0 * t).cos()).struck(0.001))
        .layer(0.0, 0.6, burst(random, 0.12, 4200.0))
        .one_shot()
}

/// A shield giving out: breaking glass over a falling whine.
pub fn shield_break() -> Vec<f32> {
    let random = &mut Random::new("shield_break", 0);
    let mut sound = tone(0.7, &[1.0, 0.5, 0.3], glide(1500.0, 140.0, 0.12)).struck(0.002);
    for shard in 0..7_u8 {
        let (at_s, hz) = (0.025 * f32::from(shard), random.between(2000.0, 4500.0));
        sound = sound.layer(at_s, 0.6, clank(random, 0.25, hz));
    }
    sound.saturated(1.5).reverberant(0.4, 0.15).one_shot()
}

/// The warning that a shield is down, as a loop.
pub fn shield_alarm() -> Vec<f32> {
    const PERIOD_S: f32 = 0.4;
    let beep = tone(0.12, &[1.0, 0.0, 0.2], |_| 880.0).faded(0.01, 0.03);
    Signal::silence(PERIOD_S).layer(0.05, 1.0, beep).twice().looped(PERIOD_S)
}

/// A shield filling up.
pub fn shield_charge() -> Vec<f32> {
    tone(1.1, &[1.0, 0.5, 0.2], |t| 220.0 * (1.8 * t).exp2())
        .map(|t, x| x * (1.0 + 0.3 * (TAU * 22.0 * t).sin()))
        .faded(0.2, 0.6)
        .reverberant(0.3, 0.1)
        .one_shot()
}

/// The tick that says that a shot landed.
pub fn hit_marker() -> Vec<f32> {
    tone(0.09, &[1.0, 0.3], |_| 1760.0).struck(0.002).one_shot()
}
