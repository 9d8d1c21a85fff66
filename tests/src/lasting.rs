//! Loops and long sounds are state, which every client converges on.

use crate::kit::*;

const ROUND: ScopeId = ScopeId(1);

fn hum() -> (Bank, Cue<Spatial>) {
    bank_of(CueSpec::spatial(beep(1000.0)).looped())
}

#[test]
fn a_joiner_hears_a_jukebox_from_where_it_has_got_to_and_no_old_shots() {
    let mut bank = Bank::new();
    let song = bank.add("song", CueSpec::spatial(scale(6))).unwrap();
    let shot = bank.add("shot", CueSpec::spatial(beep(5000.0))).unwrap();
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(song.at([0, 0, 2]));
    sim.until(2.4);
    sim.server().play(shot.at([0, 0, 2]));
    sim.until(2.5);
    sim.join(B);
    sim.stand(B, [0.0; 3]);
    let (early, late) = (sim.tape(A, 6.0), sim.tape(B, 6.0));
    within(late.reaches(4) - early.reaches(4), -0.03..0.03);
    assert!(late.holds(1500.0, 2.75, 3.05) && late.lacks(5000.0, 2.5, 6.0));
}

#[test]
fn a_player_who_reconnects_does_not_hear_a_radio_destroyed_meanwhile() {
    let (bank, radio) = hum();
    let mut sim = game(&bank, &[0.0]);
    sim.server().spawn(THING, Emitter::at([2, 0, 0]));
    sim.server().play(radio.on(THING));
    sim.until(1.0);
    sim.leave(A);
    sim.server().despawn(THING);
    sim.until(2.0);
    sim.join(A);
    sim.stand(A, [0.0; 3]);
    let tape = sim.tape(A, 4.0);
    assert!(tape.holds(1000.0, 0.2, 1.0) && tape.is_silent_from(1.3));
    assert_eq!(sim.client(A).status(), Status::Connected);
}

#[test]
fn walking_in_hears_the_rest_and_walking_out_and_back_keeps_the_place() {
    let (bank, siren) = bank_of(CueSpec::spatial(scale(7)));
    let mut sim = game(&bank, &[200.0]);
    sim.server().play(siren.at([0, 0, 0]));
    for (time_s, x) in [(2.0, 3.0), (3.5, 200.0), (4.5, 3.0)] {
        sim.until(time_s);
        sim.stand(A, [x, 0.0, 0.0]);
    }
    let tape = sim.tape(A, 8.0);
    let [(first_s, _), (_, end_s)] = tape.bursts()[..] else { panic!("{:?}", tape.bursts()) };
    within(first_s, 2.0..2.2);
    within(tape.reaches(3), 3.1..3.15);
    within(tape.reaches(5), 5.1..5.15);
    within(end_s, 7.1..7.15);
    assert_eq!(sim.heard(A).len(), 1);
}

#[test]
fn a_loop_ends_with_its_emitter_under_loss_and_a_reused_id_is_silent() {
    for seed in 0..10 {
        let (bank, hum) = hum();
        let network = Network::rtt_ms(100.0).jitter_ms(30.0).loss(0.2);
        let mut sim = settle(Simulation::dedicated(Setup::new(&bank), network, seed), &[0.0]);
        sim.everywhere(|audio| audio.spawn(THING, Emitter::at([3, 0, 0])));
        sim.server().play(hum.on(THING));
        sim.until(1.5);
        sim.everywhere(|audio| (audio.despawn(THING), audio.spawn(THING, Emitter::at([-9, 0, 0]))));
        let tape = sim.tape(A, 3.0);
        assert!(tape.holds(1000.0, 0.8, 1.5) && tape.is_silent_from(2.3), "seed {seed}");
        assert_eq!(
            tape.side(1000.0, 1.5, 2.3),
            Some(Ear::Right),
            "seed {seed}: it moved to the stranger"
        );
    }
}

#[test]
fn a_tied_reload_stops_with_its_corpse_and_an_untied_one_finishes() {
    for (tied, length_s) in [(true, 0.3..0.4), (false, 1.99..2.01)] {
        let (bank, reload) = bank_of(CueSpec::spatial(Sound::tone(1000.0, 2.0)));
        let mut sim = game(&bank, &[0.0, 3.0]);
        let call = || if tied { reload.on(body(A)).tied() } else { reload.on(body(A)) };
        sim.server().play(call());
        sim.until(0.3);
        sim.everywhere(|audio| audio.despawn(body(A)));
        for player in [A, B] {
            let [(start_s, end_s)] = sim.tape(player, 3.0).bursts()[..] else { panic!() };
            within(end_s - start_s, length_s.clone());
        }
    }
}

#[test]
fn a_stall_brings_no_burst_and_loops_are_as_they_now_stand() {
    for stall_s in [10.0, 20.0] {
        let mut bank = Bank::new();
        let shot = bank.add("shot", CueSpec::spatial(Sound::tone(3000.0, 0.04))).unwrap();
        let old = bank.add("old", CueSpec::spatial(beep(500.0)).looped()).unwrap();
        let new = bank.add("new", CueSpec::spatial(beep(1000.0)).looped()).unwrap();
        let mut sim = game(&bank, &[0.0]);
        sim.server().play(old.at([2, 0, 0]));
        sim.until(1.0);
        sim.stall(A, stall_s);
        sim.server().stop(old.at([2, 0, 0]));
        sim.server().play(new.at([2, 0, 0]));
        while sim.now_s() < START_S + 0.7 + stall_s {
            sim.server().play(shot.at([2, 0, 0]));
            sim.run_for(0.1);
        }
        let tape = sim.tape(A, stall_s + 3.0);
        assert!(tape.lacks(3000.0, 1.0, stall_s + 3.0), "{stall_s}");
        assert!(
            tape.holds(1000.0, stall_s + 1.6, stall_s + 3.0)
                && tape.lacks(500.0, stall_s + 1.6, stall_s + 3.0)
        );
    }
}

#[test]
fn a_loop_fades_when_the_connection_is_lost_and_returns_with_it() {
    let (bank, alarm) = bank_of(CueSpec::global(beep(1000.0)).looped());
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(alarm);
    sim.until(1.0);
    sim.set_network(A, Network::rtt_ms(100.0).loss(1.0));
    sim.until(8.0);
    assert_eq!(sim.client(A).status(), Status::Connecting);
    sim.set_network(A, Network::rtt_ms(100.0));
    let tape = sim.tape(A, 10.0);
    assert!(
        tape.holds(1000.0, 0.3, 5.9)
            && tape.lacks(1000.0, 6.4, 8.0)
            && tape.holds(1000.0, 8.4, 10.0)
    );
}

#[test]
fn a_restarted_server_clears_loops_and_keys() {
    let mut bank = Bank::new();
    let alarm = bank.add("alarm", CueSpec::global(beep(1000.0)).looped()).unwrap();
    let line = bank.add("line", CueSpec::global(beep(2000.0))).unwrap();
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(alarm);
    sim.everywhere(|audio| audio.play(line.everywhere().key(1)));
    sim.until(0.5);
    sim.restart_server();
    sim.until(1.5);
    sim.everywhere(|audio| audio.play(line.everywhere().key(1)));
    let tape = sim.tape(A, 3.0);
    assert!(
        tape.lacks(1000.0, 1.0, 1.45) && tape.holds(2000.0, 1.5, 1.7) && tape.is_silent_from(1.71)
    );
}

#[test]
fn a_round_takes_its_fire_with_it_and_leaves_the_music() {
    let mut bank = Bank::new();
    let fire = bank.add("fire", CueSpec::spatial(beep(1000.0)).looped()).unwrap();
    let crackle = bank
        .add("crackle", CueSpec::spatial(beep(1500.0)).looped().trigger(Trigger::Each))
        .unwrap();
    let music = bank.add("music", CueSpec::global(beep(2000.0)).looped()).unwrap();
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(fire.at([2, 0, 0]).scope(ROUND));
    sim.client(A).play(crackle.at([2, 0, 0]).scope(ROUND));
    sim.until(1.0);
    sim.server().play(music);
    sim.everywhere(|audio| audio.end_scope(ROUND));
    let tape = sim.tape(A, 2.5);
    assert!(
        tape.holds(1000.0, 0.2, 1.0)
            && tape.holds(1500.0, 0.0, 1.0)
            && tape.holds(2000.0, 1.3, 2.5)
    );
    assert!(tape.lacks(1000.0, 1.3, 2.5) && tape.lacks(1500.0, 1.3, 2.5));
}

#[test]
fn pause_resume_and_seek_reach_everybody_and_a_joiner() {
    let (bank, song) = bank_of(CueSpec::spatial(scale(6)));
    let mut sim = game(&bank, &[0.0]);
    let call = || song.at([0, 0, 2]);
    sim.server().play(call());
    sim.until(0.5);
    sim.server().change(call(), Change::Pause);
    sim.until(1.0);
    sim.join(B);
    sim.stand(B, [0.0; 3]);
    sim.until(2.0);
    sim.server().change(call(), Change::Resume);
    sim.until(3.0);
    sim.server().change(call(), Change::Seek(4.5));
    for player in [A, B] {
        let tape = sim.tape(player, 6.0);
        assert!(tape.lacks(500.0, 0.75, 2.05) && tape.is_silent_from(4.7));
        within(tape.reaches(1), 2.6..2.66);
        within(tape.reaches(5), 3.6..3.66);
    }
}

#[test]
fn volume_and_pitch_reach_everybody_and_a_joiner() {
    let (bank, engine) = hum();
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(engine.on(body(A)).volume_db(-6.0));
    sim.until(1.0);
    sim.server().change(engine.on(body(A)), Change::VolumeDb(-12.0));
    for step in 1..=30 {
        sim.server().change(engine.on(body(A)), Change::Pitch(1.0 + step as f32 / 30.0));
        sim.run_for(1.0 / 60.0);
    }
    sim.join(B);
    sim.stand(B, [0.0; 3]);
    let tape = sim.tape(A, 3.0);
    within(tape.level(1000.0, 0.5, 1.0), 0.123..0.128);
    assert_eq!(tape.bursts().len(), 1);
    for player in [A, B] {
        within(sim.tape(player, 3.0).level(2000.0, 2.5, 2.55), 0.06..0.065);
    }
}

#[test]
fn a_paused_game_holds_a_charge_up_and_lets_a_menu_click() {
    let mut bank = Bank::new();
    let charge = bank.add("charge", CueSpec::spatial(scale(5))).unwrap();
    let rattle =
        bank.add("rattle", CueSpec::spatial(beep(4000.0)).looped().trigger(Trigger::Each)).unwrap();
    let click = bank.add("click", CueSpec::local(beep(6000.0)).group(Group::Interface)).unwrap();
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(charge.on(body(A)));
    sim.client(A).play(rattle.on(body(A)));
    sim.until(2.0);
    sim.server().set_time_scale(0.0);
    sim.until(3.0);
    sim.client(A).play(click);
    sim.until(4.0);
    sim.server().set_time_scale(1.0);
    let tape = sim.tape(A, 8.0);
    let [_, (click_s, _), _] = tape.bursts()[..] else { panic!("{:?}", tape.bursts()) };
    within(click_s, 3.0..3.001);
    assert!(
        tape.holds(4000.0, 4.2, 8.0)
            && tape.holds(2500.0, 6.2, 7.05)
            && tape.lacks(2500.0, 7.2, 8.0)
    );
}

#[test]
fn slow_motion_keeps_sounds_in_their_place_in_game_time() {
    let (bank, song) = bank_of(CueSpec::spatial(scale(8)));
    let mut sim = game_over(Network::rtt_ms(100.0).loss(0.1), &bank, &[0.0]);
    sim.server().play(song.on(body(A)));
    sim.until(0.5);
    sim.server().set_time_scale(0.5);
    sim.until(10.5);
    sim.server().set_time_scale(1.0);
    let tape = sim.tape(A, 14.0);
    assert!(tape.holds(750.0, 4.0, 5.5));
    within(tape.reaches(7), 12.1..12.16);
    assert_eq!(sim.server().set_time_scale(f32::NAN), Outcome::Refused(Reason::BadNumber));
}

#[test]
fn first_person_and_local_loops_change_hands_with_their_vehicle() {
    let mut bank = Bank::new();
    let engine = bank
        .add("engine", CueSpec::spatial(beep(1000.0)).owner_sound(beep(2000.0)).looped())
        .unwrap();
    let radio = bank.add("radio", CueSpec::local(beep(3000.0)).looped()).unwrap();
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.server().spawn(THING, Emitter::at([1, 0, 0]).owned_by(A));
    sim.server().play(engine.on(THING));
    sim.server().play(radio.on(THING));
    sim.until(1.0);
    sim.server().set_owner(THING, B);
    sim.until(2.0);
    sim.leave(B);
    let is_inside = |tape: &Tape, from_s: f64, to_s: f64| {
        let inside = tape.holds(2000.0, from_s, to_s)
            && tape.holds(3000.0, from_s, to_s)
            && tape.lacks(1000.0, from_s, to_s);
        let outside = tape.lacks(2000.0, from_s, to_s)
            && tape.lacks(3000.0, from_s, to_s)
            && tape.holds(1000.0, from_s, to_s);
        assert_ne!(inside, outside);
        inside
    };
    let (a, b) = (sim.tape(A, 3.0), sim.tape(B, 3.0));
    assert!(is_inside(&a, 0.2, 1.0) && !is_inside(&b, 0.2, 1.0));
    assert!(!is_inside(&a, 1.3, 3.0) && is_inside(&b, 1.3, 2.0) && b.is_silent_from(2.3));
}

#[test]
fn a_host_who_walks_up_to_a_loop_after_a_pause_hears_one_copy() {
    let (bank, hum) = hum();
    let mut sim = hosted_game(&bank, &[200.0]);
    sim.server().play(hum.at([0, 0, 0]));
    sim.until(1.0);
    sim.server().set_time_scale(0.0);
    sim.until(3.0);
    sim.server().set_time_scale(1.0);
    sim.until(4.0);
    sim.stand(A, [2.0, 0.0, 0.0]);
    sim.until(6.0);
    sim.server().stop(hum.at([0, 0, 0]));
    let tape = sim.tape(A, 7.0);
    within(tape.level(1000.0, 5.0, 5.1), 0.24..0.26);
    assert!(tape.is_silent_from(6.15));
    assert_eq!(
        sim.commands(A)
            .iter()
            .filter(|(_, command)| matches!(command, command::Command::Start(..)))
            .count(),
        1
    );
}

#[test]
fn a_one_shot_can_be_turned_down_late_in_its_life() {
    let (bank, scream) = bank_of(CueSpec::spatial(Sound::tone(1000.0, 1.9)));
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(scream.on(body(A)));
    sim.until(1.0);
    sim.server().change(scream.on(body(A)), Change::VolumeDb(-20.0));
    within(sim.tape(A, 2.0).level(1000.0, 1.4, 1.9), 0.024..0.026);
}

#[test]
fn a_play_s_low_pass_reaches_everybody_and_a_joiner() {
    let (bank, whine) = bank_of(CueSpec::spatial(Sound::tone(2000.0, 1.0)).looped());
    let mut sim = game(&bank, &[0.0]);
    let call = whine.at([0, 0, -2]);
    sim.server().play(call.clone().lowpass_hz(2000.0));
    sim.until(1.0);
    sim.server().change(call.clone(), Change::LowpassHz(Some(500.0)));
    sim.join(B);
    sim.stand(B, [0.0; 3]);
    sim.until(2.0);
    let refused = sim.server().change(call.clone(), Change::LowpassHz(Some(f32::NAN)));
    assert_eq!(refused, Outcome::Refused(Reason::BadNumber));
    sim.server().change(call, Change::LowpassHz(None));
    // It is 3 dB down at its cutoff, and 24 dB two octaves above.
    within(sim.tape(A, 3.0).share(2000.0, 0.7, 2.7), 0.70..0.715);
    for player in [A, B] {
        within(sim.tape(player, 3.0).share(2000.0, 1.8, 2.7), 0.06..0.065);
    }
}
