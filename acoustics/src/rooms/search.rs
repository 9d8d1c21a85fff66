//! The best chains of portals between two rooms. What lies beyond a portal does not depend on
//! where anybody stands, so each search is kept until a portal opens or shuts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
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
    /// Places in `reached`, in order of room.
    by_room: Vec<usize>,
}

/// Finds chains of portals in one [`Site`].
#[derive(Default)]
pub struct Router {
    trees: FxHashMap<Passage, Tree>,
    onward: FxHashMap<Passage, Vec<(usize, f32)>>,
}

impl Router {
    /// Opens or shuts a portal of the site that it searches.
    pub fn set_open(&mut self, site: &mut Site, portal: usize, open: Option<f32>) {
        let before_m = toll_m(site, portal);
        site.set_open(portal, open);
        if toll_m(site, portal) != before_m {
            self.trees.clear();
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
        let mut found: SmallVec<[(f32, Passage, usize); 16]> = SmallVec::new();
        for (_, portal) in roots {
            let root = (portal, layout.portals[portal].beyond(home));
            let tree = self.trees.entry(root).or_insert_with(|| grow(site, &mut self.onward, root));
            let room = |place: &usize| tree.reached[*place].passage.1;
            let first = tree.by_room.partition_point(|place| room(place) < goal);
            for &place in tree.by_room[first..].iter().take_while(|place| room(place) == goal) {
                let Reached { passage: (last, _), cost_m, .. } = tree.reached[place];
                let ends_m =
                    layout.portals[portal].distance_m(from) + layout.portals[last].distance_m(to);
                found.push((cost_m + ends_m as f32, root, place));
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let chains = found.into_iter().filter_map(|(_, root, place)| {
            let reached = &self.trees[&root].reached;
            let back = std::iter::successors(Some(place), |&place| {
                (place > 0).then(|| reached[place].from)
            });
            let passages = back.map(|place| reached[place].passage);
            // Leaving the goal to come in by another door is never the way.
            let is_simple = passages.clone().skip(1).all(|(_, room)| room != goal);
            let mut chain: Chain = passages.map(|(portal, _)| portal).collect();
            if !is_reversed {
                chain.reverse();
            }
            is_simple.then_some(chain)
        });
        chains.take(MAX_CHAINS).collect()
    }
}

/// The distance that is as bad as passing a portal. It is infinite if nothing passes.
fn toll_m(site: &Site, portal: usize) -> f32 {
    let mean = site.gains(portal).iter().sum::<f32>() / 3.0;
    (-20.0 * mean.log10() / STEP_DB).round() * STEP_DB * METRES_PER_DB
}

/// Dijkstra's search, which never returns to the room that its root leads out of.
fn grow(site: &Site, onward: &mut FxHashMap<Passage, Vec<(usize, f32)>>, root: Passage) -> Tree {
    let portals = &site.layout.portals;
    let home = portals[root.0].beyond(root.1);
    let (mut reached, mut seen) = (Vec::new(), FxHashSet::default());
    // The bits of positive numbers sort as the numbers do.
    let mut open = BinaryHeap::from([Reverse((toll_m(site, root.0).abs().to_bits(), root, 0))]);
    while let Some(Reverse((cost, passage, from))) =
        open.pop().filter(|_| reached.len() < MAX_REACHED)
    {
        if !seen.insert(passage) {
            continue;
        }
        let cost_m = f32::from_bits(cost);
        for &(next, length_m) in
            onward.entry(passage).or_insert_with(|| nearest(site, passage)).iter()
        {
            let beyond = (next, portals[next].beyond(passage.1));
            if beyond.1 != home && site.passes(next) && !seen.contains(&beyond) {
                let cost_m = cost_m + length_m + toll_m(site, next);
                open.push(Reverse((cost_m.to_bits(), beyond, reached.len())));
            }
        }
        reached.push(Reached { passage, from, cost_m });
    }
    let mut by_room: Vec<usize> = (0..reached.len()).collect();
    by_room.sort_by_key(|&place| reached[place].passage.1);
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
