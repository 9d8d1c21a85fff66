//! Each effect against its formula, and the rig that they share.

mod dynamics;
mod filters;
mod running;
mod spaces;

use std::f64::consts::TAU;

use cuecast_shared::Clip;
use cuecast_shared::bank::Take;
use cuecast_shared::effect::{Convolution, Effect};
use realfft::num_complex::Complex64;

use super::Processor;
use crate::CHUNK;
use crate::kernels::Block;

const RATE_HZ: f64 = 48_000.0;

fn frames(seconds: f64) -> usize {
    (seconds * RATE_HZ).round() as usize
}

/// Whole chunks of a signal that is given by its frame.
fn signal(seconds: f64, sample: impl FnMut(usize) -> f32) -> Vec<f32> {
    (0..frames(seconds).next_multiple_of(CHUNK)).map(sample).collect()
}

fn impulse(seconds: f64) -> Vec<f32> {
    signal(seconds, |frame| f32::from(frame == 0))
}

fn sine(hz: f64, amplitude: f32, seconds: f64) -> Vec<f32> {
    signal(seconds, |frame| amplitude * (TAU * hz * frame as f64 / RATE_HZ).sin() as f32)
}

fn noise(mut seed: u32, seconds: f64) -> Vec<f32> {
    signal(seconds, |_| {
        seed = seed.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        seed as i32 as f32 / i32::MAX as f32
    })
}

fn build(effect: &Effect, channels: usize) -> Processor {
    Processor::new(effect, RATE_HZ, channels).unwrap()
}

/// A convolution that gives only its response, as recorded.
fn convolution(rate_hz: f64, channels: usize, interleaved: &[f32]) -> Convolution {
    let take = Take::new("", Clip::new(rate_hz, channels, interleaved).unwrap());
    Convolution { normalize: false, mix: 1.0, ..Convolution::new(take) }
}

fn run_keyed(processor: &mut Processor, input: &[&[f32]], key: Option<&[f32]>) -> Vec<Vec<f32>> {
    let mut output = vec![Vec::new(); input.len()];
    for start in (0..input[0].len()).step_by(CHUNK) {
        let block = |samples: &[f32]| Block(samples[start..][..CHUNK].try_into().unwrap());
        let mut blocks: Vec<Block> = input.iter().copied().map(block).collect();
        processor.process(&mut blocks, key.map(block).as_ref().map(std::slice::from_ref));
        output.iter_mut().zip(blocks).for_each(|(output, block)| output.extend(block.0));
    }
    output
}

fn run(effect: &Effect, input: &[&[f32]]) -> Vec<Vec<f32>> {
    run_keyed(&mut build(effect, input.len()), input, None)
}

fn feed(processor: &mut Processor, input: &[f32]) -> Vec<f32> {
    run_keyed(processor, &[input], None).remove(0)
}

fn run_mono(effect: &Effect, input: &[f32]) -> Vec<f32> {
    feed(&mut build(effect, 1), input)
}

/// An impulse response's gain at one frequency.
fn gain_at(response: &[f32], hz: f64, rate_hz: f64) -> f64 {
    let term = |(frame, &sample): (usize, &f32)| {
        Complex64::from_polar(f64::from(sample), TAU * hz * frame as f64 / rate_hz)
    };
    response.iter().enumerate().map(term).sum::<Complex64>().norm()
}

/// Not a number if any sample is not.
fn peak(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample.abs()).max_by(f32::total_cmp).unwrap()
}

fn energy(samples: &[f32]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample).powi(2)).sum()
}

fn decibels(gain: f32) -> f32 {
    20.0 * gain.log10()
}

#[track_caller]
fn assert_near<T: Into<f64>>(found: T, wanted: T, tolerance: f64) {
    let (found, wanted) = (found.into(), wanted.into());
    assert!((found - wanted).abs() <= tolerance, "{found} is not within {tolerance} of {wanted}");
}
