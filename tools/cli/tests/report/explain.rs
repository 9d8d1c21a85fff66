//! The stories.

use std::fs;

use crate::{assert_says, run, simulated};

#[test]
fn it_names_the_wall_and_the_door() {
    let folder = simulated("door");
    let story = run(folder.path(), &["explain", "out", "--player", "Guard", "--cue", "equip"], 0);
    assert_says(
        &story,
        &[
            "0.300 s  equip on Thief at (15.0, 1.0, 3.0), owned by Thief\n  Called by the server.",
            "Guard was not sent it: walls and shut doors keep it out \
             (behind the walls of `vault`, with `door` shut).",
            " ms after the call, from 8.2 m, at -",
            " dB, through `door`",
            "Guard: 1 heard; 1 not sent: walls and shut doors keep it out",
        ],
    );
    assert!(!story.contains("Thief heard"), "{story}");
}

#[test]
fn it_names_a_levels_standing_sound() {
    let folder = simulated("forest");
    assert_says(&run(folder.path(), &["explain", "out"], 0), &["0.000 s  wind on wind"]);
}

#[test]
fn lateness_is_that_of_the_rendered_sound() {
    let folder = simulated("door");
    let story = run(folder.path(), &["explain", "out", "-p", "Guard", "--from", "2"], 0);
    let late_ms: f64 =
        story.split("heard it ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    let wav = fs::read(folder.path().join("out/Guard.wav")).unwrap();
    let samples = wav[wav.len() - 2 * 48_000 * 8..].as_chunks().0;
    let first = samples.iter().position(|&bytes| f32::from_le_bytes(bytes) != 0.0).unwrap();
    assert!(late_ms > 50.0 && (first as f64 / 96.0 - late_ms).abs() < 5.0, "{first}: {story}");
}

#[test]
fn every_outcome_of_the_starter_has_its_words() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(folder, &["init"], 0);
    run(folder, &["lint", "."], 0);
    run(folder, &["simulate", "scenario.toml", "--out", "out"], 0);
    run(folder, &["report", "out"], 0);
    assert!(folder.join("out/report.html").is_file());

    let story = run(folder, &["explain", "out"], 0);
    let phrases =
        ["at once, as a prediction, first-person", "out of range (", "m away, and it carries"];
    assert_says(&story, &phrases);
    let missed = run(folder, &["explain", "out", "--player", "Far", "--missed", "-n", "1"], 0);
    assert_says(&missed, &["of which the first 1 are above"]);
    assert!(!missed.contains("heard"), "{missed}");
}

#[test]
fn one_side_alone_tells_what_it_knows() {
    let folder = simulated("door");
    let server = run(folder.path(), &["explain", "out/server.trace.jsonl", "-p", "Guard"], 0);
    assert_says(
        &server,
        &["with `door` shut", "Guard was sent it, and their trace would say more"],
    );
    let client = run(folder.path(), &["explain", "out/Guard.trace.jsonl"], 0);
    assert_says(&client, &["Its call is in none of these traces.", "Guard: 1 heard"]);
}

#[test]
fn a_mistyped_name_gets_a_suggestion() {
    let folder = simulated("door");
    assert_says(
        &run(folder.path(), &["explain", "out", "-p", "Gaurd"], 2),
        &["did you mean `Guard`?"],
    );
    assert_says(
        &run(folder.path(), &["explain", "out", "-c", "equp"], 2),
        &["did you mean `equip`?"],
    );
}

#[test]
fn a_level_s_own_sounds_are_told_of_from_the_start() {
    let folder = simulated("forest");
    let story = run(folder.path(), &["explain", "out", "--cue", "birds", "--player", "Stayer"], 0);
    assert_says(&story, &["0.000 s  birds", "Stayer heard it"]);
}
