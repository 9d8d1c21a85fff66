//! The datagrams that wait to be collected.

use std::collections::VecDeque;

use cuecast_shared::PlayerId;

/// Datagrams end to end in one buffer. Each gets memory of its own only as it is taken, so a game
/// that sends and drops them one by one reuses the same few bytes.
#[derive(Default)]
pub struct Outgoing {
    /// Whom each is for, and its length.
    labels: VecDeque<(PlayerId, usize)>,
    bytes: VecDeque<u8>,
}

impl Outgoing {
    pub fn push(&mut self, to: PlayerId, datagram: &[u8]) {
        self.labels.push_back((to, datagram.len()));
        self.bytes.extend(datagram);
    }

    /// Takes the oldest.
    pub fn pop(&mut self) -> Option<(PlayerId, Vec<u8>)> {
        let (to, length) = self.labels.pop_front()?;
        let (front, back) = self.bytes.as_slices();
        let front = &front[..length.min(front.len())];
        let datagram = [front, &back[..length - front.len()]].concat();
        self.bytes.drain(..length);
        Some((to, datagram))
    }

    /// Takes the oldest for one player.
    pub fn pop_for(&mut self, player: PlayerId) -> Option<Vec<u8>> {
        let index = self.labels.iter().position(|&(to, _)| to == player)?;
        let start: usize = self.labels.range(..index).map(|&(_, length)| length).sum();
        let (_, length) = self.labels.remove(index)?;
        Some(self.bytes.drain(start..start + length).collect())
    }

    /// Drops all but the newest `count`.
    pub fn keep_newest(&mut self, count: usize) {
        let dropped = self.labels.drain(..self.labels.len().saturating_sub(count));
        self.bytes.drain(..dropped.map(|(_, length)| length).sum::<usize>());
    }
}

#[cfg(test)]
mod tests {
    use cuecast_shared::hash::combine;

    use super::*;

    #[test]
    fn it_behaves_as_a_queue_of_separate_datagrams() {
        let (mut outgoing, mut model) = (Outgoing::default(), VecDeque::new());
        for step in 0..5000 {
            let roll = |question: u64, below: u64| combine(step, question) % below;
            let player = PlayerId(roll(0, 3));
            match roll(1, 5) {
                0 => assert_eq!(outgoing.pop(), model.pop_front()),
                1 => {
                    let index = model.iter().position(|&(to, _)| to == player);
                    let expected = index.and_then(|index| model.remove(index));
                    assert_eq!(outgoing.pop_for(player), expected.map(|(_, datagram)| datagram));
                }
                _ => {
                    let datagram: Vec<u8> =
                        (0..roll(2, 40)).map(|at| roll(at, 256) as u8).collect();
                    outgoing.push(player, &datagram);
                    model.push_back((player, datagram));
                    outgoing.keep_newest(8);
                    model.drain(..model.len().saturating_sub(8));
                }
            }
        }
    }
}
