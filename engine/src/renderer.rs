//! The audio thread's half of the engine.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{Ordering, fence};

use rtrb::Consumer;

use crate::kernels::{Block, Kernels};
use crate::limiter::Limiter;
use crate::link::{Message, RendererEnd, Shared};
use crate::mixer::Mixer;
use crate::speakers::MAX_SPEAKERS;
use crate::time::Now;
use crate::{CHUNK, Config, LOOKAHEAD_FRAMES, drift};

/// Makes the samples. It never locks, logs, allocates or frees, until it is dropped.
///
/// It can outlive its machine, whose loops, streams, feeds and sounds of over 2 s then fade.
pub struct Renderer {
    messages: Consumer<Message>,
    shared: Arc<Shared>,
    kernels: &'static Kernels,
    mixer: Mixer,
    limiter: Limiter,
    now: Now,
    channels: usize,
    /// The chunk being handed out, by channel and then interleaved. Both are stale if it is silent.
    planar: Vec<Block>,
    ready: Vec<f32>,
    ready_sounds: bool,
    /// How much of `ready` has been handed out.
    cursor: usize,
    samples_rendered: u64,
    has_wound_up: bool,
}

impl fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Renderer({} channels at {} Hz)", self.channels, self.now.rate_hz)
    }
}

impl Renderer {
    pub(crate) fn new(config: &Config, link: RendererEnd) -> Self {
        let RendererEnd { messages, returns, shared } = link;
        let kernels = Kernels::select(config.instructions);
        let rate_hz = f64::from(config.sample_rate_hz);
        let mixer = Mixer::new(config, kernels, returns, Arc::clone(&shared));
        Self {
            messages,
            shared,
            kernels,
            limiter: Limiter::new(mixer.channels(), rate_hz),
            planar: vec![Block::SILENT; mixer.channels()],
            mixer,
            now: Now { frame: 0, rate_hz, offset_s: 0.0, drift_frames: 0 },
            channels: config.channels,
            ready: vec![0.0; CHUNK * config.channels],
            ready_sounds: false,
            cursor: CHUNK * config.channels,
            samples_rendered: 0,
            has_wound_up: false,
        }
    }

    /// Overwrites `interleaved` with the next samples, each from -1 to 1.
    ///
    /// Any length will do, even part of a frame, and the samples do not depend on it.
    pub fn render(&mut self, mut interleaved: &mut [f32]) {
        self.samples_rendered += interleaved.len() as u64;
        let earliest = self.frames_rendered() + LOOKAHEAD_FRAMES;
        self.shared.earliest_s.set(earliest as f64 / self.now.rate_hz);
        while !interleaved.is_empty() {
            if self.cursor == self.ready.len() {
                self.refill();
            }
            let ready = &self.ready[self.cursor..];
            let (out, rest) = interleaved.split_at_mut(ready.len().min(interleaved.len()));
            if self.ready_sounds {
                out.copy_from_slice(&ready[..out.len()]);
            } else {
                out.fill(0.0);
            }
            self.cursor += out.len();
            interleaved = rest;
        }
    }

    /// How many whole frames have been handed out.
    pub fn frames_rendered(&self) -> u64 {
        self.samples_rendered / self.channels as u64
    }

    #[cfg(feature = "device")]
    pub(crate) fn count_glitches(&self, glitches: u64) {
        (0..glitches).for_each(|_| self.shared.counts.device_glitches.bump());
    }

    fn refill(&mut self) {
        // Running the mix a chunk ahead hides the limiter's delay.
        if self.now.frame == 0 {
            self.mix_chunk();
        }
        self.ready_sounds = self.mix_chunk();
        self.cursor = 0;
        if self.ready_sounds {
            interleave(&self.planar, self.channels, &mut self.ready);
        }
    }

    /// Mixes a chunk, and returns whether the one before it, now in `planar`, holds any sound.
    fn mix_chunk(&mut self) -> bool {
        let is_alone = self.messages.is_abandoned();
        fence(Ordering::Acquire);
        // Only what is there already, or a busy sender could keep the audio thread here.
        let messages = self.messages.read_chunk(self.messages.slots());
        self.now.offset_s = self.shared.offset_s.get();
        self.now.drift_frames = drift::follow(self.now.drift_frames, &self.now);
        if let Ok(messages) = messages {
            for message in messages {
                self.mixer.handle(message, &self.now);
            }
        }
        if is_alone && !std::mem::replace(&mut self.has_wound_up, true) {
            self.mixer.wind_up();
        }
        let mix = self.mixer.mix(&self.now).unwrap_or_default();
        let mut peak = if mix.is_empty() { 0.0 } else { (self.kernels.peak)(mix) };
        if !peak.is_finite() {
            self.shared.counts.faults.bump();
            peak = 0.0;
        }
        self.now.frame = self.now.end();
        self.limiter.process(self.kernels, mix, peak, &mut self.planar)
    }
}

fn interleave(planar: &[Block], channels: usize, out: &mut [f32]) {
    if let ([left, right], 2) = (planar, channels) {
        for ((frame, left), right) in out.as_chunks_mut().0.iter_mut().zip(&left.0).zip(&right.0) {
            *frame = [*left, *right];
        }
        return;
    }
    for (channel, block) in planar.iter().enumerate().take(channels.min(MAX_SPEAKERS)) {
        for (frame, sample) in out.chunks_exact_mut(channels).zip(block.iter()) {
            frame[channel] = *sample;
        }
    }
}
