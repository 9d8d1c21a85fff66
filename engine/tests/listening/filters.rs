use cuecast_shared::command::{Command, Parameter, Path, Start};

use crate::rig::*;

#[test]
fn each_of_many_voices_has_its_own_butterworth_lowpass() {
    let voices =
        (1..=20_u8).map(|index| (500.0 * f32::from(index), 6000.0 - 250.0 * f32::from(index)));
    let mut rig = Rig::new();
    for (index, (hz, cutoff_hz)) in voices.clone().enumerate() {
        let lowpass_hz = (index % 7 != 0).then_some(cutoff_hz);
        rig.start(Start { gain: 0.04, lowpass_hz, ..tone(hz) });
    }
    let out = rig.left(0.2);
    let warp = |hz: f32| (std::f32::consts::PI * hz / RATE as f32).tan();
    for (index, (hz, cutoff_hz)) in voices.enumerate() {
        let loss = if index % 7 == 0 { 1.0 } else { 1.0 + (warp(hz) / warp(cutoff_hz)).powi(4) };
        assert_near(decibels(amplitude(&out[4800..], hz.into()) / 0.04 * loss.sqrt()), 0.0, 0.05);
    }
}

#[test]
fn lowpass_joins_and_leaves_a_playing_voice_without_a_click() {
    let mut rig = Rig::new();
    let voice = rig.start(tone(1000.0));
    let mut out = rig.left(0.1);
    for cutoff_hz in [500.0, 1e6] {
        rig.ramp(voice, Parameter::LowpassHz, cutoff_hz, 0.1);
        out.extend(rig.left(0.2));
    }
    assert_near(amplitude(&out[11_000..14_000], 1000.0), 0.25 / 17_f32.sqrt(), 0.002);
    assert_below(worst_difference(&out[22_000..], &sine(1000.0, RATE, 24_000)[22_000..]), 1e-4);
    assert_below(largest_step(&out), 0.06);
}

#[test]
fn filter_rings_out_after_its_clip_and_never_turns_denormal() {
    let mut rig = Rig::new();
    let short = rig.start(Start { lowpass_hz: Some(50.0), ..Start::new(once(&[0.5; 100]), 0.0) });
    let out = rig.left(0.5);
    assert_near(out.iter().sum(), 50.0, 0.05);
    assert!(!rig.engine.is_active(short));

    let click_then_silence = [&[0.5][..], &[0.0; 48_000]].concat();
    rig.start(Start { lowpass_hz: Some(200.0), ..Start::new(once(&click_then_silence), 0.5) });
    let out = rig.left(0.9);
    assert!(peak(&out) > 0.0 && !out.iter().any(|sample| sample.is_subnormal()));
}

#[test]
fn band_gains_shape_bass_middle_and_treble() {
    let gain = |band_gains, hz: f32| {
        let mut rig = Rig::new();
        let voice = rig.start(at([0.0, 0.0, -1.0], tone(hz)));
        rig.left(0.05);
        let path = Path { direction: [0.0, 0.0, -1.0], length_m: 1.0, band_gains };
        rig.send(Command::Path(voice, Some(path)));
        amplitude(&rig.left(0.5)[12_000..], hz.into()) / 0.25 / 0.5_f32.sqrt()
    };
    for band_gains in [[1.0, 0.5, 0.25], [0.3, 1.0, 0.6], [0.5; 3]] {
        for (hz, expected) in [30.0, 1000.0, 19_000.0].into_iter().zip(band_gains) {
            assert_near(decibels(gain(band_gains, hz) / expected), 0.0, 1.0);
        }
    }
}
