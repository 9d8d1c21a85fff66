//! Child processes, and how a test talks to them.

use std::io::{self, BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);
const ROLE: &str = "CUECAST_TEST_ROLE";

/// The command, with none of the settings that a developer's shell may hold.
pub fn cuecast(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cuecast"));
    command.args(line.split_whitespace()).current_dir(folder).env_clear();
    command
}

/// What a command prints when it works.
#[track_caller]
pub fn run(folder: &Path, line: &str) -> String {
    Process::start(cuecast(folder, line)).finish(0).trim().to_owned()
}

/// The name and the server of this process, if a test has started it to play a part.
pub fn role() -> Option<(String, SocketAddr)> {
    let role = env::var(ROLE).ok()?;
    role.split_once(' ').map(|(name, server)| (name.to_owned(), server.parse().unwrap()))
}

/// The lines that the test sends this process. They end if the test does.
pub fn orders() -> Receiver<String> {
    let (sender, orders) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
    });
    orders
}

/// A child whose output can be waited for, and which does not outlive its test.
pub struct Process {
    child: Child,
    lines: Receiver<String>,
    seen: String,
}

impl Process {
    pub fn start(mut command: Command) -> Self {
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

    /// Runs one test of this binary again, in a role that it finds with [`role`].
    pub fn act(test: &str, role: &str, folder: &Path, token: &str) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", test, "--nocapture"]).current_dir(folder);
        command.env(ROLE, role).env("CUECAST_TOKEN", token);
        Self::start(command)
    }

    /// Gives it a line, which it finds with [`orders`].
    pub fn tell(&mut self, order: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{order}").unwrap();
    }

    /// A server's next port, which it prints in the order players, authority, http.
    pub fn port(&mut self, purpose: &str) -> SocketAddr {
        self.wait_for(&format!("listening for {purpose} on ")).parse().unwrap()
    }

    /// Gives the rest of the next line that holds `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        let clock = Instant::now();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE.saturating_sub(clock.elapsed())) {
            self.seen += &format!("{line}\n");
            if let Some((_, rest)) = line.split_once(text) {
                return rest.to_owned();
            }
        }
        panic!("`{text}` never came, after:\n{}", self.seen);
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for it to exit with `code`, or with `None` to be killed, and gives all that it printed.
    #[track_caller]
    pub fn finish(mut self, code: impl Into<Option<i32>>) -> String {
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => self.seen += &format!("{line}\n"),
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
                Err(mpsc::RecvTimeoutError::Timeout) => panic!("still running:\n{}", self.seen),
            }
        }
        assert_eq!(self.child.wait().unwrap().code(), code.into(), "{}", self.seen);
        std::mem::take(&mut self.seen)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[track_caller]
pub fn all_say(processes: &mut [Process], text: &str) {
    for process in processes {
        process.wait_for(text);
    }
}
