//! A ready transport over renet, for games that do not carry Cuecast's datagrams themselves.
//!
//! Each end has one `update`, which reads the socket, updates the [`Cuecast`] and sends. Call it
//! once a frame, in place of [`Cuecast::update`]. Nothing blocks.
//!
//! A server with a [`Key`] lets in only those who hold a [`Token`] that the key issued, and their
//! traffic is encrypted. One without takes each client's word for who it is, which suits only
//! loopback and networks that you trust.
//!
//! The game can send messages of its own beside the audio. Each arrives whole and at most once, but
//! may be lost or overtaken. A game that needs reliable channels should carry Cuecast on its own
//! connection: see [`add_renet_channel`].

use std::net::SocketAddr;
use std::time::Duration;

pub use cuecast_net::shared_connection::add_channel as add_renet_channel;
pub use cuecast_net::{Counters, Key, Refusal, Token};
use cuecast_net::{Farewell, UdpClient, UdpServer};

use crate::{Cuecast, Error, Peer, PlayerId, Status};

/// Something that happened at a [`Server`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A player has connected.
    Joined(PlayerId),
    /// A player's game has [sent](Client::send) this. Trust nothing in it.
    Message(PlayerId, Vec<u8>),
    /// A player has gone, perhaps to come back. Unless the server [keeps](Server::keep_players)
    /// its players, [`Cuecast::remove_player`] has been called for them.
    Left(PlayerId),
    /// A player who has joined has a bank with other names or rules. The server's rules hold, and
    /// the player skips the cues that they lack.
    BankDiffers(PlayerId),
    /// Somebody at this address was not let in. A client asks again every second.
    Refused(SocketAddr, Refusal),
}

/// The socket of a host or a dedicated server. Dropping it tells the clients.
///
/// It takes as many as [`Setup::max_clients`](crate::Setup::max_clients) says, up to 1,024.
pub struct Server {
    socket: UdpServer,
    keeps_players: bool,
    /// Those who have joined, and whose hello has yet to come.
    newcomers: Vec<PlayerId>,
}

impl Server {
    /// Listens for anybody, as any player. With port 0 the system picks a free port.
    pub fn bind(address: SocketAddr) -> Result<Self, Error> {
        Self::open(address, None)
    }

    /// Listens for the holders of the tokens that a key issues.
    pub fn bind_with_key(address: SocketAddr, key: &Key) -> Result<Self, Error> {
        Self::open(address, Some(key))
    }

    fn open(address: SocketAddr, key: Option<&Key>) -> Result<Self, Error> {
        let socket = UdpServer::bind(address, key)?;
        Ok(Self { socket, keeps_players: false, newcomers: Vec::new() })
    }

    /// Says whether a player who has gone keeps their listeners, team and emitters until the game
    /// calls [`Cuecast::remove_player`], so that one who reconnects need not be described again.
    #[must_use]
    pub fn keep_players(self, keeps_players: bool) -> Self {
        Self { keeps_players, ..self }
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.local_addr()
    }

    /// What it has carried and dropped.
    pub fn counters(&self) -> Counters {
        self.socket.counters()
    }

    /// Closes a player's connection. They are reported as having left at the next update. Their
    /// client stops trying, but their token is still good.
    pub fn kick(&mut self, player: PlayerId) {
        self.socket.disconnect(player, Farewell::Kicked);
    }

    /// Queues one of the game's own messages for the next update. False, and nothing is sent, if
    /// the player is not connected, 64 KiB are waiting already, or its length is not from 1 to
    /// [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES).
    pub fn send(&mut self, player: PlayerId, message: &[u8]) -> bool {
        self.socket.send_message(player, message)
    }

    /// Receives, updates `audio` and sends. Gives what has happened, in order.
    pub fn update(&mut self, audio: &mut Cuecast, now: Duration) -> Vec<Event> {
        use cuecast_net::Event::{Datagram, Joined, Left, Message, Refused};

        let (mut events, host) = (Vec::new(), audio.player());
        self.socket.set_max_clients(audio.max_remote_clients());
        self.socket.receive(now);
        while let Some(event) = self.socket.poll_event() {
            match event {
                // Nobody may pass for the host's own player.
                Joined(player) | Message(player, _) | Left(player) if Some(player) == host => {
                    self.socket.disconnect(player, Farewell::Replaced)
                }
                Joined(player) => {
                    self.newcomers.push(player);
                    events.push(Event::Joined(player));
                }
                Datagram(player, bytes) => audio.handle_datagram(now, Peer::Player(player), &bytes),
                Message(player, bytes) => events.push(Event::Message(player, bytes)),
                Left(player) => {
                    if self.keeps_players {
                        audio.disconnect_player(player);
                    } else {
                        audio.remove_player(player);
                    }
                    self.newcomers.retain(|&newcomer| newcomer != player);
                    events.push(Event::Left(player));
                }
                Refused(address, refusal) => events.push(Event::Refused(address, refusal)),
            }
        }
        self.newcomers.retain(|&player| {
            let differs = audio.bank_differs(player);
            events.extend((differs == Some(true)).then_some(Event::BankDiffers(player)));
            differs.is_none()
        });
        audio.update(now);
        while let Some((Peer::Player(player), bytes)) = audio.poll_datagram() {
            self.socket.send(player, &bytes);
        }
        self.socket.flush();
        events
    }
}

/// The socket of a client. Dropping it tells the server.
///
/// It joins again by itself when the server restarts or its own address changes.
/// [`Cuecast::status`] says how it stands.
pub struct Client {
    socket: UdpClient,
    /// `None` until the first update, since the machine may come from another connection.
    was_connected: Option<bool>,
}

impl Client {
    /// Starts to join a server that has no key, as the player that the client's [`Cuecast`] was
    /// made for. It does not wait, and fails only if no socket can be opened.
    pub fn connect(server: SocketAddr, me: PlayerId, now: Duration) -> Result<Self, Error> {
        Ok(Self { socket: UdpClient::connect(server, me, now)?, was_connected: None })
    }

    /// Starts to join a server that has a key. Make the client's [`Cuecast`] for the token's
    /// [`player`](Token::player). It also fails if the token is the authority's.
    pub fn connect_with_token(
        server: SocketAddr,
        token: &Token,
        now: Duration,
    ) -> Result<Self, Error> {
        Ok(Self { socket: UdpClient::connect_with_token(server, token, now)?, was_connected: None })
    }

    /// What it has carried and dropped.
    pub fn counters(&self) -> Counters {
        self.socket.counters()
    }

    /// Queues one of the game's own messages, as [`Server::send`] does.
    pub fn send(&mut self, message: &[u8]) -> bool {
        self.socket.send_message(message)
    }

    /// Receives, updates `audio` and sends. When a connection ends, the server's sounds fade.
    /// Gives the messages that the server's game has sent.
    pub fn update(&mut self, audio: &mut Cuecast, now: Duration) -> Vec<Vec<u8>> {
        self.socket.receive(now);
        let status = self.socket.status();
        let is_connected = status == Status::Connected;
        let was_connected = self.was_connected.replace(is_connected);
        if was_connected.unwrap_or(audio.status() == Status::Connected) && !is_connected {
            audio.disconnect();
        }
        if !is_connected || was_connected != Some(true) {
            // With the socket connected, the machine has its own hello to say.
            audio.set_status(if is_connected { Status::Connecting } else { status });
        }
        while let Some(bytes) = self.socket.poll_datagram() {
            if is_connected {
                audio.handle_datagram(now, Peer::Server, &bytes);
            }
        }
        audio.update(now);
        while is_connected && let Some((_, bytes)) = audio.poll_datagram() {
            self.socket.send(&bytes);
        }
        self.socket.flush();
        std::iter::from_fn(|| self.socket.poll_message()).collect()
    }
}
