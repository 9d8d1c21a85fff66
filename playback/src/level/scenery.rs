//! The level of each world as it stands on this machine.

use std::sync::Arc;

use cuecast_acoustics::rays::{Geometry, Obstacles, Shape};
use cuecast_acoustics::rooms::{Layout, Router, Site};
use cuecast_shared::level::{FixtureId, Level, NameId};
use cuecast_shared::trace::Reason;
use cuecast_shared::{Pose, WorldId};
use rustc_hash::FxHashMap;

/// A level's parts, ready for rays. Machines in one process share them.
pub struct Built {
    geometry: Geometry,
    /// Each part's name and shape, by its id.
    parts: Vec<(String, Shape)>,
    ids: FxHashMap<NameId, u32>,
}

impl Built {
    /// Builds the hierarchy of every mesh, which for a large level takes a noticeable time.
    pub fn new(level: &Level) -> Self {
        let (mut geometry, mut parts, mut ids) = <(Geometry, Vec<_>, FxHashMap<_, _>)>::default();
        for (id, (name, part)) in (0..).zip(&level.parts) {
            let material = |surface: &str| *part.surfaces.get(surface).unwrap_or(&part.material);
            let shape = Shape::new(&part.mesh, material);
            geometry.insert(id, shape.clone(), part.pose);
            parts.push((name.clone(), shape));
            ids.insert(NameId::of(name), id);
        }
        Self { geometry, parts, ids }
    }
}

/// One world's level.
pub(super) struct Loaded {
    pub level: Arc<Level>,
    pub site: Site,
    pub router: Router,
    /// The revision at which it was loaded, which no other level shares.
    pub since: u64,
    built: Arc<Built>,
    geometry: Geometry,
}

/// Every world's level, and which of them the listeners are in.
#[derive(Default)]
pub struct Scenery {
    levels: FxHashMap<WorldId, Loaded>,
    world: WorldId,
    ray_cast: Option<Box<dyn Obstacles + Send + Sync>>,
    /// Rises with each change to a room or a portal that can be heard.
    pub(super) revision: u64,
    /// Until a level, a ray cast or a shape has been met, none of this costs a voice anything.
    pub(super) has_been_used: bool,
}

impl Scenery {
    /// Gives a world its level, in place of any that it had.
    pub fn set_level(
        &mut self,
        world: WorldId,
        level: Option<(Arc<Level>, Arc<Layout>, Arc<Built>)>,
    ) {
        (self.revision, self.has_been_used) = (self.revision + 1, true);
        self.levels.remove(&world);
        self.levels.extend(level.map(|(level, layout, built)| {
            let (site, router, geometry) =
                (Site::new(layout), Router::default(), built.geometry.clone());
            (world, Loaded { level, site, router, since: self.revision, built, geometry })
        }));
    }

    /// Uses the game's ray cast in place of every level's parts, or with `None` goes back to them.
    pub fn set_ray_cast(&mut self, ray_cast: Option<Box<dyn Obstacles + Send + Sync>>) {
        (self.ray_cast, self.has_been_used) = (ray_cast, true);
    }

    /// Puts a part somewhere, or with `None` takes it away.
    pub fn place_part(&mut self, part: FixtureId, pose: Option<Pose>) -> Result<(), Reason> {
        let Loaded { built, geometry, .. } =
            self.levels.get_mut(&part.world).ok_or(Reason::NotInLevel)?;
        let id = *built.ids.get(&part.name).ok_or(Reason::NotInLevel)?;
        let Some(pose) = pose else {
            geometry.remove(id);
            return Ok(());
        };
        let is_placed = geometry.set_pose(id, pose)
            || geometry.insert(id, built.parts[id as usize].1.clone(), pose);
        is_placed.then_some(()).ok_or(Reason::BadNumber)
    }

    /// How far open a portal is, if there is such a one.
    pub fn opening(&self, portal: FixtureId) -> Option<f32> {
        self.levels.get(&portal.world)?.site.opening(portal.name)
    }

    pub(crate) fn set_world(&mut self, world: WorldId) {
        (self.world, self.revision) = (world, self.revision + 1);
    }

    pub(crate) fn set_open(&mut self, portal: FixtureId, open: Option<f32>) {
        let Some(Loaded { site, router, .. }) = self.levels.get_mut(&portal.world) else { return };
        let Some(index) = site.layout.find_portal(portal.name) else { return };
        let before = site.open(index);
        router.set_open(site, index, open);
        self.revision += u64::from(site.open(index) != before);
    }

    pub(super) fn current(&self) -> Option<&Loaded> {
        self.levels.get(&self.world)
    }

    pub(super) fn current_mut(&mut self) -> Option<&mut Loaded> {
        self.levels.get_mut(&self.world)
    }

    pub(super) fn obstacles(&self) -> Option<&dyn Obstacles> {
        match (&self.ray_cast, self.current()) {
            (Some(ray_cast), _) => Some(&**ray_cast),
            (None, Some(level)) if !level.geometry.is_empty() => Some(&level.geometry),
            _ => None,
        }
    }

    /// The name of the part that a ray has hit.
    pub(super) fn part_name(&self, id: Option<u32>) -> &str {
        let parts =
            self.current().filter(|_| self.ray_cast.is_none()).map(|level| &level.built.parts);
        parts.zip(id).and_then(|(parts, id)| parts.get(id as usize)).map_or("", |(name, _)| name)
    }
}
