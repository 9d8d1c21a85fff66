//! The socket, the clock and the loop.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use cuecast::udp::{self, Event};
use cuecast::{Bank, Cuecast, Error, Setup};

use crate::Totals;

/// Twice the rate at which the server sends, so a request waits at most half an interval to be read.
const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// With nobody connected, a longer sleep delays only the first handshake and the request to stop.
const EMPTY_TICK: Duration = Duration::from_millis(50);

/// Where a relay listens, and for how many.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Its UDP address. With port 0 the system picks a free port.
    pub listen: SocketAddr,
    /// From 1 to 1,024. One more is told that the server is full.
    pub max_clients: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::LOCALHOST, 7447).into(), max_clients: 64 }
    }
}

/// A server that is listening, and answers once it is [`run`](Self::run).
pub struct Relay {
    audio: Cuecast,
    socket: udp::Server,
    clients: usize,
    joins: u64,
}

impl Relay {
    /// Opens the socket, and logs a warning if other machines can reach it.
    pub fn bind(bank: &Bank, options: Options) -> Result<Self, Error> {
        let socket = udp::Server::bind(options.listen, options.max_clients)?;
        let address = socket.local_addr();
        if !address.ip().to_canonical().is_loopback() {
            tracing::warn!(
                "clients are not authenticated: anybody who can reach {address} can join as any \
                 player and listen anywhere"
            );
        }
        let audio = Setup::new(bank).trust_clients(true).dedicated();
        Ok(Self { audio, socket, clients: 0, joins: 0 })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.local_addr()
    }

    /// Serves on this thread until `stop` is set, then tells the clients and closes the port.
    pub fn run(mut self, stop: &AtomicBool) -> Totals {
        let (clock, mut due) = (Instant::now(), Duration::ZERO);
        loop {
            // Read first, so that the last tick takes in all that came before the request to stop.
            let is_last = stop.load(Ordering::Relaxed);
            self.tick(clock.elapsed());
            if is_last {
                return Totals::new(self.joins, self.audio.counters(), self.socket.counters());
            }
            // Ticks that a stall has cost are skipped, since one update catches up with any gap.
            let now = clock.elapsed();
            due = now.max(due + if self.clients == 0 { EMPTY_TICK } else { TICK });
            thread::sleep(due - now);
        }
    }

    fn tick(&mut self, now: Duration) {
        for event in self.socket.update(&mut self.audio, now) {
            match event {
                Event::Joined(player) => {
                    self.clients += 1;
                    self.joins += 1;
                    tracing::info!(clients = self.clients, "player {player} joined");
                }
                Event::Left(player) => {
                    self.clients -= 1;
                    tracing::info!(clients = self.clients, "player {player} left");
                }
                _ => {}
            }
        }
    }
}
