//! The audio server's end.

use std::collections::VecDeque;
use std::net::{SocketAddr, TcpListener};
use std::thread;
use std::time::{Duration, SystemTime};

use super::channel::Channel;
use super::limits::{GREETING_TIMEOUT, MAX_GREETINGS, MAX_UNSENT_FOR_REFUSALS};
use super::messages::{Closing, Event};
use super::stream::Stream;
use super::{Fault, greeting};
use crate::{Error, Key};

/// Something that happened at a [`Listener`].
#[derive(Debug, PartialEq, Eq)]
pub enum Heard {
    /// An authority has proved its token. Any earlier one has been reported as lost.
    Attached(SocketAddr),
    /// The authority sent this line.
    Line(Vec<u8>),
    /// The authority has gone.
    Lost(Fault),
    /// Somebody at this address was not let in.
    Refused(SocketAddr, Fault),
}

/// A connection that has yet to prove anything.
struct Stranger {
    stream: Stream,
    address: SocketAddr,
    nonce: String,
    came_at: Duration,
}

/// A TCP port that holds at most one authority, the newest. Dropping it tells that one.
pub struct Listener {
    tcp: TcpListener,
    address: SocketAddr,
    key: Key,
    strangers: VecDeque<Stranger>,
    authority: Option<Channel>,
    heard: Vec<Heard>,
    now: Duration,
}

impl Listener {
    /// Listens on an address. With port 0 the system picks a free one.
    pub fn bind(address: SocketAddr, key: &Key) -> Result<Self, Error> {
        let open = || {
            let tcp = TcpListener::bind(address)?;
            tcp.set_nonblocking(true)?;
            Ok((tcp.local_addr()?, tcp))
        };
        let (address, tcp) = open().map_err(|cause| Error::of_socket(address, cause))?;
        let (key, strangers, now) = (key.clone(), VecDeque::new(), Duration::ZERO);
        Ok(Self { tcp, address, key, strangers, authority: None, heard: Vec::new(), now })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Whether it has an authority.
    pub fn is_attached(&self) -> bool {
        self.authority.is_some()
    }

    /// Reads what has arrived, within the [`limits`](super::limits).
    pub fn receive(&mut self, now: Duration) -> Vec<Heard> {
        self.now = now;
        if let Some(authority) = &mut self.authority {
            let received = authority.receive(now, |line| self.heard.push(Heard::Line(line.into())));
            self.drop_on(received);
        }
        self.greet_strangers();
        self.accept_strangers();
        if matches!(self.heard.last(), Some(Heard::Attached(_))) {
            // The answers to an earlier authority's last lines would go to the new one.
            self.heard.retain(|heard| !matches!(heard, Heard::Line(_)));
        }
        std::mem::take(&mut self.heard)
    }

    /// Queues an event for the authority, and says whether it could.
    pub fn send(&mut self, event: &Event) -> bool {
        let is_refusal = matches!(event, Event::Refused { .. });
        let has_room =
            |it: &&mut Channel| !is_refusal || it.unsent_bytes() < MAX_UNSENT_FOR_REFUSALS;
        self.authority.as_mut().filter(has_room).map(|it| it.queue(event)).is_some()
    }

    /// Sends what is queued, or a heartbeat if one is due.
    pub fn flush(&mut self) {
        if let Some(authority) = &mut self.authority {
            let flushed = authority.flush(self.now);
            self.drop_on(flushed);
        }
    }

    /// Sleeps for about `timeout`, or until the authority sends something.
    pub fn wait(&mut self, timeout: Duration) {
        match &self.authority {
            Some(authority) if !timeout.is_zero() => {
                let waited = authority.stream.wait(timeout);
                self.drop_on(waited.map_err(Fault::from));
            }
            _ => thread::sleep(timeout),
        }
    }

    fn drop_on(&mut self, result: Result<(), Fault>) {
        if let Err(fault) = result {
            self.authority = None;
            self.heard.push(Heard::Lost(fault));
        }
    }

    fn accept_strangers(&mut self) {
        for (tcp, address) in (0..MAX_GREETINGS).map_while(|_| self.tcp.accept().ok()) {
            let (Ok(mut stream), nonce) = (Stream::new(tcp), greeting::nonce()) else { continue };
            if stream.write_line(&greeting::challenge(&nonce)).is_ok() {
                self.strangers.push_back(Stranger { stream, address, nonce, came_at: self.now });
            }
            if self.strangers.len() > MAX_GREETINGS {
                self.strangers.pop_front();
            }
        }
    }

    /// Stops at the first who gets in, so that one call attaches at most one.
    fn greet_strangers(&mut self) {
        for _ in 0..self.strangers.len() {
            let Some(mut stranger) = self.strangers.pop_front() else { break };
            let keys = match stranger.stream.read_line() {
                Ok(Some(line)) => {
                    greeting::check(&line, &stranger.nonce, &self.key, SystemTime::now())
                }
                Ok(None) if self.now.saturating_sub(stranger.came_at) <= GREETING_TIMEOUT => {
                    self.strangers.push_back(stranger);
                    continue;
                }
                // A load balancer's probe connects and leaves, which is nothing to report.
                Ok(None) | Err(Fault::Connection(_)) => continue,
                Err(fault) => Err(fault),
            };
            let Stranger { mut stream, address, .. } = stranger;
            let told = stream.write_line(&greeting::verdict(keys.as_ref().err()));
            match keys.and_then(|keys| told.map(|()| keys)) {
                Ok(keys) => {
                    self.dismiss(Closing::Replaced);
                    self.authority =
                        Some(Channel::new(stream, keys.events, keys.commands, self.now));
                    return self.heard.push(Heard::Attached(address));
                }
                Err(fault) => self.heard.push(Heard::Refused(address, fault)),
            }
        }
    }

    fn dismiss(&mut self, reason: Closing) {
        if let Some(mut authority) = self.authority.take() {
            authority.queue(&Event::Closing { reason });
            authority.flush(self.now).ok();
            // Closing with bytes unread resets the connection, which may lose the last words.
            authority.receive(self.now, |_| {}).ok();
            self.heard.push(Heard::Lost(reason.into()));
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.dismiss(Closing::ShutDown);
    }
}
