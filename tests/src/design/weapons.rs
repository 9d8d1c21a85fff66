//! Shots that travel, change with distance, and pass by.

use super::*;

const FAR: &str = "attenuation.far = { rolloff = 'linear', min_distance = 700, max_distance = 800, travel = true }\n";

#[test]
fn a_shot_travels_with_the_place_and_signals_that_it_was_fired_with() {
    let bank = bank(&format!(
        "{FAR}signal.charge = {{}}
         cue.shot = {{ kind = 'spatial', attenuation = 'far', sounds = '1000', pitch_by = {{ signal = 'charge', points = [[0, 1], [1, 2]] }} }}"
    ));
    let mut sim = scene(&bank, &[1.0, 687.0]);
    sim.server().play(bank.spatial("shot").unwrap().on(THING));
    sim.until(0.5);
    sim.server().set_signal(THING, bank.signal("charge").unwrap(), 1);
    sim.server().teleport_emitter(THING, [700, 0, 0]);
    let (near, far) = (sim.tape(A, 3.0), sim.tape(B, 3.0));
    let at_s = far.once(0.2);
    within(at_s - near.once(0.2), 1.99..2.01);
    assert_eq!(far.side(1000.0, at_s, at_s + 0.2), Some(Ear::Left));
}

#[test]
fn the_near_layer_gives_way_to_the_far_one() {
    let bank = bank(&format!(
        "{FAR}cue.shot = {{ kind = 'spatial', attenuation = 'far', graph = {{ patch = 'gunshot', with = {{ near = '2000x1', far = '500x1' }} }} }}"
    ));
    let mut sim = scene(&bank, &[5.0, 45.0, 100.0]);
    sim.server().play(bank.spatial("shot").unwrap().on(THING));
    for (player, near_db) in [(A, 30.0), (B, 0.0), (C, -30.0)] {
        let tape = sim.tape(player, 2.0);
        let over_db = 20.0 * (tape.level(2000.0, 0.6, 1.0) / tape.level(500.0, 0.6, 1.0)).log10();
        within(over_db - near_db, -1.0..1.0);
    }
}

#[test]
fn a_bullet_whizzes_past_those_near_its_path_and_never_its_shooter() {
    let bank = bank(
        "attenuation.close = { rolloff = 'linear', min_distance = 5, max_distance = 6 }
         [cue.whiz]
         kind = 'spatial'
         attenuation = 'close'
         flyby = 200
         graph.sequence = [{ sound = '2000', ahead = -3 }, { sound = '500', ahead = 3 }]",
    );
    let [wide, beyond] = [PlayerId(4), PlayerId(5)];
    let mut sim = game(&bank, &[0.0; 5]);
    for (player, x, z) in
        [(B, 50.0, 0.5), (C, 150.0, 0.5), (wide, 50.0, 20.0), (beyond, 220.0, 0.0)]
    {
        sim.stand(player, [x, 0.0, z]);
    }
    sim.until(0.5);
    let shot = bank.spatial("whiz").unwrap().on(body(A)).towards([200, 0, 0]).key(1);
    sim.client(A).play(shot.clone());
    sim.server().play(shot);
    let [first, second] = [B, C].map(|it| sim.tape(it, 2.5));
    let at_s = onset(&first, 2000.0, 0.0);
    within(onset(&second, 2000.0, 0.0) - at_s, 0.49..0.51);
    assert_eq!(first.side(2000.0, at_s, at_s + 0.18), Some(Ear::Left));
    assert_eq!(first.side(500.0, at_s + 0.22, at_s + 0.4), Some(Ear::Right));
    assert!([A, wide, beyond].iter().all(|&it| sim.tape(it, 2.5).is_silent()));
}
