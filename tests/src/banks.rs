//! Machines whose banks differ still play what they can, by the server's rules.

use crate::kit::*;

fn bank_with(names: &[&str]) -> Bank {
    let mut bank = Bank::new();
    for name in names {
        bank.add(name, CueSpec::spatial(beep(500.0 * name.len() as f32))).unwrap();
    }
    bank
}

/// A has the server's bank, and B another.
fn mismatched(server: &Bank, other: &Bank) -> Simulation {
    let mut sim = Simulation::dedicated(Setup::new(server), Network::rtt_ms(100.0).loss(0.1), 1);
    sim.join(A);
    sim.join_with(B, other);
    sim.stand(A, [0.0; 3]);
    sim.stand(B, [3.0, 0.0, 0.0]);
    sim.until(0.0);
    sim
}

#[test]
fn a_client_one_cue_behind_plays_the_rest_and_reports_what_it_lacks() {
    let names = ["a", "bb", "ccc", "dddd"];
    let bank = bank_with(&names);
    let mut sim = mismatched(&bank, &bank_with(&["a", "ccc", "dddd"]));
    for name in names {
        sim.server().play(bank.spatial(name).unwrap().on(body(A)));
        sim.run_for(0.5);
    }
    let tape = sim.tape(B, 3.0);
    let heard = |index: u32| {
        tape.level(f64::from(500 * (index + 1)), 0.5 * f64::from(index), 0.5 * f64::from(index + 1))
            > 0.05
    };
    assert_eq!(([0, 1, 2, 3].map(heard), tape.bursts().len()), ([true, false, true, true], 3));
    assert_eq!(sim.client(B).missing_cues().collect::<Vec<_>>(), ["bb"]);
    assert_eq!(sim.missed(B)[&Reason::UnknownCue], 1);
}

#[test]
fn a_mix_edit_changes_nothing_on_the_wire() {
    let (bank, _) = bank_of(CueSpec::spatial(beep(1000.0)));
    let (remixed, _) =
        bank_of(CueSpec::spatial(Sound::tone(700.0, 1.0)).sound(beep(800.0)).volume_db(-9.0));
    let bytes = |other: &Bank| mismatched(&bank, other).bytes_down(B);
    assert_eq!(bytes(&remixed), bytes(&bank));
    assert!(bytes(&bank_with(&["a"])) > bytes(&bank));
}

#[test]
fn the_server_s_range_and_trigger_win() {
    let spec = |trigger, range_m| {
        CueSpec::spatial(beep(1000.0)).trigger(trigger).attenuation(Rolloff::Linear, 1.0, range_m)
    };
    let (bank, cue) = bank_of(spec(Trigger::Owner, 200.0));
    let mut sim = mismatched(&bank, &bank_of(spec(Trigger::Server, 20.0)).0);
    sim.server().play(cue.at([100, 0, 0]));
    sim.tape(B, 1.0).once(0.2);
    sim.client(B).play(cue.on(body(B)));
    assert_eq!(sim.tape(A, 2.0).bursts().len(), 2);
}

#[test]
fn a_client_cannot_trigger_what_the_server_s_bank_does_not_let_it() {
    let (bank, cue) = bank_of(CueSpec::spatial(beep(1000.0)));
    let (edited, _) = bank_of(CueSpec::spatial(beep(1000.0)).trigger(Trigger::Owner));
    let mut sim = game(&bank, &[0.0, 3.0]);
    sim.client(A).add_bank(&edited);
    sim.client(A).play(cue.on(body(A)));
    assert!(sim.tape(B, 1.0).is_silent());
    assert_eq!(sim.server().counters().of(Reason::WrongTrigger), 1);
}

#[test]
fn a_mod_loads_and_unloads_mid_game_at_different_times_and_handles_stay_valid() {
    let (bank, shot) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut extra = Bank::new();
    extra.add("cue", CueSpec::spatial(beep(2000.0))).unwrap();
    let siren = extra.add("siren", CueSpec::global(beep(3000.0)).looped()).unwrap();
    let mut sim = game(&bank, &[0.0]);
    assert_eq!(sim.server().play(siren), Outcome::Refused(Reason::UnknownCue));
    let on_server = sim.server().add_bank(&extra);
    sim.server().play(siren);
    sim.server().play(shot.on(body(A)));
    sim.until(1.0);
    let on_client = sim.client(A).add_bank(&extra);
    sim.server().play(shot.on(body(A)));
    sim.until(2.0);
    sim.server().remove_bank(on_server);
    sim.until(2.5);
    sim.client(A).remove_bank(on_client);
    sim.server().play(shot.on(body(A)));
    let tape = sim.tape(A, 3.5);
    assert!(
        tape.holds(1000.0, 0.15, 0.3)
            && tape.holds(2000.0, 1.15, 1.3)
            && tape.holds(1000.0, 2.65, 2.8)
    );
    assert!(
        tape.lacks(3000.0, 0.4, 1.0) && tape.holds(3000.0, 1.1, 2.0) && tape.is_silent_from(2.85)
    );
}

#[test]
fn a_cone_or_doppler_that_the_server_lacks_is_not_heard() {
    let plain = || CueSpec::spatial(Sound::tone(500.0, 1.0)).looped();
    let (bank, hum) = bank_of(plain());
    let cone = Cone { inner_deg: 10.0, outer_deg: 20.0, outer_db: -40.0, ..Default::default() };
    let bytes = |other: &Bank| mismatched(&bank, other).bytes_down(B);
    for spec in [plain().cone(cone), plain().doppler(1.0)] {
        assert!(bytes(&bank_of(spec).0) > bytes(&bank), "the hello's hash did not differ");
    }
    let mut sim = mismatched(&bank, &bank_of(plain().cone(cone)).0);
    sim.everywhere(|audio| audio.spawn(THING, Emitter::at([1.5, 0.0, -2.0])));
    sim.server().play(hum.on(THING));
    let [a, b] = [A, B].map(|player| sim.tape(player, 1.0).level(500.0, 0.5, 0.9));
    within(b / a, 0.99..1.01);
}
