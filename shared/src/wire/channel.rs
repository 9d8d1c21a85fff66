//! Sequence numbers, acknowledgements and timestamps: one end of one connection.

use serde::{Deserialize, Serialize};

use super::bits::{BitReader, BitWriter};
use super::{Malformed, seconds, ticks};

const STAMP_BITS: u32 = 24;
/// Stamps start again from 0 after this long.
pub const STAMP_PERIOD_S: f64 = seconds(1 << STAMP_BITS);
/// How many datagrams back an acknowledgement can still be matched: over 4 s at 30 Hz.
const WINDOW: usize = 128;
/// A datagram overtaken by this much is ignored, which bounds how long ids must be remembered.
pub const REORDER_HORIZON_S: f64 = 2.0;
/// The round trip that is assumed until one has been measured.
const ASSUMED_RTT_S: f64 = 0.2;

/// The start of every sequenced datagram, in either direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    sequence: u16,
    stamp: u32,
    ack: Option<Ack>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Ack {
    newest: u16,
    /// One bit for each of the 16 datagrams before the newest.
    earlier: u16,
    /// Ticks between the newest one's arrival and this reply.
    held: u32,
}

impl Header {
    pub(super) fn write(&self, writer: &mut BitWriter) {
        writer.bits(self.sequence.into(), 16);
        writer.bits(self.stamp.into(), STAMP_BITS);
        writer.flag(self.ack.is_some());
        if let Some(ack) = self.ack {
            writer.bits(ack.newest.into(), 16);
            if writer.flag(ack.earlier != u16::MAX) {
                writer.bits(ack.earlier.into(), 16);
            }
            writer.unsigned(ack.held.into(), 7);
        }
    }

    pub(super) fn read(reader: &mut BitReader<'_>) -> Result<Self, Malformed> {
        let sequence = reader.bits(16)? as u16;
        let stamp = reader.bits(STAMP_BITS)? as u32;
        let ack = reader.optional(|reader| {
            let newest = reader.bits(16)? as u16;
            let earlier =
                reader.optional(|reader| reader.bits(16))?.map_or(u16::MAX, |bits| bits as u16);
            Ok(Ack {
                newest,
                earlier,
                held: reader.unsigned(7)?.try_into().map_err(|_| Malformed)?,
            })
        })?;
        Ok(Self { sequence, stamp, ack })
    }
}

/// What a channel learned from a datagram that it had not seen before.
#[derive(Clone, Copy, Debug)]
pub struct Receipt {
    /// Its place in the sender's order, free of wrapping.
    pub sequence: i64,
    /// When it was sent, on the sender's clock less some constant.
    pub stamp_s: f64,
    /// Whether nothing newer has arrived.
    pub is_newest: bool,
    /// The round trip that it completed, without the time that the other end held it.
    pub rtt_s: Option<f64>,
}

/// The datagrams that one message has gone out in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delivery {
    newest: u64,
    /// Bit `n` stands for datagram `newest - n`.
    mask: u64,
}

#[derive(Clone, Copy)]
struct Newest {
    sequence: i64,
    stamp: i64,
    arrival_s: f64,
    /// Bit `n` is set if datagram `sequence - n` has arrived.
    seen: u128,
}

/// Numbers outgoing datagrams, acknowledges incoming ones and measures the round trip.
pub struct Channel {
    sent: u64,
    /// Bit `n` is set if datagram `sent - n` has been acknowledged.
    acked: u128,
    /// The low bits of the tick at which each recent datagram left.
    sent_at: [u32; WINDOW],
    newest: Option<Newest>,
    rtt_s: Option<f64>,
}

impl Default for Channel {
    fn default() -> Self {
        Self { sent: 0, acked: 0, sent_at: [0; WINDOW], newest: None, rtt_s: None }
    }
}

impl Channel {
    /// The header of the next datagram.
    pub fn send(&mut self, now_s: f64) -> Header {
        let now = ticks(now_s);
        self.sent += 1;
        self.acked <<= 1;
        self.sent_at[self.sent as usize % WINDOW] = now as u32;
        let ack = self.newest.map(|newest| Ack {
            newest: newest.sequence as u16,
            earlier: (newest.seen >> 1) as u16,
            held: (now - ticks(newest.arrival_s)).clamp(0, u32::MAX.into()) as u32,
        });
        Header { sequence: self.sent as u16, stamp: now as u32 % (1 << STAMP_BITS), ack }
    }

    /// Notes that a message is in the datagram whose header was made last.
    #[inline]
    pub fn carry(&self, delivery: &mut Delivery) {
        let older = delivery.mask.unbounded_shl((self.sent - delivery.newest).min(64) as u32);
        *delivery = Delivery { newest: self.sent, mask: older | 1 };
    }

    /// Whether the datagram whose header was made last carries a message.
    #[inline]
    pub fn is_carrying(&self, delivery: Delivery) -> bool {
        delivery.mask != 0 && delivery.newest == self.sent
    }

    /// Whether any recent datagram that carried a message has been acknowledged.
    #[inline]
    pub fn has_delivered(&self, delivery: Delivery) -> bool {
        let since = (self.sent - delivery.newest).min(WINDOW as u64) as u32;
        self.acked.unbounded_shr(since) as u64 & delivery.mask != 0
    }

    /// Takes in a header. `None` for a duplicate, or for one that was overtaken long ago.
    pub fn receive(&mut self, arrival_s: f64, header: &Header) -> Option<Receipt> {
        let (sequence, stamp) = (i64::from(header.sequence), i64::from(header.stamp));
        let last = self.newest.get_or_insert(Newest { sequence, stamp, arrival_s, seen: 0 });
        let sequence = unwrap(sequence, 16, last.sequence);
        let stamp = unwrap(stamp, STAMP_BITS, last.stamp + ticks(arrival_s - last.arrival_s));
        let ahead = sequence - last.sequence;
        let is_newest = ahead > 0 || last.seen == 0;
        if is_newest {
            *last = Newest {
                sequence,
                stamp,
                arrival_s,
                seen: last.seen.unbounded_shl(ahead as u32) | 1,
            };
        } else {
            let bit = 1u128.unbounded_shl(-ahead as u32);
            if bit & !last.seen == 0 || seconds(last.stamp - stamp) > REORDER_HORIZON_S {
                return None;
            }
            last.seen |= bit;
        }
        let rtt_s = header.ack.and_then(|ack| self.acknowledge(arrival_s, ack));
        Some(Receipt { sequence, stamp_s: seconds(stamp), is_newest, rtt_s })
    }

    /// The smoothed round trip.
    pub fn rtt_s(&self) -> f64 {
        self.rtt_s.unwrap_or(ASSUMED_RTT_S)
    }

    fn acknowledge(&mut self, arrival_s: f64, ack: Ack) -> Option<f64> {
        let behind = u64::from((self.sent as u16).wrapping_sub(ack.newest));
        if behind >= self.sent.min(WINDOW as u64) {
            return None;
        }
        let is_first_news = self.acked >> behind & 1 == 0;
        self.acked |= (u128::from(ack.earlier) << 1 | 1) << behind;
        let left = self.sent_at[(self.sent - behind) as usize % WINDOW];
        let away = (ticks(arrival_s) as u32).wrapping_sub(left) as i32;
        let sample_s = seconds((i64::from(away) - i64::from(ack.held)).max(0));
        // Datagrams that queued up during a stall repeat one acknowledgement, and look slow. So each
        // counts once, and no one sample moves the estimate far.
        if is_first_news {
            let smoothed_s =
                self.rtt_s.map_or(sample_s, |rtt_s| rtt_s + (sample_s - rtt_s).min(0.2) / 8.0);
            self.rtt_s = Some(smoothed_s.min(REORDER_HORIZON_S));
        }
        Some(sample_s)
    }
}

/// The number nearest to `expected` whose low `bits` bits are `low`.
fn unwrap(low: i64, bits: u32, expected: i64) -> i64 {
    expected + (low.wrapping_sub(expected) << (64 - bits) >> (64 - bits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_delivered_by_any_of_its_copies() {
        let (mut here, mut there) = (Channel::default(), Channel::default());
        let (mut twice, mut once) = (Delivery::default(), Delivery::default());
        here.send(0.0);
        here.carry(&mut twice);
        here.carry(&mut once);
        let second = here.send(0.1);
        here.carry(&mut twice);
        there.receive(50.15, &second).unwrap();
        assert!(there.receive(50.16, &second).is_none());
        let receipt = here.receive(0.3, &there.send(50.25)).unwrap();
        assert!((receipt.rtt_s.unwrap() - 0.1).abs() < 1e-3);
        assert!(here.has_delivered(twice) && !here.has_delivered(once));
    }

    #[test]
    fn sequences_and_stamps_survive_wrapping() {
        let (mut here, mut there) = (Channel::default(), Channel::default());
        for second in 0..200_000 {
            let now_s = f64::from(second);
            let receipt = there.receive(now_s, &here.send(now_s)).unwrap();
            assert_eq!((receipt.sequence, receipt.stamp_s), (i64::from(second) + 1, now_s));
        }
    }

    #[test]
    fn a_late_datagram_counts_until_the_horizon() {
        let (mut here, mut there) = (Channel::default(), Channel::default());
        let [old, recent, newest] = [0.0, 2.0, 2.5].map(|now_s| here.send(now_s));
        there.receive(3.0, &newest).unwrap();
        assert!(!there.receive(3.0, &recent).unwrap().is_newest);
        assert!(there.receive(3.0, &old).is_none());
    }
}
