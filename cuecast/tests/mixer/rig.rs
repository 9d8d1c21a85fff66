//! A solo game with a bank written for the test, and ways to measure what it puts out.

use std::f64::consts::TAU;
use std::fs;
use std::path::Path;
use std::time::Duration;

use cuecast::{Bank, Cuecast, Error, Outcome, Output, Pose, Renderer, Setup};
use tempfile::TempDir;

pub const RATE: usize = 48_000;
/// The amplitude of every test tone.
pub const LEVEL: f32 = 0.25;
const FRAME: usize = RATE / 100;

pub struct Rig {
    pub audio: Cuecast,
    pub bank: Bank,
    pub renderer: Renderer,
    frames: usize,
    _folder: TempDir,
}

/// Both channels of a stretch of output.
pub struct Heard(pub [Vec<f32>; 2]);

/// A folder with a bank, in which any file called `HZ.wav` is a second of that tone.
pub fn project(bank: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bank.toml"), format!("format = 1\n{bank}")).unwrap();
    for name in bank.split('\'') {
        if let Some(hz) = name.strip_suffix(".wav").and_then(|hz| hz.parse().ok()) {
            write_wav(&folder.path().join(name), RATE, &tone(hz, RATE), &[]);
        }
    }
    folder
}

pub fn load(bank: &str) -> Result<Bank, Error> {
    Bank::load(project(bank).path().join("bank.toml"))
}

pub fn tone(hz: f64, frames: usize) -> Vec<f32> {
    (0..frames).map(|at| LEVEL * (TAU * hz * at as f64 / RATE as f64).sin() as f32).collect()
}

/// Writes mono floats, followed by any further chunks.
pub fn write_wav(path: &Path, rate_hz: usize, samples: &[f32], chunks: &[u8]) {
    let words = |words: &[usize]| -> Vec<u8> {
        words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect()
    };
    let data: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    let format = words(&[16, 3 | 1 << 16, rate_hz, 4 * rate_hz, 4 | 32 << 16]);
    let body = [&b"WAVEfmt "[..], &format, b"data", &words(&[data.len()]), &data, chunks].concat();
    fs::write(path, [&b"RIFF"[..], &words(&[body.len()]), &body].concat()).unwrap();
}

impl Rig {
    /// The listener is at the origin.
    pub fn new(bank: &str) -> Self {
        Self::open(project(bank), "bank.toml")
    }

    pub fn open(folder: TempDir, file: &str) -> Self {
        Self::open_with(folder, file, |setup| setup)
    }

    pub fn open_with(folder: TempDir, file: &str, adjust: impl FnOnce(Setup) -> Setup) -> Self {
        let bank = Bank::load(folder.path().join(file)).unwrap();
        let output = Output::Offline { rate_hz: RATE as u32, channels: 2 };
        let mut audio = adjust(Setup::new(&bank).output(output)).solo();
        let renderer = audio.take_renderer().unwrap();
        let mut rig = Self { audio, bank, renderer, frames: 0, _folder: folder };
        rig.listen_from(Pose::at([0, 0, 0]));
        rig.audio.update(Duration::ZERO);
        rig.audio.update(rig.now());
        rig
    }

    pub fn listen_from(&mut self, pose: Pose) {
        self.audio.set_listener(pose);
    }

    pub fn play(&mut self, global: &str) {
        assert_eq!(self.audio.play(self.bank.global(global).unwrap()), Outcome::Accepted);
    }

    pub fn play_at(&mut self, spatial: &str, position: [f64; 3]) {
        assert_eq!(
            self.audio.play(self.bank.spatial(spatial).unwrap().at(position)),
            Outcome::Accepted
        );
    }

    /// Runs the game at 100 frames a second.
    pub fn run(&mut self, seconds: f64) -> Heard {
        self.run_with(seconds, |_| {})
    }

    pub fn run_with(&mut self, seconds: f64, mut frame: impl FnMut(&mut Self)) -> Heard {
        let mut samples = vec![0.0; 2 * FRAME * (seconds * 100.0).round() as usize];
        for block in samples.chunks_mut(2 * FRAME) {
            self.frames += FRAME;
            frame(self);
            self.audio.update(self.now());
            self.renderer.render(block);
        }
        Heard::of(&samples)
    }

    /// Lets changes take effect, and returns the tenth of a second after.
    pub fn settle(&mut self) -> Heard {
        self.run(0.2);
        self.run(0.1)
    }

    /// The game runs ahead of the output, so that every sound starts on its frame.
    pub fn now(&self) -> Duration {
        Duration::from_secs_f64((self.frames + FRAME) as f64 / RATE as f64)
    }
}

impl Heard {
    pub fn of(interleaved: &[f32]) -> Self {
        Self([0, 1].map(|ear| interleaved.iter().skip(ear).step_by(2).copied().collect()))
    }

    /// The amplitude of a frequency in each ear.
    pub fn ears(&self, hz: f64) -> [f32; 2] {
        self.0.each_ref().map(|samples| {
            let (count, mut sum) = (samples.len() as f64, [0.0; 2]);
            for (at, &sample) in samples.iter().enumerate() {
                let windowed = f64::from(sample) * (1.0 - (TAU * at as f64 / count).cos());
                let (sin, cos) = (TAU * hz * at as f64 / RATE as f64).sin_cos();
                sum = [sum[0] + windowed * sin, sum[1] + windowed * cos];
            }
            (2.0 * sum[0].hypot(sum[1]) / count) as f32
        })
    }

    /// A flat tone's level in the left ear, relative to its file.
    pub fn db(&self, hz: f64) -> f32 {
        decibels(self.ears(hz)[0] / LEVEL)
    }

    /// A placed tone's level in both ears together, relative to its file.
    pub fn placed_db(&self, hz: f64) -> f32 {
        let [left, right] = self.ears(hz);
        decibels(left.hypot(right) / LEVEL)
    }

    pub fn has(&self, hz: f64) -> bool {
        self.placed_db(hz) > -50.0
    }

    /// The frequency of a lone tone, from its first and last rising zero crossings.
    pub fn hz(&self) -> f32 {
        let rises = self.0[0].windows(2).enumerate().filter(|(_, it)| it[0] < 0.0 && it[1] >= 0.0);
        let times: Vec<f32> = rises.map(|(at, it)| at as f32 + it[0] / (it[0] - it[1])).collect();
        (times.len() - 1) as f32 * RATE as f32 / (times[times.len() - 1] - times[0])
    }

    pub fn peak(&self) -> f32 {
        self.0.iter().flatten().fold(0.0, |peak, sample| peak.max(sample.abs()))
    }

    /// How far the samples stray from any sine of this frequency, which shows up a click.
    pub fn roughness(&self, hz: f64) -> f32 {
        let turn = 2.0 * (TAU * hz / RATE as f64).cos() as f32;
        let threes = self.0.iter().flat_map(|samples| samples.windows(3));
        threes.fold(0.0, |worst, it| worst.max((it[0] + it[2] - turn * it[1]).abs()))
    }
}

pub fn decibels(ratio: f32) -> f32 {
    20.0 * ratio.log10()
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn assert_below(value: f32, limit: f32) {
    assert!(value < limit, "{value} is not below {limit}");
}
