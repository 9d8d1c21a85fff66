//! Each kind of node, as a player hears it.

use super::*;

const TONES: &[u32] = &[500, 1000, 1500, 2000, 3000];

/// What a player hears of one-shots that are played every half second.
fn plays(graph: &str, count: u32) -> Tape {
    let bank = bank(&format!("cue.it = {{ kind = 'spatial', graph = {graph} }}"));
    let mut sim = scene(&bank, &[2.0]);
    for play in 0..count {
        sim.until(f64::from(play) * 0.5);
        sim.server().play(bank.spatial("it").unwrap().on(THING));
    }
    sim.tape(A, f64::from(count) * 0.5 + 2.5)
}

/// What a player hears of a loop that is stopped after two seconds.
fn stopped(keys: &str) -> Tape {
    let bank = bank(&format!("cue.it = {{ kind = 'global', loop = true, {keys} }}"));
    let (mut sim, it) = (scene(&bank, &[2.0]), bank.global("it").unwrap());
    sim.server().play(it);
    sim.until(2.0);
    sim.server().stop(it);
    sim.tape(A, 4.0)
}

#[test]
fn random_follows_its_weights_and_never_repeats() {
    let heard =
        tune(&plays("{ random = ['500', '1000', '1500'], weights = [8, 4, 1] }", 200), TONES);
    assert_eq!(heard.len(), 200);
    assert!(heard.windows(2).all(|pair| pair[0] != pair[1]), "{heard:?}");
    let count = |hz| heard.iter().filter(|&&it| it == hz).count();
    assert!(count(1500) > 0 && count(500) > count(1000).max(2 * count(1500)), "{heard:?}");
}

#[test]
fn a_cycle_takes_turns() {
    let heard = tune(&plays("{ cycle = ['500', '1000', '1500'] }", 5), TONES);
    assert_eq!(heard, [500, 1000, 1500, 500, 1000]);
}

#[test]
fn counters_sound_after_every_and_until() {
    let heard = |counter| {
        let graph = format!(
            "{{ layers = [{{ sound = '500', volume_db = -12 }}, {{ sound = '1500', counter = {counter} }}] }}"
        );
        let each = tune(&plays(&graph, 6), TONES).into_iter();
        each.map(|hz| if hz == 1500 { 'x' } else { '.' }).collect::<String>()
    };
    assert_eq!(heard("{ after = 2 }"), "..xxxx");
    assert_eq!(heard("{ every = 3 }"), "..x..x");
    assert_eq!(heard("{ until = 2 }"), "xx....");
}

#[test]
fn a_sequence_waits_for_each_part_and_its_delay_less_its_overlap() {
    let parts = "['500', { sound = '1500', delay = 0.3, overlap = 0.1 }, '3000']";
    let tape = plays(&format!("{{ sequence = {parts} }}"), 1);
    let [first, second, third] = [500.0, 1500.0, 3000.0].map(|hz| onset(&tape, hz, 0.0));
    within(second - first, 0.497..0.503);
    within(third - second, 0.097..0.103);
}

#[test]
fn layers_sound_together_each_at_its_own_level_and_pitch() {
    let tape = plays("{ layers = ['500x1', { sound = '1000x2', pitch = 2, volume_db = -6 }] }", 1);
    within(tape.level(500.0, 0.3, 0.9) / FULL, 0.97..1.03);
    within(tape.level(2000.0, 0.3, 0.9) / FULL, 0.48..0.52);
    assert!(tape.is_silent_from(1.3));
}

#[test]
fn gain_and_pan_are_picked_anew_for_each_turn() {
    let turn = "{ sound = '1000x0.1', volume_db = [-12, 0], pan = [-1, 1] }";
    let tape = stopped(&format!("graph = {{ repeat = {turn}, every = 0.15 }}"));
    let ears: Vec<_> = tape.bursts().iter().map(|it| tape.ears(1000.0, it.0, it.1)).collect();
    assert!(ears.iter().any(|[left, right]| *left > 2.0 * right), "{ears:?}");
    assert!(ears.iter().any(|[left, right]| *right > 2.0 * left), "{ears:?}");
    let levels = || ears[..12].iter().map(|[left, right]| left.hypot(*right));
    within(levels().fold(0.0, f64::max) / levels().fold(1.0, f64::min), 1.8..6.0);
}

#[test]
fn a_glide_reaches_its_value_and_stays() {
    let tape =
        stopped("graph = { oscillator = 'sine', hz = 500, glide = { pitch = 2, over = 1 } }");
    assert!(tape.lacks(1000.0, 0.2, 0.6) && tape.holds(1000.0, 1.4, 2.0), "it went elsewhere");
    assert!(tape.level(707.0, 0.55, 0.85) > 0.01);
}

#[test]
fn an_envelope_rises_decays_and_is_released() {
    let envelope = "{ attack = 0.4, decay = 0.4, sustain_db = -6, release = 1 }";
    let tape = stopped(&format!("sounds = '1000x1', envelope = {envelope}"));
    let (start_s, end_s) = tape.bursts()[0];
    let share = |at_s| tape.share(1000.0, at_s, 1.5);
    within(share(start_s + 0.2), 0.85..1.15);
    within(share(start_s + 0.4), 1.8..2.05);
    within(share(end_s - 0.5), 0.4..0.6);
    within(end_s - start_s, 2.9..3.05);
}

#[test]
fn a_release_can_take_up_the_whole_of_a_note() {
    let tape = plays("{ oscillator = 'sine', hz = 1000, length = 0.4, envelope.release = 0.4 }", 1);
    let start_s = tape.once(0.4);
    within(tape.share(1000.0, start_s + 0.3, start_s + 0.1), 0.31..0.35);
}

#[test]
fn an_intro_leads_to_the_loop_and_a_stop_to_the_outro() {
    let tape = stopped("graph = { sequence = ['500x0.5', '1500x0.3'], outro = '3000x0.5' }");
    let start_s = onset(&tape, 500.0, 0.0);
    within(onset(&tape, 1500.0, 0.0) - start_s, 0.495..0.505);
    assert!(tape.lacks(500.0, start_s + 0.55, 4.0) && tape.holds(1500.0, start_s + 0.5, 2.0));
    within(onset(&tape, 3000.0, 0.0) - start_s, 1.95..2.05);
    assert!(tape.is_silent_from(start_s + 2.6));
}

#[test]
fn a_loop_that_plays_on_has_no_outro_for_those_who_lose_it_or_take_it_over() {
    let bank = bank(
        "cue.engine = { kind = 'spatial', loop = true, graph = { sound = '500x1', outro = '3000x0.5' }, owner_graph = { sound = '1000x1', outro = '3000x0.5' } }",
    );
    let (mut sim, car) = (scene(&bank, &[0.0, 1.0, 2.0]), EmitterId(100));
    sim.server().spawn(car, Emitter::at([0.0, 0.0, -1.0]).owned_by(A));
    sim.server().play(bank.spatial("engine").unwrap().on(car));
    sim.until(1.0);
    sim.server().set_owner(car, B);
    sim.server().set_player_world(C, cuecast::WorldId(1));
    let [before, after, gone] = [A, B, C].map(|player| sim.tape(player, 3.0));
    assert!(before.holds(1000.0, 0.5, 1.0) && before.holds(500.0, 1.5, 3.0));
    assert!(after.holds(500.0, 0.5, 1.0) && after.holds(1000.0, 1.5, 3.0));
    assert!(gone.holds(500.0, 0.5, 1.0) && gone.is_silent_from(1.5));
    assert!([before, after, gone].iter().all(|tape| tape.lacks(3000.0, 0.0, 3.0)));
}

#[test]
fn tails_overlap_and_ring_out_past_a_stop() {
    let tail = |rings| {
        format!(
            "graph = {{ repeat = {{ cycle = ['500x1', '1000x1', '1500x1', '2000x1'], ring_out = {rings} }}, every = 0.3 }}"
        )
    };
    let (ringing, cut) = (stopped(&tail(true)), stopped(&tail(false)));
    let start_s = onset(&ringing, 500.0, 0.0);
    assert!([500.0, 1000.0, 1500.0].iter().all(|&hz| ringing.holds(
        hz,
        start_s + 0.65,
        start_s + 0.95
    )));
    within(ringing.bursts().last().unwrap().1 - start_s, 2.78..2.82);
    assert!(cut.is_silent_from(start_s + 2.2));
}

#[test]
fn oscillators_and_noise_have_their_spectra_and_take_filters() {
    let third = |wave: &str| {
        let tape = stopped(&format!("graph = {{ oscillator = '{wave}', hz = 500 }}"));
        tape.level(1500.0, 0.5, 1.5) / tape.level(500.0, 0.5, 1.5)
    };
    within(third("sine"), 0.0..0.002);
    within(third("triangle"), 0.1..0.12);
    within(third("square"), 0.32..0.35);
    let tilt_db = |keys: &str| {
        let tape = stopped(&format!("graph = {{ {keys} }}"));
        let power = |hz: f64| -> f64 {
            (0..100).map(|it| tape.level(hz + 2.0 * f64::from(it), 0.5, 1.5).powi(2)).sum()
        };
        10.0 * (power(3900.0) / power(900.0)).log10()
    };
    within(tilt_db("noise = 'white'"), -2.5..2.5);
    within(tilt_db("noise = 'pink'"), -8.5..-3.5);
    within(tilt_db("noise = 'white', lowpass_hz = 1000"), -25.0..-17.0);
    within(tilt_db("noise = 'white', highpass_hz = 4000"), 17.0..25.0);
}

#[test]
fn one_cue_stops_another_on_its_own_emitter() {
    let bank = bank(
        "cue.charge = { kind = 'spatial', loop = true, sounds = '500' }
         cue.fire = { kind = 'spatial', sounds = '1500', stops = ['charge'] }",
    );
    let (mut sim, other) = (scene(&bank, &[2.0, 102.0]), EmitterId(101));
    let [charge, fire] = ["charge", "fire"].map(|it| bank.spatial(it).unwrap());
    sim.server().spawn(other, Emitter::at([100, 0, 0]));
    sim.server().play(charge.on(THING));
    sim.server().play(charge.on(other));
    sim.until(1.0);
    sim.server().play(fire.on(THING));
    let tape = sim.tape(A, 2.0);
    assert!(tape.holds(500.0, 0.3, 1.0) && tape.lacks(500.0, 1.3, 2.0));
    assert!(sim.tape(B, 2.0).holds(500.0, 0.3, 2.0));
}

#[test]
fn a_patch_takes_parameters_and_has_defaults() {
    let bank = bank(
        "patch.twice = { parameters = ['of'], defaults.gap = 0.1, graph.sequence = ['$of', { sound = '$of', delay = '$gap' }] }
         cue.it = { kind = 'global', graph = { patch = 'twice', with = { gap = 0.5, of = { patch = 'twice', with.of = '1000' } } } }",
    );
    let mut sim = scene(&bank, &[2.0]);
    sim.server().play(bank.global("it").unwrap());
    let bursts = sim.tape(A, 2.5).bursts();
    let starts_ms: Vec<_> = bursts.iter().map(|it| ((it.0 - bursts[0].0) * 1e3).round()).collect();
    assert_eq!(starts_ms, [0.0, 300.0, 1000.0, 1300.0]);
}

#[test]
fn a_graph_pauses_seeks_and_outlasts_a_stall() {
    let bank = bank(
        "cue.it = { kind = 'global', graph.sequence = ['500x1', '1500x1', '3000x1', '2000x1'] }",
    );
    let (mut sim, it) = (scene(&bank, &[2.0]), bank.global("it").unwrap());
    sim.server().play(it);
    sim.until(0.95);
    sim.stall(A, 0.25);
    for (at_s, change) in [(1.5, Change::Pause), (2.5, Change::Resume), (3.4, Change::Seek(0.5))] {
        sim.until(at_s);
        sim.server().change(it, change);
    }
    let tape = sim.tape(A, 4.5);
    within(onset(&tape, 1500.0, 0.0) - onset(&tape, 500.0, 0.0), 0.997..1.003);
    assert_eq!(loudest(&tape, TONES, 1.8, 2.5), None);
    within(onset(&tape, 3000.0, 0.0) - onset(&tape, 500.0, 0.0), 2.95..3.05);
    assert!(tape.holds(500.0, 3.7, 3.95) && tape.holds(1500.0, 4.2, 4.5));
}

#[test]
fn a_bank_of_too_many_nodes_is_refused() {
    let doubled = |it: u32| {
        format!("patch.p{}.graph.random = [{{ patch = 'p{it}' }}, {{ patch = 'p{it}' }}]\n", it + 1)
    };
    let cue = |it: u32| format!("cue.c{it} = {{ kind = 'global', graph.patch = 'p9' }}\n");
    let patches: String = (0..9).map(doubled).collect();
    let text = format!("patch.p0.graph = {{ oscillator = 'sine', length = 1 }}\n{patches}");
    assert!(read(&(text.clone() + &cue(0))).is_ok());
    let error = read(&(text + &(0..1000).map(cue).collect::<String>())).err().unwrap();
    assert!(error.to_string().contains("500,000 nodes"), "{error}");
}
