//! A score that follows the game, in step on every client.

use super::*;

/// A bar is two seconds.
const SCORE: &str = "
    signal.mood = { values = ['calm', 'fight'] }
    cue.sting = { kind = 'global', group = 'music', sounds = '3000', sync = { to = 'score', on = 'beat' } }
    cue.score = { kind = 'global', group = 'music', loop = true, tempo = 120, graph = { switch = 'mood', on = 'bar', cases = { calm = '500', fight = 'scale' } } }
";

/// A on a fast link and B on a slow one, with the score playing.
fn start(bank: &Bank) -> Simulation {
    let mut sim = game(bank, &[0.0, 0.0]);
    sim.set_network(A, Network::rtt_ms(30.0));
    sim.set_network(B, Network::rtt_ms(250.0).loss(0.1));
    sim.until(5.0);
    sim.server().play(bank.global("score").unwrap());
    sim
}

#[test]
fn a_change_of_state_waits_for_the_bar_for_everybody_and_a_late_joiner() {
    let bank = bank(&SCORE.replace("'500'", "'4000'"));
    let mut sim = start(&bank);
    sim.until(7.6);
    sim.server().set_global_signal(bank.signal("mood").unwrap(), "fight");
    sim.until(9.2);
    sim.join(C);
    let [fast, slow, late] = [A, B, C].map(|it| sim.tape(it, 13.0));
    let changed_s = onset(&fast, 500.0, 6.0);
    within(changed_s - onset(&fast, 4000.0, 5.0), 3.995..4.005);
    assert!(
        fast.holds(4000.0, 6.0, changed_s - 0.05) && fast.lacks(4000.0, changed_s + 0.05, 12.9)
    );
    within(onset(&slow, 500.0, 6.0) - changed_s, -0.01..0.01);
    within(late.reaches(3) - changed_s, 2.99..3.01);
    assert!(late.lacks(4000.0, 9.2, 13.0));
}

#[test]
fn a_stinger_lands_on_the_next_beat_for_everybody() {
    let bank = bank(SCORE);
    let mut sim = start(&bank);
    sim.until(7.1);
    sim.server().play(bank.global("sting").unwrap());
    let [fast, slow] = [A, B].map(|it| sim.tape(it, 9.0));
    within(onset(&fast, 3000.0, 6.0) - onset(&fast, 500.0, 5.0), 2.495..2.505);
    within(onset(&slow, 3000.0, 6.0) - onset(&fast, 3000.0, 6.0), -0.01..0.01);
}

#[test]
fn combat_raises_the_layers_and_time_lowers_them() {
    let bank = bank(
        "signal.intensity = { decay = 0.2 }
         cue.shot = { kind = 'spatial', sounds = '5000', raises.intensity = 0.5 }
         cue.score = { kind = 'global', loop = true, graph = { patch = 'intensity', with = { calm = '500', tense = '1000', combat = '2000' } } }",
    );
    let mut sim = start(&bank);
    sim.until(6.0);
    for x in [900, 910] {
        sim.server().play(bank.spatial("shot").unwrap().at([x, 0, 0]));
    }
    for player in [A, B] {
        let tape = sim.tape(player, 12.0);
        let layers = |at_s: f64| [500.0, 1000.0, 2000.0].map(|hz| tape.holds(hz, at_s, at_s + 0.1));
        assert_eq!(
            [5.8, 6.9, 9.0, 11.5].map(layers),
            [[true, false, false], [true; 3], [true, true, false], [true, false, false]]
        );
    }
}
