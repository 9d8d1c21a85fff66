//! The real device path, on sound systems that each test sets up for itself in a scratch folder.
//!
//! They are chosen through the environment, so each test runs itself again in a child.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use cuecast::{Bank, CueSpec, Cuecast, DeviceState, Sound};

/// Runs `test` in a child with an ALSA configuration, and returns the child's standard error.
fn in_child(name: &str, alsa: &str, test: impl FnOnce(&Path)) -> Option<String> {
    if let Some(folder) = std::env::var_os("CUECAST_TEST_FOLDER") {
        test(&PathBuf::from(folder));
        return None;
    }
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    std::fs::write(folder.join("alsa.conf"), alsa).unwrap();
    let child = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", &format!("devices::{name}")])
        .current_dir(folder)
        .env("ALSA_CONFIG_PATH", folder.join("alsa.conf"))
        .env("PULSE_SERVER", format!("unix:{}", folder.join("pulse").display()))
        .envs(["CUECAST_TEST_FOLDER", "HOME", "XDG_RUNTIME_DIR"].map(|key| (key, folder)))
        .output()
        .unwrap();
    let [report, errors] = [child.stdout, child.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(child.status.success() && report.contains("1 passed"), "{report}{errors}");
    Some(errors)
}

/// A solo game on the real clock.
struct Game {
    audio: Cuecast,
    began: Instant,
}

impl Game {
    /// Plays a cue before the first update.
    fn playing(spec: CueSpec<cuecast::Global>) -> Self {
        let mut bank = Bank::new();
        let cue = bank.add("sound", spec).unwrap();
        let mut audio = Cuecast::solo(&bank);
        assert_eq!(audio.play(cue), cuecast::Outcome::Accepted);
        Self { audio, began: Instant::now() }
    }

    fn run_until(&mut self, what: &str, mut done: impl FnMut(&Cuecast) -> bool) {
        for _ in 0..6000 {
            // A game's clock need not start at zero.
            self.audio.update(Duration::from_secs(1000) + self.began.elapsed());
            if done(&self.audio) {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("gave up waiting for {what}, with the device {:?}", self.audio.device_state());
    }
}

#[test]
fn missing_device_is_reported_once_with_no_subscriber() {
    let errors = in_child("missing_device_is_reported_once_with_no_subscriber", "", |_| {
        let mut game = Game::playing(CueSpec::global(Sound::tone(440.0, 0.1)));
        for _ in 0..3 {
            game.run_until("a failure", |it| {
                matches!(it.device_state(), DeviceState::Unavailable(_))
            });
        }
    });
    errors.inspect(|errors| assert_eq!(errors.matches("without sound").count(), 1, "{errors}"));
}

#[cfg(feature = "device")]
fn recorded(path: &Path) -> Vec<f32> {
    let bytes = std::fs::read(path).unwrap_or_default();
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes)).collect()
}

#[test]
#[cfg(feature = "device")]
fn sound_played_before_the_first_update_is_heard() {
    let alsa = "pcm.default { type file, file \"out.raw\", format raw, slave.pcm { type null } }";
    in_child("sound_played_before_the_first_update_is_heard", alsa, |folder| {
        let mut game = Game::playing(CueSpec::global(Sound::samples(48_000, 1, &[0.5; 480])));
        game.run_until("the sound", |_| {
            recorded(&folder.join("out.raw")).iter().filter(|&&it| it == 0.5).count() == 960
        });
    });
}

#[cfg(feature = "pulseaudio")]
mod pulse {
    use cuecast::{Output, Setup};

    use super::*;
    use crate::rig::tone;
    use crate::sound_server::{pactl, record, server};

    fn wait_for_sound(game: &mut Game, sink: &str, folder: &Path) {
        let path = folder.join("heard.raw");
        let _recorder = record(folder, sink, &path);
        game.run_until(sink, |_| recorded(&path).iter().any(|&sample| sample > 0.2));
    }

    #[test]
    fn recording_equals_an_offline_render() {
        in_child("pulse::recording_equals_an_offline_render", "", |folder| {
            let spec =
                CueSpec::global(Sound::samples(48_000, 1, &tone(700.0, 9600))).pitch(1.3, 1.3);
            let sounding = |samples: Vec<f32>| -> Vec<f32> {
                samples.into_iter().filter(|&sample| sample != 0.0).collect()
            };
            let mut bank = Bank::new();
            let cue = bank.add("sound", spec.clone()).unwrap();
            let output = Output::Offline { rate_hz: 48_000, channels: 2 };
            let (mut offline, mut expected) =
                (Setup::new(&bank).output(output).solo(), vec![0.0; 96_000]);
            offline.play(cue);
            (0..20).for_each(|tick| offline.update(Duration::from_millis(10 * tick)));
            offline.take_renderer().unwrap().render(&mut expected);
            let expected = sounding(expected);
            assert!(expected.len() > 14_000);

            let (_server, path) = (server(folder), folder.join("heard.raw"));
            let _recorder = record(folder, "one", &path);
            let mut game = Game::playing(spec);
            game.run_until("the sound", |_| sounding(recorded(&path)).len() >= expected.len());
            // Voices are resampled in pieces that depend on where in a chunk they begin.
            let heard = sounding(recorded(&path));
            assert!(heard.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6));
        });
    }

    #[test]
    fn loop_follows_the_choice_the_default_and_a_restarted_server() {
        in_child(
            "pulse::loop_follows_the_choice_the_default_and_a_restarted_server",
            "",
            |folder| {
                let first = server(folder);
                let mut game = Game::playing(CueSpec::global(Sound::tone(500.0, 1.0)).looped());
                wait_for_sound(&mut game, "one", folder);

                let mut settings = game.audio.settings();
                let two = cuecast::devices().into_iter().find(|device| device.id.ends_with("two"));
                settings.device = Some(two.unwrap().id);
                game.audio.set_settings(settings);
                wait_for_sound(&mut game, "two", folder);

                game.audio.set_settings(cuecast::Settings::default());
                assert!(pactl(
                    folder,
                    &["load-module", "module-null-sink", "sink_name=three", "rate=44100"]
                ));
                assert!(pactl(folder, &["set-default-sink", "three"]));
                wait_for_sound(&mut game, "three", folder);

                drop(first);
                game.run_until("a loss", |it| {
                    matches!(it.device_state(), DeviceState::Unavailable(_))
                });
                let _second = server(folder);
                wait_for_sound(&mut game, "one", folder);
            },
        );
    }
}
