//! Plays a voice's source at the output's rate.

use cuecast_shared::Clip;

use super::gap::Gap;
use super::input::{Input, Row};
use crate::CHUNK;
use crate::counters::Counts;
use crate::kernels::{Block, Kernels, PHASE_BITS, PHASE_ONE, prefetch};
use crate::speakers::MAX_SPEAKERS;

/// The most source frames for each output frame, which bounds what a voice can cost.
const MAX_STEP: f64 = 256.0;
/// The most source frames gathered at a time.
const WINDOW: usize = 1024;

/// What readers borrow from the mixer.
pub(crate) struct Reading<'a> {
    pub kernels: &'static Kernels,
    pub counts: &'a Counts,
    pub window: &'a mut Window,
}

/// Room to lay source frames side by side across a seam.
pub(crate) struct Window([f32; WINDOW + 4]);

impl Window {
    pub fn new() -> Self {
        Self([0.0; _])
    }
}

/// The fields that every chunk needs come first, to share a cache line.
#[repr(C)]
pub(crate) struct Reader {
    /// The position in the current input, in fixed point.
    pub(super) phase: u64,
    step: u64,
    /// The pitch that `step` is for, or NaN if there is none yet.
    pitch: f32,
    rows: u8,
    mixes_to_mono: bool,
    ended: bool,
    /// Whether `gap` has work to do.
    is_healing: bool,
    current: Input,
    starved: bool,
    gap: Gap,
    /// For each row, the frame that was played before the current input's frame 0.
    before: [f32; MAX_SPEAKERS],
}

impl Reader {
    pub fn new(input: Input, mixes_to_mono: bool) -> Self {
        Self {
            phase: 0,
            step: PHASE_ONE,
            pitch: f32::NAN,
            rows: if mixes_to_mono { 1 } else { input.width() as u8 },
            mixes_to_mono,
            ended: false,
            is_healing: false,
            starved: true,
            gap: Gap::new(),
            current: input,
            before: [0.0; _],
        }
    }

    /// How many signals it makes: one, or the first few channels of 7.1.
    pub fn rows(&self) -> usize {
        usize::from(self.rows)
    }

    pub fn has_ended(&self) -> bool {
        self.ended && !self.gap.rings()
    }

    pub fn current(&self) -> &Input {
        &self.current
    }

    pub fn into_input(self) -> Input {
        self.current
    }

    /// Goes to a time in the current source.
    pub fn seek(&mut self, seconds: f64) {
        let (frames, length) = (seconds * self.current.rate_hz, self.current.frames as f64);
        let frames = match &self.current {
            input if input.looped && frames >= length => {
                let start = f64::from(input.loop_start);
                start + (frames - length) % (length - start)
            }
            input if input.is_feed() => frames.min(f64::from(1 << 30)),
            _ => frames.min(length),
        };
        // A hair off a whole frame is rounding, and would cost resampling for the voice's life.
        let frames = if (frames - frames.round()).abs() < 1e-3 { frames.round() } else { frames };
        self.phase = (frames * PHASE_ONE as f64) as u64;
    }

    pub fn step(&self) -> u64 {
        self.step
    }

    /// Its clip, if that is mono, and how many chunks it can play with both ends out of reach.
    pub fn clear_run(&self) -> Option<(&Clip, u32)> {
        let clip = self.current.as_clip().filter(|clip| clip.channels() == 1)?;
        let room =
            (self.current.frames as u64 * PHASE_ONE).checked_sub(self.phase + 3 * PHASE_ONE)?;
        let chunks = u32::try_from(room / (CHUNK as u64 * self.step)).unwrap_or(u32::MAX);
        (self.index() > 0 && chunks > 0 && !self.ended && !self.is_healing)
            .then_some((clip, chunks))
    }

    #[inline]
    pub fn set_pitch(&mut self, pitch: f32, output_rate_hz: f64) {
        if pitch != self.pitch {
            self.pitch = pitch;
            self.step = to_step(f64::from(pitch) * self.current.rate_hz / output_rate_hz);
        }
    }

    /// Asks for the samples of the next chunk, or the most of them at a high pitch.
    #[inline]
    pub fn prefetch(&self) {
        if let Some(address) = self.current.mono_address {
            let next = address.get() + self.index() * size_of::<f32>();
            prefetch(next, 9);
            if self.step > PHASE_ONE {
                prefetch(next + 9 * 64, 3);
            }
        }
    }

    /// Whether the next chunk lies in a clip just as it should be played.
    #[inline]
    pub fn can_lend(&self) -> bool {
        self.step == PHASE_ONE
            && self.phase.is_multiple_of(PHASE_ONE)
            && self.index() + CHUNK < self.current.frames
            && self.rows == 1
            && !self.is_healing
            && self.current.mono_address.is_some()
    }

    /// Plays a chunk without copying it, where [`Reader::can_lend`] allows.
    #[inline]
    pub fn lend(&mut self) -> Option<&[f32; CHUNK]> {
        let first = self.index();
        self.phase += CHUNK as u64 * PHASE_ONE;
        self.current.as_mono()?.get(first..)?.first_chunk()
    }

    /// Plays a chunk from frame `first` into `rows`, which may be empty to only move on.
    #[inline]
    pub fn read(&mut self, rows: &mut [Block], first: usize, rate_hz: f64, with: &mut Reading<'_>) {
        let end = self.phase + CHUNK as u64 * self.step;
        let within = self.index() > 0 && (end >> PHASE_BITS) as usize + 3 <= self.current.frames;
        let is_mono = self.current.mono_address.is_some() && self.rows == 1;
        if within && first == 0 && is_mono && !self.is_healing {
            if let [row] = rows
                && let Some(samples) = self.current.as_mono()
            {
                resample(with.kernels, samples, self.phase - PHASE_ONE, self.step, &mut **row);
            }
            self.phase = end;
        } else {
            self.read_in_pieces(rows, first, rate_hz, with);
        }
    }

    fn read_in_pieces(
        &mut self,
        rows: &mut [Block],
        first: usize,
        rate_hz: f64,
        with: &mut Reading<'_>,
    ) {
        let (mut done, mut ran_dry_at) = (first, None);
        self.current.refresh();
        self.settle();
        while done < CHUNK && !self.ended {
            let count = self.frames_in_reach().min((CHUNK - done) as u64) as usize;
            let was_starved = std::mem::replace(&mut self.starved, count == 0);
            if self.starved {
                if !was_starved {
                    with.counts.feed_underruns.bump();
                    ran_dry_at = Some(done);
                }
                if self.current.keeps_time {
                    self.phase = (self.phase + (CHUNK - done) as u64 * self.step).min(1 << 62);
                }
                break;
            }
            for (index, row) in rows.iter_mut().enumerate() {
                self.read_row(index, &mut row[done..done + count], with);
            }
            self.phase += count as u64 * self.step;
            done += count;
            self.settle();
        }
        for row in &mut *rows {
            row[..first].fill(0.0);
            row[done..].fill(0.0);
        }
        if self.current.is_feed() || self.is_healing {
            let was_cut = self.is_healing || ran_dry_at.is_some();
            self.gap.smooth(rows, ran_dry_at, rate_hz);
            // A feed that has yet to begin keeps its attack, but a stream will have skipped it.
            if self.starved && (was_cut || self.current.keeps_time) {
                self.gap.interrupt();
            }
            self.is_healing = !self.gap.has_healed();
        }
    }

    /// How many output frames can be made in one piece.
    fn frames_in_reach(&self) -> u64 {
        let most = (WINDOW as u64 * PHASE_ONE).div_ceil(self.step);
        if self.current.looped {
            return most;
        }
        // Interpolation looks two frames ahead, so it must wait for those of an open feed.
        let interpolates = !(self.phase | self.step).is_multiple_of(PHASE_ONE);
        let awaited = if self.current.open && interpolates { 2 } else { 0 };
        let end = self.current.frames.saturating_sub(awaited) as u64 * PHASE_ONE;
        end.saturating_sub(self.phase).div_ceil(self.step).min(most)
    }

    fn read_row(&mut self, index: usize, out: &mut [f32], with: &mut Reading<'_>) {
        let (row, first, fraction) = (self.row(index), self.index(), self.phase % PHASE_ONE);
        let span = ((fraction + (out.len() as u64 - 1) * self.step) >> PHASE_BITS) as usize + 4;
        let in_place = |samples| <[f32]>::get(samples, first.checked_sub(1)?..first - 1 + span);
        if let Some(source) = self.current.as_slice(row).and_then(in_place) {
            return resample(with.kernels, source, fraction, self.step, out);
        }
        let window = &mut with.window.0[..span];
        let mut filled = if first == 0 {
            window[0] = self.before[index];
            1 + self.current.copy(row, 0, &mut window[1..])
        } else {
            self.current.copy(row, first - 1, window)
        };
        while self.current.looped && filled < span {
            filled +=
                self.current.copy(row, self.current.loop_start as usize, &mut window[filled..]);
        }
        window[filled..].fill(0.0);
        resample(with.kernels, window, fraction, self.step, out);
    }

    /// Brings the position back inside the input: round a loop, or to the end.
    fn settle(&mut self) {
        if self.current.is_feed() {
            let played = self.index().min(self.current.frames);
            self.leave_behind(played);
            self.current.discard(played);
        }
        while !self.ended && !self.current.open && self.index() >= self.current.frames {
            self.leave_behind(self.current.frames);
            if self.current.looped {
                let start = u64::from(self.current.loop_start) * PHASE_ONE;
                self.phase = start + self.phase % (self.current.frames as u64 * PHASE_ONE - start);
            } else {
                self.ended = true;
            }
        }
    }

    /// Counts the position from `frames` further on, and remembers the frame just before there.
    fn leave_behind(&mut self, frames: usize) {
        let Some(last) = frames.checked_sub(1) else { return };
        for index in 0..self.rows() {
            self.current.copy(self.row(index), last, &mut self.before[index..=index]);
        }
        self.phase -= frames as u64 * PHASE_ONE;
    }

    fn row(&self, index: usize) -> Row {
        if self.mixes_to_mono { Row::Mono } else { Row::Role(index) }
    }

    fn index(&self) -> usize {
        (self.phase >> PHASE_BITS) as usize
    }
}

fn to_step(frames: f64) -> u64 {
    ((frames.min(MAX_STEP) * PHASE_ONE as f64 + 0.5) as u64).max(1)
}

/// Fills `out` from `source`, where phase 0 is `source[1]`.
#[inline]
fn resample(kernels: &Kernels, source: &[f32], phase: u64, step: u64, out: &mut [f32]) {
    if step == PHASE_ONE && phase.is_multiple_of(PHASE_ONE) {
        out.copy_from_slice(&source[1 + (phase >> PHASE_BITS) as usize..][..out.len()]);
    } else {
        (kernels.resample)(source, phase, step, out);
    }
}
