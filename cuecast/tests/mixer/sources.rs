use std::time::Duration;

use cuecast::{Bank, Change, CueSpec, Emitter, EmitterId, Output, Reason, Setup, Sound};

use crate::rig::*;

/// A WAV's `smpl` chunk with one loop, whose end is inclusive.
fn loop_points(first: u32, last: u32) -> Vec<u8> {
    let words = [60, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, first, last, 0, 0];
    b"smpl".iter().copied().chain(words.into_iter().flat_map(u32::to_le_bytes)).collect()
}

/// Each sample tells which frame it is.
fn counting(frames: usize) -> Vec<f32> {
    (1..=frames).map(|count| count as f32 / (1 << 20) as f32).collect()
}

fn frames_of(Heard([left, _]): Heard) -> Vec<usize> {
    let counts = left.into_iter().map(|sample| (sample * (1 << 20) as f32).round() as usize);
    counts.filter_map(|count| count.checked_sub(1)).collect()
}

fn playing(keys: &str, rate_hz: usize, samples: &[f32], chunks: &[u8]) -> Rig {
    let folder = project(&format!("cue.song = {{ kind = 'global', sounds = 'song.wav', {keys} }}"));
    write_wav(&folder.path().join("song.wav"), rate_hz, samples, chunks);
    Bank::pack(folder.path().join("bank.toml"), folder.path().join("bank.pack")).unwrap();
    let mut rig = Rig::open(folder, "bank.pack");
    rig.play("song");
    rig
}

#[test]
fn loop_plays_its_introduction_once_and_a_one_shot_ignores_the_points() {
    for stream in [false, true] {
        let play = |looped| {
            let keys = format!("stream = {stream}, loop = {looped}");
            frames_of(
                playing(&keys, RATE, &counting(50_000), &loop_points(20_000, 40_999)).run(3.0),
            )
        };
        let looped = play(true);
        let expected = (0..20_000).chain((20_000..41_000).cycle()).take(looped.len());
        assert!(looped.len() > 130_000 && looped.iter().copied().eq(expected), "stream: {stream}");
        assert!(play(false).into_iter().eq(0..50_000), "stream: {stream}");
    }
}

#[test]
fn loop_points_at_another_rate_leave_no_seam() {
    // 441 Hz has 100 frames to a cycle at this rate, and what follows the loop must not be heard.
    let mut samples = tone(480.0, 1437);
    samples.extend([0.9; 500]);
    for keys in ["loop = true", "loop = true, stream = true"] {
        let heard = playing(keys, 44_100, &samples, &loop_points(337, 1436)).settle();
        assert_near(heard.hz(), 441.0, 0.05);
        assert_below(heard.roughness(441.0), 1e-4);
    }
}

#[test]
fn stream_joins_in_the_middle_as_a_clip_does() {
    let [clip, stream] = ["stream = false", "stream = true"].map(|keys| {
        let mut rig = playing(keys, RATE, &counting(10 * RATE), &[]);
        rig.run(0.1);
        rig.audio.change(rig.bank.global("song").unwrap(), Change::Seek(7.0));
        frames_of(rig.settle())
    });
    assert!(clip == stream && clip[0] > 7 * RATE);
}

#[test]
fn worker_streams_a_file_for_a_callback_with_every_frame_in_its_place() {
    let folder = project("");
    write_wav(&folder.path().join("song.wav"), RATE, &counting(100_000), &[]);
    let mut bank = Bank::new();
    let spec = CueSpec::global(Sound::stream(folder.path().join("song.wav"))).looped();
    let song = bank.add("song", spec).unwrap();
    let mut audio =
        Setup::new(&bank).output(Output::Callback { rate_hz: 48_000, channels: 1 }).solo();
    let mut renderer = audio.take_renderer().unwrap();
    let (mut block, mut lags) = ([0.0; 480], Vec::new());
    let (mut underruns, mut troubled_at) = (0, 0);
    for tick in 0..60_000 {
        audio.update(Duration::from_millis(10 * tick));
        if tick == 200 {
            audio.play(song);
        }
        renderer.render(&mut block);
        // The worker is behind this loop, which runs far faster than a sound card. The fades around
        // each gap scale the counts, and are over three blocks later.
        let known = std::mem::replace(&mut underruns, audio.mixer_counters().feed_underruns);
        if known != underruns || block.contains(&0.0) {
            troubled_at = tick;
            std::thread::sleep(Duration::from_millis(u64::from(tick > 200)));
        } else if tick >= troubled_at + 3 {
            let count = (block[0] * (1 << 20) as f32).round() as u64;
            lags.push((480 * tick - count) % 100_000);
        }
        if lags.len() == 500 {
            break;
        }
    }
    assert_eq!(lags, [lags[0]; 500]);
}

#[test]
fn feed_follows_its_emitter_and_keeps_nothing_from_out_of_earshot() {
    let mut rig = Rig::new("cue.speech = { kind = 'spatial', feed = true, group = 'chat' }");
    let (speech, friend) = (rig.bank.spatial("speech").unwrap(), EmitterId(1));
    rig.audio.spawn(friend, Emitter::at([2, 0, 0]));
    for _ in 0..2 {
        let mut feed = rig.audio.play_feed(speech.on(friend), 16_000, 1).unwrap();
        for (x, hz) in [(2, 300.0), (100, 400.0), (-2, 500.0)] {
            rig.audio.teleport_emitter(friend, [x, 0, 0]);
            assert_eq!(feed.push(&tone(3.0 * hz, 5600)), 5600);
            let heard = rig.settle();
            rig.run(0.05);
            let [left, right] = heard.ears(hz);
            if x == 100 {
                assert_eq!(heard.peak(), 0.0);
            } else {
                assert_near(heard.placed_db(hz), 0.0, 0.1);
                assert_near(decibels(right / left), 15.9 * (x as f32).signum(), 0.1);
            }
        }
        drop(feed);
        rig.settle();
        assert_eq!(rig.audio.stop(speech.on(friend)), Err(Reason::NothingPlaying).into());
    }
    assert_eq!(rig.audio.play_feed(speech.on(friend), 16_000, 9).err(), Some(Reason::BadNumber));
}

#[test]
fn feed_opened_as_another_plays_out_is_heard() {
    let mut rig = Rig::new("cue.radio = { kind = 'global', feed = true }");
    for hz in [300.0, 500.0] {
        let mut feed = rig.audio.play_feed(rig.bank.global("radio").unwrap(), 48_000, 1).unwrap();
        feed.push(&tone(hz, 19_200));
        drop(feed);
        assert_near(rig.settle().db(hz), 0.0, 0.01);
    }
}

#[test]
fn position_follows_the_samples_round_the_loop_points() {
    for stream in [false, true] {
        let keys = format!("stream = {stream}, loop = true");
        let mut rig = playing(&keys, RATE, &counting(50_000), &loop_points(20_000, 40_999));
        for _ in 0..5 {
            rig.run(0.37);
            let playing = rig.audio.playing(rig.bank.global("song").unwrap()).unwrap();
            // The game runs one of its frames ahead of the output.
            let heard = frames_of(rig.run(0.02))[RATE / 100];
            assert_near((playing.position_s * RATE as f64) as f32, heard as f32, 1.0);
            assert_eq!(playing.length_s, 50_000.0 / RATE as f64);
        }
    }
}

#[test]
fn feed_fades_in_and_out_and_is_over_once_it_has_played_out() {
    let mut rig = Rig::new("cue.radio = { kind = 'local', feed = true }");
    let radio = rig.bank.local("radio").unwrap().here().fade_s(0.4);
    for stops in [true, false] {
        let mut feed = rig.audio.play_feed(radio.clone(), RATE as u32, 1).unwrap();
        feed.push(&tone(1000.0, RATE * 19 / 20));
        rig.run(0.2);
        assert_near(rig.run(0.02).db(1000.0), -6.0, 1.0);
        rig.run(0.28);
        assert_eq!(rig.audio.playing(radio.clone()).unwrap().length_s, f64::INFINITY);
        stops.then(|| rig.audio.stop(radio.clone()));
        drop(feed);
        rig.run(0.2);
        assert_near(rig.run(0.02).db(1000.0), if stops { -6.0 } else { 0.0 }, 1.0);
        rig.run(0.4);
        assert_eq!(rig.audio.playing(radio.clone()), None);
    }
}
