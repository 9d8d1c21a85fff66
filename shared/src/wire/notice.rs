//! Messages about the connection itself.
//!
//! Every version of the protocol opens a notice with the same mark and its version number, so any
//! two can tell each other that they differ.

use serde::{Deserialize, Serialize};

use super::bits::BitReader;
use super::{Datagram, Header, Malformed, Session, VERSION, decode, encode, open};

const MARK: u64 = u32::from_le_bytes(*b"cuec") as u64;

/// What one end tells the other outside the ordinary traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notice {
    /// A client asks to join, and repeats this until data comes back.
    Hello {
        /// The hash of its bank's names and rules.
        rules_hash: u64,
        /// A hello is sequenced, so that the first reply already measures the round trip.
        header: Header,
    },
    /// The server has no such session: it has restarted, or gave up waiting.
    Reset,
    /// The server has no room.
    Full,
}

impl Notice {
    /// The datagram that carries it.
    pub fn write(&self, session: Session) -> Vec<u8> {
        let mut writer = open(Vec::new(), session, true);
        writer.bits(MARK, 32);
        writer.bits(VERSION.into(), 16);
        let mut bytes = writer.finish();
        encode(self, &mut bytes);
        bytes
    }
}

pub(super) fn read<Body>(
    session: Session,
    mut reader: BitReader<'_>,
) -> Result<Datagram<Body>, Malformed> {
    if reader.bits(32)? != MARK {
        return Err(Malformed);
    }
    match reader.bits(16)? as u16 {
        VERSION => Ok(Datagram::Notice(session, decode(reader.rest())?)),
        other => Ok(Datagram::OtherVersion(session, other)),
    }
}
