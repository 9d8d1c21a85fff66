//! A server's end.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use cuecast_net::{Farewell, UdpServer};

use super::{Counters, Key, Refusal};
use crate::clock::Clock;
use crate::{Cuecast, Error, Outcome, Peer, PlayerId};

/// Something that happened at a [`Server`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A player has connected.
    Joined(PlayerId),
    /// A player's game has [sent](super::Client::send) this. Trust nothing in it.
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
    clock: Clock,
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
        Ok(Self { socket, clock: Clock::default(), keeps_players: false, newcomers: Vec::new() })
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

    /// Queues one of the game's own messages for the next update. It is refused if
    /// the player is not connected, 64 KiB are waiting already, or its length is not from 1 to
    /// [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES).
    pub fn send(&mut self, player: PlayerId, message: &[u8]) -> Outcome {
        self.socket.send_message(player, message).into()
    }

    /// Receives, updates `audio` and sends. Gives what has happened, in order.
    pub fn update(&mut self, audio: &mut Cuecast, now: Duration) -> Vec<ServerEvent> {
        use cuecast_net::Event::{Datagram, Joined, Left, Message, Refused};

        let (mut events, host) = (Vec::new(), audio.player());
        self.socket.set_max_clients(audio.max_remote_clients());
        self.socket.receive(self.clock.advance(now));
        while let Some(event) = self.socket.poll_event() {
            match event {
                // Nobody may pass for the host's own player.
                Joined(player) | Message(player, _) | Left(player) if Some(player) == host => {
                    self.socket.disconnect(player, Farewell::Replaced)
                }
                Joined(player) => {
                    self.newcomers.push(player);
                    events.push(ServerEvent::Joined(player));
                }
                Datagram(player, bytes) => audio.handle_datagram(now, Peer::Player(player), &bytes),
                Message(player, bytes) => events.push(ServerEvent::Message(player, bytes)),
                Left(player) => {
                    if self.keeps_players {
                        audio.disconnect_player(player);
                    } else {
                        audio.remove_player(player);
                    }
                    self.newcomers.retain(|&newcomer| newcomer != player);
                    events.push(ServerEvent::Left(player));
                }
                Refused(address, refusal) => events.push(ServerEvent::Refused(address, refusal)),
            }
        }
        self.newcomers.retain(|&player| {
            let differs = audio.bank_differs(player);
            events.extend((differs == Some(true)).then_some(ServerEvent::BankDiffers(player)));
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

impl fmt::Debug for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Server({})", self.local_addr())
    }
}
