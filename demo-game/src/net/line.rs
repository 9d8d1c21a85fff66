//! One direction of a link, made as bad as asked.

use std::time::Duration;

use cuecast::PlayerId;

use crate::random::Random;

/// What is added to every link that ends in this process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    /// Added to the round trip. Each packet's half of it varies by a tenth either way.
    pub lag_ms: u32,
    /// The share of packets that are lost, each way.
    pub loss_percent: u32,
}

/// Packets on their way, each to or from a player.
pub struct Line {
    random: Random,
    packets: Vec<(Duration, PlayerId, Vec<u8>)>,
}

impl Line {
    pub fn new(name: &str) -> Self {
        Self { random: Random::new(name, 0), packets: Vec::new() }
    }

    pub fn send(&mut self, now: Duration, added: Conditions, player: PlayerId, packet: Vec<u8>) {
        if !self.random.chance(added.loss_percent as f32 / 100.0) {
            let trip_s = self.random.around(added.lag_ms as f32 / 2000.0, 0.1);
            self.packets.push((now + Duration::from_secs_f32(trip_s), player, packet));
        }
    }

    pub fn arrivals(&mut self, now: Duration) -> impl Iterator<Item = (PlayerId, Vec<u8>)> {
        let due = self.packets.extract_if(.., move |(at, ..)| *at <= now);
        due.map(|(_, player, packet)| (player, packet))
    }
}
