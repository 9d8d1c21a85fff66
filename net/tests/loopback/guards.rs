//! Junk, duplicates and floods.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cuecast_net::Event::{Datagram, Refused};
use cuecast_net::limits::{KNOCK_RATE_HZ, MAX_HANDSHAKES_PER_PLAYER, PEER_BURST, PEER_RATE_HZ};
use cuecast_shared::{PlayerId, hash};

use crate::rig::{PLAYER, Rig, TICK, join, settle, socket};

thread_local!(static COMPLAINTS: Cell<u32> = const { Cell::new(0) });

/// Counts the warnings and errors that each test's thread logs.
struct ComplaintCounter;

impl log::Log for ComplaintCounter {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, _: &log::Record) {
        COMPLAINTS.set(COMPLAINTS.get() + 1);
    }

    fn flush(&self) {}
}

fn count_complaints() {
    // Only the first test to ask can install it.
    let _ = log::set_logger(&ComplaintCounter);
    log::set_max_level(log::LevelFilter::Warn);
}

/// Random bytes, or a real datagram that has been cut short or had a bit flipped.
fn junk(seed: u64, real: &[Vec<u8>]) -> Vec<u8> {
    let pick = |salt, below: usize| hash::combine(seed, salt) as usize % below;
    let noise = |length: usize| (0..length as u64).map(|at| pick(at + 9, 256) as u8).collect();
    let mut datagram = real[pick(0, real.len())].clone();
    let at = pick(1, datagram.len());
    match pick(2, 4) {
        0 => return noise(pick(3, 40)),
        1 => return noise(pick(3, 1400)),
        2 => datagram.truncate(at),
        _ => datagram[at] ^= 1 << pick(3, 8),
    }
    datagram
}

#[test]
fn junk_from_anybody_is_dropped_and_counted_without_a_log_line() {
    count_complaints();
    let real = Rc::new(RefCell::new(Vec::new()));
    let recording = Rc::clone(&real);
    let mut rig = Rig::connecting();
    rig.copies = Box::new(move |datagram| {
        recording.borrow_mut().push(datagram.to_vec());
        1
    });
    rig.run(TICK * 10);
    rig.events.clear();
    rig.assert_carries(b"before");

    let (real, stranger, rounds) = (real.take(), socket(), 10_000);
    for seed in 0..rounds {
        for from in [&rig.relay, &stranger] {
            for to in [rig.server.local_addr(), rig.client.local_addr()] {
                from.send_to(&junk(seed, &real), to).unwrap();
            }
        }
        if seed % 10 == 9 {
            rig.step(TICK);
        }
    }
    for counters in [rig.server.counters(), rig.client.counters()] {
        // A damaged knock or answer is not opened once connected, and passes for a late one. From a
        // stranger, a damaged knock passes for a bad token, and is told so.
        let not_junk = counters.redundant_dropped + counters.refused;
        assert_eq!(counters.junk_dropped + not_junk, 2 * rounds);
        assert!(not_junk < rounds / 5);
    }
    rig.events.retain(|event| !matches!(event, Refused(..)));
    rig.assert_carries(b"after");
    assert_eq!(COMPLAINTS.get(), 0);
}

#[test]
fn a_duplicated_datagram_is_delivered_once_without_a_log_line() {
    count_complaints();
    let mut rig = Rig::connected();
    rig.copies = Box::new(|_| 3);
    rig.assert_carries(b"once");
    for counters in [rig.server.counters(), rig.client.counters()] {
        assert_eq!((counters.redundant_dropped, counters.junk_dropped), (2, 0));
    }
    assert_eq!(COMPLAINTS.get(), 0);
}

#[test]
fn a_flooding_client_is_throttled_and_its_neighbour_is_not() {
    let mut rig = Rig::connected();
    let mut neighbour = join(&mut rig.server, PlayerId(8), rig.now);
    for _ in 0..100 {
        for _ in 0..1000 {
            rig.client.send(b"flood");
        }
        neighbour.send(b"step");
        neighbour.flush();
        rig.step(TICK);
    }
    let from = |player| {
        rig.events.iter().filter(|event| matches!(event, Datagram(p, _) if *p == player)).count()
    };
    assert_eq!(from(PlayerId(8)), 100);
    assert!((PEER_BURST..=PEER_BURST + PEER_RATE_HZ).contains(&(from(PLAYER) as u32)));
    assert!(rig.server.counters().throttled > 0);
}

#[test]
fn knocks_past_the_rate_go_unanswered() {
    let mut rig = Rig::connecting();
    let mut request = [0; 2048];
    settle();
    let length = rig.relay.recv(&mut request).unwrap();
    for _ in 0..=KNOCK_RATE_HZ {
        rig.relay.send_to(&request[..length], rig.server.local_addr()).unwrap();
        settle();
        rig.server.receive(rig.now);
    }
    let counters = rig.server.counters();
    assert_eq!((counters.datagrams_sent, counters.throttled), (KNOCK_RATE_HZ.into(), 1));
}

#[test]
fn one_token_holds_only_a_few_handshakes() {
    let mut rig = Rig::connecting();
    let mut knock = [0; 2048];
    settle();
    let length = rig.relay.recv(&mut knock).unwrap();
    let senders: Vec<_> = (0..=MAX_HANDSHAKES_PER_PLAYER).map(|_| socket()).collect();
    for sender in &senders {
        sender.send_to(&knock[..length], rig.server.local_addr()).unwrap();
    }
    settle();
    rig.server.receive(rig.now);
    let counters = rig.server.counters();
    assert_eq!((counters.datagrams_sent, counters.throttled), (senders.len() as u64 - 1, 1));
    assert!(counters.bytes_sent / counters.datagrams_sent < length as u64);
    assert_eq!(
        join(&mut rig.server, PlayerId(8), rig.now).status(),
        cuecast_shared::Status::Connected
    );
}
