//! Gathers the voices of one bus into batches that fill the kernels' lanes.
//!
//! A voice that is not cruising takes one of three roads. A silent one only moves on. One that needs nothing but gains
//! is mixed straight from its clip. Any other is read into rows, which are filtered together,
//! faded, and then panned or put through the ear filters.

use std::f32::consts::{FRAC_PI_4, SQRT_2};

use arrayvec::ArrayVec;

use crate::bus::Buses;
use crate::hrtf::{Arrival, Ears};
use crate::kernels::{BandLanes, Block, FILTER_LANES, Glide, LowpassLanes, Rows, Tap};
use crate::space::{Place, Space};
use crate::speakers::{Gains, MAX_SPEAKERS, Speakers};
use crate::time::Now;
use crate::voice::{Reading, Stage, Voice};

/// How many signals are summed in registers before the bus is touched.
const TAPS: usize = 16;

/// What a batch borrows from the mixer.
pub(super) struct Desk<'a> {
    pub now: Now,
    pub reading: Reading<'a>,
    pub space: &'a Space,
    pub speakers: &'a Speakers,
    pub headphones: Glide,
    pub ears: &'a mut Ears,
    pub buses: &'a mut Buses,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub audible: usize,
    pub any_ended: bool,
}

/// A voice whose samples are in the rows.
struct Member<'a> {
    voice: &'a mut Voice,
    level: Glide,
    first_row: usize,
    /// Whether it was over before this chunk, and only its ear filters still ring.
    spent: bool,
}

pub(super) struct Batch<'a> {
    desk: Desk<'a>,
    bus: usize,
    direct: Taps<'a>,
    members: ArrayVec<Member<'a>, FILTER_LANES>,
    rows: &'a mut Rows,
    rows_used: usize,
    lowpasses: LowpassLanes,
    /// Whether every member is known to have no fade, high-pass, pan, band gains or send.
    is_plain: bool,
    outcome: Outcome,
}

impl<'a> Batch<'a> {
    pub fn new(desk: Desk<'a>, rows: &'a mut Rows) -> Self {
        Self {
            desk,
            bus: 0,
            direct: Taps::new(),
            members: ArrayVec::new(),
            rows,
            rows_used: 0,
            lowpasses: LowpassLanes::default(),
            is_plain: true,
            outcome: Outcome::default(),
        }
    }

    /// Mixes the voices at some rising indices, while the next few are on their way from memory.
    #[inline(never)]
    pub fn mix(mut self, voices: &'a mut [Box<Voice>], indices: &[u32]) -> Outcome {
        let (mut voices, mut passed) = (voices.iter_mut(), 0);
        for (position, &index) in indices.iter().enumerate() {
            let Some(voice) = voices.nth((index - passed) as usize) else { break };
            passed = index + 1;
            let ahead = |by| voices.as_slice().get((indices.get(position + by)? - passed) as usize);
            if let Some(later) = ahead(7) {
                later.prefetch();
            }
            if let Some(soon) = ahead(3) {
                soon.prefetch_samples();
            }
            self.add(voice);
        }
        self.flush();
        self.outcome
    }

    #[inline]
    fn add(&mut self, voice: &'a mut Voice) {
        let level = voice.advance(self.desk.space, &self.desk.now);
        if level.is_silent() && voice.ear_tail == 0 {
            return self.skip(voice);
        }
        self.outcome.audible += 1;
        if usize::from(voice.bus) != self.bus {
            self.flush();
            self.bus = usize::from(voice.bus);
        }
        if !voice.can_lend() || self.desk.uses_ears(voice) {
            return self.read(voice, level);
        }
        let spread = self.desk.spread(voice, 0);
        if let Some(samples) = voice.reader.lend() {
            self.direct.push(samples, spread, level, self.bus, &mut self.desk);
        }
    }

    fn skip(&mut self, voice: &mut Voice) {
        let Desk { now, reading, .. } = &mut self.desk;
        voice.reader.read(&mut [], usize::from(voice.first_frame), now.rate_hz, reading);
        voice.clear_filters();
        self.outcome.any_ended |= voice.finish_chunk(now);
    }

    fn read(&mut self, voice: &'a mut Voice, level: Glide) {
        if self.rows_used + voice.reader.rows() > FILTER_LANES {
            self.flush_rows();
        }
        let Desk { now, reading, .. } = &mut self.desk;
        let (first_row, spent) = (self.rows_used, voice.is_spent(now.frame));
        self.rows_used += voice.reader.rows();
        let rows = &mut self.rows[first_row..self.rows_used];
        voice.reader.read(rows, usize::from(voice.first_frame), now.rate_hz, reading);
        if let Some(lowpass) = voice.lowpass() {
            lowpass.enter(first_row, rows, &mut self.lowpasses);
        }
        self.is_plain &= voice.plain;
        self.members.push(Member { voice, level, first_row, spent });
    }

    fn flush(&mut self) {
        self.direct.flush(self.bus, &mut self.desk);
        self.flush_rows();
        if self.desk.ears.has_crowd() {
            self.desk.ears.disperse(self.bus, &mut self.desk.buses.input(self.bus)[0]);
        }
    }

    fn flush_rows(&mut self) {
        if self.members.is_empty() {
            return;
        }
        if !self.lowpasses.is_empty() {
            (self.desk.reading.kernels.lowpass)(self.rows, &mut self.lowpasses);
        }
        if !self.is_plain {
            self.highpasses();
            self.bands();
            for Member { voice, first_row, .. } in &self.members {
                voice.fade(&mut self.rows[*first_row..][..voice.reader.rows()], &self.desk.now);
            }
        }
        let mut taps = Taps::new();
        for member in &mut self.members {
            let rows = &self.rows[member.first_row..][..member.voice.reader.rows()];
            if let Some(lowpass) = member.voice.lowpass() {
                lowpass.leave(member.first_row, rows.len(), &self.lowpasses);
            }
            self.desk.route(member, rows, &mut taps);
            self.outcome.any_ended |= member.voice.finish_chunk(&self.desk.now);
        }
        taps.flush(self.bus, &mut self.desk);
        self.members.clear();
        (self.rows_used, self.lowpasses, self.is_plain) = (0, LowpassLanes::default(), true);
    }

    fn highpasses(&mut self) {
        if self.members.iter().all(|member| member.voice.highpass.is_none()) {
            return;
        }
        let mut lanes = BandLanes::default();
        for Member { voice, first_row, .. } in &self.members {
            if let Some(highpass) = &voice.highpass {
                highpass.enter(*first_row..first_row + voice.reader.rows(), &mut lanes);
            }
        }
        (self.desk.reading.kernels.bands)(self.rows, &mut lanes);
        for Member { voice, first_row, .. } in &mut self.members {
            let rows = *first_row..*first_row + voice.reader.rows();
            if let Some(highpass) = &mut voice.highpass {
                highpass.leave(rows, &lanes);
            }
        }
    }

    fn bands(&mut self) {
        if self.members.iter().all(|member| member.voice.bands.is_none()) {
            return;
        }
        let mut lanes = BandLanes::default();
        for Member { voice, first_row, .. } in &self.members {
            if let Some(bands) = &voice.bands {
                bands.enter(*first_row, &mut lanes, &self.desk.now);
            }
        }
        (self.desk.reading.kernels.bands)(self.rows, &mut lanes);
        for Member { voice, first_row, .. } in &mut self.members {
            if let Some(bands) = &mut voice.bands {
                bands.state = lanes.filters.state(*first_row);
            }
        }
    }
}

impl<'a> Desk<'a> {
    #[inline]
    fn uses_ears(&self, voice: &Voice) -> bool {
        voice.ear_tail > 0 || !self.headphones.is_silent() && voice.is_placed()
    }

    #[inline]
    fn spread(&self, voice: &Voice, row: usize) -> Spread<'a> {
        if voice.is_placed() {
            let first_chunk = voice.stage == Stage::Beginning;
            Spread::Placed { place: self.space.place(voice.slot()), first_chunk }
        } else if voice.reader.rows() == 1 {
            Spread::Flat(&self.speakers.flat_mono)
        } else {
            Spread::Flat(&self.speakers.flat[row])
        }
    }

    /// Sends a voice's finished rows to its buses.
    #[inline]
    fn route<'r>(&mut self, member: &mut Member<'_>, rows: &'r [Block], taps: &mut Taps<'r>) {
        let Member { ref mut voice, level, spent, .. } = *member;
        let bus = usize::from(voice.bus);
        let mut panned = level;
        if self.uses_ears(voice) {
            panned = level * self.headphones.complement();
            let gain = if spent { Glide::SILENT } else { level * self.headphones };
            let direction = self.space.place(voice.slot()).direction();
            let (slot, in_crowd) = (voice.slot(), voice.in_crowd);
            let arrival = Arrival { slot, samples: &rows[0], gain, direction, in_crowd };
            self.ears.render(&arrival, &mut voice.ear_tail, &mut self.buses.input(bus)[0]);
        }
        for (index, row) in rows.iter().enumerate() {
            let spread = match self.spread(voice, index) {
                Spread::Flat(gains) if !voice.plain && !voice.pan.is_off(&self.now) => {
                    let pan = [self.now.frame, self.now.end()].map(|frame| voice.pan.at(frame));
                    Spread::Panned { gains, sides: &self.speakers.sides, pan }
                }
                spread => spread,
            };
            if !panned.is_silent() {
                taps.push(row, spread, panned, bus, self);
            }
            // Sends are for effects such as reverb, which have no use for ear filters.
            for send in if voice.plain { &[][..] } else { &voice.sends } {
                let (from, to) = (send.gain.at(self.now.frame), send.gain.at(self.now.end()));
                for (pair, out) in self.buses.input(send.bus).iter_mut().enumerate() {
                    let tap = Tap::new(row, spread.pair(pair, level * Glide { from, to }));
                    (self.reading.kernels.mix_pair)(&[tap], out);
                }
            }
        }
    }
}

/// How a signal is shared between the speakers.
#[derive(Clone, Copy)]
enum Spread<'a> {
    Flat(&'a Gains),
    /// Flat, and leaning by a pan at each end of the chunk.
    Panned {
        gains: &'a Gains,
        sides: &'a Gains,
        pan: [f32; 2],
    },
    Placed {
        place: Place<'a>,
        first_chunk: bool,
    },
}

impl Spread<'_> {
    /// The gains into a pair of channels.
    #[inline(always)]
    fn pair(self, pair: usize, level: Glide) -> [Glide; 2] {
        let (left, right) = (2 * pair, 2 * pair + 1);
        let [left, right] = match self {
            Self::Flat(gains) => [Glide::steady(gains[left]), Glide::steady(gains[right])],
            Self::Panned { gains, sides, pan } => {
                [left, right].map(|channel| lean(gains[channel], sides[channel], pan))
            }
            Self::Placed { place, first_chunk } => {
                [place.pan(left, first_chunk), place.pan(right, first_chunk)]
            }
        };
        [level * left, level * right]
    }
}

/// A speaker's gain under a pan that keeps the power of a pair constant.
#[cold]
fn lean(gain: f32, side: f32, pan: [f32; 2]) -> Glide {
    let [from, to] = pan.map(|pan| gain * SQRT_2 * ((1.0 + side * pan) * FRAC_PI_4).sin());
    Glide { from, to }
}

/// Signals on their way to one bus, for each pair of its channels.
struct Taps<'a>([ArrayVec<Tap<'a>, TAPS>; MAX_SPEAKERS / 2]);

impl<'a> Taps<'a> {
    fn new() -> Self {
        Self([const { ArrayVec::new_const() }; _])
    }

    #[inline(always)]
    fn push(
        &mut self,
        samples: &'a [f32; crate::CHUNK],
        spread: Spread<'_>,
        level: Glide,
        bus: usize,
        desk: &mut Desk<'_>,
    ) {
        self.0[0].push(Tap::new(samples, spread.pair(0, level)));
        for pair in 1..desk.speakers.pairs {
            self.0[pair].push(Tap::new(samples, spread.pair(pair, level)));
        }
        if self.0[0].is_full() {
            self.flush(bus, desk);
        }
    }

    fn flush(&mut self, bus: usize, desk: &mut Desk<'_>) {
        if self.0[0].is_empty() {
            return;
        }
        for (taps, out) in self.0.iter_mut().zip(desk.buses.input(bus)) {
            (desk.reading.kernels.mix_pair)(taps, out);
            taps.clear();
        }
    }
}
