//! Converts clips to the mixer's rate once, with a better filter than a voice could afford.

use cuecast_shared::{Clip, ClipError};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};

pub(super) const MIXER_RATE_HZ: f64 = 48_000.0;
/// The filter's length at the lower of the two rates. With this many, a 44.1 kHz file is flat to
/// 19 kHz; with fewer, it would lose treble.
const TAPS: usize = 192;
const BLOCK_FRAMES: usize = 1024;

/// The same sound, with the same level and onset, at the mixer's rate.
///
/// A one-shot's length is rounded to a whole frame. A loop's period must not change at all, or it
/// would drift from other loops and from the server, so its rate takes up the rounding.
pub(super) fn to_mixer_rate(clip: &Clip, looped: bool) -> Result<Clip, ClipError> {
    if clip.rate_hz() == MIXER_RATE_HZ {
        return Ok(clip.clone());
    }
    let repeats = if looped { clip.repeats() } else { 0..clip.frames() };
    let period_s = repeats.len() as f64 / clip.rate_hz();
    let period = (period_s * MIXER_RATE_HZ).round().max(1.0) as usize;
    let rate_hz = if looped { period as f64 / period_s } else { MIXER_RATE_HZ };
    let (ratio, channels) = (rate_hz / clip.rate_hz(), clip.channels());
    let taps = ((TAPS as f64 / ratio.min(1.0)) as usize).next_multiple_of(8);
    // The filter smears the introduction a little way into the loop, so what repeats starts later.
    let reach = if repeats.start > 0 { repeats.start + taps } else { 0 };
    let introduction = (reach as f64 * ratio) as usize;
    let frames = introduction + period;
    let filter = SincInterpolationParameters::new(taps, WindowFunction::BlackmanHarris2);
    let (lead, skipped) = align(&filter, ratio);
    let mut resampler =
        Async::<f32>::new_sinc(ratio, 1.0, &filter, BLOCK_FRAMES, channels, FixedAsync::Output)
            .expect("a clip's rate and channel count are positive");

    // Beyond its ends the filter sees silence around a one-shot, and more of a loop.
    let sample = |channel: usize, frame: isize| {
        let (start, length) = (repeats.start as isize, repeats.len() as isize);
        let wraps = looped && (start == 0 || frame >= start);
        let frame = if wraps { start + (frame - start).rem_euclid(length) } else { frame };
        let inside = usize::try_from(frame).ok().and_then(|at| clip.channel(channel).get(at));
        inside.copied().unwrap_or(0.0)
    };
    let blocks = (skipped + frames).div_ceil(BLOCK_FRAMES);
    let mut output = vec![0.0; blocks * BLOCK_FRAMES * channels];
    let (mut input, mut next) = (Vec::new(), -(lead as isize));
    for block in output.chunks_exact_mut(BLOCK_FRAMES * channels) {
        let needed = resampler.input_frames_next();
        input.clear();
        for frame in next..next + needed as isize {
            input.extend((0..channels).map(|channel| sample(channel, frame)));
        }
        next += needed as isize;
        const SIZED: &str = "the buffers are the size that the resampler asks for";
        let from = InterleavedSlice::new(&input, channels, needed).expect(SIZED);
        let mut to = InterleavedSlice::new_mut(block, channels, BLOCK_FRAMES).expect(SIZED);
        resampler.process_into_buffer(&from, &mut to, None).expect(SIZED);
    }
    Clip::new(rate_hz, channels, &output[skipped * channels..][..frames * channels])
        .map(|clip| clip.with_repeats(introduction..frames))
}

/// How many frames to feed ahead of the clip, and how many frames of output to drop.
///
/// The filter's delay is not a whole number of output frames. Of the leads that are long enough to
/// fill the filter, this picks the one that puts an output frame nearest to the clip's first.
fn align(filter: &SincInterpolationParameters, ratio: f64) -> (usize, usize) {
    /// Enough to try every phase between any usual rate and 48 kHz.
    const CANDIDATES: usize = 512;
    let delay = filter.sinc_len as f64 / 2.0 - 1.0 / filter.oversampling_factor as f64;
    let onset = |lead: usize| (lead as f64 + delay) * ratio - 1.0;
    let miss = |lead: usize| (onset(lead) - onset(lead).round()).abs();
    let shortest = filter.sinc_len;
    let nearer = |best, lead| if miss(lead) < miss(best) { lead } else { best };
    let lead = (shortest..shortest + CANDIDATES).fold(shortest, nearer);
    (lead, onset(lead).round() as usize)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    fn tone(hz: f64, rate_hz: f64, frames: usize) -> Vec<f32> {
        (0..frames).map(|frame| (TAU * hz * frame as f64 / rate_hz).cos() as f32).collect()
    }

    fn convert(samples: &[f32], rate_hz: f64, looped: bool) -> Clip {
        to_mixer_rate(&Clip::new(rate_hz, 1, samples).unwrap(), looped).unwrap()
    }

    fn worst_difference(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    }

    #[test]
    fn a_tone_keeps_its_level_length_and_phase_from_any_rate() {
        for rate in [8000, 11_025, 22_050, 32_000, 44_100, 44_101, 96_000, 192_000] {
            let clip = convert(&tone(1000.0, rate as f64, rate / 5), rate as f64, false);
            assert_eq!((clip.rate_hz(), clip.frames()), (48_000.0, 9600));
            let ideal = tone(1000.0, 48_000.0, 9600);
            let error = worst_difference(&clip.channel(0)[1000..8600], &ideal[1000..]);
            assert!(error < 0.007, "{rate} Hz is off by {error}");
        }
    }

    #[test]
    fn treble_stays_and_ultrasound_does_not_fold_back() {
        let peak = |hz, rate_hz| {
            let clip = convert(&tone(hz, rate_hz, 20_000), rate_hz, false);
            worst_difference(&clip.channel(0)[1000..4000], &[0.0; 3000])
        };
        assert!((peak(19_000.0, 44_100.0) - 1.0).abs() < 0.01);
        assert!(peak(25_000.0, 192_000.0) < 1e-4);
    }

    #[test]
    fn a_loop_keeps_its_period_and_has_no_seam() {
        for (frames, cycles) in [(1001, 20.0), (37, 1.0)] {
            let hz = cycles * 44_100.0 / frames as f64;
            let clip = convert(&tone(hz, 44_100.0, frames), 44_100.0, true);
            assert!((clip.duration_s() - frames as f64 / 44_100.0).abs() < 1e-15);
            let error = worst_difference(clip.channel(0), &tone(hz, clip.rate_hz(), clip.frames()));
            assert!(error < 0.003, "a loop of {frames} frames is off by {error}");
        }
    }

    #[test]
    fn one_frame_survives_at_either_extreme_of_rate() {
        for looped in [false, true] {
            assert_eq!(convert(&[1.0], 1000.0, looped).frames(), 48);
            assert_eq!(convert(&[1.0], 768_000.0, looped).frames(), 1);
        }
    }
}
