//! Each player's recording, made small enough to go in the page: IMA ADPCM, at the highest rate
//! that fits.

use std::f32::consts::PI;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use audio_codec_algorithms::{AdpcmImaState, encode_adpcm_ima};
use hound::{SampleFormat, WavReader};

/// A page with more than this in it is slow to open.
const MAX_BYTES: u64 = 32 << 20;
/// By how much the rate may be divided. At 48 kHz the last leaves 6 kHz.
const DIVISORS: [usize; 6] = [1, 2, 3, 4, 6, 8];
/// The filter before a division has this many taps on each side, for each frame that is dropped.
const TAPS: usize = 4;

pub type Recording = WavReader<BufReader<File>>;

/// A stereo recording with one byte a frame: left in the low four bits, and right in the high.
pub struct Packed {
    pub rate_hz: u32,
    pub bytes: Vec<u8>,
}

/// The recording beside a trace, if there is one.
pub fn open(trace: &Path) -> Option<hound::Result<Recording>> {
    let name = trace.file_name()?.to_str()?.strip_suffix(crate::SUFFIX)?;
    let path = trace.with_file_name(format!("{name}.wav"));
    path.is_file().then(|| WavReader::open(path))
}

/// What to divide the rate by so that this many frames fit, if anything will do.
pub fn divisor(frames: u64) -> Option<usize> {
    DIVISORS.into_iter().find(|&divisor| frames / divisor as u64 <= MAX_BYTES)
}

pub fn pack(recording: Recording, divisor: usize) -> Packed {
    let rate_hz = recording.spec().sample_rate / divisor as u32;
    let taps = low_pass(divisor);
    let [left, right] = sides(recording, taps.len() / 2).map(|side| {
        let mut state = AdpcmImaState::new();
        let windows = side.windows(taps.len()).step_by(divisor);
        let filtered = windows.map(|it| it.iter().zip(&taps).map(|(a, b)| a * b).sum::<f32>());
        filtered.map(|it| encode_adpcm_ima((it * 32767.0) as i16, &mut state)).collect::<Vec<_>>()
    });
    let bytes = left.into_iter().zip(right).map(|(left, right)| left | right << 4);
    Packed { rate_hz, bytes: bytes.collect() }
}

/// The first two channels, with silence at each end. A file that was cut off gives what it has.
fn sides(mut recording: Recording, margin: usize) -> [Vec<f32>; 2] {
    let spec = recording.spec();
    let scale = 2_f32.powi(1 - i32::from(spec.bits_per_sample));
    let samples: Vec<f32> = match spec.sample_format {
        SampleFormat::Float => recording.samples().map_while(Result::ok).collect(),
        SampleFormat::Int => {
            recording.samples::<i32>().map_while(Result::ok).map(|it| it as f32 * scale).collect()
        }
    };
    let (channels, silence) = (usize::from(spec.channels), std::iter::repeat_n(0.0, margin));
    [0, 1].map(|side: usize| {
        let own = samples.iter().copied().skip(side.min(channels - 1)).step_by(channels);
        silence.clone().chain(own).chain(silence.clone()).collect()
    })
}

/// A windowed sinc that keeps what the divided rate can hold.
fn low_pass(divisor: usize) -> Vec<f32> {
    let half = (TAPS * (divisor - 1)) as i32;
    let taps = (-half..=half).map(|index| {
        let phase = PI * index as f32 / divisor as f32;
        let sinc = if index == 0 { 1.0 } else { phase.sin() / phase };
        sinc * (1.0 + (PI * index as f32 / (half + 1) as f32).cos())
    });
    let sum: f32 = taps.clone().sum();
    taps.map(|tap| tap / sum).collect()
}
