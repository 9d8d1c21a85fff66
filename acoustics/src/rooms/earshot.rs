//! What a server may leave unsent. It asks only about pairs of rooms, so the answer changes seldom,
//! and every doubt is settled in favour of sending.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::layout::{NEARBY_M, THRESHOLD_M};
use super::{Layout, Origin, RoomId, Site, loudest};

/// A client's idea of a position may be off by this much on each axis: three times what the wire rounds away.
const DOUBT_M: f64 = 0.1;
/// A search from one room gives up after trying this many pairs of portals. Whatever it has not
/// reached by then counts as no farther than the last that it did.
const MAX_STEPS: usize = 20_000;
/// With more searches than this kept, all are forgotten.
const MAX_KEPT: usize = 4096;

/// The rooms that a client might take a sound to be in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Whereabouts {
    /// With none, it might be anywhere.
    count: u8,
    rooms: [RoomId; 3],
}

impl Whereabouts {
    /// For a sound that is never kept from anybody.
    pub const ANYWHERE: Self = Self { count: 0, rooms: [RoomId::OUTDOORS; 3] };

    /// Those of a sound.
    pub fn of(layout: &Layout, origin: Origin<'_>) -> Self {
        let rooms = match origin.shape {
            Some(shape) => {
                shape.parts().2.and_then(|name| layout.find_room(name)).into_iter().collect()
            }
            None => rooms_about(layout, origin.position, THRESHOLD_M + 2.0 * DOUBT_M, |_| true),
        };
        let mut whereabouts = Self::ANYWHERE;
        if let Some(kept) = whereabouts.rooms.get_mut(..rooms.len()) {
            kept.copy_from_slice(&rooms);
            whereabouts.count = rooms.len() as u8;
        }
        whereabouts
    }

    /// The rooms, if they are known.
    pub fn rooms(&self) -> &[RoomId] {
        &self.rooms[..self.count.into()]
    }
}

/// The rooms at and just round a point, and those of the chosen portals within some way of it.
fn rooms_about(
    layout: &Layout,
    point: DVec3,
    portals_m: f64,
    is_chosen: impl Fn(usize) -> bool,
) -> SmallVec<[RoomId; 12]> {
    let corner =
        |bits: usize| DVec3::from([0, 1, 2].map(|axis| [-DOUBT_M, DOUBT_M][bits >> axis & 1]));
    let corners = if layout.is_plain(point, 2.0 * DOUBT_M) { 0 } else { 8 };
    let points = (0..corners).map(|bits| point + corner(bits)).chain([point]);
    let mut rooms: SmallVec<[RoomId; 12]> = points.map(|point| layout.locate(point)).collect();
    let portals = layout.portals_near(point, portals_m).filter(|&(index, _)| is_chosen(index));
    rooms.extend(portals.flat_map(|(_, portal)| portal.rooms));
    rooms.sort_unstable();
    rooms.dedup();
    rooms
}

/// How far sound must at least travel between one room and each other, through portals.
struct Reach {
    room: RoomId,
    gaps_m: FxHashMap<RoomId, f32>,
    /// The least gap to any room that is joined to it and not listed.
    beyond_m: f32,
    /// If the search gave up: for each room, a number that it shares with all that it is joined to.
    islands: Option<Arc<[RoomId]>>,
}

impl Reach {
    fn gap_m(&self, to: RoomId) -> f32 {
        let is_joined = self
            .islands
            .as_ref()
            .is_none_or(|islands| islands[usize::from(to.0)] == islands[usize::from(self.room.0)]);
        let unlisted_m = if is_joined { self.beyond_m } else { f32::INFINITY };
        self.gaps_m.get(&to).copied().unwrap_or(unlisted_m)
    }
}

/// The searches that the listeners of one [`Site`] share.
#[derive(Default)]
pub struct Gaps {
    reaches: FxHashMap<RoomId, Arc<Reach>>,
    islands: Option<Arc<[RoomId]>>,
    /// No search goes farther. Whatever a longer range is asked about may be sent.
    horizon_m: f32,
}

impl Gaps {
    /// Makes the searches long enough to withhold sounds of this range.
    pub fn look_as_far_as(&mut self, range_m: f64) {
        if range_m as f32 > self.horizon_m {
            self.horizon_m = range_m as f32;
            self.reaches.clear();
        }
    }

    /// Opens or shuts a portal of the site that it searches.
    pub fn set_open(&mut self, site: &mut Site, portal: usize, open: f32) {
        let passed = site.passes(portal);
        site.set_open(portal, Some(open));
        if site.passes(portal) != passed {
            let rooms = site.layout.portals[portal].rooms;
            self.islands = None;
            self.reaches.retain(|_, reach| {
                reach.islands.is_none() && !rooms.iter().any(|room| reach.gaps_m.contains_key(room))
            });
        }
    }

    fn reach(&mut self, site: &Site, room: RoomId) -> &Arc<Reach> {
        if self.reaches.len() > MAX_KEPT {
            self.reaches.clear();
        }
        self.reaches.entry(room).or_insert_with(|| {
            let mut reach = search(site, room, self.horizon_m);
            if reach.beyond_m <= self.horizon_m {
                reach.islands = Some(Arc::clone(self.islands.get_or_insert_with(|| islands(site))));
            }
            Arc::new(reach)
        })
    }
}

/// What one player's listeners might hear.
#[derive(Default)]
pub struct Earshot {
    layout: Option<Arc<Layout>>,
    reaches: SmallVec<[Arc<Reach>; 2]>,
}

impl Earshot {
    /// Follows the listeners and the portals. True if any answer may have changed.
    pub fn update(
        &mut self,
        level: Option<(&Site, &mut Gaps)>,
        ears: impl Iterator<Item = DVec3>,
    ) -> bool {
        let Some((site, gaps)) = level else { return std::mem::take(self).layout.is_some() };
        // A client is ahead of its server, and may be through a door already.
        let rooms =
            ears.flat_map(|ear| rooms_about(&site.layout, ear, NEARBY_M, |it| site.passes(it)));
        let reaches: SmallVec<_> = rooms.map(|room| Arc::clone(gaps.reach(site, room))).collect();
        let old = std::mem::replace(&mut self.reaches, reaches);
        self.layout = Some(Arc::clone(&site.layout));
        !old.iter().map(Arc::as_ptr).eq(self.reaches.iter().map(Arc::as_ptr))
    }

    /// False only if the walls are soundproof and every way through portals is over `range_m`.
    #[inline]
    pub fn reaches(&self, sound: &Whereabouts, range_m: f64) -> bool {
        let Some(layout) = self.layout.as_ref().filter(|_| sound.count > 0) else { return true };
        let hears = |reach: &Arc<Reach>, room: RoomId| {
            f64::from(reach.gap_m(room)) <= range_m || loudest(layout.walls(room, reach.room)) > 0.0
        };
        self.reaches.iter().any(|reach| sound.rooms().iter().any(|&room| hears(reach, room)))
    }

    /// The room of the first listener, or one beside it.
    pub fn room(&self) -> Option<(&Layout, RoomId)> {
        Some((self.layout.as_deref()?, self.reaches.first()?.room))
    }
}

fn islands(site: &Site) -> Arc<[RoomId]> {
    let layout = &site.layout;
    let mut islands: Vec<Option<RoomId>> = layout.rooms().map(|_| None).collect();
    for (first, _) in layout.rooms() {
        let mut open = vec![first];
        while let Some(room) = open.pop() {
            if let island @ None = &mut islands[usize::from(room.0)] {
                *island = Some(first);
                let portals = layout.room(room).portals.iter().filter(|&&it| site.passes(it));
                open.extend(portals.map(|&it| layout.portals[it].beyond(room)));
            }
        }
    }
    islands.into_iter().flatten().collect()
}

/// Dijkstra's search from every portal of a room at once, edge to edge.
fn search(site: &Site, room: RoomId, horizon_m: f32) -> Reach {
    let layout = &site.layout;
    let mut reach = Reach {
        room,
        gaps_m: [(room, 0.0)].into_iter().collect(),
        beyond_m: f32::INFINITY,
        islands: None,
    };
    let exits = |room: RoomId| {
        let portals = layout.room(room).portals.iter().filter(|&&it| site.passes(it));
        portals.map(move |&it| (it, layout.portals[it].beyond(room)))
    };
    // The bits of positive numbers sort as the numbers do.
    let mut open: BinaryHeap<_> = exits(room).map(|passage| Reverse((0_u32, passage))).collect();
    let (mut seen, mut steps) = (FxHashSet::default(), 0);
    while let Some(Reverse((gap, (portal, into)))) = open.pop() {
        let gap_m = f32::from_bits(gap);
        if steps > MAX_STEPS || gap_m > horizon_m {
            reach.beyond_m = gap_m;
            break;
        } else if into == room || !seen.insert((portal, into)) {
            continue;
        }
        reach.gaps_m.entry(into).or_insert(gap_m);
        let from = &layout.portals[portal].aperture;
        for passage in exits(into).filter(|passage| passage.0 != portal && !seen.contains(passage))
        {
            let to = &layout.portals[passage.0].aperture;
            let least_m =
                (from.centre.distance(to.centre) - from.radius_m() - to.radius_m()).max(0.0);
            open.push(Reverse(((gap_m + least_m as f32).to_bits(), passage)));
        }
        steps += layout.room(into).portals.len();
    }
    reach
}
