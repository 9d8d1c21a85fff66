//! Signals: who has them, what they do to a sound, and what they set off.

use super::*;

const ENGINE: &str = "
    signal.rpm = { range = [0, 8000] }
    cue.engine = { kind = 'spatial', loop = true, sounds = '1000', pitch_by = { signal = 'rpm', points = [[0, 1], [8000, 2]] } }
";
const SURFACES: &str = "signal.surface = { values = ['stone', 'grass', 'metal'] }\n";

#[test]
fn a_signal_reaches_everybody_over_a_bad_link_and_is_clamped() {
    let bank = bank(ENGINE);
    let mut sim = game_over(Network::rtt_ms(100.0).loss(0.3).jitter_ms(40.0), &bank, &[2.0]);
    sim.server().spawn(THING, Emitter::at([0, 0, 0]));
    sim.server().play(bank.spatial("engine").unwrap().on(THING));
    let rpm = bank.signal("rpm").unwrap();
    for step in 1..=30 {
        sim.until(1.0 + f64::from(step) / 60.0);
        sim.server().set_signal(THING, rpm, step * 1000);
    }
    assert_eq!(sim.server().signal(THING, rpm), Some(8000.0));
    assert_eq!(sim.server().set_signal(THING, rpm, f32::NAN), Outcome::Refused(Reason::BadNumber));
    sim.join(B);
    sim.stand(B, [2.0, 0.0, 0.0]);
    let (early, late) = (sim.tape(A, 4.5), sim.tape(B, 4.5));
    assert!(early.holds(1000.0, 0.7, 1.0) && early.holds(2000.0, 2.5, 4.5));
    assert!(late.holds(2000.0, 4.0, 4.5) && late.lacks(1000.0, 0.0, 4.5));
}

#[test]
fn a_steady_signal_costs_no_bytes_and_one_out_of_earshot_is_not_sent() {
    let bytes = |x: f64, rpm: fn(u32) -> u32| {
        let bank = bank(ENGINE);
        let mut sim = scene(&bank, &[x]);
        sim.server().play(bank.spatial("engine").unwrap().on(THING));
        for frame in 0..120 {
            sim.server().set_signal(THING, bank.signal("rpm").unwrap(), rpm(frame));
            sim.run_for(1.0 / 60.0);
        }
        sim.bytes_down(A)
    };
    assert!(bytes(2.0, |_| 3000) <= bytes(2.0, |_| 0) + 20);
    assert!(bytes(2.0, |frame| frame * 60) > bytes(2.0, |_| 0) + 100);
    assert_eq!(bytes(100.0, |frame| frame * 60), bytes(100.0, |_| 0));
}

#[test]
fn a_change_is_smoothed() {
    let bank = bank(
        "signal.level = { smooth = 0.5 }
         cue.it = { kind = 'spatial', loop = true, sounds = '1000', volume_by = { signal = 'level', points = [[0, -20], [1, 0]] } }",
    );
    let mut sim = scene(&bank, &[2.0]);
    sim.server().play(bank.spatial("it").unwrap().on(THING));
    sim.until(1.0);
    sim.server().set_signal(THING, bank.signal("level").unwrap(), 1);
    let tape = sim.tape(A, 5.0);
    within(tape.share(1000.0, 0.9, 4.9), 0.09..0.11);
    within(tape.share(1000.0, 1.6, 4.9), 0.35..0.5);
}

#[test]
fn the_worlds_signal_serves_an_emitter_that_has_none_and_a_local_one_stays_home() {
    for (local, second_hz) in [(false, 2000.0), (true, 1000.0)] {
        let bank = bank(&ENGINE.replace("8000] }", &format!("8000], local = {local} }}")));
        let (mut sim, rpm) = (scene(&bank, &[2.0, 2.0]), bank.signal("rpm").unwrap());
        sim.server().play(bank.spatial("engine").unwrap().on(THING));
        sim.server().set_global_signal(rpm, 8000);
        if local {
            sim.client(A).set_global_signal(rpm, 8000);
        }
        assert!(sim.tape(A, 1.5).holds(2000.0, 1.0, 1.5));
        assert!(sim.tape(B, 1.5).holds(second_hz, 1.0, 1.5));
    }
}

#[test]
fn an_owner_hears_their_own_value_at_once() {
    let bank = bank(&ENGINE.replace("8000] }", "8000], smooth = 0 }"));
    let mut sim = game_over(Network::rtt_ms(400.0), &bank, &[0.0]);
    sim.server().play(bank.spatial("engine").unwrap().on(body(A)));
    sim.until(1.0);
    sim.client(A).set_signal(body(A), bank.signal("rpm").unwrap(), 8000);
    let tape = sim.tape(A, 2.5);
    assert!(tape.holds(2000.0, 1.1, 1.4));
    assert!(tape.holds(1000.0, 2.0, 2.5), "the server never agreed");
}

#[test]
fn curves_move_filters_and_sends() {
    let bank = bank(
        "signal.wet = {}
         group.echo = { effects = [{ type = 'delay', mix = 1, taps = [{ time_s = 0.5 }] }] }
         [cue.it]
         kind = 'global'
         graph.layers = ['300', '4000']
         lowpass_by = { signal = 'wet', points = [[0, 20000], [1, 1000]] }
         sends_by.echo = { signal = 'wet', points = [[0, -120], [1, 0]] }",
    );
    let [dry, wet] = [0, 1].map(|value| {
        let mut sim = scene(&bank, &[2.0]);
        sim.server()
            .play(bank.global("it").unwrap().everywhere().with(bank.signal("wet").unwrap(), value));
        sim.tape(A, 1.5)
    });
    assert_eq!((dry.bursts().len(), wet.bursts().len()), (1, 2));
    within(wet.level(4000.0, 0.1, 0.4) / dry.level(4000.0, 0.1, 0.4), 0.03..0.09);
}

#[test]
fn speed_is_built_in() {
    let bank = bank(
        "cue.it = { kind = 'spatial', loop = true, sounds = '1000', volume_by = { signal = 'speed', points = [[0, -20], [20, 0]] } }",
    );
    let mut sim = scene(&bank, &[2.0]);
    sim.server().play(bank.spatial("it").unwrap().on(THING));
    for frame in 0..120 {
        sim.until(1.0 + f64::from(frame) / 60.0);
        sim.server().move_emitter(THING, [0.0, 0.0, f64::from(frame) / 6.0]);
    }
    let tape = sim.tape(A, 5.5);
    within(tape.share(1000.0, 2.8, 0.8), 2.8..3.5);
    within(tape.share(1000.0, 5.4, 0.8), 0.95..1.1);
}

#[test]
fn a_trigger_starts_a_loop_as_its_signal_crosses_and_ends_it_past_the_margin() {
    let bank = bank(
        "signal.heat = { range = [0, 100] }
         trigger.alarm = { signal = 'heat', above = 80, margin = 10, play = 'alarm' }
         trigger.bang = { signal = 'heat', above = 90, play = 'bang' }
         cue.alarm = { kind = 'spatial', loop = true, sounds = '500' }
         cue.bang = { kind = 'spatial', sounds = '2000' }",
    );
    let (mut sim, heat) = (scene(&bank, &[2.0, 100.0]), bank.signal("heat").unwrap());
    for (at_s, value) in [(0.0, 79), (1.0, 95), (1.2, 99), (2.0, 75), (3.0, 69)] {
        sim.until(at_s);
        sim.server().set_signal(THING, heat, value);
        if value == 75 {
            sim.stand(B, [2.0, 0.0, 0.0]);
        }
    }
    let tape = sim.tape(A, 4.0);
    assert!(tape.lacks(500.0, 0.0, 1.0) && tape.holds(500.0, 1.3, 3.0) && tape.is_silent_from(3.4));
    let mut cues = |player| sim.heard(player).iter().map(|it| it.cue.clone()).collect::<Vec<_>>();
    assert_eq!((cues(A).len(), cues(B)), (2, vec!["alarm".to_owned()]));
}

#[test]
fn footsteps_follow_the_surface_and_never_cross_the_network() {
    let bank = bank(&format!(
        "{SURFACES}cue.step = {{ kind = 'spatial', trigger = 'each', graph = {{ patch = 'footsteps', with = {{ cases = {{ grass = '500x0.05', metal = '3000x0.05' }}, default = '1500x0.05' }} }} }}"
    ));
    let (mut sim, mut idle) = (scene(&bank, &[2.0]), scene(&bank, &[2.0]));
    let (step, surface) = (bank.spatial("step").unwrap(), bank.signal("surface").unwrap());
    for ground in ["grass", "metal", "stone"] {
        sim.client(A).play(step.on(body(A)).with(surface, ground));
        sim.run_for(0.5);
        idle.client(A);
        idle.run_for(0.5);
    }
    let tape = sim.tape(A, 2.0);
    let band = |hz: f64, (from_s, to_s)| {
        (-6..=6)
            .map(|it| tape.level(hz * (1.0 + f64::from(it) / 100.0), from_s, to_s))
            .fold(0.0, f64::max)
    };
    assert!(
        tape.bursts()
            .into_iter()
            .zip([500.0, 3000.0, 1500.0])
            .filter(|&(span, hz)| band(hz, span) > 0.1)
            .count()
            == 3
    );
    assert!(idle.tape(A, 2.0).is_silent());
    assert_eq!((sim.bytes_down(A), sim.bytes_up(A)), (idle.bytes_down(A), idle.bytes_up(A)));
    assert_eq!(
        sim.client(A).set_signal(body(A), surface, "lava"),
        Outcome::Refused(Reason::UnknownName)
    );
}

#[test]
fn each_wheel_has_its_own_place_and_surface() {
    let bank = bank(&format!(
        "{SURFACES}cue.tyre = {{ kind = 'spatial', loop = true, graph = {{ switch = 'surface', live = true, cases = {{ stone = '500', grass = '1500', metal = '3000' }} }} }}"
    ));
    let (mut sim, surface) = (scene(&bank, &[0.0]), bank.signal("surface").unwrap());
    for (wheel, x) in [("left", -2), ("right", 2)] {
        sim.server().set_point(THING, wheel, [x, 0, 0]);
        sim.server().play(bank.spatial("tyre").unwrap().on(THING.point(wheel)));
    }
    sim.server().set_signal(THING.point("right"), surface, "grass");
    sim.until(1.0);
    sim.server().set_signal(THING, surface, "metal");
    sim.until(2.0);
    sim.server().despawn(THING);
    let tape = sim.tape(A, 3.0);
    assert_eq!(
        [500.0, 1500.0].map(|hz| tape.side(hz, 0.5, 1.0)),
        [Some(Ear::Left), Some(Ear::Right)]
    );
    assert_eq!(
        [3000.0, 1500.0].map(|hz| tape.side(hz, 1.5, 2.0)),
        [Some(Ear::Left), Some(Ear::Right)]
    );
    assert!(tape.lacks(500.0, 1.4, 2.0) && tape.is_silent_from(2.6));
}

#[test]
fn an_engine_blends_its_recordings_by_revs_and_load() {
    let bank = bank(
        "signal = { rpm.range = [1000, 5000], load = {} }
         [cue.engine]
         kind = 'spatial'
         loop = true
         graph.patch = 'engine'
         graph.with = { on_load = { 1000 = '500', 3000 = '1200' }, off_load = { 1000 = '2000' }, stop = '700' }",
    );
    let (mut sim, engine) = (scene(&bank, &[2.0]), bank.spatial("engine").unwrap());
    sim.server().play(engine.on(THING));
    for (at_s, signal, value) in [(1.0, "load", 1), (2.0, "rpm", 2000)] {
        sim.until(at_s);
        sim.server().set_signal(THING, bank.signal(signal).unwrap(), value);
    }
    sim.until(3.5);
    sim.server().stop(engine.on(THING));
    let tape = sim.tape(A, 4.5);
    assert!(tape.holds(2000.0, 0.5, 1.0) && tape.lacks(500.0, 0.5, 1.0));
    assert!(tape.holds(500.0, 1.6, 2.0) && tape.lacks(2000.0, 1.7, 2.0));
    // Half way, each is at half its power, and pitched to the revs.
    for hz in [1000.0, 800.0] {
        within(tape.level(hz, 3.0, 3.4) / FULL, 0.68..0.73);
    }
    within(onset(&tape, 700.0, 3.55), 3.55..3.75);
}
