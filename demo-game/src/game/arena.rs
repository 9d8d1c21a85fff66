//! The level as plain data, and what runs into it. Turned half way round, it is the same.

use glam::{Vec2, vec2};

/// The floor reaches this far from the origin each way.
pub const HALF_SIZE: Vec2 = vec2(34.0, 21.0);
/// Where the generator hums, inside the first building.
pub const GENERATOR: Vec2 = vec2(-17.6, -13.6);
/// Where the red team comes in. The blue team's places are opposite.
pub const SPAWNS: [Vec2; 4] =
    [vec2(-30.0, -4.0), vec2(-30.0, 4.0), vec2(-30.0, -15.0), vec2(-30.0, 15.0)];

/// A solid box that stands on the floor. It stops bodies, bullets, grenades and blasts.
#[derive(Clone, Copy, Debug)]
pub struct Wall {
    /// Its top left corner.
    pub min: Vec2,
    /// Its bottom right corner.
    pub max: Vec2,
    /// How tall it is.
    pub height_m: f32,
}

/// A roofed room. Its walls are among [`WALLS`].
#[derive(Clone, Copy, Debug)]
pub struct Building {
    /// What it is called.
    pub name: &'static str,
    /// The top left corner of its outside.
    pub min: Vec2,
    /// The bottom right corner of its outside.
    pub max: Vec2,
}

/// A door that slides open for whatever comes near. It is too narrow for the jeep.
#[derive(Clone, Copy, Debug)]
pub struct Door {
    /// What it is called.
    pub name: &'static str,
    /// Its place among [`BUILDINGS`].
    pub building: usize,
    /// What it fills while it is shut.
    pub gap: Wall,
}

/// The buildings.
pub const BUILDINGS: [Building; 2] = [
    Building { name: "generator room", min: vec2(-20.0, -16.0), max: vec2(-7.0, -7.0) },
    Building { name: "store", min: vec2(7.0, 7.0), max: vec2(20.0, 16.0) },
];

/// The doors.
pub const DOORS: [Door; 4] = [
    Door { name: "generator front door", building: 0, gap: wall(-17.2, -7.6, -14.8, -7.0) },
    Door { name: "generator side door", building: 0, gap: wall(-7.6, -13.2, -7.0, -10.8) },
    Door { name: "store front door", building: 1, gap: wall(14.8, 7.0, 17.2, 7.6) },
    Door { name: "store side door", building: 1, gap: wall(7.0, 10.8, 7.6, 13.2) },
];

const fn wall(left: f32, top: f32, right: f32, bottom: f32) -> Wall {
    Wall { min: vec2(left, top), max: vec2(right, bottom), height_m: 3.5 }
}

const fn cargo(left: f32, top: f32, right: f32, bottom: f32) -> Wall {
    Wall { height_m: 2.0, ..wall(left, top, right, bottom) }
}

/// Everything solid.
pub const WALLS: &[Wall] = &[
    // The fence.
    wall(-35.0, -22.0, 35.0, -21.0),
    wall(-35.0, 21.0, 35.0, 22.0),
    wall(-35.0, -21.0, -34.0, 21.0),
    wall(34.0, -21.0, 35.0, 21.0),
    // The generator room.
    wall(-20.0, -16.0, -7.0, -15.4),
    wall(-20.0, -15.4, -19.4, -7.6),
    wall(-20.0, -7.6, -17.2, -7.0),
    wall(-14.8, -7.6, -7.0, -7.0),
    wall(-7.6, -15.4, -7.0, -13.2),
    wall(-7.6, -10.8, -7.0, -7.6),
    // The store.
    wall(7.0, 15.4, 20.0, 16.0),
    wall(19.4, 7.6, 20.0, 15.4),
    wall(17.2, 7.0, 20.0, 7.6),
    wall(7.0, 7.0, 14.8, 7.6),
    wall(7.0, 13.2, 7.6, 15.4),
    wall(7.0, 7.6, 7.6, 10.8),
    // Cover, in opposite pairs.
    wall(-26.0, -3.0, -25.2, 3.0),
    wall(25.2, -3.0, 26.0, 3.0),
    cargo(-13.0, -12.5, -11.0, -10.5),
    cargo(11.0, 10.5, 13.0, 12.5),
    cargo(-19.0, 7.0, -13.0, 9.4),
    cargo(13.0, -9.4, 19.0, -7.0),
    cargo(-12.0, -1.0, -10.0, 1.0),
    cargo(10.0, -1.0, 12.0, 1.0),
    cargo(-7.0, 10.0, -4.6, 16.0),
    cargo(4.6, -16.0, 7.0, -10.0),
    cargo(-23.0, 14.0, -21.0, 16.0),
    cargo(21.0, -16.0, 23.0, -14.0),
    cargo(-2.0, -7.0, 2.0, -5.5),
    cargo(-2.0, 5.5, 2.0, 7.0),
];

/// What the ground is made of. Each team's end is gravel.
pub fn surface(at: Vec2) -> &'static str {
    let is_inside = |it: &Building| at.cmpgt(it.min).all() && at.cmplt(it.max).all();
    match at.x.abs() {
        27.0.. => "gravel",
        _ if BUILDINGS.iter().any(is_inside) => "indoors",
        _ => "yard",
    }
}

impl Door {
    /// The middle of its gap.
    pub fn middle(&self) -> Vec2 {
        (self.gap.min + self.gap.max) / 2.0
    }
}

impl Wall {
    /// Whether it is a crate, and lower than a wall.
    pub fn is_cargo(&self) -> bool {
        self.height_m < 3.0
    }

    /// How far along a ray it is, if the ray meets it.
    pub fn along(&self, from: Vec2, direction: Vec2) -> Option<f32> {
        let (a, b) = ((self.min - from) / direction, (self.max - from) / direction);
        let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
        (enters <= leaves && leaves >= 0.0).then_some(enters.max(0.0))
    }
}

/// How far a ray goes before a wall, up to `range_m`. `direction` has a length of 1.
pub fn reach(from: Vec2, direction: Vec2, range_m: f32) -> f32 {
    WALLS.iter().filter_map(|wall| wall.along(from, direction)).fold(range_m, f32::min)
}

/// Whether no wall stands between two places.
pub fn is_clear(from: Vec2, to: Vec2) -> bool {
    let distance_m = from.distance(to);
    (to - from).try_normalize().is_none_or(|way| reach(from, way, distance_m) >= distance_m)
}

/// Moves a disc out of the walls. Nothing travels as far as its radius in a tick, so its centre
/// never gets inside one.
pub fn push_out(mut centre: Vec2, radius_m: f32) -> Vec2 {
    for wall in WALLS {
        centre = keep_away(centre, centre.clamp(wall.min, wall.max), radius_m);
    }
    centre
}

/// Whether a disc touches no wall.
pub fn has_room(centre: Vec2, radius_m: f32) -> bool {
    WALLS.iter().all(|wall| centre.distance(centre.clamp(wall.min, wall.max)) >= radius_m)
}

/// The nearest place to `point` that is at least `distance_m` from another.
pub fn keep_away(point: Vec2, from: Vec2, distance_m: f32) -> Vec2 {
    let is_near = point.distance_squared(from) < distance_m * distance_m;
    if is_near { from + (point - from).normalize_or_zero() * distance_m } else { point }
}
