//! What happens when a machine, a bank or the clock that it is given, comes to an end.

use std::time::Duration;

use cuecast::command::{Command, Source};
use cuecast::{Bank, Outcome, Output, Reason, Setup};

use crate::rig::*;

const BANK: &str = "
    cue.hum = { kind = 'global', sounds = '1000.wav', loop = true }
    cue.song = { kind = 'global', sounds = '2000.wav', loop = true, stream = true }
    cue.bell = { kind = 'global', sounds = '300.wav' }";

#[test]
fn a_machine_that_is_dropped_ends_its_loops_and_lets_one_shots_finish() {
    let mut rig = Rig::new(BANK);
    rig.play("hum");
    rig.play("song");
    rig.play("bell");
    let heard = rig.run(0.2);
    assert!(heard.has(1000.0) && heard.has(2000.0));
    // More than the queue holds, as when the audio thread has been away.
    for step in 0..10_000 {
        rig.audio.set_listener([step % 2, 0, 0]);
        rig.audio.update(rig.now());
    }
    let Rig { audio, mut renderer, .. } = rig;
    drop(audio);
    let mut samples = vec![0.0; 2 * RATE / 5];
    renderer.render(&mut samples);
    renderer.render(&mut samples);
    let heard = Heard::of(&samples);
    assert!(heard.has(300.0) && !heard.has(1000.0) && !heard.has(2000.0));
}

#[test]
fn a_bank_that_is_removed_is_refused_and_let_go() {
    let (mut audio, bank) =
        (Setup::new(&Bank::new()).output(Output::Commands).solo(), load(BANK).unwrap());
    let (layer, bell) = (audio.add_bank(&bank), bank.global("bell").unwrap());
    let mut clips = Vec::new();
    drop(bank);
    audio.play(bell);
    for frame in 0..100 {
        audio.update(Duration::from_millis(100 * frame));
        while let Some(command) = audio.poll_command() {
            if let Command::Start(_, start) = command
                && let Source::Clip { clip, .. } = start.source
            {
                clips.push(clip.key());
            }
        }
        if frame == 20 {
            assert!(clips[0].is_alive());
            audio.remove_bank(layer);
            assert_eq!(audio.play(bell), Outcome::Refused(Reason::UnknownCue));
        }
    }
    assert!(clips.len() == 1 && !clips[0].is_alive());
}

#[test]
fn sounds_keep_their_time_when_the_games_clock_starts_again() {
    let mut rig = Rig::new(BANK);
    rig.run(3.0);
    let (bell, mut block) = (rig.bank.global("bell").unwrap(), [0.0; 2 * RATE / 100]);
    let mut samples = Vec::new();
    for frame in 0..200 {
        rig.audio.update(Duration::from_millis(10 * frame));
        if frame == 50 {
            rig.audio.play(bell);
        }
        rig.renderer.render(&mut block);
        samples.extend(block);
    }
    let first_s = samples.iter().position(|it| it.abs() > 0.01).unwrap() as f32 / 2.0 / RATE as f32;
    assert_near(first_s, 0.51, 0.011);
    assert_eq!(rig.audio.playing(bell), None);
    rig.audio.update(Duration::MAX);
}
