//! A layout, and how far open each of its portals is on one machine.

use std::sync::Arc;

use cuecast_shared::level::{Landmark, NameId};

use super::{Bands, Layout, RoomId, loudest};

/// The powers of a portal's open share by which it passes each band. Bass goes as the root, since
/// energy goes as the area, and treble is the first to be lost in a crack.
const NARROWING: Bands = [0.5, 0.7, 1.0];

/// A level's rooms as they now stand.
#[derive(Clone)]
pub struct Site {
    /// What never changes.
    pub layout: Arc<Layout>,
    open: Vec<f32>,
    gains: Vec<Bands>,
    losses_db: Vec<f32>,
}

impl Site {
    /// With each portal as the level starts it.
    pub fn new(layout: Arc<Layout>) -> Self {
        let count = layout.portals.len();
        let mut site = Self {
            layout,
            open: vec![0.0; count],
            gains: vec![[0.0; 3]; count],
            losses_db: vec![0.0; count],
        };
        (0..count).for_each(|portal| site.set_open(portal, None));
        site
    }

    /// Opens a portal by a share from 0 to 1, or with `None` puts it as the level starts it.
    pub fn set_open(&mut self, portal: usize, open: Option<f32>) {
        let starts = &self.layout.portals[portal];
        let (open, shut) = (open.unwrap_or(starts.open), starts.shut);
        self.open[portal] = open;
        self.gains[portal] = std::array::from_fn(|band| {
            shut[band] + (1.0 - shut[band]) * open.powf(NARROWING[band])
        });
        self.losses_db[portal] = -20.0 * (self.gains[portal].iter().sum::<f32>() / 3.0).log10();
    }

    /// How far open a portal is.
    pub fn open(&self, portal: usize) -> f32 {
        self.open[portal]
    }

    /// The same for the portal with a name, if there is one.
    pub fn opening(&self, name: NameId) -> Option<f32> {
        self.layout.find_portal(name).map(|portal| self.open[portal])
    }

    /// A portal, for a trace.
    pub fn landmark(&self, portal: usize) -> Landmark {
        Landmark::Portal { name: self.layout.portals[portal].name.clone(), open: self.open[portal] }
    }

    /// What most stands between two rooms, for a trace: the walls of one, and any shut door
    /// between them.
    pub fn barrier(&self, [from, to]: [RoomId; 2]) -> impl Iterator<Item = Landmark> {
        let layout = &*self.layout;
        let wall = layout.thickest_wall(from, to);
        let doors = wall.into_iter().flat_map(|room| &layout.room(room).portals).copied();
        let shut = doors.filter(|&portal| self.open[portal] == 0.0);
        // One that joins the two is the one to open. Failing that, any way out of the thickest.
        let joins =
            |&portal: &usize| [from, to].iter().all(|it| layout.portals[portal].rooms.contains(it));
        let is_shut_in = wall
            .is_some_and(|room| layout.room(room).portals.iter().all(|&it| self.open[it] == 0.0));
        let door = shut.clone().find(joins).or(shut.take(usize::from(is_shut_in)).next());
        let wall = wall.map(|room| Landmark::Wall(layout.room(room).name.clone()));
        wall.into_iter().chain(door.map(|portal| self.landmark(portal)))
    }

    /// What passes straight through a portal.
    pub fn gains(&self, portal: usize) -> Bands {
        self.gains[portal]
    }

    /// What that loses over all bands, which is infinite if nothing passes.
    pub(super) fn loss_db(&self, portal: usize) -> f32 {
        self.losses_db[portal]
    }

    /// Whether anything passes.
    pub fn passes(&self, portal: usize) -> bool {
        loudest(self.gains[portal]) > 0.0
    }
}
