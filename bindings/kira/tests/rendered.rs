//! The same game through kira and through the built-in mixer, compared by their samples.

mod rig;

use std::f32::consts::TAU;
use std::path::PathBuf;
use std::time::Duration;

use cuecast::level::{Material, Mesh, Part};
use cuecast::*;
use rig::{FRAMES, HUM, Rig, THING, bank, ears};
use tempfile::TempDir;

/// Three seconds of a solo game, whose code runs every hundredth of one.
fn render(bank: &Bank, through_kira: bool, game: impl Fn(&mut Cuecast, u64)) -> Vec<f32> {
    if through_kira {
        let mut rig = Rig::new(bank);
        (0..300).for_each(|tick| rig.tick(|audio| game(audio, tick)));
        assert_eq!(rig.mixer.dropped(), 0);
        return rig.samples;
    }
    let mut audio = rig::solo(bank, Output::Offline { rate_hz: 48_000, channels: 2 });
    let (mut renderer, mut samples) = (audio.take_renderer().unwrap(), vec![0.0; 2 * 300 * FRAMES]);
    let mut blocks = samples.chunks_mut(2 * FRAMES);
    for tick in 0..300 {
        audio.update(Duration::from_millis(10 * tick));
        game(&mut audio, tick);
        if tick > 0 {
            renderer.render(blocks.next().unwrap());
        }
    }
    samples
}

/// Each tone must be heard or not at its time, and as loud through either.
#[track_caller]
fn compare(
    bank: &Bank,
    game: impl Fn(&mut Cuecast, u64) + Copy,
    probes: &[(f32, f32, bool)],
) -> [Vec<f32>; 2] {
    let both = [true, false].map(|through_kira| render(bank, through_kira, game));
    for &(hz, at_s, is_heard) in probes {
        let [theirs, ours] = [0, 1].map(|it| ears(&both[it], hz, at_s));
        let [their_level, level] = [theirs, ours].map(|[left, right]| left.hypot(right));
        assert_eq!(level > 0.005, is_heard, "{hz} Hz at {at_s} s is {ours:?}");
        let lean = |[left, right]: [f32; 2]| {
            if is_heard { (right - left) / left.hypot(right) } else { 0.0 }
        };
        assert!(
            (their_level - level).abs() < 0.002 + 0.15 * level
                && (lean(theirs) - lean(ours)).abs() < 0.25,
            "{hz} Hz at {at_s} s: {theirs:?} against {ours:?}"
        );
    }
    both
}

fn wave(frame: usize, period: usize) -> f32 {
    0.25 * (TAU * (frame % period) as f32 / period as f32).sin()
}

/// A second of 500 Hz in one of its channels.
fn only_in(channel: usize, channels: usize) -> Vec<f32> {
    let sample = |it| if it % channels == channel { wave(it / channels, 96) } else { 0.0 };
    (0..48_000 * channels).map(sample).collect()
}

fn wav(channels: u16, samples: impl IntoIterator<Item = f32>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let (path, sample_format) = (folder.path().join("song.wav"), hound::SampleFormat::Int);
    let spec = hound::WavSpec { channels, sample_rate: 48_000, bits_per_sample: 16, sample_format };
    let mut file = hound::WavWriter::create(&path, spec).unwrap();
    samples.into_iter().for_each(|it| file.write_sample((32_767.0 * it) as i16).unwrap());
    file.finalize().unwrap();
    (folder, path)
}

/// kira decodes on a thread of its own, in real time.
fn let_kira_decode() {
    std::thread::sleep(Duration::from_millis(5));
}

fn wall(transmission: [f32; 3]) -> Level {
    let mut level = Level::new();
    let mesh = Mesh::cuboid([4.0, -99.0, -99.0], [4.2, 99.0, 99.0]).unwrap();
    let material = Material { absorption: [0.1; 3], transmission, ..Default::default() };
    level.add_part("wall", Part::new(mesh, material)).unwrap();
    level
}

/// The two must agree on every sample, to within a share of a tone's full level.
#[track_caller]
fn assert_alike([theirs, ours]: [Vec<f32>; 2], share: f32) {
    let errors =
        theirs.iter().zip(&ours[..2 * 290 * FRAMES]).map(|(one, other)| (one - other).abs());
    let (index, error) = errors.enumerate().max_by(|one, other| one.1.total_cmp(&other.1)).unwrap();
    assert!(error < 0.25 * share, "out by {error} at frame {}", index / 2);
}

#[test]
fn a_loop_follows_its_emitter_its_signal_and_its_slider_and_stops() {
    let bank = bank("signal.revs = {}
        cue.it = { kind = 'spatial', loop = true, sounds = '500', pitch_by = { signal = 'revs', points = [[0, 1], [1, 2]] } }");
    let call = || bank.spatial("it").unwrap().on(THING);
    let game = |audio: &mut Cuecast, tick| match tick {
        10 => _ = audio.play(call()),
        60 => _ = audio.teleport_emitter(THING, [-20, 0, 0]),
        100 => _ = audio.set_signal(THING, bank.signal("revs").unwrap(), 1),
        180 => _ = audio.set_volume_db(Group::Effects, 10.0),
        230 => _ = audio.stop(call()),
        _ => {}
    };
    let [kira, _] = compare(
        &bank,
        game,
        &[
            (500.0, 0.0, false),
            (500.0, 0.3, true),
            (500.0, 0.8, true),
            (1000.0, 1.6, true),
            (1000.0, 2.1, true),
            (1000.0, 2.5, false),
        ],
    );
    assert!(ears(&kira, 500.0, 0.3)[0] < 0.001 && ears(&kira, 500.0, 0.8)[1] < 0.001);
}

#[test]
fn a_graph_keeps_its_time_and_a_note_that_is_called_off_never_sounds() {
    let bank = bank(
        "cue.it = { kind = 'global', graph.sequence = ['500', { sound = '1000', delay = 0.3, pan = 1 }, { sound = '2000', delay = 0.3 }] }",
    );
    let game = |audio: &mut Cuecast, tick| match tick {
        10 => _ = audio.play(bank.global("it").unwrap()),
        160 => _ = audio.stop(bank.global("it").unwrap()),
        _ => {}
    };
    let both = compare(
        &bank,
        game,
        &[(500.0, 0.2, true), (1000.0, 0.7, false), (1000.0, 1.0, true), (2000.0, 1.8, false)],
    );
    let [theirs, ours] =
        both.map(|it| it[2 * 36_000..].iter().position(|it| it.abs() > 0.05).unwrap() / 2);
    assert!(theirs.abs_diff(ours) <= 2, "{theirs} against {ours}");
}

#[test]
fn a_wall_muffles_and_a_filter_dulls() {
    let bank = bank(
        "cue.walled = { kind = 'spatial', loop = true, sounds = '1000' }
        cue.dull = { kind = 'global', loop = true, sounds = '3000', lowpass_hz = 1500 }",
    );
    let level = wall([0.3, 0.25, 0.2]);
    let game = |audio: &mut Cuecast, tick| match tick {
        0 => {
            _ = (
                audio.play(bank.spatial("walled").unwrap().on(THING)),
                audio.play(bank.global("dull").unwrap()),
            )
        }
        100 => audio.set_level(&level).unwrap(),
        _ => {}
    };
    let [kira, _] =
        compare(&bank, game, &[(1000.0, 0.5, true), (1000.0, 2.0, true), (3000.0, 1.0, true)]);
    assert!(ears(&kira, 1000.0, 2.0)[1] < 0.3 * ears(&kira, 1000.0, 0.5)[1]);
}

#[test]
fn a_stream_plays_from_where_it_is_sought() {
    let sample = |frame: usize| wave(frame, if frame < 48_000 * 5 { 96 } else { 48 });
    let (_folder, path) = wav(1, (0..48_000 * 10).map(sample));
    let mut bank = Bank::new();
    let song = bank.add("song", CueSpec::global(Sound::stream(path))).unwrap();
    let game = |audio: &mut Cuecast, tick| {
        match tick {
            0 => _ = audio.play(song),
            100 => _ = audio.change(song, Change::Seek(6.0)),
            _ => {}
        }
        let_kira_decode();
    };
    compare(&bank, game, &[(500.0, 0.8, true), (500.0, 2.5, false), (1000.0, 2.5, true)]);
}

#[test]
fn a_short_note_keeps_its_attack_and_its_release() {
    let bank = bank(
        "cue.it = { kind = 'global', graph = { oscillator = 'sine', hz = 500, length = 0.4, envelope = { attack = 0.1, release = 0.1 } } }",
    );
    let game = |audio: &mut Cuecast, tick| {
        if tick == 10 {
            audio.play(bank.global("it").unwrap());
        }
    };
    let probes = [0.1, 0.25, 0.45, 0.8].map(|at_s| (500.0, at_s, at_s < 0.7));
    assert_alike(compare(&bank, game, &probes), 0.02);
}

#[test]
fn a_fade_in_and_a_fade_out_are_straight_and_multiply() {
    let bank = bank(HUM);
    let call = |fade_s| bank.global("hum").unwrap().everywhere().fade_s(fade_s);
    let game = |audio: &mut Cuecast, tick| match tick {
        10 => _ = audio.play(call(2.0)),
        160 => _ = audio.stop(call(1.0)),
        _ => {}
    };
    let probes = [0.55, 1.05, 1.8, 2.3, 2.7].map(|at_s| (500.0, at_s, at_s < 2.6));
    let both = compare(&bank, game, &probes);
    assert!((ears(&both[0], 500.0, 1.05)[0] - 0.125).abs() < 0.001, "half way is half as loud");
    assert_alike(both, 0.02);
}

#[test]
fn a_sound_joins_its_groups_fade_where_it_stands_and_a_fade_follows_a_jump() {
    let bank = bank(HUM);
    let world = bank.control("world").unwrap();
    let game = |audio: &mut Cuecast, tick| match tick {
        0 => _ = audio.set_control(world, 0.2, 1.0),
        10 => _ = audio.play(bank.global("hum").unwrap()),
        150 => _ = (audio.set_control(world, 0.0, 0.0), audio.set_control(world, 1.0, 1.0)),
        _ => {}
    };
    let probes = [0.1, 0.45, 1.2, 1.52, 2.0, 2.7].map(|at_s| (500.0, at_s, true));
    let [kira, _] = compare(&bank, game, &probes);
    assert!((ears(&kira, 500.0, 0.45)[0] - 0.25 * 0.6).abs() < 0.001);
    assert!((ears(&kira, 500.0, 1.95)[0] - 0.25 * 0.5).abs() < 0.002);
}

#[test]
fn a_group_follows_the_parent_that_a_later_bank_gives_it() {
    let first = bank(
        "group.g = { parent = 'effects' }
        cue.it = { kind = 'global', loop = true, sounds = '330', group = 'g' }",
    );
    let later = bank("group.g = { parent = 'music' }");
    let game = |audio: &mut Cuecast, tick| match tick {
        0 => _ = audio.play(first.global("it").unwrap()),
        60 => _ = audio.add_bank(&later),
        100 => _ = audio.set_volume_db(Group::Effects, f32::NEG_INFINITY),
        200 => _ = audio.set_volume_db(Group::Music, f32::NEG_INFINITY),
        _ => {}
    };
    let probes = [0.3, 0.55, 1.5, 2.5].map(|at_s| (330.0, at_s, at_s < 2.0));
    let both = compare(&first, game, &probes);
    let [theirs, ours] = both.each_ref().map(|it| &it[2 * 48_000..][..960]);
    assert!(theirs.iter().zip(ours).all(|(one, other)| (one - other).abs() < 0.01), "in step");
}

#[test]
fn bass_comes_through_a_wall_that_stops_the_rest() {
    let bank = bank("cue.it = { kind = 'spatial', loop = true, sounds = '60' }");
    for transmission in [[0.5, 0.05, 0.01], [0.1, 0.0012, 0.001]] {
        let game = |audio: &mut Cuecast, tick| {
            if tick == 0 {
                audio.set_level(&wall(transmission)).unwrap();
                audio.play(bank.spatial("it").unwrap().at([5, 0, 0]));
            }
        };
        compare(&bank, game, &[(60.0, 1.0, true)]);
    }
}

#[test]
fn every_channel_of_a_wide_clip_is_folded_down() {
    let layouts = [(3, 2), (4, 2), (5, 4), (6, 2), (6, 3), (6, 5), (8, 6)];
    for (channels, channel) in layouts {
        let (mut bank, samples) = (Bank::new(), only_in(channel, channels));
        let cue = CueSpec::global(Sound::samples(48_000, channels, &samples));
        let cue = bank.add("it", cue).unwrap();
        let game = |audio: &mut Cuecast, tick| _ = (tick == 0).then(|| audio.play(cue));
        let is_heard = (channels, channel) != (6, 3);
        assert_alike(compare(&bank, game, &[(500.0, 0.3, is_heard)]), 0.02);
    }
}

#[test]
fn a_placed_stereo_stream_is_mixed_to_mono() {
    let (mut bank, (_folder, path)) = (Bank::new(), wav(2, only_in(0, 2)));
    let cue = bank.add("it", CueSpec::spatial(Sound::stream(path))).unwrap();
    let game = |audio: &mut Cuecast, tick| match tick {
        0 => _ = audio.play(cue.on(THING)),
        1..80 => let_kira_decode(),
        _ => {}
    };
    compare(&bank, game, &[(500.0, 0.5, true)]);
}

#[test]
fn a_stream_that_is_too_wide_or_has_gone_is_counted() {
    for channels in [6, 2] {
        let (mut bank, (_folder, path)) = (Bank::new(), wav(channels, only_in(0, channels.into())));
        let cue = bank.add("it", CueSpec::global(Sound::stream(&path))).unwrap();
        if channels == 2 {
            std::fs::remove_file(path).unwrap();
        }
        let mut rig = Rig::new(&bank);
        rig.tick(|audio| _ = audio.play(cue));
        rig.run(5);
        assert_eq!((rig.mixer.dropped(), rig.mixer.virtual_voices()), (1, 0));
    }
}
