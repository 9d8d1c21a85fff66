//! Standing sounds, and sounds with a shape.

use cuecast::level::Shape;

use super::*;

fn bank() -> Bank {
    bank_of(CueSpec::spatial(Sound::tone(500.0, 1.0)).looped().attenuation(
        Rolloff::Linear,
        2.0,
        22.0,
    ))
    .0
}

/// What a player at each place hears of a level's standing sound.
fn heard(level: &str, places: &[[f64; 3]]) -> Vec<(f64, Option<Ear>)> {
    let mut sim = game_in(&self::level(level), &bank(), places);
    let tapes = (1..=places.len() as u64).map(|player| sim.tape(PlayerId(player), 0.5));
    tapes
        .map(|tape| {
            ((100.0 * tape.level(500.0, 0.0, 0.5) / FULL).round(), tape.side(500.0, 0.0, 0.5))
        })
        .collect()
}

#[test]
fn a_room_s_tone_is_even_inside_and_comes_from_its_door_outside() {
    let level = "
        room.hall = { min = [0, 0, 0], max = [100, 6, 12], transmission = 0, tone = 'cue' }
        portal.door = { between = ['hall', 'outdoors'], position = [100, 1, 6], size = [1, 2] }
    ";
    let places = [[1.0, 1.0, 1.0], [99.0, 5.0, 11.0], [112.0, 1.0, 6.0], [50.0, 1.0, 13.0]];
    assert_eq!(
        heard(level, &places),
        [(100.0, None), (100.0, None), (50.0, Some(Ear::Left)), (0.0, None)]
    );
}

#[test]
fn a_river_a_lake_and_a_forest_are_heard_from_their_nearest_part() {
    let forms = [
        "line = [[0, 0, -900], [0, 0, 900]]",
        "area = [[0, 0, -900], [0, 0, 900], [-500, 0, 900], [-500, 0, -900]]",
        "min = [-500, -1, -900], max = [0, 9, 900]",
    ];
    for (form, within) in forms.into_iter().zip([0.0, 100.0, 100.0]) {
        let places =
            [[12.0, 0.0, 800.0], [12.0, 0.0, -800.0], [30.0, 0.0, 0.0], [-200.0, 0.0, 0.0]];
        let heard = heard(&format!("sound.it = {{ cue = 'cue', {form} }}"), &places);
        assert_eq!(
            heard,
            [(50.0, Some(Ear::Left)), (50.0, Some(Ear::Left)), (0.0, None), (within, None)],
            "{form}"
        );
    }
}

#[test]
fn a_forest_is_muffled_in_a_hut_within_it() {
    let level = "
        sound.forest = { cue = 'cue', min = [-50, 0, -50], max = [50, 20, 50] }
        room.hut = { min = [-3, 0, -3], max = [3, 12, 3], transmission = 0.1 }
    ";
    assert_eq!(heard(level, &[[0.0, 1.0, 0.0], [9.0, 1.0, 0.0]]), [(10.0, None), (100.0, None)]);
}

#[test]
fn a_shaped_emitter_needs_no_level_and_is_sent_only_near_its_shape() {
    let bank = bank();
    let mut sim = game(&bank, &[60.0]);
    sim.server().spawn(THING, Emitter::at([0, 0, 500]));
    sim.server().set_shape(THING, Shape::line([[0, 0, 0], [0, 0, -1000]]).unwrap());
    sim.server().play(bank.spatial("cue").unwrap().on(THING));
    sim.until(1.0);
    assert_eq!(sim.server().counters().sent, 0);
    sim.server().move_emitter(THING, [48, 0, 500]);
    let tape = sim.tape(A, 2.0);
    within(tape.level(500.0, 1.5, 2.0) / FULL, 0.49..0.51);
}

#[test]
fn standing_sounds_end_with_their_level_and_reach_a_client_that_lacks_it() {
    let mut sim = game(&bank(), &[0.0]);
    let level = level("sound.fan = { cue = 'cue', position = [1, 0, 0] }");
    for at_s in [0.0, 1.0] {
        sim.until(at_s);
        sim.server().set_level(&level).unwrap();
    }
    sim.until(2.0);
    sim.server().clear_level(WorldId(0));
    let tape = sim.tape(A, 3.0);
    within(tape.level(500.0, 1.5, 2.0) / FULL, 0.98..1.02);
    assert!(tape.is_silent_from(2.3));
}

#[test]
fn a_cue_that_each_client_plays_costs_no_bytes() {
    let bank = bank_of(drone(500.0).trigger(Trigger::Each)).0;
    let mut sim =
        game_in(&level("sound.fan = { cue = 'cue', position = [1, 0, 0] }"), &bank, &[[0.0; 3]]);
    assert!(sim.tape(A, 1.0).holds(500.0, 0.0, 1.0) && sim.server().counters().sent == 0);
}

#[test]
fn a_standing_sound_with_the_wrong_cue_is_an_error_and_changes_nothing() {
    let mut server = Cuecast::dedicated(&bank());
    let faults = [
        ("sound.fan = { cue = 'cu', position = [1, 0, 0] }", "did you mean `cue`?"),
        (
            "sound.fan = { cue = 'cue' }",
            "sound `fan`: `cue` names `cue`, and needs a global cue that loops",
        ),
    ];
    for (sound, message) in faults {
        let error =
            server.set_level(&level(&format!("{sound}{TWO_ROOMS}"))).unwrap_err().to_string();
        assert!(error.contains(message) && server.opening("door").is_none(), "{error}");
    }
}
