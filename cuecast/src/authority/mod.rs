//! For a game server that leaves the audio to a separate `cuecast serve` process.
//!
//! An [`Authority`] has the methods that the game would call on a server of its own, and sends
//! them over an encrypted connection. Servers in other languages speak the same protocol, which is
//! in the manual.
//!
//! **Each attachment starts from an empty world**, whether it is the first, or follows a lost
//! connection or a restart of either process. So describe the players, emitters and loops at every
//! [`Event::Attached`], and nothing is ever stuck or doubled. Calls made while it is not attached
//! are dropped.

mod commands;

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

pub use cuecast_net::authority::Fault;
use cuecast_net::authority::{Dialed, Dialer, messages};
use cuecast_shared::More;

use crate::clock::Clock;
use crate::udp::Token;
use crate::{Bank, Error, PlayerId, Playing, Reason};

/// Something that an [`Authority`] has learnt.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The server is listening to this authority, and knows nothing of the game. Describe it now.
    #[non_exhaustive]
    Attached {
        /// Who is connected to it.
        players: Vec<PlayerId>,
    },
    /// The connection was lost, or could not be made. It is tried again every second, unless
    /// another authority has taken this one's place. The same fault is not reported twice running.
    Detached(Fault),
    /// A player has connected.
    Joined(PlayerId),
    /// A player has gone, perhaps to come back. What was said of them holds until
    /// [`Authority::remove_player`].
    Left(PlayerId),
    /// A player's bank has other names or rules than the server's.
    BankDiffers(PlayerId),
    /// A call did nothing. As on a server of the game's own, that can be safe to ignore.
    #[non_exhaustive]
    Refused {
        /// Its cue, if it had one.
        cue: Option<String>,
        /// Why, unless it was malformed, named no level of the server's, or has a reason that is
        /// newer than this library.
        reason: Option<Reason>,
        /// What was refused and why, for a log.
        message: String,
    },
    /// The answer to [`Authority::ask_playing`].
    #[non_exhaustive]
    Playing {
        /// The number that it was asked under.
        question: u64,
        /// The answer, which is `None` if there is no such play.
        playing: Option<Playing>,
    },
}

/// A game server's connection to `cuecast serve`.
///
/// Call [`update`](Self::update) once a tick. What the game has said since the last one is sent
/// then, and takes effect together. Nothing blocks.
pub struct Authority {
    bank: Bank,
    dialer: Dialer,
    clock: Clock,
    fault: Option<Fault>,
}

impl Authority {
    /// Starts to attach to a server's authority port. It does not wait, and fails only if the
    /// token is a player's. The bank is for the cues' names, so [`Bank::load_for_server`] will do.
    pub fn connect(server: SocketAddr, token: &Token, bank: &Bank) -> Result<Self, Error> {
        Ok(Self {
            bank: bank.clone(),
            dialer: Dialer::new(server, token)?,
            clock: Clock::default(),
            fault: None,
        })
    }

    /// Whether calls reach the server.
    pub fn is_attached(&self) -> bool {
        self.dialer.is_attached()
    }

    /// The bytes that wait because the server is not keeping up. Past 16 MiB the connection is
    /// dropped and made afresh, so a game may want to leave out moves while this is high.
    pub fn unsent_bytes(&self) -> usize {
        self.dialer.unsent_bytes()
    }

    /// Sends, receives and reconnects. `now` is any monotonic clock. After 10 s without an update,
    /// the server takes the authority for lost.
    pub fn update(&mut self, now: Duration) -> Vec<Event> {
        let news = self.dialer.update(self.clock.advance(now));
        news.into_iter().filter_map(|news| self.translate(news)).collect()
    }

    fn translate(&mut self, news: Dialed) -> Option<Event> {
        let event = match news {
            Dialed::Event(event) => event,
            Dialed::Failed(fault) => {
                let is_new = self.fault.replace(fault.clone()).as_ref() != Some(&fault);
                return is_new.then_some(Event::Detached(fault));
            }
        };
        self.fault = None;
        Some(match event {
            messages::Event::Attached { players } => Event::Attached { players },
            messages::Event::Joined { player } => Event::Joined(player),
            messages::Event::Left { player } => Event::Left(player),
            messages::Event::BankDiffers { player } => Event::BankDiffers(player),
            messages::Event::Refused { cue, reason, message, .. } => {
                Event::Refused { cue, reason: serde_json::from_value(reason.into()).ok(), message }
            }
            messages::Event::Playing { question, position_s, length_s, pitch, is_paused } => {
                let playing = position_s.map(|position_s| Playing {
                    position_s,
                    length_s: length_s.unwrap_or(f64::INFINITY),
                    pitch: pitch.unwrap_or(1.0),
                    is_paused: is_paused.unwrap_or(false),
                    more: More,
                });
                Event::Playing { question, playing }
            }
            messages::Event::Closing { .. } => return None,
        })
    }
}

impl fmt::Debug for Authority {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Authority");
        fields.field("is_attached", &self.is_attached()).finish_non_exhaustive()
    }
}
