//! The handle's copy of how the buses are wired, by which it refuses rings and builds effects.

use cuecast_shared::command::Insert;
use cuecast_shared::effect::Effect;

use crate::Config;
use crate::effects::Processor;
use crate::link::Message;
use crate::speakers::Speakers;

/// The most effects on a bus.
const MAX_EFFECTS: usize = 16;

#[derive(Clone, Default)]
struct Bus {
    parent: usize,
    sends: Vec<usize>,
    inserts: Vec<Insert>,
}

pub(super) struct Wiring {
    buses: Vec<Bus>,
    pub rate_hz: f64,
    channels: usize,
}

impl Wiring {
    pub fn new(config: &Config) -> Self {
        Self {
            buses: vec![Bus::default(); config.buses],
            rate_hz: config.sample_rate_hz.into(),
            channels: Speakers::count(config.channels),
        }
    }

    pub fn has_bus(&self, bus: usize) -> bool {
        bus < self.buses.len()
    }

    pub fn route(&mut self, bus: usize, parent: usize) -> Option<Message> {
        self.refuse_ring(bus, parent)?;
        self.buses[bus].parent = parent;
        Some(Message::Route { bus, parent })
    }

    pub fn send(&mut self, bus: usize, into: usize, to: f32, over_s: f32) -> Option<Message> {
        self.refuse_ring(bus, into)?;
        let sends = &mut self.buses[bus].sends;
        sends.retain(|&other| other != into);
        sends.extend(Some(into).filter(|_| to != 0.0));
        Some(Message::BusSend { bus, into, to, over_s })
    }

    pub fn set_effects(&mut self, bus: usize, inserts: Vec<Insert>) -> Option<Message> {
        let side_chain = |insert: &Insert| insert.side_chain.map(|bus| usize::from(bus.0));
        let is_valid = |insert: &Insert| {
            insert.effect.validate().is_ok() && side_chain(insert).is_none_or(|it| self.has_bus(it))
        };
        if inserts.len() > MAX_EFFECTS || !inserts.iter().all(is_valid) {
            return None;
        }
        let old = &self.buses[bus].inserts;
        let message = if old.len() == inserts.len() && old.iter().zip(&inserts).all(can_glide) {
            Message::Tune(bus, inserts.iter().map(|insert| insert.effect.settings()).collect())
        } else {
            let build = |insert: &Insert| {
                let processor = Processor::new(&insert.effect, self.rate_hz, self.channels);
                Some((processor.ok()?, side_chain(insert)))
            };
            Message::Chain(bus, inserts.iter().map(build).collect::<Option<_>>()?)
        };
        self.buses[bus].inserts = inserts;
        Some(message)
    }

    /// `None` if feeding `into` would bring a bus's sound back to it.
    fn refuse_ring(&self, bus: usize, into: usize) -> Option<()> {
        let (mut seen, mut open) = (vec![false; self.buses.len()], vec![into]);
        while let Some(next) = open.pop() {
            if !std::mem::replace(&mut seen[next], true) {
                open.extend(self.buses[next].sends.iter().chain([&self.buses[next].parent]));
            }
        }
        (!seen[bus]).then_some(())
    }
}

/// Whether a running effect can become another through its settings alone.
fn can_glide((old, new): (&Insert, &Insert)) -> bool {
    old.side_chain == new.side_chain
        && match (&old.effect, &new.effect) {
            (Effect::Compressor(old), Effect::Compressor(new)) => {
                old.lookahead_s == new.lookahead_s
            }
            (Effect::Convolution(old), Effect::Convolution(new)) => {
                let [old_samples, new_samples] = [old, new]
                    .map(|it| it.response.clip.as_ref().map(|clip| clip.channel(0).as_ptr()));
                old.normalize == new.normalize && old_samples == new_samples
            }
            (old, new) => std::mem::discriminant(old) == std::mem::discriminant(new),
        }
}
