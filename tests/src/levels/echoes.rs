//! Early reflections, and echoes from afar.

use cuecast::level::{Material, Mesh, Part};

use super::*;

fn shot_in(level: &Level, spec: CueSpec<Spatial>, source: [f64; 3]) -> Tape {
    let (bank, shot) = bank_of(spec);
    let mut sim = game_in(level, &bank, &[[0.0; 3]]);
    sim.server().play(shot.at(source));
    sim.tape(A, 2.0)
}

/// When each arrival begins, after the first.
fn delays_s(tape: &Tape) -> Vec<f64> {
    let bursts = tape.bursts();
    bursts[1..].iter().map(|(start_s, _)| start_s - bursts[0].0).collect()
}

fn boxed(min: [i32; 3], max: [i32; 3]) -> Level {
    let mut level = Level::new();
    level.add_part("box", Part::new(Mesh::cuboid(min, max).unwrap(), Material::default())).unwrap();
    level
}

#[test]
fn reflections_in_a_box_arrive_when_their_images_would() {
    let (level, source) = (boxed([-9, -3, -23], [15, 6, 30]), [0.0, 0.0, -4.0]);
    assert!(delays_s(&shot_in(&level, CueSpec::spatial(click()), source)).is_empty());
    let heard = delays_s(&shot_in(&level, CueSpec::spatial(click()).reflections(), source));
    // The eight nearest images, by how far they lie to the side and above.
    let images = [[0, -6], [0, 12], [0, -18], [0, 18], [-18, 0], [-18, -6], [-18, 12], [30, 0]];
    let expected = images.map(|[x, y]| (f64::from(x * x + y * y + 16).sqrt() - 4.0) / 343.0);
    // One that follows another within 4 ms runs into it.
    let mut distinct = expected.to_vec();
    distinct.dedup_by(|later, earlier| *later - *earlier < 0.004);
    assert_eq!(heard.len(), distinct.len(), "{heard:?} for {distinct:?}");
    let errors_s = heard.iter().zip(distinct).map(|(heard, expected)| (heard - expected).abs());
    let worst_ms = 1000.0 * errors_s.fold(0.0, f64::max);
    println!("physics: a reflection is at worst {worst_ms:.2} ms off");
    within(worst_ms, 0.0..1.0);
}

#[test]
fn a_reflection_comes_from_its_wall_and_lacks_bass_and_top() {
    let level = boxed([60, -500, -500], [61, 500, 500]);
    let echo = |hz: f32| {
        let tape = shot_in(&level, CueSpec::spatial(beep(hz)).reflections(), [0.0, 0.0, -4.0]);
        let (hz, start_s) = (f64::from(hz), tape.bursts()[0].0 + 0.05);
        (
            db(tape.level(hz, start_s + 0.34, start_s + 0.44)
                / tape.level(hz, start_s, start_s + 0.1)),
            tape.ears(hz, start_s + 0.34, start_s + 0.44),
        )
    };
    let [(bass, _), (middle, [left, right]), (top, _)] = [60.0, 2000.0, 18_000.0].map(echo);
    within(middle, -31.0..-29.0);
    assert!(
        right > 4.0 * left && bass < middle - 10.0 && top < middle - 10.0,
        "{bass}, {middle}, {top}"
    );
}

#[test]
fn a_far_cliff_answers_a_shot_once_from_where_it_is() {
    let cliff = level(
        "reflector.cliff = { position = [-171.5, 0, 50], size = [400, 80], normal = [1, 0, 0] }",
    );
    let tape = shot_in(&cliff, CueSpec::spatial(beep(1000.0)).reflections(), [0.0, 0.0, -1.0]);
    let [delay_s] = delays_s(&tape)[..] else { panic!("{:?}", tape.bursts()) };
    within(delay_s, 0.996..1.003);
    assert_eq!(tape.side(1000.0, 1.15, 1.3), Some(Ear::Left));
}

#[test]
fn a_stopped_sound_s_echo_is_cut_as_short() {
    let (bank, horn) = bank_of(CueSpec::spatial(Sound::tone(1000.0, 1.5)).reflections());
    let mut sim = game_in(&level("reflector.tower.position = [171.5, 0, 0]"), &bank, &[[0.0; 3]]);
    sim.server().play(horn.at([0, 0, -1]));
    sim.until(0.3);
    sim.server().stop(horn.at([0, 0, -1]));
    let [(start_s, end_s), (echo_s, echo_end_s)] = sim.tape(A, 3.0).bursts()[..] else { panic!() };
    within((echo_end_s - echo_s) - (end_s - start_s), -0.02..0.02);
}
