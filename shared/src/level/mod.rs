//! What a level is made of.

mod features;
mod hull;
mod material;
mod mesh;
mod route;

use std::collections::BTreeMap;

use features::Fault;
pub use features::{Part, Pool, Portal, Reflector, Room, StandingSound, Zone};
pub use hull::{Face, Hull};
pub use material::{Material, MaterialError};
pub use mesh::{Mesh, MeshError};
pub use route::{Landmark, Route};

use crate::{Shape, WorldId, hash};

/// The name of whatever is in no room.
pub const OUTDOORS: &str = "outdoors";

/// A room, portal or part, by the hash of its name, so it means the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameId(pub u64);

impl NameId {
    /// The id of a name.
    pub fn of(name: &str) -> Self {
        Self(hash::bytes(name.as_bytes()))
    }
}

/// A portal or a part of one world's level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FixtureId {
    /// Its world.
    pub world: WorldId,
    /// Its name.
    pub name: NameId,
}

/// Why something cannot go in a level.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{what} `{name}`: `{key}` {problem}")]
pub struct LevelError {
    /// The kind of thing, as a level file calls it.
    pub what: &'static str,
    /// Its name.
    pub name: String,
    /// The level key at fault, or `name`.
    pub key: &'static str,
    /// What it should have been.
    pub problem: String,
}

/// Everything in a level, checked. Each kind of thing is kept in order of name, so that the order
/// of a file changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Level {
    /// The rooms, each with the solid that it fills.
    pub rooms: BTreeMap<String, (Room, Hull)>,
    /// The portals. Each joins rooms that exist.
    pub portals: BTreeMap<String, Portal>,
    /// The reverb zones.
    pub zones: BTreeMap<String, Zone>,
    /// The reflectors.
    pub reflectors: BTreeMap<String, Reflector>,
    /// The geometry.
    pub parts: BTreeMap<String, Part>,
    /// The standing sounds.
    pub sounds: BTreeMap<String, StandingSound>,
    /// In all of `parts`.
    triangles: usize,
}

impl Level {
    /// The most rooms, and of zones, parts and standing sounds.
    pub const MAX_ROOMS: usize = 16_384;
    /// The most portals.
    pub const MAX_PORTALS: usize = 32_768;
    /// The most reflectors. Each is tried for every sound that has reflections.
    pub const MAX_REFLECTORS: usize = 1024;
    /// The most triangles in all its parts.
    pub const MAX_TRIANGLES: usize = Mesh::MAX_TRIANGLES;

    /// Adds a room.
    pub fn add_room(&mut self, name: &str, room: Room) -> Result<(), LevelError> {
        let entry = Entry { what: "room", name };
        if name == OUTDOORS {
            return Err(entry.fault("name", "is taken: it means whatever is in no room"));
        }
        entry.check(&self.rooms, Self::MAX_ROOMS, room.fault())?;
        let hull = Hull::new(&room.points).ok_or_else(|| {
            entry.fault("points", "must be 4 to 32 places in the world that enclose some space")
        })?;
        self.rooms.insert(name.to_owned(), (room, hull));
        Ok(())
    }

    /// Adds a portal between rooms that are there already.
    pub fn add_portal(&mut self, name: &str, portal: Portal) -> Result<(), LevelError> {
        let entry = Entry { what: "portal", name };
        entry.check(&self.portals, Self::MAX_PORTALS, portal.fault())?;
        portal.between.iter().try_for_each(|room| self.find_room(entry, "between", room))?;
        self.portals.insert(name.to_owned(), portal);
        Ok(())
    }

    /// Adds a reverb zone.
    pub fn add_zone(&mut self, name: &str, zone: Zone) -> Result<(), LevelError> {
        Entry { what: "zone", name }.check(&self.zones, Self::MAX_ROOMS, zone.fault())?;
        self.zones.insert(name.to_owned(), zone);
        Ok(())
    }

    /// Adds a reflector.
    pub fn add_reflector(&mut self, name: &str, reflector: Reflector) -> Result<(), LevelError> {
        let entry = Entry { what: "reflector", name };
        entry.check(&self.reflectors, Self::MAX_REFLECTORS, reflector.fault())?;
        self.reflectors.insert(name.to_owned(), reflector);
        Ok(())
    }

    /// Adds a piece of geometry.
    pub fn add_part(&mut self, name: &str, part: Part) -> Result<(), LevelError> {
        let entry = Entry { what: "mesh", name };
        entry.check(&self.parts, Self::MAX_ROOMS, part.fault())?;
        let triangles = self.triangles + part.mesh.triangles().len();
        if triangles > Self::MAX_TRIANGLES {
            let problem = format!("takes the level past {} triangles", Self::MAX_TRIANGLES);
            return Err(entry.fault("file", problem));
        }
        self.triangles = triangles;
        self.parts.insert(name.to_owned(), part);
        Ok(())
    }

    /// Adds a standing sound. Any room that it names is there already.
    pub fn add_sound(&mut self, name: &str, sound: StandingSound) -> Result<(), LevelError> {
        let entry = Entry { what: "sound", name };
        entry.check(&self.sounds, Self::MAX_ROOMS, sound.fault())?;
        sound.room.iter().try_for_each(|room| self.find_room(entry, "room", room))?;
        if sound.room.is_some() && self.place_of(&sound).is_none() {
            return Err(entry.fault("room", "is too large to fill: the limit is 40 km across"));
        }
        self.sounds.insert(name.to_owned(), sound);
        Ok(())
    }

    /// Where a standing sound's emitter is, and what it covers, unless it is global.
    pub fn place_of(&self, sound: &StandingSound) -> Option<([f64; 3], Option<Shape>)> {
        let (position, shape) = match (sound.position, &sound.room) {
            (Some(position), None) => return Some((position, sound.shape.clone())),
            // Only a shape can be told its room, so a point stands in as the smallest.
            (Some(position), _) => {
                (position, sound.shape.clone().or(Shape::line([[0; 3]; 2]).ok())?)
            }
            (None, room) => {
                let (middle, volume) = self.rooms.get(room.as_ref()?)?.1.volume().ok()?;
                (middle.into(), volume)
            }
        };
        Some((position, Some(shape.in_room(sound.room.as_ref()?))))
    }

    fn find_room(&self, entry: Entry<'_>, key: &'static str, room: &str) -> Result<(), LevelError> {
        match room == OUTDOORS || self.rooms.contains_key(room) {
            true => Ok(()),
            false => Err(entry.fault(key, format!("names `{room}`, and there is no such room"))),
        }
    }
}

/// Something on its way into a level.
#[derive(Clone, Copy)]
struct Entry<'a> {
    what: &'static str,
    name: &'a str,
}

impl Entry<'_> {
    fn fault(self, key: &'static str, problem: impl Into<String>) -> LevelError {
        LevelError { what: self.what, name: self.name.to_owned(), key, problem: problem.into() }
    }

    fn check<T>(
        self,
        others: &BTreeMap<String, T>,
        most: usize,
        fault: Option<Fault>,
    ) -> Result<(), LevelError> {
        if !(1..=256).contains(&self.name.len()) || self.name.contains(char::is_control) {
            Err(self.fault("name", "must be 1 to 256 bytes long, with no control characters"))
        } else if others.contains_key(self.name) {
            Err(self.fault("name", "is taken"))
        } else if others.len() >= most {
            Err(self.fault("name", format!("is one too many: the limit is {most}")))
        } else {
            fault.map_or(Ok(()), |(key, problem)| Err(self.fault(key, problem)))
        }
    }
}
