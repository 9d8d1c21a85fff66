//! Fits a recorded impulse response to an output's rate and speakers.

use std::f64::consts::PI;

use cuecast_shared::Clip;

use super::signal::{Format, Side};

/// The resampling kernel's zero crossings on each side. Fewer would dull the top of the tail.
const CROSSINGS: usize = 16;
/// The kernel's points for each crossing, between which it is read as straight lines.
const RESOLUTION: usize = 256;

/// The response for each output channel. The low-frequency channel's is empty.
pub(super) fn fit(clip: &Clip, normalize: bool, format: Format) -> Vec<Vec<f32>> {
    let (mono, ratio) = (clip.to_mono(), f64::from(format.rate_hz) / clip.rate_hz());
    let recorded = |channel: usize| match format.side(channel) {
        Side::Bass => &[][..],
        _ if clip.channels() == format.channels => clip.channel(channel),
        Side::Left if clip.channels() > 1 => clip.channel(0),
        Side::Right if clip.channels() > 1 => clip.channel(1),
        _ => mono.channel(0),
    };
    let mut responses: Vec<Vec<f32>> =
        (0..format.channels).map(|channel| resample(recorded(channel), ratio)).collect();
    let energy = |samples: &Vec<f32>| samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>();
    // One gain for every channel keeps the recording's balance.
    let loudest = responses.iter().map(energy).fold(0.0, f64::max);
    if normalize && loudest > 0.0 {
        let gain = loudest.sqrt().recip();
        for sample in responses.iter_mut().flatten() {
            *sample = (f64::from(*sample) * gain) as f32;
        }
    }
    responses
}

/// The same filter at `ratio` times the rate. Its gain is kept, not the size of its samples.
fn resample(samples: &[f32], ratio: f64) -> Vec<f32> {
    if ratio == 1.0 {
        return samples.to_vec();
    }
    let windowed_sinc = |point: usize| {
        let angle = PI * point as f64 / RESOLUTION as f64;
        let along = angle / CROSSINGS as f64;
        let blackman = 0.42 + 0.5 * along.cos() + 0.08 * (2.0 * along).cos();
        if point == 0 { 1.0 } else { blackman * angle.sin() / angle }
    };
    let kernel: Vec<f64> = (0..CROSSINGS * RESOLUTION + 2).map(windowed_sinc).collect();
    let bandwidth = ratio.min(1.0);
    let reach = CROSSINGS as f64 / bandwidth;
    let sample_at = |frame: usize| {
        let centre = frame as f64 / ratio;
        let end = samples.len().min((centre + reach) as usize + 1);
        let terms = ((centre - reach).ceil() as usize..end).map(|index| {
            let position = (index as f64 - centre).abs() * bandwidth * RESOLUTION as f64;
            let point = position as usize;
            let slope = kernel[point + 1] - kernel[point];
            f64::from(samples[index]) * (kernel[point] + slope * (position - point as f64))
        });
        (terms.sum::<f64>() * bandwidth / ratio) as f32
    };
    (0..(samples.len() as f64 * ratio).ceil() as usize).map(sample_at).collect()
}
