//! The demo's arguments, and what each mode puts together.

use std::cell::Cell;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand, value_parser};
use cuecast::{Output, Watcher};
use cuecast_demo_game::cues::Sounds;
use cuecast_demo_game::game::{Event, Player, Round, TICK_HZ};
use cuecast_demo_game::net::{Clock, Conditions, Machine, Pilot, Session, TICK};
use cuecast_demo_game::recorder::{self, Recorder};
use cuecast_demo_game::{Error, interrupt, say, window};

const DEFAULT_ADDRESS: &str = "127.0.0.1:7450";
const DEFAULT_FOLDER: &str = "demo-out";
const DEFAULT_SECONDS: u32 = 45;

/// A top-down arena shooter that shows who hears what.
///
/// With no mode, you play with bots on a server inside this process. With no display either, it
/// records a bot match.
#[derive(Parser)]
#[command(name = "demo", bin_name = "scripts/demo")]
struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// How many bots play, of 12 players at most [default: 5, or 6 with no human here]
    #[arg(long, global = true, value_parser = value_parser!(u32).range(..12))]
    bots: Option<u32>,
    /// Milliseconds to add to every round trip
    #[arg(long, global = true, value_name = "MS", default_value_t = 0)]
    #[arg(value_parser = value_parser!(u32).range(..=1000))]
    lag: u32,
    /// The share of packets to lose
    #[arg(long, global = true, value_name = "PERCENT", default_value_t = 0)]
    #[arg(value_parser = value_parser!(u32).range(..=50))]
    loss: u32,
    /// Write WAVs, traces and a report to this folder, in place of playing aloud
    #[arg(long, global = true, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Play with this bank, such as demo-game/src/bank.toml, and reload it whenever it is saved
    #[arg(long, global = true, value_name = "FILE")]
    bank: Option<PathBuf>,
    #[arg(skip)]
    watcher: Cell<Option<Watcher>>,
}

#[derive(Subcommand)]
enum Mode {
    /// Play, and let others join
    Host {
        /// Nobody is authenticated, so name another address only on a network that you trust
        #[arg(default_value = DEFAULT_ADDRESS, value_parser = resolve)]
        address: SocketAddr,
    },
    /// Play on somebody's server
    Join {
        /// The server's address and port
        #[arg(default_value = DEFAULT_ADDRESS, value_parser = resolve)]
        address: SocketAddr,
    },
    /// Run a server with no window, until Ctrl-C
    Dedicated {
        /// Nobody is authenticated, so name another address only on a network that you trust
        #[arg(default_value = DEFAULT_ADDRESS, value_parser = resolve)]
        address: SocketAddr,
    },
    /// Record a bot match with no window, faster than real time, to `demo-out` or `--out`
    Record {
        /// How much of it
        #[arg(long, default_value_t = DEFAULT_SECONDS)]
        #[arg(value_parser = value_parser!(u32).range(1..=3600))]
        seconds: u32,
    },
}

fn resolve(address: &str) -> Result<SocketAddr, String> {
    let found = address.to_socket_addrs().map_err(|cause| cause.to_string());
    let found = found.map_err(|cause| format!("{cause}: it should be like {DEFAULT_ADDRESS}"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "it names no address".to_owned())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match arguments.sounds().and_then(|sounds| arguments.run(&sounds)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

impl Arguments {
    fn sounds(&self) -> Result<Sounds, Error> {
        let Some(path) = &self.bank else { return Sounds::declare() };
        let (sounds, watcher) = Sounds::watch(path)?;
        self.watcher.set(Some(watcher));
        Ok(sounds)
    }

    fn run(&self, sounds: &Sounds) -> Result<(), Error> {
        let output = if self.out.is_some() { recorder::OUTPUT } else { Output::Device };
        let (mut session, me) = match self.mode {
            Some(Mode::Record { seconds }) => return self.record(sounds, seconds),
            Some(Mode::Dedicated { address }) => return self.serve(sounds, address),
            Some(Mode::Join { address }) => Session::join(sounds, address, output)?,
            Some(Mode::Host { address }) => {
                let (mut session, me) = Session::host(sounds, output);
                say!("listening on {}", session.listen(address)?);
                (session, me)
            }
            // As a client, so that lag and loss can be felt, and with the server's reasons to hand.
            None => {
                let mut session = Session::dedicated(sounds);
                let me = session.add_player(Pilot::Human, output).expect("the match is empty");
                (session, me)
            }
        };
        let recorder = self.prepare(&mut session, 5, self.out.as_deref())?;
        match window::play(sounds, session, me, recorder) {
            Err(error @ Error::NoWindow) if self.mode.is_none() => {
                say!("Recording a bot match instead: {error}");
                self.record(sounds, DEFAULT_SECONDS)
            }
            result => result,
        }
    }

    /// Adds the bots, the bad link and the watcher, and starts any recording.
    fn prepare(
        &self,
        session: &mut Session,
        usual_bots: u32,
        folder: Option<&Path>,
    ) -> Result<Option<Recorder>, Error> {
        session.conditions = Conditions { lag_ms: self.lag, loss_percent: self.loss };
        session.watcher = self.watcher.take();
        let output = if folder.is_some() { recorder::OUTPUT } else { Output::Commands };
        for seed in 0..self.bots.unwrap_or(usual_bots) {
            session.add_player(Pilot::Bot(seed), output);
        }
        folder.map(|folder| Recorder::start(folder, session)).transpose()
    }

    fn record(&self, sounds: &Sounds, seconds: u32) -> Result<(), Error> {
        let mut session = Session::dedicated(sounds);
        let folder = self.out.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER));
        let mut recorder = self.prepare(&mut session, 6, Some(folder))?.expect("it has a folder");
        for now in (0..=seconds * TICK_HZ).map(|tick| TICK * tick) {
            session.tick(now, &[])?;
            recorder.record(now, &mut session)?;
        }
        let Round { scores: [red, blue], .. } = server(&mut session).world.round;
        say!("After {seconds} s, red has {red} and blue {blue}.");
        recorder.finish()
    }

    fn serve(&self, sounds: &Sounds, address: SocketAddr) -> Result<(), Error> {
        interrupt::catch();
        let mut session = Session::dedicated(sounds);
        let address = session.listen(address)?;
        let mut recorder = self.prepare(&mut session, 6, self.out.as_deref())?;
        say!("listening on {address}");

        let (mut clock, mut roster) = (Clock::start(), Vec::new());
        while !interrupt::is_requested() {
            for now in clock.due() {
                session.tick(now, &[])?;
                recorder.iter_mut().try_for_each(|recorder| recorder.record(now, &mut session))?;
                let server = server(&mut session);
                let names: Vec<_> = server.world.players.iter().map(Player::name).collect();
                if std::mem::replace(&mut roster, names) != roster {
                    say!("{} playing: {}", roster.len(), roster.join(", "));
                }
                if server.events.contains(&Event::RoundBegan) {
                    say!("round {} begins", server.world.round.number);
                }
            }
            std::thread::sleep(clock.wait());
        }
        recorder.map_or(Ok(()), Recorder::finish)
    }
}

fn server(session: &mut Session) -> &mut Machine {
    session.server().expect("this mode runs one")
}
