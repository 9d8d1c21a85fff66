//! A ready transport over renet, for games that do not carry Cuecast's datagrams themselves.
//!
//! Each end has one `update`, which reads the socket, updates the [`Cuecast`] and sends. Call it
//! once a frame, in place of [`Cuecast::update`]. Nothing blocks.
//!
//! Clients choose their own ids and are not authenticated, so this suits loopback and networks
//! that you trust.

use std::net::SocketAddr;
use std::time::Duration;

pub use cuecast_net::shared_connection::add_channel as add_renet_channel;
pub use cuecast_net::{ClientState, Counters, EndReason};
use cuecast_net::{ServerOptions, UdpClient, UdpServer};

use crate::{Cuecast, Error, Peer, PlayerId};

/// A change in who is connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A player has connected.
    Joined(PlayerId),
    /// A player has gone, and [`Cuecast::remove_player`] has been called for them.
    Left(PlayerId),
}

/// The socket of a host or a dedicated server. Dropping it tells the clients.
pub struct Server(UdpServer);

impl Server {
    /// Listens for 1 to 1,024 clients. With port 0 the system picks a free port.
    pub fn bind(address: SocketAddr, max_clients: usize) -> Result<Self, Error> {
        let options = ServerOptions { max_clients, ..ServerOptions::default() };
        UdpServer::bind(address, options).map(Self).map_err(Error::new)
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.local_addr()
    }

    /// What it has carried and dropped.
    pub fn counters(&self) -> Counters {
        self.0.counters()
    }

    /// Closes a player's connection. They are reported as having left at the next update.
    pub fn kick(&mut self, player: PlayerId) {
        self.0.disconnect(player);
    }

    /// Receives, updates `audio` and sends. Gives who has joined and left, in order.
    pub fn update(&mut self, audio: &mut Cuecast, now: Duration) -> Vec<Event> {
        use cuecast_net::Event::{Connected, Datagram, Disconnected};

        let (mut events, host) = (Vec::new(), audio.player());
        self.0.receive(now);
        while let Some(event) = self.0.poll_event() {
            match event {
                // The host's own id is taken.
                Connected(player) | Disconnected(player) if Some(player) == host => {
                    self.0.disconnect(player)
                }
                Connected(player) => events.push(Event::Joined(player)),
                Datagram(player, bytes) => audio.handle_datagram(now, Peer::Player(player), &bytes),
                Disconnected(player) => {
                    audio.remove_player(player);
                    events.push(Event::Left(player));
                }
            }
        }
        audio.update(now);
        while let Some((Peer::Player(player), bytes)) = audio.poll_datagram() {
            self.0.send(player, &bytes);
        }
        self.0.flush();
        events
    }
}

/// The socket of a client. Dropping it tells the server.
pub struct Client(UdpClient);

impl Client {
    /// Starts to join a server as the player that the client's [`Cuecast`] was made for. It does
    /// not wait, and fails only if no socket can be opened.
    pub fn connect(server: SocketAddr, me: PlayerId, now: Duration) -> Result<Self, Error> {
        UdpClient::connect(server, me, now).map(Self).map_err(Error::new)
    }

    /// Where the connection stands. Once it has ended, connect a new client to try again.
    pub fn state(&self) -> ClientState {
        self.0.state()
    }

    /// What it has carried and dropped.
    pub fn counters(&self) -> Counters {
        self.0.counters()
    }

    /// Receives, updates `audio` and sends. When the connection ends, the server's sounds fade.
    pub fn update(&mut self, audio: &mut Cuecast, now: Duration) {
        let was_connected = self.state() == ClientState::Connected;
        self.0.receive(now);
        while let Some(bytes) = self.0.poll_datagram() {
            audio.handle_datagram(now, Peer::Server, &bytes);
        }
        let is_connected = self.state() == ClientState::Connected;
        if was_connected && !is_connected {
            audio.disconnect();
        }
        audio.update(now);
        while is_connected && let Some((_, bytes)) = audio.poll_datagram() {
            self.0.send(&bytes);
        }
        self.0.flush();
    }
}
