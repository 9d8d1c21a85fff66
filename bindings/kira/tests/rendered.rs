//! The same game through kira and through the built-in mixer, compared by their samples.

use std::convert::Infallible;
use std::f32::consts::TAU;
use std::time::Duration;

use cuecast::level::{Material, Mesh, Part};
use cuecast::*;
use kira::AudioManager;
use kira::backend::{Backend, Renderer};
use kira::track::TrackBuilder;

const FRAMES: usize = 480;
const THING: EmitterId = EmitterId(1);

struct Offline(Option<Renderer>);

impl Backend for Offline {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), 48_000))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// Three seconds of a solo game, whose code runs every hundredth of one.
fn render(bank: &Bank, through_kira: bool, game: impl Fn(&mut Cuecast, u64)) -> Vec<f32> {
    let settings = kira::AudioManagerSettings {
        capacities: Default::default(),
        main_track_builder: Default::default(),
        internal_buffer_size: 128,
        backend_settings: (),
    };
    let mut manager = AudioManager::<Offline>::new(settings).unwrap();
    let mut mixer = cuecast_kira::Mixer::new(manager.add_sub_track(TrackBuilder::new()).unwrap());
    let output = if through_kira {
        Output::Commands
    } else {
        Output::Offline { rate_hz: 48_000, channels: 2 }
    };
    let mut audio = Setup::new(bank).output(output).solo();
    let (mut own, mut samples) = (audio.take_renderer(), vec![0.0; 2 * 300 * FRAMES]);
    audio.set_listener([0, 0, 0]);
    audio.spawn(THING, Emitter::at([10, 0, 0]));
    for tick in 0..300_usize {
        let now = Duration::from_millis(10 * tick as u64);
        audio.update(now);
        game(&mut audio, tick as u64);
        mixer.update(&mut audio, now);
        let mut blocks = samples.chunks_mut(2 * FRAMES);
        match (&mut own, manager.backend_mut()) {
            (Some(own), _) => {
                tick.checked_sub(1).into_iter().for_each(|it| own.render(blocks.nth(it).unwrap()))
            }
            (None, Offline(renderer)) => {
                renderer.as_mut().unwrap().on_start_processing();
                renderer.as_mut().unwrap().process(blocks.nth(tick).unwrap(), 2);
            }
        }
    }
    assert_eq!(mixer.dropped(), 0);
    samples
}

/// A tone's amplitude in each ear, for a tenth of a second.
fn ears(samples: &[f32], hz: f32, from_s: f32) -> [f32; 2] {
    let span = &samples[2 * (from_s * 48_000.0) as usize..][..9600];
    [0, 1].map(|ear| {
        let sum = |wave: fn(f32) -> f32| -> f32 {
            (0..4800)
                .map(|it| span[2 * it + ear] * wave(TAU * (hz * it as f32 / 48_000.0).fract()))
                .sum()
        };
        sum(f32::sin).hypot(sum(f32::cos)) / 2400.0
    })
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

fn bank(cues: &str) -> Bank {
    Bank::parse("bank", format!("format = 1\n{cues}"), |hz| {
        Some(Sound::tone(hz.parse().ok()?, 0.5))
    })
    .unwrap()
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
    assert!(theirs.abs_diff(ours) <= 128 + 16, "{theirs} against {ours}");
}

#[test]
fn a_wall_muffles_and_a_filter_dulls() {
    let bank = bank(
        "cue.walled = { kind = 'spatial', loop = true, sounds = '1000' }
        cue.dull = { kind = 'global', loop = true, sounds = '3000', lowpass_hz = 1500 }",
    );
    let mut level = Level::new();
    let wall = Mesh::cuboid([4.0, -99.0, -99.0], [4.2, 99.0, 99.0]).unwrap();
    let material = Material { absorption: [0.1; 3], transmission: [0.3, 0.25, 0.2] };
    level.add_part("wall", Part::new(wall, material)).unwrap();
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
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("song.wav");
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = hound::WavWriter::create(&path, spec).unwrap();
    for frame in 0..48_000 * 10 {
        let period = if frame < 48_000 * 5 { 96 } else { 48 };
        file.write_sample((8000.0 * (TAU * (frame % period) as f32 / period as f32).sin()) as i16)
            .unwrap();
    }
    file.finalize().unwrap();
    let mut bank = Bank::new();
    let song = bank.add("song", CueSpec::global(Sound::stream(path))).unwrap();
    let game = |audio: &mut Cuecast, tick| {
        match tick {
            0 => _ = audio.play(song),
            100 => _ = audio.change(song, Change::Seek(6.0)),
            _ => {}
        }
        // kira decodes on a thread of its own, in real time.
        std::thread::sleep(Duration::from_millis(5));
    };
    compare(&bank, game, &[(500.0, 0.8, true), (500.0, 2.5, false), (1000.0, 2.5, true)]);
}
