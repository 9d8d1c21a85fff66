//! When not everything fits, the most important sounds still do.

use crate::kit::*;

/// Keeps 300 far loops on the move and scatters 600 far one-shots a second, for three seconds.
fn bustle(sim: &mut Simulation, bank: &Bank, mut each_tenth: impl FnMut(&mut Cuecast)) {
    let (wind, drip) = (bank.spatial("wind").unwrap(), bank.spatial("drip").unwrap());
    let place = |number: u64, frame: u64| {
        let (sin, cos) = (number as f64 + frame as f64 / 20.0).sin_cos();
        [35.0 * sin, 0.0, 35.0 * cos]
    };
    for frame in 0..180 {
        let server = sim.server();
        for number in 0..300 {
            let id = EmitterId(1000 + number);
            if frame == 0 {
                server.spawn(id, Emitter::at(place(number, 0)));
                server.play(wind.on(id));
            }
            server.move_emitter(id, place(number, frame));
        }
        (0..10).for_each(|number| _ = server.play(drip.at(place(number, frame))));
        if frame % 6 == 0 {
            each_tenth(server);
        }
        sim.run_for(1.0 / 60.0);
    }
}

fn ambience() -> Bank {
    let mut bank = Bank::new();
    bank.add("wind", CueSpec::spatial(beep(300.0)).looped()).unwrap();
    bank.add("drip", CueSpec::spatial(beep(600.0))).unwrap();
    bank
}

#[test]
fn far_ambience_never_starves_a_near_gunshot_and_the_budget_holds() {
    for budget in [1000, 4000] {
        let mut bank = ambience();
        let shot = bank.add("shot", CueSpec::spatial(beep(2000.0))).unwrap();
        let setup = Setup::new(&bank).budget(budget);
        let mut sim = settle(Simulation::dedicated(setup, Network::rtt_ms(100.0), 1), &[0.0]);
        let before = sim.bytes_down(A);
        bustle(&mut sim, &bank, |server| _ = server.play(shot.at([3, 0, 0])));
        within((sim.bytes_down(A) - before) as f64 / 3.0 / f64::from(budget), 0.8..1.05);
        sim.until(4.0);
        let delays: Vec<f64> = sim
            .heard(A)
            .iter()
            .filter(|heard| heard.cue == "shot")
            .map(|heard| heard.at_s - heard.called_at_s)
            .collect();
        assert_eq!(delays.len(), 30);
        delays.into_iter().for_each(|delay_s| within(delay_s, 0.1..0.15));
        assert!(sim.missed(A)[&Reason::OverBudget] > 0);
    }
}

#[test]
fn the_game_s_threat_rating_gets_a_far_sound_through() {
    let heard_with = |threat: f32| {
        let mut bank = ambience();
        let step = bank.add("step", CueSpec::spatial(beep(2000.0))).unwrap();
        let mut sim = game(&bank, &[0.0]);
        sim.server().set_budget(A, 1500);
        bustle(&mut sim, &bank, |server| _ = server.play(step.at([42, 0, 0]).threat(threat)));
        sim.run_for(0.2);
        sim.heard(A).iter().filter(|heard| heard.cue == "step").count()
    };
    assert_eq!([1.0, 100.0].map(heard_with), [0, 30]);
}

#[test]
fn loops_that_did_not_fit_arrive_once_there_is_room() {
    let bank = ambience();
    let mut sim = game(&bank, &[0.0]);
    sim.server().set_budget(A, 1000);
    bustle(&mut sim, &bank, |_| {});
    sim.run_for(20.0);
    assert_eq!(sim.heard(A).iter().filter(|heard| heard.cue == "wind").count(), 300);
}
