//! An established connection, the same at both ends: lines of text, in sealed frames.
//!
//! A frame is a 32-bit big-endian length, then that many bytes of ChaCha20-Poly1305. Its nonce is
//! the count of frames before it in that direction, so none can be dropped, repeated or moved.

use std::time::Duration;

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit, Nonce};
use serde::Serialize;

use super::Fault;
use super::limits::{HEARTBEAT, IDLE_TIMEOUT, MAX_FRAME_BYTES, MAX_UNSENT_BYTES};
use super::stream::Stream;

const LENGTH_BYTES: usize = 4;
const MAX_SEALED_BYTES: usize = MAX_FRAME_BYTES + 16;

struct Direction {
    cipher: ChaCha20Poly1305,
    frames: u128,
}

impl Direction {
    fn new(key: [u8; 32]) -> Self {
        Self { cipher: ChaCha20Poly1305::new(&key.into()), frames: 0 }
    }

    fn next_nonce(&mut self) -> Nonce {
        self.frames += 1;
        *Nonce::from_slice(&(self.frames - 1).to_be_bytes()[4..])
    }
}

pub(super) struct Channel {
    pub stream: Stream,
    sending: Direction,
    receiving: Direction,
    /// The lines of the next frame.
    draft: Vec<u8>,
    has_overflowed: bool,
    heard_at: Duration,
    sent_at: Duration,
}

impl Channel {
    pub fn new(stream: Stream, sending: [u8; 32], receiving: [u8; 32], now: Duration) -> Self {
        Self {
            stream,
            sending: Direction::new(sending),
            receiving: Direction::new(receiving),
            draft: Vec::new(),
            has_overflowed: false,
            heard_at: now,
            sent_at: now,
        }
    }

    /// Hands over each line of the frames that have arrived. Those before a fault still count.
    pub fn receive(&mut self, now: Duration, mut deliver: impl FnMut(&[u8])) -> Result<(), Fault> {
        let filled = self.stream.fill(LENGTH_BYTES + MAX_SEALED_BYTES);
        let mut rest = &self.stream.unread[..];
        while let Some((&length, after)) = rest.split_first_chunk() {
            let length = u32::from_be_bytes(length) as usize;
            if length > MAX_SEALED_BYTES {
                return Err(Fault::Overflow);
            }
            let Some((sealed, after)) = after.split_at_checked(length) else { break };
            let nonce = self.receiving.next_nonce();
            let text = self.receiving.cipher.decrypt(&nonce, sealed).map_err(|_| Fault::Garbled)?;
            let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
            lines.filter(|line| !line.is_empty()).for_each(&mut deliver);
            (rest, self.heard_at) = (after, now);
        }
        let read = self.stream.unread.len() - rest.len();
        self.stream.unread.drain(..read);
        // After reading, so that our own stall is not mistaken for the other end's silence.
        if now.saturating_sub(self.heard_at) > IDLE_TIMEOUT { Err(Fault::TimedOut) } else { filled }
    }

    pub fn unsent_bytes(&self) -> usize {
        self.stream.unsent.len() + self.draft.len()
    }

    /// Adds a line to the next frame. If there is no room, the next flush fails.
    pub fn queue(&mut self, message: &impl Serialize) {
        let mut line = serde_json::to_vec(message).expect("messages are plain data");
        line.push(b'\n');
        self.has_overflowed |=
            line.len() > MAX_FRAME_BYTES || self.unsent_bytes() + line.len() > MAX_UNSENT_BYTES;
        if self.has_overflowed {
            return;
        }
        if self.draft.len() + line.len() > MAX_FRAME_BYTES {
            self.seal();
        }
        self.draft.append(&mut line);
    }

    /// Sends what is queued, or else a heartbeat if one is due.
    pub fn flush(&mut self, now: Duration) -> Result<(), Fault> {
        if self.has_overflowed {
            return Err(Fault::Overflow);
        }
        if !self.draft.is_empty() || now.saturating_sub(self.sent_at) >= HEARTBEAT {
            self.seal();
            self.sent_at = now;
        }
        self.stream.flush()
    }

    fn seal(&mut self) {
        let nonce = self.sending.next_nonce();
        let sealed = self.sending.cipher.encrypt(&nonce, &self.draft[..]);
        let sealed = sealed.expect("a frame is far shorter than the cipher's limit");
        self.stream.unsent.extend((sealed.len() as u32).to_be_bytes());
        self.stream.unsent.extend(sealed);
        self.draft.clear();
    }
}
