//! What one client has yet to acknowledge, and which of it fits the next datagram.

use std::sync::Arc;

use cuecast_shared::trace::{Decision, Reason};
use cuecast_shared::wire::down::{self, Record, Scenery, Writer};
use cuecast_shared::wire::{Channel, Delivery};
use cuecast_shared::{Context, CueId, PlayerId};

use super::glossary::Glossary;
use super::telling::Telling;
use crate::cache::{prefetch, prefetch_pages, prefetch_shared};
use crate::gauges::Taken;

/// With this many records waiting, a client is offered no more sounds until it catches up.
const MAX_PENDING: usize = 4096;
/// News goes in this many datagrams running. With two, rapid fire loses its rhythm under loss.
pub const URGENT_COPIES: u8 = 3;
/// Few records are longer than this, definitions included.
const LARGE_RECORD_BYTES: usize = 48;
/// A backlog is longer than this, and little of it fits the next datagram.
const MOST_PREFETCHED: usize = 32;

/// One thing to tell a client. Each is small, since an outbox is walked at every tick.
pub enum Item {
    /// A sound's whole state. Its cue and emitter get their numbers when it is written.
    Sound {
        id: u64,
        telling: Arc<Telling>,
        /// Its emitter's number, once that need not be looked up again.
        emitter: Option<u32>,
    },
    /// A sound's position alone.
    Move { id: u64, telling: Arc<Telling> },
    /// A sound's readings alone.
    Readings { id: u64, taken: Taken },
    /// A sound's end.
    Stop { id: u64, at_s: f64, is_withdrawn: bool },
    /// The rules for a cue, for a client whose bank differs.
    Rule(CueId),
    /// Any rarer record.
    Plain(Box<Record>),
}

impl Item {
    pub fn sound(id: u64, telling: Arc<Telling>) -> Self {
        Self::Sound { id, telling, emitter: None }
    }

    pub fn plain(record: Record) -> Self {
        Self::Plain(Box::new(record))
    }

    /// Whether it leaves an older item not worth sending.
    fn supersedes(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Sound { id, .. }, Self::Sound { id: older, .. })
            | (Self::Readings { id, .. }, Self::Readings { id: older, .. })
            | (Self::Move { id, .. }, Self::Move { id: older, .. }) => id == older,
            (Self::Plain(record), Self::Plain(older)) => match (&**record, &**older) {
                (Record::Scenery { what, .. }, Record::Scenery { what: older, .. }) => {
                    match (what, older) {
                        (Scenery::Portal(name, _), Scenery::Portal(older, _)) => name == older,
                        _ => ![what, older].iter().any(|it| matches!(it, Scenery::Portal(..))),
                    }
                }
                (Record::Signal { signal, .. }, Record::Signal { signal: older, .. }) => {
                    signal == older
                }
                (record, older) => matches!(
                    (record, older),
                    (Record::TimeScale(_), Record::TimeScale(_))
                        | (Record::Ears(_), Record::Ears(_))
                ),
            },
            _ => false,
        }
    }
}

/// How hard to try.
#[derive(Clone, Copy, Debug)]
pub struct Urgency {
    /// What goes first when not everything fits.
    pub importance: f32,
    /// How many datagrams running it goes in, before dropping to once a round trip.
    pub copies: u8,
    /// When to give up.
    pub expires_at_s: f64,
}

impl Urgency {
    /// For what must arrive, and ahead of any sound.
    pub const VITAL: Self =
        Self { importance: f32::MAX, copies: URGENT_COPIES, expires_at_s: f64::INFINITY };

    /// For what must arrive in the end.
    pub fn steady(importance: f32) -> Self {
        Self { importance, copies: 1, ..Self::VITAL }
    }
}

/// An item and its [`Urgency`], laid flat to fit one cache line.
struct Pending {
    item: Item,
    importance: f32,
    copies: u8,
    sends: u8,
    due_at_s: f64,
    expires_at_s: f64,
    delivery: Delivery,
}

/// What is to go in one datagram.
#[derive(Default)]
pub struct Draft {
    /// Places in the outbox.
    due: Vec<usize>,
    /// What the item being written needs before it.
    definitions: Vec<Record>,
}

/// How the bytes of one or more datagrams were spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Every byte sent, headers and repeats included.
    pub bytes: u64,
    /// How many short sounds with a position have been sent.
    #[doc(hidden)]
    pub placed_events: u64,
    /// The bits that those took on their first send, with any definitions that they needed.
    #[doc(hidden)]
    pub placed_event_bits: u64,
}

/// The unacknowledged records of one link.
#[derive(Default)]
pub struct Outbox {
    pending: Vec<Pending>,
    pub glossary: Glossary,
    pub traffic: Traffic,
}

impl Outbox {
    pub fn len(&self) -> usize {
        self.pending.len()
    }

    pub fn is_full(&self) -> bool {
        self.pending.len() >= MAX_PENDING
    }

    pub fn prefetch_pages(&self) {
        prefetch_pages(&self.pending);
        self.glossary.prefetch_pages();
    }

    pub fn prefetch(&self) {
        prefetch(self.pending.as_slice());
    }

    /// Asks for what its items share with other links.
    pub fn prefetch_tellings(&self) {
        for pending in self.pending.iter().take(MOST_PREFETCHED) {
            if let Item::Sound { telling, .. } | Item::Move { telling, .. } = &pending.item {
                prefetch_shared(telling);
            }
        }
    }

    /// Asks for the numbers that its newest items have yet to be given.
    pub fn prefetch_names(&self) {
        for pending in self.pending.iter().rev().take(MOST_PREFETCHED) {
            if let Item::Sound { telling, emitter: None, .. } = &pending.item {
                telling.emitter.into_iter().for_each(|name| self.glossary.prefetch(name));
            }
        }
    }

    /// Queues an item that supersedes nothing.
    pub fn add(&mut self, item: Item, urgency: Urgency) {
        let Urgency { importance, copies, expires_at_s } = urgency;
        self.pending.push(Pending {
            item,
            importance,
            copies,
            sends: 0,
            due_at_s: f64::NEG_INFINITY,
            expires_at_s,
            delivery: Delivery::default(),
        });
    }

    /// Queues an item in place of any that it supersedes.
    pub fn replace(&mut self, item: Item, urgency: Urgency) {
        if let Some(index) = self.pending.iter().position(|older| item.supersedes(&older.item)) {
            self.pending.remove(index);
        }
        self.add(item, urgency);
    }

    /// Gives up on a sound's start and moves by some time, because it is over.
    pub fn expire(&mut self, sound: u64, at_s: f64) {
        for pending in &mut self.pending {
            if matches!(pending.item, Item::Sound { id, .. } | Item::Move { id, .. } | Item::Readings { id, .. } if id == sound)
            {
                pending.expires_at_s = pending.expires_at_s.min(at_s);
            }
        }
    }

    /// Gives back the room that a burst took, such as the sounds that a joiner is sent.
    pub fn prune(&mut self, now_s: f64, channel: &Channel) {
        self.glossary.prune(now_s, channel);
        let ample = 16 + self.pending.len();
        if self.pending.capacity() > 2 * ample {
            self.pending.shrink_to(ample);
        }
    }

    /// Drops what has arrived or expired, and says whether anything is due.
    pub fn review(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        channel: &Channel,
        draft: &mut Draft,
    ) -> bool {
        let now_s = context.now_s;
        self.pending.retain(|pending| {
            let expired = now_s > pending.expires_at_s;
            if let (true, 0, Item::Sound { telling, .. }) = (expired, pending.sends, &pending.item)
            {
                let name = context.bank.cue(telling.cue).map_or("", |cue| &cue.name);
                let decision =
                    Decision::Withheld { player, reason: Reason::OverBudget, distance_m: None };
                context.trace.record(now_s, telling.play, name, decision);
            }
            !expired && !channel.has_delivered(pending.delivery)
        });
        draft.due.clear();
        draft
            .due
            .extend((0..self.pending.len()).filter(|&index| self.pending[index].due_at_s <= now_s));
        !draft.due.is_empty()
    }

    /// Writes what is due, most important first if `allowance` bytes may not hold it all. The
    /// first record may overdraw, so that none is too large ever to go.
    pub fn write(
        &mut self,
        context: &Context,
        draft: &mut Draft,
        writer: &mut Writer,
        channel: &Channel,
        allowance: usize,
        retry_s: f64,
    ) {
        let (Self { pending, glossary, traffic }, Draft { due, definitions }) = (self, draft);
        if due.len() * LARGE_RECORD_BYTES > allowance {
            // A copy of what is probably on its way matters less than something never sent.
            let worth =
                |pending: &Pending| pending.importance / f32::from(pending.sends.min(3) + 1);
            due.sort_by(|&a, &b| worth(&pending[b]).total_cmp(&worth(&pending[a])));
        }
        for &index in &*due {
            let pending = &mut pending[index];
            let bits_before = writer.len_bits();
            if !write_item(&mut pending.item, context, writer, glossary, channel, definitions) {
                break;
            }
            writer.limit_to(allowance);
            if let (0, Item::Sound { telling, .. }) = (pending.sends, &pending.item)
                && telling.record.fix.is_some()
                && !telling.record.lasting
            {
                traffic.placed_events += 1;
                traffic.placed_event_bits += (writer.len_bits() - bits_before) as u64;
            }
            channel.carry(&mut pending.delivery);
            pending.sends = pending.sends.saturating_add(1);
            if pending.sends >= pending.copies {
                pending.due_at_s = context.now_s + retry_s;
            }
        }
    }
}

/// Writes an item and the definitions that it needs. False if they do not fit.
fn write_item(
    item: &mut Item,
    context: &Context,
    writer: &mut Writer,
    glossary: &mut Glossary,
    channel: &Channel,
    definitions: &mut Vec<Record>,
) -> bool {
    definitions.clear();
    let record = match *item {
        Item::Sound { id, ref telling, emitter: ref mut settled } => {
            let Some(cue) = glossary.cue(telling.cue, &context.bank, channel, definitions) else {
                // Its cue was unloaded, so the sound has been stopped.
                return true;
            };
            let mut emitter = *settled;
            if let (None, Some(name)) = (emitter, telling.emitter) {
                let mention = glossary.emitter(context.now_s, name, channel, definitions);
                emitter = Some(mention.number);
                // An event is over long before its emitter's number can be freed.
                *settled = emitter.filter(|_| mention.is_known && !telling.record.lasting);
            }
            let taken = telling.readings.as_ref().filter(|taken| !taken.1.0.is_empty());
            definitions.extend(taken.map(|taken| readings_record(id, taken)));
            definitions.extend(telling.shape.clone().map(Record::Shape));
            Some(&Record::Sound(down::Sound { id, cue, emitter, ..telling.record }))
        }
        Item::Move { id, ref telling } => {
            let Some(fix) = telling.record.fix else { return true };
            Some(&Record::Move(id, fix))
        }
        Item::Readings { id, ref taken } => Some(&readings_record(id, taken)),
        Item::Stop { id, at_s, is_withdrawn } => Some(&Record::Stop { id, at_s, is_withdrawn }),
        Item::Rule(cue) => {
            glossary.cue(cue, &context.bank, channel, definitions);
            None
        }
        Item::Plain(ref record) => Some(&**record),
    };
    let fits = writer.push(definitions.iter().chain(record));
    if fits {
        definitions.iter().for_each(|definition| glossary.defined(definition, channel));
    }
    fits
}

fn readings_record(id: u64, taken: &Taken) -> Record {
    Record::Readings { id, at_s: taken.0, readings: taken.1.clone() }
}
