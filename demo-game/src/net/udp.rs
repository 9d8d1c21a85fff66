//! renet's packets over a socket, by the netcode protocol.
//!
//! Clients are not authenticated, so this is for loopback and for networks that you trust.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use cuecast::PlayerId;
use renetcode::{
    ClientAuthentication, DisconnectReason, NETCODE_MAX_PACKET_BYTES, NetcodeClient, NetcodeServer,
    ServerAuthentication, ServerConfig, ServerResult,
};

use super::TICK;
use crate::Error;
use crate::game::Player;

const PROTOCOL: u64 = u64::from_le_bytes(*b"cuedemo1");
/// What is past this waits in the socket, so that a flood cannot hold up a tick.
const MAX_READS: usize = 1024;

/// A socket that never blocks. An error on it is no more than a lost packet.
struct Socket(UdpSocket);

impl Socket {
    fn bind(address: SocketAddr) -> Result<(Self, SocketAddr), Error> {
        let open = || {
            let socket = UdpSocket::bind(address)?;
            socket.set_nonblocking(true)?;
            socket.local_addr().map(|bound| (Self(socket), bound))
        };
        open().map_err(|cause| Error::Socket(address, cause))
    }

    fn send(&self, to: SocketAddr, datagram: &[u8]) {
        self.0.send_to(datagram, to).ok();
    }

    /// What has arrived that is shaped like netcode, which is all that renetcode may be given: a
    /// prefix, a sequence of under eight bytes, and a tag.
    fn receive(&self) -> Vec<(SocketAddr, Vec<u8>)> {
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        let read = || {
            let (length, from) = self.0.recv_from(&mut buffer).ok()?;
            Some((from, buffer[..length].to_vec()))
        };
        let is_whole = |datagram: &[u8]| {
            let sequence_bytes = datagram.first().map_or(0, |prefix| usize::from(prefix >> 4));
            sequence_bytes < 8 && datagram.len() >= 1 + sequence_bytes + 16
        };
        std::iter::from_fn(read).take(MAX_READS).filter(|(_, bytes)| is_whole(bytes)).collect()
    }
}

/// What a [`Listener`] has heard from a player.
pub enum Word {
    Joined,
    Packet(Vec<u8>),
    Left,
}

/// The server's end. Dropping it tells the clients.
pub struct Listener {
    socket: Socket,
    netcode: NetcodeServer,
    pub address: SocketAddr,
}

impl Listener {
    pub fn bind(address: SocketAddr) -> Result<Self, Error> {
        let (socket, address) = Socket::bind(address)?;
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: Duration::ZERO,
            max_clients: Player::NAMES.len(),
            protocol_id: PROTOCOL,
            public_addresses: vec![address],
            authentication: ServerAuthentication::Unsecure,
        });
        Ok(Self { socket, netcode, address })
    }

    /// Once a tick.
    pub fn poll(&mut self) -> Vec<(PlayerId, Word)> {
        let mut words = Vec::new();
        self.netcode.update(TICK);
        for (from, mut datagram) in self.socket.receive() {
            words.extend(answer(&self.socket, self.netcode.process_packet(from, &mut datagram)));
        }
        for id in self.netcode.clients_id() {
            words.extend(answer(&self.socket, self.netcode.update_client(id)));
        }
        words
    }

    pub fn send(&mut self, to: PlayerId, packet: &[u8]) {
        if let Ok((address, datagram)) = self.netcode.generate_payload_packet(to.0, packet) {
            self.socket.send(address, datagram);
        }
    }

    pub fn kick(&mut self, player: PlayerId) {
        answer(&self.socket, self.netcode.disconnect(player.0));
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.netcode.clients_id().into_iter().for_each(|id| self.kick(PlayerId(id)));
    }
}

fn answer(socket: &Socket, result: ServerResult<'_, '_>) -> Option<(PlayerId, Word)> {
    let (id, word) = match result {
        ServerResult::None => return None,
        ServerResult::PacketToSend { addr, payload } => {
            socket.send(addr, payload);
            return None;
        }
        ServerResult::Payload { client_id, payload } => (client_id, Word::Packet(payload.to_vec())),
        ServerResult::ClientConnected { client_id, addr, payload, .. } => {
            socket.send(addr, payload);
            (client_id, Word::Joined)
        }
        ServerResult::ClientDisconnected { client_id, addr, payload } => {
            payload.into_iter().for_each(|payload| socket.send(addr, payload));
            (client_id, Word::Left)
        }
    };
    Some((PlayerId(id), word))
}

/// A client's end. Dropping it tells the server.
pub struct Dialer {
    socket: Socket,
    netcode: NetcodeClient,
    pub server: SocketAddr,
}

impl Dialer {
    pub fn dial(server: SocketAddr, me: PlayerId) -> Result<Self, Error> {
        let own = match server {
            _ if server.ip().is_loopback() => server.ip(),
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let (socket, _) = Socket::bind(SocketAddr::new(own, 0))?;
        let authentication = ClientAuthentication::Unsecure {
            protocol_id: PROTOCOL,
            client_id: me.0,
            server_addr: server,
            user_data: None,
        };
        let netcode = NetcodeClient::new(Duration::ZERO, authentication)
            .map_err(|cause| Error::Socket(server, std::io::Error::other(cause)))?;
        Ok(Self { socket, netcode, server })
    }

    /// Once a tick. It gives the server's packets.
    pub fn poll(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        let datagrams = self.socket.receive().into_iter().filter(|(from, _)| *from == self.server);
        let open =
            |(_, mut bytes): (_, Vec<u8>)| Some(self.netcode.process_packet(&mut bytes)?.to_vec());
        let packets = datagrams.filter_map(open).collect();
        if let Some((datagram, to)) = self.netcode.update(TICK) {
            self.socket.send(to, datagram);
        }
        let reason = match self.netcode.disconnect_reason() {
            None => return Ok(packets),
            Some(DisconnectReason::ConnectionDenied) => "the match is full",
            Some(DisconnectReason::DisconnectedByServer) => "the server has closed, or is full",
            Some(DisconnectReason::ConnectionTimedOut) => "the server has gone silent",
            Some(_) => "no server answered",
        };
        Err(Error::Disconnected(self.server, reason))
    }

    /// Until the handshake is over, this drops the packet.
    pub fn send(&mut self, packet: &[u8]) {
        if let Ok((to, datagram)) = self.netcode.generate_payload_packet(packet) {
            self.socket.send(to, datagram);
        }
    }
}

impl Drop for Dialer {
    fn drop(&mut self) {
        if let Ok((to, datagram)) = self.netcode.disconnect() {
            self.socket.send(to, datagram);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_datagrams_with_a_prefix_a_short_sequence_and_a_tag_are_passed_on() {
        let (socket, address) = Socket::bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let whole = [0x25; 19];
        for datagram in [&[][..], &whole[..18], &[0x85; 40], &whole] {
            socket.send(address, datagram);
        }
        std::thread::sleep(Duration::from_millis(50));
        assert_eq!(socket.receive(), [(address, whole.to_vec())]);
    }
}
