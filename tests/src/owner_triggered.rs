//! What the server checks before it relays a client's call.

use crate::kit::*;

fn taunt() -> CueSpec<Spatial> {
    CueSpec::spatial(beep(1000.0)).trigger(Trigger::Owner)
}

/// Lets A make a call, and asserts that the server refuses it for a reason and B hears nothing.
#[track_caller]
fn refused(sim: &mut Simulation, call: Call<Spatial>, reason: Reason) {
    assert_eq!(sim.client(A).play(call), Outcome::Accepted);
    assert!(sim.tape(B, 1.5).is_silent());
    assert_eq!(sim.server().counters().of(reason), 1);
    assert_eq!(sim.client(A).counters().of(reason), 0, "the reason stays on the server");
}

#[test]
fn everybody_hears_it_once_even_if_the_server_calls_it_too() {
    for server_calls_at_s in [None, Some(0.0), Some(0.2)] {
        let (bank, taunt) = bank_of(taunt());
        let mut sim = game(&bank, &[0.0, 3.0]);
        sim.client(A).play(taunt.on(body(A)));
        if let Some(at_s) = server_calls_at_s {
            sim.until(at_s);
            sim.server().play(taunt.on(body(A)));
        }
        within(sim.tape(A, 2.0).once(0.2), 0.0..0.001);
        within(sim.tape(B, 2.0).once(0.2), 0.1..0.2);
    }
}

#[test]
fn claiming_the_emitter_of_another_is_refused() {
    let (bank, taunt) = bank_of(taunt());
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.client(A).spawn(body(B), Emitter::at([3, 0, 0]).owned_by(A));
    sim.client(A).play(taunt.on(body(B)));
    assert!(sim.tape(B, 1.0).is_silent());
    assert_eq!(sim.server().counters().of(Reason::NotOwner), 1);
}

#[test]
fn the_server_s_position_is_used_and_a_far_point_is_refused() {
    let (bank, taunt) = bank_of(taunt());
    let mut sim = game(&bank, &[0.0, 500.0]);
    sim.client(A).move_emitter(body(A), [500, 0, 0]);
    sim.client(A).play(taunt.on(body(A)));
    refused(&mut sim, taunt.at([500, 0, 0]).by(A), Reason::TooFar);
    sim.stand(A, [450.0, 0.0, 0.0]);
    sim.client(A).play(taunt.at([500, 0, 0]).by(A));
    sim.tape(B, 2.5).once(0.2);
}

#[test]
fn a_client_cannot_turn_a_cue_up() {
    let (bank, taunt) = bank_of(taunt());
    refused(&mut game(&bank, &[0.0, 3.0]), taunt.on(body(A)).volume_db(20.0), Reason::BadNumber);
}

#[test]
fn a_vetoed_loop_fades_on_its_owner_within_a_round_trip() {
    let (bank, taunt) = bank_of(taunt().looped());
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.server().set_veto(|query| query.player != A);
    refused(&mut sim, taunt.on(body(A)), Reason::Vetoed);
    assert!(sim.tape(A, 1.5).is_silent_from(0.35));
}

#[test]
fn the_rate_allows_a_second_s_worth_at_once_and_no_more() {
    let (bank, taunt) = bank_of(taunt().max_rate(5.0));
    let mut sim = game(&bank, &[0.0, 3.0]);
    for _ in 0..100 {
        sim.client(A).play(taunt.on(body(A)));
        sim.run_for(0.02);
    }
    sim.until(3.0);
    assert_eq!(sim.heard(B).len(), 5 + 9);
    assert_eq!(sim.server().counters().of(Reason::RateLimited), 100 - 14);
}

#[test]
fn the_owner_s_changes_and_stop_are_relayed_in_order_over_a_bad_link() {
    for seed in 0..10 {
        let (bank, horn) = bank_of(taunt().looped());
        let network = Network::rtt_ms(150.0).jitter_ms(120.0).loss(0.3).duplicate(0.2);
        let mut sim = settle(Simulation::dedicated(Setup::new(&bank), network, seed), &[0.0, 3.0]);
        for _ in 0..5 {
            sim.client(A).stop(horn.on(body(A)));
            sim.run_for(0.02);
            sim.client(A).play(horn.on(body(A)));
            sim.run_for(0.02);
        }
        sim.client(A).change(horn.on(body(A)), Change::Pitch(2.0));
        let tape = sim.tape(B, 4.0);
        within(tape.level(2000.0, 3.5, 3.55), 0.24..0.26);
        assert!(tape.lacks(1000.0, 3.0, 4.0), "seed {seed}");
    }
}

#[test]
fn a_requested_loop_ends_with_its_connection() {
    let (bank, horn) = bank_of(taunt().looped());
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.client(A).play(horn.on(body(A)));
    sim.until(1.0);
    sim.leave(A);
    let tape = sim.tape(B, 2.0);
    assert!(tape.holds(1000.0, 0.2, 1.0) && tape.is_silent_from(1.25));
}

#[test]
fn a_request_waits_briefly_for_the_server_to_spawn_its_emitter() {
    let (bank, pin) = bank_of(taunt());
    let mut sim = game(&bank, &[0.0, 3.0]);
    let grenade = sim.client(A).spawn_provisional(4, Emitter::at([1, 0, 0])).unwrap();
    sim.client(A).play(pin.on(grenade));
    sim.until(0.15);
    sim.server().spawn(THING, Emitter::at([1, 0, 0]).owned_by(A).adopting(4));
    sim.tape(A, 1.5).once(0.2);
    sim.tape(B, 1.5).once(0.2);
}

#[test]
fn a_relay_learns_ears_and_emitters_from_its_clients() {
    let (bank, horn) = bank_of(taunt().looped());
    let mut sim =
        Simulation::dedicated(Setup::new(&bank).trust_clients(true), Network::rtt_ms(100.0), 1);
    for (player, x) in [(A, 1000.0), (B, 1000.0), (C, 0.0)] {
        sim.join(player);
        sim.client(player).set_listener([x, 0.0, 0.0]);
    }
    sim.until(0.0);
    sim.client(A).spawn(THING, Emitter::at([997, 0, 0]).owned_by(A));
    sim.client(A).play(horn.on(THING));
    sim.until(1.0);
    sim.client(A).move_emitter(THING, [1003, 0, 0]);
    sim.until(2.0);
    sim.client(A).despawn(THING);
    let tape = sim.tape(B, 3.0);
    assert!(tape.ears(1000.0, 0.5, 1.0)[0] > 0.24 && tape.ears(1000.0, 1.5, 2.0)[1] > 0.24);
    assert!(tape.is_silent_from(2.5) && sim.tape(C, 3.0).is_silent());
}

#[test]
fn the_server_s_stop_beats_a_request_that_was_on_its_way() {
    for owner_stops_too in [false, true] {
        let (bank, horn) = bank_of(taunt().looped());
        let mut sim = game(&bank, &[0.0, 3.0]);
        sim.client(A).play(horn.on(body(A)));
        sim.until(0.03);
        sim.server().stop(horn.on(body(A)));
        if owner_stops_too {
            sim.client(A).stop(horn.on(body(A)));
        }
        assert!(sim.tape(B, 2.0).is_silent() && sim.tape(A, 2.0).is_silent_from(0.4));
    }
}

#[test]
fn an_earlier_stop_by_the_server_does_not_swallow_the_owner_s() {
    let (bank, horn) = bank_of(taunt().looped());
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.server().stop(horn.on(body(A)));
    sim.until(0.05);
    sim.client(A).play(horn.on(body(A)));
    sim.until(0.2);
    sim.client(A).stop(horn.on(body(A)));
    let tape = sim.tape(B, 2.0);
    assert!(tape.holds(1000.0, 0.25, 0.35) && tape.is_silent_from(0.5));
}

#[test]
fn the_owner_s_stop_ends_a_loop_that_the_host_played_out_of_earshot() {
    let (bank, horn) = bank_of(taunt().looped());
    let mut sim = hosted_game(&bank, &[200.0, 0.0]);
    sim.server().play(horn.on(body(B)));
    sim.until(1.0);
    sim.client(B).stop(horn.on(body(B)));
    sim.until(2.0);
    sim.stand(A, [2.0, 0.0, 0.0]);
    assert!(sim.tape(A, 3.0).is_silent());
}

#[test]
fn a_stall_of_the_host_or_of_a_listener_never_stacks_shots() {
    for (stalled, seconds) in [(A, 3.0), (A, 0.4), (C, 0.45), (C, 0.2)] {
        let (bank, shot) =
            bank_of(CueSpec::spatial(Sound::tone(2000.0, 0.005)).trigger(Trigger::Owner));
        let mut sim = hosted_game(&bank, &[0.0, 2.0, 4.0]);
        for number in 0..50 {
            sim.until(0.1 * f64::from(number));
            sim.client(B).play(shot.on(body(B)));
            if number == 5 {
                sim.stall(stalled, seconds);
            }
        }
        let tape = sim.tape(C, 6.0);
        assert!(
            tape.0.as_flattened().iter().all(|sample| sample.abs() < 0.51),
            "{stalled} for {seconds} s"
        );
        assert_eq!(sim.server().counters().of(Reason::Stale) >= 24, seconds == 3.0);
        let delays = sim
            .heard(C)
            .into_iter()
            .map(|heard| (heard.called_at_s - START_S, heard.at_s - heard.called_at_s));
        assert_eq!(
            delays.filter(|&(called_s, delay_s)| called_s > 3.95 && delay_s < 0.2).count(),
            10
        );
    }
}

#[test]
fn a_request_on_a_missing_emitter_holds_up_no_other() {
    let (bank, taunt) = bank_of(taunt());
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.client(A).spawn(THING, Emitter::at([0, 0, 0]).owned_by(A));
    sim.client(A).play(taunt.on(THING));
    sim.client(A).play(taunt.on(body(A)));
    within(sim.tape(B, 1.0).once(0.2), 0.1..0.2);
}

#[test]
fn the_server_s_stop_holds_unless_it_goes_on_to_play_as_the_owner_did() {
    for plays_again in [false, true] {
        let (bank, horn) = bank_of(taunt().looped());
        let mut sim = game(&bank, &[0.0, 3.0]);
        sim.client(A).play(horn.on(body(A)));
        sim.until(1.0);
        sim.client(A).stop(horn.on(body(A)));
        sim.client(A).play(horn.on(body(A)));
        sim.until(1.2);
        sim.server().stop(horn.on(body(A)));
        if plays_again {
            sim.server().play(horn.on(body(A)));
        }
        for player in [A, B] {
            let level = sim.tape(player, 3.0).level(1000.0, 2.5, 2.6);
            within(level, if plays_again { 0.24..0.26 } else { 0.0..0.001 });
        }
    }
}

#[test]
fn a_request_on_its_way_does_not_land_on_the_next_emitter_with_that_id() {
    let (bank, horn) =
        bank_of(CueSpec::spatial(Sound::tone(500.0, 1.0)).looped().trigger(Trigger::Owner));
    let respawn = |audio: &mut Cuecast| audio.spawn(THING, Emitter::at([1, 0, 0]).owned_by(A));
    // The owner's game hears of the respawn a trip late, or predicts it a trip early.
    for (server_s, owner_s, call_s, is_heard) in [
        (2.1, 2.25, 2.0, false),
        (2.0, 2.15, 2.1, false),
        (2.0, 2.15, 2.16, true),
        (2.15, 2.0, 2.01, true),
    ] {
        let mut sim = game_over(Network::rtt_ms(300.0), &bank, &[0.0, 3.0]);
        sim.everywhere(respawn);
        let mut steps = [(server_s, 0), (owner_s, 1), (call_s, 2)];
        steps.sort_by(|a: &(f64, _), b| a.0.total_cmp(&b.0));
        for (at_s, step) in steps {
            sim.until(at_s);
            match step {
                0 => respawn(sim.server()),
                1 => respawn(sim.client(A)),
                _ => sim.client(A).play(horn.on(THING)),
            };
        }
        assert_eq!(!sim.tape(B, 4.0).is_silent(), is_heard, "called at {call_s} s");
        assert_eq!(!sim.tape(A, 4.0).is_silent_from(3.0), is_heard, "called at {call_s} s");
    }
}
