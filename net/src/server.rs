//! The listening end.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use cuecast_shared::trace::Reason;
use cuecast_shared::{Bucket, PlayerId};
use renetcode::{NetcodeServer, ServerResult};

use crate::counters::Dropped;
use crate::gate::{Gate, Kind};
use crate::handshakes::{Handshake, Handshakes};
use crate::knock::{Answer, Knock};
use crate::limits::{IDLE_TIMEOUT, KNOCK_RATE_HZ, MAX_CLIENTS, MAX_READS_PER_CALL, MAX_UNPOLLED};
use crate::link::{Channel, Farewell, Link};
use crate::socket::{READ_BUFFER_BYTES, Socket};
use crate::{Counters, Error, Key, Refusal, netcode};

/// Something that happened at a server. What a player sends comes between their connection and
/// its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A player joined, and can be sent to.
    Joined(PlayerId),
    /// A player sent this.
    Datagram(PlayerId, Vec<u8>),
    /// A player's game sent this.
    Message(PlayerId, Vec<u8>),
    /// A player left, fell silent, or was disconnected by this server.
    Left(PlayerId),
    /// Somebody at this address was not let in. They are likely to ask again.
    Refused(SocketAddr, Refusal),
}

struct Peer {
    address: SocketAddr,
    /// What renetcode knows it by.
    number: u64,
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
    key: Key,
    max_clients: usize,
    refusals: Bucket,
}

impl UdpServer {
    /// Listens on an IPv4 or IPv6 address. With port 0 the system picks a free one. With no key,
    /// anybody can join as any player.
    pub fn bind(address: SocketAddr, key: Option<&Key>) -> Result<Self, Error> {
        let socket = Socket::bind(address)?;
        Ok(Self {
            netcode: netcode::server(socket.address),
            socket,
            handshakes: Handshakes::default(),
            peers: BTreeMap::new(),
            players: HashMap::new(),
            events: VecDeque::new(),
            key: key.unwrap_or(&Key::OPEN).clone(),
            max_clients: MAX_CLIENTS,
            refusals: Bucket::default(),
        })
    }

    /// Lets in no more than this many, or [`MAX_CLIENTS`]. Those who are in stay.
    pub fn set_max_clients(&mut self, max_clients: usize) {
        self.max_clients = max_clients.min(MAX_CLIENTS);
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
        self.handshakes.expire(&mut self.netcode, IDLE_TIMEOUT);
        let peers = self.peers.iter();
        let silent = peers.filter(|(_, peer)| peer.link.silence(now) > IDLE_TIMEOUT);
        for player in silent.map(|(&player, _)| player).collect::<Vec<_>>() {
            self.disconnect(player, Farewell::TimedOut);
        }
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Queues 1 to [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES) bytes for the next flush.
    /// What cannot be sent is counted in [`Counters::unsent`].
    pub fn send(&mut self, player: PlayerId, datagram: &[u8]) {
        // One that does not fit is counted, and lost as it might be on the way.
        self.queue(player, Channel::Audio, datagram).ok();
    }

    /// Does the same for one of the game's own messages, or says why it could not.
    pub fn send_message(&mut self, player: PlayerId, message: &[u8]) -> Result<(), Reason> {
        self.queue(player, Channel::Game, message)
    }

    /// Sends what is queued, and any heartbeats that are due. Call it every tick: with nothing to
    /// send it costs no traffic.
    pub fn flush(&mut self) {
        for peer in self.peers.values_mut() {
            peer.flush(&mut self.netcode, &mut self.socket);
        }
    }

    /// Sends a player what is queued for them, then tells them why the connection is closed.
    /// [`Event::Left`] follows. Does nothing if they are not connected.
    pub fn disconnect(&mut self, player: PlayerId, farewell: Farewell) {
        let Some(mut peer) = self.remove(player) else { return };
        peer.flush(&mut self.netcode, &mut self.socket);
        // netcode's own farewell has no room for a reason.
        let payload = farewell.payload();
        if let Ok((_, datagram)) = self.netcode.generate_payload_packet(peer.number, &payload) {
            self.socket.write_farewell(peer.address, datagram);
        }
        self.netcode.disconnect(peer.number);
    }

    fn queue(&mut self, player: PlayerId, channel: Channel, bytes: &[u8]) -> Result<(), Reason> {
        let peer = self.peers.get_mut(&player).filter(|peer| peer.confirmed);
        let queued = peer.map_or(Err(Reason::NotConnected), |peer| peer.link.queue(channel, bytes));
        self.socket.counters.unsent += u64::from(queued.is_err());
        queued
    }

    fn handle_stranger(
        &mut self,
        address: SocketAddr,
        datagram: &mut [u8],
        now: Duration,
    ) -> Result<(), Dropped> {
        if let Some(knock) = Knock::read(datagram) {
            return self.handle_knock(address, &knock, now);
        }
        match Kind::of(datagram)? {
            Kind::Response => self.handle_response(address, datagram, now),
            Kind::Disconnect => Err(Dropped::Redundant),
            _ => Err(Dropped::Junk),
        }
    }

    fn handle_knock(
        &mut self,
        address: SocketAddr,
        knock: &Knock<'_>,
        now: Duration,
    ) -> Result<(), Dropped> {
        let refusal = match knock.check(&self.key, SystemTime::now()) {
            Ok(holder) if self.has_room_for(holder.0) => {
                let Self { handshakes, netcode, socket, .. } = self;
                if let Some(answer) = handshakes.invite(netcode, address, knock.nonce, holder)? {
                    socket.write(address, answer);
                    return Ok(());
                }
                Refusal::ServerFull
            }
            Ok(_) => Refusal::ServerFull,
            Err(refusal) => refusal,
        };
        let rate_hz = KNOCK_RATE_HZ.into();
        if !self.refusals.take(now.as_secs_f64(), rate_hz, rate_hz) {
            return Err(Dropped::Throttled);
        }
        self.socket.counters.refused += 1;
        self.socket.write(address, &Answer::refuse(&knock.nonce, refusal));
        self.events.push_back(Event::Refused(address, refusal));
        Ok(())
    }

    fn handle_response(
        &mut self,
        address: SocketAddr,
        datagram: &mut [u8],
        now: Duration,
    ) -> Result<(), Dropped> {
        let Handshake { player, number, gate, .. } = self.handshakes.complete(address, datagram)?;
        // If the last place has gone since the invitation, the client learns so at its next knock.
        if self.has_room_for(player) {
            // Only now is it sure that the token's holder is there, and that this is no recording.
            self.disconnect(player, Farewell::Replaced);
            if let ServerResult::ClientConnected { payload, .. } =
                self.netcode.process_packet(address, datagram)
            {
                self.socket.write(address, payload);
                self.players.insert(address, player);
                let peer = Peer { address, number, gate, link: Link::new(now), confirmed: false };
                self.peers.insert(player, peer);
                return Ok(());
            }
        }
        netcode::forget(&mut self.netcode, address);
        Err(Dropped::Redundant)
    }

    fn has_room_for(&self, player: PlayerId) -> bool {
        self.peers.len() < self.max_clients || self.peers.contains_key(&player)
    }

    fn handle_peer(
        &mut self,
        player: PlayerId,
        datagram: &mut [u8],
        now: Duration,
    ) -> Result<(), Dropped> {
        let peer = self.peers.get_mut(&player).ok_or(Dropped::Junk)?;
        if Knock::read(datagram).is_some()
            || !matches!(peer.gate.admit(datagram)?, Kind::Payload | Kind::Disconnect)
        {
            return Err(Dropped::Redundant);
        }
        match self.netcode.process_packet(peer.address, datagram) {
            ServerResult::Payload { payload, .. } => {
                if !peer.confirmed {
                    peer.confirmed = true;
                    self.events.push_back(Event::Joined(player));
                }
                peer.link.handle_payload(payload, now, |channel, bytes| {
                    self.events.push_back(match channel {
                        Channel::Audio => Event::Datagram(player, bytes),
                        Channel::Game => Event::Message(player, bytes),
                    });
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
            self.events.push_back(Event::Left(player));
        }
        Some(peer)
    }
}

impl Drop for UdpServer {
    fn drop(&mut self) {
        while let Some(&player) = self.peers.keys().next() {
            self.disconnect(player, Farewell::ShutDown);
        }
    }
}

impl Peer {
    fn flush(&mut self, netcode: &mut NetcodeServer, socket: &mut Socket) {
        if self.confirmed {
            for payload in self.link.take_payloads(netcode.current_time()) {
                if let Ok((_, datagram)) = netcode.generate_payload_packet(self.number, &payload) {
                    socket.write(self.address, datagram);
                }
            }
        } else if let ServerResult::PacketToSend { payload, .. } =
            netcode.update_client(self.number)
        {
            socket.write(self.address, payload);
        }
    }
}
