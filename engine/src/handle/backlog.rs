//! Messages that found the queue full.
//!
//! They wait here in order. If the renderer stays away, the backlog is thinned to what would still
//! matter on its return, so its size is bounded and no stop is lost.

use std::collections::{HashMap, HashSet, VecDeque};

use cuecast_shared::command::{Parameter, VoiceId};

use crate::Config;
use crate::link::{Change, Message};
use crate::voice::Stop;

pub(super) struct Backlog {
    pub messages: VecDeque<Message>,
    /// The length at which it is first thinned, and at which it next will be.
    base_limit: usize,
    limit: usize,
    /// More starts than the renderer has slots for could not all be kept anyway.
    max_starts: usize,
}

/// Something that a later message overwrites.
#[derive(PartialEq, Eq, Hash)]
enum Setting {
    Parameter(VoiceId, Parameter),
    Position(VoiceId),
    Path(VoiceId),
    Stop(VoiceId),
    Listener,
    Parent(usize),
    BusGain(usize),
    BusAim(usize),
    BusSend(usize, usize),
    Chain(usize),
    Tuning(usize),
    Headphones,
    Head,
}

impl Backlog {
    pub fn new(config: &Config) -> Self {
        let limit = 2 * config.queue_capacity();
        Self { messages: VecDeque::new(), base_limit: limit, limit, max_starts: config.slots() }
    }

    /// Adds a message, and returns any that were dropped to make room. `active` is every voice that
    /// has been started and is not known to have ended.
    pub fn push(&mut self, message: Message, active: &HashSet<VoiceId>) -> Vec<Message> {
        self.messages.push_back(message);
        if self.messages.len() < self.limit {
            return Vec::new();
        }
        let dropped = self.thin(active);
        self.limit = self.base_limit.max(2 * self.messages.len());
        dropped
    }

    fn thin(&mut self, active: &HashSet<VoiceId>) -> Vec<Message> {
        let stops = self.soonest_stops();
        let abandoned = self.surplus_starts(&stops);
        let mut newest = HashMap::new();
        for (index, message) in self.messages.iter().enumerate() {
            newest.extend(setting(message).map(|setting| (setting, index)));
        }
        let mut dropped = Vec::new();
        for (index, mut message) in std::mem::take(&mut self.messages).into_iter().enumerate() {
            let lives = |id: &VoiceId| active.contains(id) && !abandoned.contains(id);
            let current = setting(&message).is_none_or(|setting| newest[&setting] == index);
            let matters = match &mut message {
                Message::Start(voice) => lives(&voice.id),
                Message::Change(id, Change::Stop(stop)) => {
                    *stop = stops[id];
                    lives(id)
                }
                Message::Change(id, _) => lives(id),
                _ => true,
            };
            if current && matters {
                self.messages.push_back(message);
            } else {
                dropped.push(message);
            }
        }
        dropped
    }

    fn soonest_stops(&self) -> HashMap<VoiceId, Stop> {
        let mut stops = HashMap::new();
        for message in &self.messages {
            if let Message::Change(id, Change::Stop(stop)) = *message {
                let soonest: &mut Stop = stops.entry(id).or_insert(stop);
                *soonest = soonest.sooner(stop);
            }
        }
        stops
    }

    /// The starts to give up: the oldest, sparing those that would play on for good.
    fn surplus_starts(&self, stops: &HashMap<VoiceId, Stop>) -> HashSet<VoiceId> {
        let start = |message: &Message| {
            let Message::Start(voice) = message else { return None };
            let input = voice.reader.current();
            Some(((input.looped || input.is_feed()) && !stops.contains_key(&voice.id), voice.id))
        };
        let mut starts: Vec<(bool, VoiceId)> = self.messages.iter().filter_map(start).collect();
        starts.sort_by_key(|&(lasts, _)| lasts);
        starts.truncate(starts.len().saturating_sub(self.max_starts));
        starts.into_iter().map(|(_, id)| id).collect()
    }
}

fn setting(message: &Message) -> Option<Setting> {
    Some(match *message {
        Message::Start(_) => return None,
        Message::Change(id, Change::Ramp { parameter, .. }) => Setting::Parameter(id, parameter),
        Message::Change(id, Change::Move { .. }) => Setting::Position(id),
        Message::Change(id, Change::Path(_)) => Setting::Path(id),
        Message::Change(id, Change::Stop(_)) => Setting::Stop(id),
        Message::Listener(_) => Setting::Listener,
        Message::Route { bus, .. } => Setting::Parent(bus),
        Message::BusGain { bus, .. } => Setting::BusGain(bus),
        Message::BusSend { bus, into, .. } => Setting::BusSend(bus, into),
        Message::BusAim { bus, .. } => Setting::BusAim(bus),
        Message::Chain(bus, _) => Setting::Chain(bus),
        Message::Tune(bus, _) => Setting::Tuning(bus),
        Message::Headphones(_) => Setting::Headphones,
        Message::Head(_) => Setting::Head,
    })
}
