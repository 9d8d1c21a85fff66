//! The clients of `scripts/soak`: a crowd of bots, each with its own socket, who walk, shoot and
//! run engines. It fails if one is disconnected, or if they do not hear the shots in their range.

use std::error::Error;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use clap::Parser;
use cuecast::trace::Decision;
use cuecast::udp::{self, Key};
use cuecast::{Bank, Cue, Cuecast, Emitter, EmitterId, Output, PlayerId, Setup, Spatial, Status};

const TICK_HZ: u64 = 30;
const SHOT_TICKS: u64 = TICK_HZ;
/// An engine runs for half of this, and is then off for the other half.
const ENGINE_TICKS: u64 = 10 * TICK_HZ;
/// Silent ticks at each end: for the server to learn where everybody is, and for the last shots.
const QUIET_TICKS: u64 = 2 * TICK_HZ;
/// The range of the default attenuation.
const RANGE_M: f64 = 44.0;
/// Each bot circles its own point of a grid, which puts about a dozen others in range.
const SPACING_M: f64 = 20.0;
const CIRCLE_M: f64 = 15.0;
const SPEED_M_PER_S: f64 = 5.0;
/// Bots cross the edge of the range while a shot is on its way, so the count is never exact.
const TOLERANCE: f64 = 0.02;

#[derive(Parser)]
struct Arguments {
    /// The address of a `cuecast serve`
    server: SocketAddr,
    /// Its bank, with the spatial, owner-triggered cues `shot` and `engine` (a loop)
    bank: PathBuf,
    /// Its key, to issue their tokens with
    key_file: PathBuf,
    /// How many bots
    clients: u64,
    /// How long they play for
    seconds: u64,
}

struct Bot {
    number: u64,
    audio: Cuecast,
    socket: udp::Client,
    position: [f64; 3],
    shots_heard: u64,
}

impl Bot {
    fn join(
        bank: &Bank,
        server: SocketAddr,
        key: &Key,
        number: u64,
    ) -> Result<Self, cuecast::Error> {
        let (me, position) = (PlayerId(number), position(number, Duration::ZERO));
        let mut audio = Setup::new(bank).output(Output::Commands).trace(true).client(me);
        audio.spawn(EmitterId(number), Emitter::at(position).owned_by(me));
        let token = key.player_token(me, SystemTime::now() + Duration::from_secs(60));
        let socket = udp::Client::connect_with_token(server, &audio, &token)?;
        Ok(Self { number, audio, socket, position, shots_heard: 0 })
    }

    fn update(&mut self, now: Duration) {
        self.position = position(self.number, now);
        self.audio.move_emitter(EmitterId(self.number), self.position);
        self.audio.set_listener(self.position);
        self.socket.update(&mut self.audio, now);
        while self.audio.poll_command().is_some() {}
        while let Some(record) = self.audio.poll_trace() {
            // One that starts partway through was out of range when it was fired.
            let is_whole =
                matches!(record.decision, Decision::Played { offset_s, .. } if offset_s < 0.001);
            self.shots_heard += u64::from(is_whole && record.cue == "shot");
        }
    }

    /// Makes this tick's noise, out of step with the other bots. True if it fired.
    fn act(&mut self, tick: u64, shot: Cue<Spatial>, engine: Cue<Spatial>) -> bool {
        let (phase, body) = (tick + 7 * self.number, EmitterId(self.number));
        if phase.is_multiple_of(ENGINE_TICKS) {
            self.audio.play(engine.on(body).key(tick));
        } else if phase.is_multiple_of(ENGINE_TICKS / 2) {
            self.audio.stop(engine.on(body).key(tick));
        }
        let fires = phase.is_multiple_of(SHOT_TICKS);
        if fires {
            self.audio.play(shot.on(body).key(tick));
        }
        fires
    }

    fn is_in_range_of(&self, other: &Self) -> bool {
        let ([x, _, z], [other_x, _, other_z]) = (self.position, other.position);
        (x - other_x).hypot(z - other_z) < RANGE_M
    }
}

fn position(number: u64, now: Duration) -> [f64; 3] {
    let (sin, cos) = (number as f64 + now.as_secs_f64() * SPEED_M_PER_S / CIRCLE_M).sin_cos();
    let (column, row) = ((number % 16) as f64, (number / 16) as f64);
    [column * SPACING_M + CIRCLE_M * cos, 0.0, row * SPACING_M + CIRCLE_M * sin]
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let Arguments { server, bank, key_file, clients, seconds } = arguments;
    let key: Key = std::fs::read_to_string(key_file)?.parse()?;
    let bank = Bank::load(bank)?;
    let (shot, engine) = (bank.spatial("shot")?, bank.spatial("engine")?);
    let bots = (0..clients).map(|number| Bot::join(&bank, server, &key, number));
    let mut bots = bots.collect::<Result<Vec<_>, _>>()?;

    let (clock, mut due) = (Instant::now(), Duration::ZERO);
    let mut advance = |bots: &mut [Bot]| {
        due = clock.elapsed().max(due + Duration::from_secs(1) / TICK_HZ as u32);
        thread::sleep(due.saturating_sub(clock.elapsed()));
        bots.iter_mut().for_each(|bot| bot.update(clock.elapsed()));
    };
    let straggler = |bots: &[Bot]| {
        let bot = bots.iter().find(|bot| bot.audio.status() != Status::Connected)?;
        Some(format!("client {} is not connected: {}", bot.number, bot.audio.status()))
    };
    while let Some(fault) = straggler(&bots) {
        if clock.elapsed() > Duration::from_secs(30) {
            return Err(fault.into());
        }
        advance(&mut bots);
    }
    (0..QUIET_TICKS).for_each(|_| advance(&mut bots));

    let (began, mut tick, mut fired, mut in_range) = (Instant::now(), 0, 0, 0);
    while began.elapsed().as_secs() < seconds {
        for shooter in 0..bots.len() {
            if bots[shooter].act(tick, shot, engine) {
                fired += 1;
                in_range += bots.iter().filter(|bot| bot.is_in_range_of(&bots[shooter])).count();
            }
        }
        advance(&mut bots);
        straggler(&bots).map_or(Ok(()), Err)?;
        tick += 1;
    }
    (0..QUIET_TICKS).for_each(|_| advance(&mut bots));

    // A shooter hears their own shot whatever the server does.
    let heard = bots.iter().map(|bot| bot.shots_heard as f64).sum::<f64>() - fired as f64;
    let expected = (in_range - fired) as f64;
    let (share, percent) = (heard / expected, 100.0 * heard / expected);
    println!("{clients} clients fired {fired} shots in {seconds} s");
    println!("others heard them {heard} times, of {expected} in range ({percent:.2}%)");
    if (share - 1.0).abs() <= TOLERANCE {
        Ok(())
    } else {
        Err("the shots heard do not match those in range".into())
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
