//! The convolution reverb: overlap-save in two sizes of partition.
//!
//! The start of the response is cut into chunks, and so adds no latency. The rest is cut into long
//! blocks, which are far cheaper, and the work on each is spread over the chunks that it spans.

use std::sync::Arc;

use cuecast_shared::Decibels;
use cuecast_shared::effect::{self, Settings};
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::signal::{Format, blend, flush, ramp, scale, sounds};
use super::smooth::{Pace, Smooth};
use super::{ProcessorError, Unit, response};
use crate::CHUNK;
use crate::kernels::Block;

/// A longer block would cost less on average, but its transforms would stand out as spikes.
const LONG_BLOCK: usize = 16 * CHUNK;
/// How late a [`Stage`] of long blocks is, and so how much of the response chunks must cover.
const HEAD_FRAMES: usize = 2 * (LONG_BLOCK - CHUNK);

pub(super) struct Convolution {
    /// Each channel's stages, whose outputs add up to its tail.
    stages: Vec<Vec<Stage>>,
    /// How long a sound stays in the stages.
    memory_frames: usize,
    sounding_frames: usize,
    gain: Smooth,
    mix: Smooth,
}

impl Convolution {
    pub fn new(effect: &effect::Convolution, format: Format) -> Result<Self, ProcessorError> {
        let clip = effect.response.clip.as_ref().ok_or(ProcessorError::NotLoaded)?;
        let responses = response::fit(clip, effect.normalize, format);
        let mut planner = RealFftPlanner::new();
        let stages = responses.iter().enumerate().map(|(channel, response)| {
            let (head, rest) = response.split_at(response.len().min(HEAD_FRAMES));
            // Starting two steps apart, no two channels have a long transform in the same chunk.
            [(head, CHUNK, 0), (rest, LONG_BLOCK, 2 * channel)]
                .into_iter()
                .filter(|(part, ..)| !part.is_empty())
                .map(|(part, block, step)| Stage::new(part, block, step, &mut planner))
                .collect()
        });
        Ok(Self {
            stages: stages.collect(),
            memory_frames: responses.iter().map(Vec::len).fold(0, usize::max) + 3 * LONG_BLOCK,
            sounding_frames: 0,
            gain: Smooth::default(),
            mix: Smooth::default(),
        })
    }
}

impl Unit for Convolution {
    fn set(&mut self, settings: &Settings, pace: Pace) -> Result<(), ProcessorError> {
        let Settings::Convolution { gain_db, mix } = settings else {
            return Err(ProcessorError::Kind);
        };
        self.gain.aim(Decibels(*gain_db).gain(), pace);
        self.mix.aim(*mix, pace);
        Ok(())
    }

    fn process(&mut self, channels: &mut [Block], _: &[Block]) {
        self.sounding_frames = if channels.iter().any(sounds) {
            self.memory_frames
        } else {
            self.sounding_frames.saturating_sub(CHUNK)
        };
        let (gain, mix) = (ramp(self.gain.advance()), ramp(self.mix.advance()));
        for (channel, stages) in channels.iter_mut().zip(&mut self.stages) {
            let mut wet = Block::SILENT;
            stages.iter_mut().for_each(|stage| stage.process(channel, &mut wet));
            scale(&mut wet, &gain);
            blend(channel, &wet, &mix);
        }
    }

    fn is_at_rest(&self) -> bool {
        self.sounding_frames == 0
    }
}

/// Real and imaginary parts kept apart, so that multiplying needs no shuffles.
#[derive(Clone)]
struct Spectrum {
    re: Vec<f32>,
    im: Vec<f32>,
}

impl Spectrum {
    fn store(&mut self, bins: &[Complex32]) {
        for ((re, im), bin) in self.re.iter_mut().zip(&mut self.im).zip(bins) {
            (*re, *im) = (flush(bin.re), flush(bin.im));
        }
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        let sums = self.re.iter_mut().zip(&mut self.im);
        let factors = a.re.iter().zip(&a.im).zip(b.re.iter().zip(&b.im));
        for ((re, im), ((a_re, a_im), (b_re, b_im))) in sums.zip(factors) {
            *re += a_re * b_re - a_im * b_im;
            *im += a_re * b_im + a_im * b_re;
        }
    }
}

/// Convolves one channel with equal partitions. Its output is `2 * (block - CHUNK)` frames late:
/// it waits for a block to fill, and then takes as long again over it.
struct Stage {
    block: usize,
    /// Chunks since a block last filled.
    step: usize,
    partitions: Vec<Spectrum>,
    /// A ring of past windows, in which the older follow `newest`.
    history: Vec<Spectrum>,
    newest: usize,
    sum: Spectrum,
    /// The last whole block of input, then the one that is filling.
    window: Vec<f32>,
    /// Only its second half is free of wrap-around.
    output: Vec<f32>,
    transform: Transform,
}

impl Stage {
    fn new(response: &[f32], block: usize, step: usize, planner: &mut RealFftPlanner<f32>) -> Self {
        let mut transform = Transform::new(2 * block, planner);
        let empty = Spectrum { re: vec![0.0; block + 1], im: vec![0.0; block + 1] };
        let mut partitions = vec![empty.clone(); response.len().div_ceil(block)];
        for (partition, samples) in partitions.iter_mut().zip(response.chunks(block)) {
            // A transform there and back multiplies by its length.
            let mut padded: Vec<f32> = samples.iter().map(|x| x / (2 * block) as f32).collect();
            padded.resize(2 * block, 0.0);
            transform.forward(&padded, partition);
        }
        Self {
            block,
            step,
            history: vec![empty.clone(); partitions.len()],
            partitions,
            newest: 0,
            sum: empty,
            window: vec![0.0; 2 * block],
            output: vec![0.0; 2 * block],
            transform,
        }
    }

    /// Adds this chunk's output to `out`.
    fn process(&mut self, input: &Block, out: &mut Block) {
        let (steps, count) = (self.block / CHUNK, self.partitions.len());
        self.window[self.block + self.step * CHUNK..][..CHUNK].copy_from_slice(&input.0);
        self.step = (self.step + 1) % steps;
        if self.step == 0 {
            self.newest = (self.newest + count - 1) % count;
            self.transform.forward(&self.window, &mut self.history[self.newest]);
            self.window.copy_within(self.block.., 0);
        }
        for age in count * self.step / steps..count * (self.step + 1) / steps {
            self.sum.add_product(&self.partitions[age], &self.history[(self.newest + age) % count]);
        }
        if self.step == steps - 1 {
            self.transform.inverse(&self.sum, &mut self.output);
            self.sum.re.fill(0.0);
            self.sum.im.fill(0.0);
        }
        let ready = &self.output[self.block + (self.step + 1) % steps * CHUNK..];
        out.iter_mut().zip(ready).for_each(|(out, sample)| *out += sample);
    }
}

/// A Fourier transform of one length, with all the memory that it works in.
struct Transform {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    samples: Vec<f32>,
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Transform {
    fn new(length: usize, planner: &mut RealFftPlanner<f32>) -> Self {
        let (forward, inverse) =
            (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
        let scratch = forward.get_scratch_len().max(inverse.get_scratch_len());
        Self {
            samples: forward.make_input_vec(),
            bins: forward.make_output_vec(),
            scratch: vec![Complex32::ZERO; scratch],
            forward,
            inverse,
        }
    }

    fn forward(&mut self, samples: &[f32], spectrum: &mut Spectrum) {
        self.samples.copy_from_slice(samples);
        let result =
            self.forward.process_with_scratch(&mut self.samples, &mut self.bins, &mut self.scratch);
        debug_assert!(result.is_ok(), "the buffers were made for this transform");
        spectrum.store(&self.bins);
    }

    fn inverse(&mut self, spectrum: &Spectrum, samples: &mut [f32]) {
        for (bin, (&re, &im)) in self.bins.iter_mut().zip(spectrum.re.iter().zip(&spectrum.im)) {
            *bin = Complex32::new(re, im);
        }
        let result = self.inverse.process_with_scratch(&mut self.bins, samples, &mut self.scratch);
        debug_assert!(result.is_ok(), "products of real signals' spectra are real at both ends");
    }
}
