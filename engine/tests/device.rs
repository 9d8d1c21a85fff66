//! The device path, on ALSA configurations that need no sound card.
//!
//! ALSA reads its configuration from the environment, so each test runs itself again in a child.
#![cfg(any(target_os = "linux", not(feature = "device")))]

use std::path::{Path, PathBuf};
use std::process::Command as Process;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use cuecast_engine::{Config, DeviceState, Engine};
use cuecast_shared::Clip;
use cuecast_shared::command::{Command, Source, Start, VoiceId};
use tracing::{Event, Metadata, span};

/// Runs `test` in a child whose ALSA configuration is `config`, and gives it a scratch folder.
fn with_alsa(name: &str, config: &str, test: impl FnOnce(&Path)) {
    if let Some(folder) = std::env::var_os("CUECAST_TEST_FOLDER") {
        return test(&PathBuf::from(folder));
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("alsa.conf"), config).unwrap();
    let child = Process::new(std::env::current_exe().unwrap())
        .args(["--exact", name])
        .current_dir(folder.path())
        .env("ALSA_CONFIG_PATH", folder.path().join("alsa.conf"))
        .env("PULSE_SERVER", format!("unix:{}", folder.path().join("none").display()))
        .env("CUECAST_TEST_FOLDER", folder.path())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&child.stdout);
    assert!(child.status.success() && report.contains("1 passed"), "{report}");
}

fn wait_until(engine: &mut Engine, done: impl Fn(&Engine) -> bool) {
    for _ in 0..60_000 {
        engine.update(0.0);
        if done(engine) {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    panic!("gave up with the device {:?}", engine.device_state());
}

fn stereo_blip() -> Start {
    let clip = Clip::new(48_000.0, 2, &[0.5, -0.25].repeat(480)).unwrap();
    Start::new(Source::Clip { clip, looped: false }, 0.0)
}

struct CountEvents(Arc<AtomicUsize>);

impl tracing::Subscriber for CountEvents {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }
    fn event(&self, _: &Event<'_>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[test]
fn missing_device_warns_once_and_keeps_nothing() {
    with_alsa("missing_device_warns_once_and_keeps_nothing", "", |_| {
        let warnings = Arc::default();
        let _guard = tracing::subscriber::set_default(CountEvents(Arc::clone(&warnings)));
        let mut engine = Engine::device(Config::default());
        engine.send(Command::Start(VoiceId(0), stereo_blip()));
        wait_until(&mut engine, |engine| {
            matches!(engine.device_state(), DeviceState::Unavailable(_))
        });
        for id in (1..5000).map(VoiceId) {
            engine.send(Command::Start(id, stereo_blip()));
            engine.update(0.0);
            // A build that can have a device plays on unheard, in case one is plugged in.
            assert!(cfg!(feature = "device") || !engine.is_active(id));
        }
        wait_until(&mut engine, |engine| !(0..5000).any(|id| engine.is_active(VoiceId(id))));
        assert_eq!(warnings.load(Ordering::Relaxed), 1);
    });
}

#[cfg(feature = "device")]
mod recorded {
    use super::*;

    const FILE: &str = "type file, file \"out.raw\", format raw, slave.pcm { type null }";

    /// Plays the blip, and returns the bytes that reached the device.
    fn record(config: Config, folder: &Path) -> Vec<u8> {
        let mut engine = Engine::device(config);
        engine.send(Command::Headphones(false));
        engine.update(0.0);
        assert!(engine.device_state() == DeviceState::Closed && !folder.join("out.raw").exists());
        // The clock runs on while the device opens, which must not make the first sound stale.
        engine.send(Command::Start(VoiceId(1), Start { at_s: -5.0, ..stereo_blip() }));
        wait_until(&mut engine, |engine| {
            !engine.is_active(VoiceId(1)) && engine.device_state() == DeviceState::Playing
        });
        drop(engine);
        std::fs::read(folder.join("out.raw")).unwrap()
    }

    #[test]
    fn first_sound_opens_the_device_and_arrives_intact() {
        let name = "recorded::first_sound_opens_the_device_and_arrives_intact";
        with_alsa(name, &format!("pcm.default {{ {FILE} }}"), |folder| {
            let bytes = record(Config::default(), folder);
            let samples = bytes.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes));
            let sound: Vec<f32> = samples.filter(|&sample| sample != 0.0).collect();
            assert_eq!(sound, [0.5, -0.25].repeat(480));
        });
    }

    #[test]
    fn integer_surround_device_at_another_rate_gets_the_same_sound() {
        let name = "recorded::integer_surround_device_at_another_rate_gets_the_same_sound";
        // ALSA's linear converter takes only integers, and here writes 16 bits.
        let alsa =
            format!("pcm.default {{ type linear, slave {{ format S16, pcm {{ {FILE} }} }} }}");
        with_alsa(name, &alsa, |folder| {
            let config = Config { sample_rate_hz: 96_000, channels: 6, ..Config::default() };
            let bytes = record(config, folder);
            let samples: Vec<i16> =
                bytes.as_chunks().0.iter().map(|&two| i16::from_ne_bytes(two)).collect();
            let full = samples.chunks(6).filter(|&frame| frame == [16_384, -8192, 0, 0, 0, 0]);
            assert!((954..=960).contains(&full.count()));
        });
    }
}
