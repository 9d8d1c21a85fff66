//! A level's rooms and portals, arranged for asking where a point is and what parts two rooms.

use std::cmp::Reverse;

use cuecast_shared::level::{self, Hull, Level, NameId, OUTDOORS};
use glam::DVec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;

use super::{Aperture, Bands, CLEAR, product};

/// A point in no room but this near one is in it, such as a foot a little under the floor.
const SKIN_M: f64 = 0.25;
/// A point is looked for this much higher, so that feet are in the storey that they stand in.
const LIFT_M: f64 = 0.1;
/// Rooms this near each other share one wall.
const SHARED_WALL_M: f64 = 1.0;
/// A point this near a portal is in one of its rooms, though a thick wall may part them.
const DOORWAY_M: f64 = 0.75;
/// A sound this near a portal is in both its rooms, as a door's own is. No player stands so close.
pub(super) const THRESHOLD_M: f64 = 0.2;
/// The farthest from a point that anything is looked for.
pub(super) const NEARBY_M: f64 = 2.0;
/// A wall that passes less than this (-80 dB) passes nothing.
const SOUNDPROOF: f32 = 1e-4;

/// A room of one [`Layout`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoomId(pub(super) u16);

impl RoomId {
    /// Whatever is in no room.
    pub const OUTDOORS: Self = Self(0);
}

/// A room and its place among the others.
pub struct Room {
    /// Its name.
    pub name: String,
    /// What the level says of it, and the solid that it fills. Outdoors has neither.
    pub inside: Option<(level::Room, Hull)>,
    /// The portals that lead out of it.
    pub portals: Vec<usize>,
    /// The room that it lies wholly within.
    parent: RoomId,
    /// Where rooms overlap, the highest wins.
    rank: usize,
}

/// A portal and its place.
pub struct Portal {
    /// Its name.
    pub name: String,
    /// Its opening, which faces from the first of its rooms to the second.
    pub aperture: Aperture,
    /// The rooms that it joins.
    pub rooms: [RoomId; 2],
    /// How far open it starts.
    pub open: f32,
    /// What passes it when it is shut.
    pub shut: Bands,
}

impl Portal {
    /// The room that it leads to from one of its two.
    pub fn beyond(&self, room: RoomId) -> RoomId {
        self.rooms[usize::from(self.rooms[0] == room)]
    }

    /// How far a point is from its opening.
    pub fn distance_m(&self, point: DVec3) -> f64 {
        self.aperture.nearest(point).distance(point)
    }
}

type Boxes = RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>;

/// What never changes about a level's rooms. Machines in one process share it.
pub struct Layout {
    rooms: Vec<Room>,
    /// Every portal.
    pub portals: Vec<Portal>,
    room_ids: FxHashMap<NameId, RoomId>,
    portal_ids: FxHashMap<NameId, usize>,
    room_boxes: Boxes,
    portal_boxes: Boxes,
}

impl Layout {
    /// Arranges a level.
    pub fn new(level: &Level) -> Self {
        let named = level.rooms.iter().map(|(name, inside)| (&name[..], Some(inside.clone())));
        let room = |(name, inside): (&str, _)| Room {
            name: name.into(),
            inside,
            portals: Vec::new(),
            parent: RoomId::OUTDOORS,
            rank: 0,
        };
        let rooms: Vec<Room> = [(OUTDOORS, None)].into_iter().chain(named).map(room).collect();
        let mut layout = Self {
            room_ids: rooms
                .iter()
                .map(|room| NameId::of(&room.name))
                .zip((0..).map(RoomId))
                .collect(),
            portal_ids: level.portals.keys().map(|name| NameId::of(name)).zip(0..).collect(),
            room_boxes: boxes(level.rooms.values().map(|(_, hull)| hull.bounds), 1),
            portal_boxes: Boxes::new(),
            portals: Vec::new(),
            rooms,
        };
        layout.nest();
        for (index, (name, portal)) in level.portals.iter().enumerate() {
            let rooms = portal.between.each_ref().map(|room| layout.room_ids[&NameId::of(room)]);
            rooms.iter().for_each(|room| layout.rooms[usize::from(room.0)].portals.push(index));
            layout.portals.push(Portal {
                name: name.clone(),
                aperture: layout.orient(portal, rooms),
                rooms,
                open: portal.open,
                shut: layout.walls(rooms[0], rooms[1]),
            });
        }
        let bounds = |portal: &Portal| {
            let corners = portal.aperture.corners();
            [DVec3::min, DVec3::max].map(|pick| corners.into_iter().fold(corners[0], pick))
        };
        layout.portal_boxes = boxes(layout.portals.iter().map(bounds), 0);
        layout
    }

    /// One room.
    pub fn room(&self, id: RoomId) -> &Room {
        &self.rooms[usize::from(id.0)]
    }

    /// Every room, with outdoors first.
    pub fn rooms(&self) -> impl Iterator<Item = (RoomId, &Room)> {
        (0..).map(RoomId).zip(&self.rooms)
    }

    /// The room with a name.
    pub fn find_room(&self, name: NameId) -> Option<RoomId> {
        self.room_ids.get(&name).copied()
    }

    /// The portal with a name.
    pub fn find_portal(&self, name: NameId) -> Option<usize> {
        self.portal_ids.get(&name).copied()
    }

    /// The room that a point is in.
    pub fn locate(&self, point: DVec3) -> RoomId {
        let near = self.rooms_near(point + DVec3::Y * LIFT_M, SKIN_M);
        // To the centimetre, so that rank decides between rooms that share a floor.
        let claim = |&(id, outside_m): &(RoomId, f64)| {
            (Reverse((100.0 * outside_m).ceil().max(0.0) as u32), self.room(id).rank)
        };
        let (nearest, outside_m) = near.max_by_key(claim).unwrap_or_default();
        let within = if outside_m <= 0.0 { nearest } else { RoomId::OUTDOORS };
        // Only the gap inside a thick wall is in doubt, and that is in the room round both.
        let is_in_gap = |portal: &&Portal| {
            !portal.rooms.contains(&within)
                && portal.rooms.iter().all(|&it| self.room(it).parent == within)
        };
        if let Some(portal) = self.portals_near(point, DOORWAY_M).map(|(_, it)| it).find(is_in_gap)
            && portal.aperture.height_m(point).abs() + SKIN_M >= portal.distance_m(point)
        {
            return portal.rooms[usize::from(portal.aperture.height_m(point) > 0.0)];
        }
        if nearest == within || self.is_outside_a_door(point, nearest) { within } else { nearest }
    }

    /// Whether every point within some way of one is surely in the same room.
    pub(super) fn is_plain(&self, point: DVec3, within_m: f64) -> bool {
        let mut rooms = self.rooms_near(point + DVec3::Y * LIFT_M, SKIN_M + within_m);
        rooms.all(|(_, outside_m)| outside_m < -within_m)
            && self.portals_near(point, DOORWAY_M + within_m).next().is_none()
    }

    /// What passes the walls between two rooms. Whatever other rooms lie between them, sound is
    /// taken to find its way round.
    pub fn walls(&self, a: RoomId, b: RoomId) -> Bands {
        let ([mut a, mut b], mut gains, mut last) = ([a, b], CLEAR, [None; 2]);
        while a != b {
            // A room outranks the one that it lies in, so the higher is not round the other.
            let (side, id) =
                if self.room(a).rank > self.room(b).rank { (0, &mut a) } else { (1, &mut b) };
            let room = self.room(*id);
            let inner = std::mem::replace(&mut last[side], room.inside.as_ref());
            gains = product(gains, inner.map_or(CLEAR, |(inner, _)| inner.transmission));
            *id = room.parent;
        }
        let [near, far] = last.map(|it| it.map_or(CLEAR, |(room, _)| room.transmission));
        let outer = match last {
            [Some((_, a)), Some((_, b))] if are_neighbours(a, b) => {
                std::array::from_fn(|band| near[band].min(far[band]))
            }
            _ => product(near, far),
        };
        product(gains, outer).map(|gain| if gain < SOUNDPROOF { 0.0 } else { gain })
    }

    /// Of the rooms whose walls part two, the one whose walls pass least.
    pub fn thickest_wall(&self, a: RoomId, b: RoomId) -> Option<RoomId> {
        let lineage = |id| {
            std::iter::successors(Some(id), |&id| Some(self.room(id).parent))
                .take_while(|&id| id != RoomId::OUTDOORS)
        };
        let only = |of, not| lineage(of).filter(move |&id| !lineage(not).any(|other| other == id));
        let passes =
            |&id: &RoomId| self.room(id).inside.as_ref().map_or(1.0, |(it, _)| it.transmission[1]);
        only(a, b).chain(only(b, a)).min_by(|a, b| passes(a).total_cmp(&passes(b)))
    }

    /// The rooms that a point is in or within some way of, with how far outside each it is.
    fn rooms_near(&self, point: DVec3, within_m: f64) -> impl Iterator<Item = (RoomId, f64)> {
        let found = self.room_boxes.locate_in_envelope_intersecting(around(point, within_m));
        let measure = move |index: usize| {
            Some((RoomId(index as u16), self.rooms[index].inside.as_ref()?.1.outside_m(point)))
        };
        found
            .filter_map(move |it| measure(it.data))
            .filter(move |&(_, outside_m)| outside_m <= within_m)
    }

    /// The portals within some way of a point.
    pub(super) fn portals_near(
        &self,
        point: DVec3,
        within_m: f64,
    ) -> impl Iterator<Item = (usize, &Portal)> {
        let found = self.portal_boxes.locate_in_envelope_intersecting(around(point, within_m));
        let portals = found.map(|it| (it.data, &self.portals[it.data]));
        portals.filter(move |(_, portal)| portal.distance_m(point) <= within_m)
    }

    /// Whether a point has just left a room by one of its portals, and so is not under its skin.
    fn is_outside_a_door(&self, point: DVec3, room: RoomId) -> bool {
        self.portals_near(point, SKIN_M).any(|(_, portal)| {
            portal.rooms.contains(&room)
                && portal.rooms[usize::from(portal.aperture.height_m(point) > 0.0)]
                    == RoomId::OUTDOORS
        })
    }

    /// Ranks the rooms, and finds the one that each lies within.
    fn nest(&mut self) {
        let mut order: Vec<usize> = (1..self.rooms.len()).collect();
        let inside =
            |index: usize| self.rooms[index].inside.as_ref().expect("only outdoors has none");
        order.sort_by(|&a, &b| {
            let ((a, a_hull), (b, b_hull)) = (inside(a), inside(b));
            a.priority.cmp(&b.priority).then(b_hull.volume_m3.total_cmp(&a_hull.volume_m3))
        });
        for (rank, index) in (1..).zip(order) {
            self.rooms[index].rank = rank;
        }
        for index in 1..self.rooms.len() {
            let Room { inside: Some((_, hull)), rank, .. } = &self.rooms[index] else { continue };
            let holds_it = |id: &RoomId| {
                let Room { inside: Some((_, outer)), rank: its, .. } = self.room(*id) else {
                    return false;
                };
                its < rank && hull.corners().all(|corner| outer.outside_m(corner) <= SKIN_M)
            };
            let outer = self.rooms_near(hull.centre, 0.0).map(|(id, _)| id).filter(holds_it);
            self.rooms[index].parent =
                outer.max_by_key(|&id| self.room(id).rank).unwrap_or_default();
        }
    }

    /// Lays a portal in the nearest wall of its rooms, unless the level has said how it lies.
    fn orient(&self, portal: &level::Portal, rooms: [RoomId; 2]) -> Aperture {
        let centre = DVec3::from(portal.position);
        let hulls = rooms
            .iter()
            .zip([1.0, -1.0])
            .filter_map(|(&id, sign)| Some((&self.room(id).inside.as_ref()?.1, sign)));
        let walls = hulls.flat_map(|(hull, sign)| {
            hull.faces.iter().map(move |face| {
                // A level puts a door on its threshold more often than it puts a hatch by a wall.
                let doubt_m = 0.1 * face.normal.y.abs() + hull.outside_m(centre).max(0.0);
                let across = portal
                    .normal
                    .map_or(1.0, |it| face.normal.dot(DVec3::from(it).normalize()).abs());
                (face.height_m(centre).abs() + doubt_m + 100.0 * (1.0 - across), face.normal * sign)
            })
        });
        let outward =
            walls.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(DVec3::Z, |(_, normal)| normal);
        let normal =
            portal.normal.map(DVec3::from).map_or(outward, |it| it * it.dot(outward).signum());
        Aperture::new(centre, normal, portal.size)
    }
}

fn are_neighbours(a: &Hull, b: &Hull) -> bool {
    (a.bounds[0] - b.bounds[1]).max(b.bounds[0] - a.bounds[1]).max_element() <= SHARED_WALL_M
}

fn around(point: DVec3, within_m: f64) -> AABB<[f64; 3]> {
    AABB::from_corners((point - within_m).into(), (point + within_m).into())
}

fn boxes(bounds: impl Iterator<Item = [DVec3; 2]>, first: usize) -> Boxes {
    let entry = |([min, max], index): ([DVec3; 2], usize)| {
        GeomWithData::new(Rectangle::from_corners(min.into(), max.into()), index)
    };
    RTree::bulk_load(bounds.zip(first..).map(entry).collect())
}
