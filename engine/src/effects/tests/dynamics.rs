use cuecast_shared::Decibels;
use cuecast_shared::effect::{Compression, Compressor, Ducker, Limiter, Multiband};

use super::*;

/// 4:1 from -18 dB, with a hard knee.
fn hard() -> Compressor {
    let compression = Compression { knee_db: 0.0, ..Compression::default() };
    Compressor { compression, ..Compressor::default() }
}

#[test]
fn compressor_follows_its_static_curve() {
    let compression = Compression { makeup_db: 2.0, ..Compression::default() };
    let effect = Effect::Compressor(Compressor { compression, ..Compressor::default() });
    for level_db in [-40.0, -21.0, -19.0, -18.0, -16.0, -15.0, -6.0, 6.0_f32] {
        let wanted_db = match level_db + 18.0 {
            ..-3.0 => level_db,
            over @ ..3.0 => level_db - 0.75 * (over + 3.0).powi(2) / 12.0,
            over => -18.0 + over / 4.0,
        };
        let output = run_mono(&effect, &sine(1000.0, Decibels(level_db).gain(), 0.2));
        assert_near(decibels(peak(&output[frames(0.15)..])), wanted_db + 2.0, 0.05);
    }
}

#[test]
fn side_chain_drives_attack_and_release_at_their_time_constants() {
    let (input, key) = (signal(0.4, |_| 1.0), signal(0.4, |frame| f32::from(frame < frames(0.2))));
    let mut compressor = Compressor { side_chain: Some("voice".to_owned()), ..hard() };
    let mut gain_db_at = |attack_s, seconds| {
        compressor.compression.attack_s = attack_s;
        let mut processor = build(&Effect::Compressor(compressor.clone()), 1);
        decibels(run_keyed(&mut processor, &[&input], Some(&key))[0][frames(seconds)])
    };
    let left = (-1.0_f32).exp();
    assert_near(gain_db_at(0.01, 0.01), -13.5 * (1.0 - left), 0.05);
    assert_near(gain_db_at(0.0, 0.3), -13.5 * left, 0.05);
    assert_near(peak(&run_mono(&Effect::Compressor(compressor), &input)[500..]), 1.0, 0.0);
}

#[test]
fn look_ahead_turns_every_channel_down_before_the_peak() {
    let mut compressor = Compressor { lookahead_s: 0.01, ..hard() };
    compressor.compression.attack_s = 0.001;
    let mut processor = build(&Effect::Compressor(compressor), 2);
    let output = run_keyed(&mut processor, &[&signal(0.1, |_| 1.0), &signal(0.1, |_| 0.01)], None);
    assert_eq!((processor.latency_frames(), output[0][479]), (480, 0.0));
    assert_near(decibels(output[0][480]), -13.5, 0.01);
    assert_near(decibels(output[1][480]), -53.5, 0.01);
}

#[test]
fn four_bands_sum_flat() {
    let bands = [Compression { ratio: 1.0, ..Compression::default() }; 4];
    for crossovers_hz in [[120.0, 1000.0, 6000.0], [400.0, 500.0, 600.0]] {
        let response = run_mono(
            &Effect::Multiband(Multiband { crossovers_hz, bands, ..Default::default() }),
            &impulse(0.2),
        );
        for step in 0..30 {
            assert_near(gain_at(&response, 20.0 * 1.26_f64.powi(step), RATE_HZ), 1.0, 1e-3);
        }
    }
}

#[test]
fn each_band_compresses_only_its_own_range() {
    for band in 0..4 {
        let mut bands = [Compression { ratio: 1.0, ..Compression::default() }; 4];
        bands[band] = Compression { release_s: 1.0, ..hard().compression };
        let effect = Effect::Multiband(Multiband {
            crossovers_hz: [100.0, 900.0, 7000.0],
            bands,
            ..Default::default()
        });
        for hz in [30.0, 300.0, 2700.0, 19_001.0] {
            let output = run_mono(&effect, &sine(hz, 1.0, 0.3));
            let warp = |hz: f64| (TAU / 2.0 * hz / RATE_HZ).tan();
            let below = |crossover_hz| 1.0 / (1.0 + (warp(hz) / warp(crossover_hz)).powi(4) as f32);
            let [low, middle, high] = [100.0, 900.0, 7000.0].map(below);
            let shares = [low, 1.0 - low, high, 1.0 - high];
            let share = shares[band] * if band < 2 { middle } else { 1.0 - middle };
            let gain = Decibels(-0.75 * (decibels(share) + 18.0).max(0.0)).gain();
            let wanted_db = decibels(1.0 - share + share * gain);
            assert_near(decibels(peak(&output[frames(0.2)..])), wanted_db, 0.2);
        }
    }
}

#[test]
fn limiter_holds_its_ceiling_and_leaves_quiet_sound_alone() {
    let effect = Effect::Limiter(Limiter { ceiling_db: -6.0, ..Limiter::default() });
    let mut bursts = noise(1, 1.0);
    for (frame, sample) in bursts.iter_mut().enumerate() {
        *sample *= [0.1, 30.0, 0.1, 2.0][frame / 5000 % 4];
    }
    let output = run_mono(&effect, &bursts);
    assert!((0.5..=Decibels(-6.0).gain()).contains(&peak(&output)));
    assert_eq!(build(&effect, 1).latency_frames(), CHUNK);
    assert_eq!(output[CHUNK..][..4000], bursts[..4000]);
}

#[test]
fn limited_bass_is_scaled_and_not_reshaped() {
    let input = sine(30.0, 1.0, 0.5);
    let limiter = Limiter { gain_db: 12.0, ..Limiter::default() };
    let output = run_mono(&Effect::Limiter(limiter), &input);
    for frame in frames(0.1)..output.len() {
        assert_near(
            output[frame],
            input[frame - CHUNK] * Decibels(limiter.ceiling_db).gain(),
            1e-3,
        );
    }
}

#[test]
fn ducker_settles_holds_between_words_and_recovers() {
    // Words of 0.2 s, loud and quiet by turns, with 0.3 s between. The last ends at 1.7 s.
    let speech = signal(3.0, |frame| {
        let (word, within) = (frame / frames(0.5), frame % frames(0.5));
        if word < 4 && within < frames(0.2) { [0.5, 0.01][word % 2] } else { 0.0 }
    });
    let mut processor = build(&Effect::Ducker(Ducker::default()), 1);
    let gains = run_keyed(&mut processor, &[&signal(3.0, |_| 1.0)], Some(&speech)).remove(0);
    for &gain in &gains[frames(0.3)..frames(1.7)] {
        assert_near(decibels(gain), -12.0, 1e-3);
    }
    assert!(gains[frames(2.7)..].iter().all(|&gain| gain == 1.0));
    assert!(gains.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 1e-3));
}
