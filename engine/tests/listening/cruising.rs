//! A voice whose only change is its place takes a faster road, which must sound the same.

use cuecast_engine::{Config, Instructions};
use cuecast_shared::Pose;
use cuecast_shared::command::{BusId, Command, Parameter, Start, VoiceId};

use crate::rig::*;

const VOICES: u16 = 300;
const CHUNK_S: f64 = 128.0 / RATE;

fn position(index: u16, chunk: u16) -> [f64; 3] {
    let (x, z) = (f64::from(index) + f64::from(chunk) / 40.0).sin_cos();
    // Some pass out of range and back.
    let radius_m = 2.0 + f64::from(index % 45) + 12.0 * (f64::from(chunk) / 30.0).sin().abs();
    [radius_m * x, 1.0, radius_m * z]
}

/// Circling voices, and everything that can interrupt them. A stop that is yet to come keeps a voice
/// on the ordinary road, and changes nothing else.
fn scene(instructions: Instructions, stops_later: bool) -> Vec<f32> {
    let config = Config { instructions, max_voices: VOICES.into(), ..Config::default() };
    let mut rig = Rig::with(config);
    rig.send(Command::BusGain { bus: BusId(1), to: 0.5, over_s: 0.0 });
    for index in 0..VOICES {
        let clip = noise(3000 + 67 * usize::from(index));
        let start = Start {
            gain: 0.02,
            pitch: if index % 3 == 0 { 1.0 } else { 0.3 + f32::from(index) / 120.0 },
            lowpass_hz: (index % 4 < 2).then_some(40.0 + 60.0 * f32::from(index)),
            bus: BusId(u16::from(index % 29 == 0)),
            ..Start::new(if index % 5 == 0 { once(&clip) } else { looped(&clip) }, 0.0)
        };
        let voice = rig.start(at(position(index, 0), start));
        if stops_later {
            rig.send(Command::Stop { voice, at_s: 100.0, fade_s: 0.0 });
        }
    }
    let mut out = Vec::new();
    for chunk in 0..200 {
        for index in (0..VOICES).filter(|index| (index + chunk) % 4 == 0) {
            let (voice, position) = (VoiceId(u64::from(index) + 1), position(index, chunk));
            rig.send(Command::Move { voice, position, teleport: index == chunk });
        }
        let voice = VoiceId(u64::from(chunk * 7 % VOICES) + 1);
        rig.send(match chunk % 6 {
            0 => Command::Ramp { voice, parameter: Parameter::Gain, to: 0.05, over_s: 0.01 },
            1 => Command::Ramp { voice, parameter: Parameter::Pitch, to: 1.1, over_s: 0.0 },
            2 => Command::Ramp { voice, parameter: Parameter::LowpassHz, to: 900.0, over_s: 0.02 },
            3 => {
                Command::Ramp { voice, parameter: Parameter::Send(BusId(1)), to: 1.0, over_s: 0.0 }
            }
            4 => Command::Ramp { voice, parameter: Parameter::HighpassHz, to: 90.0, over_s: 0.0 },
            _ => Command::Stop { voice, at_s: rig.now_s() + 0.02, fade_s: 0.01 },
        });
        match chunk {
            60 | 70 => rig.send(Command::Listener((chunk == 70).then(|| Pose::at([1, 0, 0])))),
            110 | 130 => rig.send(Command::Headphones(chunk == 110)),
            _ => {}
        }
        out.extend(rig.interleaved(CHUNK_S));
        out.push(rig.engine.counters().audible as f32);
    }
    out
}

#[test]
fn steady_voices_sound_the_same_as_those_that_are_tended() {
    let tended = scene(Instructions::Portable, true);
    assert!(peak(&tended[..256]) > 0.01 && tended[256] > 200.0);
    for instructions in Instructions::ALL {
        assert_below(worst_difference(&scene(instructions, false), &tended), 2e-6);
    }
}

#[test]
fn steady_voice_that_has_moved_away_is_the_one_to_give_way() {
    let mut rig = Rig::with(Config { max_voices: 2, ..Config::default() });
    let long = |hz| Start::new(looped(&sine(hz, RATE, 48_000)), 0.0);
    let leaving = rig.start(at([0.0, 0.0, -1.0], long(1000.0)));
    rig.start(at([0.0, 0.0, -10.0], long(2000.0)));
    rig.left(0.05);
    rig.send(Command::Move { voice: leaving, position: [0.0, 0.0, -30.0], teleport: true });
    rig.start(Start { at_s: 0.1, ..long(3000.0) });
    rig.left(0.065);
    let left = rig.left(0.05);
    assert_below(amplitude(&left, 1000.0), 1e-5);
    assert_below(0.05, amplitude(&left, 2000.0));
    assert_eq!(rig.engine.counters().stolen, 1);
}
