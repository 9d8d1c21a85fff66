//! The sliding doors.

use glam::Vec2;

use super::arena::DOORS;
use super::{Event, TICK_S, World};

/// A door opens for anything this near, and so is never in the way of a body or a grenade.
const SENSOR_M: f32 = 3.5;
const SLIDE_S: f32 = 0.3;

impl World {
    /// How far a bullet goes before a shut door, up to `range_m`.
    pub(super) fn reach_past_doors(&self, from: Vec2, direction: Vec2, range_m: f32) -> f32 {
        let shut = DOORS.iter().zip(self.doors).filter(|&(_, open)| open < 0.5);
        shut.filter_map(|(door, _)| door.gap.along(from, direction)).fold(range_m, f32::min)
    }

    pub(super) fn run_doors(&mut self, events: &mut Vec<Event>) {
        let bodies = self.players.iter().filter(|it| it.is_alive()).map(|it| it.position);
        let things = bodies.chain(self.grenades.iter().map(|it| it.position));
        for (door, open) in DOORS.iter().zip(&mut self.doors) {
            let is_wanted = things.clone().any(|place| place.distance(door.middle()) < SENSOR_M);
            let step = if is_wanted { TICK_S } else { -TICK_S } / SLIDE_S;
            let was = std::mem::replace(open, (*open + step).clamp(0.0, 1.0));
            if was != *open && was.fract() == 0.0 {
                events.push(Event::Slid { at: door.middle() });
            }
        }
    }
}
