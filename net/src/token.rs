//! Connect tokens: making them, and reading the one in a connection request.

use std::net::SocketAddr;
use std::time::Duration;

use chacha20poly1305::{AeadInPlace, KeyInit, XChaCha20Poly1305};
use cuecast_shared::PlayerId;
use renetcode::{ClientAuthentication, ConnectToken, NETCODE_USER_DATA_BYTES, NetcodeClient};

pub(crate) type Key = [u8; renetcode::NETCODE_KEY_BYTES];

/// Never changes: netcode meets another id with silence, where our own hello can explain.
pub(crate) const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"Cuecast\0");
pub(crate) const NETCODE_VERSION: &[u8; 13] = b"NETCODE 1.02\0";

/// The key that seals every token in netcode's unsecure mode.
///
/// A secret key alone would not make connections private: renetcode numbers a server's handshake
/// and connection packets from zero under one key, so a nonce can repeat.
pub(crate) const UNSECURE_KEY: Key = [0; 32];

/// Starts a netcode client with a token of its own making, and gives the key that the server's
/// packets will be sealed with.
///
/// The token neither expires nor times out. The two ends share no clock, and both keep their own
/// timers.
pub(crate) fn self_signed_client(server: SocketAddr, player: PlayerId) -> (NetcodeClient, Key) {
    let (lifetime_s, no_timeout) = (u64::MAX, -1);
    let connect_token = ConnectToken::generate(
        Duration::ZERO,
        PROTOCOL_ID,
        lifetime_s,
        player.0,
        no_timeout,
        vec![server],
        Some(&user_data(player)),
        &UNSECURE_KEY,
    )
    .expect("a token has room for one address");
    let key = connect_token.server_to_client_key;
    let client = NetcodeClient::new(Duration::ZERO, ClientAuthentication::Secure { connect_token })
        .expect("a ready-made token needs no further work");
    (client, key)
}

/// A token's user data starts with its player's id, which ties the two together.
fn user_data(player: PlayerId) -> [u8; NETCODE_USER_DATA_BYTES] {
    let mut data = [0; NETCODE_USER_DATA_BYTES];
    data[..8].copy_from_slice(&player.0.to_le_bytes());
    data
}

/// Accepts user data that was issued to this player.
pub(crate) fn belongs_to(user_data: &[u8], player: PlayerId) -> bool {
    user_data.starts_with(&player.0.to_le_bytes())
}

/// What a valid connection request says.
pub(crate) struct Request {
    pub player: PlayerId,
    /// The key that this client's packets will be sealed with.
    pub key: Key,
}

impl Request {
    /// Accepts a request for our protocol whose token is unexpired and sealed with `server_key`.
    pub fn read(datagram: &[u8], server_key: &Key, now: Duration) -> Option<Self> {
        let mut rest = datagram.get(1..)?;
        let public: [u8; 29] = take(&mut rest)?;
        let nonce: [u8; 24] = take(&mut rest)?;
        let mut private: [u8; 1008] = take(&mut rest)?;
        let tag: [u8; 16] = take(&mut rest)?;

        let expiry = public.strip_prefix(NETCODE_VERSION)?;
        let mut expiry = expiry.strip_prefix(&PROTOCOL_ID.to_le_bytes())?;
        if !rest.is_empty() || u64::from_le_bytes(take(&mut expiry)?) <= now.as_secs() {
            return None;
        }
        XChaCha20Poly1305::new(server_key.into())
            .decrypt_in_place_detached(&nonce.into(), &public, &mut private, &tag.into())
            .ok()?;
        Self::read_private(&private)
    }

    fn read_private(mut rest: &[u8]) -> Option<Self> {
        let player = PlayerId(u64::from_le_bytes(take(&mut rest)?));
        let _timeout: [u8; 4] = take(&mut rest)?;
        let addresses = u32::from_le_bytes(take(&mut rest)?);
        if !(1..=32).contains(&addresses) {
            return None;
        }
        for _ in 0..addresses {
            let ip_and_port_bytes = match take(&mut rest)? {
                [1] => 4 + 2,
                [2] => 16 + 2,
                _ => return None,
            };
            rest = rest.get(ip_and_port_bytes..)?;
        }
        Some(Self { player, key: take(&mut rest)? })
    }
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    let (head, tail) = rest.split_first_chunk()?;
    *rest = tail;
    Some(*head)
}
