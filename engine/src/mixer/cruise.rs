//! Voices whose only change is their place, mixed in stereo without being visited.
//!
//! For such a voice, upkeep would cost as much as its samples. So while its controls are at rest
//! and it is away from its clip's ends, all that it needs is kept in a few tables here, and its gains
//! are worked out sixteen voices at a time. It takes everything back when anything changes.

use arrayvec::ArrayVec;
use cuecast_shared::Clip;

use crate::CHUNK;
use crate::bus::Buses;
use crate::kernels::{
    FILTER_LANES, Kernels, LaneSums, Levels, PHASE_BITS, PHASE_ONE, PLACE_LANES, Rows, Stretch,
    Strip, Tap,
};
use crate::space::Space;
use crate::time::Now;
use crate::voice::{Cruise, Voice};

/// The most voices of one kind that are gathered before they are mixed.
const LIST: usize = 256;
type List<T> = ArrayVec<T, LIST>;

/// What a slot's samples need before they are panned.
#[derive(Clone, Copy, Default, PartialEq)]
enum Needs {
    #[default]
    Visit,
    Nothing,
    Resampling,
    Filtering,
}

#[derive(Clone, Default)]
#[repr(align(64))]
struct Playhead {
    /// Its voice holds the clip too, so letting go of it here frees nothing.
    clip: Option<Clip>,
    /// The phase that it would have had on output frame 0, wrapped.
    origin: u64,
    /// The chunk for which its voice is next needed, wrapped.
    until: u32,
    bus: u16,
    needs: Needs,
}

/// The cruising voices, by slot.
pub(super) struct Cruisers {
    playheads: Vec<Playhead>,
    steps: Vec<u64>,
    strips: Vec<Strip>,
    levels: Vec<Levels>,
    /// How many there are in each group of slots, and in all.
    counts: Vec<u8>,
    count: usize,
    sums: Box<LaneSums>,
}

impl Cruisers {
    pub fn new(slots: usize) -> Self {
        let groups = slots.div_ceil(PLACE_LANES);
        Self {
            playheads: vec![Playhead::default(); slots],
            steps: vec![0; slots],
            strips: vec![Strip::default(); slots],
            levels: vec![Levels::default(); groups],
            counts: vec![0; groups],
            count: 0,
            sums: Box::new(LaneSums::new()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Takes over a voice that has just played this chunk, if it can cruise.
    #[inline]
    pub fn board(&mut self, voice: &mut Voice, now: &Now) {
        let Some(cruise) = voice.begin_cruise() else { return };
        let Cruise { clip, phase, step, chunks, strip, volume, level } = cruise;
        let slot = voice.slot();
        self.playheads[slot] = Playhead {
            clip: Some(clip),
            origin: phase.wrapping_sub(step.wrapping_mul(now.end() as u64)),
            until: chunk_number(now.end()).wrapping_add(chunks),
            bus: voice.bus,
            needs: match strip {
                Some(_) => Needs::Filtering,
                None if step == PHASE_ONE && phase.is_multiple_of(PHASE_ONE) => Needs::Nothing,
                None => Needs::Resampling,
            },
        };
        (self.steps[slot], self.strips[slot]) = (step, strip.unwrap_or_default());
        self.levels[slot / PLACE_LANES].set(slot % PLACE_LANES, volume, level);
        self.counts[slot / PLACE_LANES] += 1;
        self.count += 1;
    }

    /// Leaves a slot's next chunk to its voice.
    pub fn recall(&mut self, slot: usize) {
        self.playheads[slot].needs = Needs::Visit;
    }

    /// Brings a voice up to the start of this chunk, if it has been cruising.
    #[inline]
    pub fn hand_back(&mut self, voice: &mut Voice, now: &Now) {
        if !voice.is_cruising() {
            return;
        }
        let slot = voice.slot();
        let phase = std::mem::take(&mut self.playheads[slot]).phase(self.steps[slot], now.frame);
        let level = self.levels[slot / PLACE_LANES].before(slot % PLACE_LANES);
        voice.end_cruise(phase, level, &self.strips[slot]);
        self.counts[slot / PLACE_LANES] -= 1;
        self.count -= 1;
    }

    /// Works out this chunk's gains.
    pub fn advance(&mut self, kernels: &Kernels, space: &Space) {
        let groups = self.levels.iter_mut().zip(space.groups()).zip(&self.counts);
        for ((levels, places), _) in groups.filter(|(_, count)| **count > 0) {
            (kernels.level)(places, levels);
        }
    }

    /// Mixes those of `slots` that can go on cruising, and adds the index of each other to `others`.
    #[inline(never)]
    pub fn mix(
        &mut self,
        slots: &[u32],
        others: &mut Vec<u32>,
        kernels: &Kernels,
        rows: &mut Rows,
        buses: &mut Buses,
        now: &Now,
    ) {
        let Self { playheads, steps, strips, levels, sums, .. } = self;
        let tables = Tables { playheads, steps, levels, frame: now.frame };
        let (mut lent, mut pitched, mut filtered) = (List::new(), List::new(), List::new());
        let mut next = 0;
        while next < slots.len() {
            let part = &slots[next..slots.len().min(next + LIST)];
            let leave = |index| others.push((next + index) as u32);
            let (taken, bus) = tables.gather(part, &mut lent, [&mut pitched, &mut filtered], leave);
            next += taken;
            let Some(bus) = bus else { continue };
            let out = &mut buses.input(bus.into())[0];
            if !lent.is_empty() {
                (kernels.mix_pair)(&lent, out);
            }
            for rest in batches(&pitched) {
                (kernels.resample_rows)(rest, rows);
                let taps = rows.iter().zip(rest);
                let taps = taps.map(|(row, stretch)| Tap { samples: row, gains: *stretch.gains });
                (kernels.mix_pair)(&taps.collect::<ArrayVec<_, FILTER_LANES>>(), out);
            }
            for rest in batches(&filtered) {
                (kernels.resample_rows)(rest, rows);
                (kernels.lowpass_and_pan)(rows, rest, strips, sums);
            }
            if !filtered.is_empty() {
                (kernels.drain)(sums, out);
            }
            lent.clear();
            pitched.clear();
            filtered.clear();
        }
    }
}

/// What is read while the strips are written.
struct Tables<'a> {
    playheads: &'a [Playhead],
    steps: &'a [u64],
    levels: &'a [Levels],
    frame: i64,
}

impl<'a> Tables<'a> {
    /// Sorts slots into lists for as long as they are on one bus. Returns how many, and that bus.
    #[inline(always)]
    fn gather(
        &self,
        slots: &[u32],
        lent: &mut List<Tap<'a>>,
        [pitched, filtered]: [&mut List<Stretch<'a>>; 2],
        mut leave: impl FnMut(usize),
    ) -> (usize, Option<u16>) {
        let Self { playheads, steps, levels, frame } = *self;
        let mut bus = None;
        for (index, &slot) in slots.iter().enumerate() {
            let (slot, playhead) = (slot as usize, &playheads[slot as usize]);
            let gains = levels[slot / PLACE_LANES].gains(slot % PLACE_LANES);
            let goes_on = playhead.needs != Needs::Visit
                && playhead.until != chunk_number(frame)
                && !gains.is_silent();
            let Some(clip) = playhead.clip.as_ref().filter(|_| goes_on) else {
                leave(index);
                continue;
            };
            if *bus.get_or_insert(playhead.bus) != playhead.bus {
                return (index, bus);
            }
            let source = clip.channel(0);
            if playhead.needs == Needs::Nothing {
                let first = (playhead.phase(PHASE_ONE, frame) >> PHASE_BITS) as usize;
                let samples = source[first..first + CHUNK].try_into();
                lent.push(Tap { samples: samples.expect("it is a chunk long"), gains: *gains });
            } else {
                let step = steps[slot];
                let phase = playhead.phase(step, frame) - PHASE_ONE;
                let list =
                    if playhead.needs == Needs::Filtering { &mut *filtered } else { &mut *pitched };
                list.push(Stretch { source, phase, step, gains, slot });
            }
        }
        (slots.len(), bus)
    }
}

impl Playhead {
    #[inline]
    fn phase(&self, step: u64, frame: i64) -> u64 {
        self.origin.wrapping_add(step.wrapping_mul(frame as u64))
    }
}

/// The list from the start of each set of rows on. The kernels look ahead into the next set.
fn batches<'a, 'b>(list: &'a [Stretch<'b>]) -> impl Iterator<Item = &'a [Stretch<'b>]> {
    (0..list.len()).step_by(FILTER_LANES).map(|first| &list[first..])
}

#[inline]
fn chunk_number(frame: i64) -> u32 {
    (frame as u64 / CHUNK as u64) as u32
}
