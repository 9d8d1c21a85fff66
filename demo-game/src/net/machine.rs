//! What a server and a client have in common.

use std::time::Duration;

use cuecast::trace::Record;
use cuecast::{Cuecast, Level, PlayerId};

use crate::audio::Audio;
use crate::cues::Cues;
use crate::game::{Event, World};

/// One copy of the game, as of its latest tick.
pub struct Machine {
    /// What its files are called.
    pub name: String,
    /// The player who sits at it. A dedicated server has none.
    pub player: Option<PlayerId>,
    /// The truth on a server. On a client, its own player is ahead of that and all else behind.
    pub world: World,
    /// What to draw for that tick, each thing once.
    pub events: Vec<Event>,
    /// What Cuecast decided during that tick, if it is tracing.
    pub records: Vec<Record>,
    /// Its sound.
    pub audio: Audio,
}

impl Machine {
    pub(super) fn new(name: &str, cuecast: Cuecast, (cues, level): &(Cues, Level)) -> Self {
        Self {
            name: name.to_owned(),
            player: cuecast.player(),
            world: World::default(),
            events: Vec::new(),
            records: Vec::new(),
            audio: Audio::new(cuecast, *cues, level),
        }
    }

    /// Ends a tick by making heard what the rules did here since the world was as in `before`.
    pub(super) fn sound(&mut self, now: Duration, before: &World, mut events: Vec<Event>) {
        // With nobody to show them to, nothing is animated.
        for player in self.world.players.iter().filter(|_| self.player.is_some()) {
            let was = before.player(player.id).filter(|was| was.life == player.life);
            if was.is_some_and(|was| was.strides.floor() < player.strides.floor()) {
                events.push(Event::Stepped { player: player.id, at: player.position });
            }
        }
        self.audio.tick(now, &self.world, &events);

        let cuecast = self.audio.inspect();
        self.records = std::iter::from_fn(|| cuecast.poll_trace()).collect();
        // A bot that nobody listens to has no mixer to take its commands.
        while cuecast.poll_command().is_some() {}
    }
}
