//! Shots, shields, death and coming back.

use cuecast::PlayerId;
use glam::Vec2;

use super::{Event, Harm, Phase, Player, TICK_S, Team, Weapon, World, arena, ticks};

/// A little more than a body, because a near miss feels like a hit.
const TARGET_RADIUS_M: f32 = Player::RADIUS_M + 0.12;
const RECHARGE_AFTER_TICKS: u32 = ticks(3.0);
const RECHARGE_PER_S: f32 = 50.0;
const RESPAWN_TICKS: u32 = ticks(2.5);

impl World {
    /// Where each pellet of a shot ends, and in whom.
    pub fn pellets(
        &self,
        shooter: &Player,
        weapon: Weapon,
        tick: u32,
    ) -> impl Iterator<Item = (Vec2, Option<PlayerId>)> {
        let (from, range_m) = (shooter.position, weapon.specification().range_m);
        weapon.pellets(shooter.facing, tick).map(move |way| {
            let range_m = self.reach_past_doors(from, way, range_m);
            let mut nearest = (arena::reach(from, way, range_m), None);
            for enemy in self.enemies_of(shooter) {
                let offset = enemy.position - from;
                let (along_m, aside_m) = (offset.dot(way), offset.perp_dot(way).abs());
                if (0.0..nearest.0).contains(&along_m) && aside_m < TARGET_RADIUS_M {
                    nearest = (along_m, Some(enemy.id));
                }
            }
            (from + way * nearest.0, nearest.1)
        })
    }

    /// Judges a shot against the world as its shooter saw it.
    pub(super) fn shoot(
        &mut self,
        shooter: &Player,
        tick: u32,
        seen: &World,
        events: &mut Vec<Event>,
    ) {
        let weapon = shooter.weapon;
        let mut struck: Vec<_> =
            seen.pellets(shooter, weapon, tick).filter_map(|it| it.1).collect();
        struck.sort_unstable();
        for pellets in struck.chunk_by(PartialEq::eq) {
            let damage = weapon.specification().damage * pellets.len() as f32;
            self.hurt(pellets[0], shooter.id, damage, events);
        }
    }

    /// Does damage, if the round is on. Players can hurt themselves, but not their team.
    pub(super) fn hurt(
        &mut self,
        id: PlayerId,
        by: PlayerId,
        damage: f32,
        events: &mut Vec<Event>,
    ) {
        let Some(attackers) = self.player(by).map(Player::team) else { return };
        let damage = if self.jeep.driver == Some(id) { 0.6 * damage } else { damage };
        let is_on = self.round.phase == Phase::Fight;
        let Some(victim) = self.player_mut(id).filter(|it| is_on && it.is_alive()) else { return };
        if victim.team() == attackers && id != by {
            return;
        }
        let harm = match victim.shield {
            0.0 => Harm::Body,
            shield if shield <= damage => Harm::ShieldBroken,
            _ => Harm::Shield,
        };
        victim.health -= (damage - victim.shield).max(0.0);
        (victim.shield, victim.unhurt_ticks) = ((victim.shield - damage).max(0.0), 0);
        let at = victim.position;
        events.push(Event::Hit { victim: id, by, harm, at });
        if !victim.is_alive() {
            events.push(Event::Killed { victim: id, by, at });
            if let Some(killer) = self.player_mut(by).filter(|_| id != by) {
                killer.kills += 1;
                self.round.score(attackers, events);
            }
        }
    }

    /// Recharges shields, and brings back the dead.
    pub(super) fn run_recovery(&mut self, events: &mut Vec<Event>) {
        for index in 0..self.players.len() {
            let player = &mut self.players[index];
            player.unhurt_ticks = player.unhurt_ticks.saturating_add(1);
            if player.is_alive() && player.unhurt_ticks >= RECHARGE_AFTER_TICKS {
                if player.unhurt_ticks == RECHARGE_AFTER_TICKS {
                    events.push(Event::Recharging { player: player.id });
                }
                player.shield = (player.shield + RECHARGE_PER_S * TICK_S).min(Player::FULL);
            } else if !player.is_alive() && player.unhurt_ticks >= RESPAWN_TICKS {
                self.spawn(index, events);
            }
        }
    }

    /// Puts a player at whichever of their team's places is farthest from anybody.
    pub(super) fn spawn(&mut self, index: usize, events: &mut Vec<Event>) {
        let side = if self.players[index].team() == Team::Red { 1.0 } else { -1.0 };
        // Beyond some distance one place is as safe as another, and the first is nearest the action.
        let room_m = |place: &Vec2| {
            let living = self.players.iter().filter(|it| it.is_alive());
            living.map(|it| it.position.distance(*place)).fold(18.0, f32::min)
        };
        let places = arena::SPAWNS.into_iter().rev().map(|place| place * side);
        let place = places.max_by(|a, b| room_m(a).total_cmp(&room_m(b)));
        let player = &mut self.players[index];
        player.spawn(place.expect("the arena has places to spawn"));
        events.push(Event::Spawned { player: player.id });
    }
}
