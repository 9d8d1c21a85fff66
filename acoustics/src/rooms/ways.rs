//! The ways by which one sound reaches one listener: through the walls, and through portals.

use cuecast_shared::Shape;
use cuecast_shared::shape::Form;
use glam::DVec3;
use smallvec::{SmallVec, smallvec};

use super::layout::THRESHOLD_M;
use super::search::{Chain, MAX_CHAINS};
use super::{Bands, CLEAR, Layout, RoomId, Router, Site, loudest, product};

/// The nepers that each band loses for each radian that a way bends at a portal: 2, 5 and 10 dB
/// round a right angle.
const BEND_LOSS: Bands = [0.15, 0.35, 0.7];
/// A bend counts for less when an end is nearer to it than this, so that stepping through a door
/// makes no jump.
const DOORSTEP_M: f64 = 1.0;
/// How often each point of a way is moved to shorten it.
const TIGHTENINGS: usize = 3;
/// Ways are kept until an end has moved this share of its distance from a portal that they pass,
/// or this far.
const LEEWAY: f64 = 0.15;
const MOST_LEEWAY_M: f64 = 1.0;

/// Where a sound is.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// Its emitter's position.
    pub position: DVec3,
    /// What it covers round that.
    pub shape: Option<&'a Shape>,
}

impl Origin<'_> {
    /// Its nearest part to a point.
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        self.shape.map_or(self.position, |shape| shape.nearest(self.position, point))
    }

    /// The room that it is in, for a listener at a point.
    pub fn room(&self, layout: &Layout, ear: DVec3) -> RoomId {
        let Some((form, points, room)) = self.shape.map(Shape::parts) else {
            return layout.locate(self.position);
        };
        room.and_then(|name| layout.find_room(name)).unwrap_or_else(|| match form {
            // A forest is outdoors, even for a listener in a hut within it.
            Form::Volume => {
                let inset = ((points[1] - points[0]) / 2.0).min(DVec3::splat(0.5));
                let [a, b] = [points[0] + inset, points[1] - inset]
                    .map(|it| layout.locate(self.position + it));
                if a == b { a } else { RoomId::OUTDOORS }
            }
            _ => layout.locate(self.nearest(ear)),
        })
    }
}

/// One way from a sound to a listener.
#[derive(Clone, Debug)]
pub struct Way {
    /// The sound, then where it passes each portal.
    pub points: SmallVec<[DVec3; 4]>,
    /// Those portals.
    pub portals: SmallVec<[usize; 4]>,
    /// Its whole length.
    pub length_m: f64,
    /// What it leaves of each band.
    pub gains: Bands,
    /// What its bends alone leave.
    bends: Bands,
}

impl Way {
    /// The last place that it passes, which is where it seems to come from.
    pub fn last(&self) -> DVec3 {
        self.points[self.points.len() - 1]
    }

    /// Works out its length and its gains, from where its points are and how open its portals.
    fn measure(&mut self, site: &Site, ear: DVec3) {
        let legs = self.points.windows(2).map(|leg| leg[0].distance(leg[1]));
        self.length_m = legs.sum::<f64>() + self.last().distance(ear);
        self.gains = self.portals.iter().map(|&it| site.gains(it)).fold(self.bends, product);
    }
}

/// Every way worth hearing.
#[derive(Clone, Debug)]
pub struct Ways {
    /// The rooms of the sound and of the listener.
    pub rooms: [RoomId; 2],
    /// The straight line, through any walls.
    pub direct: Way,
    /// The best through portals, the loudest first.
    pub through: SmallVec<[Way; MAX_CHAINS]>,
    /// Where the sound and the listener were when these were found, and the router's revision.
    found_for: ([DVec3; 2], u64),
}

impl Ways {
    /// With no rooms at all.
    pub fn open(origin: Origin<'_>, ear: DVec3) -> Self {
        let from = origin.nearest(ear);
        let direct = Way {
            points: smallvec![from],
            portals: Chain::new(),
            length_m: from.distance(ear),
            gains: CLEAR,
            bends: CLEAR,
        };
        Self {
            rooms: [RoomId::OUTDOORS; 2],
            direct,
            through: SmallVec::new(),
            found_for: ([from, ear], 0),
        }
    }

    /// The loudness of the best, given the gain for each length.
    pub fn loudness(&self, falloff: impl Fn(f64) -> f32) -> f32 {
        let ways = self.through.iter().chain([&self.direct]);
        ways.map(|way| loudest(way.gains) * falloff(way.length_m)).fold(0.0, f32::max)
    }
}

impl Router {
    /// Moves the ends of a point's ways through portals, which costs far less than finding them anew.
    /// False, with nothing changed, if there are none or they may no longer be the best.
    pub fn follow(
        &self,
        site: &Site,
        ways: &mut Ways,
        from: DVec3,
        (ear_room, ear): (RoomId, DVec3),
    ) -> bool {
        let ([was_from, was_ear], revision) = ways.found_for;
        let is_near = |was: DVec3, now: DVec3, portal: DVec3| {
            was.distance_squared(now)
                <= (LEEWAY * LEEWAY * was.distance_squared(portal))
                    .min(MOST_LEEWAY_M * MOST_LEEWAY_M)
        };
        let holds = (revision, ways.rooms[1]) == (self.revision, ear_room)
            && !ways.through.is_empty()
            && ways.through.iter().all(|way| {
                is_near(was_from, from, way.points[1]) && is_near(was_ear, ear, way.last())
            });
        if holds {
            (ways.direct.points[0], ways.direct.length_m) = (from, from.distance(ear));
            for way in &mut ways.through {
                way.points[0] = from;
                way.measure(site, ear);
            }
        }
        holds
    }

    /// The ways from a sound to a listener in a room that are shorter than `range_m`.
    pub fn ways(
        &mut self,
        site: &Site,
        origin: Origin<'_>,
        (ear_room, ear): (RoomId, DVec3),
        range_m: f64,
        falloff: impl Fn(f64) -> f32,
    ) -> Ways {
        let layout = &*site.layout;
        let mut ways = Ways::open(origin, ear);
        let mut rooms: SmallVec<[RoomId; 2]> = smallvec![origin.room(layout, ear)];
        if origin.shape.is_none() {
            let both =
                layout.portals_near(origin.position, THRESHOLD_M).flat_map(|(_, it)| it.rooms);
            let home = rooms[0];
            rooms.extend(both.filter(|&room| room != home));
        }
        if rooms.contains(&ear_room) {
            return Ways { rooms: [ear_room; 2], ..ways };
        }
        ways.found_for.1 = self.revision;
        (ways.rooms, ways.direct.gains) = ([rooms[0], ear_room], [0.0; 3]);
        for room in rooms {
            let walls = layout.walls(room, ear_room);
            if loudest(walls) > loudest(ways.direct.gains) {
                ways.direct.gains = walls;
            }
            // A way from a shape may set out from any part of it.
            let within_m = range_m + 2.0 * origin.shape.map_or(0.0, Shape::radius_m);
            let chains =
                self.chains(site, [(room, ways.direct.points[0]), (ear_room, ear)], within_m);
            ways.through.extend(chains.into_iter().map(|chain| tighten(site, origin, chain, ear)));
        }
        let loudness = |way: &Way| way.gains.iter().sum::<f32>() * falloff(way.length_m);
        ways.through.retain(|way| way.length_m < range_m && loudness(way) > 0.0);
        ways.through.sort_by(|a, b| loudness(b).total_cmp(&loudness(a)));
        ways
    }
}

/// Pulls a string tight through a chain of portals.
fn tighten(site: &Site, origin: Origin<'_>, portals: Chain, ear: DVec3) -> Way {
    let apertures = portals.iter().map(|&portal| &site.layout.portals[portal].aperture);
    let middles = apertures.clone().map(|aperture| aperture.centre);
    let mut points: SmallVec<[DVec3; 4]> =
        [origin.position].into_iter().chain(middles).chain([ear]).collect();
    let is_simple = portals.len() == 1 && origin.shape.is_none();
    for _ in 0..if is_simple { 1 } else { TIGHTENINGS } {
        for (index, aperture) in apertures.clone().enumerate() {
            if index == 0 && origin.shape.is_some() {
                points[0] = origin.nearest(aperture.nearest(points[2]));
            }
            points[index + 1] = aperture.between(points[index], points[index + 2]);
        }
    }
    let bend = |turn: &[DVec3]| {
        let (before, after) = (turn[1] - turn[0], turn[2] - turn[1]);
        let share = (before.length().min(after.length()) / DOORSTEP_M).min(1.0);
        if share > 1e-6 { (before.angle_between(after) * share) as f32 } else { 0.0 }
    };
    let radians: f32 = points.windows(3).map(bend).sum();
    points.pop();
    let bends = BEND_LOSS.map(|loss| (-loss * radians).exp());
    let mut way = Way { points, portals, length_m: 0.0, gains: bends, bends };
    way.measure(site, ear);
    way
}
