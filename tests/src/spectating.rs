//! Hearing through another player's ears, live or after the fact.

use std::time::Duration;

use crate::kit::*;

#[test]
fn a_spectator_hears_the_surroundings_markers_and_radio_of_the_followed_player() {
    let mut bank = Bank::new();
    let fire = bank.add("fire", CueSpec::spatial(beep(500.0)).looped()).unwrap();
    let gun =
        bank.add("gun", CueSpec::spatial(beep(1000.0)).owner_sound(beep(1500.0)).looped()).unwrap();
    let marker = bank.add("marker", CueSpec::local(beep(2000.0)).looped()).unwrap();
    let radio =
        bank.add("radio", CueSpec::global(beep(2500.0)).audience(Audience::Team).looped()).unwrap();
    let secret =
        bank.add("secret", CueSpec::local(beep(3000.0)).looped().spectators(false)).unwrap();
    let own = bank.add("own", CueSpec::local(beep(3500.0)).looped()).unwrap();
    let mut sim = game(&bank, &[0.0, 300.0]);
    sim.server().set_listeners(A, &[Pose::at([0, 0, 0]).with_yaw_deg(90.0)]);
    let server = sim.server();
    server.play(fire.at([0, 0, -3]));
    server.play(gun.on(body(A)));
    server.play(radio.on(body(A)));
    for call in [marker.to(A), secret.to(A), own.to(B)] {
        server.play(call.volume_db(-12.0));
    }
    server.follow(B, A);
    sim.until(2.0);
    sim.server().follow(B, None);

    let tape = sim.tape(B, 3.0);
    let heard = |from_s: f64, to_s: f64| {
        (1..=7)
            .map(|step| 500 * step)
            .filter(|&hz| tape.level(hz.into(), from_s, to_s) > 0.01)
            .collect::<Vec<_>>()
    };
    assert_eq!(heard(0.5, 2.0), [500, 1500, 2000, 2500, 3500]);
    let [left, right] = tape.ears(500.0, 0.5, 2.0);
    assert!(right > 2.0 * left);
    assert_eq!(heard(2.4, 3.0), [3500]);
}

#[test]
fn following_somebody_does_not_reveal_a_hidden_player() {
    let (bank, step) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut sim = game(&bank, &[0.0, 2.0, 300.0]);
    sim.server().hide(A, [B]);
    sim.server().follow(C, B);
    sim.until(0.5);
    sim.server().play(step.on(body(A)));
    sim.tape(B, 1.5).once(0.2);
    assert!(sim.tape(C, 1.5).is_silent());
}

#[test]
fn a_kill_cam_replays_what_the_killer_heard_over_a_quieter_world() {
    let mut bank = Bank::new();
    let gun = bank.add("gun", CueSpec::spatial(beep(1000.0)).owner_sound(beep(1500.0))).unwrap();
    let car = bank.add("car", CueSpec::spatial(beep(2000.0)).looped()).unwrap();
    let fan = bank.add("fan", CueSpec::spatial(beep(500.0)).looped()).unwrap();
    let setup = Setup::new(&bank).replays(true);
    let mut sim =
        settle(Simulation::dedicated(setup, Network::rtt_ms(100.0), 1), &[0.0, 300.0, 300.0]);
    sim.server().play(fan.at([300, 0, -2]));
    sim.server().spawn(THING, Emitter::at([-3, 0, 0]));
    sim.server().play(car.on(THING));
    sim.until(1.0);
    sim.server().play(gun.on(body(A)));
    // The killer steps past the car, which then stops.
    sim.until(5.0);
    sim.stand(A, [-6.0, 0.0, 0.0]);
    sim.until(8.0);
    sim.server().play(gun.on(body(A)));
    sim.until(10.0);
    sim.server().despawn(THING);
    sim.until(12.0);
    assert_eq!(
        sim.server().start_replay(B, A, Duration::from_secs(11)),
        Outcome::Refused(Reason::Limit)
    );
    assert_eq!(sim.server().start_replay(B, A, Duration::from_secs(10)), Outcome::Accepted);

    let tape = sim.tape(B, 24.0);
    assert_eq!(
        (tape.side(2000.0, 12.5, 15.0), tape.side(2000.0, 15.5, 19.5)),
        (Some(Ear::Left), Some(Ear::Right))
    );
    assert!(tape.lacks(2000.0, 20.3, 24.0));
    assert!(
        tape.lacks(1500.0, 12.3, 15.0)
            && tape.holds(1500.0, 18.15, 18.3)
            && tape.lacks(1000.0, 18.15, 18.3)
    );
    let full = tape.level(500.0, 5.0, 6.0);
    within(tape.level(500.0, 13.0, 14.0) / full, 0.24..0.26);
    within(tape.level(500.0, 23.0, 24.0) / full, 0.99..1.01);
    assert_eq!(sim.heard(C).len(), 1, "nobody else hears a replay");
}
