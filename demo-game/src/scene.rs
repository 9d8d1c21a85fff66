//! Runs the script on three machines, joined by real sockets on loopback.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};
use std::{iter, thread};

use cuecast::trace::Record;
use cuecast::{Bank, Output, Renderer, Setup, Status, udp};

use crate::Error;
use crate::audio::Sounds;
use crate::machine::Machine;
use crate::script::{BEATS, Beat, LENGTH_S, Player, TICK_HZ, seconds, tick_at};
use crate::synth::SAMPLE_RATE;

/// Recordings are in stereo.
pub const CHANNELS: usize = 2;

const SAMPLES_PER_TICK: usize = (SAMPLE_RATE / TICK_HZ) as usize * CHANNELS;
/// How long loopback may take to carry a handshake, or any one datagram.
const PATIENCE: Duration = Duration::from_secs(10);

/// How to stage the scene.
#[derive(Clone, Copy, Debug)]
pub struct Staging {
    /// The player who is heard through the speakers. The others are recorded.
    pub on_speakers: Option<Player>,
    /// Whether to use headphone 3D in place of panning.
    pub headphones: bool,
    /// Whether to keep to the clock, as speakers need. If not, it runs as fast as it can.
    pub real_time: bool,
}

/// What one player's machine made of the scene.
#[derive(Debug)]
pub struct Witness {
    /// Whose machine it was.
    pub player: Player,
    /// Its decisions, timed from the start of the scene.
    pub trace: Vec<Record>,
    /// Interleaved samples from the start of the scene, or none if they went to the speakers.
    pub samples: Vec<f32>,
}

/// Plays the scene, and tells `narrate` of each beat as it comes. The witnesses are in the order
/// of [`Player::ALL`].
pub fn play(staging: Staging, mut narrate: impl FnMut(&Beat)) -> Result<Vec<Witness>, Error> {
    let mut stage = Stage::new(staging)?;
    while !stage.seats.iter().all(|seat| seat.machine.audio.status() == Status::Connected) {
        if stage.now() > PATIENCE {
            return Err(Error::Unreachable);
        }
        stage.advance()?;
    }
    let start = stage.ticks;
    for tick in 0..=tick_at(LENGTH_S) {
        BEATS.iter().filter(|beat| tick_at(beat.at_s) == tick).for_each(&mut narrate);
        stage.seats.iter_mut().for_each(|seat| seat.machine.simulate(tick));
        stage.advance()?;
    }
    Ok(stage.seats.into_iter().map(|seat| seat.into_witness(start)).collect())
}

struct Stage {
    seats: Vec<Seat>,
    real_time: bool,
    began: Instant,
    ticks: u64,
}

impl Stage {
    fn new(staging: Staging) -> Result<Self, Error> {
        let mut bank = Bank::new();
        let sounds = Sounds::declare(&mut bank)?;
        let server = udp::Server::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), 2)?;
        let address = server.local_addr();
        let mut server = Some(server);

        let mut seats = Vec::new();
        for player in Player::ALL {
            let output = if staging.on_speakers == Some(player) {
                Output::Device
            } else {
                Output::Offline { rate_hz: SAMPLE_RATE, channels: CHANNELS }
            };
            let (setup, id) = (Setup::new(&bank).output(output).trace(true), player.id());
            let (mut audio, socket) = match server.take_if(|_| player == Player::Host) {
                Some(server) => (setup.host(id), Socket::Server(server.into())),
                None => {
                    let client = udp::Client::connect(address, id, Duration::ZERO)?;
                    (setup.client(id), Socket::Client(client.into()))
                }
            };
            audio.set_headphones(staging.headphones);
            let renderer = audio.take_renderer();
            let machine = Machine::new(player, audio, sounds);
            seats.push(Seat { player, machine, socket, renderer, samples: Vec::new() });
        }
        let mut stage =
            Self { seats, real_time: staging.real_time, began: Instant::now(), ticks: 0 };
        stage.exchange();
        Ok(stage)
    }

    fn now(&self) -> Duration {
        Duration::from_secs_f64(seconds(self.ticks))
    }

    /// Moves every machine on by one tick.
    fn advance(&mut self) -> Result<(), Error> {
        // An offline renderer has to stay a little behind its machine.
        let recorded = self.ticks.saturating_sub(1) as usize * SAMPLES_PER_TICK;
        self.seats.iter_mut().for_each(|seat| seat.record_up_to(recorded));
        self.ticks += 1;
        if self.real_time {
            thread::sleep(self.now().saturating_sub(self.began.elapsed()));
        }
        self.exchange();

        // Off the clock, a millisecond in the kernel would pass for a long stall of the network.
        let deadline = Instant::now() + PATIENCE;
        while !self.real_time && self.has_datagrams_in_flight() {
            if Instant::now() > deadline {
                return Err(Error::Unreachable);
            }
            thread::yield_now();
            self.exchange();
        }
        Ok(())
    }

    fn exchange(&mut self) {
        let now = self.now();
        for Seat { machine, socket, .. } in &mut self.seats {
            match socket {
                Socket::Server(server) => drop(server.update(&mut machine.audio, now)),
                Socket::Client(client) => client.update(&mut machine.audio, now),
            }
        }
    }

    fn has_datagrams_in_flight(&self) -> bool {
        let counters = self.seats.iter().map(|seat| match &seat.socket {
            Socket::Server(server) => server.counters(),
            Socket::Client(client) => client.counters(),
        });
        let sent: u64 = counters.clone().map(|counters| counters.datagrams_sent).sum();
        sent > counters.map(|counters| counters.datagrams_received).sum()
    }
}

enum Socket {
    Server(Box<udp::Server>),
    Client(Box<udp::Client>),
}

struct Seat {
    player: Player,
    machine: Machine,
    socket: Socket,
    renderer: Option<Renderer>,
    samples: Vec<f32>,
}

impl Seat {
    fn record_up_to(&mut self, length: usize) {
        let Some(renderer) = &mut self.renderer else { return };
        let recorded = self.samples.len();
        self.samples.resize(length, 0.0);
        renderer.render(&mut self.samples[recorded..]);
    }

    /// Leaves out the ticks that were spent connecting.
    fn into_witness(mut self, start: u64) -> Witness {
        let mut trace: Vec<Record> = iter::from_fn(|| self.machine.audio.poll_trace()).collect();
        trace.iter_mut().for_each(|record| record.time_s -= seconds(start));
        self.samples.drain(..self.samples.len().min(start as usize * SAMPLES_PER_TICK));
        Witness { player: self.player, trace, samples: self.samples }
    }
}
