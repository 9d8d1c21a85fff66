//! Who is sent a sound, and what the others can learn.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cuecast::command::{Command, Placement};

use crate::kit::*;

const RED: TeamId = TeamId(1);
const BLUE: TeamId = TeamId(2);
const NETHER: WorldId = WorldId(1);

/// Who of A, B (both red) and C (blue) hears a call that the server makes. A hosts in one run.
fn hearers<K: CueKind>(spec: CueSpec<K>, call: impl Fn(Cue<K>) -> Call<K>) -> [usize; 3] {
    let (bank, cue) = bank_of(spec);
    let counts =
        [game(&bank, &[0.0, 2.0, 4.0]), hosted_game(&bank, &[0.0, 2.0, 4.0])].map(|mut sim| {
            for (player, team) in [(A, RED), (B, RED), (C, BLUE)] {
                sim.server().set_team(player, team);
            }
            sim.server().play(call(cue));
            [A, B, C].map(|player| sim.tape(player, 1.0).bursts().len())
        });
    assert_eq!(counts[0], counts[1]);
    counts[0]
}

/// The bytes that C is sent while a scene runs, less those that it is sent when nothing happens.
fn bytes_leaked(bank: &Bank, x: f64, scene: impl Fn(&mut Simulation)) -> i64 {
    let [idle, busy] = [false, true].map(|is_busy| {
        let mut sim = game(bank, &[0.0, 2.0, x]);
        if is_busy {
            scene(&mut sim);
        }
        sim.until(2.0);
        sim.bytes_down(C) as i64
    });
    busy - idle
}

#[test]
fn a_cue_s_audience_is_relative_to_its_owner() {
    let radio = |audience| CueSpec::global(beep(1000.0)).audience(audience);
    assert_eq!(hearers(radio(Audience::Everyone), |cue| cue.on(body(B))), [1, 1, 1]);
    assert_eq!(hearers(radio(Audience::Team), |cue| cue.on(body(B))), [1, 1, 0]);
    assert_eq!(hearers(radio(Audience::Enemies), |cue| cue.on(body(B))), [0, 0, 1]);
    assert_eq!(hearers(radio(Audience::Team), |cue| cue.everywhere().by(C)), [0, 0, 1]);
}

#[test]
fn a_call_can_name_a_team_some_players_or_all_but_some() {
    let bang = || CueSpec::spatial(beep(1000.0));
    assert_eq!(hearers(bang(), |cue| cue.at([0, 0, 1]).to_team(BLUE)), [0, 0, 1]);
    assert_eq!(hearers(bang(), |cue| cue.at([0, 0, 1]).to_players([C, A])), [1, 0, 1]);
    assert_eq!(hearers(bang(), |cue| cue.at([0, 0, 1]).except([A])), [0, 1, 1]);
}

#[test]
fn a_player_must_pass_every_limit_that_a_call_has() {
    let radio = || CueSpec::global(beep(1000.0));
    assert_eq!(hearers(radio(), |cue| cue.everywhere().to_team(RED).except([A])), [0, 1, 0]);
    assert_eq!(hearers(radio(), |cue| cue.everywhere().to_players([B, C]).to_team(RED)), [0, 1, 0]);
    assert_eq!(hearers(radio(), |cue| cue.everywhere().except([A]).except([B])), [0, 0, 1]);
    assert_eq!(hearers(radio(), |cue| cue.everywhere().except([A]).to_players([A, B])), [0, 1, 0]);
    assert_eq!(hearers(radio(), |cue| cue.everywhere().to_players([A, B]).except([B])), [1, 0, 0]);
    assert_eq!(hearers(radio(), |cue| cue.everywhere().to_team(RED).to_team(BLUE)), [0, 0, 0]);
}

#[test]
fn a_loop_follows_a_change_of_team_and_of_the_game_s_filter() {
    let (bank, radio) = bank_of(CueSpec::global(beep(1000.0)).looped().audience(Audience::Team));
    let mut sim = game(&bank, &[0.0, 2.0]);
    let jammed = Arc::new(AtomicBool::new(false));
    sim.server().set_team(A, RED);
    sim.server().play(radio.on(body(A)));
    sim.until(1.0);
    sim.server().set_team(B, RED);
    sim.until(1.5);
    let is_jammed = Arc::clone(&jammed);
    sim.server().set_filter(move |query| {
        !(query.player == B && query.cue == "cue" && is_jammed.load(Ordering::Relaxed))
    });
    sim.until(2.0);
    jammed.store(true, Ordering::Relaxed);
    sim.until(3.0);
    sim.server().clear_filter();
    let tape = sim.tape(B, 4.0);
    assert!(tape.lacks(1000.0, 0.0, 1.0) && tape.holds(1000.0, 1.2, 2.0));
    assert!(tape.lacks(1000.0, 2.35, 3.0) && tape.holds(1000.0, 3.2, 4.0));
    assert!(sim.tape(A, 4.0).holds(1000.0, 0.25, 4.0));
}

#[test]
fn nothing_is_sent_out_of_range_to_another_world_or_from_a_hidden_player() {
    let mut bank = Bank::new();
    let step = bank.add("step", CueSpec::spatial(beep(1000.0))).unwrap();
    let fire = bank.add("fire", CueSpec::spatial(beep(500.0)).looped()).unwrap();
    let walk = |sim: &mut Simulation| {
        sim.server().play(fire.on(body(A)));
        for pace in 0..10 {
            sim.server().move_emitter(body(A), [0, 0, pace % 2]);
            sim.server().play(step.on(body(A)));
            sim.run_for(0.1);
        }
    };
    assert!(bytes_leaked(&bank, 4.0, walk) > 100);
    assert_eq!(bytes_leaked(&bank, 48.5, walk), 0);
    let elsewhere = |sim: &mut Simulation| {
        sim.server().set_player_world(C, NETHER);
        walk(sim);
    };
    assert_eq!(bytes_leaked(&bank, 0.0, elsewhere), 0);
    let hidden = |sim: &mut Simulation| {
        sim.server().hide(A, [B]);
        walk(sim);
        assert!(sim.heard(B).len() >= 10 && sim.heard(A).len() >= 10);
    };
    assert_eq!(bytes_leaked(&bank, 4.0, hidden), 0);
}

#[test]
fn a_global_sound_on_a_far_emitter_carries_no_coordinates() {
    let (bank, thunder) = bank_of(CueSpec::global(beep(1000.0)));
    let bytes_from = |x: f64| {
        bytes_leaked(&bank, 0.0, |sim| {
            sim.server().spawn(THING, Emitter::at([x, 0.0, 0.0]));
            sim.server().play(thunder.on(THING));
        })
    };
    assert!(bytes_from(0.0) > 0);
    assert_eq!([5e3, 9e8].map(bytes_from), [bytes_from(0.0); 2]);
}

#[test]
fn a_world_can_bleed_into_another_muffled() {
    let mut bank = Bank::new();
    let bass = bank.add("bass", CueSpec::spatial(beep(100.0)).looped()).unwrap();
    let treble = bank.add("treble", CueSpec::spatial(beep(6000.0)).looped()).unwrap();
    let mut sim = game(&bank, &[0.0]);
    for cue in [bass, treble] {
        sim.server().play(cue.at([0, 0, -2]).in_world(NETHER));
    }
    sim.until(1.0);
    sim.server().set_bleed(
        NETHER,
        WorldId(0),
        Some(Bleed { volume_db: -6.0, lowpass_hz: 800.0, ..Default::default() }),
    );
    sim.until(2.0);
    sim.server().set_player_world(A, NETHER);
    let tape = sim.tape(A, 3.0);
    assert!(tape.bursts()[0].0 > 1.0);
    within(tape.level(100.0, 1.5, 2.0) / tape.level(100.0, 2.5, 3.0), 0.48..0.52);
    within(tape.level(6000.0, 1.5, 2.0) / tape.level(6000.0, 2.5, 3.0), 0.0..0.08);
}

#[test]
fn a_concealed_cue_gives_others_a_grid_point_and_no_identity() {
    let (bank, step) = bank_of(CueSpec::spatial(beep(1000.0)).concealed(2.0));
    let mut sim = game(&bank, &[5.3, 0.0, 0.0]);
    // B's game can see A, so it would follow A's emitter if it could tell that the sound is A's.
    for observer in [B, C] {
        sim.client(observer).spawn(body(A), Emitter::at([5.3, 0.0, 0.0]).owned_by(A));
    }
    sim.client(C).play(step.on(body(A)).key(1));
    sim.server().play(step.on(body(A)).key(1));
    sim.until(1.0);
    let xs = [A, B].map(|player| {
        sim.commands(player).iter().find_map(|(_, command)| match command {
            Command::Start(
                _,
                command::Start { placement: Placement::Placed { position, .. }, .. },
            ) => Some(position[0]),
            _ => None,
        })
    });
    assert_eq!(xs, [Some(5.3), Some(6.0)]);
    sim.tape(C, 1.0).once(0.2);
}

#[test]
fn a_split_screen_plays_a_sound_once_for_the_listener_beside_it() {
    let (bank, tick) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut sim = game(&bank, &[0.0]);
    let ears =
        [Pose::at([0, 0, 0]), Pose::at([300, 0, 0]).with_yaw_deg(180.0), Pose::at([310, 0, 0])];
    sim.everywhere(|audio| audio.set_listeners(A, &ears));
    sim.server().play(tick.at([303, 0, 0]));
    sim.until(0.5);
    sim.server().play(tick.at([150, 0, 0]));
    let tape = sim.tape(A, 1.5);
    tape.once(0.2);
    assert_eq!(
        tape.side(1000.0, 0.15, 0.25),
        Some(Ear::Left),
        "the second listener faces the other way"
    );
}

#[test]
fn a_client_cannot_move_its_ears_to_listen_in() {
    let (bank, plot) = bank_of(CueSpec::spatial(beep(1000.0)).looped());
    let mut sim = game(&bank, &[500.0, 0.0]);
    sim.client(B).set_listener([500, 0, 0]);
    sim.server().play(plot.on(body(A)));
    assert!(sim.tape(B, 2.0).is_silent());
}

#[test]
fn a_concealed_cue_s_seed_follows_neither_its_key_nor_its_emitter_s_count() {
    let (bank, step) = bank_of(CueSpec::spatial(beep(1000.0)).pitch(0.8, 1.2).concealed(2.0));
    for is_keyed in [false, true] {
        // The same game on two servers, which differ only in their secrets.
        let [first, second] = [1, 2].map(|seed| {
            let sim = Simulation::dedicated(Setup::new(&bank), Network::rtt_ms(100.0), seed);
            let mut sim = settle(sim, &[0.0, 3.0, 6.0]);
            for key in 0..20 {
                let call = if is_keyed { step.on(body(A)).key(key) } else { step.on(body(A)) };
                sim.client(A).play(call.clone());
                sim.server().play(call);
                sim.run_for(0.3);
            }
            let [own, pitches, others]: [Vec<f32>; 3] =
                [A, B, C].map(|player| sim.heard(player).iter().map(|it| it.pitch).collect());
            assert_eq!((own.len(), pitches.len(), &pitches), (20, 20, &others));
            pitches
        });
        assert!(first.iter().zip(&second).filter(|(a, b)| a == b).count() < 3);
    }
}
