//! `cuecast serve` as its own process, on loopback.

// Stopping it cleanly takes a signal.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use cuecast::udp::{self, ClientState, EndReason};
use cuecast::{Bank, Cuecast, Emitter, EmitterId, Output, PlayerId, Renderer, Setup, Status};
use tempfile::TempDir;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const RATE_HZ: u32 = 48_000;
const SHOT_FRAMES: usize = 9600;
const SHOT_LEVEL: f32 = 0.25;
/// Tells a copy of this test binary to be a client, as `NAME ADDRESS`.
const ROLE: &str = "CUECAST_TEST_CLIENT";

/// The beacon is silent. A loop is state, so it arrives once the server has placed both players.
const BANK: &str = r#"
format = 1

[cue.shot]
kind = "spatial"
trigger = "owner"
sounds = ["shot.wav"]
owner_sounds = ["shot.wav"]

[cue.beacon]
kind = "spatial"
trigger = "owner"
sounds = ["silence.wav"]
loop = true
"#;

fn cuecast(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cuecast"));
    command.args(arguments).current_dir(folder);
    command
}

fn write_wav(path: PathBuf, channels: u16, samples: impl IntoIterator<Item = f32>) {
    let sample_format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels, sample_rate: RATE_HZ, bits_per_sample: 32, sample_format };
    let mut wav = hound::WavWriter::create(path, spec).unwrap();
    samples.into_iter().for_each(|sample| wav.write_sample(sample).unwrap());
    wav.finalize().unwrap();
}

/// A folder with `bank.toml` and its sounds.
fn game_folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bank.toml"), BANK).unwrap();
    let tone = (0..SHOT_FRAMES).map(|frame| SHOT_LEVEL * (frame as f32 * 0.1).sin());
    write_wav(folder.path().join("shot.wav"), 1, tone);
    write_wav(folder.path().join("silence.wav"), 1, [0.0; SHOT_FRAMES]);
    folder
}

/// A folder with `bank.pack` and nothing else.
fn server_folder() -> TempDir {
    let folder = game_folder();
    let packed = cuecast(folder.path(), &["pack", "bank.toml", "--out", "bank.pack"]).output();
    assert!(packed.unwrap().status.success());
    for name in ["bank.toml", "shot.wav", "silence.wav"] {
        fs::remove_file(folder.path().join(name)).unwrap();
    }
    folder
}

/// A child whose output can be waited for, and which does not outlive its test.
struct Process {
    child: Child,
    lines: Receiver<String>,
    seen: String,
}

impl Process {
    fn start(mut command: Command) -> Self {
        let (reader, writer) = io::pipe().unwrap();
        command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { child: command.spawn().unwrap(), lines, seen: String::new() }
    }

    fn serve(folder: &Path, options: &[&str]) -> (Self, SocketAddr) {
        let arguments = [&["serve", "bank.pack", "--listen", "127.0.0.1:0"], options].concat();
        let mut server = Self::start(cuecast(folder, &arguments));
        let address = server.wait_for("listening on ").parse().unwrap();
        (server, address)
    }

    /// Gives the rest of the next line that holds `text`.
    #[track_caller]
    fn wait_for(&mut self, text: &str) -> String {
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            self.seen += &format!("{line}\n");
            if let Some((_, rest)) = line.split_once(text) {
                return rest.to_owned();
            }
        }
        panic!("`{text}` never came, after:\n{}", self.seen);
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for it to exit with `code`, and gives all that it printed.
    #[track_caller]
    fn finish(mut self, code: i32) -> String {
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => self.seen += &format!("{line}\n"),
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
                Err(mpsc::RecvTimeoutError::Timeout) => panic!("still running:\n{}", self.seen),
            }
        }
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{}", self.seen);
        std::mem::take(&mut self.seen)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// A game's client, which records what it hears.
struct Player {
    audio: Cuecast,
    socket: udp::Client,
    renderer: Renderer,
    samples: Vec<f32>,
    clock: Instant,
}

impl Player {
    fn join(bank: &Bank, server: SocketAddr, me: PlayerId) -> Self {
        let output = Output::Offline { rate_hz: RATE_HZ, channels: 2 };
        let mut audio = Setup::new(bank).output(output).client(me);
        let renderer = audio.take_renderer().unwrap();
        let mut socket = udp::Client::connect(server, me, Duration::ZERO).unwrap();
        socket.update(&mut audio, Duration::ZERO);
        Self { audio, socket, renderer, samples: Vec::new(), clock: Instant::now() }
    }

    #[track_caller]
    fn run_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !is_done(self) {
            assert!(Instant::now() < deadline, "gave up while {:?}", self.socket.state());
            thread::sleep(Duration::from_millis(10));
            let now = self.clock.elapsed();
            self.socket.update(&mut self.audio, now);
            let frames = ((now.as_secs_f64() * f64::from(RATE_HZ)) as usize).saturating_sub(256);
            let recorded = self.samples.len();
            self.samples.resize(2 * frames, 0.0);
            self.renderer.render(&mut self.samples[recorded..]);
        }
    }

    fn has_ended(&self, reason: EndReason) -> bool {
        self.socket.state() == ClientState::Ended(reason)
    }
}

/// The whole life of a client process. The shooter stands 3 m to the right of the other player.
fn be_a_client(name: &str, server: SocketAddr) {
    let is_shooter = name == "shooter";
    let (me, position) = if is_shooter { (1, [103, 0, 50]) } else { (2, [100, 0, 50]) };
    let (bank, gun) = (Bank::load("bank.toml").unwrap(), EmitterId(7));
    let mut player = Player::join(&bank, server, PlayerId(me));
    player.audio.set_listener(position);
    player.run_until(|player| player.audio.status() == Status::Connected);

    if is_shooter {
        player.audio.spawn(gun, Emitter::at(position).owned_by(PlayerId(me)));
        player.audio.play(bank.spatial("beacon").unwrap().on(gun));
        let order = thread::spawn(|| io::stdin().read_exact(&mut [0]));
        player.run_until(|_| order.is_finished());
        player.audio.play(bank.spatial("shot").unwrap().on(gun));
    } else {
        player.run_until(|player| player.audio.counters().played > 0);
        println!("in earshot");
    }
    player.run_until(|player| player.samples.iter().any(|&sample| sample != 0.0));
    // A second, which is twice as long as any copy of the shot can stay in play.
    let enough = player.samples.len() + 2 * RATE_HZ as usize;
    player.run_until(|player| player.samples.len() >= enough);
    println!("heard it out");

    player.run_until(|player| player.has_ended(EndReason::ClosedByServer));
    write_wav(format!("{name}.wav").into(), 2, player.samples);
}

/// The energy in each ear of a recording, in plays of the shot at full volume.
fn shots_heard(path: PathBuf) -> [f32; 2] {
    let samples = hound::WavReader::open(path).unwrap().into_samples::<f32>();
    let mut energy = [0.0; 2];
    for (index, sample) in samples.enumerate() {
        energy[index % 2] += sample.unwrap().powi(2);
    }
    energy.map(|energy| energy / (SHOT_FRAMES as f32 * SHOT_LEVEL * SHOT_LEVEL / 2.0))
}

#[test]
fn a_shot_crosses_three_processes_and_each_player_hears_it_once() {
    if let Ok(role) = env::var(ROLE) {
        let (name, address) = role.split_once(' ').unwrap();
        return be_a_client(name, address.parse().unwrap());
    }
    let (packed, game) = (server_folder(), game_folder());
    let (mut server, address) = Process::serve(packed.path(), &[]);
    let [mut shooter, mut other] = ["shooter", "other"].map(|name| {
        let mut command = Command::new(env::current_exe().unwrap());
        let this_test = "a_shot_crosses_three_processes_and_each_player_hears_it_once";
        command.args(["--exact", this_test, "--nocapture"]).current_dir(&game);
        command.env(ROLE, format!("{name} {address}"));
        Process::start(command)
    });
    other.wait_for("in earshot");

    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    let junk: [&[u8]; 4] = [b"", b"hello", &[0; 1078], &[0xff; 1400]];
    for datagram in junk {
        stranger.send_to(datagram, address).unwrap();
    }
    shooter.child.stdin.take().unwrap().write_all(b"\n").unwrap();
    shooter.wait_for("heard it out");
    other.wait_for("heard it out");

    server.signal("TERM");
    assert_eq!(server.wait_for("junk datagrams dropped: "), junk.len().to_string());
    let log = server.finish(0);
    assert!(log.contains("player 1 joined") && log.contains("player 2 joined"), "{log}");
    assert!(!log.contains("not authenticated"), "{log}");
    shooter.finish(0);
    other.finish(0);

    let [left, right] = shots_heard(game.path().join("shooter.wav"));
    assert!((left - 1.0).abs() < 0.05 && left == right, "the shooter heard {left} and {right}");
    let [left, right] = shots_heard(game.path().join("other.wav"));
    assert!((left + right - 1.0).abs() < 0.1, "the other heard {left} and {right}");
    assert!(right > 10.0 * left, "the other heard {left} and {right}");
}

#[test]
fn a_full_server_refuses_a_client_until_another_leaves() {
    let (folder, bank) = (server_folder(), Bank::new());
    let (mut server, address) = Process::serve(folder.path(), &["--max-clients", "1"]);
    let is_in = |player: &Player| player.audio.status() == Status::Connected;
    let mut first = Player::join(&bank, address, PlayerId(1));
    first.run_until(is_in);
    Player::join(&bank, address, PlayerId(2))
        .run_until(|player| player.has_ended(EndReason::ServerFull));

    drop(first);
    server.wait_for("player 1 left");
    Player::join(&bank, address, PlayerId(2)).run_until(is_in);
    server.signal("INT");
    assert!(server.finish(0).contains("joins: 2\n"));
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let folder = server_folder();
    fs::write(folder.path().join("broken.toml"), "format = 1\n[cue.shot\n").unwrap();
    let holder = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (busy, free) = (holder.local_addr().unwrap().to_string(), "127.0.0.1:0");
    for (bank, address, max_clients, culprit) in [
        ("missing.pack", free, "8", "missing.pack"),
        ("broken.toml", free, "8", "broken.toml:2"),
        ("bank.pack", &busy, "8", "already in use"),
        ("bank.pack", "7447", "8", "--listen"),
        ("bank.pack", free, "0", "1 to 1024 clients"),
        ("bank.pack", free, "1025", "1 to 1024 clients"),
    ] {
        let arguments = ["serve", bank, "--listen", address, "--max-clients", max_clients];
        let message = Process::start(cuecast(folder.path(), &arguments)).finish(2);
        assert!(message.contains(culprit) && !message.contains("listening"), "{message}");
    }
}
