//! A bystander's own copy of a loop, begun out of earshot, ends with the server's.

use crate::kit::*;

/// B starts a hum on something 200 m away, the server does what `scene` says, and B goes there.
fn hears_it_on_arrival(at_a_point: bool, scene: impl Fn(&mut Simulation, Call<Spatial>)) -> bool {
    let (bank, hum) = bank_of(CueSpec::spatial(Sound::tone(500.0, 1.0)).looped());
    let mut sim = game_over(Network::rtt_ms(100.0).loss(0.1), &bank, &[0.0, 200.0]);
    sim.everywhere(|audio| audio.spawn(THING, Emitter::at([0, 0, 0]).owned_by(A)));
    let call = if at_a_point { hum.at([0, 0, 0]) } else { hum.on(THING) };
    sim.client(B).play(call.clone());
    scene(&mut sim, call);
    sim.until(20.0);
    let here = sim.client(B).playing(hum.on(THING)).is_some();
    assert!(at_a_point || here, "it was told of a stop that it could not hear");
    sim.stand(B, [if at_a_point { 2.0 } else { -30.0 }, 0.0, 0.0]);
    sim.everywhere(|audio| audio.teleport_emitter(THING, [-32, 0, 0]));
    let tape = sim.tape(B, 23.0);
    assert!(tape.0.as_flattened().iter().all(|sample| sample.abs() < 0.26), "two copies overlap");
    assert!(tape.holds(500.0, 20.5, 22.9) || tape.is_silent_from(20.5));
    !tape.is_silent_from(20.5)
}

#[test]
fn a_loop_that_the_server_stopped_meanwhile_is_not_heard_on_arrival() {
    for at_a_point in [false, true] {
        assert!(!hears_it_on_arrival(at_a_point, |sim, call| {
            sim.server().play(call.clone());
            sim.until(5.0);
            sim.server().stop(call);
        }));
    }
}

#[test]
fn one_that_the_server_never_played_or_still_plays_is_heard_once() {
    for at_a_point in [false, true] {
        assert!(hears_it_on_arrival(at_a_point, |_, _| {}));
        assert!(hears_it_on_arrival(at_a_point, |sim, call| _ = sim.server().play(call)));
    }
}

#[test]
fn a_stop_that_came_before_it_or_was_not_for_this_player_leaves_it_alone() {
    assert!(hears_it_on_arrival(false, |sim, call| {
        sim.server().play(call.clone());
        sim.server().stop(call.clone());
        sim.until(5.0);
        sim.client(B).stop(call.clone());
        sim.client(B).play(call);
    }));
    assert!(hears_it_on_arrival(false, |sim, call| {
        sim.server().play(call.clone().except([B]));
        sim.until(5.0);
        sim.server().stop(call);
    }));
}
