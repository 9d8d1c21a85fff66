//! What one client has yet to acknowledge, and which of it fits the next datagram.

use std::collections::VecDeque;

use cuecast_shared::trace::{Decision, Reason};
use cuecast_shared::wire::down::{Record, Writer};
use cuecast_shared::wire::{Channel, Delivery};
use cuecast_shared::{Context, CueId, PlayId, PlayerId};

use super::glossary::{Glossary, Name};

/// With this many records waiting, a client is offered no more sounds until it catches up.
const MAX_PENDING: usize = 4096;
/// News goes in this many datagrams running. With two, rapid fire loses its rhythm under loss.
pub const URGENT_COPIES: u8 = 3;
/// Few records are longer than this, definitions included.
const LARGE_RECORD_BYTES: usize = 48;

/// One thing to tell a client.
pub enum Item {
    /// A record that is complete as it is.
    Plain(Record),
    /// A sound record, whose cue and emitter get their numbers when it is written.
    Sound { record: Record, play: PlayId, cue: CueId, emitter: Option<Name> },
    /// The rules for a cue, for a client whose bank differs.
    Rule(CueId),
}

/// Of two items with one topic, only the newer is worth sending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Sound(u64),
    Move(u64),
    TimeScale,
    Ears,
    Other,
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

struct Pending {
    topic: Topic,
    urgency: Urgency,
    delivery: Delivery,
    sends: u8,
    due_at_s: f64,
    item: Item,
}

/// How the bytes of one or more datagrams were spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Every byte sent, headers and repeats included.
    pub bytes: u64,
    /// How many short sounds with a position have been sent.
    pub placed_events: u64,
    /// The bits that those took on their first send, with any definitions that they needed.
    pub placed_event_bits: u64,
}

/// The unacknowledged records of one link.
#[derive(Default)]
pub struct Outbox {
    pending: VecDeque<Pending>,
    due: Vec<usize>,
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

    /// Queues an item on a topic that nothing pending has.
    pub fn add(&mut self, topic: Topic, item: Item, urgency: Urgency) {
        let (delivery, due_at_s) = (Delivery::default(), f64::NEG_INFINITY);
        self.pending.push_back(Pending { topic, urgency, delivery, sends: 0, due_at_s, item });
    }

    /// Queues an item in place of any on its topic.
    pub fn replace(&mut self, topic: Topic, item: Item, urgency: Urgency) {
        if let Some(index) = self.pending.iter().position(|pending| pending.topic == topic) {
            self.pending.swap_remove_back(index);
        }
        self.add(topic, item, urgency);
    }

    /// Gives up on a sound's start and moves by some time, because it is over.
    pub fn expire(&mut self, id: u64, at_s: f64) {
        let topics = [Topic::Sound(id), Topic::Move(id)];
        for pending in self.pending.iter_mut().filter(|pending| topics.contains(&pending.topic)) {
            pending.urgency.expires_at_s = pending.urgency.expires_at_s.min(at_s);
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
    pub fn review(&mut self, context: &mut Context, player: PlayerId, channel: &Channel) -> bool {
        let now_s = context.now_s;
        let mut is_open = |pending: &Pending| {
            let expired = now_s > pending.urgency.expires_at_s;
            if let (true, 0, Item::Sound { play, cue, .. }) =
                (expired, pending.sends, &pending.item)
            {
                let name = context.bank.cue(*cue).map_or("", |cue| &cue.name);
                let decision =
                    Decision::Withheld { player, reason: Reason::OverBudget, distance_m: None };
                context.trace.record(now_s, *play, name, decision);
            }
            !expired && !channel.has_delivered(pending.delivery)
        };
        // Acknowledgements mostly come in order, and taking from the front moves nothing.
        while self.pending.pop_front_if(|pending| !is_open(pending)).is_some() {}
        self.pending.retain(is_open);
        self.due.clear();
        self.due
            .extend((0..self.pending.len()).filter(|&index| self.pending[index].due_at_s <= now_s));
        !self.due.is_empty()
    }

    /// Writes what is due, most important first if `allowance` bytes may not hold it all. The
    /// first record may overdraw, so that none is too large ever to go.
    pub fn write(
        &mut self,
        context: &Context,
        writer: &mut Writer,
        channel: &Channel,
        allowance: usize,
        retry_s: f64,
    ) {
        let Self { pending, due, glossary, traffic } = self;
        if due.len() * LARGE_RECORD_BYTES > allowance {
            // A copy of what is probably on its way matters less than something never sent.
            let worth = |pending: &Pending| {
                pending.urgency.importance / f32::from(pending.sends.min(3) + 1)
            };
            due.sort_by(|&a, &b| worth(&pending[b]).total_cmp(&worth(&pending[a])));
        }
        for &index in &*due {
            let pending = &mut pending[index];
            let bits_before = writer.len_bits();
            if !write_item(&mut pending.item, context, writer, glossary, channel) {
                break;
            }
            writer.limit_to(allowance);
            if let (0, Item::Sound { record: Record::Sound(sound), .. }) =
                (pending.sends, &pending.item)
                && sound.fix.is_some()
                && !sound.lasting
            {
                traffic.placed_events += 1;
                traffic.placed_event_bits += (writer.len_bits() - bits_before) as u64;
            }
            channel.carry(&mut pending.delivery);
            pending.sends = pending.sends.saturating_add(1);
            if pending.sends >= pending.urgency.copies {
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
) -> bool {
    let (mut rule, mut name) = (None, None);
    let record = match item {
        Item::Plain(record) => Some(&*record),
        Item::Rule(cue) => {
            rule = glossary.cue(*cue, &context.bank, channel).and_then(|(_, rule)| rule);
            None
        }
        Item::Sound { record, cue, emitter, .. } => {
            let (Record::Sound(sound), Some(term)) =
                (&mut *record, glossary.cue(*cue, &context.bank, channel))
            else {
                // Its cue was unloaded, so the sound has been stopped.
                return true;
            };
            (sound.cue, rule) = term;
            if let Some(term) =
                emitter.map(|emitter| glossary.emitter(context.now_s, emitter, channel))
            {
                (sound.emitter, name) = (Some(term.number), term.definition);
                // An event is over long before its emitter's number can be freed.
                emitter.take_if(|_| term.is_known && !sound.lasting);
            }
            Some(&*record)
        }
    };
    let definitions = || rule.iter().chain(&name);
    let fits = writer.push(definitions().chain(record));
    if fits {
        definitions().for_each(|definition| glossary.defined(definition, channel));
    }
    fits
}
