//! One tick's datagrams, end to end in one buffer as a transport would hold them.

use std::ops::Range;

use cuecast::PlayerId;

#[derive(Default)]
pub struct Mail {
    labels: Vec<(PlayerId, Range<usize>)>,
    bytes: Vec<u8>,
}

impl Mail {
    pub fn clear(&mut self) {
        self.labels.clear();
        self.bytes.clear();
    }

    pub fn push(&mut self, player: PlayerId, datagram: &[u8]) {
        self.labels.push((player, self.bytes.len()..self.bytes.len() + datagram.len()));
        self.bytes.extend_from_slice(datagram);
    }

    pub fn iter(&self) -> impl Iterator<Item = (PlayerId, &[u8])> {
        self.labels.iter().map(|(player, range)| (*player, &self.bytes[range.clone()]))
    }
}
