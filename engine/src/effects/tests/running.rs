//! What every effect promises while it runs.

use cuecast_shared::effect::{
    Compression, Compressor, Delay, Ducker, Ducking, Filter, FilterShape, Limiter, Multiband,
    Reverb, Settings, Tap,
};

use super::*;
use crate::effects::ProcessorError;

/// Each kind of effect, before and after a change to everything that can change.
fn changes() -> [[Effect; 2]; 8] {
    let tap = |time_s, pan| Tap { time_s, gain_db: -3.0, pan, ..Default::default() };
    let compression = Compression {
        threshold_db: -40.0,
        ratio: 10.0,
        knee_db: 0.0,
        attack_s: 0.002,
        release_s: 0.2,
        makeup_db: 6.0,
        ..Default::default()
    };
    let recorded = Convolution { normalize: true, ..convolution(RATE_HZ, 1, &noise(1, 0.1)) };
    let ducking = Ducking { db: -3.0, ..Ducking::default() };
    [
        [
            Filter::default(),
            Filter { shape: FilterShape::HighPass, cutoff_hz: 150.0, q: 2.0, ..Default::default() },
        ]
        .map(Effect::Filter),
        [
            Delay {
                taps: vec![tap(0.013, 0.0), tap(0.021, 1.0)],
                feedback: 0.2,
                mix: 0.5,
                ..Default::default()
            },
            Delay { taps: vec![tap(0.037, -1.0)], feedback: 0.5, mix: 0.9, ..Default::default() },
        ]
        .map(Effect::Delay),
        [
            Reverb { decay_s: 0.4, ..Reverb::default() },
            Reverb {
                decay_s: 0.2,
                size: 0.1,
                damping: 0.9,
                pre_delay_s: 0.043,
                mix: 0.8,
                ..Default::default()
            },
        ]
        .map(Effect::Reverb),
        [recorded.clone(), Convolution { gain_db: -9.0, mix: 0.4, ..recorded }]
            .map(Effect::Convolution),
        [Compression::default(), compression].map(|compression| {
            Effect::Compressor(Compressor {
                compression,
                lookahead_s: 0.005,
                side_chain: None,
                ..Default::default()
            })
        }),
        [
            Multiband::default(),
            Multiband {
                crossovers_hz: [300.0, 600.0, 2000.0],
                bands: [compression; 4],
                ..Default::default()
            },
        ]
        .map(Effect::Multiband),
        [
            Limiter::default(),
            Limiter { gain_db: 6.0, ceiling_db: -12.0, release_s: 0.3, ..Default::default() },
        ]
        .map(Effect::Limiter),
        [Ducker::default(), Ducker { ducking, ..Ducker::default() }].map(Effect::Ducker),
    ]
}

#[test]
fn changes_arrive_without_a_click() {
    let input = sine(110.0, 0.5, 1.6);
    let treble =
        Filter { shape: FilterShape::HighPass, cutoff_hz: 4000.0, q: 0.707, ..Default::default() };
    for [before, after] in changes() {
        let mut processor = build(&before, 1);
        let mut output = Vec::new();
        for (chunk, input) in input.chunks(CHUNK).enumerate() {
            // The second and third changes interrupt the one before.
            match chunk {
                250 | 255 => processor.set(after.settings()).unwrap(),
                253 => processor.set(before.settings()).unwrap(),
                _ => {}
            }
            output.append(&mut run_keyed(&mut processor, &[input], Some(input))[0]);
        }
        let clicks = run_mono(&Effect::Filter(treble), &run_mono(&Effect::Filter(treble), &output));
        let click_db = decibels(peak(&clicks[249 * CHUNK..]));
        assert!(click_db < -60.0, "{click_db} dB from {after:?}");

        let wanted = run_keyed(&mut build(&after, 1), &[&input], Some(&input)).remove(0);
        for frame in frames(1.55)..input.len() {
            assert_near(output[frame], wanted[frame], 2e-3);
        }
    }
}

#[test]
fn an_idle_effect_takes_changes_at_once() {
    let input = noise(1, 0.1);
    for [before, after] in changes() {
        let mut processor = build(&before, 1);
        processor.set(after.settings()).unwrap();
        assert!(feed(&mut processor, &input) == run_mono(&after, &input), "{after:?}");
    }
}

#[test]
fn tails_are_heard_out_and_never_turn_denormal() {
    for [effect, _] in changes() {
        let (mut processor, input) = (build(&effect, 1), noise(1, 0.05));
        run_keyed(&mut processor, &[&input], Some(&input));
        assert!(!processor.is_idle());
        let mut output = Vec::new();
        for _ in 0..frames(3.5) / CHUNK {
            let was_idle = processor.is_idle();
            output = feed(&mut processor, &[0.0; CHUNK]);
            assert!(!was_idle || peak(&output) < 1e-5, "{effect:?}");
            assert!(!output.iter().any(|sample| sample.is_subnormal()), "{effect:?}");
        }
        assert!(processor.is_idle() && peak(&output) == 0.0, "{effect:?}");
    }
}

#[test]
fn samples_that_are_not_finite_count_as_silence() {
    let (mut clean, mut dirty) = (noise(1, 0.1), noise(1, 0.1));
    clean[200..204].copy_from_slice(&[0.0, 0.0, 0.0, f32::MAX]);
    dirty[200..204].copy_from_slice(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX]);
    for [effect, _] in changes() {
        let run =
            |input: &[f32]| run_keyed(&mut build(&effect, 1), &[input], Some(input)).remove(0);
        assert!(run(&dirty) == run(&clean) && peak(&run(&dirty)).is_finite(), "{effect:?}");
    }
}

#[test]
fn every_effect_runs_at_the_extremes_of_format() {
    let input = noise(1, 0.02);
    let largest = Reverb { size: 1.0, pre_delay_s: Reverb::MAX_PRE_DELAY_S, ..Reverb::default() };
    for effect in changes().into_iter().flatten().chain([Effect::Reverb(largest)]) {
        for (rate_hz, channels) in [(1000.0, 8), (44_100.0, 5), (768_000.0, 1)] {
            let mut processor = Processor::new(&effect, rate_hz, channels).unwrap();
            let output = run_keyed(&mut processor, &vec![&input[..]; channels], None);
            assert!(peak(&output.concat()) < 10.0, "{effect:?} at {rate_hz} Hz");
        }
    }
}

#[test]
fn nonsense_is_refused_and_changes_nothing() {
    let effect = Effect::Filter(Filter::default());
    let mut processor = build(&effect, 1);
    let invalid = Settings::Filter(Filter { q: f32::NAN, ..Filter::default() });
    assert!(matches!(processor.set(invalid), Err(ProcessorError::Invalid(_))));
    assert_eq!(processor.set(Settings::Reverb(Reverb::default())), Err(ProcessorError::Kind));
    assert_eq!(feed(&mut processor, &impulse(0.01)), run_mono(&effect, &impulse(0.01)));

    assert_eq!(Processor::new(&effect, RATE_HZ, 9).err(), Some(ProcessorError::Format));
    let mut unloaded = convolution(RATE_HZ, 1, &[1.0]);
    unloaded.response.clip = None;
    let refusal = Processor::new(&Effect::Convolution(unloaded), RATE_HZ, 1).err();
    assert_eq!(refusal, Some(ProcessorError::NotLoaded));
}
