//! Walls, rooms, portals and ambience, from a file or from code.
//!
//! Give the same [`Level`] to every machine with [`Cuecast::set_level`](crate::Cuecast::set_level).
//! A server uses only its rooms, portals and sounds.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use cuecast_acoustics::rays::{Hit, Obstacles};
use cuecast_acoustics::rooms::Layout;
use cuecast_assets::{Files, Meshes, read_level, read_level_from};
use cuecast_playback::Built;
use cuecast_shared::hash;
use cuecast_shared::level::{self, LevelError};
pub use cuecast_shared::level::{
    Landmark, Material, Mesh, MeshError, OUTDOORS, Part, Pool, Portal, Reflector, Room, Route,
    StandingSound, Zone,
};
pub use cuecast_shared::shape::{Shape, ShapeError};

use crate::{EmitterId, Error, WorldId};

/// What sound meets in one world. A clone shares everything, so that one level can serve many
/// worlds and many machines in a process.
///
/// ```
/// use cuecast::level::{Level, Material, OUTDOORS, Portal, Room};
///
/// let mut level = Level::new();
/// let brick = Material::named("brick").unwrap();
/// level.add_room("hall", Room::cuboid([0, 0, 0], [20, 5, 10]).made_of(brick))?;
/// level.add_portal("door", Portal::new(["hall", OUTDOORS], [20, 1, 5], [1.0, 2.0]))?;
/// # Ok::<(), cuecast::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Level {
    pub(crate) contents: Arc<level::Level>,
    pub(crate) world: WorldId,
    warnings: Vec<String>,
    layout: Arc<OnceLock<Arc<Layout>>>,
    built: Arc<OnceLock<Arc<Built>>>,
}

/// A portal or a part of a level: `"door"` in world 0, or `(world, "door")` in any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fixture<'a> {
    pub(crate) world: WorldId,
    pub(crate) name: &'a str,
}

impl<'a> From<&'a str> for Fixture<'a> {
    fn from(name: &'a str) -> Self {
        Self { world: WorldId::default(), name }
    }
}

impl<'a> From<(WorldId, &'a str)> for Fixture<'a> {
    fn from((world, name): (WorldId, &'a str)) -> Self {
        Self { world, name }
    }
}

impl Fixture<'_> {
    pub(crate) fn id(self) -> level::FixtureId {
        level::FixtureId { world: self.world, name: level::NameId::of(self.name) }
    }
}

/// What is round the listener.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surroundings<'a> {
    /// The name of the room that it is in.
    pub room: &'a str,
    /// 0 on open ground, about a half beside a tall wall, and 1 in a shut room.
    pub enclosure: f32,
    /// 0 under a roof, and 1 under open sky.
    pub open_sky: f32,
}

impl Level {
    /// A level with nothing in it, for world 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a level and its meshes, and prepares them. That is slow enough to want a loading
    /// screen or another thread.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::from(read_level(path, Meshes::Read)?).prepared(Meshes::Read))
    }

    /// The same from files that the game holds. `read` gives the bytes at a path with forward
    /// slashes, or `None`.
    pub fn load_with(path: &str, read: impl Fn(&str) -> Option<Vec<u8>>) -> Result<Self, Error> {
        let level = Self::from(read_level_from(Files::Supplied(&read), path.as_ref())?);
        Ok(level.prepared(Meshes::Read))
    }

    /// Reads a level without its meshes, which need not be there.
    pub fn load_for_server(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::from(read_level(path, Meshes::Skip)?).prepared(Meshes::Skip))
    }

    /// The same level, for another world.
    #[must_use]
    pub fn in_world(self, world: WorldId) -> Self {
        Self { world, ..self }
    }

    /// What looked wrong in its file, such as a mesh that seems to be in centimetres. Each has
    /// been logged too.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    /// Adds a room. Like every `add` here, it fails and changes nothing if the name is taken or a
    /// value makes no sense.
    pub fn add_room(&mut self, name: &str, room: Room) -> Result<(), Error> {
        self.edit(|level| level.add_room(name, room))
    }

    /// Adds a portal. Its rooms must be added first.
    pub fn add_portal(&mut self, name: &str, portal: Portal) -> Result<(), Error> {
        self.edit(|level| level.add_portal(name, portal))
    }

    /// Adds a reverb zone.
    pub fn add_zone(&mut self, name: &str, zone: Zone) -> Result<(), Error> {
        self.edit(|level| level.add_zone(name, zone))
    }

    /// Adds a reflector.
    pub fn add_reflector(&mut self, name: &str, reflector: Reflector) -> Result<(), Error> {
        self.edit(|level| level.add_reflector(name, reflector))
    }

    /// Adds a piece of geometry.
    pub fn add_part(&mut self, name: &str, part: Part) -> Result<(), Error> {
        self.edit(|level| level.add_part(name, part))
    }

    /// Adds a standing sound. Any room that it names must be added first.
    pub fn add_sound(&mut self, name: &str, sound: StandingSound) -> Result<(), Error> {
        self.edit(|level| level.add_sound(name, sound))
    }

    /// Its rooms, in order of name.
    pub fn rooms(&self) -> impl Iterator<Item = (&str, &Room)> {
        self.contents.rooms.iter().map(|(name, (room, _))| (&name[..], room))
    }

    /// Its portals, in order of name.
    pub fn portals(&self) -> impl Iterator<Item = (&str, &Portal)> {
        self.contents.portals.iter().map(|(name, portal)| (&name[..], portal))
    }

    /// The name of the room that a point is in, which may be [`OUTDOORS`].
    pub fn room_at<S: Into<f64>>(&self, point: impl Into<[S; 3]>) -> &str {
        let (layout, point) = (self.layout(), cuecast_shared::to_position(point));
        if cuecast_shared::is_in_world(point) {
            &layout.room(layout.locate(point)).name
        } else {
            OUTDOORS
        }
    }

    /// The emitter of one of its standing sounds.
    pub(crate) fn emitter_of(&self, sound: &str) -> EmitterId {
        EmitterId(hash::combine(hash::mix(self.world.0.into()), level::NameId::of(sound).0))
    }

    pub(crate) fn layout(&self) -> &Arc<Layout> {
        self.layout.get_or_init(|| Arc::new(Layout::new(&self.contents)))
    }

    pub(crate) fn built(&self) -> &Arc<Built> {
        self.built.get_or_init(|| Arc::new(Built::new(&self.contents)))
    }

    /// Does the slow work now, which the game's thread would otherwise do at first use.
    fn prepared(self, meshes: Meshes) -> Self {
        self.layout();
        if meshes == Meshes::Read {
            self.built();
        }
        self
    }

    fn edit(
        &mut self,
        edit: impl FnOnce(&mut level::Level) -> Result<(), LevelError>,
    ) -> Result<(), Error> {
        edit(Arc::make_mut(&mut self.contents)).map_err(Error::new)?;
        (self.layout, self.built) = Default::default();
        Ok(())
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level::Level { rooms, portals, parts, .. } = &*self.contents;
        let (rooms, portals, parts) = (rooms.len(), portals.len(), parts.len());
        write!(
            formatter,
            "Level({rooms} rooms, {portals} portals, {parts} parts, {:?})",
            self.world
        )
    }
}

#[doc(hidden)]
impl From<(level::Level, Vec<cuecast_assets::Error>)> for Level {
    fn from((contents, warnings): (level::Level, Vec<cuecast_assets::Error>)) -> Self {
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let warnings = warnings.iter().map(ToString::to_string).collect();
        Self { contents: Arc::new(contents), warnings, ..Self::default() }
    }
}
