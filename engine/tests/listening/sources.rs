use cuecast_engine::{Config, LOOKAHEAD_FRAMES};
use cuecast_shared::Clip;
use cuecast_shared::command::{Command, Parameter, Source, Start};

use crate::rig::*;

#[test]
fn clip_sounds_unchanged_in_both_ears_from_its_exact_frame() {
    let clip = noise(700);
    for (rendered, frame) in
        [(0, 0), (0, 77), (1, 1 + LOOKAHEAD_FRAMES), (129, 129 + LOOKAHEAD_FRAMES)]
    {
        let mut rig = Rig::new();
        rig.left(rendered as f64 / RATE);
        let voice = rig.start(Start::new(once(&clip), frame as f64 / RATE));
        let [left, right] = rig.render(0.1);
        let mut expected = vec![0.0; left.len()];
        expected[(frame - rendered) as usize..][..700].copy_from_slice(&clip);
        assert!(left == expected && right == expected, "frame {frame}");
        assert!(!rig.engine.is_active(voice));
    }
}

#[test]
fn flat_stereo_keeps_its_channels_and_placed_stereo_is_their_mean() {
    let clip = Clip::new(RATE, 2, &[0.5, -0.25]).unwrap();
    let start = Start::new(Source::Clip { clip, looped: true }, 0.0);
    let mut rig = Rig::new();
    rig.start(start.clone());
    assert_eq!(rig.render(0.01), [[0.5; 480], [-0.25; 480]]);
    let mut rig = Rig::new();
    rig.start(at([0.0, 0.0, -1.0], start));
    assert_near(rig.left(0.01)[400], 0.125 * 0.5_f32.sqrt(), 1e-6);
}

#[test]
fn surround_clip_keeps_its_speakers_or_folds_down() {
    let frame = [0.01, 0.02, 0.04, 0.08, 0.16, 0.32];
    let start =
        Start::new(Source::Clip { clip: Clip::new(RATE, 6, &frame).unwrap(), looped: true }, 0.0);
    let first_frame = |channels| {
        let mut rig = Rig::with(Config { channels, ..Config::default() });
        rig.start(start.clone());
        rig.interleaved(1.0 / RATE)
    };
    assert_eq!(first_frame(6), frame);
    assert_eq!(first_frame(10), [&frame[..], &[0.0; 4]].concat());
    let stereo = [0.01 + 0.2 * 0.5_f32.sqrt(), 0.02 + 0.36 * 0.5_f32.sqrt()];
    assert_below(worst_difference(&first_frame(2), &stereo), 1e-6);
    assert_near(first_frame(1)[0], (stereo[0] + stereo[1]) / 2.0, 1e-6);
}

#[test]
fn any_rate_and_pitch_gives_the_right_tone_and_length() {
    for (rate_hz, pitch) in [(11_025.0, 1.0), (44_100.0, 1.0), (RATE, 1.5), (768_000.0, 2.0)] {
        let clip = Clip::new(rate_hz, 1, &sine(400.0, rate_hz, rate_hz as usize / 5)).unwrap();
        let mut rig = Rig::new();
        rig.start(Start { pitch, ..Start::new(Source::Clip { clip, looped: false }, 0.0) });
        let (out, frames) = (rig.left(0.3), (0.2 * RATE) as usize / (2.0 * pitch) as usize * 2);
        let ideal = sine(400.0 * f64::from(pitch), RATE, frames - 10);
        assert_below(worst_difference(&out[10..frames - 10], &ideal[10..]), 1e-4);
        assert_eq!(peak(&out[frames + 1..]), 0.0);
    }
}

#[test]
fn loop_of_any_length_sounds_like_its_repeats_laid_end_to_end() {
    for frames in [1, 2, 3, 127, 128, 1001] {
        for pitch in [1.0, 0.37, 9.3] {
            let [repeating, laid_out] =
                [looped(&noise(frames)), once(&noise(frames).repeat(50_000 / frames))].map(
                    |source| {
                        let mut rig = Rig::new();
                        rig.start(Start { pitch, ..Start::new(source, 0.001) });
                        rig.left(0.1)
                    },
                );
            assert!(peak(&repeating) > 0.0);
            assert_below(worst_difference(&repeating, &laid_out), 1e-6);
        }
    }
}

#[test]
fn offset_skips_into_a_clip_and_wraps_round_a_loop() {
    let clip = noise(4800);
    let first_sample = |source, offset_s| {
        let mut rig = Rig::new();
        rig.start(Start { offset_s, ..Start::new(source, 0.0) });
        rig.left(0.01)[0]
    };
    assert_eq!(first_sample(once(&clip), 0.03), clip[1440]);
    assert_eq!(first_sample(looped(&clip), 7.03), clip[1440]);
    assert_eq!(first_sample(once(&clip), 7.03), 0.0);
}

#[test]
fn sine_is_pure_and_follows_a_pitch_ramp() {
    let mut rig = Rig::new();
    let voice = rig.start(tone(997.0));
    assert_below(worst_difference(&rig.left(0.2), &sine(997.0, RATE, 9600)), 1e-5);
    rig.ramp(voice, Parameter::Pitch, 2.0, 0.1);
    assert_near(amplitude(&rig.left(0.3)[6000..], 1994.0), 0.25, 1e-3);
}

#[test]
fn fades_begin_and_end_on_their_frames() {
    let mut rig = Rig::new();
    let voice = rig.start(Start { at_s: 0.01, fade_in_s: 0.01, ..level(0.5) });
    rig.send(Command::Stop { voice, at_s: 0.05, fade_s: 0.02 });
    rig.send(Command::Stop { voice, at_s: 0.06, fade_s: 5.0 });
    let out = rig.left(0.1);
    for (frame, expected) in [(480, 0.0), (720, 0.25), (960, 0.5), (2400, 0.5), (2880, 0.25)] {
        assert_near(out[frame], expected, 1e-6);
    }
    assert!(out[3359] > 0.0 && peak(&out[3360..]) == 0.0 && !rig.engine.is_active(voice));
}

#[test]
fn sudden_stop_during_a_long_fade_does_not_click() {
    let mut rig = Rig::new();
    let voice = rig.start(level(0.5));
    rig.send(Command::Stop { voice, at_s: 0.01, fade_s: 0.2 });
    let mut out = rig.left(0.1);
    rig.send(Command::Stop { voice, at_s: 0.0, fade_s: 0.0 });
    out.extend(rig.left(0.02));
    assert_below(largest_step(&out), 0.002);
    assert_eq!(out.last(), Some(&0.0));
}

#[test]
fn voice_stopped_before_its_start_never_sounds() {
    let mut rig = Rig::new();
    let voice = rig.start(Start { at_s: 0.0501, ..level(0.5) });
    rig.send(Command::Stop { voice, at_s: 0.05, fade_s: 1.0 });
    assert_eq!(peak(&rig.left(0.2)), 0.0);
    assert!(!rig.engine.is_active(voice));
}

#[test]
fn gain_ramps_in_a_straight_line_and_a_silent_voice_keeps_its_place() {
    let mut rig = Rig::new();
    let voice = rig.start(level(0.5));
    rig.ramp(voice, Parameter::Gain, 0.0, 0.1);
    assert_near(rig.left(0.2)[1200], 0.375, 1e-5);

    let (mut rig, clip) = (Rig::new(), noise(3001));
    let voice = rig.start(Start { gain: 0.0, ..Start::new(looped(&clip), 0.0) });
    assert_eq!((peak(&rig.left(0.5)), rig.engine.counters().audible), (0.0, 0));
    rig.ramp(voice, Parameter::Gain, 1.0, 0.0);
    assert_eq!(rig.left(0.1)[1000], clip[25_000 % 3001]);
}

#[test]
fn very_late_one_shot_is_dropped_and_a_late_loop_catches_up() {
    let (mut rig, clip) = (Rig::new(), noise(100_000));
    rig.left(1.0);
    rig.start(Start::new(once(&clip), 0.4));
    assert_eq!((peak(&rig.left(0.2)), rig.engine.counters().late), (0.0, 1));
    rig.start(Start::new(once(&[0.5]), 1.0));
    assert_eq!(peak(&rig.left(0.1)), 0.5);
    rig.start(Start::new(looped(&clip), 0.0));
    assert_eq!(rig.left(0.1)[1000], clip[62_400 + 1000]);
}

#[test]
fn feed_plays_like_a_clip_and_ends_when_dropped() {
    let samples = noise(20_000);
    let mut reference = Rig::new();
    let clip = Clip::new(44_100.0, 2, &samples).unwrap();
    reference.start(Start::new(Source::Clip { clip, looped: false }, 0.0));

    let mut rig = Rig::new();
    let mut feed = rig.engine.add_feed(44_100, 2, 1500).unwrap();
    let voice = rig.start(Start::new(Source::Feed(feed.id()), 0.0));
    let (mut rest, mut out) = (&samples[..], Vec::new());
    while !rest.is_empty() {
        let pushed = std::thread::scope(|scope| scope.spawn(|| feed.push(rest)).join().unwrap());
        rest = &rest[2 * pushed..];
        out.extend(rig.interleaved(0.01));
    }
    drop(feed);
    out.extend(rig.interleaved(0.1));
    let expected = reference.interleaved(out.len() as f64 / 2.0 / RATE);
    assert_below(worst_difference(&out, &expected), 1e-6);
    assert!(!rig.engine.is_active(voice) && rig.engine.counters().feed_underruns == 0);
}

#[test]
fn dry_feed_waits_and_can_pass_to_another_voice() {
    let mut rig = Rig::new();
    let mut feed = rig.engine.add_feed(48_000, 1, 100).unwrap();
    let start = Start::new(Source::Feed(feed.id()), 0.0);
    let voice = rig.start(start.clone());
    feed.push(&[0.5, f32::NAN, 0.25]);
    assert_eq!(rig.left(0.1)[..3], [0.5, 0.0, 0.25]);
    assert!(rig.engine.is_active(voice) && rig.engine.counters().feed_underruns == 1);
    rig.send(Command::Stop { voice, at_s: 0.0, fade_s: 0.0 });
    rig.left(0.1);
    feed.push(&[0.75]);
    rig.start(start);
    assert_eq!(peak(&rig.left(0.1)), 0.75);
}

#[test]
fn feed_that_runs_dry_dies_away_and_fades_back_in() {
    // The gap opens inside a chunk, and at its edge.
    for frames in [1000, 1024] {
        let mut rig = Rig::new();
        let mut feed = rig.engine.add_feed(48_000, 1, 8000).unwrap();
        rig.start(Start::new(Source::Feed(feed.id()), 0.0));
        feed.push(&vec![0.5; frames]);
        let mut out = rig.left(0.05);
        assert!(out[..frames].iter().all(|&sample| sample == 0.5));
        assert_near(out[frames + 119], 0.25, 1e-4);
        assert_eq!(peak(&out[frames + 240..]), 0.0);
        feed.push(&[-0.5; 8000]);
        out.extend(rig.left(0.05));
        assert!(out[2400 + 256 + 240..].iter().all(|&sample| sample == -0.5));
        assert_below(largest_step(&out), 0.0021);
    }
}

#[test]
fn stuttering_feed_never_clicks_even_as_it_is_dropped() {
    let (mut rig, tone) = (Rig::new(), sine(100.0, 44_100.0, 44_100));
    let mut feed = rig.engine.add_feed(44_100, 1, 1000).unwrap();
    let voice = rig.start(Start::new(Source::Feed(feed.id()), 0.0));
    let (mut rest, mut out) = (&tone[..], Vec::new());
    for turn in 1..=200 {
        rest = &rest[feed.push(&rest[..turn * 37 % 190])..];
        out.extend(rig.left(128.0 / RATE));
    }
    while rig.engine.counters().audible > 0 && feed.free_frames() < 998 {
        out.extend(rig.left(128.0 / RATE));
    }
    drop(feed);
    out.extend(rig.left(0.02));
    assert!(rig.engine.counters().feed_underruns > 20 && !rig.engine.is_active(voice));
    // The tone's own slope, and that of each of the two fades.
    assert_below(largest_step(&out), peak(&tone) * (0.0131 + 2.0 / 240.0));
    assert_below(0.5 * peak(&tone), peak(&out));
}

#[test]
fn feed_that_decays_for_ever_never_turns_denormal() {
    let mut rig = Rig::new();
    let mut feed = rig.engine.add_feed(48_000, 1, 2000).unwrap();
    feed.push(&(0..2000).map(|frame| 0.95_f32.powi(frame)).collect::<Vec<_>>());
    rig.start(Start { gain: 0.001, ..Start::new(Source::Feed(feed.id()), 0.0) });
    let out = rig.left(0.05);
    assert!(out[500] > 0.0 && !out.iter().any(|sample| sample.is_subnormal()));
}
