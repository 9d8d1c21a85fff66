//! The sockets, the clock and the loop.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use cuecast::Bank;
use cuecast::udp::{self, ServerEvent};
use cuecast_net::authority::messages;

use crate::authority::AuthorityPort;
use crate::http::Endpoints;
use crate::levels::Levels;
use crate::trace_file::TraceFile;
use crate::world::World;
use crate::{Error, Settings, Totals, keys, logs};

/// With nobody connected, a longer sleep delays only the first handshake and the request to stop.
const EMPTY_TICK: Duration = Duration::from_millis(50);
/// An authority's frame starts a tick as it comes, so that its rhythm is kept, but no sooner than
/// this after the last.
const MIN_TICK: Duration = Duration::from_millis(2);
/// How often the log says that it has left lines out.
const DROPPED_LINES_INTERVAL: Duration = Duration::from_secs(10);

/// A server that is listening, and answers once it is [`run`](Self::run).
pub struct Server {
    world: World,
    authority: Option<AuthorityPort>,
    endpoints: Option<Endpoints>,
    trace: Option<TraceFile>,
    totals: Totals,
    /// Half the time between two sends, so a request waits at most that long to be read.
    tick: Duration,
    /// When the log last said how many lines it had left out, and that count.
    confessed: (Duration, u64),
}

impl Server {
    /// Reads the key, the bank and the levels, and opens every port.
    pub fn bind(settings: &Settings) -> Result<Self, Error> {
        let bank = settings.bank.as_ref().ok_or(
            "no bank is named: give one as an argument, as CUECAST_BANK, or in the config file",
        )?;
        let key = keys::find(settings.key_file.as_deref(), settings.match_id.as_deref())?;
        if key.is_none()
            && let Some(address) = settings.check_keyless()?
        {
            tracing::warn!(
                %address,
                "clients are not authenticated: anybody who can reach this server can join as any \
                 player and listen anywhere"
            );
        }
        if settings.levels.len() > 1 && settings.authority_listen.is_none() {
            return Err("only an authority can pick among several levels: give just one, or \
                        pass `--authority-listen`"
                .into());
        }
        // First, so that a slow start shows as alive and not ready.
        let endpoints = settings.http_listen.map(Endpoints::start).transpose()?;
        let bank = Bank::load_for_server(bank)?;
        let levels = Levels::load(&settings.levels, &bank)?;
        let socket = match &key {
            Some(key) => udp::Server::bind_with_key(settings.listen, key)?,
            None => udp::Server::bind(settings.listen)?,
        };
        let authority = settings.authority_listen.zip(key.as_ref());
        let authority = authority.map(|(address, key)| AuthorityPort::bind(address, key, settings));
        Ok(Self {
            world: World::new(bank, levels, socket, settings),
            authority: authority.transpose()?,
            endpoints,
            // Last, so that a server that cannot start leaves a running one's trace alone.
            trace: settings.trace.as_deref().map(TraceFile::create).transpose()?,
            totals: Totals::default(),
            tick: Duration::from_secs(1) / (2 * settings.send_hz),
            confessed: (Duration::ZERO, 0),
        })
    }

    /// Each port that is open, with whom it is for.
    pub fn addresses(&self) -> impl Iterator<Item = (&'static str, SocketAddr)> {
        let authority = self.authority.as_ref().map(|it| ("authority", it.listener.local_addr()));
        let http = self.endpoints.as_ref().map(|it| ("http", it.address));
        [Some(("players", self.world.socket.local_addr())), authority, http].into_iter().flatten()
    }

    /// Serves on this thread until `stop` is set, then tells the clients and the authority.
    pub fn run(mut self, stop: &AtomicBool) -> Totals {
        let (clock, mut due) = (Instant::now(), Duration::ZERO);
        let (version, cues) = (env!("CARGO_PKG_VERSION"), self.world.bank.names().len());
        tracing::info!(version, cues, address = %self.world.socket.local_addr(), "serving");
        loop {
            // Read first, so that the last tick takes in all that came before the request to stop.
            let (is_last, began) = (stop.load(Ordering::Relaxed), clock.elapsed());
            self.turn(began, is_last);
            let now = clock.elapsed();
            self.publish(now - began);
            if is_last {
                tracing::info!(clients = self.totals.clients, "stopping");
                return self.totals;
            }
            if began >= due {
                // Ticks that a stall has cost are skipped, since one update catches up with any gap.
                due = now.max(due + if self.totals.clients == 0 { EMPTY_TICK } else { self.tick });
            }
            match self.authority.as_mut().filter(|it| it.listener.is_attached()) {
                Some(authority) => {
                    thread::sleep((began + MIN_TICK).min(due).saturating_sub(now));
                    authority.listener.wait(due.saturating_sub(clock.elapsed()));
                }
                None => thread::sleep(due.saturating_sub(now)),
            }
        }
    }

    fn turn(&mut self, now: Duration, is_last: bool) {
        for event in self.world.socket.update(&mut self.world.audio, now) {
            if let (Some(news), Some(authority)) = (self.note(event), &mut self.authority) {
                authority.listener.send(&news);
            }
        }
        // After the update, since a call is stamped with the time of the latest one.
        if let Some(authority) = &mut self.authority {
            authority.update(&mut self.world, now);
        }
        let written = self.trace.as_mut().map_or(Ok(()), |it| it.write(&mut self.world.audio, now));
        let finish = |()| self.trace.take_if(|_| is_last).map_or(Ok(()), TraceFile::finish);
        if let Err(error) = written.and_then(finish) {
            tracing::error!("the trace has stopped: {error}");
            self.world.audio.set_trace(false);
            self.trace = None;
        }
        let (lines, (said_at, said)) = (logs::dropped(), self.confessed);
        if lines > said && (is_last || now - said_at >= DROPPED_LINES_INTERVAL) {
            tracing::warn!(lines = lines - said, "some log lines were left out");
            self.confessed = (now, lines);
        }
    }

    /// Counts and logs what happened at the socket, and gives what an authority is told of it.
    fn note(&mut self, event: ServerEvent) -> Option<messages::Event> {
        let players = &mut self.world.players;
        match event {
            ServerEvent::Joined(player) => {
                players.insert(player);
                self.totals.joins += 1;
                tracing::info!(clients = players.len(), "player {player} joined");
                Some(messages::Event::Joined { player })
            }
            ServerEvent::Left(player) => {
                players.remove(&player);
                tracing::info!(clients = players.len(), "player {player} left");
                Some(messages::Event::Left { player })
            }
            ServerEvent::BankDiffers(player) => {
                self.totals.other_banks += 1;
                tracing::warn!(
                    "player {player}'s bank differs from the server's: the server's rules hold, and \
                     they skip the cues that they lack"
                );
                Some(messages::Event::BankDiffers { player })
            }
            ServerEvent::Refused(address, refusal) => {
                tracing::warn!(%address, "a client was refused: {refusal}");
                None
            }
            _ => None,
        }
    }

    fn publish(&mut self, busy: Duration) {
        let Self { totals, world, .. } = self;
        (totals.ticks, totals.busy) = (totals.ticks + 1, totals.busy + busy);
        (totals.audio, totals.socket) = (world.audio.counters().clone(), world.socket.counters());
        totals.clients = world.players.len();
        totals.authority = self.authority.as_ref().map(|it| it.totals).unwrap_or_default();
        self.endpoints.iter().for_each(|endpoints| endpoints.publish(totals));
    }
}
