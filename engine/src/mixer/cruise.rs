//! Voices whose only change is their place, mixed in stereo without being visited.
//!
//! For such a voice, upkeep would cost as much as its samples. So while its controls are at rest
//! and it is away from its clip's ends, all that it needs is kept in a few tables here, and its gains
//! are worked out sixteen voices at a time. It takes everything back when anything changes.

use arrayvec::ArrayVec;

use crate::bus::Buses;
use crate::kernels::{
    FILTER_LANES, Fleet, Gains, Kernels, LaneSums, Levels, PHASE_ONE, PLACE_LANES, Playhead, Rows,
    Strip, Tap,
};
use crate::space::Space;
use crate::time::Now;
use crate::voice::{Cruise, Voice};

/// What a slot's samples need before they are panned.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    Resampling,
    Filtering,
}

/// A slot's bus and [`Needs`], as one number so that a run of like slots is quick to find.
#[derive(Clone, Copy, PartialEq)]
struct Road(u16);

impl Road {
    /// That of a slot whose voice must be visited.
    const NONE: Self = Self(u16::MAX);

    /// There are at most 1,024 buses.
    fn new(bus: u16, needs: Needs) -> Self {
        Self(bus << 2 | needs as u16)
    }

    fn bus(self) -> usize {
        usize::from(self.0 >> 2)
    }

    fn needs(self) -> usize {
        usize::from(self.0 & 3)
    }
}

/// The cruising voices, by slot.
pub(super) struct Cruisers {
    roads: Vec<Road>,
    /// A voice holds its clip too, so letting go of the samples here frees nothing.
    playheads: Vec<Playhead>,
    /// What a slot holds when it is not cruising. Making one might allocate.
    idle: Playhead,
    gains: Vec<Gains>,
    strips: Vec<Strip>,
    levels: Vec<Levels>,
    /// For each group of slots, a bit for each that is cruising.
    aboard: Vec<u16>,
    count: usize,
    /// One bus's slots, for each of [`Needs`].
    lists: [Vec<u32>; 3],
    sums: Box<LaneSums>,
}

impl Cruisers {
    pub fn new(slots: usize) -> Self {
        let groups = slots.div_ceil(PLACE_LANES);
        Self {
            roads: vec![Road::NONE; slots],
            playheads: vec![Playhead::default(); slots],
            idle: Playhead::default(),
            gains: vec![Gains::default(); groups * PLACE_LANES],
            strips: vec![Strip::default(); slots],
            levels: vec![Levels::default(); groups],
            aboard: vec![0; groups],
            count: 0,
            lists: std::array::from_fn(|_| Vec::with_capacity(slots)),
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
        let Cruise { samples, phase, step, chunks, strip, volume, level } = cruise;
        let needs = match strip {
            Some(_) => Needs::Filtering,
            None if step == PHASE_ONE && phase.is_multiple_of(PHASE_ONE) => Needs::Nothing,
            None => Needs::Resampling,
        };
        let (slot, origin) =
            (voice.slot(), phase.wrapping_sub(step.wrapping_mul(now.end() as u64)));
        self.roads[slot] = Road::new(voice.bus, needs);
        self.playheads[slot] = Playhead { samples, origin, step };
        if let Some(strip) = strip {
            self.strips[slot] = strip;
        }
        self.levels[slot / PLACE_LANES].set(slot % PLACE_LANES, volume, level, chunks);
        self.aboard[slot / PLACE_LANES] |= 1 << (slot % PLACE_LANES);
        self.count += 1;
    }

    /// Leaves a slot's next chunk to its voice.
    pub fn recall(&mut self, slot: usize) {
        self.roads[slot] = Road::NONE;
    }

    /// Brings a voice up to the start of this chunk, if it has been cruising.
    #[inline]
    pub fn hand_back(&mut self, voice: &mut Voice, now: &Now) {
        if !voice.is_cruising() {
            return;
        }
        let slot = voice.slot();
        let playhead = std::mem::replace(&mut self.playheads[slot], self.idle.clone());
        let phase = playhead.phase(now.frame as u64);
        let level = self.levels[slot / PLACE_LANES].before(slot % PLACE_LANES);
        voice.end_cruise(phase, level, &self.strips[slot]);
        self.recall(slot);
        self.aboard[slot / PLACE_LANES] &= !(1 << (slot % PLACE_LANES));
        self.count -= 1;
    }

    /// Works out this chunk's gains, and recalls those that are silent or near a clip's end.
    pub fn advance(&mut self, kernels: &Kernels, space: &Space) {
        let tables = self.levels.iter_mut().zip(self.gains.as_chunks_mut().0).zip(space.groups());
        for (group, (((levels, gains), places), &aboard)) in tables.zip(&self.aboard).enumerate() {
            let mut leaving =
                if aboard == 0 { 0 } else { aboard & (kernels.level)(places, levels, gains) };
            while leaving != 0 {
                self.roads[group * PLACE_LANES + leaving.trailing_zeros() as usize] = Road::NONE;
                leaving &= leaving - 1;
            }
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
        let mut next = 0;
        while let Some(bus) = self.sort(slots, &mut next, others) {
            let fleet = Fleet::new(&self.playheads, &self.gains, now.frame as u64);
            let ([lent, pitched, filtered], out) = (&self.lists, &mut buses.input(bus)[0]);
            if !lent.is_empty() {
                (kernels.mix_fleet)(&fleet, lent, out);
            }
            for rest in batches(pitched) {
                (kernels.resample_rows)(&fleet, rest, rows);
                let taps = rows.iter().zip(rest);
                let taps = taps.map(|(row, &slot)| Tap { samples: row, gains: *fleet.gains(slot) });
                (kernels.mix_pair)(&taps.collect::<ArrayVec<_, FILTER_LANES>>(), out);
            }
            for rest in batches(filtered) {
                (kernels.resample_rows)(&fleet, rest, rows);
                (kernels.lowpass_and_pan)(rows, &fleet, rest, &mut self.strips, &mut self.sums);
            }
            if !filtered.is_empty() {
                (kernels.drain)(&mut self.sums, out);
            }
        }
    }

    /// Sorts the slots from `next` on into the lists, for as long as they are on one bus. Returns
    /// that bus, if any was cruising.
    fn sort(&mut self, slots: &[u32], next: &mut usize, others: &mut Vec<u32>) -> Option<usize> {
        self.lists.iter_mut().for_each(Vec::clear);
        let (roads, mut bus) = (&self.roads[..], None);
        while let rest @ [first, ..] = &slots[*next..] {
            let road = roads[*first as usize];
            if road == Road::NONE {
                others.push(*next as u32);
                *next += 1;
            } else if *bus.get_or_insert(road.bus()) == road.bus() {
                let run = rest.iter().take_while(|&&slot| roads[slot as usize] == road).count();
                self.lists[road.needs()].extend_from_slice(&rest[..run]);
                *next += run;
            } else {
                break;
            }
        }
        bus
    }
}

/// The list from the start of each set of rows on. The kernels look ahead into the next set.
fn batches(list: &[u32]) -> impl Iterator<Item = &[u32]> {
    (0..list.len()).step_by(FILTER_LANES).map(|first| &list[first..])
}
