use std::f64::consts::PI;

use cuecast_shared::effect::{Filter, FilterShape, Settings};

use super::*;

#[test]
fn each_shape_matches_its_analogue_prototype() {
    use FilterShape::*;
    for shape in [LowPass, HighPass, BandPass, BandStop] {
        for (cutoff_hz, q) in [(60.0, 0.5), (1000.0, 0.707), (15_000.0, 8.0)] {
            let response = run_mono(
                &Effect::Filter(Filter { shape, cutoff_hz, q, ..Default::default() }),
                &impulse(0.2),
            );
            for hz in [30.0, 60.0, 500.0, 1000.0, 4000.0, 15_000.0, 20_000.0] {
                let warp = |hz: f64| (PI * hz / RATE_HZ).tan();
                let ratio = warp(hz) / warp(cutoff_hz.into());
                let (real, imaginary) = (1.0 - ratio * ratio, ratio / f64::from(q));
                let above = match shape {
                    LowPass => 1.0,
                    HighPass => ratio * ratio,
                    BandPass => imaginary,
                    BandStop => real.abs(),
                    _ => unreachable!(),
                };
                assert_near(gain_at(&response, hz, RATE_HZ), above / real.hypot(imaginary), 2e-3);
            }
        }
    }
}

#[test]
fn every_channel_is_filtered_alone() {
    let effect = Effect::Filter(Filter::default());
    let input: Vec<Vec<f32>> = (0..7).map(|seed| noise(seed, 0.02)).collect();
    let together = run(&effect, &input.iter().map(Vec::as_slice).collect::<Vec<_>>());
    for (input, output) in input.iter().zip(together) {
        assert_eq!(output, run_mono(&effect, input));
    }
}

#[test]
fn wild_sweeps_of_a_resonant_filter_stay_bounded() {
    let filter = Filter { q: 40.0, ..Filter::default() };
    let mut processor = build(&Effect::Filter(filter), 1);
    for (index, input) in noise(1, 1.0).chunks(4 * CHUNK).enumerate() {
        let cutoff_hz = [10.0, 96_000.0][index / 3 % 2];
        processor.set(Settings::Filter(Filter { cutoff_hz, ..filter })).unwrap();
        assert!(peak(&feed(&mut processor, input)) < 40.0);
    }
}
