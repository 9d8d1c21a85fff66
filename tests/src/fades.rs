//! A fade on a call is heard alike by its owner, by others and by a late joiner.

use crate::kit::*;

const HZ: f64 = 500.0;

fn hum(trigger: Trigger) -> (Bank, Cue<Spatial>) {
    bank_of(CueSpec::spatial(Sound::tone(HZ as f32, 1.0)).looped().trigger(trigger))
}

/// Asserts the level at some times, as a share of the level at `whole_at_s`.
#[track_caller]
fn passes_through(tape: &Tape, whole_at_s: f64, points: &[(f64, f64)]) {
    for &(at_s, share) in points {
        within(tape.share(HZ, at_s, whole_at_s), share - 0.07..share + 0.07);
    }
    within(tape.roughness(HZ), 0.0..2e-4);
}

#[test]
fn a_play_a_volume_and_a_stop_fade_for_everybody_whoever_calls() {
    // The trigger, whether A is the host, and whether the owner and the server each call.
    for (trigger, is_hosted, owner_calls, server_calls) in [
        (Trigger::Server, false, false, true),
        (Trigger::Server, false, true, true),
        (Trigger::Server, true, true, false),
        (Trigger::Owner, false, true, false),
        (Trigger::Owner, false, true, true),
    ] {
        let (bank, hum) = hum(trigger);
        let mut sim = if is_hosted { hosted_game } else { game }(&bank, &[0.0, 3.0]);
        let mut at = |time_s: f64, act: fn(&mut Cuecast, Call<Spatial>) -> Outcome| {
            sim.until(time_s);
            let call = hum.on(body(A)).fade_s(2.0);
            owner_calls.then(|| act(sim.client(A), call.clone()));
            sim.run_for(if owner_calls { 0.05 } else { 0.0 });
            server_calls.then(|| act(sim.server(), call));
        };
        at(0.0, |audio, call| audio.play(call));
        at(3.0, |audio, call| audio.change(call, Change::VolumeDb(-6.02)));
        at(6.0, |audio, call| audio.stop(call));
        for player in [A, B] {
            let tape = sim.tape(player, 10.0);
            let points = [(0.6, 0.27), (1.6, 0.77), (4.1, 0.75), (5.5, 0.5), (7.1, 0.25)];
            passes_through(&tape, 2.7, &points);
            assert!(tape.is_silent_from(8.3) && sim.heard(player).len() == 1);
        }
        assert_eq!(sim.server().playing(hum.on(body(A))), None);
    }
}

#[test]
fn a_joiner_hears_each_fade_from_where_it_stands() {
    let acts: [fn(&mut Cuecast, Call<Spatial>) -> Outcome; 3] = [
        |_, _| Outcome::Accepted,
        |audio, call| audio.change(call, Change::VolumeDb(-20.0)),
        |audio, call| audio.stop(call),
    ];
    for (index, act) in acts.into_iter().enumerate() {
        let (bank, hum) = hum(Trigger::Server);
        let mut sim = game(&bank, &[0.0]);
        sim.server().play(hum.at([0, 0, -2]).fade_s(if index == 0 { 6.0 } else { 0.0 }));
        sim.until(0.5);
        act(sim.server(), hum.at([0, 0, -2]).fade_s(5.5));
        sim.until(2.0);
        sim.join(B);
        sim.stand(B, [0.0; 3]);
        let [early, late] = [A, B].map(|player| sim.tape(player, 7.0));
        for at_s in [2.7, 4.0, 5.0] {
            let level = |tape: &Tape| tape.level(HZ, at_s, at_s + 0.02);
            within(level(&late) / level(&early), 0.93..1.07);
        }
        assert!(!(0.7..1.4).contains(&late.share(HZ, 5.0, 2.7)), "it did not fade");
    }
}

#[test]
fn a_fading_sound_follows_its_emitter_outlives_it_and_yields_to_a_plain_stop() {
    let (bank, hum) = hum(Trigger::Server);
    let mut sim = game(&bank, &[0.0]);
    for id in [THING, EmitterId(101)] {
        sim.server().spawn(id, Emitter::at([-3, 0, 0]));
        sim.server().play(hum.on(id));
        sim.run_for(0.5);
        sim.server().stop(hum.on(id).fade_s(2.0));
        sim.server().change(hum.on(id), Change::VolumeDb(6.0));
        sim.server().move_emitter(id, [3, 0, 0]);
        sim.run_for(0.5);
        if id == THING {
            sim.server().despawn(id)
        } else {
            sim.server().stop(hum.on(id))
        };
        sim.run_for(2.0);
    }
    let tape = sim.tape(A, 6.0);
    assert_eq!(tape.side(HZ, 1.0, 1.1), Some(Ear::Right));
    within(tape.share(HZ, 1.6, 0.4), 0.45..0.55);
    assert!(tape.lacks(HZ, 2.7, 3.0) && tape.holds(HZ, 3.2, 4.0) && tape.is_silent_from(4.25));
}

#[test]
fn a_predicted_fade_that_the_server_never_makes_is_undone() {
    let (bank, hum) = hum(Trigger::Server);
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(hum.on(body(A)).fade_s(0.1));
    sim.until(1.0);
    sim.client(A).stop(hum.on(body(A)).fade_s(1.0));
    passes_through(&sim.tape(A, 3.0), 0.5, &[(1.5, 0.5), (1.8, 1.0), (2.5, 1.0)]);
}

#[test]
fn a_tap_shorter_than_the_round_trip_fades_out_once() {
    let (bank, hum) = hum(Trigger::Owner);
    let mut sim = game_over(Network::rtt_ms(300.0), &bank, &[0.0, 3.0]);
    sim.client(A).play(hum.on(body(A)));
    sim.until(0.1);
    sim.client(A).stop(hum.on(body(A)).fade_s(1.0));
    for player in [A, B] {
        let tape = sim.tape(player, 3.0);
        let [(from_s, to_s)] = tape.bursts()[..] else { panic!("{:?}", tape.bursts()) };
        within(to_s - from_s, 1.05..1.15);
        within(tape.share(HZ, from_s + 0.6, from_s + 0.05), 0.45..0.55);
    }
}

#[test]
fn a_fade_runs_on_while_the_game_stalls_and_when_asked_for_at_every_frame() {
    let (bank, hum) = hum(Trigger::Each);
    let mut sim = game(&bank, &[0.0]);
    sim.client(A).play(hum.on(body(A)));
    sim.until(0.5);
    for _ in 0..30 {
        sim.client(A).change(hum.on(body(A)).fade_s(2.0), Change::VolumeDb(-120.0));
        sim.run_for(1.0 / 60.0);
    }
    sim.stall(A, 2.0);
    passes_through(&sim.tape(A, 3.5), 0.3, &[(1.0, 0.75), (2.0, 0.25), (2.6, 0.0)]);
}

#[test]
fn a_fade_out_ends_on_time_however_late_a_lossy_link_tells_of_it() {
    let (bank, hum) = hum(Trigger::Owner);
    let network = Network::rtt_ms(200.0).loss(0.3).jitter_ms(50.0);
    for seed in 1..=4 {
        let mut sim = settle(Simulation::dedicated(Setup::new(&bank), network, seed), &[0.0, 3.0]);
        sim.client(A).play(hum.on(body(A)));
        sim.until(2.0);
        sim.client(A).stop(hum.on(body(A)).fade_s(3.0));
        let tape = sim.tape(B, 7.0);
        within(tape.share(HZ, 4.9, 1.8), 0.1..0.45);
        assert!(tape.is_silent_from(5.7));
    }
}

#[test]
fn a_fade_that_is_no_length_of_time_is_refused() {
    let (bank, hum) = hum(Trigger::Server);
    let mut audio = Setup::new(&bank).output(Output::Commands).solo();
    for seconds in [-1.0, f32::NAN, f32::INFINITY, 3601.0] {
        let outcome = audio.play(hum.at([0, 0, 0]).fade_s(seconds));
        assert_eq!(outcome, Outcome::Refused(Reason::BadNumber));
    }
}
