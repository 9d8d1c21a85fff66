use cuecast_shared::effect::{Delay, Filter, FilterShape, Reverb, Tap};

use super::*;

#[test]
fn taps_land_on_their_frames_and_repeat() {
    let taps = vec![
        Tap { time_s: 0.001, gain_db: -20.0, pan: -1.0, ..Default::default() },
        Tap { time_s: 0.01, gain_db: 0.0, pan: 2.0 / 3.0, ..Default::default() },
    ];
    let input = impulse(0.1);
    let output = run(
        &Effect::Delay(Delay { taps, feedback: 0.5, mix: 0.75, ..Default::default() }),
        &[&input, &input],
    );
    for (output, [first, second]) in output.iter().zip([[0.1, 0.5], [0.0, 1.0]]) {
        for (frame, &sample) in output.iter().enumerate() {
            let repeats = 0.75 * 0.5_f32.powi(frame as i32 / 480);
            let wanted = match (frame, frame % 480) {
                (0, _) => 0.25,
                (_, 48) => first * repeats,
                (_, 0) => second * repeats * 2.0,
                _ => 0.0,
            };
            assert_near(sample, wanted, 1e-6);
        }
    }
}

#[test]
fn the_latest_tap_allowed_is_on_time() {
    let taps = vec![Tap { time_s: Delay::MAX_TIME_S, ..Tap::default() }];
    let output = run_mono(
        &Effect::Delay(Delay { taps, feedback: 0.0, mix: 1.0, ..Default::default() }),
        &impulse(2.1),
    );
    assert_eq!(output.iter().position(|&sample| sample != 0.0), Some(frames(2.0)));
}

fn wet(decay_s: f32, size: f32, damping: f32) -> Reverb {
    Reverb { decay_s, size, damping, pre_delay_s: 0.0, mix: 1.0, ..Default::default() }
}

/// Twice the time that the energy still to come in a band takes to fall from -5 to -35 dB.
fn decay_s(response: &[f32], cutoff_hz: f32) -> f64 {
    let band = Effect::Filter(Filter {
        shape: FilterShape::BandPass,
        cutoff_hz,
        q: 1.4,
        ..Default::default()
    });
    let band = run_mono(&band, &run_mono(&band, response));
    let total = energy(&band);
    let reaches = |db: f64| {
        let mut left = total;
        let is_past = |&sample: &f32| {
            left -= f64::from(sample).powi(2);
            left < total * 10_f64.powf(db / 10.0)
        };
        band.iter().position(is_past).unwrap() as f64
    };
    2.0 * (reaches(-35.0) - reaches(-5.0)) / RATE_HZ
}

#[test]
fn reverb_decays_in_the_time_asked_for() {
    let rooms =
        [(0.2, 1.0, 0.5), (0.5, 0.0, 0.0), (1.5, 0.5, 0.5), (2.0, 1.0, 1.0), (6.0, 0.2, 1.0)];
    for (asked_s, size, damping) in rooms {
        let effect = Effect::Reverb(wet(asked_s, size, damping));
        let asked_s = f64::from(asked_s);
        let response = run_mono(&effect, &impulse(asked_s + 0.1));
        let middle_s = (decay_s(&response, 500.0) + decay_s(&response, 1000.0)) / 2.0;
        assert_near(middle_s, asked_s, 0.1 * asked_s);
    }
}

#[test]
fn damping_shortens_the_treble() {
    let treble_s =
        |damping| decay_s(&run_mono(&Effect::Reverb(wet(1.0, 0.5, damping)), &impulse(1.1)), 16e3);
    assert_near(treble_s(0.0), 1.0, 0.1);
    assert_near(treble_s(0.5), 0.6, 0.1);
}

#[test]
fn the_tail_is_dense_wide_level_and_after_its_pre_delay() {
    let input = impulse(1.0);
    let reverb = Reverb { pre_delay_s: 0.05, ..wet(1.0, 0.5, 0.0) };
    let output = run(&Effect::Reverb(reverb), &[&input[..]; 6]);
    let (left, right) = (&output[0], &output[1]);
    let onset = left.iter().position(|&sample| sample != 0.0).unwrap();
    assert!((frames(0.05)..frames(0.055)).contains(&onset), "{onset}");
    assert_near(10.0 * energy(left).log10(), 0.0, 1.5);
    assert_eq!(peak(&output[3]), 0.0);

    let shared: f32 = left.iter().zip(right).map(|(left, right)| left * right).sum();
    assert_near(shared, 0.0, 0.15);
    // In Gaussian noise, 32% of samples are beyond the root mean square. In sparse echoes, few are.
    let early = &left[frames(0.1)..frames(0.13)];
    let typical = (energy(early) / early.len() as f64).sqrt() as f32;
    let beyond = early.iter().filter(|sample| sample.abs() > typical).count();
    assert_near(beyond as f64 / early.len() as f64, 0.32, 0.05);
}

#[test]
fn convolution_matches_the_direct_sum() {
    let input = [noise(1, 0.35), noise(2, 0.35)];
    for length in [1, 129, 3840, 3841, 11_000] {
        let response = &noise(3, 0.5)[..2 * length];
        let effect = Effect::Convolution(convolution(RATE_HZ, 2, response));
        for (channel, output) in run(&effect, &[&input[0], &input[1]]).iter().enumerate() {
            for frame in (0..output.len()).step_by(37) {
                let taps = response[channel..].iter().step_by(2);
                let terms = taps.zip(input[channel][..=frame].iter().rev());
                let direct: f64 = terms.map(|(&tap, &sample)| f64::from(tap * sample)).sum();
                assert_near(output[frame].into(), direct, 2e-4);
            }
        }
    }
}

#[test]
fn a_response_keeps_its_timing_and_gain_at_another_rate() {
    let mut recorded = vec![0.0; 1000];
    recorded[480] = 0.5;
    let effect = Effect::Convolution(convolution(RATE_HZ, 1, &recorded));
    for rate_hz in [16_000.0, 44_100.0, 96_000.0] {
        let response = feed(&mut Processor::new(&effect, rate_hz, 1).unwrap(), &impulse(0.05));
        assert_eq!(response[(rate_hz / 100.0) as usize], peak(&response));
        assert_near(gain_at(&response, 3000.0, rate_hz), 0.5, 1e-3);
    }
}

#[test]
fn a_normalized_response_has_the_energy_of_its_gain() {
    let recorded = convolution(RATE_HZ, 1, &noise(1, 0.1));
    let effect = Convolution { normalize: true, gain_db: -10.0, ..recorded };
    assert_near(energy(&run_mono(&Effect::Convolution(effect), &impulse(0.2))), 0.1, 1e-4);
}
