//! Headphone 3D. An important voice has a delay and a short filter for each ear, and the rest of a
//! crowd share an ambisonic bus.

mod crowd;
mod decoder;
mod measured;
mod table;

use glam::Vec3;

use crate::CHUNK;
use crate::kernels::{Block, Glide, HARMONICS, Kernels};
use crate::link::{Returns, Spent};
use crowd::Crowd;
pub use measured::{Measurement, derive_hrtf};
pub(crate) use table::Table;
use table::{Fit, MAX_LAG_S};

/// New filters double a voice's cost for a chunk, because old and new are crossfaded. So a voice
/// gets them at once only if it has turned by 2 degrees, and for a smaller turn waits a few chunks.
/// With larger steps a passing sound would flutter.
const LARGE_TURN_RAD: f32 = 0.035;
const SMALL_TURN_RAD: f32 = 0.002;
const SMALL_TURN_CHUNKS: u8 = 4;
/// The share of a voice that moves between its own filters and the crowd in each chunk.
const HANDOVER_STEP: f32 = 0.125;

/// The direction that a voice's filters or gains were made for, and how long they ring on.
#[derive(Clone, Default)]
struct Aim {
    direction: Vec3,
    age_chunks: u8,
    /// For how many more chunks they hold sound.
    tail: u8,
}

/// What becomes of a voice's filters or gains in this chunk.
#[derive(PartialEq)]
enum Turn {
    Unused,
    Afresh,
    Renewed,
    Kept,
}

impl Aim {
    #[inline]
    fn follow(&mut self, direction: Vec3, gain: Glide, history: usize, is_stale: bool) -> Turn {
        let was_silent = self.tail == 0;
        self.tail = match gain.is_silent() {
            true if was_silent => return Turn::Unused,
            true => self.tail - 1,
            false => history.div_ceil(CHUNK) as u8,
        };
        self.age_chunks = self.age_chunks.saturating_add(1);
        let waited = self.age_chunks >= SMALL_TURN_CHUNKS;
        let limit = if waited { SMALL_TURN_RAD } else { LARGE_TURN_RAD };
        if !(was_silent || is_stale || direction.distance_squared(self.direction) > limit * limit) {
            return Turn::Kept;
        }
        (self.direction, self.age_chunks) = (direction, 0);
        if was_silent { Turn::Afresh } else { Turn::Renewed }
    }
}

/// One voice's place on the two roads.
#[derive(Clone, Default)]
struct Seat {
    own: Aim,
    delays: [usize; 2],
    crowd: Aim,
    harmonics: [f32; HARMONICS],
    /// The share of it that is in the crowd.
    share: f32,
}

/// One voice's chunk, on its way to the ears.
pub(crate) struct Arrival<'a> {
    pub slot: usize,
    pub samples: &'a Block,
    pub gain: Glide,
    pub direction: [f32; 3],
    pub in_crowd: bool,
}

/// The ear filters of every slot.
pub(crate) struct Ears {
    kernels: &'static Kernels,
    table: Box<Table>,
    /// The head that this chunk fades from.
    former: Option<Box<Table>>,
    /// How many past frames the longest delay and a filter reach back.
    history: usize,
    seats: Vec<Seat>,
    /// For each slot, its history and then its two filters.
    memory: Vec<f32>,
    /// One voice's history, followed by its chunk.
    signal: Vec<f32>,
    fit: Fit,
    crowd: Crowd,
}

impl Ears {
    pub fn new(slots: usize, buses: usize, rate_hz: f64, kernels: &'static Kernels) -> Self {
        let table = Table::kemar(rate_hz);
        let longest_delay = (MAX_LAG_S * rate_hz as f32).ceil() as usize;
        let history = (table.taps + longest_delay).next_multiple_of(16);
        Self {
            kernels,
            former: None,
            seats: vec![Seat::default(); slots],
            memory: vec![0.0; slots * (history + 2 * table.taps)],
            signal: vec![0.0; history + CHUNK],
            fit: Fit::new(),
            crowd: Crowd::new(buses, table.taps, rate_hz),
            history,
            table,
        }
    }

    /// How many voices may have filters of their own.
    pub fn own_filters(&self) -> usize {
        self.table.own_filters
    }

    pub fn set_table(&mut self, table: Box<Table>, returns: &mut Returns) {
        let old = std::mem::replace(&mut self.table, table);
        match self.former {
            Some(_) => returns.give(Spent::Head(old)),
            None => self.former = Some(old),
        }
    }

    pub fn finish_chunk(&mut self, returns: &mut Returns) {
        if let Some(former) = self.former.take() {
            returns.give(Spent::Head(former));
        }
    }

    /// Adds a voice to both ears, or to the crowd. `tail` counts the chunks for which either still
    /// holds its sound, and at 0 it starts afresh.
    #[inline]
    pub fn render(&mut self, arrival: &Arrival<'_>, tail: &mut u8, out: &mut [Block; 2]) {
        let (seat, wanted) = (&mut self.seats[arrival.slot], f32::from(arrival.in_crowd));
        if *tail == 0 {
            (seat.own.tail, seat.crowd.tail, seat.share) = (0, 0, wanted);
        }
        let from = seat.share;
        seat.share += (wanted - from).clamp(-HANDOVER_STEP, HANDOVER_STEP);
        let share = Glide { from, to: seat.share };
        let direction = out_of_head(arrival.direction.into());
        self.join_crowd(arrival, arrival.gain * share, direction);
        self.filter(arrival, arrival.gain * share.complement(), direction, out);
        let seat = &self.seats[arrival.slot];
        *tail = seat.own.tail.max(seat.crowd.tail);
    }

    pub fn has_crowd(&self) -> bool {
        !self.crowd.is_empty()
    }

    /// Adds the crowd that has gathered since the last call to a bus's two ears.
    pub fn disperse(&mut self, bus: usize, out: &mut [Block; 2]) {
        let former = self.former.as_ref().map(|former| (&former.decoder, Glide::FALL));
        let gain = if former.is_some() { Glide::RISE } else { Glide::UNITY };
        let decoders = former.into_iter().chain([(&self.table.decoder, gain)]);
        self.crowd.decode(self.kernels, bus, decoders, out);
    }

    #[inline]
    fn join_crowd(&mut self, arrival: &Arrival<'_>, mut gain: Glide, direction: Vec3) {
        let Seat { crowd: aim, harmonics, .. } = &mut self.seats[arrival.slot];
        let turn = aim.follow(direction, gain, self.crowd.history, false);
        if turn == Turn::Renewed {
            self.crowd.add(self.kernels, arrival.samples, gain * Glide::FALL, harmonics);
            gain = gain * Glide::RISE;
        }
        if matches!(turn, Turn::Afresh | Turn::Renewed) {
            *harmonics = decoder::harmonics(direction.normalize_or(Vec3::NEG_Z));
        }
        if turn != Turn::Unused {
            self.crowd.add(self.kernels, arrival.samples, gain, harmonics);
        }
    }

    #[inline]
    fn filter(
        &mut self,
        arrival: &Arrival<'_>,
        gain: Glide,
        direction: Vec3,
        out: &mut [Block; 2],
    ) {
        let Self { kernels, table, history: past, signal, fit, .. } = self;
        let Seat { own: aim, delays, .. } = &mut self.seats[arrival.slot];
        let turn = aim.follow(direction, gain, *past, self.former.is_some());
        if turn == Turn::Unused {
            return;
        }
        let (taps, size) = (table.taps, *past + 2 * table.taps);
        let (history, filters) = self.memory[arrival.slot * size..][..size].split_at_mut(*past);
        if turn == Turn::Afresh {
            history.fill(0.0);
        }
        let Some((before, chunk)) = signal.split_last_chunk_mut() else { return };
        before.copy_from_slice(history);
        (kernels.scale)(arrival.samples, gain, chunk);
        history.copy_from_slice(&signal[CHUNK..]);

        let mut convolve = |filters: &[f32], delays: [usize; 2], gain: Glide| {
            for (ear, out) in out.iter_mut().enumerate() {
                let signal = &signal[*past - taps - delays[ear]..];
                (kernels.convolve)(signal, &filters[ear * taps..][..taps], gain, out);
            }
        };
        if turn == Turn::Renewed {
            convolve(filters, *delays, Glide::FALL);
        }
        if turn != Turn::Kept {
            table.fit(kernels, direction.into(), fit);
            for (kept, new) in filters.chunks_exact_mut(taps).zip(&fit.filters) {
                kept.copy_from_slice(&new[..taps]);
            }
            *delays = fit.delays;
        }
        convolve(filters, *delays, if turn == Turn::Renewed { Glide::RISE } else { Glide::UNITY });
    }
}

/// Nothing was measured inside the head, so a sound there drifts to straight ahead.
fn out_of_head(direction: Vec3) -> Vec3 {
    direction + Vec3::NEG_Z * (1.0 - direction.length_squared())
}
