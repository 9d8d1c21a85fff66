//! The buses: each runs its effects, applies its gain, and feeds its parent and its sends.

mod aim;
mod chain;
mod fader;

use arrayvec::ArrayVec;
use cuecast_shared::effect::Settings;
use glam::Quat;

use aim::Aim;
pub(crate) use chain::Chain;
use chain::Rack;
use fader::Fader;

use crate::kernels::{Block, Glide, Kernels, Tap};
use crate::link::Returns;
use crate::speakers::Panning;
use crate::time::Now;

/// How many other buses a bus can feed, counting those that it is fading out of.
const MAX_SENDS: usize = 8;

type Pair = [Block; 2];

struct Bus {
    /// Whether anything was mixed into it during this chunk. If not, its samples are stale.
    sounds: bool,
    sounded: bool,
    samples: Box<[Pair]>,
    gain: Fader,
    parent: usize,
    /// The parent that it is fading away from.
    former_parent: Option<usize>,
    sends: ArrayVec<(usize, Fader), MAX_SENDS>,
    rack: Rack,
    aim: Aim,
    /// Whether an effect has ever listened to it.
    is_side_chain: bool,
    /// Room for a copy of its output, while that is not among the side chains.
    spare: Option<Box<[Block]>>,
    /// While the order is being worked out, how many of the buses that feed it are not yet in it.
    unordered_inputs: usize,
}

pub(crate) struct Buses {
    buses: Vec<Bus>,
    side_chains: Vec<Option<Box<[Block]>>>,
    /// The buses in use but the master, each before any that it feeds.
    order: Vec<usize>,
    is_ordered: bool,
    /// No bus from this one up has been used.
    in_use: usize,
}

impl Bus {
    fn new(pairs: usize) -> Self {
        Self {
            sounds: false,
            sounded: false,
            samples: vec![[Block::SILENT; 2]; pairs].into(),
            gain: Fader::steady(1.0),
            parent: 0,
            former_parent: None,
            sends: ArrayVec::new(),
            rack: Rack::default(),
            aim: Aim::default(),
            is_side_chain: false,
            spare: Some(vec![Block::SILENT; 2 * pairs].into()),
            unordered_inputs: 0,
        }
    }

    fn input(&mut self) -> &mut [Pair] {
        if !std::mem::replace(&mut self.sounds, true) {
            self.samples.fill([Block::SILENT; 2]);
        }
        &mut self.samples
    }

    fn outputs(&self) -> ArrayVec<usize, { MAX_SENDS + 2 }> {
        let sends = self.sends.iter().map(|&(into, _)| into);
        sends.chain([self.parent]).chain(self.former_parent).collect()
    }
}

impl Buses {
    pub fn new(count: usize, pairs: usize) -> Self {
        Self {
            buses: (0..count).map(|_| Bus::new(pairs)).collect(),
            side_chains: vec![None; count],
            order: Vec::with_capacity(count),
            is_ordered: true,
            in_use: 1,
        }
    }

    pub fn route(&mut self, bus: usize, parent: usize) {
        self.bus(parent);
        self.is_ordered = false;
        let bus = self.bus(bus);
        if bus.sounded {
            bus.former_parent.get_or_insert(bus.parent);
        }
        bus.parent = parent;
    }

    pub fn set_gain(&mut self, bus: usize, to: f32, over_s: f32, now: &Now) {
        self.buses[bus].gain.aim(to, over_s, now);
    }

    pub fn set_aim(&mut self, bus: usize, direction: [f32; 3]) {
        self.buses[bus].aim.direction = direction.into();
    }

    /// Returns false if the bus has no room for another send.
    pub fn set_send(&mut self, bus: usize, into: usize, to: f32, over_s: f32, now: &Now) -> bool {
        self.bus(into);
        self.is_ordered = false;
        let sends = &mut self.bus(bus).sends;
        sends.retain(|(_, gain)| !gain.is_off(now));
        if !sends.iter().any(|send| send.0 == into) {
            sends.try_push((into, Fader::steady(0.0))).ok();
        }
        let send = sends.iter_mut().find(|send| send.0 == into);
        send.map(|(_, gain)| gain.aim(to, over_s, now)).is_some()
    }

    pub fn set_chain(&mut self, bus: usize, chain: Chain, returns: &mut Returns) {
        for side_chain in chain.iter().filter_map(|&(_, side_chain)| side_chain) {
            self.bus(side_chain).is_side_chain = true;
        }
        let bus = self.bus(bus);
        bus.rack.replace(chain, bus.sounded, returns);
    }

    pub fn tune(&mut self, bus: usize, settings: &[Settings]) {
        self.buses[bus].rack.tune(settings);
    }

    /// A bus's channels, for adding to.
    pub fn input(&mut self, bus: usize) -> &mut [Pair] {
        self.bus(bus).input()
    }

    /// Sums every bus into the master, and returns its channels unless nothing reached it.
    pub fn finish(
        &mut self,
        kernels: &Kernels,
        returns: &mut Returns,
        hearing: (&Panning, Quat),
        now: &Now,
    ) -> Option<&[Block]> {
        if !self.is_ordered {
            self.reorder();
        }
        for position in 0..self.order.len() {
            let index = self.order[position];
            let former_parent = self.buses[index].former_parent.take();
            let Some(gain) = self.close(index, kernels, returns, hearing, now) else { continue };
            let parent = self.buses[index].parent;
            if let Some(former_parent) = former_parent {
                self.pour(kernels, index, former_parent, Glide { to: 0.0, ..gain });
                self.pour(kernels, index, parent, Glide { from: 0.0, ..gain });
            } else {
                self.pour(kernels, index, parent, gain);
            }
            for (into, send) in self.buses[index].sends.clone() {
                self.pour(kernels, index, into, gain * send.glide(now));
            }
        }
        let gain = self.close(0, kernels, returns, hearing, now)?;
        let master = self.buses[0].samples.as_flattened_mut();
        if gain != Glide::UNITY {
            for channel in master.iter_mut() {
                (kernels.scale)(&{ *channel }, gain, channel);
            }
        }
        Some(master)
    }

    fn bus(&mut self, index: usize) -> &mut Bus {
        if index >= self.in_use {
            (self.in_use, self.is_ordered) = (index + 1, false);
        }
        &mut self.buses[index]
    }

    /// Kahn's algorithm. The handle refuses rings, but a send that is still fading out can close
    /// one for a moment: those buses go last, and some of their sound is a chunk late.
    fn reorder(&mut self) {
        let Self { buses, order, .. } = self;
        let used = 1..self.in_use;
        buses[..used.end].iter_mut().for_each(|bus| bus.unordered_inputs = 0);
        for index in used.clone() {
            buses[index].outputs().iter().for_each(|&into| buses[into].unordered_inputs += 1);
        }
        order.clear();
        order.extend(used.clone().filter(|&index| buses[index].unordered_inputs == 0));
        let mut position = 0;
        while let Some(&index) = order.get(position) {
            for into in buses[index].outputs() {
                buses[into].unordered_inputs -= 1;
                if into != 0 && buses[into].unordered_inputs == 0 {
                    order.push(into);
                }
            }
            position += 1;
        }
        order.extend(used.filter(|&index| buses[index].unordered_inputs > 0));
        self.is_ordered = true;
    }

    /// Runs a bus's effects, and returns its gain if anything is to be heard from it.
    fn close(
        &mut self,
        index: usize,
        kernels: &Kernels,
        returns: &mut Returns,
        hearing: (&Panning, Quat),
        now: &Now,
    ) -> Option<Glide> {
        let bus = &mut self.buses[index];
        if !bus.rack.is_empty() && (bus.sounds || bus.rack.is_busy(&self.side_chains)) {
            bus.input();
            bus.rack.process(bus.samples.as_flattened_mut(), &self.side_chains, kernels, returns);
        }
        if bus.sounds && !bus.aim.is_idle() {
            bus.aim.apply(bus.samples.as_flattened_mut(), hearing, !bus.sounded, kernels);
        }
        let gain = bus.gain.glide(now);
        bus.sounded = std::mem::take(&mut bus.sounds) && !gain.is_silent();
        if bus.is_side_chain {
            let mut copy = self.side_chains[index].take().or_else(|| bus.spare.take())?;
            if bus.sounded {
                for (own, copy) in bus.samples.as_flattened().iter().zip(&mut copy) {
                    (kernels.scale)(own, gain, copy);
                }
                self.side_chains[index] = Some(copy);
            } else {
                bus.spare = Some(copy);
            }
        }
        bus.sounded.then_some(gain)
    }

    fn pour(&mut self, kernels: &Kernels, bus: usize, into: usize, gain: Glide) {
        let Ok([bus, into]) = self.buses.get_disjoint_mut([bus, into]) else { return };
        if gain.is_silent() {
            return;
        }
        for ([left, right], out) in bus.samples.iter().zip(into.input()) {
            let taps =
                [Tap::new(left, [gain, Glide::SILENT]), Tap::new(right, [Glide::SILENT, gain])];
            (kernels.mix_pair)(&taps, out);
        }
    }
}
