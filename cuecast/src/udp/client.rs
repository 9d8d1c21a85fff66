//! A client's end.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use cuecast_net::UdpClient;

use super::{Counters, Token};
use crate::clock::Clock;
use crate::error::Cause;
use crate::{Cuecast, Error, Outcome, Peer, PlayerId, Status};

/// Something that happened at a [`Client`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The server has let it in, for the first time or again.
    Connected,
    /// The server's game has [sent](super::Server::send) this.
    Message(Vec<u8>),
    /// The connection has ended, and the server's sounds fade. [`Cuecast::status`] says why.
    Disconnected,
}

/// The socket of a client. Dropping it tells the server.
///
/// It joins again by itself when the server restarts or its own address changes.
/// [`Cuecast::status`] says how it stands.
pub struct Client {
    socket: UdpClient,
    clock: Clock,
    /// `None` until the first update, since the machine may come from another connection.
    was_connected: Option<bool>,
}

impl Client {
    /// Starts to join a server that has no key, as a machine's player. It does not wait, and fails
    /// only if the machine is no client or no socket can be opened.
    pub fn connect(server: SocketAddr, audio: &Cuecast) -> Result<Self, Error> {
        Ok(Self::new(UdpClient::connect(server, player_of(audio)?, Duration::ZERO)?))
    }

    /// Starts to join a server that has a key. It also fails unless the machine was made for the
    /// token's [`player`](Token::player).
    pub fn connect_with_token(
        server: SocketAddr,
        audio: &Cuecast,
        token: &Token,
    ) -> Result<Self, Error> {
        let client = player_of(audio)?;
        if let Some(token) = token.player().filter(|&holder| holder != client) {
            return Err(Error::new(Cause::WrongPlayer { token, client }));
        }
        Ok(Self::new(UdpClient::connect_with_token(server, token, Duration::ZERO)?))
    }

    fn new(socket: UdpClient) -> Self {
        Self { socket, clock: Clock::default(), was_connected: None }
    }

    /// What it has carried and dropped.
    pub fn counters(&self) -> Counters {
        self.socket.counters()
    }

    /// Queues one of the game's own messages, as [`Server::send`](super::Server::send) does.
    pub fn send(&mut self, message: &[u8]) -> Outcome {
        self.socket.send_message(message).into()
    }

    /// Receives, updates `audio` and sends. Gives what has happened, in order.
    pub fn update(&mut self, audio: &mut Cuecast, now: Duration) -> Vec<ClientEvent> {
        self.socket.receive(self.clock.advance(now));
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
        let has_changed = was_connected.unwrap_or(false) != is_connected;
        let mut events =
            Vec::from_iter((has_changed && is_connected).then_some(ClientEvent::Connected));
        events.extend(std::iter::from_fn(|| self.socket.poll_message()).map(ClientEvent::Message));
        events.extend((has_changed && !is_connected).then_some(ClientEvent::Disconnected));
        events
    }
}

fn player_of(audio: &Cuecast) -> Result<PlayerId, Error> {
    audio.player().filter(|_| !audio.serves()).ok_or_else(|| Error::new(Cause::NotAClient))
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Client({:?})", self.socket.status())
    }
}
