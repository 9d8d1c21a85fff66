//! The machine with the last word. With a player of its own, it is a listen host.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use cuecast::{Peer, PlayerId};
use renet::RenetServer;

use super::message::{self, AUDIO, NEWS, STATE, Snapshot};
use super::{Machine, TICK};
use crate::game::{Action, Event, Input, Player, World, ticks};

const SNAPSHOT_EVERY_TICKS: u32 = 2;
/// The furthest back that a shot is judged.
const REWIND_TICKS: usize = ticks(0.6) as usize;
/// With more inputs waiting than this, they are run faster than one a tick to catch up.
const SLACK_INPUTS: usize = 2;
/// The most inputs that wait, and the most ticks that a client can make up after a stall.
const MAX_BACKLOG: usize = ticks(1.0) as usize;

#[derive(Default)]
struct Guest {
    /// Nothing is sent before this, or one lost packet could fail the handshake.
    has_spoken: bool,
    waiting: BTreeMap<u32, Input>,
    applied: u32,
    /// One is earned each tick and spent on each input, so a fast clock gains nothing.
    credit: usize,
}

pub struct Server {
    pub machine: Machine,
    renet: RenetServer,
    guests: BTreeMap<PlayerId, Guest>,
    history: VecDeque<World>,
    unsent: Vec<Event>,
}

impl Server {
    pub fn new(mut machine: Machine) -> Self {
        if let Some(me) = machine.player {
            machine.world.join(me);
        }
        Self {
            machine,
            renet: RenetServer::new(message::channels()),
            guests: BTreeMap::new(),
            history: VecDeque::new(),
            unsent: Vec::new(),
        }
    }

    /// `None` if the match is full, or the id is taken.
    pub fn connect(&mut self, id: PlayerId) -> Option<&Player> {
        let player = self.machine.world.join(id)?;
        self.renet.add_connection(id.0);
        self.guests.insert(id, Guest::default());
        Some(player)
    }

    pub fn disconnect(&mut self, id: PlayerId) {
        if self.guests.remove(&id).is_some() {
            self.renet.remove_connection(id.0);
            self.machine.world.leave(id);
        }
    }

    /// Whether a player's connection stands. renet ends one that sends what it cannot parse.
    pub fn has(&self, id: PlayerId) -> bool {
        self.renet.is_connected(id.0)
    }

    /// Drains the channels after every packet, since each holds little more than one.
    pub fn receive(&mut self, now: Duration, from: PlayerId, packet: &[u8]) {
        let Some(guest) = self.guests.get_mut(&from) else { return };
        guest.has_spoken |= self.renet.process_packet_from(packet, from.0).is_ok();
        while let Some(bytes) = self.renet.receive_message(from.0, STATE) {
            for input in message::decode::<Vec<Input>>(&bytes).into_iter().flatten() {
                if input.tick > guest.applied && guest.waiting.len() < MAX_BACKLOG {
                    guest.waiting.insert(input.tick, input);
                }
            }
        }
        while let Some(bytes) = self.renet.receive_message(from.0, AUDIO) {
            self.machine.audio.receive(now, Peer::Player(from), &bytes);
        }
    }

    /// Runs a tick, with the input of the host's own player, and gives the packets to send.
    pub fn tick(&mut self, now: Duration, own: Input) -> Vec<(PlayerId, Vec<u8>)> {
        let (world, mut events) = (&mut self.machine.world, Vec::new());
        let before = world.clone();
        world.step(&mut events);
        if let Some(me) = self.machine.player {
            world.apply(me, &Input { tick: world.tick, ..own }, &before, &mut events);
        }
        for (&id, guest) in &mut self.guests {
            guest.credit = (guest.credit + 1).min(MAX_BACKLOG);
            let due = guest.waiting.len().saturating_sub(SLACK_INPUTS).clamp(1, guest.credit);
            for (tick, input) in std::iter::from_fn(|| guest.waiting.pop_first()).take(due) {
                let seen = self.history.iter().find(|past| past.tick >= input.seen_tick);
                world.apply(id, &input, seen.unwrap_or(&before), &mut events);
                (guest.applied, guest.credit) = (tick, guest.credit - 1);
            }
        }
        self.history.push_back(world.clone());
        self.history.drain(..self.history.len().saturating_sub(REWIND_TICKS));
        self.unsent.extend(&events);

        let me = self.machine.player;
        let is_shown = |event: &Event| me.is_none_or(|me| may_know(world, me, event));
        self.machine.events = events.iter().copied().filter(is_shown).collect();
        self.machine.sound(now, &before, events);
        self.send()
    }

    fn send(&mut self) -> Vec<(PlayerId, Vec<u8>)> {
        self.renet.update(TICK);
        // Joins and leaves are the session's business, but unread they would pile up.
        while self.renet.get_event().is_some() {}
        while let Some((Peer::Player(to), bytes)) = self.machine.audio.next_message() {
            if self.has(to) {
                self.renet.send_message(to.0, AUDIO, bytes);
            }
        }
        let world = &self.machine.world;
        let unsent = world
            .tick
            .is_multiple_of(SNAPSHOT_EVERY_TICKS)
            .then(|| std::mem::take(&mut self.unsent));
        let mut packets = Vec::new();
        for (&id, guest) in self.guests.iter().filter(|(_, guest)| guest.has_spoken) {
            if let Some(unsent) = &unsent {
                let known = unsent.iter().filter(|event| may_know(world, id, event));
                let (news, events): (Vec<Event>, _) = known.partition(|event| is_news(event));
                let snapshot = Snapshot { world: world.clone(), applied: guest.applied, events };
                self.renet.send_message(id.0, STATE, message::encode(&snapshot));
                news.iter().for_each(|it| self.renet.send_message(id.0, NEWS, message::encode(it)));
            }
            let ready = self.renet.get_packets_to_send(id.0).unwrap_or_default();
            packets.extend(ready.into_iter().map(|packet| (id, packet)));
        }
        packets
    }
}

/// The radio's captions stay on the team, as its sound does.
fn may_know(world: &World, id: PlayerId, event: &Event) -> bool {
    let team = |id| world.player(id).map(Player::team);
    !matches!(*event, Event::Acted { player, action: Action::Radio(_), .. } if team(player) != team(id))
}

fn is_news(event: &Event) -> bool {
    matches!(
        event,
        Event::Killed { .. } | Event::Announced(_) | Event::Acted { action: Action::Radio(_), .. }
    )
}
