//! The best chains of portals between two rooms. What lies beyond a portal does not depend on
//! where anybody stands, so each search is kept until a portal opens or shuts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{RoomId, Site};

/// One search stops after this many portals, which are the nearest and the most open.
const MAX_REACHED: usize = 256;
/// In a room with more portals than this, such as the outdoors of a city, each leads on only to
/// its nearest.
const MAX_ONWARD: usize = 32;
/// How many of one room's portals are searched from, for one sound.
const MAX_ROOTS: usize = 8;
/// How many chains are then worked out exactly.
pub(super) const MAX_CHAINS: usize = 3;
/// What a decibel of loss counts as. The default falloff loses about one in each metre.
const METRES_PER_DB: f32 = 1.0;
/// A portal's loss is rounded to this for searching, so that a swinging door keeps most searches.
const STEP_DB: f32 = 3.0;
/// With more searches than this kept, all are forgotten.
const MAX_KEPT: usize = 4096;

/// Portals in order.
pub(super) type Chain = SmallVec<[usize; 4]>;

/// A portal, and the room that it has just been passed into.
type Passage = (usize, RoomId);

#[derive(Clone, Copy)]
struct Reached {
    passage: Passage,
    /// The place in its tree of the one before.
    from: usize,
    /// From the root's middle to this portal's, with the loss at both and at all between.
    cost_m: f32,
}

/// Everything beyond one portal.
struct Tree {
    reached: Vec<Reached>,
    /// Places in `reached`, in order of room and then of cost.
    by_room: Vec<(RoomId, u16)>,
}

/// Finds chains of portals in one [`Site`].
#[derive(Default)]
pub struct Router {
    trees: FxHashMap<Passage, Tree>,
    onward: FxHashMap<Passage, Vec<(usize, f32)>>,
    /// Rises whenever another chain may have become the best.
    pub(super) revision: u64,
}

impl Router {
    /// Opens or shuts a portal of the site that it searches.
    pub fn set_open(&mut self, site: &mut Site, portal: usize, open: Option<f32>) {
        let before_m = toll_m(site, portal);
        site.set_open(portal, open);
        if toll_m(site, portal) != before_m {
            self.trees.clear();
            self.revision += 1;
        }
    }

    /// The likeliest chains from a point in one room to a point in another, the best first.
    pub(super) fn chains(
        &mut self,
        site: &Site,
        mut ends: [(RoomId, DVec3); 2],
        within_m: f64,
    ) -> SmallVec<[Chain; MAX_CHAINS]> {
        let layout = &*site.layout;
        // Searches from the listener's room serve every sound, if it has few enough to try them all.
        let [at_sound, at_ear] = ends.map(|(room, _)| layout.room(room).portals.len());
        let is_reversed = at_ear <= at_sound.max(MAX_ROOTS);
        ends.rotate_left(usize::from(is_reversed));
        let [(home, from), (goal, to)] = ends;
        let least_m = |portal: usize| {
            let portal = &layout.portals[portal];
            portal.distance_m(from) + portal.distance_m(to)
        };
        let roots = layout.room(home).portals.iter().map(|&portal| (least_m(portal), portal));
        let mut roots: SmallVec<[(f64, usize); MAX_ROOTS]> =
            roots.filter(|&(least_m, portal)| least_m < within_m && site.passes(portal)).collect();
        let promise = |&(least_m, portal): &(f64, usize)| least_m as f32 + toll_m(site, portal);
        roots.sort_by(|a, b| promise(a).total_cmp(&promise(b)));
        roots.truncate(MAX_ROOTS);

        if self.trees.len() > MAX_KEPT {
            self.trees.clear();
        }
        // The best so far, in order.
        let mut found: SmallVec<[(f32, Passage, usize); MAX_CHAINS + 1]> = SmallVec::new();
        for (_, portal) in roots {
            let root = (portal, layout.portals[portal].beyond(home));
            let tree = self.trees.entry(root).or_insert_with(|| grow(site, &mut self.onward, root));
            let to_root_m = layout.portals[portal].distance_m(from) as f32;
            let first = tree.by_room.partition_point(|&(room, _)| room < goal);
            for &(_, place) in tree.by_room[first..].iter().take_while(|&&(room, _)| room == goal) {
                let Reached { passage: (last, _), cost_m, .. } = tree.reached[usize::from(place)];
                if found.get(MAX_CHAINS - 1).is_some_and(|worst| worst.0 <= to_root_m + cost_m) {
                    break;
                }
                let cost_m = to_root_m + cost_m + layout.portals[last].distance_m(to) as f32;
                found.insert(
                    found.partition_point(|it| it.0 <= cost_m),
                    (cost_m, root, place.into()),
                );
                found.truncate(MAX_CHAINS);
            }
        }
        let chains = found.into_iter().map(|(_, root, place)| {
            let mut chain: Chain =
                back_from(&self.trees[&root].reached, place).map(|(portal, _)| portal).collect();
            if !is_reversed {
                chain.reverse();
            }
            chain
        });
        chains.collect()
    }
}

/// The passages from a place in a tree back to its root.
fn back_from(reached: &[Reached], place: usize) -> impl Iterator<Item = Passage> {
    let back =
        std::iter::successors(Some(place), |&place| (place > 0).then(|| reached[place].from));
    back.map(|place| reached[place].passage)
}

/// The distance that is as bad as passing a portal. It is infinite if nothing passes.
fn toll_m(site: &Site, portal: usize) -> f32 {
    (site.loss_db(portal) / STEP_DB).round() * STEP_DB * METRES_PER_DB
}

/// Dijkstra's search, which never returns to the room that its root leads out of.
fn grow(site: &Site, onward: &mut FxHashMap<Passage, Vec<(usize, f32)>>, root: Passage) -> Tree {
    let portals = &site.layout.portals;
    let home = portals[root.0].beyond(root.1);
    let mut reached = Vec::with_capacity(MAX_REACHED.min(2 * portals.len()));
    // The least cost yet found for each portal, each way.
    let mut least_m = vec![[f32::INFINITY; 2]; portals.len()];
    let way = |(portal, room): Passage| usize::from(portals[portal].rooms[0] == room);
    least_m[root.0][way(root)] = toll_m(site, root.0).abs();
    // The bits of positive numbers sort as the numbers do.
    let mut open = BinaryHeap::from([Reverse((toll_m(site, root.0).abs().to_bits(), root, 0))]);
    while let Some(Reverse((cost, passage, from))) =
        open.pop().filter(|_| reached.len() < MAX_REACHED)
    {
        let cost_m = f32::from_bits(cost);
        if cost_m > least_m[passage.0][way(passage)] {
            continue;
        }
        for &(next, length_m) in
            onward.entry(passage).or_insert_with(|| nearest(site, passage)).iter()
        {
            let beyond = (next, portals[next].beyond(passage.1));
            let least_m = &mut least_m[next][way(beyond)];
            if beyond.1 == home || cost_m + length_m >= *least_m {
                continue;
            }
            let cost_m = cost_m + length_m + toll_m(site, next).abs();
            if cost_m < *least_m {
                *least_m = cost_m;
                open.push(Reverse((cost_m.to_bits(), beyond, reached.len())));
            }
        }
        reached.push(Reached { passage, from, cost_m });
    }
    // Leaving a room to come in by another door is never the way to it.
    let is_first_visit = |&(room, place): &(RoomId, u16)| {
        back_from(&reached, place.into()).skip(1).all(|it| it.1 != room)
    };
    let mut by_room: Vec<_> =
        reached.iter().map(|it| it.passage.1).zip(0..).filter(is_first_visit).collect();
    by_room.sort_unstable();
    Tree { reached, by_room }
}

/// The portals that lead on from one, and how far off each is.
fn nearest(site: &Site, (portal, room): Passage) -> Vec<(usize, f32)> {
    let portals = &site.layout.portals;
    let (left, centre) = (portals[portal].beyond(room), portals[portal].aperture.centre);
    let others =
        site.layout.room(room).portals.iter().filter(|&&it| portals[it].beyond(room) != left);
    let mut others: Vec<(usize, f32)> =
        others.map(|&it| (it, portals[it].aperture.centre.distance(centre) as f32)).collect();
    if others.len() > MAX_ONWARD {
        others.select_nth_unstable_by(MAX_ONWARD, |a, b| a.1.total_cmp(&b.1));
        others.truncate(MAX_ONWARD);
        others.shrink_to_fit();
    }
    others
}
