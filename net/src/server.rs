//! The listening end.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use cuecast_shared::PlayerId;
use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use crate::counters::Dropped;
use crate::gate::{Gate, Kind};
use crate::handshakes::Handshakes;
use crate::limits::{IDLE_TIMEOUT, MAX_CLIENTS, MAX_READS_PER_CALL, MAX_UNPOLLED};
use crate::link::Link;
use crate::socket::{READ_BUFFER_BYTES, Socket};
use crate::token::PROTOCOL_ID;
use crate::{Counters, Error};

/// How a [`UdpServer`] behaves.
#[derive(Clone, Debug)]
pub struct ServerOptions {
    /// How many clients it holds, from 1 to [`MAX_CLIENTS`]. Others are told that it is full.
    pub max_clients: usize,
    /// How long a client may be silent before it is dropped, whatever its token asks for.
    pub idle_timeout: Duration,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self { max_clients: 64, idle_timeout: IDLE_TIMEOUT }
    }
}

/// Something that happened at a server. For each connection they come in the order listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A player joined, and can be sent to.
    Connected(PlayerId),
    /// A player sent this.
    Datagram(PlayerId, Vec<u8>),
    /// A player left, fell silent, or was disconnected by this server.
    Disconnected(PlayerId),
}

struct Peer {
    address: SocketAddr,
    gate: Gate,
    link: Link,
    /// Whether the client has shown that it knows it is in. Until then it is sent only netcode's
    /// confirmation, which other traffic would stop from being repeated, and is not announced.
    confirmed: bool,
}

/// A server on a UDP port. Dropping it tells its clients.
pub struct UdpServer {
    socket: Socket,
    /// Its clock is the caller's.
    netcode: NetcodeServer,
    handshakes: Handshakes,
    peers: BTreeMap<PlayerId, Peer>,
    players: HashMap<SocketAddr, PlayerId>,
    events: VecDeque<Event>,
    idle_timeout: Duration,
}

impl UdpServer {
    /// Listens on an IPv4 or IPv6 address. With port 0 the system picks a free one.
    pub fn bind(address: SocketAddr, options: ServerOptions) -> Result<Self, Error> {
        if !(1..=MAX_CLIENTS).contains(&options.max_clients) {
            return Err(Error::MaxClients(options.max_clients));
        }
        let socket = Socket::bind(address)?;
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: Duration::ZERO,
            max_clients: options.max_clients,
            protocol_id: PROTOCOL_ID,
            public_addresses: vec![socket.address],
            authentication: ServerAuthentication::Unsecure,
        });
        Ok(Self {
            socket,
            netcode,
            handshakes: Handshakes::new(),
            peers: BTreeMap::new(),
            players: HashMap::new(),
            events: VecDeque::new(),
            idle_timeout: options.idle_timeout,
        })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.address
    }

    /// What it has carried and dropped.
    pub fn counters(&self) -> Counters {
        self.socket.counters
    }

    /// Reads what has arrived, within the [`limits`](crate::limits), and drops silent clients.
    pub fn receive(&mut self, now: Duration) {
        self.netcode.update(now.saturating_sub(self.netcode.current_time()));
        let now = self.netcode.current_time();

        let (mut buffer, mut reads_left) = ([0; READ_BUFFER_BYTES], MAX_READS_PER_CALL);
        while self.events.len() < MAX_UNPOLLED
            && let Some((from, datagram)) = self.socket.read(&mut buffer, &mut reads_left)
        {
            let outcome = match self.players.get(&from) {
                Some(&player) => self.handle_peer(player, datagram, now),
                None => self.handle_stranger(from, datagram, now),
            };
            if let Err(dropped) = outcome {
                self.socket.counters.count(dropped);
            }
        }

        // After reading, so that our own stall is not mistaken for the clients' silence.
        self.handshakes.expire(&mut self.netcode, self.idle_timeout);
        let peers = self.peers.iter();
        let silent = peers.filter(|(_, peer)| peer.link.silence(now) > self.idle_timeout);
        for player in silent.map(|(&player, _)| player).collect::<Vec<_>>() {
            self.disconnect(player);
        }
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Queues 1 to [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES) bytes for the next flush.
    /// What cannot be sent is counted in [`Counters::unsent`].
    pub fn send(&mut self, player: PlayerId, datagram: &[u8]) {
        let peer = self.peers.get_mut(&player).filter(|peer| peer.confirmed);
        if !peer.is_some_and(|peer| peer.link.queue(datagram)) {
            self.socket.counters.unsent += 1;
        }
    }

    /// Sends what is queued, and any heartbeats that are due. Call it every tick: with nothing to
    /// send it costs no traffic.
    pub fn flush(&mut self) {
        for (&player, peer) in &mut self.peers {
            peer.flush(player, &mut self.netcode, &mut self.socket);
        }
        // renetcode drops an unconfirmed client whose token asks for a shorter timeout than ours.
        let unconfirmed = self.peers.iter().filter(|(_, peer)| !peer.confirmed);
        let gone = unconfirmed.filter(|(player, _)| !self.netcode.is_client_connected(player.0));
        for player in gone.map(|(&player, _)| player).collect::<Vec<_>>() {
            self.remove(player);
        }
    }

    /// Sends a player what is queued for them, then tells them that the connection is closed.
    /// [`Event::Disconnected`] follows. Does nothing if they are not connected.
    pub fn disconnect(&mut self, player: PlayerId) {
        let Some(mut peer) = self.remove(player) else { return };
        peer.flush(player, &mut self.netcode, &mut self.socket);
        if let ServerResult::ClientDisconnected { payload: Some(farewell), .. } =
            self.netcode.disconnect(player.0)
        {
            self.socket.write_farewell(peer.address, farewell);
        }
    }

    /// Disconnects every client and closes the port, as dropping it does, and gives the final
    /// counters.
    pub fn shutdown(mut self) -> Counters {
        self.disconnect_all();
        self.counters()
    }

    fn disconnect_all(&mut self) {
        while let Some(&player) = self.peers.keys().next() {
            self.disconnect(player);
        }
    }

    fn handle_stranger(
        &mut self,
        address: SocketAddr,
        datagram: &mut [u8],
        now: Duration,
    ) -> Result<(), Dropped> {
        let joined =
            self.handshakes.handle(&mut self.netcode, &mut self.socket, address, datagram)?;
        if let Some((player, gate)) = joined {
            self.players.insert(address, player);
            let peer = Peer { address, gate, link: Link::new(now), confirmed: false };
            self.peers.insert(player, peer);
        }
        Ok(())
    }

    fn handle_peer(
        &mut self,
        player: PlayerId,
        datagram: &mut [u8],
        now: Duration,
    ) -> Result<(), Dropped> {
        let peer = self.peers.get_mut(&player).ok_or(Dropped::Junk)?;
        if Kind::of(datagram)? == Kind::Request
            || !matches!(peer.gate.admit(datagram)?, Kind::Payload | Kind::Disconnect)
        {
            return Err(Dropped::Redundant);
        }
        match self.netcode.process_packet(peer.address, datagram) {
            ServerResult::Payload { payload, .. } => {
                if !peer.confirmed {
                    peer.confirmed = true;
                    self.events.push_back(Event::Connected(player));
                }
                peer.link.handle_payload(payload, now, |datagram| {
                    self.events.push_back(Event::Datagram(player, datagram));
                })
            }
            ServerResult::ClientDisconnected { .. } => {
                self.remove(player);
                Ok(())
            }
            _ => Err(Dropped::Junk),
        }
    }

    fn remove(&mut self, player: PlayerId) -> Option<Peer> {
        let peer = self.peers.remove(&player)?;
        self.players.remove(&peer.address);
        if peer.confirmed {
            self.events.push_back(Event::Disconnected(player));
        }
        Some(peer)
    }
}

impl Drop for UdpServer {
    fn drop(&mut self) {
        self.disconnect_all();
    }
}

impl Peer {
    fn flush(&mut self, player: PlayerId, netcode: &mut NetcodeServer, socket: &mut Socket) {
        if self.confirmed {
            for payload in self.link.take_payloads(netcode.current_time()) {
                if let Ok((_, datagram)) = netcode.generate_payload_packet(player.0, &payload) {
                    socket.write(self.address, datagram);
                }
            }
        } else if let ServerResult::PacketToSend { payload, .. } = netcode.update_client(player.0) {
            socket.write(self.address, payload);
        }
    }
}
