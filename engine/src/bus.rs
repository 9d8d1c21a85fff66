//! The tree of buses. A bus only feeds a lower number, so one pass downwards sums them all.

use crate::kernels::{Block, Glide, Kernels, Tap};
use crate::time::{Now, Ramp};

type Pair = [Block; 2];

#[derive(Clone)]
struct Bus {
    parent: usize,
    gain: Ramp,
    /// Whether anything was mixed into it during this chunk. If not, its samples are stale.
    sounds: bool,
    /// The parent that it is fading away from.
    former_parent: Option<usize>,
}

pub(crate) struct Buses {
    buses: Vec<Bus>,
    /// Each bus's channels in turn.
    samples: Vec<Pair>,
    pairs: usize,
    /// No bus from this one up sounds or is changing parent.
    in_use: usize,
}

impl Buses {
    pub fn new(count: usize, pairs: usize) -> Self {
        let bus = Bus { parent: 0, gain: Ramp::steady(1.0), sounds: false, former_parent: None };
        let samples = vec![[Block::SILENT; 2]; count * pairs];
        Self { buses: vec![bus; count], samples, pairs, in_use: 0 }
    }

    pub fn route(&mut self, bus: usize, parent: usize, now: &Now) {
        self.in_use = self.in_use.max(bus + 1);
        let bus = &mut self.buses[bus];
        if now.frame > 0 {
            bus.former_parent.get_or_insert(bus.parent);
        }
        bus.parent = parent;
    }

    pub fn set_gain(&mut self, bus: usize, to: f32, over_s: f32, now: &Now) {
        let gain = &mut self.buses[bus].gain;
        // Before the first chunk there is nothing to click, and a muted bus must not leak.
        if now.frame == 0 && over_s == 0.0 {
            *gain = Ramp::steady(to);
        } else {
            gain.aim(to, over_s, now);
        }
    }

    /// A bus's channels, for adding to.
    pub fn input(&mut self, bus: usize) -> &mut [Pair] {
        let samples = &mut self.samples[bus * self.pairs..][..self.pairs];
        if !std::mem::replace(&mut self.buses[bus].sounds, true) {
            samples.fill([Block::SILENT; 2]);
            self.in_use = self.in_use.max(bus + 1);
        }
        samples
    }

    /// Sums the tree into the master, and returns its channels unless nothing reached it.
    pub fn finish(&mut self, kernels: &Kernels, now: &Now) -> Option<&[Block]> {
        for index in (1..self.in_use).rev() {
            let former_parent = self.buses[index].former_parent.take();
            let Some(gain) = self.take(index, now) else { continue };
            let parent = self.buses[index].parent;
            if let Some(former_parent) = former_parent {
                self.pour(kernels, index, former_parent, Glide { to: 0.0, ..gain });
                self.pour(kernels, index, parent, Glide { from: 0.0, ..gain });
            } else {
                self.pour(kernels, index, parent, gain);
            }
        }
        self.in_use = 0;
        let gain = self.take(0, now)?;
        let master = self.samples[..self.pairs].as_flattened_mut();
        if gain != Glide::UNITY {
            for channel in master.iter_mut() {
                (kernels.scale)(&{ *channel }, gain, channel);
            }
        }
        Some(master)
    }

    /// Ends a bus's chunk, and returns its gain if anything is to be heard from it.
    fn take(&mut self, index: usize, now: &Now) -> Option<Glide> {
        let bus = &mut self.buses[index];
        let gain = Glide { from: bus.gain.at(now.frame), to: bus.gain.at(now.end()) };
        (std::mem::take(&mut bus.sounds) && !gain.is_silent()).then_some(gain)
    }

    fn pour(&mut self, kernels: &Kernels, bus: usize, parent: usize, gain: Glide) {
        self.input(parent);
        let (lower, own) = self.samples.split_at_mut(bus * self.pairs);
        for ([left, right], out) in own[..self.pairs].iter().zip(&mut lower[parent * self.pairs..])
        {
            let taps = [
                Tap { samples: left, gains: [gain, Glide::SILENT] },
                Tap { samples: right, gains: [Glide::SILENT, gain] },
            ];
            (kernels.mix_pair)(&taps, out);
        }
    }
}
