//! The game's half of the engine. Everything that allocates, frees or logs happens here.

mod backlog;
mod check;
mod clock;
mod streams;
mod wiring;

use std::collections::HashSet;

use cuecast_shared::command::{Command, Fate, FeedId, VoiceId};
use rtrb::PushError;

use crate::device::{Device, DeviceState};
use crate::link::{self, Change, HandleEnd, Message, RendererEnd, Spent};
use crate::voice::Voice;
use crate::{Config, Counters, Feed, Renderer};
use backlog::Backlog;
use check::{Checker, Feeds};
use clock::Clock;
use streams::Streams;
use wiring::Wiring;

/// The sounds that come this soon after the first are kept however long the device takes to open.
const FIRST_SOUNDS_S: f64 = 0.25;

/// The handle through which a game plays sounds. No call on it waits for the audio thread.
pub struct Engine {
    link: HandleEnd,
    checker: Checker,
    backlog: Backlog,
    /// The voices that were started and have not come back.
    active: HashSet<VoiceId>,
    next_feed: u32,
    /// `None` where the caller's time is the output's.
    clock: Option<Clock>,
    has_seen_time: bool,
    first_sound_s: Option<f64>,
    device: Option<Device>,
}

impl Engine {
    /// An engine with no clock: time `t` is frame `round(t * rate)`, and the same commands give the
    /// same samples.
    pub fn offline(config: Config) -> (Self, Renderer) {
        let config = config.clamped();
        let (engine, link) = Self::new(&config, None);
        (engine, Renderer::new(&config, link))
    }

    /// An engine for a game that calls [`Renderer::render`] from its own audio callback.
    ///
    /// [`Engine::update`] learns how the caller's clock relates to the renderer's progress. A
    /// command for the present then sounds after a short and steady delay.
    pub fn paced(config: Config) -> (Self, Renderer) {
        let config = config.clamped();
        let (engine, link) = Self::new(&config, Some(Clock::default()));
        (engine, Renderer::new(&config, link))
    }

    /// A paced engine that plays through the default sound device.
    ///
    /// The first [`Command::Start`] opens the device, on another thread. With no device the engine
    /// warns once, and plays unheard until there is one. Without the `device` feature it warns once
    /// and discards its commands.
    pub fn device(config: Config) -> Self {
        let config = config.clamped();
        let (engine, link) = Self::new(&config, Some(Clock::default()));
        Self { device: Some(Device::new(config, link)), ..engine }
    }

    fn new(config: &Config, clock: Option<Clock>) -> (Self, RendererEnd) {
        let (link, other_end) = link::connect(config);
        let engine = Self {
            link,
            checker: Checker {
                wiring: Wiring::new(config),
                feeds: Feeds::new(),
                streams: Streams::new(clock.is_none()),
            },
            backlog: Backlog::new(config),
            active: HashSet::new(),
            next_feed: 0,
            clock,
            has_seen_time: false,
            first_sound_s: None,
            device: None,
        };
        (engine, other_end)
    }

    /// Passes a command to the renderer. If the queue is full, it follows at a later call.
    ///
    /// A command with a number that is not finite, or an unknown bus or feed, is ignored and counted
    /// in [`Counters::refused`]. A stop never is.
    #[inline(always)]
    pub fn send(&mut self, command: Command) {
        // Most commands are moves, which can go straight into the queue. They own nothing, and
        // dropping one would be a call.
        let Command::Move { voice, position, teleport } = command else {
            return self.send_any(command);
        };
        std::mem::forget(command);
        let message = || Message::Change(voice, Change::Move { position, teleport });
        let is_sent = check::place(position).is_some()
            && self.backlog.messages.is_empty()
            && self.link.messages.push(message()).map_err(std::mem::forget).is_ok();
        if !is_sent {
            self.send_any(Command::Move { voice, position, teleport });
        }
    }

    fn send_any(&mut self, command: Command) {
        let taken = matches!(&command, Command::Start(id, _) if self.active.contains(id));
        let message = if taken { None } else { self.checker.check(command) };
        match message {
            None => self.link.shared.counts.refused.bump(),
            Some(message @ Message::Change(..)) if self.backlog.messages.is_empty() => {
                if let Err(PushError::Full(message)) = self.link.messages.push(message) {
                    self.deliver(message);
                }
            }
            Some(message) => self.deliver(message),
        }
    }

    /// Call once a game frame, with the clock that commands use. It follows the device's clock,
    /// passes on what the queue had no room for, and frees what has finished playing.
    pub fn update(&mut self, now_s: f64) {
        if now_s.is_finite() {
            self.observe(now_s);
        }
        if let Some(device) = &mut self.device {
            device.poll();
        }
        self.flush();
        self.checker.streams.update();
        self.checker.feeds.retain(|_, idle| {
            idle.as_ref().is_none_or(|feed| !feed.is_closed() || feed.frames() > 0)
        });
    }

    /// Whether a voice was started and had not ended by the last [`Engine::update`].
    pub fn is_active(&self, voice: VoiceId) -> bool {
        self.active.contains(&voice)
    }

    /// What the engine has done so far.
    pub fn counters(&self) -> Counters {
        self.link.shared.counts.read()
    }

    /// Takes the oldest news of a voice that gave way, came back or came too late.
    pub fn poll_fate(&mut self) -> Option<(VoiceId, Fate)> {
        self.link.shared.counts.fates.pop()
    }

    /// What the sound device is doing. An engine that was not made to use one reports it closed.
    pub fn device_state(&self) -> DeviceState {
        self.device.as_ref().map_or(DeviceState::Closed, Device::state)
    }

    /// Moves to the device with this [`DeviceInfo::id`](crate::DeviceInfo::id), or with `None` to
    /// the default. While the chosen one is missing, the default plays.
    pub fn choose_device(&mut self, id: Option<String>) {
        if let Some(device) = &mut self.device {
            device.choose(id);
        }
    }

    /// Registers a feed that can hold `capacity_frames` ahead of what has played. `None` unless it
    /// has 1 to 8 channels at 1,000 to 768,000 Hz, and holds 4 to 16,777,216 frames.
    pub fn add_feed(
        &mut self,
        rate_hz: u32,
        channels: usize,
        capacity_frames: usize,
    ) -> Option<Feed> {
        let id = FeedId(self.next_feed);
        let (feed, reader) = Feed::new(id, rate_hz, channels, capacity_frames)?;
        self.next_feed = self.next_feed.wrapping_add(1);
        self.checker.feeds.insert(id, Some(reader));
        Some(feed)
    }

    fn observe(&mut self, now_s: f64) {
        self.has_seen_time = true;
        self.link.shared.latest_s.set(now_s);
        if let Some(clock) = &mut self.clock {
            let shared = &self.link.shared;
            shared.offset_s.set(clock.observe(now_s, shared.earliest_s.get()));
        }
    }

    fn deliver(&mut self, mut message: Message) {
        if let Message::Start(voice) = &mut message {
            self.welcome(voice);
        }
        for dropped in self.backlog.push(message, &self.active) {
            if matches!(dropped, Message::Start(_)) {
                self.link.shared.counts.overflowed.bump();
            }
            self.discard(dropped);
        }
        self.flush();
        if !self.backlog.messages.is_empty() {
            self.link.shared.counts.deferred.bump();
        }
    }

    fn welcome(&mut self, voice: &mut Voice) {
        let at_s = voice.entrance.at_s;
        self.active.insert(voice.id);
        if !self.has_seen_time {
            self.observe(at_s);
        }
        if let Some(device) = &mut self.device {
            let first_s = *self.first_sound_s.get_or_insert(at_s);
            let opening = self.link.shared.earliest_s.get() == 0.0;
            voice.entrance.patient = opening && at_s <= first_s + FIRST_SOUNDS_S;
            device.open();
        }
    }

    fn flush(&mut self) {
        let abandoned = self.link.messages.is_abandoned();
        loop {
            while let Ok(spent) = self.link.spent.pop() {
                self.reclaim(spent);
            }
            let Some(message) = self.backlog.messages.pop_front() else { break };
            if abandoned {
                self.discard(message);
            } else if let Err(PushError::Full(message)) = self.link.messages.push(message) {
                return self.backlog.messages.push_front(message);
            }
        }
        if abandoned {
            self.active.clear();
            self.checker.feeds.retain(|_, idle| idle.is_some());
        }
    }

    fn discard(&mut self, message: Message) {
        if let Message::Start(voice) = message {
            self.reclaim(Spent::Voice(voice));
        }
    }

    fn reclaim(&mut self, spent: Spent) {
        match spent {
            Spent::Head(table) => drop(table),
            Spent::Chain(chain) => drop(chain),
            Spent::Settings(settings) => drop(settings),
            Spent::Voice(voice) => {
                self.active.remove(&voice.id);
                // A feed outlives its voice, so that another can take it up.
                if let Some(feed) = voice.reader.into_input().into_feed()
                    && let Some(idle) = self.checker.feeds.get_mut(&feed.id)
                {
                    *idle = Some(feed);
                }
            }
        }
    }
}
