//! Doors that move.

use super::*;

/// In line with the door, so that nothing is lost round its edge.
const BEFORE: [f64; 3] = [8.0, 1.0, 2.0];
const BEHIND: [f64; 3] = [8.0, 1.0, -2.0];

#[test]
fn a_door_opens_by_degrees_for_a_host_and_a_client() {
    let (bank, hum) = bank_of(drone(1000.0));
    let sim = Simulation::host(Setup::new(&bank), Network::rtt_ms(100.0), 1, A);
    let mut sim = enter(sim, &level(TWO_ROOMS), &[BEFORE, BEFORE]);
    sim.server().play(hum.at(BEHIND));
    for (at_s, open) in [(1.0, 0.5), (2.0, 0.1), (3.0, 0.0)] {
        sim.until(at_s);
        sim.server().open_portal("door", open);
    }
    for tape in [A, B].map(|player| sim.tape(player, 4.0)) {
        let share = |at_s: f64| tape.level(1000.0, at_s + 0.4, at_s + 1.0) / FULL;
        within(share(0.0), 0.98..1.02);
        within(share(1.0), 0.58..0.66);
        within(share(2.0), 0.17..0.23);
        assert!(tape.is_silent_from(3.3));
        within(Tape(tape.0[24_000..].into()).roughness(1000.0), 0.0..0.002);
    }
}

#[test]
fn opening_a_door_lets_in_the_rest_of_a_song() {
    let (bank, song) = bank_of(CueSpec::spatial(scale(5)));
    let mut sim = game_in(&level(TWO_ROOMS), &bank, &[BEFORE, [7.0, 1.0, -2.0]]);
    sim.server().open_portal("door", 0.0);
    sim.until(0.5);
    sim.server().play(song.at(BEHIND));
    sim.until(2.7);
    sim.server().open_portal("door", 1.0);
    let [outside, inside] = [A, B].map(|player| sim.tape(player, 5.0));
    within(outside.bursts()[0].0, 2.7..2.9);
    within(outside.reaches(3) - inside.reaches(3), -0.005..0.005);
}

#[test]
fn a_shot_through_a_door_that_opens_in_the_same_tick_is_heard() {
    let (bank, shot) = bank_of(CueSpec::spatial(Sound::tone(1000.0, 0.2)));
    let mut sim = game_in(&level(TWO_ROOMS), &bank, &[BEFORE]);
    sim.server().open_portal("door", 0.0);
    sim.until(1.0);
    sim.server().open_portal("door", 1.0);
    sim.server().play(shot.at(BEHIND));
    within(sim.tape(A, 2.0).once(0.2), 1.0..1.2);
}

#[test]
fn doors_converge_under_loss_and_reach_a_late_joiner_and_a_late_loader() {
    let doors = (0..600).map(|it| format!("portal.d{it} = {{ between = ['north', 'south'], position = [1, 1, 0], size = [1, 1] }}\n"));
    let level = level(&format!("{TWO_ROOMS}{}", doors.collect::<String>()));
    let network = Network::rtt_ms(200.0).jitter_ms(80.0).loss(0.3);
    let mut sim =
        enter(Simulation::dedicated(Setup::new(&Bank::new()), network, 7), &level, &[SOUTH]);
    sim.join(C);
    let open = |door: u16, step: u16| f32::from((door * 7 + step * 13) % 256) / 255.0;
    for step in 0..30 {
        for door in 0..600 {
            sim.server().open_portal(&format!("d{door}")[..], open(door, step));
        }
        sim.run_for(0.05);
    }
    join(&mut sim, &level, B, SOUTH);
    sim.run_for(6.0);
    sim.client(C).set_level(&level).unwrap();
    for (player, door) in
        [A, B, C].into_iter().flat_map(|player| (0..600).map(move |door| (player, door)))
    {
        assert_eq!(sim.client(player).opening(&format!("d{door}")[..]), Some(open(door, 29)));
    }
}

#[test]
fn a_client_s_door_is_a_prediction_unless_the_server_has_no_level() {
    let (level, mut sim) = (level(TWO_ROOMS), game(&Bank::new(), &[0.0]));
    let after = |sim: &mut Simulation, seconds| {
        sim.run_for(seconds);
        sim.client(A).opening("door").unwrap()
    };
    sim.client(A).set_level(&level).unwrap();
    sim.client(A).open_portal("door", 0.25);
    assert_eq!(after(&mut sim, 2.0), 0.25);
    sim.server().set_level(&level).unwrap();
    assert_eq!(after(&mut sim, 1.0), 1.0);
    sim.client(A).open_portal("door", 0.5);
    assert_eq!([0.0, 0.4, 0.4].map(|seconds| after(&mut sim, seconds)), [0.5, 0.5, 1.0]);
}

#[test]
fn a_new_level_and_a_restarted_server_put_the_doors_back() {
    let level = level(TWO_ROOMS);
    let mut sim = game_in(&level, &Bank::new(), &[SOUTH]);
    for restarts in [false, true] {
        sim.server().open_portal("door", 0.0);
        sim.run_for(1.0);
        assert_eq!(sim.client(A).opening("door"), Some(0.0));
        if restarts {
            sim.restart_server();
        }
        sim.server().set_level(&level).unwrap();
        sim.run_for(1.0);
        assert_eq!(sim.client(A).opening("door"), Some(1.0));
    }
}

#[test]
fn a_wrong_name_or_share_is_refused() {
    let mut sim = game_in(&level(TWO_ROOMS), &Bank::new(), &[SOUTH]);
    sim.everywhere(|audio| {
        assert_eq!(audio.open_portal("dor", 1.0), Outcome::Refused(Reason::NotInLevel));
        assert_eq!(audio.open_portal("door", f32::NAN), Outcome::Refused(Reason::BadNumber));
    });
}
