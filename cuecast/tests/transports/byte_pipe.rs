//! A stream of bytes, such as TCP or a serial line, with a length in front of each datagram.

use std::collections::VecDeque;
use std::time::Duration;

use cuecast::{Cuecast, Peer};

use crate::duel::{self, GUEST};

/// One direction of the stream. Like a real one, it delivers bytes with no regard for frames.
#[derive(Default)]
struct Pipe {
    in_flight: VecDeque<u8>,
    arrived: Vec<u8>,
    /// How often a read has ended partway through a frame.
    torn_reads: usize,
}

impl Pipe {
    fn carry(&mut self, now: Duration, from: (&mut Cuecast, Peer), to: (&mut Cuecast, Peer)) {
        while let Some((addressee, datagram)) = from.0.poll_datagram() {
            assert_eq!(addressee, to.1);
            self.in_flight.extend(u16::try_from(datagram.len()).unwrap().to_le_bytes());
            self.in_flight.extend(datagram);
        }
        // The last few bytes are held over until the next read.
        let ready =
            if self.in_flight.len() > 3 { self.in_flight.len() - 3 } else { self.in_flight.len() };
        self.arrived.extend(self.in_flight.drain(..ready));
        while let Some((length, rest)) = self.arrived.split_first_chunk()
            && let Some((datagram, rest)) =
                rest.split_at_checked(u16::from_le_bytes(*length).into())
        {
            to.0.handle_datagram(now, from.1, datagram);
            self.arrived = rest.to_vec();
        }
        self.torn_reads += usize::from(!self.arrived.is_empty());
    }
}

#[test]
fn shots_cross_a_plain_byte_pipe_both_ways() {
    let (mut down, mut up) = (Pipe::default(), Pipe::default());
    duel::play_over(|now, host, guest| {
        down.carry(now, (host, Peer::Server), (guest, Peer::Player(GUEST)));
        up.carry(now, (guest, Peer::Player(GUEST)), (host, Peer::Server));
    });
    assert!(down.torn_reads > 0 && up.torn_reads > 0, "the framing was never needed");
}
