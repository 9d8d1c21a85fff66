//! The one vehicle. Anybody can take it, even from an enemy who has slowed down.

use cuecast::PlayerId;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Event, Player, TICK_S, World, arena};

const TURN_RADIANS_S: f32 = 3.4;
const ACCELERATION_M_S2: f32 = 13.0;
/// Faster than this it runs enemies down, and slower its driver can be pulled out.
const DEADLY_M_S: f32 = 7.0;

/// The jeep.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Jeep {
    /// Where it is.
    pub position: Vec2,
    /// Which way it points.
    pub heading: Vec2,
    /// How fast it goes that way.
    pub speed_m_s: f32,
    /// Who has it.
    pub driver: Option<PlayerId>,
}

impl Default for Jeep {
    fn default() -> Self {
        Self { position: Vec2::ZERO, heading: Vec2::NEG_Y, speed_m_s: 0.0, driver: None }
    }
}

impl Jeep {
    /// Its size.
    pub const RADIUS_M: f32 = 1.35;
    /// Its top speed.
    pub const TOP_M_S: f32 = 15.0;

    /// Whether a player who tried its door would get in.
    pub fn admits(&self, player: &Player) -> bool {
        player.position.distance(self.position) < 3.2
            && self.driver.is_none_or(|driver| driver != player.id && self.speed_m_s < DEADLY_M_S)
    }

    /// Steers towards `travel`, or with none rolls to a halt.
    pub(super) fn drive(&mut self, travel: Vec2) {
        let mut wanted_m_s = 0.0;
        if let Some(way) = travel.try_normalize() {
            let most = TURN_RADIANS_S * TICK_S;
            let turn = self.heading.perp_dot(way).atan2(self.heading.dot(way)).clamp(-most, most);
            self.heading = Vec2::from_angle(turn).rotate(self.heading).normalize();
            wanted_m_s = Self::TOP_M_S * (0.65 + 0.35 * self.heading.dot(way));
        }
        let most = ACCELERATION_M_S2 * TICK_S;
        self.speed_m_s += (wanted_m_s - self.speed_m_s).clamp(-most, most);
        let step = self.heading * self.speed_m_s * TICK_S;
        let next = arena::push_out(self.position + step, Self::RADIUS_M);
        // A wall takes away the speed that it blocks.
        self.speed_m_s = self.speed_m_s.min(next.distance(self.position) / TICK_S);
        self.position = next;
    }
}

impl World {
    pub(super) fn board(&mut self, player: &Player, events: &mut Vec<Event>) {
        let is_leaving = self.jeep.driver == Some(player.id);
        if is_leaving || self.jeep.admits(player) {
            // Whoever was driving is pushed clear by their next step.
            self.jeep.driver = (!is_leaving).then_some(player.id);
            events.push(Event::DriverChanged);
        }
    }

    pub(super) fn run_jeep(&mut self, events: &mut Vec<Event>) {
        let driver = self.jeep.driver.and_then(|id| self.player(id)).copied();
        let Some(driver) = driver.filter(Player::is_alive) else {
            self.jeep.driver = None;
            return self.jeep.drive(Vec2::ZERO);
        };
        let Jeep { position, speed_m_s, .. } = self.jeep;
        for victim in self.players.clone() {
            let gap_m = victim.position.distance(position) - Jeep::RADIUS_M - Player::RADIUS_M;
            if speed_m_s > DEADLY_M_S && gap_m < 0.2 && victim.team() != driver.team() {
                self.hurt(victim.id, driver.id, 2.0 * Player::FULL, events);
            }
        }
    }
}
