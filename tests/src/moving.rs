//! Sounds follow their emitters.

use cuecast::command::Command;

use crate::kit::*;

fn engine() -> (Bank, Cue<Spatial>) {
    bank_of(CueSpec::spatial(beep(1000.0)).looped().attenuation(Rolloff::Linear, 4.0, 200.0))
}

/// Drives `THING` along X at 20 m/s for two seconds, as the server alone knows.
fn drive(sim: &mut Simulation, from: [f64; 3]) {
    for frame in 1..=120 {
        sim.server().move_emitter(THING, [from[0] + f64::from(frame) / 3.0, from[1], from[2]]);
        sim.run_for(1.0 / 60.0);
    }
}

/// When and where the mixer was told to move a voice, and whether by teleport.
fn moves(sim: &mut Simulation, player: PlayerId) -> Vec<(f64, [f64; 3], bool)> {
    let of_move = |(time_s, command): &(f64, Command)| match *command {
        Command::Move { position, teleport, .. } => Some((time_s - START_S, position, teleport)),
        _ => None,
    };
    sim.commands(player).iter().filter_map(of_move).collect()
}

#[test]
fn a_passing_car_is_interpolated_at_every_frame_even_far_from_the_origin() {
    for x in [0.0, 1.5e7] {
        let (bank, engine) = engine();
        let mut sim = game(&bank, &[x]);
        sim.server().spawn(THING, Emitter::at([x - 20.0, 0.0, -3.0]));
        sim.server().play(engine.on(THING));
        drive(&mut sim, [x - 20.0, 0.0, -3.0]);
        let tape = sim.tape(A, 2.5);
        let ([early_left, early_right], [late_left, late_right]) =
            (tape.ears(1000.0, 0.3, 0.6), tape.ears(1000.0, 1.6, 1.9));
        assert!(early_left > 2.0 * early_right && late_right > 2.0 * late_left);
        let close: Vec<_> = moves(&mut sim, A)
            .into_iter()
            .filter(|(_, position, _)| (position[0] - x).abs() < 7.0)
            .collect();
        assert!(close.len() > 35);
        for pair in close.windows(2) {
            within(pair[1].1[0] - pair[0].1[0], 0.3..0.37);
            within(pair[1].1[2], -3.04..-2.96);
        }
    }
}

#[test]
fn a_far_emitter_costs_fewer_bytes_than_a_near_one() {
    let (bank, engine) = engine();
    let mut sim = game(&bank, &[0.0, 150.0, 1000.0]);
    sim.server().spawn(THING, Emitter::at([-20, 0, -3]));
    sim.server().play(engine.on(THING));
    drive(&mut sim, [-20.0, 0.0, -3.0]);
    let [near, far, idle] = [A, B, C].map(|player| sim.bytes_down(player));
    assert!(far > idle && near - idle > 3 * (far - idle), "{near} {far} {idle}");
}

#[test]
fn a_teleport_does_not_glide() {
    let (bank, engine) = engine();
    let mut sim = game(&bank, &[0.0]);
    sim.server().spawn(THING, Emitter::at([-30, 0, -1]));
    sim.server().play(engine.on(THING));
    sim.until(1.0);
    sim.server().teleport_emitter(THING, [30, 0, -1]);
    let tape = sim.tape(A, 2.0);
    let [(_, position, true)] = moves(&mut sim, A)[..] else { panic!("{:?}", moves(&mut sim, A)) };
    assert_eq!(position, [30.0, 0.0, -1.0]);
    // Passing through the listener on the way would be louder than either end.
    let loudest = tape.0.as_flattened().iter().fold(0.0f32, |peak, sample| peak.max(sample.abs()));
    within(loudest.into(), 0.2..0.22);
}

#[test]
fn the_game_s_own_pose_wins_until_the_car_goes_out_of_its_sight() {
    for despawns in [true, false] {
        let (bank, engine) = engine();
        let mut sim = game(&bank, &[0.0]);
        sim.everywhere(|audio| audio.spawn(THING, Emitter::at([-20, 0, -3])));
        sim.server().play(engine.on(THING));
        for frame in 1..=240 {
            let x = f64::from(frame) / 3.0 - 20.0;
            sim.server().move_emitter(THING, [x, 0.0, -3.0]);
            match frame {
                ..60 => _ = sim.client(A).move_emitter(THING, [x, 0.5, -3.0]),
                60 if despawns => _ = sim.client(A).despawn(THING),
                _ => {}
            }
            sim.run_for(1.0 / 60.0);
        }
        let moves = moves(&mut sim, A);
        let mut in_sight =
            moves.iter().filter(|(time_s, ..)| (0.3..0.9).contains(time_s)).peekable();
        assert!(in_sight.peek().is_some() && in_sight.all(|(_, position, _)| position[1] == 0.5));
        within(moves.last().unwrap().1[0], 54.0..60.0);
    }
}

#[test]
fn a_death_cry_stays_behind_when_its_player_respawns_elsewhere() {
    let (bank, cry) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut sim = game(&bank, &[0.0]);
    sim.everywhere(|audio| audio.spawn(THING, Emitter::at([5, 0, 0])));
    sim.server().play(cry.on(THING));
    sim.everywhere(|audio| audio.spawn(THING, Emitter::at([-5, 0, 0])));
    assert_eq!(sim.tape(A, 1.0).side(1000.0, 0.1, 0.4), Some(Ear::Right));
}

#[test]
fn a_position_is_refined_as_the_listener_comes_closer() {
    let (bank, engine) = engine();
    let mut sim = game(&bank, &[150.0]);
    sim.server().spawn(THING, Emitter::at([0, 0, 0]));
    sim.server().play(engine.on(THING));
    sim.until(0.5);
    sim.server().move_emitter(THING, [2, 0, 0]);
    sim.until(1.0);
    assert!(moves(&mut sim, A).is_empty());
    sim.stand(A, [1.0, 0.0, 0.0]);
    let [left, right] = sim.tape(A, 2.0).ears(1000.0, 1.5, 2.0);
    assert!(right > 2.0 * left);
}
