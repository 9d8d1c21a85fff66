//! The short numbers by which one client knows cues and emitters. A definition goes in every
//! datagram that uses it, until one of them is acknowledged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use cuecast_shared::CueId;
use cuecast_shared::bank::{Bank, Rules};
use cuecast_shared::wire::down::Name;
use cuecast_shared::wire::down::Record;
use cuecast_shared::wire::{Channel, Delivery};
use rustc_hash::FxHashMap;

use super::table::Table;

/// An emitter's number is free again after this many whole seconds unused: far longer than a datagram can be
/// overtaken by, so the client never confuses two uses.
const NAME_LIFE_S: u16 = 10;

/// The numbers of the cues in a bank, which a client with the same rules works out for itself.
pub type Numbering = Arc<FxHashMap<CueId, u32>>;

/// An emitter's number, for one datagram.
pub struct Mention {
    pub number: u32,
    /// Whether the client has acknowledged it.
    pub is_known: bool,
}

#[derive(Default)]
struct Term {
    number: u32,
    delivery: Delivery,
    known: bool,
    /// The low bits of the second in which it was last used.
    used_at_s: u16,
}

impl Term {
    fn needs_defining(&mut self, channel: &Channel) -> bool {
        self.known = self.known || channel.has_delivered(self.delivery);
        !self.known && !channel.is_carrying(self.delivery)
    }
}

/// One client's numbers.
#[derive(Default)]
pub struct Glossary {
    shared: Numbering,
    cues: FxHashMap<CueId, Term>,
    next_cue: u32,
    names: Table<Term>,
    free_names: BinaryHeap<Reverse<u32>>,
}

impl Glossary {
    /// For a client that already has these cues, under these numbers.
    pub fn new(shared: Numbering) -> Self {
        Self { next_cue: shared.len() as u32, shared, ..Self::default() }
    }

    /// How many cue numbers have been given out.
    pub fn cue_count(&self) -> usize {
        self.next_cue as usize
    }

    /// Starts again with the cues, because the server's bank has changed.
    pub fn forget_cues(&mut self) {
        self.shared = Numbering::default();
        self.cues.clear();
    }

    /// A cue's number, or `None` if the bank no longer has it. Adds its definition to
    /// `definitions` if this datagram must carry it.
    #[inline]
    pub fn cue(
        &mut self,
        id: CueId,
        bank: &Bank,
        channel: &Channel,
        definitions: &mut Vec<Record>,
    ) -> Option<u32> {
        self.shared.get(&id).copied().or_else(|| self.unshared_cue(id, bank, channel, definitions))
    }

    #[cold]
    fn unshared_cue(
        &mut self,
        id: CueId,
        bank: &Bank,
        channel: &Channel,
        definitions: &mut Vec<Record>,
    ) -> Option<u32> {
        let cue = bank.cue(id)?;
        let term = self.cues.entry(id).or_insert_with(|| {
            self.next_cue += 1;
            Term { number: self.next_cue - 1, ..Term::default() }
        });
        let number = term.number;
        if term.needs_defining(channel) {
            definitions.push(Record::Rule {
                number,
                name: cue.name.clone(),
                rules: Rules::of(cue),
            });
        }
        Some(number)
    }

    pub fn prefetch_pages(&self) {
        self.names.prefetch_pages();
    }

    /// Asks for what numbering an emitter will read.
    #[inline]
    pub fn prefetch(&self, name: Name) {
        self.names.prefetch(name.key());
    }

    /// How this datagram can refer to an emitter. Adds its definition to `definitions` if this
    /// datagram must carry it.
    pub fn emitter(
        &mut self,
        now_s: f64,
        name: Name,
        channel: &Channel,
        definitions: &mut Vec<Record>,
    ) -> Mention {
        let unused = self.names.len() as u32;
        let term = self.names.get_or_insert_with(name.key(), || {
            let number = self.free_names.pop().map_or(unused, |Reverse(number)| number);
            Term { number, ..Term::default() }
        });
        term.used_at_s = second(now_s);
        if term.needs_defining(channel) {
            definitions.push(Record::Name { number: term.number, name });
        }
        Mention { number: term.number, is_known: term.known }
    }

    /// Notes that this datagram carries a definition.
    pub fn defined(&mut self, definition: &Record, channel: &Channel) {
        let term = match definition {
            Record::Rule { name, .. } => self.cues.get_mut(&CueId::of(name)),
            Record::Name { name, .. } => self.names.get_mut(name.key()),
            _ => None,
        };
        if let Some(term) = term {
            channel.carry(&mut term.delivery);
        }
    }

    /// Frees the numbers of emitters that have gone quiet, and notes which definitions have
    /// arrived while their acknowledgements are still on record.
    pub fn prune(&mut self, now_s: f64, channel: &Channel) {
        self.names.retain(|term| {
            term.needs_defining(channel);
            let is_in_use = second(now_s).wrapping_sub(term.used_at_s) <= NAME_LIFE_S;
            if !is_in_use {
                self.free_names.push(Reverse(term.number));
            }
            is_in_use
        });
    }
}

fn second(time_s: f64) -> u16 {
    time_s as i64 as u16
}
