//! The properties that the mixer and the ear rely on.

use super::*;

type Takes = fn(u32) -> Vec<f32>;

const WITH_TAKES: [(&str, Takes); 10] = [
    ("rack", rack),
    ("body_hit", body_hit),
    ("shield_hit", shield_hit),
    ("shotgun", shotgun),
    ("shotgun_first_person", shotgun_first_person),
    ("equip", equip),
    ("bounce", bounce),
    ("rifle", rifle),
    ("rifle_first_person", rifle_first_person),
    ("footstep", footstep),
];

fn one_shots() -> Vec<(&'static str, Vec<f32>)> {
    let mut sounds = vec![
        ("throw", throw()),
        ("explosion", explosion()),
        ("respawn", respawn()),
        ("round_start", round_start()),
        ("reload", reload()),
        ("death", death()),
        ("door", door()),
        ("horn", horn()),
        ("shield_break", shield_break()),
        ("shield_charge", shield_charge()),
        ("hit_marker", hit_marker()),
        ("announce", announce("B L UW _ W IH N Z")),
        ("radio", radio("N IY D _ HH EH L P")),
    ];
    for (name, make) in WITH_TAKES {
        sounds.extend([0, 1, 2, u32::MAX].map(|take| (name, make(take))));
    }
    sounds
}

fn loops() -> [(&'static str, Vec<f32>); 7] {
    [
        ("generator", generator()),
        ("engine", engine()),
        ("engine_from_inside", engine_from_inside()),
        ("shield_alarm", shield_alarm()),
        ("drums", music(Stem::Drums)),
        ("bass", music(Stem::Bass)),
        ("arpeggio", music(Stem::Arpeggio)),
    ]
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, x| x.abs().max(peak))
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn every_sound_peaks_at_minus_three_decibels_with_no_dc() {
    for (name, samples) in one_shots().into_iter().chain(loops()) {
        let peak_db = 20.0 * peak(&samples).log10();
        let mean = samples.iter().sum::<f32>() / samples.len() as f32;
        assert!((peak_db + 3.0).abs() < 0.1, "{name} peaks at {peak_db} dB");
        assert!(mean.abs() < 0.001, "{name} has a mean of {mean}");
    }
}

#[test]
fn one_shots_start_from_silence_and_have_died_away_before_their_last_fade() {
    for (name, samples) in one_shots() {
        assert!(peak(&samples[..2]) < 0.01, "{name} starts with a step");
        assert!(peak(&samples[samples.len() - 1440..]) < 0.01, "{name} is cut short");
        assert!(peak(&samples[samples.len() - 10..]) < 1e-5, "{name} ends with a step");
    }
}

#[test]
fn every_loops_seam_is_as_smooth_as_the_rest() {
    for (name, samples) in loops() {
        let (twice, seam) = (samples.repeat(2), samples.len());
        let bends: Vec<f32> = twice.windows(3).map(|w| w[0] - 2.0 * w[1] + w[2]).collect();
        let typical_bend = (dot(&bends, &bends) / bends.len() as f32).sqrt();
        assert!(peak(&bends[seam - 2..seam]) < 3.0 * typical_bend, "{name} clicks");
    }
}

#[test]
fn the_generators_seam_is_as_loud_as_the_rest() {
    let samples = generator();
    let (twice, seam) = (samples.repeat(2), samples.len());
    let around = &twice[seam - 1920..seam + 1920];
    let power = |samples: &[f32]| dot(samples, samples) / samples.len() as f32;
    assert!((0.6..1.6).contains(&(power(around) / power(&samples))));
}

#[test]
fn a_take_repeats_exactly_and_differs_from_the_next() {
    for (name, make) in WITH_TAKES {
        let (first, second) = (make(0), make(1));
        assert!(first == make(0), "{name} is not repeatable");
        let likeness = dot(&first, &second) / (dot(&first, &first) * dot(&second, &second)).sqrt();
        assert!(likeness < 0.9, "{name}'s takes correlate at {likeness}");
    }
}
