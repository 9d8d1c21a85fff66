//! The owner hears a sound at once, and everybody hears it once.

use crate::kit::*;

fn hum() -> (Bank, Cue<Spatial>) {
    bank_of(CueSpec::spatial(beep(1000.0)).looped())
}

#[test]
fn a_predicted_sound_is_heard_once_with_or_without_a_key() {
    for key in [Some(7), None] {
        let (bank, draw) = bank_of(CueSpec::spatial(beep(1000.0)));
        let mut sim = game_over(Network::rtt_ms(300.0), &bank, &[0.0, 3.0]);
        let call = || key.into_iter().fold(draw.on(body(A)), Call::key);
        sim.client(A).play(call());
        sim.until(0.15);
        sim.server().play(call());
        within(sim.tape(A, 2.0).once(0.2), 0.0..0.001);
        within(sim.tape(B, 2.0).once(0.2), 0.3..0.4);
    }
}

#[test]
fn an_observer_who_calls_after_the_server_hears_it_once() {
    for key in [Some(7), None] {
        let (bank, impact) = bank_of(CueSpec::spatial(beep(1000.0)));
        let mut sim = game(&bank, &[0.0]);
        sim.server().play(key.into_iter().fold(impact.at([3.0, 0.0, 0.0]), Call::key));
        sim.until(0.3);
        sim.client(A).play(key.into_iter().fold(impact.at([3.1, 0.0, 0.0]), Call::key));
        sim.tape(A, 2.0).once(0.2);
    }
}

#[test]
fn one_key_at_two_points_or_for_two_teams_is_two_sounds() {
    let mut bank = Bank::new();
    let impact = bank.add("impact", CueSpec::spatial(beep(1000.0))).unwrap();
    let line = bank.add("line", CueSpec::global(beep(2000.0))).unwrap();
    let mut sim = game(&bank, &[0.0, 500.0]);
    for (player, team) in [(A, TeamId(1)), (B, TeamId(2))] {
        sim.server().set_team(player, team);
        sim.server().play(impact.at([3 * team.0, 0, 0]).key(7));
        sim.server().play(line.everywhere().to_team(team).key(7));
    }
    sim.until(1.0);
    assert_eq!([A, B].map(|player| sim.heard(player).len()), [3, 1]);
}

#[test]
fn the_owner_hears_what_it_never_predicted_one_trip_late() {
    let (bank, step) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(step.on(body(A)).key(2));
    within(sim.tape(A, 1.0).once(0.2), 0.05..0.15);
}

#[test]
fn a_rollback_repeats_neither_a_start_nor_a_stop() {
    let (bank, hum) = hum();
    let mut sim = game(&bank, &[0.0, 3.0]);
    let tick = |audio: &mut Cuecast, tick: u64| match tick {
        1 | 40 => _ = audio.play(hum.on(body(A)).key(tick)),
        20 | 90 => _ = audio.stop(hum.on(body(A)).key(tick)),
        _ => {}
    };
    for now in 1..150u64 {
        sim.until(now as f64 / 60.0);
        // The client simulates the last half second again at every frame.
        (now.saturating_sub(30)..=now).for_each(|past| tick(sim.client(A), past));
        tick(sim.server(), now.saturating_sub(3));
    }
    for (player, delay_s) in [(A, 0.0), (B, 0.17)] {
        let bursts = sim.tape(player, 4.0).bursts();
        assert_eq!(bursts.len(), 2, "{bursts:?}");
        for ((start_s, end_s), (start, stop)) in bursts.into_iter().zip([(1.0, 20.0), (40.0, 90.0)])
        {
            within(start_s - start / 60.0 - delay_s, -0.02..0.02);
            within(end_s - stop / 60.0 - delay_s, 0.0..0.07);
        }
    }
}

#[test]
fn a_tap_shorter_than_the_round_trip_is_a_short_sound_for_everybody() {
    for trigger in [Trigger::Server, Trigger::Owner] {
        let (bank, beam) = bank_of(CueSpec::spatial(beep(1000.0)).looped().trigger(trigger));
        let mut sim = game_over(Network::rtt_ms(300.0), &bank, &[0.0, 3.0]);
        sim.client(A).play(beam.on(body(A)));
        sim.until(0.05);
        sim.client(A).stop(beam.on(body(A)));
        if trigger == Trigger::Server {
            sim.until(0.15);
            sim.server().play(beam.on(body(A)));
            sim.until(0.2);
            sim.server().stop(beam.on(body(A)));
        }
        for player in [A, B] {
            sim.tape(player, 3.0).once(0.09);
        }
    }
}

#[test]
fn a_prediction_that_is_never_confirmed_fades() {
    let (bank, hum) = hum();
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.client(A).play(hum.on(body(A)).key(1));
    let tape = sim.tape(A, 2.0);
    assert!(tape.holds(1000.0, 0.0, 0.55) && tape.is_silent_from(0.85));
    assert!(sim.tape(B, 2.0).is_silent());
    assert_eq!(sim.client(A).counters().of(Reason::Unconfirmed), 1);
}

#[test]
fn a_loop_that_is_confirmed_too_late_comes_back() {
    let (bank, hum) = hum();
    let mut sim = game(&bank, &[0.0]);
    sim.client(A).play(hum.on(body(A)).key(1));
    sim.until(1.0);
    sim.server().play(hum.on(body(A)).key(1));
    assert!(sim.tape(A, 3.0).holds(1000.0, 1.3, 3.0));
}

#[test]
fn a_stop_that_is_never_confirmed_is_undone() {
    let (bank, hum) = hum();
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.server().play(hum.on(body(A)));
    sim.until(1.0);
    sim.client(A).stop(hum.on(body(A)));
    let tape = sim.tape(A, 3.0);
    assert!(tape.lacks(1000.0, 1.1, 1.55) && tape.holds(1000.0, 1.7, 3.0));
    assert!(sim.tape(B, 3.0).holds(1000.0, 0.2, 3.0));
}

#[test]
fn a_stop_beats_a_start_that_arrives_after_it() {
    let (bank, hum) = hum();
    let mut sim = game_over(Network::rtt_ms(300.0), &bank, &[0.0]);
    sim.server().play(hum.on(body(A)));
    sim.until(0.1);
    sim.client(A).stop(hum.on(body(A)));
    sim.until(0.25);
    sim.server().stop(hum.on(body(A)));
    assert!(sim.tape(A, 2.0).is_silent());
}

#[test]
fn a_stop_by_anybody_else_does_nothing_to_a_replicated_sound() {
    let (bank, hum) = hum();
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.client(B).spawn(body(A), Emitter::at([0, 0, 0]).owned_by(A));
    sim.server().play(hum.on(body(A)));
    sim.until(1.0);
    assert_eq!(sim.client(B).stop(hum.on(body(A))), Outcome::Refused(Reason::NotOwner));
    assert!(sim.tape(B, 2.0).holds(1000.0, 0.2, 2.0));
}

#[test]
fn everybody_hears_the_same_takes_and_pitches() {
    for keyed in [true, false] {
        let takes = [600.0, 700.0, 800.0]
            .into_iter()
            .map(beep)
            .fold(CueSpec::spatial(beep(500.0)), CueSpec::sound);
        let (bank, bark) = bank_of(takes.pitch(0.9, 1.1));
        let mut sim = game(&bank, &[0.0, 3.0]);
        for play in 0..20 {
            let call = || if keyed { bark.on(body(A)).key(play) } else { bark.on(body(A)) };
            // Every fifth is one that the owner did not foresee.
            if play % 5 != 4 {
                sim.client(A).play(call());
            }
            sim.run_for(0.05);
            sim.server().play(call());
            sim.run_for(0.45);
        }
        let [owner, other] = [A, B].map(|player| {
            sim.heard(player).iter().map(|heard| (heard.take, heard.pitch)).collect::<Vec<_>>()
        });
        assert_eq!((owner.len(), &owner), (20, &other));
        assert!((0..4).all(|take| owner.iter().any(|choice| choice.0 == take)));
    }
}

#[test]
fn the_server_adopts_a_provisional_grenade_and_its_sounds() {
    let (bank, fuse) = hum();
    let mut sim = game(&bank, &[0.0, 6.0]);
    let grenade = Emitter::at([3, 0, 0]).owned_by(A);
    let provisional = sim.client(A).spawn_provisional(9, grenade).unwrap();
    sim.client(A).play(fuse.on(provisional).key(9));
    assert_eq!(sim.client(A).spawn_provisional(9, grenade), Ok(provisional));
    sim.until(0.05);
    sim.server().spawn(THING, grenade.adopting(9));
    sim.server().play(fuse.on(THING).key(9));
    sim.until(1.0);
    assert_eq!(sim.client(A).move_emitter(THING, [3, 0, 0]), Outcome::Accepted);
    sim.until(2.0);
    sim.server().despawn(THING);
    let [(start_s, end_s)] = sim.tape(A, 3.0).bursts()[..] else { panic!() };
    assert!(start_s < 0.001 && (2.0..2.25).contains(&end_s));
    within(sim.tape(A, 3.0).level(1000.0, 1.0, 2.0), 0.24..0.26);
    assert!(sim.tape(B, 3.0).holds(1000.0, 0.25, 2.0));
}

#[test]
fn an_observer_who_calls_a_short_tap_too_hears_it_once() {
    let (bank, beam) = hum();
    let mut sim = game_over(Network::rtt_ms(300.0), &bank, &[0.0]);
    sim.everywhere(|audio| audio.play(beam.at([2, 0, 0]).key(1)));
    sim.until(0.1);
    sim.everywhere(|audio| audio.stop(beam.at([2, 0, 0]).key(2)));
    sim.tape(A, 2.0).once(0.14);
}

#[test]
fn starting_a_loop_that_the_server_started_long_ago_adds_no_copy() {
    for calls_after_s in [0.0, 1.0] {
        let (bank, hum) = hum();
        let mut sim = game(&bank, &[]);
        sim.server().play(hum.at([2, 0, 0]));
        sim.until(1.0);
        sim.join(A);
        sim.stand(A, [0.0; 3]);
        sim.run_for(calls_after_s);
        sim.client(A).play(hum.at([2, 0, 0]));
        sim.until(3.0);
        sim.server().stop(hum.at([2, 0, 0]));
        let tape = sim.tape(A, 4.0);
        within(tape.level(1000.0, 2.5, 2.6), 0.24..0.26);
        assert!(tape.is_silent_from(3.3));
    }
}

#[test]
fn a_key_on_a_reused_id_is_a_new_sound() {
    let (bank, pop) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut sim = game(&bank, &[0.0]);
    for _ in 0..2 {
        sim.server().spawn(THING, Emitter::at([2, 0, 0]));
        sim.server().play(pop.on(THING).key(1));
        sim.run_for(0.5);
    }
    assert_eq!(sim.tape(A, 2.0).bursts().len(), 2);
}

#[test]
fn a_bystander_who_starts_a_concealed_loop_long_after_the_server_adds_no_copy() {
    let (bank, hum) = bank_of(CueSpec::spatial(Sound::tone(500.0, 1.0)).looped().concealed(2.0));
    let mut sim = game(&bank, &[0.0]);
    sim.everywhere(|audio| audio.spawn(THING, Emitter::at([0.4, 0.0, -2.5])));
    sim.server().play(hum.on(THING));
    sim.until(5.0);
    sim.client(A).play(hum.on(THING));
    within(sim.tape(A, 7.0).share(500.0, 6.0, 4.0), 0.99..1.01);
    assert_eq!(sim.heard(A).len(), 1);
}
