//! The two datagrams that come before netcode's: a client knocks, and the server answers.
//!
//! | Datagram | Holds |
//! | --- | --- |
//! | Knock | mark, version, nonce, player, expiry, padding, proof of the token's secret |
//! | Answer | mark, version, the knock's nonce, and then a refusal's code or a sealed invitation |
//!
//! Every version keeps the first three fields and a knock's length, so any two can tell each other
//! that they differ. An answer is shorter than a knock, so a forged sender gains no traffic by it.

use std::time::SystemTime;

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use cuecast_shared::wire::VERSION;
use cuecast_shared::{PlayerId, Status};
use renetcode::generate_random_bytes;

use crate::netcode::Invitation;
use crate::token::{Claims, Key, Token};

/// No netcode packet begins with these.
const KNOCK_MARK: &[u8] = b"\x0fcuec";
const ANSWER_MARK: &[u8] = b"\x0ecuec";
const KNOCK_BYTES: usize = 512;
const PROOF_BYTES: usize = 32;
const INVITED: u8 = 0;

/// Ties an answer to its knock.
pub(crate) type Nonce = [u8; 16];

/// Why a server would not let a client in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The server had no room.
    #[error("the server is full")]
    ServerFull,
    /// The token is the server's own, and too old.
    #[error("the token has expired")]
    TokenExpired,
    /// The server's key did not issue the token, or only one of the two ends has a key at all.
    #[error("the token is missing, or was not issued with the server's key")]
    TokenInvalid,
    /// The other end speaks this version of the protocol.
    #[error("the other end speaks protocol version {0}, and this is {VERSION}")]
    WrongVersion(u16),
}

#[doc(hidden)]
impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::ServerFull => Self::ServerFull,
            Refusal::TokenExpired => Self::TokenExpired,
            Refusal::TokenInvalid => Self::TokenInvalid,
            Refusal::WrongVersion(theirs) => Self::WrongVersion(theirs),
        }
    }
}

/// A client's request to join.
pub(crate) struct Knock<'a> {
    pub nonce: Nonce,
    version: u16,
    datagram: &'a [u8],
    body: &'a [u8],
}

impl<'a> Knock<'a> {
    pub fn write(token: &Token, player: PlayerId, nonce: &Nonce) -> Vec<u8> {
        let mut datagram = open(KNOCK_MARK, nonce);
        datagram.extend(player.0.to_le_bytes());
        datagram.extend(token.claims.expires_s.to_le_bytes());
        datagram.resize(KNOCK_BYTES - PROOF_BYTES, 0);
        datagram.extend(token.secret.derive(&datagram));
        datagram
    }

    pub fn read(datagram: &'a [u8]) -> Option<Self> {
        let (version, nonce, body) = read_opening(KNOCK_MARK, datagram)?;
        (datagram.len() == KNOCK_BYTES).then_some(Self { nonce, version, datagram, body })
    }

    /// The sender's player and token, if they have proved that they hold it and it is still good.
    /// The claims are always read as a player's, so nothing else can come in this way.
    pub fn check(&self, key: &Key, now: SystemTime) -> Result<(PlayerId, Token), Refusal> {
        if self.version != VERSION {
            return Err(Refusal::WrongVersion(self.version));
        }
        let [player, expires_s] = [0, 1].map(|at| u64::from_le_bytes(self.body.as_chunks().0[at]));
        let token = key.issue(Claims { player: Some(PlayerId(player)), expires_s });
        let (signed, proof) = self.datagram.split_at(KNOCK_BYTES - PROOF_BYTES);
        if !token.secret.confirms(signed, proof) {
            return Err(Refusal::TokenInvalid);
        }
        if token.claims.has_expired(now) {
            return Err(Refusal::TokenExpired);
        }
        Ok((PlayerId(player), token))
    }
}

/// A server's answer to a knock.
pub(crate) struct Answer<'a> {
    pub nonce: Nonce,
    version: u16,
    body: &'a [u8],
}

impl<'a> Answer<'a> {
    pub fn refuse(nonce: &Nonce, refusal: Refusal) -> Vec<u8> {
        let mut datagram = open(ANSWER_MARK, nonce);
        datagram.push(match refusal {
            Refusal::ServerFull => 1,
            Refusal::TokenExpired => 2,
            Refusal::TokenInvalid => 3,
            Refusal::WrongVersion(_) => 4,
        });
        datagram
    }

    pub fn invite(nonce: &Nonce, token: &Token, invitation: &Invitation) -> Vec<u8> {
        let Invitation { to_server, to_client, challenge } = invitation;
        let (plain, salt) =
            ([to_server, to_client, &challenge[..]].concat(), generate_random_bytes::<24>());
        let sealed = cipher(nonce, token).encrypt(&salt.into(), &plain[..]);
        let sealed = sealed.expect("an invitation is short");
        [&open(ANSWER_MARK, nonce)[..], &[INVITED], &salt, &sealed].concat()
    }

    pub fn read(datagram: &'a [u8]) -> Option<Self> {
        let (version, nonce, body) = read_opening(ANSWER_MARK, datagram)?;
        Some(Self { nonce, version, body })
    }

    /// `None` if it is malformed or forged. A refusal cannot be checked, since the two ends may
    /// share no secret, so it must never end anything.
    pub fn open(&self, token: &Token) -> Option<Result<Invitation, Refusal>> {
        let sealed = match self.body {
            _ if self.version != VERSION => return Some(Err(Refusal::WrongVersion(self.version))),
            [1] => return Some(Err(Refusal::ServerFull)),
            [2] => return Some(Err(Refusal::TokenExpired)),
            [3] => return Some(Err(Refusal::TokenInvalid)),
            body => body.strip_prefix(&[INVITED])?,
        };
        let (salt, sealed) = sealed.split_first_chunk::<24>()?;
        let plain = cipher(&self.nonce, token).decrypt(salt.into(), sealed).ok()?;
        let (&to_server, rest) = plain.split_first_chunk()?;
        let (&to_client, challenge) = rest.split_first_chunk()?;
        Some(Ok(Invitation { to_server, to_client, challenge: challenge.to_vec() }))
    }
}

fn cipher(nonce: &Nonce, token: &Token) -> XChaCha20Poly1305 {
    XChaCha20Poly1305::new(&token.secret.derive(&[b"invitation", &nonce[..]].concat()).into())
}

fn open(mark: &[u8], nonce: &Nonce) -> Vec<u8> {
    [mark, &VERSION.to_le_bytes(), nonce].concat()
}

fn read_opening<'a>(mark: &[u8], datagram: &'a [u8]) -> Option<(u16, Nonce, &'a [u8])> {
    let (&version, rest) = datagram.strip_prefix(mark)?.split_first_chunk()?;
    let (&nonce, body) = rest.split_first_chunk()?;
    Some((u16::from_le_bytes(version), nonce, body))
}
