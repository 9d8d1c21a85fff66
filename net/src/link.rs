//! One established connection, the same at both ends: its renet channels, rates and timers.
//!
//! A netcode payload is a renet packet, a [`Farewell`], or empty, which is our heartbeat.
//!
//! renet's acks are never sent. They serve only reliable channels, the protocol above has its own,
//! and since acks are themselves acknowledged they would cost a datagram at every flush for ever.

use std::time::Duration;

use cuecast_shared::trace::Reason;
use cuecast_shared::{Bucket, Status};
use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use crate::counters::Dropped;
use crate::limits::{HEARTBEAT, MAX_DATAGRAM_BYTES, MAX_QUEUED_BYTES, PEER_BURST, PEER_RATE_HZ};

/// One byte less than a renet slice: a channel with this budget accepts only whole messages.
const UNSLICED_BYTES: usize = 1199;

/// Whose bytes a channel carries. Each has its own queue and rate, so neither can starve the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Audio = 0,
    Game = 1,
}

const CHANNELS: [Channel; 2] = [Channel::Audio, Channel::Game];

impl From<Channel> for u8 {
    fn from(channel: Channel) -> Self {
        channel as u8
    }
}

/// The first byte of a renet packet that holds whole, unreliable messages.
const WHOLE_MESSAGES: u8 = 1;

/// No renet packet begins with this.
const FAREWELL: u8 = 0xff;

/// Why a server ended a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Farewell {
    /// It is stopping.
    ShutDown = 0,
    /// It heard nothing from the client for too long.
    TimedOut = 1,
    /// Its game turned the player out.
    Kicked = 2,
    /// The same player joined from another address.
    Replaced = 3,
}

impl Farewell {
    pub(crate) fn payload(self) -> [u8; 2] {
        [FAREWELL, self as u8]
    }

    pub(crate) fn read(payload: &[u8]) -> Option<Self> {
        let all = [Self::ShutDown, Self::TimedOut, Self::Kicked, Self::Replaced];
        all.into_iter().find(|farewell| farewell.payload() == payload)
    }
}

#[doc(hidden)]
impl From<Farewell> for Status {
    fn from(farewell: Farewell) -> Self {
        match farewell {
            Farewell::ShutDown => Self::ShutDown,
            Farewell::TimedOut => Self::Connecting,
            Farewell::Kicked => Self::Kicked,
            Farewell::Replaced => Self::Replaced,
        }
    }
}

pub(crate) struct Link {
    /// renet's connection type, which serves a server's end as well.
    renet: RenetClient,
    rates: [Bucket; 2],
    heard_at: Duration,
    sent_at: Option<Duration>,
    flushed_at: Duration,
}

impl Link {
    pub fn new(now: Duration) -> Self {
        let channels = |max_memory_usage_bytes| {
            let config = |it: Channel| ChannelConfig {
                channel_id: it.into(),
                max_memory_usage_bytes,
                send_type: SendType::Unreliable,
            };
            CHANNELS.map(config).to_vec()
        };
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: (CHANNELS.len() * MAX_QUEUED_BYTES) as u64,
            client_channels_config: channels(MAX_QUEUED_BYTES),
            // The receiving side, which is drained after every packet.
            server_channels_config: channels(UNSLICED_BYTES),
        });
        renet.set_connected();
        Self { renet, rates: Default::default(), heard_at: now, sent_at: None, flushed_at: now }
    }

    pub fn silence(&self, now: Duration) -> Duration {
        now - self.heard_at
    }

    /// Takes an authentic payload and hands each datagram in it to `deliver`.
    pub fn handle_payload(
        &mut self,
        payload: &[u8],
        now: Duration,
        mut deliver: impl FnMut(Channel, Vec<u8>),
    ) -> Result<(), Dropped> {
        self.heard_at = now;
        if payload.is_empty() {
            return Ok(());
        }
        let (channel, batch) = checked_batch(payload).ok_or(Dropped::Junk)?;
        // renet remembers each sequence until its ack is acknowledged, which here is never, so
        // every packet is given the same one. The gate has already dropped duplicates.
        self.renet.process_packet(&[&[WHOLE_MESSAGES, 0], batch].concat());
        let (mut outcome, rate) = (Ok(()), &mut self.rates[channel as usize]);
        while let Some(datagram) = self.renet.receive_message(channel) {
            if rate.take(now.as_secs_f64(), PEER_RATE_HZ.into(), PEER_BURST.into()) {
                deliver(channel, datagram.into());
            } else {
                outcome = Err(Dropped::Throttled);
            }
        }
        outcome
    }

    /// Queues a datagram, if its length is legal and there is room.
    pub fn queue(&mut self, channel: Channel, datagram: &[u8]) -> Result<(), Reason> {
        let fits = (1..=MAX_DATAGRAM_BYTES).contains(&datagram.len())
            && self.renet.can_send_message(channel, datagram.len());
        fits.then(|| self.renet.send_message(channel, datagram.to_vec())).ok_or(Reason::Limit)
    }

    /// The payloads to send now: what is queued, or else a heartbeat if one is due.
    pub fn take_payloads(&mut self, now: Duration) -> Vec<Vec<u8>> {
        let mut payloads = Vec::new();
        if CHANNELS.iter().any(|&it| self.renet.channel_available_memory(it) < MAX_QUEUED_BYTES) {
            // Lets renet forget old packets, whose acks it would otherwise wait for.
            self.renet.update(now - self.flushed_at);
            self.flushed_at = now;
            payloads = self.renet.get_packets_to_send();
            payloads.retain(|packet| packet.first() == Some(&WHOLE_MESSAGES));
        } else if self.sent_at.is_none_or(|sent_at| now - sent_at >= HEARTBEAT) {
            payloads.push(Vec::new());
        }
        if !payloads.is_empty() {
            self.sent_at = Some(now);
        }
        payloads
    }
}

/// Accepts a renet packet filled exactly by whole datagrams of a legal size on one of our
/// channels, and returns that channel and what follows the packet's sequence.
fn checked_batch(packet: &[u8]) -> Option<(Channel, &[u8])> {
    let (_sequence, batch) = varint(packet.strip_prefix(&[WHOLE_MESSAGES])?)?;
    let channel = *CHANNELS.get(usize::from(*batch.first()?))?;
    let (count, mut rest) = batch[1..].split_first_chunk()?;
    if rest.is_empty() || rest.len() > UNSLICED_BYTES + 1 {
        return None;
    }
    for _ in 0..u16::from_be_bytes(*count) {
        let (length, after) = varint(rest)?;
        if !(1..=MAX_DATAGRAM_BYTES as u64).contains(&length) {
            return None;
        }
        rest = after.get(length as usize..)?;
    }
    rest.is_empty().then_some((channel, batch))
}

/// Reads a QUIC variable-length integer, as renet writes them.
fn varint(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let first = *bytes.first()?;
    let (number, rest) = bytes.split_at_checked(1 << (first >> 6))?;
    let high = u64::from(first & 0x3f);
    Some((number[1..].iter().fold(high, |value, &byte| value << 8 | u64::from(byte)), rest))
}

#[cfg(test)]
mod tests {
    use cuecast_shared::hash;

    use super::*;

    fn packet_of(datagrams: &[&[u8]]) -> Vec<u8> {
        let mut link = Link::new(Duration::ZERO);
        assert!(datagrams.iter().all(|datagram| link.queue(Channel::Audio, datagram).is_ok()));
        link.take_payloads(Duration::ZERO).remove(0)
    }

    #[test]
    fn only_whole_nonempty_messages_on_our_channels_are_accepted() {
        assert!(checked_batch(&[1, 0, 0, 0, 1, 1, 42]).is_some());
        for (what, packet) in [
            ("a slice", &[3, 0, 0, 0, 0, 1, 1, 42][..]),
            ("an ack", &[4, 0, 0, 0, 0]),
            ("another channel", &[1, 0, 9, 0, 1, 1, 42]),
            ("an empty message", &[1, 0, 0, 0, 1, 0]),
            ("a cut message", &[1, 0, 0, 0, 1, 2, 42]),
            ("trailing bytes", &[1, 0, 0, 0, 1, 1, 42, 42]),
        ] {
            assert!(checked_batch(packet).is_none(), "{what}");
        }
    }

    #[test]
    fn damaged_payloads_leave_the_link_working() {
        let good = packet_of(&[b"one", &[7; 70], b"three"]);
        let mut link = Link::new(Duration::ZERO);
        for seed in 0..50_000 {
            let pick = |salt, below: usize| hash::combine(seed, salt) as usize % below;
            let mut packet = good.clone();
            packet[pick(0, 12)] = pick(1, 256) as u8;
            packet.truncate(good.len() - pick(2, 2) * pick(3, good.len()));
            let now = Duration::from_secs(seed);
            let _ = link.handle_payload(&packet, now, |_, datagram| assert!(!datagram.is_empty()));

            let mut delivered = 0;
            link.handle_payload(&good, now, |_, _| delivered += 1).unwrap();
            assert_eq!(delivered, 3, "seed {seed}");
        }
    }
}
