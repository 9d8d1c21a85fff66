//! What crosses a connection, and what it costs.

use std::time::Duration;

use cuecast_net::limits::MAX_QUEUED_BYTES;
use cuecast_net::{Event, MAX_DATAGRAM_BYTES};
use cuecast_shared::PlayerId;

use crate::rig::{PLAYER, Rig, TICK};

#[test]
fn datagrams_of_every_legal_size_cross_and_others_are_counted() {
    let mut rig = Rig::connected();
    for size in 1..=MAX_DATAGRAM_BYTES {
        rig.assert_carries(&vec![size as u8; size]);
    }
    rig.server.send(PLAYER, &[]);
    rig.server.send(PLAYER, &[0; MAX_DATAGRAM_BYTES + 1]);
    rig.server.send(PlayerId(99), b"nobody");
    assert_eq!(rig.server.counters().unsent, 3);
    rig.assert_carries(b"alone");
}

#[test]
fn a_full_queue_drops_the_excess() {
    let mut rig = Rig::connected();
    let room = MAX_QUEUED_BYTES / 600;
    for _ in 0..=room {
        rig.server.send(PLAYER, &[1; 598]);
    }
    rig.run(TICK * 2);
    assert_eq!((rig.received.len(), rig.server.counters().unsent), (room, 1));
}

#[test]
fn a_stalled_server_catches_up_on_everything() {
    let mut rig = Rig::connected();
    let sent = (0..150).map(|n| vec![n]);
    for datagram in sent.clone() {
        rig.now += Duration::from_secs(1) / 30;
        rig.client.receive(rig.now);
        rig.client.send(&datagram);
        rig.client.flush();
        rig.forward();
    }
    rig.step(TICK);
    let expected: Vec<_> = sent.map(|datagram| Event::Datagram(PLAYER, datagram)).collect();
    assert_eq!(std::mem::take(&mut rig.events), expected);
    rig.assert_carries(b"still here");
}

/// Datagrams and IPv4 bytes a second from each end, flushing at 144 Hz for 20 s.
fn wire_cost(payloads_per_second: u32) -> [(u64, u64); 2] {
    let mut rig = Rig::connected();
    let before = [rig.server.counters(), rig.client.counters()];
    for frame in 0..144 * 20 {
        if frame * payloads_per_second % 144 < payloads_per_second {
            rig.server.send(PLAYER, &[0; 60]);
            rig.client.send(&[0; 60]);
        }
        rig.step(Duration::from_secs(1) / 144);
    }
    let after = [rig.server.counters(), rig.client.counters()];
    let cost = [0, 1].map(|end| {
        let datagrams = after[end].datagrams_sent - before[end].datagrams_sent;
        let bytes = after[end].bytes_sent - before[end].bytes_sent + 28 * datagrams;
        (datagrams.div_ceil(20), bytes / 20)
    });
    println!("{payloads_per_second} payloads/s cost (datagrams/s, bytes/s): {cost:?}");
    cost
}

#[test]
fn an_idle_connection_sends_only_heartbeats() {
    for (datagrams, bytes) in wire_cost(0) {
        assert_eq!(datagrams, 4);
        assert!(bytes < 200);
    }
}

#[test]
fn each_payload_costs_one_datagram_however_often_it_is_flushed() {
    for (datagrams, bytes) in wire_cost(30) {
        assert_eq!(datagrams, 30);
        assert!(bytes <= 30 * (60 + 54));
    }
}

#[test]
fn a_flood_of_the_games_messages_costs_the_audio_nothing() {
    let mut rig = Rig::connected();
    while rig.server.send_message(PLAYER, &[1; 100]).is_ok() {
        assert!(rig.client.send_message(&[2; 100]).is_ok());
    }
    rig.client.send(b"up");
    rig.server.send(PLAYER, b"down");
    rig.step(TICK);
    assert_eq!(rig.received, [b"down"]);
    assert!(rig.events.contains(&Event::Datagram(PLAYER, b"up".into())));

    let up = rig.events.iter().filter(|&it| *it == Event::Message(PLAYER, vec![2; 100])).count();
    let down = std::iter::from_fn(|| rig.client.poll_message()).filter(|it| *it == [1; 100]);
    assert_eq!([up, down.count()], [cuecast_net::limits::PEER_BURST as usize; 2]);
}
