//! Datagrams in and out, and what a server can do for or to one client.

use std::time::Duration;

use cuecast_server::Server;

use super::{Cuecast, Seat};
use crate::{Outcome, PlayerId, Query, Reason, Status, Traffic};

/// The other end of a datagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Peer {
    /// A client's server.
    Server,
    /// One of a server's clients.
    Player(PlayerId),
}

impl Cuecast {
    /// Takes the next datagram to send. Drain these after each update, and after any calls.
    ///
    /// Any transport will do that delivers a datagram whole or not at all. It may lose, repeat and
    /// reorder them, so do not put them on a reliable channel if you have another.
    pub fn poll_datagram(&mut self) -> Option<(Peer, Vec<u8>)> {
        let (to, bytes) = match (&mut self.server, &mut self.seat) {
            (Some(server), _) => {
                server.poll_datagram().map(|(to, bytes)| (Peer::Player(to), bytes))
            }
            (None, Some(seat)) => Some((Peer::Server, seat.client.poll_datagram(&self.context)?)),
            (None, None) => None,
        }?;
        self.context.trace.counters.bytes_sent += bytes.len() as u64;
        Some((to, bytes))
    }

    /// Takes in a datagram. Hand these over before each update.
    ///
    /// `arrived` is on the clock that [`update`](Self::update) is given. The frame's time will do,
    /// and the true time of arrival keeps music on different clients closer in step. The transport
    /// must vouch for `from`: a player is connected by their first datagram. Nothing in `bytes` is
    /// trusted, and junk is dropped and counted.
    pub fn handle_datagram(&mut self, arrived: Duration, from: Peer, bytes: &[u8]) {
        let (arrival_s, me) = (self.clock.read(arrived).as_secs_f64(), self.player());
        self.context.trace.counters.bytes_received += bytes.len() as u64;
        match (from, &mut self.server, &mut self.seat) {
            (Peer::Player(player), Some(server), _) if Some(player) != me => {
                server.handle_datagram(&mut self.context, arrival_s, player, bytes);
            }
            (Peer::Server, None, Some(seat)) => {
                seat.client.handle_datagram(&mut self.context, arrival_s, bytes)
            }
            _ => self.context.trace.counters.junk_datagrams += 1,
        }
    }

    /// How a client stands with its server. A server is always connected.
    pub fn status(&self) -> Status {
        self.remote_seat().map_or(Status::Connected, |seat| seat.client.status())
    }

    /// Tells a client that its transport has lost the server. The server's sounds fade at once,
    /// where they would otherwise after 5 s of silence, and the client is ready to join again.
    pub fn disconnect(&mut self) {
        if let (None, Some(seat)) = (&self.server, &mut self.seat) {
            seat.client.disconnect(&mut self.context);
        }
        self.flush();
    }

    /// The players who are connected to this server, in order, a host's own included.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> + use<> {
        self.server.iter().flat_map(Server::players).collect::<Vec<_>>().into_iter()
    }

    /// Whether a connected player's bank has other names or rules than this server's.
    pub fn bank_differs(&self, player: PlayerId) -> Option<bool> {
        self.server.as_ref()?.bank_differs(player)
    }

    /// Tells a server that its transport has lost a player who may come back. Unlike
    /// [`remove_player`](Self::remove_player), it keeps their listeners, team and emitters.
    pub fn disconnect_player(&mut self, player: PlayerId) {
        let is_remote = self.player() != Some(player);
        if let Some(server) = self.server.as_mut().filter(|_| is_remote) {
            server.disconnect(&mut self.context, player);
        }
    }

    /// The round trip to a connected peer.
    pub fn round_trip(&self, peer: Peer) -> Option<Duration> {
        let rtt_s = match peer {
            Peer::Server => self.remote_seat()?.client.rtt_s(),
            Peer::Player(player) => self.server.as_ref()?.rtt_s(player),
        };
        rtt_s.map(Duration::from_secs_f64)
    }

    /// What this server has sent on a player's present connection.
    pub fn traffic(&self, player: PlayerId) -> Option<Traffic> {
        self.server.as_ref()?.traffic(player)
    }

    /// The names of the server's cues that this client's bank lacks, and so skips.
    pub fn missing_cues(&self) -> impl Iterator<Item = &str> {
        self.remote_seat().into_iter().flat_map(|seat| seat.client.missing_cues())
    }

    /// Plays the server's sounds this long after the server did, to match the game's own
    /// interpolation. With `None`, the default, the delay is the least that the link keeps steady:
    /// its slower trips plus two send intervals. Up to 2 s.
    pub fn set_delay(&mut self, delay: Option<Duration>) {
        let delay_s = delay.map(|delay| delay.as_secs_f64().min(2.0));
        self.seat.iter_mut().for_each(|seat| seat.client.set_delay(delay_s));
    }

    /// Gives one player another byte budget than [`Setup`](crate::Setup) did, until they are removed.
    pub fn set_budget(&mut self, player: PlayerId, bytes_per_second: u32) -> Outcome {
        self.server.iter_mut().for_each(|server| server.set_budget(player, bytes_per_second));
        Outcome::Accepted
    }

    /// Gives the server's game the last word on each owner-triggered play or change that has
    /// passed every other check: `false` refuses it.
    pub fn set_veto(&mut self, allow: impl FnMut(&Query<'_>) -> bool + Send + Sync + 'static) {
        if let Some(server) = &mut self.server {
            server.set_veto(Some(Box::new(allow)));
        }
    }

    /// Undoes [`set_veto`](Self::set_veto).
    pub fn clear_veto(&mut self) {
        self.server.iter_mut().for_each(|server| server.set_veto(None));
    }

    /// For a kill cam: plays `viewer` what `subject` heard over the last `length`, up to 10 s,
    /// with the live world turned down. Without [`Setup::replays`](crate::Setup::replays), it is
    /// refused as past a limit.
    pub fn start_replay(
        &mut self,
        viewer: PlayerId,
        subject: PlayerId,
        length: Duration,
    ) -> Outcome {
        let (now_s, length_s) = (self.context.now_s, length.as_secs_f64());
        let server = self.server.as_mut().ok_or(Reason::WrongRole);
        let result =
            server.and_then(|server| server.start_replay(now_s, viewer, subject, length_s));
        self.conclude(result)
    }

    /// Ends a player's replay early.
    pub fn stop_replay(&mut self, viewer: PlayerId) -> Outcome {
        let now_s = self.context.now_s;
        self.server.iter_mut().for_each(|server| server.stop_replay(now_s, viewer));
        Outcome::Accepted
    }

    fn remote_seat(&self) -> Option<&Seat> {
        self.seat.as_ref().filter(|_| self.server.is_none())
    }
}
