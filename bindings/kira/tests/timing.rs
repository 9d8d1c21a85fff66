//! When sounds begin, against a device that keeps a time of its own.

mod rig;

use std::time::Duration;

use cuecast::command::Command;
use cuecast::*;
use rig::{HUM, Rig, THING, bank, ears};

/// Plays a click every 12,000 frames, from one second on, in a game of 60 frames a second. Gives
/// how far each beat is from that.
fn beat_errors(callback_frames: usize, device_speed: f64, seconds: usize) -> Vec<i64> {
    let mut click = vec![0.0; 12_000];
    click[..20].fill(0.5);
    let cues =
        "format = 1\ncue.it = { kind = 'global', loop = true, graph = { repeat = 'click' } }";
    let bank = Bank::parse("bank", cues, |_| Some(Sound::samples(48_000, 1, &click))).unwrap();
    let mut rig = Rig::new(&bank);
    for frame in 0..60 * seconds {
        rig.now = Duration::from_secs_f64(frame as f64 / 60.0);
        rig.update(|audio| _ = (frame == 60).then(|| audio.play(bank.global("it").unwrap())));
        while (rig.samples.len() as f64) < 1600.0 * (frame + 1) as f64 * device_speed {
            rig.render(callback_frames);
        }
    }
    let is_loud = |frame: usize| rig.samples[2 * frame] > 0.25;
    let beats: Vec<_> =
        (1..rig.samples.len() / 2).filter(|&it| is_loud(it) && !is_loud(it - 1)).collect();
    assert!(beats.len() >= 4 * (seconds - 1) - 1, "{} beats", beats.len());
    beats.windows(2).map(|pair| (pair[1] - pair[0]) as i64 - 12_000).collect()
}

#[test]
fn a_beat_keeps_its_frame_whatever_the_callback() {
    for callback_frames in [441, 512, 1024, 4096] {
        let errors = beat_errors(callback_frames, 1.0, 8);
        assert!(errors.iter().all(|&it| it == 0), "{callback_frames}: {errors:?}");
    }
}

#[test]
fn a_device_that_drifts_is_followed_in_rare_small_steps() {
    for (speed, drift_frames) in [(1.0003, 14.4 * 90.0), (0.9997, -14.4 * 90.0)] {
        let mut steps = beat_errors(1024, speed, 90);
        steps.retain(|&it| it != 0);
        let followed = steps.iter().sum::<i64>() as f64;
        assert!(steps.len() <= 9 && steps.iter().all(|it| it.abs() < 530), "{steps:?}");
        assert!((followed - drift_frames).abs() < 630.0, "{steps:?}");
    }
}

/// Gives a cue to the mixer some ticks late, and the first sample that it then plays.
fn first_sample_when_late(looped: bool, ticks: usize) -> (f32, u64) {
    let (mut bank, slope) = (Bank::new(), Vec::from_iter((0..48_000).map(|it| it as f32 / 96e3)));
    let cue = CueSpec::global(Sound::samples(48_000, 1, &slope));
    let cue = bank.add("it", if looped { cue.looped() } else { cue }).unwrap();
    let (mut rig, mut held) = (Rig::new(&bank), Vec::new());
    rig.tick(|audio| {
        audio.play(cue);
        held.extend(std::iter::from_fn(|| audio.poll_command()));
    });
    rig.run(ticks - 1);
    held.into_iter().for_each(|command| rig.mixer.handle(command));
    rig.run(3);
    (rig.samples[2 * (ticks + 2) * rig::FRAMES], rig.mixer.dropped())
}

#[test]
fn a_late_loop_skips_ahead_and_a_stale_one_shot_is_dropped() {
    // The source rises by 0.005 in a tick, and is read two ticks after it begins.
    let cases =
        [(true, 1, 0.01, 0), (true, 60, 0.31, 0), (false, 49, 0.01, 0), (false, 51, 0.0, 1)];
    for (looped, ticks, expected, dropped) in cases {
        let (sample, count) = first_sample_when_late(looped, ticks);
        assert!((sample - expected).abs() < 1e-4 && count == dropped, "{ticks}: {sample} {count}");
    }
}

#[test]
fn what_was_played_at_a_stalled_device_does_not_burst_out_later() {
    let bank = bank(&format!("{HUM}cue.shot = {{ kind = 'global', sounds = '2000' }}"));
    let mut rig = Rig::new(&bank);
    rig.run(10);
    for tick in 0..300 {
        let cue = bank.global(if tick == 50 { "hum" } else { "shot" }).unwrap();
        rig.update(|audio| _ = (tick % 50 == 0).then(|| audio.play(cue)));
        rig.now += Duration::from_millis(10);
    }
    rig.run(20);
    assert!(rig.level(2000.0) < 0.001 && rig.level(500.0) > 0.24);
    assert_eq!(rig.mixer.dropped(), 5);
}

#[test]
fn of_two_stops_the_sooner_silence_wins() {
    let bank = bank(HUM);
    let (mut rig, mut voices) = (Rig::new(&bank), Vec::new());
    rig.audio.update(Duration::ZERO);
    rig.audio.play(bank.global("hum").unwrap());
    while let Some(command) = rig.audio.poll_command() {
        if let Command::Start(voice, _) = command {
            voices.push(voice);
        }
        rig.mixer.handle(command);
    }
    for (at_s, fade_s) in [(0.1, 2.0), (1.1, 0.5), (1.2, 5.0)] {
        rig.run((100.0 * (at_s - rig.now.as_secs_f64())).round() as usize);
        rig.mixer.handle(Command::Stop { voice: voices[0], at_s, fade_s });
    }
    rig.run(60);
    for (from_s, share) in [(0.55, 0.75), (1.3, 0.25), (1.6, 0.0)] {
        assert!((ears(&rig.samples, 500.0, from_s)[0] - 0.25 * share).abs() < 0.001, "{from_s}");
    }
}

#[test]
fn a_teleport_changes_ears_at_once_and_a_move_glides() {
    let bank = bank("cue.it = { kind = 'spatial', loop = true, sounds = '500' }");
    let [jumped, glided] = [Cuecast::teleport_emitter, Cuecast::move_emitter].map(|go| {
        let mut rig = Rig::new(&bank);
        rig.tick(|audio| _ = audio.play(bank.spatial("it").unwrap().on(THING)));
        rig.run(20);
        go(&mut rig.audio, THING, [-10, 0, 0]);
        rig.run(1);
        let last_2_ms = &rig.samples[rig.samples.len() - 192..];
        last_2_ms.chunks(2).map(|frame| frame[1].abs()).fold(0.0, f32::max)
    });
    assert!(jumped < 0.001 && glided > 0.01, "{jumped} {glided}");
}
