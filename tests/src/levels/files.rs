//! The level file.

use cuecast::level::Room;

use super::*;

const SLAB: &str = "v 0 0 0\nv 0 300 0\nv 0 0 400\nusemtl Glass\nf 1 2 3\n";

#[test]
fn each_mistake_is_an_error_on_its_own_line() {
    let room = "[room.hall]\nmin = [0, 0, 0]\nmax = [4, 3, 4]\n";
    let door = "[portal.door]\nposition = [4, 1, 2]\nsize = [1, 2]\n";
    let mistakes = [
        (format!("{room}transmision = 0"), "did you mean `transmission`?"),
        (format!("{room}transmission = 2"), "room `hall`: `transmission` must be from 0 to 1"),
        (format!("{room}material = 'wod'"), "did you mean `wood`?"),
        (format!("{room}points = []"), "`points` cannot go with `min`"),
        (format!("{room}floor = 'carpet'"), "give the room a `material`"),
        (format!("{room}{door}between = ['hal', 'outdoors']"), "did you mean `hall`?"),
        (format!("{room}{door}between = ['hall', 'hall']"), "two different rooms"),
        ("[room.hall]\nmin = [0, 0, 0]\nmax = [4, 0, 4]".into(), "above `min` on every axis"),
        (
            "[room.a]\npoints = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]".into(),
            "enclose some space",
        ),
        ("room.outdoors = { min = [0, 0, 0], max = [1, 1, 1] }".into(), "its name is taken"),
        ("[sound.river]\ncue = 'a'\nline = [[0, 0, 0]]".into(), "a line needs 2 to 64 points"),
        ("[[mesh]]\nfile = 'slap.obj'".into(), "did you mean `slab.obj`?"),
        ("[[mesh]]\nfile = 'slab.obj'\nsurfaces.Glas = 'wood'".into(), "did you mean `Glass`?"),
        ("unit = 'yd'".into(), "`unit` cannot be `yd`"),
    ];
    for (text, message) in mistakes {
        let error = read(&text, &[("slab.obj", SLAB)]).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(error.line(), Some(1 + text.lines().count()), "{error}");
    }
}

#[test]
fn rooms_in_centimetres_suggest_the_unit_which_then_scales_them() {
    let hall = "room.hall = { min = [0, 0, 0], max = [2000, 500, 1000] }";
    assert!(level(hall).warnings().next().unwrap().contains("add `unit = \"cm\"`"));
    for (unit, at_30_m) in [("'cm'", "outdoors"), ("0.01", "outdoors"), ("'m'", "hall")] {
        let level = level(&format!("unit = {unit}\n{hall}"));
        assert_eq!((level.warnings().count(), level.room_at([30, 1, 1])), (0, at_30_m));
    }
}

#[test]
fn a_mesh_is_scaled_turned_placed_and_made_of_what_its_surfaces_are_named() {
    let (bank, hum) = bank_of(drone(1000.0));
    let text =
        "mesh = [{ file = 'slab.obj', unit = 'ft', up = 'z', yaw = 90, position = [20, -20, 0] }]";
    let mut sim = game_in(&read(text, &[("slab.obj", SLAB)]).unwrap(), &bank, &[[0.0, 0.0, 1.0]]);
    sim.server().play(hum.at([0, 0, -1]));
    // Glass's 0.2, and the skirt of its bass.
    within(sim.tape(A, 1.0).level(1000.0, 0.5, 1.0) / FULL, 0.2..0.24);
}

#[test]
fn a_server_needs_no_mesh_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.toml");
    std::fs::write(&path, format!("format = 1\nmesh = [{{ file = 'gone.obj' }}]\n{TWO_ROOMS}"))
        .unwrap();
    assert!(Level::load(&path).is_err());
    assert_eq!(Level::load_for_server(&path).unwrap().portals().count(), 1);
}

#[test]
fn one_room_past_the_limit_is_refused() {
    let mut level = Level::new();
    let mut add =
        |it: i32| level.add_room(&it.to_string(), Room::cuboid([it, 0, 0], [it + 1, 3, 3]));
    (0..16_384).for_each(|it| add(it).unwrap());
    assert!(add(16_384).unwrap_err().to_string().contains("the limit is 16384"));
    assert_eq!(level.room_at([16_383.5, 1.0, 1.0]), "16383");
}
