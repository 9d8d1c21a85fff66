//! The guard in front of renetcode: it sees only packets that are well formed, authentic and new.
//!
//! This opens each packet twice. In return every drop has a known reason, and renetcode, which
//! logs an error for each packet that it rejects, has nothing to say about junk.

use chacha20poly1305::{AeadInPlace, ChaCha20Poly1305, KeyInit};
use renetcode::NETCODE_MAX_PAYLOAD_BYTES;

use crate::counters::Dropped;
use crate::netcode::{NETCODE_VERSION, PROTOCOL_ID, PacketKey};

const TAG_BYTES: usize = 16;

/// Enough for any connection's life, and leaves renetcode's arithmetic on sequences headroom.
const MAX_SEQUENCE_BYTES: usize = 7;

/// How far behind the newest a packet may arrive. The same as renetcode's own window.
const REPLAY_WINDOW: usize = 256;

/// The kinds of packet in netcode 1.02, but for its request and denial, which never travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Challenge,
    Response,
    KeepAlive,
    Payload,
    Disconnect,
}

impl Kind {
    /// Accepts a datagram of a known kind whose length is right for its kind and its sequence.
    pub fn of(datagram: &[u8]) -> Result<Self, Dropped> {
        let (prefix, rest) = datagram.split_first().ok_or(Dropped::Junk)?;
        let sequence_bytes = usize::from(prefix >> 4);
        let body_bytes = rest.len().checked_sub(sequence_bytes + TAG_BYTES).ok_or(Dropped::Junk)?;
        match (prefix & 0xf, sequence_bytes, body_bytes) {
            (2, 0..=MAX_SEQUENCE_BYTES, 308) => Ok(Self::Challenge),
            (3, 0..=MAX_SEQUENCE_BYTES, 308) => Ok(Self::Response),
            (4, 0..=MAX_SEQUENCE_BYTES, 8) => Ok(Self::KeepAlive),
            (5, 1..=MAX_SEQUENCE_BYTES, 0..=NETCODE_MAX_PAYLOAD_BYTES) => Ok(Self::Payload),
            (6, 1..=MAX_SEQUENCE_BYTES, 0) => Ok(Self::Disconnect),
            _ => Err(Dropped::Junk),
        }
    }
}

/// Checks the packets of one peer.
pub(crate) struct Gate {
    cipher: ChaCha20Poly1305,
    newest: u64,
    /// For each slot of the window, the lowest sequence that has not yet been seen there.
    unseen: Box<[u64; REPLAY_WINDOW]>,
}

impl Gate {
    pub fn new(key: &PacketKey) -> Self {
        let cipher = ChaCha20Poly1305::new(key.into());
        Self { cipher, newest: 0, unseen: Box::new([0; REPLAY_WINDOW]) }
    }

    /// Accepts a well-formed packet sealed with this peer's key. Outside the handshake, which is
    /// numbered apart, it accepts each sequence once.
    pub fn admit(&mut self, datagram: &[u8]) -> Result<Kind, Dropped> {
        let kind = Kind::of(datagram)?;
        let sequence = self.authenticate(datagram).ok_or(Dropped::Junk)?;
        if matches!(kind, Kind::KeepAlive | Kind::Payload | Kind::Disconnect) {
            let unseen = &mut self.unseen[(sequence % REPLAY_WINDOW as u64) as usize];
            if sequence < *unseen || sequence + REPLAY_WINDOW as u64 <= self.newest {
                return Err(Dropped::Redundant);
            }
            *unseen = sequence + 1;
            self.newest = self.newest.max(sequence);
        }
        Ok(kind)
    }

    /// The sequence of a well-formed packet, if its tag is right.
    fn authenticate(&self, datagram: &[u8]) -> Option<u64> {
        let (&prefix, rest) = datagram.split_first()?;
        let (sequence, rest) = rest.split_at_checked(usize::from(prefix >> 4))?;
        let (body, tag) = rest.split_last_chunk::<TAG_BYTES>()?;

        let mut nonce = [0; 12];
        nonce[4..4 + sequence.len()].copy_from_slice(sequence);
        let mut context = [prefix; 22];
        context[..13].copy_from_slice(NETCODE_VERSION);
        context[13..21].copy_from_slice(&PROTOCOL_ID.to_le_bytes());
        let mut scratch = [0; NETCODE_MAX_PAYLOAD_BYTES];
        let scratch = &mut scratch[..body.len()];
        scratch.copy_from_slice(body);

        self.cipher.decrypt_in_place_detached(&nonce.into(), &context, scratch, tag.into()).ok()?;
        nonce.last_chunk().copied().map(u64::from_le_bytes)
    }
}
