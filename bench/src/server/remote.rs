//! A client that only says hello, acknowledges and counts, a 100 ms round trip away.

use std::collections::VecDeque;

use cuecast_shared::wire::down::{self, Record};
use cuecast_shared::wire::{Channel, Datagram, Notice, Session, up};

/// Ticks from a server's send to the tick at which it reads the answer, less one.
const TICKS_IN_FLIGHT: usize = 2;

pub struct Remote {
    channel: Channel,
    rules_hash: u64,
    is_connected: bool,
    in_flight: VecDeque<Vec<u8>>,
    /// How many sounds it has been told of.
    pub sounds: u64,
}

impl Remote {
    pub fn new(rules_hash: u64) -> Self {
        Self {
            channel: Channel::default(),
            rules_hash,
            is_connected: false,
            in_flight: VecDeque::new(),
            sounds: 0,
        }
    }

    pub fn receive(&mut self, now_s: f64, bytes: &[u8]) {
        let Ok(Datagram::Data(_, header, body)) = down::read(bytes) else { return };
        self.channel.receive(now_s, &header);
        self.is_connected = true;
        for record in body.records {
            if let Record::Sound(sound) = record {
                self.sounds = self.sounds.max(sound.id + 1);
            }
        }
    }

    /// Sends this tick's datagram, and gives the one that now reaches the server.
    pub fn send(&mut self, now_s: f64) -> Option<Vec<u8>> {
        let (session, header) = (Session::new(1), self.channel.send(now_s));
        self.in_flight.push_back(if self.is_connected {
            up::Body::default().write(session, &header)
        } else {
            Notice::Hello { rules_hash: self.rules_hash, header }.write(session)
        });
        (self.in_flight.len() > TICKS_IN_FLIGHT).then(|| self.in_flight.pop_front())?
    }
}
