//! Sounds keep their rhythm, and music stays in step.

use std::time::Duration;

use cuecast::command::{Command, Parameter};

use crate::kit::*;

fn rapid_fire(sim: &mut Simulation, mut fire: impl FnMut(&mut Simulation)) -> Vec<f64> {
    for shot in 0..60 {
        sim.until(f64::from(shot) * 0.05);
        fire(sim);
    }
    sim.tape(B, 4.0).bursts().into_iter().map(|(start_s, _)| start_s).collect()
}

fn steady_gaps(onsets: &[f64]) -> usize {
    onsets.windows(2).filter(|pair| (pair[1] - pair[0] - 0.05).abs() < 1.5 / 48_000.0).count()
}

#[test]
fn shots_that_share_a_datagram_keep_their_spacing_to_the_sample() {
    let (bank, shot) = bank_of(CueSpec::spatial(Sound::tone(2000.0, 0.02)));
    let mut sim = settle(
        Simulation::dedicated(Setup::new(&bank).send_hz(10.0), Network::rtt_ms(100.0), 1),
        &[0.0, 3.0],
    );
    let onsets = rapid_fire(&mut sim, |sim| _ = sim.server().play(shot.on(body(A))));
    assert_eq!((onsets.len(), steady_gaps(&onsets)), (60, 59));
}

#[test]
fn rapid_fire_keeps_its_rhythm_under_loss_whoever_triggers_it() {
    let (bank, shot) = bank_of(CueSpec::spatial(Sound::tone(2000.0, 0.01)).trigger(Trigger::Owner));
    let network = Network::rtt_ms(200.0).jitter_ms(30.0).loss(0.05).duplicate(0.05);
    for (seed, by_owner) in (0..6).zip([false, true].into_iter().cycle()) {
        let mut sim = settle(Simulation::dedicated(Setup::new(&bank), network, seed), &[0.0, 3.0]);
        let onsets = rapid_fire(&mut sim, |sim| {
            if by_owner { sim.client(A) } else { sim.server() }.play(shot.on(body(A)));
        });
        assert_eq!(sim.heard(B).len(), 60, "seed {seed}");
        assert!(steady_gaps(&onsets) >= 53, "seed {seed}: {}", steady_gaps(&onsets));
    }
}

#[test]
fn a_game_can_match_the_delay_to_its_own_interpolation() {
    let (bank, shot) = bank_of(CueSpec::spatial(beep(1000.0)));
    let mut sim = game(&bank, &[0.0]);
    sim.client(A).set_delay(Some(Duration::from_millis(250)));
    sim.until(0.5);
    sim.server().play(shot.at([1, 0, 0]));
    within(sim.tape(A, 2.0).once(0.2), 0.749..0.751);
}

#[test]
fn music_is_in_step_across_round_trips_a_reconnect_and_the_host() {
    let (bank, music) = bank_of(CueSpec::global(scale(6)).looped());
    let mut sim = hosted_game(&bank, &[0.0, 0.0, 0.0]);
    sim.set_network(B, Network::rtt_ms(30.0));
    sim.set_network(C, Network::rtt_ms(250.0));
    sim.server().play(music);
    sim.until(1.5);
    sim.client(C).disconnect();
    let [a, b, c] = [A, B, C].map(|player| sim.tape(player, 5.0).reaches(4));
    within(b - a, -0.002..0.002);
    within(c - a, -0.002..0.002);
}

/// How far into its only voice a player's mixer is at each minute, and the largest change of speed.
fn follow_music(sim: &mut Simulation, player: PlayerId, ppm: f64) -> (Vec<f64>, f32) {
    let mut anchors: Vec<(f64, f64, f32)> = Vec::new();
    for (time_s, command) in sim.commands(player) {
        match command {
            Command::Start(_, ref start) => {
                assert!(anchors.is_empty(), "the music started again, which is audible");
                anchors.push((start.at_s, start.offset_s, start.pitch));
            }
            Command::Ramp { parameter: Parameter::Pitch, to, .. } => {
                let (at_s, offset_s, speed) = anchors[anchors.len() - 1];
                anchors.push((time_s, offset_s + (time_s - at_s) * f64::from(speed), to));
            }
            _ => {}
        }
    }
    let position = |minute: u32| {
        let local_s = START_S + f64::from(minute) * 60.0 * (1.0 + ppm / 1e6);
        let (at_s, offset_s, speed) =
            anchors[anchors.partition_point(|anchor| anchor.0 <= local_s) - 1];
        offset_s + (local_s - at_s) * f64::from(speed)
    };
    (
        (1..=60).map(position).collect(),
        anchors.iter().map(|anchor| (anchor.2 - 1.0).abs()).fold(0.0, f32::max),
    )
}

#[test]
fn music_stays_within_ten_milliseconds_over_an_hour_of_drift() {
    let (bank, music) = bank_of(CueSpec::global(beep(1000.0)).looped());
    let mut sim = game(&bank, &[0.0, 0.0]);
    for (player, rtt_ms, ppm) in [(A, 30.0, 100.0), (B, 250.0, -100.0)] {
        sim.set_network(player, Network::rtt_ms(rtt_ms).jitter_ms(20.0).loss(0.05));
        sim.set_drift_ppm(player, ppm);
    }
    sim.server().play(music);
    sim.until(3601.0);
    let ((a, a_trim), (b, b_trim)) =
        (follow_music(&mut sim, A, 100.0), follow_music(&mut sim, B, -100.0));
    let worst_s = a.iter().zip(&b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    println!("worst gap {:.1} ms, largest trim {:.2}%", 1e3 * worst_s, 100.0 * a_trim.max(b_trim));
    assert!(worst_s < 0.010 && a_trim.max(b_trim) <= 0.00201);
}

#[test]
fn thirty_days_of_uptime_wrap_every_counter_and_change_nothing() {
    let mut bank = Bank::new();
    let shot = bank.add("shot", CueSpec::spatial(beep(1000.0)).trigger(Trigger::Owner)).unwrap();
    let hum = bank.add("hum", CueSpec::spatial(beep(500.0)).looped()).unwrap();
    let mut sim = game(&bank, &[0.0]);
    sim.server().play(hum.at([1000, 0, 0]));
    sim.set_frame_hz(0.5);
    sim.run_for(30.0 * 86_400.0);
    sim.set_frame_hz(60.0);
    sim.run_for(20.0);
    assert_eq!(sim.client(A).counters().junk_datagrams, 0);

    sim.join(B);
    sim.stand(B, [3.0, 0.0, 0.0]);
    sim.run_for(1.0);
    sim.client(A).play(shot.on(body(A)));
    sim.run_for(0.5);
    sim.client(B).play(shot.on(body(B)));
    sim.run_for(1.0);
    sim.stand(A, [1000.0, 0.0, 0.0]);
    sim.run_for(1.0);
    let [own, other, hum] = &sim.heard(A)[..] else { panic!() };
    within(own.at_s - own.called_at_s, -0.001..0.001);
    within(other.at_s - other.called_at_s, 0.1..0.2);
    within(hum.at_s - hum.offset_s - hum.called_at_s, 0.1..0.15);
    assert_eq!(sim.heard(B).len(), 2);
}

#[test]
fn music_that_a_client_predicted_falls_in_step() {
    let (bank, music) = bank_of(CueSpec::global(scale(3)).looped());
    let mut sim = game(&bank, &[0.0, 0.0]);
    sim.client(A).play(music.on(body(A)));
    sim.until(0.15);
    sim.server().play(music.on(body(A)));
    within(sim.tape(A, 3.0).reaches(2) - sim.tape(B, 3.0).reaches(2), -0.002..0.002);
}
