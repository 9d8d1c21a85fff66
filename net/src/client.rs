//! The joining end.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use cuecast_shared::PlayerId;
use renetcode::NetcodeClient;

use crate::counters::Dropped;
use crate::gate::{Gate, Kind};
use crate::limits::{CONNECT_TIMEOUT, IDLE_TIMEOUT, MAX_READS_PER_CALL, MAX_UNPOLLED};
use crate::link::Link;
use crate::socket::{READ_BUFFER_BYTES, Socket};
use crate::{Counters, Error, token};

/// Where a client's connection stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientState {
    /// The handshake is under way.
    Connecting,
    /// Datagrams flow.
    Connected,
    /// It is over. To try again, make a new client.
    Ended(EndReason),
}

/// Why a client's connection ended. It displays as a message for the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EndReason {
    /// The server had no room.
    #[error("the server is full")]
    ServerFull,
    /// The handshake did not finish within [`CONNECT_TIMEOUT`].
    #[error("the server did not answer: it is not reachable, or this player is already on it")]
    NoAnswer,
    /// The server was silent for [`IDLE_TIMEOUT`].
    #[error("the connection to the server timed out")]
    TimedOut,
    /// The server disconnected this client or shut down.
    #[error("the server closed the connection")]
    ClosedByServer,
    /// [`UdpClient::disconnect`] was called.
    #[error("this client closed the connection")]
    ClosedByClient,
}

/// A connection to a [`UdpServer`](crate::UdpServer). Dropping it tells the server.
pub struct UdpClient {
    socket: Socket,
    server: SocketAddr,
    /// Its clock is the time since `started_at`, and stops once the handshake is over.
    netcode: NetcodeClient,
    gate: Gate,
    link: Link,
    state: ClientState,
    received: VecDeque<Vec<u8>>,
    started_at: Duration,
    now: Duration,
}

impl UdpClient {
    /// Starts to join a server, without waiting. Fails only if no socket can be opened.
    ///
    /// A server on loopback is reached from loopback, so no firewall asks about it. A wildcard
    /// address, as a server's own `local_addr` may be, means this machine.
    pub fn connect(mut server: SocketAddr, player: PlayerId, now: Duration) -> Result<Self, Error> {
        let (loopback, any): (IpAddr, IpAddr) = match server.ip().to_canonical() {
            IpAddr::V4(_) => (Ipv4Addr::LOCALHOST.into(), Ipv4Addr::UNSPECIFIED.into()),
            IpAddr::V6(_) => (Ipv6Addr::LOCALHOST.into(), Ipv6Addr::UNSPECIFIED.into()),
        };
        let ip = server.ip().to_canonical();
        server.set_ip(if ip == any { loopback } else { ip });
        let local = if server.ip().is_loopback() { loopback } else { any };

        let (netcode, key) = token::self_signed_client(server, player);
        let mut client = Self {
            socket: Socket::bind(SocketAddr::new(local, 0))?,
            server,
            netcode,
            gate: Gate::new(&key),
            link: Link::new(now),
            state: ClientState::Connecting,
            received: VecDeque::new(),
            started_at: now,
            now,
        };
        client.flush();
        Ok(client)
    }

    /// Where the connection stands.
    pub fn state(&self) -> ClientState {
        self.state
    }

    /// The address that it sends from.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.address
    }

    /// What it has carried and dropped.
    pub fn counters(&self) -> Counters {
        self.socket.counters
    }

    /// Reads what has arrived, within the [`limits`](crate::limits), and updates the state.
    pub fn receive(&mut self, now: Duration) {
        self.now = self.now.max(now);
        let (mut buffer, mut reads_left) = ([0; READ_BUFFER_BYTES], MAX_READS_PER_CALL);
        while self.received.len() < MAX_UNPOLLED
            && let Some((from, datagram)) = self.socket.read(&mut buffer, &mut reads_left)
        {
            if let Err(dropped) = self.handle(from, datagram) {
                self.socket.counters.count(dropped);
            }
        }

        // After reading, so that our own stall is not mistaken for the server's silence.
        match self.state {
            ClientState::Connecting if self.now - self.started_at > CONNECT_TIMEOUT => {
                self.close(EndReason::NoAnswer);
            }
            ClientState::Connected if self.link.silence(self.now) > IDLE_TIMEOUT => {
                self.close(EndReason::TimedOut);
            }
            _ => {}
        }
    }

    /// The next datagram from the server. Those that came before the end can still be polled.
    pub fn poll_datagram(&mut self) -> Option<Vec<u8>> {
        self.received.pop_front()
    }

    /// Queues 1 to [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES) bytes for the next flush.
    /// What cannot be sent, as during the handshake, is counted in [`Counters::unsent`].
    pub fn send(&mut self, datagram: &[u8]) {
        if self.state != ClientState::Connected || !self.link.queue(datagram) {
            self.socket.counters.unsent += 1;
        }
    }

    /// Sends what is queued, or the handshake or heartbeat that is due. Call it every frame: with
    /// nothing to send it costs no traffic.
    pub fn flush(&mut self) {
        match self.state {
            ClientState::Connecting => {
                let elapsed = self.now - self.started_at - self.netcode.current_time();
                if let Some((datagram, _)) = self.netcode.update(elapsed) {
                    self.socket.write(self.server, datagram);
                }
            }
            ClientState::Connected => {
                for payload in self.link.take_payloads(self.now) {
                    if let Ok((_, datagram)) = self.netcode.generate_payload_packet(&payload) {
                        self.socket.write(self.server, datagram);
                    }
                }
            }
            ClientState::Ended(_) => {}
        }
    }

    /// Sends what is queued, then tells the server that this client is leaving.
    pub fn disconnect(&mut self) {
        if self.state == ClientState::Connected {
            self.flush();
        }
        self.close(EndReason::ClosedByClient);
    }

    fn close(&mut self, reason: EndReason) {
        if matches!(self.state, ClientState::Ended(_)) {
            return;
        }
        self.state = ClientState::Ended(reason);
        if let Ok((_, farewell)) = self.netcode.disconnect() {
            self.socket.write_farewell(self.server, farewell);
        }
    }

    fn handle(&mut self, from: SocketAddr, datagram: &mut [u8]) -> Result<(), Dropped> {
        // Not whole addresses, whose IPv6 flow labels may differ.
        if (from.ip(), from.port()) != (self.server.ip(), self.server.port()) {
            return Err(Dropped::Junk);
        }
        match (self.state, self.gate.admit(datagram)?) {
            (ClientState::Connecting, Kind::Challenge | Kind::KeepAlive) => {
                self.netcode.process_packet(datagram);
                if self.netcode.is_connected() {
                    self.state = ClientState::Connected;
                    self.link = Link::new(self.now);
                }
            }
            (ClientState::Connected, Kind::Payload) => {
                let payload = self.netcode.process_packet(datagram).ok_or(Dropped::Junk)?;
                let deliver = |datagram| self.received.push_back(datagram);
                self.link.handle_payload(payload, self.now, deliver)?;
            }
            (ClientState::Connecting, Kind::Denied) => {
                self.state = ClientState::Ended(EndReason::ServerFull);
            }
            (ClientState::Connecting | ClientState::Connected, Kind::Disconnect) => {
                self.state = ClientState::Ended(EndReason::ClosedByServer);
            }
            _ => return Err(Dropped::Redundant),
        }
        Ok(())
    }
}

impl Drop for UdpClient {
    fn drop(&mut self) {
        self.disconnect();
    }
}
