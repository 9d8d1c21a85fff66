//! Grenades, which only the server simulates.

use cuecast::PlayerId;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Event, Player, TICK_S, World, arena, ticks};

const RADIUS_M: f32 = 0.45;
const FUSE_TICKS: u32 = ticks(1.5);
/// The ages at which it meets the floor.
const LANDINGS: [u32; 2] = [ticks(0.6), ticks(0.95)];
/// The share of its speed that it keeps from one tick to the next.
const DRAG: f32 = 0.975;
const FARTHEST_M: f32 = 15.0;
const DAMAGE: f32 = 150.0;

/// A grenade in flight.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Grenade {
    /// Who threw it. Nobody has two in the air.
    pub thrower: PlayerId,
    /// Where it is.
    pub position: Vec2,
    velocity: Vec2,
    /// Ticks since the throw.
    pub age_ticks: u32,
}

impl Grenade {
    /// How far its blast reaches.
    pub const BLAST_M: f32 = 5.0;

    /// Thrown just hard enough to go off at the crosshair.
    pub(super) fn thrown(by: &Player, aim: Vec2) -> Self {
        let metres_per_m_s = TICK_S * (1.0 - DRAG.powi(FUSE_TICKS as i32)) / (1.0 - DRAG);
        let velocity = aim.clamp_length_max(FARTHEST_M) / metres_per_m_s;
        Self { thrower: by.id, position: by.position, velocity, age_ticks: 0 }
    }

    /// Flies for a tick, and says whether it struck anything.
    fn fly(&mut self) -> bool {
        let free = self.position + self.velocity * TICK_S;
        self.position = arena::push_out(free, RADIUS_M);
        let normal = (self.position - free).normalize_or_zero();
        let closing_m_s = -self.velocity.dot(normal).min(0.0);
        self.velocity = (self.velocity + 1.7 * closing_m_s * normal) * DRAG;
        self.age_ticks += 1;
        closing_m_s > 1.0 || LANDINGS.contains(&self.age_ticks)
    }
}

impl World {
    pub(super) fn run_grenades(&mut self, events: &mut Vec<Event>) {
        for mut grenade in std::mem::take(&mut self.grenades) {
            if grenade.fly() {
                events.push(Event::Bounced { at: grenade.position });
            }
            if grenade.age_ticks < FUSE_TICKS {
                self.grenades.push(grenade);
                continue;
            }
            let at = grenade.position;
            events.push(Event::Exploded { at });
            for victim in self.players.clone() {
                let force = 1.0 - victim.position.distance(at) / Grenade::BLAST_M;
                if force > 0.0 && arena::is_clear(at, victim.position) {
                    self.hurt(victim.id, grenade.thrower, DAMAGE * force, events);
                }
            }
        }
    }
}
