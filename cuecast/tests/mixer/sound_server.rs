//! A PulseAudio server of a test's own, with null sinks, on a socket in a scratch folder.

use std::fs::File;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// Ends with the test, however that ends.
pub struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// A program that can find no sound server but the one in `folder`.
pub fn command(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.env("PULSE_SERVER", format!("unix:{}", folder.join("pulse").display()));
    command.envs(["HOME", "XDG_RUNTIME_DIR"].map(|key| (key, folder)));
    command
}

pub fn pactl(folder: &Path, arguments: &[&str]) -> bool {
    command("pactl", folder).args(arguments).output().expect("pactl is installed").status.success()
}

/// A server with the sinks `one`, which is the default, and `two`.
pub fn server(folder: &Path) -> Process {
    let private = folder.join("server");
    std::fs::create_dir_all(&private).unwrap();
    let mut command = command("pulseaudio", &private);
    command.args(["-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]);
    for name in ["one", "two"] {
        let sink = "module-null-sink format=float32le rate=48000 norewinds=1";
        command.args(["-L", &format!("{sink} sink_name={name}")]);
    }
    let protocol = "module-native-protocol-unix auth-anonymous=1";
    command.args(["-L", &format!("{protocol} socket={}", folder.join("pulse").display())]);
    let server = Process(command.stderr(Stdio::null()).spawn().expect("pulseaudio is installed"));
    wait_until("the server", || pactl(folder, &["set-default-sink", "one"]));
    server
}

/// Records a sink as stereo floats, and returns once that has begun.
pub fn record(folder: &Path, sink: &str, path: &Path) -> Process {
    let mut command = command("parec", folder);
    command.args(["--format=float32ne", "--rate=48000", "--channels=2", "--latency-msec=20"]);
    command.arg(format!("--device={sink}.monitor")).stdout(File::create(path).unwrap());
    let recorder = Process(command.spawn().expect("parec is installed"));
    wait_until("the recorder", || path.metadata().is_ok_and(|file| file.len() > 0));
    recorder
}

pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let is_done_soon = |_| {
        std::thread::sleep(Duration::from_millis(20));
        is_done()
    };
    assert!((0..1500).any(is_done_soon), "gave up waiting for {what}");
}
