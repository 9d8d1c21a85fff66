//! The game server's end.

use std::net::SocketAddr;
use std::time::Duration;

use super::Fault;
use super::channel::Channel;
use super::greeting::{self, Keys};
use super::limits::GREETING_TIMEOUT;
use super::messages::{Command, Event};
use super::stream::Stream;
use crate::limits::RETRY;
use crate::{Error, Token};

/// Something that happened at a [`Dialer`].
#[derive(Debug, PartialEq)]
pub enum Dialed {
    /// The server said this.
    Event(Event),
    /// The connection ended, or an attempt to make one failed.
    Failed(Fault),
}

enum State {
    Resting {
        until: Duration,
    },
    /// It has keys once it has answered the challenge.
    Greeting {
        stream: Stream,
        keys: Option<Keys>,
        since: Duration,
    },
    /// Commands wait for the `attached` event, so that the game starts from its own beginning.
    Open {
        channel: Box<Channel>,
        is_attached: bool,
    },
}

/// Attaches to a [`Listener`](super::Listener), and again whenever the connection is lost, unless
/// another authority has taken its place.
pub struct Dialer {
    server: SocketAddr,
    token: Token,
    state: State,
}

impl Dialer {
    /// It connects at its first update.
    pub fn new(server: SocketAddr, token: &Token) -> Result<Self, Error> {
        if token.player().is_some() {
            return Err(Error::NotTheAuthoritysToken);
        }
        Ok(Self { server, token: token.clone(), state: State::Resting { until: Duration::ZERO } })
    }

    /// Whether commands reach the server.
    pub fn is_attached(&self) -> bool {
        matches!(self.state, State::Open { is_attached: true, .. })
    }

    /// The bytes that wait for the server to read them.
    pub fn unsent_bytes(&self) -> usize {
        if let State::Open { channel, .. } = &self.state { channel.unsent_bytes() } else { 0 }
    }

    /// Queues a command for the next update, or drops it if not attached.
    pub fn send(&mut self, command: &Command) {
        if let State::Open { channel, is_attached: true } = &mut self.state {
            channel.queue(command);
        }
    }

    /// Sends, receives and reconnects. It never blocks.
    pub fn update(&mut self, now: Duration) -> Vec<Dialed> {
        let mut news = Vec::new();
        let state = std::mem::replace(&mut self.state, State::Resting { until: now });
        self.state = self.advance(state, now, &mut news).unwrap_or_else(|fault| {
            // Two authorities that each came back would take turns for ever.
            let until = if fault == Fault::Replaced { Duration::MAX } else { now + RETRY };
            news.push(Dialed::Failed(fault));
            State::Resting { until }
        });
        news
    }

    fn advance(&self, state: State, now: Duration, news: &mut Vec<Dialed>) -> Result<State, Fault> {
        Ok(match state {
            State::Resting { until } if now < until => state,
            State::Resting { .. } => {
                State::Greeting { stream: Stream::dial(self.server)?, keys: None, since: now }
            }
            State::Greeting { mut stream, keys, since } => match (stream.read_line()?, keys) {
                (None, _) if now.saturating_sub(since) > GREETING_TIMEOUT => {
                    return Err(Fault::TimedOut);
                }
                (None, keys) => {
                    stream.flush()?;
                    State::Greeting { stream, keys, since }
                }
                (Some(challenge), None) => {
                    let (answer, keys) = greeting::answer(&challenge, &self.token)?;
                    stream.write_line(&answer)?;
                    State::Greeting { stream, keys: Some(keys), since }
                }
                (Some(verdict), Some(keys)) => {
                    greeting::read_verdict(&verdict)?;
                    let channel = Box::new(Channel::new(stream, keys.commands, keys.events, now));
                    State::Open { channel, is_attached: false }
                }
            },
            State::Open { mut channel, mut is_attached } => {
                let mut closing = Ok(());
                // Reading comes first, since a write to a closed connection would hide why it closed.
                let received = channel.receive(now, |line| match serde_json::from_slice(line) {
                    Ok(Event::Closing { reason }) => closing = Err(Fault::from(reason)),
                    Ok(event) => {
                        is_attached |= matches!(event, Event::Attached { .. });
                        news.push(Dialed::Event(event));
                    }
                    // An event that a newer server has added.
                    Err(_) => {}
                });
                closing.and(received)?;
                channel.flush(now)?;
                State::Open { channel, is_attached }
            }
        })
    }
}
