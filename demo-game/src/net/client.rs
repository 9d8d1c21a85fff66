//! A machine that predicts its own player, and shows everything else a little in the past.

use std::collections::VecDeque;
use std::time::Duration;

use cuecast::{Peer, PlayerId};
use renet::RenetClient;

use super::message::{self, AUDIO, NEWS, STATE, Snapshot};
use super::{Machine, TICK};
use crate::game::{Event, Input, World, ticks};

/// How far behind the newest snapshot the rest of the world is shown. Cuecast's own delay is also
/// the trip plus two sends at 30 Hz, so sound and picture agree without a call to `set_delay`.
const BEHIND_TICKS: f64 = 4.0;
/// Each input goes in this many packets running, so it is as good as never lost.
const INPUTS_PER_PACKET: usize = 12;
/// With no word from the server for this long, the oldest inputs are no longer replayed.
const MAX_PENDING: usize = ticks(1.5) as usize;

pub struct Client {
    pub machine: Machine,
    pub id: PlayerId,
    renet: RenetClient,
    input_tick: u32,
    /// The inputs that the newest snapshot does not have.
    pending: VecDeque<Input>,
    /// That snapshot, with those inputs run on top.
    predicted: World,
    snapshots: VecDeque<Snapshot>,
    must_roll_back: bool,
    /// The server's tick that is on screen.
    shown_tick: f64,
    news: Vec<Event>,
}

impl Client {
    pub fn new(id: PlayerId, machine: Machine) -> Self {
        let mut renet = RenetClient::new(message::channels());
        renet.set_connected();
        Self {
            machine,
            id,
            renet,
            input_tick: 0,
            pending: VecDeque::new(),
            predicted: World::default(),
            snapshots: VecDeque::new(),
            must_roll_back: false,
            shown_tick: 0.0,
            news: Vec::new(),
        }
    }

    /// Whether the server has sent something that renet could not parse.
    pub fn is_broken(&self) -> bool {
        self.renet.is_disconnected()
    }

    pub fn receive(&mut self, now: Duration, packet: &[u8]) {
        self.renet.process_packet(packet);
        while let Some(bytes) = self.renet.receive_message(STATE) {
            let newest = self.snapshots.back().map(|newest| newest.world.tick);
            let snapshot = message::decode::<Snapshot>(&bytes);
            if let Some(snapshot) = snapshot.filter(|it| Some(it.world.tick) > newest) {
                self.snapshots.push_back(snapshot);
                self.must_roll_back = true;
            }
        }
        while let Some(bytes) = self.renet.receive_message(NEWS) {
            self.news.extend(message::decode::<Event>(&bytes));
        }
        while let Some(bytes) = self.renet.receive_message(AUDIO) {
            self.machine.audio.receive(now, Peer::Server, &bytes);
        }
    }

    /// Runs a tick, and gives the packets to send.
    pub fn tick(&mut self, now: Duration, input: Input) -> Vec<Vec<u8>> {
        let mut events = self.roll_back();
        let repeats = events.len();
        self.input_tick += 1;
        let input = Input { tick: self.input_tick, seen_tick: self.shown_tick as u32, ..input };
        self.predicted.predict(self.id, &input, &mut events);
        self.pending.push_back(input);
        self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING));

        // The screen must be kept from repeats. The sound is given them all, and its keys cope.
        let (world, mut shown) = self.interpolate();
        shown.append(&mut self.news);
        shown.retain(|event| !matches!(event, Event::Acted { player, .. } if *player == self.id));
        shown.extend(&events[repeats..]);
        self.machine.events = shown;
        let before = std::mem::replace(&mut self.machine.world, world);
        self.machine.sound(now, &before, events);

        let latest = self.pending.iter().skip(self.pending.len().saturating_sub(INPUTS_PER_PACKET));
        self.renet.update(TICK);
        self.renet.send_message(STATE, message::encode(&latest.collect::<Vec<_>>()));
        while let Some((_, bytes)) = self.machine.audio.next_message() {
            self.renet.send_message(AUDIO, bytes);
        }
        self.renet.get_packets_to_send()
    }

    /// Starts again from a new snapshot, and replays the inputs that it lacks.
    fn roll_back(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        if let Some(newest) = self.snapshots.back().filter(|_| self.must_roll_back) {
            self.must_roll_back = false;
            self.pending.retain(|input| input.tick > newest.applied);
            self.predicted.clone_from(&newest.world);
            self.pending.iter().for_each(|it| self.predicted.predict(self.id, it, &mut events));
        }
        events
    }

    /// The world to show, and the server's events that it has just reached.
    fn interpolate(&mut self) -> (World, Vec<Event>) {
        let tick = |snapshot: &Snapshot| f64::from(snapshot.world.tick);
        let Some(newest) = self.snapshots.back().map(tick) else { return Default::default() };
        // The clock is eased towards its place, unless it is so far out that a jump is kinder.
        let error = newest - BEHIND_TICKS - self.shown_tick;
        self.shown_tick += if error > 20.0 { error } else { 1.0 + 0.05 * (error - 1.0) };
        self.shown_tick = self.shown_tick.min(newest);

        let mut events = Vec::new();
        while self.snapshots.get(1).is_some_and(|next| tick(next) <= self.shown_tick) {
            self.snapshots.pop_front();
            events.append(&mut self.snapshots[0].events);
        }
        let (from, to) = (&self.snapshots[0], self.snapshots.get(1).unwrap_or(&self.snapshots[0]));
        let share = (self.shown_tick - tick(from)) / (tick(to) - tick(from)).max(1.0);
        let mut world = to.world.blended(&from.world, share.clamp(0.0, 1.0) as f32);

        if let Some((shown, me)) = world.player_mut(self.id).zip(self.predicted.player(self.id)) {
            *shown = *me;
        }
        if [world.jeep.driver, self.predicted.jeep.driver].contains(&Some(self.id)) {
            world.jeep = self.predicted.jeep;
        }
        (world, events)
    }
}
