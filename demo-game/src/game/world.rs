//! The whole state of a match, and the ways to move it on.

use cuecast::PlayerId;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Action, Event, Grenade, Input, Jeep, Player, Round, Team, arena};

/// The state of a match. It is small enough to be sent whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct World {
    /// The server's count of steps.
    pub tick: u32,
    /// The clock and the score.
    pub round: Round,
    /// Everybody, in the order that they joined.
    pub players: Vec<Player>,
    /// The grenades in the air.
    pub grenades: Vec<Grenade>,
    /// The jeep.
    pub jeep: Jeep,
    /// How far open each of the arena's doors is.
    pub doors: [f32; arena::DOORS.len()],
}

impl World {
    /// The player with an id.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.players.iter().find(|player| player.id == id)
    }

    /// The same, to change.
    pub fn player_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        self.players.iter_mut().find(|player| player.id == id)
    }

    /// The living players of the other team.
    pub fn enemies_of(&self, player: &Player) -> impl Iterator<Item = &Player> {
        let team = player.team();
        self.players.iter().filter(move |other| other.team() != team && other.is_alive())
    }

    /// Adds a player to the smaller team. `None` if the match is full, or has them already.
    pub fn join(&mut self, id: PlayerId) -> Option<&Player> {
        let size = |team: Team| self.players.iter().filter(|it| it.team() == team).count();
        let free = (0..Player::NAMES.len() as u8)
            .filter(|&slot| self.players.iter().all(|it| it.slot != slot && it.id != id));
        let player = free.map(|slot| Player::new(id, slot)).min_by_key(|it| size(it.team()))?;
        self.players.push(player);
        self.players.last()
    }

    /// Takes a player out.
    pub fn leave(&mut self, id: PlayerId) {
        self.players.retain(|player| player.id != id);
    }

    /// Runs the part of an input that needs no word from the server: moving, driving and handling
    /// weapons. A client runs this to predict.
    pub fn predict(&mut self, id: PlayerId, input: &Input, events: &mut Vec<Event>) {
        let (input, jeep) = (input.limited(), &mut self.jeep);
        let Some(player) = self.players.iter_mut().find(|player| player.id == id) else { return };
        player.ears = input.ears;
        if !player.is_alive() {
            return;
        }
        let is_driving = jeep.driver == Some(id);
        if is_driving {
            jeep.drive(input.travel);
            (player.position, player.velocity) = (jeep.position, jeep.heading.perp());
        } else {
            // Bit by bit, so that the jeep cannot shove anybody through a wall.
            let room_m = Jeep::RADIUS_M + Player::RADIUS_M;
            let shove = arena::keep_away(player.position, jeep.position, room_m) - player.position;
            player.position += shove.clamp_length_max(0.25);
            player.walk(input.travel);
        }
        player.handle(&input, is_driving, |action| {
            events.push(Event::Acted { player: id, tick: input.tick, action });
        });
    }

    /// Runs all of an input, on the server. `seen` is the world that its player was looking at.
    pub fn apply(&mut self, id: PlayerId, input: &Input, seen: &World, events: &mut Vec<Event>) {
        let mut acts = Vec::new();
        self.predict(id, input, &mut acts);
        let Some(&player) = self.player(id) else { return };
        for event in acts {
            events.push(event);
            let Event::Acted { action, .. } = event else { continue };
            match action {
                Action::Fire(_) => self.shoot(&player, input.tick, seen, events),
                Action::Throw => self.grenades.push(Grenade::thrown(&player, input.limited().aim)),
                Action::Board => self.board(&player, events),
                _ => {}
            }
        }
    }

    /// Runs a tick of everything that no input drives, on the server.
    pub fn step(&mut self, events: &mut Vec<Event>) {
        self.tick += 1;
        self.run_round(events);
        self.run_grenades(events);
        self.run_jeep(events);
        self.run_doors(events);
        self.run_recovery(events);
    }

    /// This world with whatever moves put back to a `share` of the way here from an earlier one.
    pub fn blended(&self, earlier: &World, share: f32) -> World {
        let turn = |from: Vec2, to: Vec2| from.lerp(to, share).try_normalize().unwrap_or(to);
        let mut world = self.clone();
        for player in &mut world.players {
            if let Some(was) = earlier.player(player.id).filter(|was| was.life == player.life) {
                player.position = was.position.lerp(player.position, share);
                player.facing = turn(was.facing, player.facing);
                player.strides = was.strides + (player.strides - was.strides) * share;
            }
        }
        for grenade in &mut world.grenades {
            if let Some(was) = earlier.grenades.iter().find(|was| was.thrower == grenade.thrower) {
                grenade.position = was.position.lerp(grenade.position, share);
            }
        }
        if earlier.round.number == self.round.number {
            world.jeep.position = earlier.jeep.position.lerp(self.jeep.position, share);
            world.jeep.heading = turn(earlier.jeep.heading, self.jeep.heading);
        }
        world
    }
}
