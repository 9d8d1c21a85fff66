//! One player's copy of the game, which turns the script into calls on the audio code.
//!
//! The script stands in for the game's own netcode. A player's input takes effect on their machine
//! at once, on the server a little later, and on nobody else's.

use cuecast::{Cuecast, EmitterId};

use crate::audio::{Sounds, body};
use crate::script::{Act, BEATS, GENERATOR_AT, Player, tick_at};

/// How long a bot's input takes to reach the server: 50 ms.
const INPUT_LAG_TICKS: u64 = 3;
/// 600 rounds a minute.
const SHOT_TICKS: u64 = 6;
/// A grenade's life, in ticks from its throw.
const BOUNCE_TICKS: [u64; 3] = [60, 80, 92];
const FUSE_TICKS: u64 = 110;
/// A grenade's network id is this plus its thrower's id.
const FIRST_GRENADE_ID: u64 = 100;

/// What an emitter is, by its network id.
pub fn emitter_name(id: EmitterId) -> Option<String> {
    Player::ALL.into_iter().find_map(|player| {
        let grenade = || (id == grenade_id(player)).then(|| format!("{player}'s grenade"));
        (id == body(player.id())).then(|| player.to_string()).or_else(grenade)
    })
}

fn grenade_id(thrower: Player) -> EmitterId {
    EmitterId(FIRST_GRENADE_ID + thrower.id().0)
}

pub struct Machine {
    pub audio: Cuecast,
    me: Player,
    sounds: Sounds,
    /// Each player's grenade, if this machine is simulating one.
    grenades: [Option<EmitterId>; Player::ALL.len()],
}

impl Machine {
    pub fn new(me: Player, mut audio: Cuecast, sounds: Sounds) -> Self {
        for player in Player::ALL {
            sounds.add_player(&mut audio, player.id(), player.pose(0));
        }
        Self { audio, me, sounds, grenades: Default::default() }
    }

    /// Runs one tick of the game.
    pub fn simulate(&mut self, tick: u64) {
        for player in Player::ALL {
            self.sounds.move_player(&mut self.audio, player.id(), player.pose(tick));
            if player.steps(tick) {
                self.sounds.footstep(&mut self.audio, player.id());
            }
        }
        for beat in BEATS {
            let start = tick_at(beat.at_s);
            if let Some(act) = beat.act
                && let Some(lag) = self.lag_ticks(act)
                && let Some(age) = tick.checked_sub(start + lag)
            {
                self.perform(act, start, age);
            }
        }
    }

    fn is_server(&self) -> bool {
        self.me == Player::Host
    }

    /// How late this machine runs an act, if it runs it at all.
    fn lag_ticks(&self, act: Act) -> Option<u64> {
        match act {
            Act::StartRound | Act::Respawn(_) => self.is_server().then_some(0),
            Act::Equip(actor) | Act::Burst(actor, _) | Act::Throw(actor, _) => {
                if actor == self.me {
                    Some(0)
                } else {
                    self.is_server().then_some(INPUT_LAG_TICKS)
                }
            }
        }
    }

    /// Carries on with an act that began at input tick `start`, and is now `age` ticks old.
    fn perform(&mut self, act: Act, start: u64, age: u64) {
        let (sounds, audio) = (&self.sounds, &mut self.audio);
        match (act, age) {
            (Act::StartRound, 0) => sounds.start_round(audio, GENERATOR_AT),
            (Act::Respawn(player), 0) => sounds.respawn(audio, player.id(), player.pose(start)),
            (Act::Equip(player), 0) => sounds.equip(audio, player.id(), start),
            (Act::Burst(player, rounds), _)
                if age.is_multiple_of(SHOT_TICKS) && age / SHOT_TICKS < rounds =>
            {
                sounds.fire(audio, player.id(), start + age);
            }
            (Act::Throw(player, rest), ..=FUSE_TICKS) => self.fly(player, rest, start, age),
            _ => {}
        }
    }

    fn fly(&mut self, thrower: Player, rest: [f64; 3], start: u64, age: u64) {
        let network_id = self.is_server().then(|| grenade_id(thrower));
        let (sounds, audio) = (&self.sounds, &mut self.audio);
        let (slot, hand) = (&mut self.grenades[thrower as usize], thrower.pose(start).position());
        if age == 0 {
            sounds.throw(audio, thrower.id(), start);
            *slot = sounds.add_grenade(audio, (thrower.id(), start), network_id, hand);
        }
        let Some(grenade) = *slot else { return };
        // It slows steadily, and comes to rest as it goes off.
        let left = (1.0 - age as f64 / FUSE_TICKS as f64).powi(2);
        let position = std::array::from_fn(|axis| rest[axis] + (hand[axis] - rest[axis]) * left);
        sounds.move_grenade(audio, grenade, position);
        if let Some(nth) = BOUNCE_TICKS.iter().position(|&ticks| ticks == age) {
            sounds.bounce(audio, grenade, nth as u64);
        }
        if age == FUSE_TICKS {
            sounds.explode(audio, grenade);
            *slot = None;
        }
    }
}
