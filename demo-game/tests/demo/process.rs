//! Runs the demo as its users do.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// Long enough for a machine that is very busy.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// The demo, with no display.
pub fn demo(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cuecast-demo-game"));
    command.args(arguments).env_remove("DISPLAY");
    command
}

/// The samples of a recording, from -1 to 1.
pub fn read_wav(path: &Path) -> Vec<f32> {
    let samples = hound::WavReader::open(path).unwrap().into_samples::<i16>();
    samples.map(|sample| f32::from(sample.unwrap()) / 32768.0).collect()
}

pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, x| x.abs().max(peak))
}

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A process whose output can be waited for. It is killed if the test ends first.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let child = command.stdout(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
        let (output, (sender, lines)) = (child.stdout.take().unwrap(), mpsc::channel());
        let pass_on = move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        };
        std::thread::spawn(pass_on);
        Self { child, lines }
    }

    /// Waits for a line that begins so, and gives the rest of it.
    pub fn says(&self, beginning: &str) -> String {
        let mut lines = std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok());
        let rest = lines.find_map(|line| Some(line.strip_prefix(beginning)?.to_owned()));
        rest.unwrap_or_else(|| panic!("it never said `{beginning}`"))
    }

    #[cfg(unix)]
    pub fn terminate(&self) {
        let status = Command::new("sh").arg("-c").arg(format!("kill {}", self.child.id())).status();
        assert!(status.unwrap().success());
    }

    /// Waits for its exit status.
    pub fn ends(&mut self) -> Option<i32> {
        wait_until("it ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
