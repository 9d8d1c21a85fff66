//! The real window on a virtual display, worked by real key presses.

use std::path::Path;
use std::process::{Command, Stdio};

use cuecast::trace::Record;

use crate::process::{Running, demo, peak, read_wav, wait_until};
use crate::rig::{Play, plays};

const WIDTH: usize = 1280;
const HEIGHT: usize = 720;

struct Desktop<'a> {
    server: Running,
    display: String,
    folder: &'a Path,
}

impl<'a> Desktop<'a> {
    /// The display's pixels and the game's recordings both go in the folder.
    fn start(folder: &'a Path) -> Self {
        let screen = format!("{WIDTH}x{HEIGHT}x24");
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &screen, "-fbdir"]);
        let server = Running::start(xvfb.arg(folder).stderr(Stdio::null()));
        Self { display: format!(":{}", server.says("")), server, folder }
    }

    fn xdotool(&self, commands: &str) {
        let mut xdotool = Command::new("xdotool");
        assert!(
            xdotool
                .args(commands.split(' '))
                .env("DISPLAY", &self.display)
                .status()
                .unwrap()
                .success()
        );
    }

    /// How many pixels of the overlay's list have the green of a sound that was heard.
    fn green_in_the_list(&self) -> usize {
        let file = std::fs::read(self.folder.join("Xvfb_screen0")).unwrap();
        let rows = file[file.len() - 4 * WIDTH * HEIGHT..].chunks(4 * WIDTH).take(220);
        let pixels = rows.flat_map(|row| row[4 * 860..].chunks(4));
        pixels.filter(|bgr| bgr[1] > 170 && bgr[2] < 130 && bgr[0] < 170).count()
    }

    /// What the player has heard of a cue so far.
    fn heard(&self, cue: &str) -> Vec<Play> {
        let trace =
            std::fs::read_to_string(self.folder.join("Alpha.trace.jsonl")).unwrap_or_default();
        let records: Vec<Record> =
            trace.lines().filter_map(|it| serde_json::from_str(it).ok()).collect();
        plays(&records, cue)
    }

    fn wait_to_hear(&self, cue: &str, is_enough: impl Fn(&[Play]) -> bool) {
        wait_until(&format!("{cue} is heard"), || is_enough(&self.heard(cue)));
    }
}

impl Drop for Desktop<'_> {
    /// Killed outright, it would leave its socket behind.
    fn drop(&mut self) {
        self.server.terminate();
        self.server.ends();
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn keys_pressed_in_the_window_change_what_is_heard_and_shown() {
    let folder = tempfile::tempdir().unwrap();
    let desktop = Desktop::start(folder.path());
    let mut command = demo(&["--bots", "0", "--out"]);
    let mut game = Running::start(command.arg(folder.path()).env("DISPLAY", &desktop.display));
    let press = |key: &str, reply: &str| {
        desktop.xdotool(&format!("key {key}"));
        game.says(reply);
    };
    desktop.wait_to_hear("fight", |it| !it.is_empty());
    desktop.xdotool("mousemove 700 360");
    press("l", "lag 100 ms");
    press("k", "loss 5%");

    desktop.xdotool("keydown d");
    desktop.wait_to_hear("footstep", |it| it.len() >= 3);
    desktop.xdotool("keyup d");
    let steps: Vec<_> = desktop.heard("footstep").iter().map(|it| it.position.unwrap()).collect();
    assert!(steps[2].x > steps[0].x + 3.0 && steps[2].y == steps[0].y, "{steps:?}");

    desktop.xdotool("click 1");
    desktop.wait_to_hear("rifle_fire", |it| !it.is_empty());
    for (key, cue) in
        [("2", "shotgun_equip"), ("g", "explosion"), ("space", "shotgun_fire"), ("x", "radio_help")]
    {
        assert!(desktop.heard(cue).is_empty(), "{cue} came before its key");
        desktop.xdotool(&format!("key {key}"));
        desktop.wait_to_hear(cue, |it| !it.is_empty());
    }
    wait_until("the overlay lists what was heard", || desktop.green_in_the_list() > 150);
    press("Tab", "overlay arena");
    press("Tab", "overlay off");
    wait_until("the overlay is gone", || desktop.green_in_the_list() == 0);

    press("Escape", "options open");
    for percent in (0..10).rev() {
        press("Left", &format!("Overall {}%", 10 * percent));
    }
    let wav = folder.path().join("Alpha.wav");
    let muted_bytes = wav.metadata().unwrap().len();
    wait_until("two more seconds are recorded", || {
        wav.metadata().unwrap().len() > muted_bytes + 400_000
    });
    press("Up", "Quit");
    press("Up", "Headphone 3D off");
    press("Return", "Headphone 3D on");
    press("Down", "Quit");
    press("Return", "wrote");
    assert_eq!(game.ends(), Some(0));

    for cue in ["shotgun_equip", "throw", "shotgun_fire"] {
        let heard = desktop.heard(cue);
        assert!(matches!(heard[..], [it] if it.first_person), "{cue}: {heard:?}");
    }
    let samples = read_wav(&wav);
    let shot = (desktop.heard("shotgun_fire")[0].at_s * 48_000.0) as usize * 2;
    assert!(peak(&samples[shot..shot + 9600]) > 0.2);
    assert_eq!(peak(&samples[samples.len() - 96_000..]), 0.0);
}
