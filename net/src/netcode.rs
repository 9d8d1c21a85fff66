//! Sets renetcode up for one connection.
//!
//! A netcode connect token fixes its connection's keys, so using one twice, as a client must after
//! a server restarts, would repeat nonces. So ours never leave the server: it makes one for each
//! handshake, puts the request to renetcode itself, and gives the client only the keys.

use std::net::SocketAddr;
use std::time::Duration;

use renetcode::{ClientAuthentication, ConnectToken, NetcodeClient, NetcodeServer, ServerResult};

use crate::gate::Kind;
use crate::limits::MAX_CLIENTS;

pub(crate) type PacketKey = [u8; renetcode::NETCODE_KEY_BYTES];

pub(crate) const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"Cuecast\0");
pub(crate) const NETCODE_VERSION: &[u8; 13] = b"NETCODE 1.02\0";

/// Both ends keep their own timers.
const NO_TIMEOUT: i32 = -1;

/// What a client needs to go on with a netcode handshake.
pub(crate) struct Invitation {
    pub to_server: PacketKey,
    pub to_client: PacketKey,
    /// It must not travel bare, since renetcode uses its nonce again for the connection.
    pub challenge: Vec<u8>,
}

/// A server with no secret of its own: no request from the network is ever passed to it.
pub(crate) fn server(address: SocketAddr) -> NetcodeServer {
    NetcodeServer::new(renetcode::ServerConfig {
        current_time: Duration::ZERO,
        max_clients: MAX_CLIENTS,
        protocol_id: PROTOCOL_ID,
        public_addresses: vec![address],
        authentication: renetcode::ServerAuthentication::Unsecure,
    })
}

/// Starts a handshake with fresh keys, under a number that no other has. `None` if there is no room.
pub(crate) fn invite(
    server: &mut NetcodeServer,
    address: SocketAddr,
    number: u64,
) -> Option<Invitation> {
    let token = token(address, number);
    let (to_server, to_client) = (token.client_to_server_key, token.server_to_client_key);
    let mut stand_in = client_with(token);
    let (request, _) = stand_in.update(Duration::ZERO)?;
    match server.process_packet(address, request) {
        ServerResult::PacketToSend { payload, .. } if Kind::of(payload) == Ok(Kind::Challenge) => {
            Some(Invitation { to_server, to_client, challenge: payload.to_vec() })
        }
        _ => None,
    }
}

/// Makes renetcode drop its half of a handshake.
///
/// It has no call for that. But it does forget an address whose request it refuses as full.
pub(crate) fn forget(server: &mut NetcodeServer, address: SocketAddr) {
    server.set_max_clients(0);
    invite(server, address, u64::MAX);
    server.set_max_clients(MAX_CLIENTS);
}

/// A client that is ready to answer an invitation's challenge, if that is well formed.
pub(crate) fn accept(server: SocketAddr, mut invitation: Invitation) -> Option<NetcodeClient> {
    let mut client = client_with(ConnectToken {
        client_to_server_key: invitation.to_server,
        server_to_client_key: invitation.to_client,
        ..token(server, 0)
    });
    let kind = crate::gate::Gate::new(&invitation.to_client).admit(&invitation.challenge);
    (kind == Ok(Kind::Challenge)).then(|| {
        client.process_packet(&mut invitation.challenge);
        client
    })
}

fn token(address: SocketAddr, number: u64) -> ConnectToken {
    let (now, lifetime_s, addresses) = (Duration::ZERO, u64::MAX, vec![address]);
    ConnectToken::generate(
        now,
        PROTOCOL_ID,
        lifetime_s,
        number,
        NO_TIMEOUT,
        addresses,
        None,
        &[0; 32],
    )
    .expect("a token has room for one address")
}

fn client_with(connect_token: ConnectToken) -> NetcodeClient {
    NetcodeClient::new(Duration::ZERO, ClientAuthentication::Secure { connect_token })
        .expect("a ready-made token needs no further work")
}
