//! Carries out commands, and mixes one chunk at a time.

mod batch;
mod cruise;
mod id_map;
mod pool;

use std::sync::Arc;

use cuecast_shared::command::{Fate, VoiceId};

use crate::Config;
use crate::bus::Buses;
use crate::hrtf::Ears;
use crate::kernels::{Block, Glide, Kernels, Rows};
use crate::link::{Change, Message, Returns, Shared, Spent};
use crate::space::Space;
use crate::speakers::Speakers;
use crate::time::{Now, Ramp};
use crate::voice::{Reading, Stop, Window};
use batch::{Batch, Desk};
use pool::Pool;

/// How long panning and headphone 3D overlap when the player switches between them.
const HEADPHONE_SWITCH_S: f32 = 0.03;
/// As long as a stop's own fade.
const LAST_FADE_S: f32 = 0.04;
/// How many whole voices are asked for at once. More would queue for memory anyway.
const COLD_VOICES: usize = 8;

pub(crate) struct Mixer {
    kernels: &'static Kernels,
    returns: Returns,
    shared: Arc<Shared>,
    pool: Pool,
    space: Space,
    speakers: Speakers,
    buses: Buses,
    ears: Ears,
    /// The share of each placed voice that goes through the ear filters.
    headphones: Ramp,
    has_two_ears: bool,
    /// The drift that the voices know of.
    drift_frames: i64,
    /// Which of the playing voices are not cruising in this chunk.
    visited: Vec<u32>,
    rows: Box<Rows>,
    window: Box<Window>,
}

impl Mixer {
    pub fn new(
        config: &Config,
        kernels: &'static Kernels,
        returns: Returns,
        shared: Arc<Shared>,
    ) -> Self {
        let rate_hz = f64::from(config.sample_rate_hz);
        let speakers = Speakers::new(config.channels);
        Self {
            kernels,
            returns,
            shared,
            pool: Pool::new(config),
            space: Space::new(config.slots(), rate_hz),
            buses: Buses::new(config.buses, speakers.pairs),
            speakers,
            ears: Ears::new(config.slots(), config.buses, rate_hz, kernels),
            headphones: Ramp::steady(0.0),
            has_two_ears: config.channels >= 2,
            drift_frames: 0,
            visited: Vec::with_capacity(config.slots()),
            rows: Box::new([Block::SILENT; _]),
            window: Box::new(Window::new()),
        }
    }

    /// How many channels a mixed chunk has.
    pub fn channels(&self) -> usize {
        2 * self.speakers.pairs
    }

    #[inline(always)]
    pub fn handle(&mut self, message: Message, now: &Now) {
        // Most messages are moves, so they are kept clear of the cost of the rest.
        let Message::Change(id, Change::Move { position, teleport }) = message else {
            return self.handle_any(message, now);
        };
        // It owns nothing, and dropping it would be a call.
        std::mem::forget(message);
        if let Some(slot) = self.pool.slot_of(id) {
            self.space.set_position(slot, position, teleport);
        }
    }

    #[inline(never)]
    fn handle_any(&mut self, message: Message, now: &Now) {
        match message {
            Message::Start(voice) => {
                if let Some(loser) = self.pool.admit(voice, &mut self.space, now) {
                    self.shared.counts.report(loser.id, Fate::Stolen);
                    self.returns.give(Spent::Voice(loser));
                }
            }
            Message::Change(id, change) => self.change(id, change, now),
            Message::Listener(pose) => self.space.set_listener(pose),
            Message::Route { bus, parent } => self.buses.route(bus, parent),
            Message::BusSend { bus, into, to, over_s } => {
                if !self.buses.set_send(bus, into, to, over_s, now) {
                    self.shared.counts.refused.bump();
                }
            }
            Message::Chain(bus, chain) => self.buses.set_chain(bus, chain, &mut self.returns),
            Message::Tune(bus, settings) => {
                self.buses.tune(bus, &settings);
                self.returns.give(Spent::Settings(settings));
            }
            Message::BusGain { bus, to, over_s } => self.buses.set_gain(bus, to, over_s, now),
            Message::BusAim { bus, direction } => self.buses.set_aim(bus, direction),
            Message::Head(table) => self.ears.set_table(table, &mut self.returns),
            Message::Headphones(on) => {
                let share = f32::from(on && self.has_two_ears);
                if self.pool.playing() == 0 {
                    self.headphones = Ramp::steady(share);
                } else {
                    self.headphones.aim(share, HEADPHONE_SWITCH_S, now);
                }
            }
        }
    }

    #[inline]
    fn change(&mut self, id: VoiceId, change: Change, now: &Now) {
        let Some(slot) = self.pool.slot_of(id) else { return };
        match change {
            Change::Move { position, teleport } => {
                self.space.set_position(slot, position, teleport)
            }
            Change::Stop(stop) => self.pool.in_slot(slot).stop(stop),
            Change::Ramp { parameter, to, over_s } => {
                if !self.pool.in_slot(slot).ramp(parameter, to, over_s, now) {
                    self.shared.counts.refused.bump();
                }
            }
            Change::Path(path) => {
                let voice = self.pool.in_slot(slot);
                if voice.is_placed() {
                    voice.set_bands(path.map(|path| path.band_gains));
                    self.space.set_path(slot, path.as_ref());
                }
            }
        }
    }

    /// With the handle gone, nobody could stop the sounds that last, so they fade when it went.
    pub fn wind_up(&mut self) {
        self.pool.stop_lasting(Stop { at_s: self.shared.latest_s.get(), fade_s: LAST_FADE_S });
    }

    /// Mixes a chunk, and returns the master bus unless it is silent.
    pub fn mix(&mut self, now: &Now) -> Option<&[Block]> {
        if std::mem::replace(&mut self.drift_frames, now.drift_frames) != now.drift_frames {
            self.pool.stir();
        }
        let changed = self.pool.begin_due(&mut self.space, &self.shared.counts, now);
        if changed {
            self.pool.tidy(&mut self.space, &mut self.returns);
        }
        self.pool.review(&self.space, &self.shared.counts, now);
        if self.headphones.target() > 0.0 {
            self.pool.pick_crowd(self.ears.own_filters(), changed, &self.space, now);
        }
        let audible = if self.pool.playing() > 0 { self.mix_voices(now) } else { 0 };
        self.ears.finish_chunk(&mut self.returns);
        self.shared.counts.playing.set(self.pool.playing());
        self.shared.counts.audible.set(audible);
        let hearing = (&self.speakers.panning, self.space.head());
        self.buses.finish(self.kernels, &mut self.returns, hearing, now)
    }

    /// Returns how many were audible.
    fn mix_voices(&mut self, now: &Now) -> usize {
        self.space.advance(self.kernels, &self.speakers.panning);
        let (from, to) = (self.headphones.at(now.frame), self.headphones.at(now.end()));
        let headphones = Glide { from, to };
        let can_cruise =
            headphones.is_silent() && self.speakers.pairs == 1 && self.space.has_listener();
        let (voices, slots, cruisers) = self.pool.in_mixing_order();
        let visited = &mut self.visited;

        visited.clear();
        cruisers.advance(self.kernels, &self.space);
        if can_cruise && !cruisers.is_empty() {
            cruisers.mix(slots, visited, self.kernels, &mut self.rows, &mut self.buses, now);
        } else {
            visited.extend(0..slots.len() as u32);
        }
        if !cruisers.is_empty() {
            // Those that have been cruising are far out of the caches.
            visited
                .iter()
                .take(COLD_VOICES)
                .for_each(|&index| voices[index as usize].prefetch_all());
            visited.iter().for_each(|&index| cruisers.hand_back(&mut voices[index as usize], now));
        }
        let desk = Desk {
            now: *now,
            reading: Reading {
                kernels: self.kernels,
                counts: &self.shared.counts,
                window: &mut self.window,
            },
            space: &self.space,
            speakers: &self.speakers,
            headphones,
            ears: &mut self.ears,
            buses: &mut self.buses,
        };
        let outcome = Batch::new(desk, &mut self.rows).mix(voices, visited);
        if can_cruise {
            visited.iter().for_each(|&index| cruisers.board(&mut voices[index as usize], now));
        }

        let audible = slots.len() - visited.len() + outcome.audible;
        if outcome.any_ended {
            self.pool.tidy(&mut self.space, &mut self.returns);
        }
        audible
    }
}
