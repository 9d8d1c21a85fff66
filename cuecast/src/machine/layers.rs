//! Banks that come and go during play, such as a level's or a mod's.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Cuecast;
use crate::Bank;

/// A bank that has been added on top of the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layer(u64);

pub(super) struct Layers {
    base: Bank,
    above: Vec<(Layer, Bank)>,
}

impl Layers {
    pub fn new(base: Bank) -> Self {
        Self { base, above: Vec::new() }
    }
}

impl Cuecast {
    /// Adds a bank's cues on this machine. Where a name is already loaded, the new cue wins.
    ///
    /// Machines need not load it at the same moment, or at all: the server's rules hold, and a
    /// client skips the cues that it lacks.
    pub fn add_bank(&mut self, bank: &Bank) -> Layer {
        // No two machines share one, so none can remove another's bank.
        static ADDED: AtomicU64 = AtomicU64::new(0);
        let layer = Layer(ADDED.fetch_add(1, Ordering::Relaxed));
        self.layers.above.push((layer, bank.clone()));
        self.merge_layers();
        layer
    }

    /// Takes a bank in place of the one that this machine started with, as when a designer has
    /// edited it: see [`Watcher`](crate::Watcher). Loops carry on from where they were with their
    /// new sound, and one-shots finish as they began.
    pub fn replace_bank(&mut self, bank: &Bank) {
        self.layers.base = bank.clone();
        self.merge_layers();
    }

    /// Removes a bank, which uncovers any cues that it replaced. The loops of cues that are gone
    /// end, and playing such a cue is refused.
    pub fn remove_bank(&mut self, layer: Layer) {
        self.layers.above.retain(|&(loaded, _)| loaded != layer);
        self.merge_layers();
    }

    fn merge_layers(&mut self) {
        let context = &mut self.context;
        context.bank = self.layers.base.0.clone();
        self.layers.above.iter().for_each(|(_, bank)| context.bank.overlay(&bank.0));
        self.server.iter_mut().for_each(|server| server.handle_bank_change(context));
        self.seat.iter_mut().for_each(|seat| seat.client.handle_bank_change(context));
        self.seat.iter_mut().for_each(|seat| seat.playback.handle_bank_change(context));
    }
}
