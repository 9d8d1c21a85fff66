//! The short numbers by which one client knows cues and emitters. A definition goes in every
//! datagram that uses it, until one of them is acknowledged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use cuecast_shared::bank::{Bank, Rules};
use cuecast_shared::wire::down::Record;
use cuecast_shared::wire::{Channel, Delivery};
use cuecast_shared::{CueId, EmitterId};
use rustc_hash::FxHashMap;

/// An emitter's number is free again after this long unused: far longer than a datagram can be
/// overtaken by, so the client never confuses two uses.
const NAME_LIFE_S: f64 = 10.0;

/// The numbers of the cues in a bank, which a client with the same rules works out for itself.
pub type Numbering = Arc<FxHashMap<CueId, u32>>;

/// An emitter as one client is told of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub id: EmitterId,
    pub adopts: Option<EmitterId>,
}

/// An emitter's number, for one datagram.
pub struct Mention {
    pub number: u32,
    /// Set if this datagram must carry it.
    pub definition: Option<Record>,
    /// Whether the client has acknowledged it.
    pub is_known: bool,
}

#[derive(Default)]
struct Term {
    number: u32,
    delivery: Delivery,
    known: bool,
    used_at_s: f64,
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
    names: FxHashMap<Name, Term>,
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

    /// A cue's number, and its definition if this datagram must carry it. `None` if the bank no
    /// longer has it.
    pub fn cue(
        &mut self,
        id: CueId,
        bank: &Bank,
        channel: &Channel,
    ) -> Option<(u32, Option<Record>)> {
        if let Some(&number) = self.shared.get(&id) {
            return Some((number, None));
        }
        let cue = bank.cue(id)?;
        let term = self.cues.entry(id).or_insert_with(|| {
            self.next_cue += 1;
            Term { number: self.next_cue - 1, ..Term::default() }
        });
        let number = term.number;
        let rule = || Record::Rule { number, name: cue.name.clone(), rules: Rules::of(cue) };
        Some((number, term.needs_defining(channel).then(rule)))
    }

    /// How this datagram can refer to an emitter.
    pub fn emitter(&mut self, now_s: f64, name: Name, channel: &Channel) -> Mention {
        let unused = self.names.len() as u32;
        let term = self.names.entry(name).or_insert_with(|| {
            let number = self.free_names.pop().map_or(unused, |Reverse(number)| number);
            Term { number, ..Term::default() }
        });
        term.used_at_s = now_s;
        let definition = Record::Name { number: term.number, id: name.id, adopts: name.adopts };
        let definition = term.needs_defining(channel).then_some(definition);
        Mention { number: term.number, definition, is_known: term.known }
    }

    /// Notes that this datagram carries a definition.
    pub fn defined(&mut self, definition: &Record, channel: &Channel) {
        let term = match definition {
            Record::Rule { name, .. } => self.cues.get_mut(&CueId::of(name)),
            &Record::Name { id, adopts, .. } => self.names.get_mut(&Name { id, adopts }),
            _ => None,
        };
        if let Some(term) = term {
            channel.carry(&mut term.delivery);
        }
    }

    /// Frees the numbers of emitters that have gone quiet, and notes which definitions have
    /// arrived while their acknowledgements are still on record.
    pub fn prune(&mut self, now_s: f64, channel: &Channel) {
        self.names.retain(|_, term| {
            term.needs_defining(channel);
            let is_in_use = now_s - term.used_at_s < NAME_LIFE_S;
            if !is_in_use {
                self.free_names.push(Reverse(term.number));
            }
            is_in_use
        });
    }
}
