use cuecast_engine::Config;
use cuecast_shared::Clip;
use cuecast_shared::command::{Command, Parameter, Path, Source, Start};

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

#[test]
fn each_of_many_voices_has_its_own_butterworth_highpass() {
    let voices =
        (1..=40_u8).map(|index| (250.0 * f32::from(index), 2500.0 - 50.0 * f32::from(index)));
    let mut rig = Rig::new();
    for (index, (hz, cutoff_hz)) in voices.clone().enumerate() {
        let highpass_hz = (index % 7 != 0).then_some(cutoff_hz);
        let lowpass_hz = (index % 3 == 0).then_some(5000.0);
        rig.start(Start { gain: 0.02, highpass_hz, lowpass_hz, ..tone(hz) });
    }
    let out = rig.left(0.2);
    let warp = |hz: f32| (std::f32::consts::PI * hz / RATE as f32).tan();
    for (index, (hz, cutoff_hz)) in voices.enumerate() {
        let high = if index % 7 == 0 { 1.0 } else { 1.0 + (warp(cutoff_hz) / warp(hz)).powi(4) };
        let low = if index % 3 == 0 { 1.0 + (warp(hz) / warp(5000.0)).powi(4) } else { 1.0 };
        let gain = amplitude(&out[4800..], hz.into()) / 0.02;
        assert_near(decibels(gain * (high * low).sqrt()), 0.0, 0.05);
    }
}

#[test]
fn highpass_joins_and_leaves_a_playing_voice_without_a_click() {
    let mut rig = Rig::new();
    let voice = rig.start(tone(100.0));
    let mut out = rig.left(0.1);
    for cutoff_hz in [200.0, 0.0] {
        rig.ramp(voice, Parameter::HighpassHz, cutoff_hz, 0.1);
        out.extend(rig.left(0.3));
    }
    assert_near(amplitude(&out[14_400..19_200], 100.0), 0.25 / 17_f32.sqrt(), 0.002);
    assert_below(worst_difference(&out[26_000..], &sine(100.0, RATE, 33_600)[26_000..]), 1e-4);
    // The tone's own steps are 0.0033.
    assert_below(largest_step(&out), 0.004);
}

#[test]
fn highpass_filters_each_channel_of_a_stereo_clip() {
    let frames = sine(100.0, RATE, 4800).into_iter().zip(sine(4000.0, RATE, 4800));
    let clip = Clip::new(RATE, 2, &frames.flat_map(<[f32; 2]>::from).collect::<Vec<_>>()).unwrap();
    let mut rig = Rig::new();
    let source = Source::Clip { clip, looped: true };
    rig.start(Start { highpass_hz: Some(400.0), ..Start::new(source, 0.0) });
    let [left, right] = rig.render(0.3);
    assert_near(amplitude(&left[4800..], 100.0), 0.25 / 257_f32.sqrt(), 0.0005);
    assert_near(amplitude(&right[4800..], 4000.0), 0.25, 0.001);
}

#[test]
fn pan_moves_a_flat_voice_smoothly_at_constant_power() {
    let mut rig = Rig::new();
    let voice = rig.start(Start { pan: -1.0, ..level(0.25) });
    let [left, right] = rig.render(0.1);
    assert_near(left[4000], 0.25 * 2_f32.sqrt(), 1e-5);
    assert_eq!(peak(&right), 0.0);

    rig.ramp(voice, Parameter::Pan, 1.0, 0.1);
    let [left, right] = rig.render(0.2);
    for (left, right) in left.iter().zip(&right) {
        assert_near(left.hypot(*right), 0.25 * 2_f32.sqrt(), 1e-3);
    }
    assert_below(largest_step(&left).max(largest_step(&right)), 2e-4);
    assert_eq!(peak(&left[6000..]), 0.0);

    rig.ramp(voice, Parameter::Pan, 0.0, 0.0);
    assert_eq!(rig.render::<2>(0.1).map(|side| side[4000]), [0.25; 2]);
}

#[test]
fn pan_leaves_alone_a_placed_voice_and_a_single_speaker() {
    let placed = |pan| {
        let mut rig = Rig::new();
        let voice = rig.start(at([1.0, 0.0, -1.0], Start { pan, ..tone(440.0) }));
        rig.ramp(voice, Parameter::Pan, -pan, 0.02);
        rig.interleaved(0.05)
    };
    assert_eq!(placed(1.0), placed(0.0));

    let mut rig = Rig::with(Config { channels: 1, ..Config::default() });
    rig.start(Start { pan: 1.0, ..level(0.25) });
    assert_near(rig.interleaved(0.1)[4000], 0.25, 1e-5);
}
