//! No datagram, from either end, may panic, hang, or cost anybody else a sound.

use std::time::Duration;

use cuecast_shared::hash::{combine, mix};

use crate::kit::*;

fn bank() -> (Bank, Cue<Spatial>, Cue<Spatial>) {
    let mut bank = Bank::new();
    let shot = bank
        .add("shot", CueSpec::spatial(Sound::tone(2000.0, 0.02)).trigger(Trigger::Owner))
        .unwrap();
    let hum =
        bank.add("hum", CueSpec::spatial(beep(500.0)).looped().trigger(Trigger::Owner)).unwrap();
    (bank, shot, hum)
}

/// Flips bits after the session, cuts the datagram short, or pads it.
fn damage(bytes: &mut Vec<u8>, seed: u64) {
    match seed % 8 {
        0 => bytes.truncate(mix(seed) as usize % bytes.len()),
        1 => bytes.extend((0..mix(seed) % 2000).map(|index| combine(seed, index) as u8)),
        flips => (0..flips).for_each(|flip| {
            let bit = 16 + combine(seed, flip) as usize % (8 * bytes.len() - 16);
            bytes[bit / 8] ^= 1 << (bit % 8);
        }),
    }
}

#[test]
fn damaged_and_replayed_datagrams_never_panic_and_a_clean_link_recovers() {
    let (bank, shot, hum) = bank();
    for seed in 0..60 {
        let setup = Setup::new(&bank)
            .output(Output::Offline { rate_hz: 8000, channels: 2 })
            .session_seed(seed);
        let setup = setup.trust_clients(seed % 2 == 0).replays(true);
        let (mut server, mut client) = (setup.clone().dedicated(), setup.client(A));
        let mut renderer = client.take_renderer().unwrap();
        for audio in [&mut server, &mut client] {
            audio.set_listeners(A, &[[0, 0, 0].into()]);
            audio.spawn(body(A), Emitter::at([1, 0, 0]).owned_by(A));
        }
        let (mut old_up, mut old_down) = (Vec::new(), Vec::new());
        let mut played_before = 0;
        for frame in 0..1500u64 {
            let (now, luck, is_hostile) =
                (Duration::from_millis(20 * frame), combine(seed, frame), frame < 400);
            server.update(now);
            client.update(now);
            match frame {
                ..400 => {
                    _ = match luck % 6 {
                        0 => client.play(shot.on(body(A))),
                        1 => client.play(hum.at([2, 0, 0]).by(A).key(frame).to_players([A, B])),
                        2 => client.change(hum.at([2, 0, 0]).by(A), Change::Seek(0.1)),
                        3 => server.set_time_scale((luck % 5) as f32),
                        4 => server.play(hum.on(body(A)).pitch(2.0)),
                        _ => server.start_replay(A, A, Duration::from_secs(1)),
                    }
                }
                400 => {
                    server.set_time_scale(1.0);
                    client.disconnect();
                }
                1400 => {
                    played_before = client.counters().played;
                    server.play(shot.at([1, 0, 0]));
                }
                _ => {}
            }
            let carry =
                |from: &mut Cuecast, to: &mut Cuecast, peer: Peer, old: &mut Vec<Vec<u8>>| {
                    while let Some((_, bytes)) = from.poll_datagram() {
                        old.push(bytes.clone());
                        if is_hostile {
                            let mut damaged = bytes.clone();
                            damage(&mut damaged, luck);
                            to.handle_datagram(now, peer, &damaged);
                            to.handle_datagram(now, peer, &old[luck as usize % old.len()]);
                        }
                        to.handle_datagram(now, peer, &bytes);
                    }
                };
            carry(&mut client, &mut server, Peer::Player(A), &mut old_up);
            carry(&mut server, &mut client, Peer::Server, &mut old_down);
            let mut samples = [0.0; 320];
            renderer.render(&mut samples);
            assert!(samples.iter().all(|sample| sample.abs() <= 1.0), "seed {seed}");
        }
        assert!(server.counters().junk_datagrams > 0 && client.counters().junk_datagrams > 0);
        assert_eq!(client.counters().played, played_before + 1, "seed {seed}");
    }
}

#[test]
fn one_client_s_flood_costs_the_others_nothing_audible() {
    let (bank, shot, hum) = bank();
    let tapes = [false, true].map(|floods| {
        let mut sim = game(&bank, &[0.0, 3.0, 500.0]);
        for frame in 0..120u64 {
            if frame % 6 == 0 {
                sim.client(A).play(shot.on(body(A)));
            }
            let now = Duration::from_secs_f64(sim.now_s());
            for number in (0..300).filter(|_| floods) {
                sim.client(C).play(shot.at([3, 0, 0]).by(C));
                sim.client(C).play(hum.on(body(C)));
                let junk: Vec<u8> = (0..number).map(|index| combine(frame, index) as u8).collect();
                sim.server().handle_datagram(now, Peer::Player(C), &junk);
            }
            sim.run_for(1.0 / 60.0);
        }
        assert_eq!(sim.server().counters().junk_datagrams > 30_000, floods);
        sim.tape(B, 3.0)
    });
    assert_eq!(tapes[0].bursts().len(), 20);
    assert!(tapes[0].0 == tapes[1].0);
}

#[test]
fn a_client_keeps_at_most_sixty_four_loops_going() {
    let (bank, _, hum) = bank();
    let mut sim = game(&bank, &[0.0, 3.0]);
    for _ in 0..65 {
        sim.client(A).play(hum.on(body(A)));
        sim.run_for(0.1);
    }
    sim.run_for(1.0);
    assert_eq!((sim.heard(B).len(), sim.server().counters().of(Reason::Limit)), (64, 1));
}

#[test]
fn a_full_server_says_so_and_takes_the_player_once_there_is_room() {
    let setup = Setup::new(&Bank::new()).max_clients(2);
    let mut sim = settle(Simulation::dedicated(setup, Network::rtt_ms(100.0), 1), &[0.0, 0.0, 0.0]);
    assert_eq!(
        [A, B, C].map(|player| sim.client(player).status()),
        [Status::Connected, Status::Connected, Status::ServerFull]
    );
    sim.leave(A);
    sim.run_for(2.0);
    assert_eq!(sim.client(C).status(), Status::Connected);
    assert_eq!(sim.server().players().collect::<Vec<_>>(), [B, C]);
}

#[test]
fn each_end_is_told_of_another_version() {
    let setup = Setup::new(&Bank::new()).output(Output::Commands);
    let (mut server, mut client) = (setup.clone().dedicated(), setup.client(A));
    // Every version has its number in the same two bytes of a notice.
    let as_version_nine = |(_, mut bytes): (Peer, Vec<u8>)| {
        bytes[6] = 9;
        bytes
    };
    server.handle_datagram(
        Duration::ZERO,
        Peer::Player(A),
        &as_version_nine(client.poll_datagram().unwrap()),
    );
    assert_eq!(server.players().count(), 0);
    client.handle_datagram(
        Duration::ZERO,
        Peer::Server,
        &as_version_nine(server.poll_datagram().unwrap()),
    );
    assert_eq!(client.status().to_string(), "the server speaks protocol version 9, and this is 1");
}

#[test]
fn nobody_else_can_speak_as_the_host() {
    let setup = Setup::new(&Bank::new()).output(Output::Commands);
    let (mut host, mut impostor) = (setup.clone().host(A), setup.client(A));
    host.handle_datagram(Duration::ZERO, Peer::Player(A), &impostor.poll_datagram().unwrap().1);
    assert_eq!((host.counters().junk_datagrams, host.players().count()), (1, 0));
}
