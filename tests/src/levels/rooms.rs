//! Walls between rooms, and what the server keeps back.

use super::*;

#[test]
fn a_wall_passes_its_share_and_a_shut_door_adds_nothing() {
    let (bank, hum) = bank_of(drone(500.0));
    let mut sim =
        game_in(&level(&TWO_ROOMS.replace("n = 0", "n = 0.1")), &bank, &[SOUTH, [4.0, 1.0, -4.0]]);
    sim.server().open_portal("door", 0.0);
    sim.server().play(hum.at(NORTH));
    let [beyond, beside] = [A, B].map(|player| sim.tape(player, 1.0).level(500.0, 0.5, 1.0));
    within(beside / FULL, 0.98..1.02);
    within(beyond / beside, 0.098..0.102);
}

#[test]
fn the_next_room_is_heard_from_its_door_and_along_the_way_there() {
    let (bank, shot) =
        bank_of(CueSpec::spatial(beep(100.0)).attenuation(Rolloff::Linear, 1.0, 21.0));
    let mut sim = game_in(&level(TWO_ROOMS), &bank, &[SOUTH]);
    sim.server().play(shot.at(NORTH));
    sim.until(0.2);
    let (_, route) = sim.client(A).routes().next().unwrap();
    assert_eq!(route.past, [level::Landmark::Portal { name: "door".into(), open: 1.0 }]);
    assert_eq!(route.points, [NORTH, [7.5, 1.0, 0.0], SOUTH]);
    let tape = sim.tape(A, 1.0);
    let [left, right] = tape.ears(100.0, 0.15, 0.3);
    assert!(right > 2.0 * left, "the sound is to the left, and the door to the right");
    // It is 4.5 m off and 9.9 m by the door, round which bass loses under 4 dB.
    within(left.hypot(right) / FULL, 0.35..0.555);
}

#[test]
fn nothing_is_sent_through_a_soundproof_wall_or_too_far_round_it() {
    let long_way = "
        room.tunnel = { min = [-60, 0, -6], max = [0, 3, -1], transmission = 0 }
        room.back = { min = [-60, 0, -1], max = [0, 3, 6], transmission = 0 }
        portal.a = { between = ['north', 'tunnel'], position = [0, 1, -3], size = [1, 2] }
        portal.b = { between = ['tunnel', 'back'], position = [-58, 1, -1], size = [1, 2] }
        portal.c = { between = ['back', 'south'], position = [0, 1, 3], size = [1, 2] }
    ";
    let (bank, step) = bank_of(CueSpec::spatial(beep(500.0)));
    for more in ["", long_way] {
        let mut sim = game_in(&level(&format!("{TWO_ROOMS}{more}")), &bank, &[SOUTH]);
        sim.server().open_portal("door", 0.0);
        sim.server().play(step.at(NORTH));
        assert!(sim.tape(A, 1.0).is_silent());
        assert_eq!(
            (sim.server().counters().sent, sim.missed(A)),
            (0, [(Reason::Sealed, 1)].into())
        );
    }
}

#[test]
fn a_cue_that_opts_out_is_sent_and_heard_through_anything() {
    let (bank, siren) = bank_of(drone(500.0).occlusion(false));
    let mut sim = game_in(&level(TWO_ROOMS), &bank, &[SOUTH]);
    sim.server().open_portal("door", 0.0);
    sim.server().play(siren.at(NORTH));
    within(sim.tape(A, 1.0).level(500.0, 0.5, 1.0) / FULL, 0.98..1.02);
}

#[test]
fn a_client_s_own_sound_behind_a_soundproof_wall_takes_no_voice() {
    let (bank, step) = bank_of(CueSpec::spatial(beep(500.0)).trigger(Trigger::Each));
    let mut sim = game_in(
        &level(&format!("{}, open = 0 }}", TWO_ROOMS.trim_end().trim_end_matches('}'))),
        &bank,
        &[SOUTH],
    );
    sim.client(A).play(step.at(NORTH));
    assert!(sim.commands(A).iter().all(|(_, it)| !matches!(it, command::Command::Start(..))));
    assert_eq!(sim.missed(A), [(Reason::Sealed, 1)].into());
}

#[test]
fn a_door_s_own_sound_is_heard_on_both_sides() {
    let (bank, slam) = bank_of(CueSpec::spatial(beep(500.0)));
    let mut sim = game_in(&level(TWO_ROOMS), &bank, &[NORTH, SOUTH]);
    sim.server().open_portal("door", 0.0);
    sim.server().play(slam.at([8.0, 1.0, 0.0]));
    assert!([A, B].into_iter().all(|player| sim.tape(player, 1.0).holds(500.0, 0.15, 0.3)));
}

#[test]
fn a_loop_that_is_carried_into_a_sealed_room_is_withdrawn_and_comes_back() {
    let (bank, hum) = bank_of(drone(500.0));
    let mut sim = game_in(&level(TWO_ROOMS), &bank, &[SOUTH]);
    sim.server().open_portal("door", 0.0);
    sim.server().spawn(THING, Emitter::at([4.0, 1.0, 0.5]));
    sim.server().play(hum.on(THING));
    for (at_s, z) in [(1.0, -0.5), (2.0, 0.5)] {
        sim.until(at_s);
        sim.server().move_emitter(THING, [4.0, 1.0, z]);
    }
    let tape = sim.tape(A, 3.0);
    assert!(
        tape.holds(500.0, 0.3, 1.0) && tape.lacks(500.0, 1.3, 2.0) && tape.holds(500.0, 2.3, 3.0)
    );
    assert_eq!(sim.server().counters().sent, 2);
}

#[test]
fn a_concealed_sound_is_not_rounded_into_another_room() {
    let (bank, step) = bank_of(CueSpec::spatial(beep(500.0)).concealed(8.0));
    let mut sim = game_in(&level(TWO_ROOMS), &bank, &[SOUTH]);
    sim.server().open_portal("door", 0.0);
    sim.server().play(step.at([3.0, 1.0, 1.0]));
    assert!(sim.tape(A, 1.0).holds(500.0, 0.15, 0.3));
}

#[test]
fn on_a_split_screen_the_listener_in_its_room_hears_it_though_another_is_nearer() {
    let (bank, hum) = bank_of(drone(500.0));
    let mut sim = game_in(&level(TWO_ROOMS), &bank, &[SOUTH]);
    let ears = [Pose::at([1.0, 1.0, 1.0]), Pose::at([9.0, 1.0, -2.0]).with_yaw_deg(180.0)];
    sim.everywhere(|audio| audio.set_listeners(A, &ears));
    sim.server().open_portal("door", 0.0);
    sim.server().play(hum.at(NORTH));
    let tape = sim.tape(A, 1.0);
    within(tape.level(500.0, 0.5, 1.0) / FULL, 0.98..1.02);
    assert_eq!(tape.side(500.0, 0.5, 1.0), Some(Ear::Right));
}

#[test]
fn each_world_has_its_own_level_and_its_own_doors() {
    let ((bank, hum), rooms, other) = (bank_of(drone(500.0)), level(TWO_ROOMS), WorldId(1));
    let mut sim = game_in(&rooms, &bank, &[SOUTH]);
    sim.everywhere(|audio| audio.set_level(&rooms.clone().in_world(other)).unwrap());
    sim.server().open_portal((other, "door"), 0.0);
    for world in 0..3 {
        sim.server().play(hum.at(NORTH).in_world(WorldId(world)));
    }
    // Only the server is told of the moves.
    for world in [1, 2] {
        sim.until(f64::from(world));
        sim.server().set_player_world(A, WorldId(world));
    }
    let tape = sim.tape(A, 3.0);
    assert!(tape.lacks(500.0, 1.3, 2.0));
    within(tape.level(500.0, 0.5, 1.0) / FULL, 0.2..0.7);
    within(tape.level(500.0, 2.5, 3.0) / FULL, 0.98..1.02);
}
