//! What a mixer's speed must not be bought with: missing voices, memory and noise.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use cuecast_shared::Clip;

use super::scene::{BLOCK_FRAMES, RATE_HZ, Voice, Workload};
use super::{FEW_VOICES, Started};

const BLOCKS: usize = 4;
const TONE_HZ: f64 = 5000.0;
/// Both binary fractions and thousandths hold this exactly, so every mixer makes the same tone.
const TONE_PITCH: f32 = 1.375;

fn render(mixer: Started) -> Result<Vec<f32>> {
    let (mut mixer, mut out) = (mixer?, vec![0.0; 2 * BLOCK_FRAMES * BLOCKS]);
    out.chunks_mut(2 * BLOCK_FRAMES).for_each(|block| mixer.block(block));
    Ok(out)
}

/// Checks that the mix of all the voices is the sum of small mixes, which no mixer would thin out.
///
/// The two may differ by a hundredth of the energy of one voice at its farthest and dullest, so
/// leaving out any one voice fails.
pub fn prove_complete(voices: &[Voice], start: impl Fn(&[Voice]) -> Started) -> Result<()> {
    let energy = |samples: &[f32]| samples.iter().map(|sample| sample * sample).sum::<f32>();
    let mut difference = render(start(voices))?;
    for group in voices.chunks(FEW_VOICES) {
        difference.iter_mut().zip(render(start(group))?).for_each(|(all, part)| *all -= part);
    }
    let farthest = [0.0, 4.0, 30.0];
    let mut quietest = voices[0];
    (quietest.position, quietest.muffle) = (farthest, quietest.muffle.and(Some(0.9)));
    let (missing, least) = (energy(&difference), energy(&render(start(&[quietest]))?));
    ensure!(missing < least / 100.0, "the mix is off by {missing:e}, and one voice is {least:e}");
    Ok(())
}

/// The kilobytes that each voice adds to the heap, beyond the first few.
pub fn bytes_per_voice(voices: &[Voice], start: impl Fn(&[Voice]) -> Started) -> Result<f64> {
    let held = |voices: &[Voice]| -> Result<f64> {
        let before = malloc_bytes();
        let mut mixer = start(voices)?;
        mixer.block(&mut [0.0; 2 * BLOCK_FRAMES]);
        Ok(malloc_bytes() - before)
    };
    Ok((held(voices)? - held(&voices[..FEW_VOICES])?) / (voices.len() - FEW_VOICES) as f64 / 1e3)
}

/// What the C library has handed out, which covers the peers that are not in Rust.
#[allow(unsafe_code)]
fn malloc_bytes() -> f64 {
    #[repr(C)]
    struct Info([usize; 10]);
    // SAFETY: glibc's `mallinfo2` takes nothing, and returns ten sizes.
    unsafe extern "C" {
        safe fn mallinfo2() -> Info;
    }
    let Info([_, _, _, _, mapped, _, _, in_use, ..]) = mallinfo2();
    (mapped + in_use) as f64
}

/// Everything but the tone, as a percentage of its amplitude, when a tone is pitched up.
pub fn resampling_noise(start: fn(Workload, &[Clip], &[Voice]) -> Started) -> Result<f64> {
    let phase = |hz: f64, frame: usize| TAU * hz * frame as f64 / f64::from(RATE_HZ);
    let tone: Vec<f32> = (0..48_000).map(|frame| phase(TONE_HZ, frame).sin() as f32).collect();
    let clips = [Clip::new(RATE_HZ.into(), 1, &tone)?];
    let out = render(start(Workload::Full, &clips, &[Voice::still(TONE_PITCH)]))?;
    let last: Vec<f64> =
        out.iter().step_by(2).skip((BLOCKS - 1) * BLOCK_FRAMES).map(|&it| it.into()).collect();

    // The least-squares fit of a sine and a cosine.
    let wave = |frame| phase(TONE_HZ * f64::from(TONE_PITCH), frame).sin_cos();
    let sum = |term: &dyn Fn(f64, (f64, f64)) -> f64| -> f64 {
        last.iter().enumerate().map(|(frame, &sample)| term(sample, wave(frame))).sum()
    };
    let (ss, cc, sc) = (sum(&|_, (s, _)| s * s), sum(&|_, (_, c)| c * c), sum(&|_, (s, c)| s * c));
    let (xs, xc) = (sum(&|x, (s, _)| x * s), sum(&|x, (_, c)| x * c));
    let [a, b] = [xs * cc - xc * sc, xc * ss - xs * sc].map(|it| it / (ss * cc - sc * sc));
    Ok(100.0 * (sum(&|x, (s, c)| (x - a * s - b * c).powi(2)) / sum(&|x, _| x * x)).sqrt())
}
