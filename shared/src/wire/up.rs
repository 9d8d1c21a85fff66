//! From a client to the server. Mostly this is a bare header, which acknowledges.

use serde::{Deserialize, Serialize};

use super::{Datagram, Header, Malformed, Session, decode, encode, open};
use crate::call::{Action, Call};
use crate::{EmitterId, TeamId, WorldId};

/// The most emitters that a client reports at once.
pub const MAX_REPORTED_EMITTERS: usize = 12;
/// The longest request. With the longest report, one still fits in a datagram.
pub const MAX_REQUEST_BYTES: usize = 480;

/// An owner's call on an owner-triggered cue. The server checks all of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Rises with each request. Every datagram holds the oldest unacknowledged ones, in order.
    pub number: u64,
    /// Ticks from the call to the datagram's stamp.
    pub age: u32,
    /// What to do.
    pub action: Action,
    /// The call.
    pub call: Call,
    /// The seed that the owner used, for a play with no key.
    pub ordinal: u16,
    /// How long the client's emitter had lived at the call, which tells it from another with its id.
    pub emitter_age_s: Option<f32>,
    /// Set if it asks for nothing to be played: the client has long been playing this call for
    /// itself, hears it here, and wants a denial if the server has stopped its own meanwhile.
    pub own_copy_at: Option<[f64; 3]>,
}

impl Request {
    /// A request with nothing optional set, and no number yet.
    pub fn new(action: Action, call: Call) -> Self {
        Self { number: 0, age: 0, action, call, ordinal: 0, emitter_age_s: None, own_copy_at: None }
    }

    /// How much room it takes at most, however old it gets.
    pub fn size_bytes(&self) -> usize {
        size_bytes(self) + size_of::<u32>()
    }
}

/// Where a client says it is. Only a server with no game of its own asks for this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Its listeners.
    pub ears: Vec<[f64; 3]>,
    /// Its team.
    pub team: Option<TeamId>,
    /// Its world.
    pub world: WorldId,
    /// Each emitter that it is playing something on, its position, and its count of teleports.
    pub emitters: Vec<(EmitterId, [f64; 3], u8)>,
}

/// What follows the header.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// Where the client is.
    pub report: Option<Report>,
    /// What it asks for.
    pub requests: Vec<Request>,
}

impl Body {
    /// How much room it takes.
    pub fn size_bytes(&self) -> usize {
        size_bytes(self)
    }

    /// The datagram that carries it.
    pub fn write(&self, session: Session, header: &Header) -> Vec<u8> {
        let mut writer = open(Vec::new(), session, false);
        header.write(&mut writer);
        let mut bytes = writer.finish();
        if *self != Self::default() {
            encode(self, &mut bytes);
        }
        bytes
    }
}

/// Reads a client's datagram.
pub fn read(bytes: &[u8]) -> Result<Datagram<Body>, Malformed> {
    super::read(bytes, |reader| match reader.rest() {
        [] => Ok(Body::default()),
        rest => decode(rest),
    })
}

fn size_bytes(message: &impl Serialize) -> usize {
    let mut bytes = Vec::new();
    encode(message, &mut bytes);
    bytes.len()
}
