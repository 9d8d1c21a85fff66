//! A network that delays, loses, repeats and reorders datagrams.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use cuecast_shared::hash;

/// A link between a client and the server, the same both ways. The default is perfect. Its
/// methods panic at a number outside its range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Network {
    pub(crate) rtt_ms: f64,
    pub(crate) jitter_ms: f64,
    pub(crate) loss: f64,
    pub(crate) duplicate: f64,
}

impl Network {
    /// A link with this round trip, and no other fault.
    pub fn rtt_ms(rtt_ms: f64) -> Self {
        Self { rtt_ms: within(rtt_ms, f64::MAX), ..Self::default() }
    }

    /// Delays each datagram by up to this much more, so that they reorder.
    pub fn jitter_ms(self, jitter_ms: f64) -> Self {
        Self { jitter_ms: within(jitter_ms, f64::MAX), ..self }
    }

    /// Loses this share of datagrams, from 0 to 1.
    pub fn loss(self, loss: f64) -> Self {
        Self { loss: within(loss, 1.0), ..self }
    }

    /// Delivers this share of datagrams twice, from 0 to 1.
    pub fn duplicate(self, duplicate: f64) -> Self {
        Self { duplicate: within(duplicate, 1.0), ..self }
    }
}

#[track_caller]
fn within(value: f64, most: f64) -> f64 {
    assert!((0.0..=most).contains(&value), "{value} is outside what a network can have");
    value
}

/// One direction of one link. Its luck is its own, so other players' traffic does not change it.
pub(super) struct Pipe {
    seed: u64,
    sent: u64,
    in_flight: BinaryHeap<Reverse<(Duration, u64, Vec<u8>)>>,
    /// Payload offered, before any loss.
    pub bytes: u64,
}

impl Pipe {
    pub fn new(seed: u64) -> Self {
        Self { seed, sent: 0, in_flight: BinaryHeap::new(), bytes: 0 }
    }

    pub fn send(&mut self, now: Duration, network: Network, datagram: Vec<u8>) {
        self.sent += 1;
        self.bytes += datagram.len() as u64;
        let luck = hash::combine(self.seed, self.sent);
        let roll = |question: u64| hash::unit(hash::combine(luck, question));
        let arrival = |question: u64| {
            let delay_ms = network.rtt_ms / 2.0 + network.jitter_ms * roll(question);
            now + Duration::from_nanos((delay_ms * 1e6).round() as u64)
        };
        if roll(0) < network.loss {
            return;
        }
        if roll(1) < network.duplicate {
            self.in_flight.push(Reverse((arrival(2), self.sent, datagram.clone())));
        }
        self.in_flight.push(Reverse((arrival(3), self.sent, datagram)));
    }

    /// The next datagram that has arrived, and when it did.
    pub fn receive(&mut self, now: Duration) -> Option<(Duration, Vec<u8>)> {
        self.in_flight.peek().filter(|Reverse((arrival, ..))| *arrival <= now)?;
        self.in_flight.pop().map(|Reverse((arrival, _, datagram))| (arrival, datagram))
    }
}
