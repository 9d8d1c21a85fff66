//! The protocol: unreliable datagrams, each of which stands alone.
//!
//! A datagram opens with 16 bits: one that tells a [`Notice`] from data, and the session that the
//! client chose for this connection. Data has a [`Header`], then bit-packed [`down`] records or a
//! bincode [`up`] message. Reading checks every bound, so whatever comes out is safe to act on.

mod bits;
mod channel;
pub mod down;
#[cfg(test)]
mod golden;
mod notice;
mod playout;
pub mod up;

use bincode::config::{Configuration, Limit, LittleEndian, Varint};
pub use channel::{Channel, Delivery, Header, REORDER_HORIZON_S, Receipt, STAMP_PERIOD_S};
pub use notice::Notice;
pub use playout::Playout;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::bits::{BitReader, BitWriter};

/// Machines whose versions differ refuse each other, and say so.
pub const VERSION: u16 = 1;
/// No datagram is longer, so that one fits any path with room for a transport's headers.
pub const MAX_DATAGRAM_BYTES: usize = 1100;
/// An event is sent until it is acknowledged or this old, and never played later than this.
pub const EVENT_LIFE_S: f64 = 0.5;
/// With nothing to say, each end still sends this often, to keep clocks and round trips fresh.
pub const KEEPALIVE_S: f64 = 0.1;
/// Times on the wire count these. Whole milliseconds and 20, 30, 60 and 120 Hz steps are exact.
const TICKS_PER_S: f64 = 3000.0;
const SESSION_BITS: u32 = 15;

/// Bytes that are not a datagram of this protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed datagram")]
pub struct Malformed;

/// One connection of one client. Datagrams of an earlier one are told apart by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Session(u16);

impl Session {
    /// The session with the low bits of a number.
    pub fn new(number: u64) -> Self {
        Self((number % (1 << SESSION_BITS)) as u16)
    }

    /// Its number.
    pub fn number(self) -> u16 {
        self.0
    }
}

/// A datagram, as read.
#[derive(Clone, Debug, PartialEq)]
pub enum Datagram<Body> {
    /// Ordinary traffic.
    Data(Session, Header, Body),
    /// News of the connection itself.
    Notice(Session, Notice),
    /// A notice from a machine with this other version, of which nothing more can be read.
    OtherVersion(Session, u16),
}

fn open(buffer: Vec<u8>, session: Session, is_notice: bool) -> BitWriter {
    let mut writer = BitWriter::over(buffer);
    writer.flag(is_notice);
    writer.bits(session.0.into(), SESSION_BITS);
    writer
}

fn read<Body>(
    bytes: &[u8],
    read_body: impl FnOnce(BitReader<'_>) -> Result<Body, Malformed>,
) -> Result<Datagram<Body>, Malformed> {
    if bytes.len() > MAX_DATAGRAM_BYTES {
        return Err(Malformed);
    }
    let mut reader = BitReader::new(bytes);
    let is_notice = reader.flag()?;
    let session = Session::new(reader.bits(SESSION_BITS)?);
    if is_notice {
        return notice::read(session, reader);
    }
    let header = Header::read(&mut reader)?;
    Ok(Datagram::Data(session, header, read_body(reader)?))
}

/// The limit counts decoded bytes, of which a one-byte number can make eight.
const BINCODE: Configuration<LittleEndian, Varint, Limit<{ 16 * MAX_DATAGRAM_BYTES }>> =
    bincode::config::standard().with_limit();

fn encode(message: &impl Serialize, bytes: &mut Vec<u8>) {
    bincode::serde::encode_into_std_write(message, bytes, BINCODE)
        .expect("our messages are plain data, and writing to memory cannot fail");
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    match bincode::serde::decode_from_slice(bytes, BINCODE) {
        Ok((message, used)) if used == bytes.len() => Ok(message),
        _ => Err(Malformed),
    }
}

/// A time as the wire counts it.
pub fn ticks(time_s: f64) -> i64 {
    // Adding a half and flooring would call into libm on baseline x86-64; a cast does not.
    (time_s * TICKS_PER_S + 0.5f64.copysign(time_s)) as i64
}

/// The time that a count of ticks stands for.
pub const fn seconds(ticks: i64) -> f64 {
    ticks as f64 / TICKS_PER_S
}
