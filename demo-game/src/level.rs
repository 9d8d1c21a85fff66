//! The arena as sound meets it. A game with a level file would load that in place of this.

use cuecast::Level;
use cuecast::level::{Material, Mesh, OUTDOORS, Part, Pool, Portal, Room, StandingSound};
use glam::Vec2;

use crate::game::arena::{BUILDINGS, DOORS, HALF_SIZE, WALLS};

const HEIGHT_M: f32 = 3.5;

/// Two buildings with two doors each, and the walls and cargo that muffle a shot. The generator
/// room is soundproof, so the server sends nothing through its shut doors.
pub fn build() -> Result<Level, Box<dyn std::error::Error>> {
    let material = |name| Material::named(name).ok_or(name);
    let corners = |min: Vec2, max: Vec2, top| ([min.x, 0.0, min.y], [max.x, top, max.y]);
    let mut level = Level::new();
    for (building, made_of) in BUILDINGS.iter().zip(["soundproof", "wood"]) {
        // A room ends in the middle of its walls, where its doors are.
        let (low, high) = corners(building.min + 0.3, building.max - 0.3, HEIGHT_M);
        level.add_room(building.name, Room::cuboid(low, high).made_of(material(made_of)?))?;
    }
    for door in DOORS {
        let (middle, width_m) = (door.middle(), (door.gap.max - door.gap.min).max_element());
        let between = [BUILDINGS[door.building].name, OUTDOORS];
        let mut portal = Portal::new(between, [middle.x, 1.5, middle.y], [width_m.into(), 3.0]);
        portal.open = 0.0;
        level.add_portal(door.name, portal)?;
    }
    for (number, wall) in WALLS.iter().enumerate() {
        let (low, high) = corners(wall.min, wall.max, wall.height_m);
        let (name, made_of) = if wall.is_cargo() { ("cargo", "wood") } else { ("wall", "brick") };
        let part = Part::new(Mesh::cuboid(low, high)?, material(made_of)?);
        level.add_part(&format!("{name} {number}"), part)?;
    }
    // A wood stands beyond the north fence.
    let mut trees =
        Pool::new((-8..=8).flat_map(|x| {
            [3.0, 8.0].map(|beyond_m| [4.0 * x as f32, 4.0, -HALF_SIZE.y - beyond_m])
        }));
    (trees.nearest, trees.count) = (3, Some("trees".into()));
    level.add_sound("wood", StandingSound::pooled("leaves", trees))?;
    level.add_sound("birds", StandingSound::everywhere("birds"))?;
    level.add_sound("wind", StandingSound::everywhere("wind"))?;
    Ok(level)
}
