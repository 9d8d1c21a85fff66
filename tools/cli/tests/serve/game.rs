//! A game whose every cue is a tone of its own, so that a recording shows which were heard.

use std::f32::consts::TAU;
use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::process::run;

pub const RATE_HZ: u32 = 48_000;
/// 50 ms, which is a whole number of cycles of every tone.
pub const BLOCK_FRAMES: usize = 2400;
const TONE_BLOCKS: usize = 4;
const LEVEL: f32 = 0.125;
/// A sound that is beside a listener is 16 dB down in the far ear.
pub const ON_THE_LEFT: [f32; 2] = [0.988, 0.157];
pub const ON_THE_RIGHT: [f32; 2] = [0.157, 0.988];

/// Each cue's name, frequency and rules.
pub const CUES: [(&str, f32, &str); 6] = [
    ("engine", 500.0, "kind = 'spatial', loop = true, trigger = 'owner'"),
    ("alarm", 1500.0, "kind = 'global', loop = true"),
    ("wind", 2500.0, "kind = 'global', loop = true"),
    ("shot", 3500.0, "kind = 'spatial', trigger = 'owner'"),
    ("bell", 4500.0, "kind = 'global'"),
    ("river", 5500.0, "kind = 'spatial', loop = true"),
];

pub fn write_wav(path: &Path, channels: u16, samples: impl IntoIterator<Item = f32>) {
    let sample_format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels, sample_rate: RATE_HZ, bits_per_sample: 32, sample_format };
    let mut wav = hound::WavWriter::create(path, spec).unwrap();
    samples.into_iter().for_each(|sample| wav.write_sample(sample).unwrap());
    wav.finalize().unwrap();
}

fn phase(hz: f32, frame: usize) -> f32 {
    TAU * (hz * (frame % BLOCK_FRAMES) as f32 / RATE_HZ as f32).fract()
}

/// A folder with `bank.toml` and its sounds.
pub fn game_folder() -> TempDir {
    let (folder, mut bank) = (tempfile::tempdir().unwrap(), "format = 1\n".to_owned());
    for (name, hz, rules) in CUES {
        let tone = (0..TONE_BLOCKS * BLOCK_FRAMES).map(|frame| LEVEL * phase(hz, frame).sin());
        write_wav(&folder.path().join(format!("{name}.wav")), 1, tone);
        bank += &format!("cue.{name} = {{ sounds = '{name}.wav', {rules} }}\n");
    }
    fs::write(folder.path().join("bank.toml"), bank).unwrap();
    folder
}

/// A folder with `bank.pack` and `cuecast.key`, and no sound files.
pub fn server_folder() -> TempDir {
    let (game, folder) = (game_folder(), tempfile::tempdir().unwrap());
    run(game.path(), "pack bank.toml --out bank.pack");
    fs::copy(game.path().join("bank.pack"), folder.path().join("bank.pack")).unwrap();
    run(folder.path(), "keygen");
    folder
}

/// The level of a cue in each ear of a stereo block, where 1 is one copy at full volume.
pub fn levels(block: &[f32], cue: &str) -> [f32; 2] {
    let (_, hz, _) = CUES.into_iter().find(|it| it.0 == cue).unwrap();
    // A client that is catching up plays as much as 0.2% fast or slow.
    let pitches = [0.998, 0.999, 1.0, 1.001, 1.002];
    [0, 1].map(|ear| {
        pitches.map(|pitch| strength(&block[ear..], hz * pitch)).into_iter().fold(0.0, f32::max)
    })
}

/// Goertzel's measure of one frequency, in every other sample.
fn strength(samples: &[f32], hz: f32) -> f32 {
    let twice_cos = 2.0 * f64::from(TAU * hz / RATE_HZ as f32).cos();
    let step =
        |(last, before), &sample: &f32| (f64::from(sample) + twice_cos * last - before, last);
    let (last, before) = samples.iter().step_by(2).fold((0.0, 0.0), step);
    let power: f64 = last * last + before * before - twice_cos * last * before;
    2.0 * power.max(0.0).sqrt() as f32 / BLOCK_FRAMES as f32 / LEVEL
}

pub fn is_audible([left, right]: [f32; 2]) -> bool {
    left.hypot(right) > 0.1
}

/// What a client rendered.
pub struct Recording(Vec<f32>);

impl Recording {
    pub fn read(path: &Path) -> Self {
        Self(hound::WavReader::open(path).unwrap().into_samples().map(Result::unwrap).collect())
    }

    pub fn levels(&self, cue: &str) -> Vec<[f32; 2]> {
        self.0.chunks_exact(2 * BLOCK_FRAMES).map(|block| levels(block, cue)).collect()
    }

    /// How many times each ear heard a one-shot at full volume.
    pub fn plays(&self, cue: &str) -> [f32; 2] {
        let heard: Vec<_> = self.levels(cue).into_iter().filter(|&it| is_audible(it)).collect();
        [0, 1].map(|ear| heard.iter().map(|it| it[ear]).sum::<f32>() / TONE_BLOCKS as f32)
    }

    /// The most that each ear heard of a cue.
    pub fn peak(&self, cue: &str) -> [f32; 2] {
        self.levels(cue).iter().fold([0.0; 2], |peak, it| [0, 1].map(|ear| it[ear].max(peak[ear])))
    }
}

#[track_caller]
pub fn assert_near(heard: [f32; 2], expected: [f32; 2], what: &str) {
    let is_near = (0..2).all(|ear| (heard[ear] - expected[ear]).abs() < 0.1);
    assert!(is_near, "{what}: heard {heard:?}, and expected {expected:?}");
}
