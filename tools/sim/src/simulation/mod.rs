//! A server and its clients on a virtual clock and network, driven from code.

mod machine;
mod network;
mod witness;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use cuecast::command::Command;
use cuecast::trace::Record;
use cuecast::{Bank, Cuecast, Output, Peer, PlayerId, Reason, Setup};
use cuecast_shared::hash;
pub use network::Network;
pub use witness::Heard;

use self::machine::Machine;
use self::network::Pipe;
use self::witness::{Account, Witness};
use crate::speakers::{Speakers, Timed, frames};

/// A player's link, which outlasts any one of their clients.
struct Remote {
    machine: Option<Machine>,
    network: Network,
    up: Pipe,
    down: Pipe,
}

/// What is kept of the machines' output.
#[derive(Default)]
struct Log {
    witness: Witness,
    commands: BTreeMap<PlayerId, Vec<Timed>>,
    records: Option<Vec<(Option<PlayerId>, Record)>>,
}

/// A server and its clients, each a real [`Cuecast`] with a game loop at 60 Hz.
///
/// Times are seconds from the start. Methods that take a player panic if that player has never
/// joined, and any panics at a number that makes no sense, since that is a mistake in the test.
pub struct Simulation {
    setup: Setup,
    network: Network,
    seed: u64,
    now: Duration,
    /// Frames fall at whole multiples of one over this.
    frame_hz: f64,
    machines: usize,
    server: Machine,
    remotes: BTreeMap<PlayerId, Remote>,
    log: Log,
}

impl Simulation {
    /// A dedicated server. Every machine is built from `setup`, and every link is like `network`.
    pub fn dedicated(setup: Setup, network: Network, seed: u64) -> Self {
        Self::new(setup, network, seed, None)
    }

    /// A listen server, whose own player is already in.
    pub fn host(setup: Setup, network: Network, seed: u64, host: PlayerId) -> Self {
        Self::new(setup, network, seed, Some(host))
    }

    fn new(setup: Setup, network: Network, seed: u64, host: Option<PlayerId>) -> Self {
        let setup = setup.output(Output::Commands).trace(true).session_seed(seed);
        let server = Machine::new(0, serve(&setup, host));
        let (now, remotes, log) = (Duration::ZERO, BTreeMap::new(), Log::default());
        Self { setup, network, seed, now, frame_hz: 60.0, machines: 1, server, remotes, log }
    }

    /// Starts a client for a player, in place of any that they had. It knows no emitters yet.
    pub fn join(&mut self, player: PlayerId) {
        self.start_client(player, self.setup.clone());
    }

    /// As [`join`](Self::join), for a client with a bank of its own.
    pub fn join_with(&mut self, player: PlayerId, bank: &Bank) {
        self.start_client(player, self.setup.clone().bank(bank));
    }

    /// Closes a player's client, and tells every other machine that they have gone.
    pub fn leave(&mut self, player: PlayerId) {
        self.client(player).disconnect();
        self.gather();
        self.remote(player).machine = None;
        self.everywhere(|audio| audio.remove_player(player));
    }

    /// Replaces the server with a new one that knows nothing. The clients are not told.
    pub fn restart_server(&mut self) {
        self.gather();
        self.server = Machine::new(self.machines, serve(&self.setup, self.server.audio.player()));
        self.machines += 1;
    }

    /// The server's machine, as its game would find it now.
    pub fn server(&mut self) -> &mut Cuecast {
        self.update_server();
        &mut self.server.audio
    }

    /// A player's machine, as their game would find it now. A host's is the server's.
    pub fn client(&mut self, player: PlayerId) -> &mut Cuecast {
        if self.is_host(player) {
            return self.server();
        }
        self.update_client(player);
        &mut self.machine(player).audio
    }

    /// Runs the same game code on every machine, and discards what it returns.
    pub fn everywhere<T>(&mut self, mut act: impl FnMut(&mut Cuecast) -> T) {
        act(self.server());
        for player in self.present() {
            act(self.client(player));
        }
    }

    /// Changes one player's link, from the next datagram on.
    pub fn set_network(&mut self, player: PlayerId, network: Network) {
        self.remote(player).network = network;
    }

    /// Makes a player's clock run fast by this many parts in a million, or slow if it is negative.
    pub fn set_drift_ppm(&mut self, player: PlayerId, ppm: f64) {
        let now = self.now;
        self.machine(player).clock.set_drift(now, ppm / 1e6);
    }

    /// Changes how often every game loop runs.
    pub fn set_frame_hz(&mut self, frame_hz: f64) {
        assert!(frame_hz > 0.0 && frame_hz <= 1e4, "a game loop cannot run at {frame_hz} Hz");
        self.frame_hz = frame_hz;
    }

    /// Halts a player's game loop for a while. Their sound goes on, and their datagrams queue.
    pub fn stall(&mut self, player: PlayerId, seconds: f64) {
        let until = self.now + duration(seconds);
        let machine = self.machine(player);
        machine.stalled_until = machine.stalled_until.max(until);
    }

    /// The time.
    pub fn now_s(&self) -> f64 {
        self.now.as_secs_f64()
    }

    /// Lets some time pass.
    pub fn run_for(&mut self, seconds: f64) {
        assert!(seconds >= 0.0 && seconds.is_finite(), "{seconds} is no length of time");
        self.run_until(self.now + duration(seconds));
    }

    /// Every sound that a player's client has started, in the order that it decided to.
    pub fn heard(&mut self, player: PlayerId) -> Vec<Heard> {
        self.account(player).map(|account| account.heard.clone()).unwrap_or_default()
    }

    /// How many sounds were kept from a player, by the server or their own client, for each reason.
    pub fn missed(&mut self, player: PlayerId) -> BTreeMap<Reason, u64> {
        self.account(player).map(|account| account.missed.clone()).unwrap_or_default()
    }

    /// The payload that the server has offered a player's link, before any loss. A host's is 0.
    pub fn bytes_down(&self, player: PlayerId) -> u64 {
        self.link(player).map_or(0, |remote| remote.down.bytes)
    }

    /// The payload that a player has offered their link, before any loss. A host's is 0.
    pub fn bytes_up(&self, player: PlayerId) -> u64 {
        self.link(player).map_or(0, |remote| remote.up.bytes)
    }

    /// Every command that a player's mixer has been given, with its time on that player's clock.
    pub fn commands(&mut self, player: PlayerId) -> Vec<(f64, Command)> {
        self.link(player);
        self.gather();
        self.log.commands.get(&player).cloned().unwrap_or_default()
    }

    /// Renders what has come out of a player's speakers since the start, as `[left, right]` frames.
    pub fn samples(&mut self, player: PlayerId) -> Vec<[f32; 2]> {
        let (mut speakers, mut samples, end) =
            (Speakers::new(0.0), Vec::new(), frames(self.now_s()));
        speakers.play(self.commands(player), &mut samples);
        speakers.render_to(end, &mut samples);
        samples.as_chunks().0.to_vec()
    }

    /// Starts keeping every machine's trace records, for [`take_trace`](Self::take_trace).
    pub fn keep_trace(&mut self) {
        self.log.records.get_or_insert_default();
    }

    /// The records kept since this was last called, each with the player at its machine. A
    /// dedicated server's have none.
    pub fn take_trace(&mut self) -> Vec<(Option<PlayerId>, Record)> {
        self.gather();
        self.log.records.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(crate) fn next_frame(&self) -> Duration {
        let frame = |number: f64| duration(number / self.frame_hz);
        let number = (self.now_s() * self.frame_hz).round();
        if frame(number) > self.now { frame(number) } else { frame(number + 1.0) }
    }

    pub(crate) fn run_until(&mut self, until: Duration) {
        while self.now < until {
            let frame = self.next_frame();
            // Calls made since the last frame go out now, as they would at the end of that frame.
            self.gather();
            self.now = frame.min(until);
            if frame <= until {
                self.update_server();
                self.present().into_iter().for_each(|player| self.update_client(player));
            }
        }
    }

    /// A machine as it was at its last frame, to be told facts ahead of the next.
    pub(crate) fn between_frames(&mut self, player: Option<PlayerId>) -> Option<&mut Cuecast> {
        match player.filter(|&player| !self.is_host(player)) {
            Some(player) => Some(&mut self.remotes.get_mut(&player)?.machine.as_mut()?.audio),
            None => Some(&mut self.server.audio),
        }
    }

    /// Whether a player's game code, or with `None` the server's, can run now.
    pub(crate) fn is_running(&self, player: Option<PlayerId>) -> bool {
        let machine = match player.filter(|&player| !self.is_host(player)) {
            Some(player) => self.remotes.get(&player).and_then(|remote| remote.machine.as_ref()),
            None => Some(&self.server),
        };
        machine.is_some_and(|machine| self.now >= machine.stalled_until)
    }

    pub(crate) fn has_joined(&self, player: PlayerId) -> bool {
        self.remotes.contains_key(&player) || self.is_host(player)
    }

    pub(crate) fn take_commands(&mut self, player: PlayerId) -> Vec<Timed> {
        self.gather();
        self.log.commands.remove(&player).unwrap_or_default()
    }

    fn start_client(&mut self, player: PlayerId, setup: Setup) {
        assert!(!self.is_host(player), "player {player} is the host, and is already in");
        self.gather();
        let audio =
            setup.session_seed(hash::combine(self.seed, self.machines as u64)).client(player);
        let pipe = |direction: u64| {
            Pipe::new(hash::combine(hash::combine(self.seed, player.0), direction))
        };
        let remote = Remote { machine: None, network: self.network, up: pipe(0), down: pipe(1) };
        let remote = self.remotes.entry(player).or_insert(remote);
        remote.machine = Some(Machine::new(self.machines, audio));
        self.machines += 1;
        // The new process has a new socket.
        while remote.down.receive(Duration::MAX).is_some() {}
    }

    fn is_host(&self, player: PlayerId) -> bool {
        self.server.audio.player() == Some(player)
    }

    fn present(&self) -> Vec<PlayerId> {
        self.remotes
            .iter()
            .filter(|(_, remote)| remote.machine.is_some())
            .map(|(&player, _)| player)
            .collect()
    }

    /// `None` for the host.
    fn link(&self, player: PlayerId) -> Option<&Remote> {
        assert!(self.has_joined(player), "player {player} has never joined");
        self.remotes.get(&player)
    }

    fn account(&mut self, player: PlayerId) -> Option<&Account> {
        self.link(player);
        self.gather();
        self.log.witness.accounts.get(&player)
    }

    fn remote(&mut self, player: PlayerId) -> &mut Remote {
        self.remotes.get_mut(&player).unwrap_or_else(|| panic!("player {player} has no link"))
    }

    fn machine(&mut self, player: PlayerId) -> &mut Machine {
        if self.is_host(player) {
            return &mut self.server;
        }
        self.remote(player).machine.as_mut().unwrap_or_else(|| panic!("player {player} has left"))
    }

    fn update_server(&mut self) {
        let Self { server, remotes, now, log, .. } = self;
        if !server.needs_update(*now) {
            return;
        }
        for (&player, remote) in remotes.iter_mut() {
            while let Some((arrived, datagram)) = remote.up.receive(*now) {
                // The transport of a player who has left delivers nothing more.
                if remote.machine.is_some() {
                    server.audio.handle_datagram(
                        server.arrival(arrived),
                        Peer::Player(player),
                        &datagram,
                    );
                }
            }
        }
        server.update(*now);
        log.read(server, *now);
        while let Some((Peer::Player(player), datagram)) = server.audio.poll_datagram() {
            if let Some(remote) = remotes.get_mut(&player) {
                remote.down.send(*now, remote.network, datagram);
            }
        }
    }

    fn update_client(&mut self, player: PlayerId) {
        let now = self.now;
        let Remote { machine, down, .. } = self.remote(player);
        let Some(machine) = machine.as_mut().filter(|machine| machine.needs_update(now)) else {
            return;
        };
        while let Some((arrived, datagram)) = down.receive(now) {
            machine.audio.handle_datagram(machine.arrival(arrived), Peer::Server, &datagram);
        }
        machine.update(now);
    }

    /// Collects what every machine has produced, and sends what the clients have to.
    fn gather(&mut self) {
        self.log.read(&mut self.server, self.now);
        for Remote { machine, network, up, .. } in self.remotes.values_mut() {
            let Some(machine) = machine else { continue };
            self.log.read(machine, self.now);
            while machine.updated_at == Some(self.now)
                && let Some((_, datagram)) = machine.audio.poll_datagram()
            {
                up.send(self.now, *network, datagram);
            }
        }
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Simulation(seed {} at {:?})", self.seed, self.now)
    }
}

impl Log {
    fn read(&mut self, machine: &mut Machine, now: Duration) {
        let player = machine.audio.player();
        while let Some(mut record) = machine.audio.poll_trace() {
            record.retime(|time_s| machine.clock.true_s(time_s));
            self.witness.observe(machine.number, player, &record);
            if let Some(records) = &mut self.records {
                records.push((player, record));
            }
        }
        while let Some((player, command)) = player.zip(machine.audio.poll_command()) {
            self.commands
                .entry(player)
                .or_default()
                .push((machine.clock.read(now).as_secs_f64(), command));
        }
    }
}

fn serve(setup: &Setup, host: Option<PlayerId>) -> Cuecast {
    match host {
        Some(host) => setup.clone().host(host),
        None => setup.clone().dedicated(),
    }
}

/// To the microsecond, so that times which are equal on paper are equal here.
pub(crate) fn duration(seconds: f64) -> Duration {
    Duration::from_micros((seconds * 1e6).round() as u64)
}
