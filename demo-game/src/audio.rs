//! All of the game's audio calls. The cues are declared in `bank.toml`.
//!
//! This runs unchanged on a client, a listen host and a dedicated server, and never asks which it
//! is on or who should hear a sound.

use std::time::Duration;

use cuecast::{Cuecast, Emitter, EmitterId, Level, Peer, PlayerId, Pose, Settings, TeamId};
use glam::Vec2;

use crate::cues::Cues;
use crate::game::{Action, Announcement, Event, Harm, Jeep, Phase, Weapon, World, arena};

/// The jeep's emitter. A player's body has the player's own id, and those stop short of this.
pub const JEEP: EmitterId = EmitterId(1 << 32);
/// The generator's emitter.
pub const GENERATOR: EmitterId = EmitterId(JEEP.0 + 1);
/// The jeep's points, and how far to its right each is.
const WHEELS: [(&str, f32); 2] = [("left", -1.0), ("right", 1.0)];

/// The emitter that is a player's body.
pub fn body(player: PlayerId) -> EmitterId {
    EmitterId(player.0)
}

/// From the floor to Cuecast's axes. Listeners do not turn, so the screen's right is the right ear.
fn place(on_floor: Vec2) -> [f32; 3] {
    [on_floor.x, 1.5, on_floor.y]
}

/// One machine's sound.
pub struct Audio {
    cuecast: Cuecast,
    cues: Cues,
    /// The world as of the last tick, to tell what has come and gone.
    before: World,
}

impl Audio {
    /// Takes over a machine in any role.
    pub fn new(mut cuecast: Cuecast, cues: Cues, level: &Level) -> Self {
        cuecast.set_level(level).expect("the bank has been checked against it");
        Self { cuecast, cues, before: World::default() }
    }

    /// Once a tick, with the world as this machine has it and what happened there.
    pub fn tick(&mut self, now: Duration, world: &World, events: &[Event]) {
        self.place_everything(world);
        self.cuecast.update(now);
        self.set_signals(world);
        events.iter().for_each(|&event| self.play(event, world));
        // Last, so that a shot fired with a dying breath still has a body to come from.
        self.remove_the_gone(world);
        self.before.clone_from(world);
    }

    fn play(&mut self, event: Event, world: &World) {
        let (audio, cues) = (&mut self.cuecast, &self.cues);
        match event {
            // The input's tick is the key. It makes the prediction, every rollback's repeat of it
            // and the server's call one sound, which its owner hears at once and first-person.
            Event::Acted { player, tick, action } => {
                let (body, key) = (body(player), u64::from(tick));
                match action {
                    Action::Equip(weapon) => {
                        audio.play(cues.equip[weapon as usize].on(body).key(key))
                    }
                    Action::Fire(weapon) => {
                        let shot = world
                            .player(player)
                            .and_then(|it| world.pellets(it, weapon, tick).next());
                        if let Some((end, None)) = shot {
                            audio.play(cues.whiz.on(body).towards(place(end)).key(key));
                        }
                        audio.play(cues.fire[weapon as usize].on(body).key(key))
                    }
                    Action::Reload => audio.play(cues.reload.on(body).key(key)),
                    Action::Throw => audio.play(cues.throw.on(body).key(key)),
                    Action::Honk => audio.play(cues.horn.on(body).key(key)),
                    Action::Radio(callout) => {
                        audio.play(cues.radio[callout as usize].on(body).key(key))
                    }
                    Action::Board => return,
                }
            }
            Event::Stepped { player, at } => {
                audio.play(cues.footstep.on(body(player)).with(cues.surface, arena::surface(at)))
            }
            // Loops are started once. Whoever joins or comes into range later hears them too.
            Event::RoundBegan => {
                audio.play(cues.music.everywhere().fade_s(3.0));
                audio.play(cues.generator.on(GENERATOR));
                for (wheel, _) in WHEELS {
                    audio.play(cues.tyre.on(JEEP.point(wheel)));
                }
                audio.play(cues.engine.on(JEEP))
            }
            Event::Announced(Announcement::Ready) => audio.play(cues.ready),
            Event::Announced(Announcement::Fight) => audio.play(cues.fight),
            Event::Announced(Announcement::Leads(team)) => {
                audio.play(cues.leads.everywhere().with(cues.team, team as u8))
            }
            Event::Announced(Announcement::Won(team)) => {
                audio.play(cues.fanfare);
                audio.stop(cues.music.everywhere().fade_s(1.0));
                match team {
                    Some(team) => audio.play(cues.wins.everywhere().with(cues.team, team as u8)),
                    None => audio.play(cues.draw),
                }
            }
            // Without `.on(..)` this would not compile, so nobody hears it from the world's origin.
            Event::Spawned { player } => {
                audio.play(cues.respawn.on(body(player)));
                audio.play(cues.equip[Weapon::Rifle as usize].on(body(player)))
            }
            Event::Hit { victim, by, harm, .. } => {
                if harm == Harm::ShieldBroken {
                    audio.play(cues.shield_alarm.on(body(victim)));
                }
                audio.play(cues.hit_marker.to(by));
                audio.play(cues.impact[harm as usize].on(body(victim)))
            }
            Event::Recharging { player } => audio.play(cues.shield_charge.on(body(player))),
            Event::Killed { victim, .. } => audio.play(cues.death.on(body(victim))),
            Event::Bounced { at } => audio.play(cues.bounce.at(place(at))),
            Event::Exploded { at } => audio.play(cues.explosion.at(place(at))),
            Event::Slid { at } => audio.play(cues.slide.at(place(at))),
            Event::DriverChanged => audio.play(cues.door.on(JEEP)),
        };
    }

    fn place_everything(&mut self, world: &World) {
        let audio = &mut self.cuecast;
        for player in &world.players {
            let (id, at) = (player.id, place(player.position));
            // A new life is a new emitter, which inherits no sound from the last.
            if player.is_alive() && self.before.player(id).is_none_or(|it| it.life != player.life) {
                audio.spawn(body(id), Emitter::at(at).owned_by(id));
            } else if player.is_alive() {
                audio.move_emitter(body(id), at);
            }
            audio.set_listeners(id, &[at.into()]);
            audio.set_team(id, TeamId(player.team() as u32));
            audio.follow(id, player.ears);
            if audio.player() == Some(id) {
                audio.set_mix(self.cues.dead, !player.is_alive() && player.ears.is_none());
            }
        }
        for (index, door) in arena::DOORS.iter().enumerate() {
            if world.doors[index] != self.before.doors[index] {
                audio.open_portal(door.name, world.doors[index]);
            }
        }
        if world.round.number != self.before.round.number {
            audio.spawn(GENERATOR, Emitter::at(place(arena::GENERATOR)));
            audio.spawn(JEEP, Emitter::at(place(world.jeep.position)));
            for (wheel, right_m) in WHEELS {
                audio.set_point(JEEP, wheel, [right_m, 0.0, 0.0]);
            }
        }
        if world.round.number > 0 {
            let Jeep { position, heading, .. } = world.jeep;
            audio.move_emitter(
                JEEP,
                Pose::at(place(position)).facing([heading.x, 0.0, heading.y], [0.0, 1.0, 0.0]),
            );
            // The running engine goes with the jeep: from inside to the driver, and placed to all else.
            audio.set_owner(JEEP, world.jeep.driver);
        }
    }

    /// What the bank makes of these is the designer's business. Only changes are sent.
    fn set_signals(&mut self, world: &World) {
        let (audio, cues, jeep) = (&mut self.cuecast, &self.cues, world.jeep);
        if world.round.number == 0 {
            return;
        }
        audio.set_global_signal(
            cues.phase,
            if world.round.phase == Phase::Ready { "ready" } else { "fight" },
        );
        audio.set_signal(JEEP, cues.rpm, 1000.0 * (1.0 + jeep.speed_m_s / Jeep::TOP_M_S));
        audio.set_signal(
            JEEP,
            cues.load,
            jeep.speed_m_s > 0.0 && jeep.speed_m_s > self.before.jeep.speed_m_s - 0.01,
        );
        for (wheel, right_m) in WHEELS {
            let surface = arena::surface(jeep.position + jeep.heading.perp() * right_m);
            audio.set_signal(JEEP.point(wheel), cues.surface, surface);
        }
    }

    /// A body's loops end with it, and its one-shots finish where it was.
    fn remove_the_gone(&mut self, world: &World) {
        for was in &self.before.players {
            let player = world.player(was.id);
            if was.is_alive() && player.is_none_or(|player| !player.is_alive()) {
                self.cuecast.despawn(body(was.id));
            }
            if player.is_none() {
                self.cuecast.remove_player(was.id);
            }
        }
    }

    /// Takes a message from the audio channel of the game's connection.
    pub fn receive(&mut self, now: Duration, from: Peer, message: &[u8]) {
        self.cuecast.handle_datagram(now, from, message);
    }

    /// Gives the next message to put on that channel.
    pub fn next_message(&mut self) -> Option<(Peer, Vec<u8>)> {
        self.cuecast.poll_datagram()
    }

    /// For the options screen: changes the player's settings, and gives them as they then stand.
    pub fn adjust(&mut self, change: impl FnOnce(&mut Settings)) -> Settings {
        let mut settings = self.cuecast.settings();
        change(&mut settings);
        self.cuecast.set_settings(settings.clone());
        settings
    }

    /// For the overlay, the subtitles, the recorder and reloading the bank.
    pub fn inspect(&mut self) -> &mut Cuecast {
        &mut self.cuecast
    }
}
