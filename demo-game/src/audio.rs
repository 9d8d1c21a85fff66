//! All of the game's audio code. It runs unchanged on every machine, and never asks which it is on.
//!
//! A player's action calls its function on that player's machine at once, and on the server when
//! the input arrives. Both pass the input's tick as the key, which makes the two calls one sound.

use cuecast::{
    Bank, Cue, CueSpec, Cuecast, Emitter, EmitterId, Error, Global, Group, PlayerId, Pose, Rolloff,
    Sound, Spatial, Trigger,
};

use crate::synth;

/// The emitter that is a player's body.
pub fn body(player: PlayerId) -> EmitterId {
    EmitterId(player.0)
}

/// The game's cues, and a function for each thing that happens in it.
#[derive(Clone, Copy, Debug)]
pub struct Sounds {
    fanfare: Cue<Global>,
    generator: Cue<Spatial>,
    footstep: Cue<Spatial>,
    respawn: Cue<Spatial>,
    equip: Cue<Spatial>,
    rifle: Cue<Spatial>,
    throw: Cue<Spatial>,
    bounce: Cue<Spatial>,
    explosion: Cue<Spatial>,
}

impl Sounds {
    /// Declares each sound once. A game with recordings would do this in a bank file.
    pub fn declare(bank: &mut Bank) -> Result<Self, Error> {
        let sound = |samples: Vec<f32>| Sound::samples(synth::SAMPLE_RATE, 1, &samples);
        let placed = |samples: Vec<f32>, range_m: f32| {
            CueSpec::spatial(sound(samples)).attenuation(Rolloff::Natural, 3.0, range_m)
        };
        let varied = |make: fn(u32) -> Vec<f32>, range_m: f32| {
            let takes = (1..4).map(|take| sound(make(take)));
            takes.fold(placed(make(0), range_m), CueSpec::sound).pitch(0.95, 1.05)
        };

        let fanfare = CueSpec::global(sound(synth::round_start())).volume_db(-6.0);
        let generator = placed(synth::generator(), 16.0).looped().group(Group::Ambience);
        // Every machine animates every player, so footsteps need not cross the network.
        let footstep = varied(synth::footstep, 20.0).trigger(Trigger::Each);
        let equip = placed(synth::equip(0), 25.0).owner_sound(sound(synth::equip(1)));
        let rifle = varied(synth::rifle, 120.0)
            .owner_sound(sound(synth::rifle_first_person(0)))
            .owner_sound(sound(synth::rifle_first_person(1)));
        let throw = placed(synth::throw(), 25.0).owner_sound(sound(synth::throw()));
        Ok(Self {
            fanfare: bank.add("fanfare", fanfare)?,
            generator: bank.add("generator", generator.volume_db(-12.0))?,
            footstep: bank.add("footstep", footstep.volume_db(-14.0))?,
            respawn: bank.add("respawn", placed(synth::respawn(), 25.0).volume_db(-8.0))?,
            equip: bank.add("equip", equip.volume_db(-6.0))?,
            rifle: bank.add("rifle", rifle.volume_db(-3.0))?,
            throw: bank.add("throw", throw.volume_db(-6.0))?,
            bounce: bank.add("bounce", varied(synth::bounce, 35.0).volume_db(-4.0))?,
            explosion: bank.add("explosion", placed(synth::explosion(), 150.0))?,
        })
    }

    /// A player has joined.
    pub fn add_player(&self, audio: &mut Cuecast, player: PlayerId, pose: Pose) {
        audio.spawn(body(player), Emitter::at(pose).owned_by(player));
    }

    /// Every frame, for every player.
    pub fn move_player(&self, audio: &mut Cuecast, player: PlayerId, pose: Pose) {
        audio.move_emitter(body(player), pose);
        audio.set_listeners(player, &[pose]);
    }

    /// The round begins. The hum is played once, and heard by whoever comes within range later.
    pub fn start_round(&self, audio: &mut Cuecast, generator_at: [f64; 3]) {
        audio.play(self.fanfare);
        audio.play(self.generator.at(generator_at));
    }

    /// A foot has landed.
    pub fn footstep(&self, audio: &mut Cuecast, player: PlayerId) {
        audio.play(self.footstep.on(body(player)));
    }

    /// A player is back in the game.
    pub fn respawn(&self, audio: &mut Cuecast, player: PlayerId, pose: Pose) {
        audio.teleport_emitter(body(player), pose);
        audio.play(self.respawn.on(body(player)));
    }

    /// A player draws a weapon. Without `.on(..)` this would not compile, so it cannot end up at
    /// the world origin.
    pub fn equip(&self, audio: &mut Cuecast, player: PlayerId, tick: u64) {
        audio.play(self.equip.on(body(player)).key(tick));
    }

    /// A player fires one round.
    pub fn fire(&self, audio: &mut Cuecast, player: PlayerId, tick: u64) {
        audio.play(self.rifle.on(body(player)).key(tick));
    }

    /// A player throws a grenade. Only they hear it first-person, even when this runs on a host.
    pub fn throw(&self, audio: &mut Cuecast, player: PlayerId, tick: u64) {
        audio.play(self.throw.on(body(player)).key(tick));
    }

    /// A grenade leaves a player's hand. A predicted one has no network id yet, so it gets a
    /// provisional emitter, which the server's grenade adopts by the tick.
    pub fn add_grenade(
        &self,
        audio: &mut Cuecast,
        (thrower, tick): (PlayerId, u64),
        network_id: Option<EmitterId>,
        position: [f64; 3],
    ) -> Option<EmitterId> {
        let emitter = Emitter::at(position);
        let Some(id) = network_id else { return audio.spawn_provisional(tick, emitter) };
        audio.spawn(id, emitter.owned_by(thrower).adopting(tick));
        Some(id)
    }

    /// Every frame, for every grenade.
    pub fn move_grenade(&self, audio: &mut Cuecast, grenade: EmitterId, position: [f64; 3]) {
        audio.move_emitter(grenade, position);
    }

    /// A grenade hits the ground for the `nth` time.
    pub fn bounce(&self, audio: &mut Cuecast, grenade: EmitterId, nth: u64) {
        audio.play(self.bounce.on(grenade).key(nth).volume_db(-4.0 * nth as f32));
    }

    /// A grenade goes off. The blast outlives its emitter, and finishes where that was.
    pub fn explode(&self, audio: &mut Cuecast, grenade: EmitterId) {
        audio.play(self.explosion.on(grenade));
        audio.despawn(grenade);
    }
}
