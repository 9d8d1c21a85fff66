//! The level of each world, and what the game has done to its portals.

use std::collections::BTreeMap;
use std::sync::Arc;

use cuecast_acoustics::rooms::{Gaps, Layout, Origin, Site, Whereabouts};
use cuecast_shared::WorldId;
use cuecast_shared::level::{FixtureId, NameId};
use cuecast_shared::trace::Reason;
use cuecast_shared::wire::down::Opening;
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::sounds::Sound;
use crate::survey::exit_m;

/// One world's level.
pub struct Loaded {
    pub site: Site,
    pub gaps: Gaps,
    /// The change that loaded it.
    pub since: u64,
    /// The latest change to each portal, by its number.
    pub log: BTreeMap<u64, (NameId, Opening)>,
    latest: FxHashMap<NameId, u64>,
}

/// Every world's.
#[derive(Default)]
pub struct Levels {
    worlds: FxHashMap<WorldId, Loaded>,
    changes: u64,
}

impl Levels {
    /// Whether any has ever been loaded. Until then, levels cost a tick nothing.
    pub fn are_used(&self) -> bool {
        self.changes > 0
    }

    pub fn of(&mut self, world: WorldId) -> Option<&mut Loaded> {
        self.worlds.get_mut(&world)
    }

    pub fn set(&mut self, world: WorldId, layout: Option<Arc<Layout>>) {
        self.changes += 1;
        self.worlds.remove(&world);
        self.worlds.extend(layout.map(|layout| {
            let (gaps, log, latest) = Default::default();
            (world, Loaded { site: Site::new(layout), gaps, since: self.changes, log, latest })
        }));
    }

    pub fn opening(&self, portal: FixtureId) -> Option<f32> {
        self.worlds.get(&portal.world)?.site.opening(portal.name)
    }

    pub fn open(&mut self, portal: FixtureId, opening: Opening) -> Result<(), Reason> {
        let level = self.worlds.get_mut(&portal.world).ok_or(Reason::NotInLevel)?;
        let index = level.site.layout.find_portal(portal.name).ok_or(Reason::NotInLevel)?;
        if level.site.open(index) == opening.share() {
            return Ok(());
        }
        level.gaps.set_open(&mut level.site, index, opening.share());
        self.changes += 1;
        if let Some(earlier) = level.latest.insert(portal.name, self.changes) {
            level.log.remove(&earlier);
        }
        level.log.insert(self.changes, (portal.name, opening));
        Ok(())
    }

    /// Notes which rooms a sound is in, which is news if they have changed.
    pub fn place(&mut self, sound: &mut Sound) {
        let mut level = self.worlds.get_mut(&sound.origin.world).filter(|_| sound.cue.occlusion);
        if let (Some(level), Some(_)) = (&mut level, sound.origin.position) {
            level.gaps.look_as_far_as(exit_m(&sound.cue));
        }
        let placed = level.map(|level| &*level.site.layout).zip(sound.origin.position);
        let whereabouts = placed.map_or(Whereabouts::ANYWHERE, |(layout, position)| {
            Whereabouts::of(layout, Origin { position, shape: sound.shape.as_ref() })
        });
        sound.news.reassigned |=
            std::mem::replace(&mut sound.whereabouts, whereabouts) != whereabouts;
        if let Some(grid_m) = sound.cue.concealed {
            sound.rough_position =
                placed.map(|(layout, position)| roughly(layout, position, grid_m.into()));
        }
    }
}

/// A point of a grid that is near a position and in its room, so that no wall comes between a
/// concealed sound and where it is said to be. A room that holds none stands in with its middle.
fn roughly(layout: &Layout, position: DVec3, grid_m: f64) -> DVec3 {
    let (room, cell) = (layout.locate(position), (position / grid_m).floor());
    let corners = (0..8).map(|bits: u8| {
        (cell + DVec3::from([0, 1, 2].map(|axis| f64::from(bits >> axis & 1)))) * grid_m
    });
    // One on a wall could be taken for the next room's once it has crossed the wire.
    let is_inside = |&corner: &DVec3| {
        Whereabouts::of(layout, Origin { position: corner, shape: None }).rooms() == [room]
    };
    let nearest = corners
        .filter(is_inside)
        .min_by(|a, b| a.distance(position).total_cmp(&b.distance(position)));
    let middle = || layout.room(room).inside.as_ref().map(|(_, hull)| hull.centre);
    let rounded = (position / grid_m).round() * grid_m;
    // A grid may miss a low room's height altogether.
    let at_its_height = || middle().map(|middle| rounded.with_y(middle.y)).filter(is_inside);
    nearest.or_else(at_its_height).or_else(middle).unwrap_or(rounded)
}
