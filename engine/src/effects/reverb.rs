//! The algorithmic reverb: a diffuser, then a feedback delay network of sixteen lines.
//!
//! The diffuser turns each sample into thousands of echoes, and has no feedback that could ring.
//! The network's matrix loses nothing, so each line's loss alone sets the decay. Every loop is at
//! least a chunk long, which lets whole chunks be mixed at a time.

use std::array::from_fn;
use std::f32::consts::PI;

use cuecast_shared::effect::{self, Settings};

use super::line::{Head, Line};
use super::signal::{Format, Side, add_scaled, blend, flush, ramp};
use super::smooth::{Pace, Smooth};
use super::{ProcessorError, Unit};
use crate::CHUNK;
use crate::kernels::Block;

const LINES: usize = 16;
/// The longest delay in each step of the diffuser. Longer steps would soften the tail's onset.
const DIFFUSION_S: [f32; 3] = [0.004, 0.009, 0.017];
/// The longest loop, at sizes 0 and 1.
const LONGEST_LOOP_S: [f32; 2] = [0.02, 0.13];
/// The shortest loop, as a share of the longest. Loops that are more alike would flutter.
const SHORTEST_LOOP: f32 = 0.35;
/// The fewest passes round the longest loop in one decay. With fewer, the tail falls in steps.
const MIN_PASSES: f32 = 6.0;
/// Where damping starts. Any lower, and it would shorten the decay of the middle too.
const TREBLE_HZ: f32 = 5000.0;
/// The share of the treble's decay time that full damping takes away.
const MAX_DAMPING: f32 = 0.8;
/// The low-passes settle on this in silence, where they would otherwise decay into denormals.
const FLOOR: f32 = 1e-20;

type Blocks = [Block; LINES];

/// One line of the diffuser.
struct Scatter {
    line: Line,
    delay_frames: usize,
    inverts: bool,
}

/// One line of the network.
struct Loop {
    line: Line,
    head: Head,
    bass_gain: Smooth,
    treble_gain: Smooth,
}

pub(super) struct Reverb {
    /// The channels that take part, each with its pre-delay.
    inputs: Vec<(usize, Line)>,
    format: Format,
    pre_delay: Head,
    diffuser: [[Scatter; LINES]; DIFFUSION_S.len()],
    loops: [Loop; LINES],
    /// The one-pole low-passes that part each loop's bass from its treble.
    split_gain: f32,
    split_states: [f32; LINES],
    input_gain: Smooth,
    mix: Smooth,
}

impl Reverb {
    pub fn new(format: Format) -> Self {
        // A fixed seed gives every machine the same room.
        let mut seed = 1_u32;
        let mut random = || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 8) as f32 / (1 << 24) as f32
        };
        let diffuser = DIFFUSION_S.map(|longest_s| {
            from_fn(|index| {
                let delay_frames =
                    format.frames(longest_s * (index as f32 + random()) / LINES as f32);
                Scatter { line: Line::new(delay_frames), delay_frames, inverts: random() < 0.5 }
            })
        });
        let loops = loop_frames(LONGEST_LOOP_S[1], format).map(|frames| Loop {
            line: Line::new(frames),
            head: Head::default(),
            bass_gain: Smooth::default(),
            treble_gain: Smooth::default(),
        });
        let inputs = (0..format.channels)
            .filter(|&channel| format.side(channel) != Side::Bass)
            .map(|channel| (channel, Line::new(format.frames(effect::Reverb::MAX_PRE_DELAY_S))));
        let warped = (PI * (TREBLE_HZ / format.rate_hz).min(0.4)).tan();
        Self {
            inputs: inputs.collect(),
            format,
            pre_delay: Head::default(),
            diffuser,
            loops,
            split_gain: warped / (1.0 + warped),
            split_states: [0.0; LINES],
            input_gain: Smooth::default(),
            mix: Smooth::default(),
        }
    }

    /// Deals the channels out to the lines, and smears them in time.
    fn diffuse(&mut self, channels: &[Block]) -> Blocks {
        self.pre_delay.advance();
        self.inputs.iter_mut().for_each(|(channel, line)| line.push(&channels[*channel]));
        let mut blocks: Blocks =
            from_fn(|index| self.pre_delay.read(&self.inputs[index % self.inputs.len()].1));
        for step in &mut self.diffuser {
            for (block, scatter) in blocks.iter_mut().zip(step) {
                scatter.line.push(block);
                *block = scatter.line.read(scatter.delay_frames);
                if scatter.inverts {
                    block.iter_mut().for_each(|sample| *sample = -*sample);
                }
            }
            hadamard(&mut blocks);
        }
        blocks
    }

    /// What comes back from the loops during this chunk, after their losses.
    fn returns(&mut self) -> Blocks {
        self.loops.iter_mut().for_each(|path| path.head.advance());
        let mut blocks = self.loops.each_ref().map(|path| path.head.read(&path.line));
        // Taking the lines in turn for each frame keeps sixteen recursions in flight at once.
        let (mut bass, mut states) = (blocks, self.split_states);
        for frame in 0..CHUNK {
            for (bass, state) in bass.iter_mut().zip(&mut states) {
                let step = (bass[frame] + FLOOR - *state) * self.split_gain;
                bass[frame] = *state + step;
                *state = bass[frame] + step;
            }
        }
        self.split_states = states;
        for ((block, bass), path) in blocks.iter_mut().zip(&bass).zip(&mut self.loops) {
            let (low, high) = (ramp(path.bass_gain.advance()), ramp(path.treble_gain.advance()));
            for frame in 0..CHUNK {
                block[frame] =
                    bass[frame] * low[frame] + (block[frame] - bass[frame]) * high[frame];
            }
        }
        hadamard(&mut blocks);
        blocks
    }
}

/// The loops' lengths: distinct primes, so that their echoes seldom coincide. None gets shorter
/// as `longest_s` grows.
fn loop_frames(longest_s: f32, format: Format) -> [usize; LINES] {
    let mut frames = CHUNK;
    from_fn(|index| {
        let share = SHORTEST_LOOP.powf(1.0 - index as f32 / (LINES - 1) as f32);
        frames = format.frames(longest_s * share).max(frames + 1);
        while (2..=frames.isqrt()).any(|factor| frames.is_multiple_of(factor)) {
            frames += 1;
        }
        frames
    })
}

/// Mixes every line equally into every other, keeping their total energy.
fn hadamard(blocks: &mut Blocks) {
    for span in [1, 2, 4, 8] {
        let gain = if span == 1 { (LINES as f32).sqrt().recip() } else { 1.0 };
        for group in blocks.chunks_exact_mut(2 * span) {
            let (sums, differences) = group.split_at_mut(span);
            for (sum, difference) in sums.iter_mut().zip(differences) {
                for (a, b) in sum.iter_mut().zip(difference.iter_mut()) {
                    (*a, *b) = ((*a + *b) * gain, (*a - *b) * gain);
                }
            }
        }
    }
}

impl Unit for Reverb {
    fn set(&mut self, settings: &Settings, pace: Pace) -> Result<(), ProcessorError> {
        let Settings::Reverb(reverb) = settings else { return Err(ProcessorError::Kind) };
        let [smallest_s, largest_s] = LONGEST_LOOP_S;
        let longest_s = (smallest_s + (largest_s - smallest_s) * reverb.size)
            .min(reverb.decay_s / MIN_PASSES)
            .min(largest_s);
        let treble_decay_s = reverb.decay_s * (1.0 - MAX_DAMPING * reverb.damping);
        let mut kept_energy = 0.0;
        for (path, frames) in self.loops.iter_mut().zip(loop_frames(longest_s, self.format)) {
            let loop_s = frames as f32 / self.format.rate_hz;
            let gain = |decay_s: f32| flush(0.001_f32.powf(loop_s / decay_s));
            // A loop is read before its chunk is written, so it is a chunk late already.
            path.head.aim(frames - CHUNK, pace);
            path.bass_gain.aim(gain(reverb.decay_s), pace);
            path.treble_gain.aim(gain(treble_decay_s), pace);
            kept_energy += gain(reverb.decay_s).powi(2) / LINES as f32;
        }
        // Putting in what one pass loses makes a long tail no louder than a short one.
        self.input_gain.aim((1.0 - kept_energy).sqrt(), pace);
        self.pre_delay.aim(self.format.frames(reverb.pre_delay_s), pace);
        self.mix.aim(reverb.mix, pace);
        Ok(())
    }

    fn process(&mut self, channels: &mut [Block], _: &[Block]) {
        let (input_gain, mix) = (ramp(self.input_gain.advance()), ramp(self.mix.advance()));
        let (diffused, mut tails) = (self.diffuse(channels), self.returns());
        for ((tail, diffused), path) in tails.iter_mut().zip(&diffused).zip(&mut self.loops) {
            add_scaled(tail, diffused, &input_gain);
            path.line.push(tail);
        }
        for (index, (channel, tail)) in channels.iter_mut().zip(&tails).enumerate() {
            let is_bass = self.format.side(index) == Side::Bass;
            blend(channel, &if is_bass { Block::SILENT } else { Block(tail.map(flush)) }, &mix);
        }
    }

    fn is_at_rest(&self) -> bool {
        self.loops.iter().all(|path| path.line.is_silent())
            && self.diffuser.as_flattened().iter().all(|scatter| scatter.line.is_silent())
            && self.inputs.iter().all(|(_, line)| line.is_silent())
    }
}
