//! The links, and the order in which they take their turns at a tick.

use std::ops::{Deref, DerefMut};

use cuecast_shared::{Context, PlayerId};
use rustc_hash::FxHashMap;

use crate::cache::{prefetch, prefetch_pages};
use crate::link::{Link, Tick};

/// The world is walked in strips this wide: about the distance across a usual range.
const STRIP_M: f64 = 128.0;
/// The links are pruned in this many groups, one at a time.
const PRUNING_GROUPS: usize = 4;

/// Every link.
#[derive(Default)]
pub struct Roster {
    links: Vec<Link>,
    places: FxHashMap<PlayerId, usize>,
    /// Places, with neighbours in the world next to each other. Neighbours hear the same sounds,
    /// so each link's turn finds most of them still in the cache.
    order: Vec<usize>,
    next_group: usize,
}

impl Roster {
    pub fn of(&self, player: PlayerId) -> Option<&Link> {
        self.places.get(&player).map(|&place| &self.links[place])
    }

    pub fn of_mut(&mut self, player: PlayerId) -> Option<&mut Link> {
        self.places.get(&player).map(|&place| &mut self.links[place])
    }

    /// Adds the link of a player who has none.
    pub fn add(&mut self, link: Link) {
        self.places.insert(link.player, self.links.len());
        self.order.push(self.links.len());
        self.links.push(link);
    }

    pub fn remove(&mut self, player: PlayerId) -> Option<Link> {
        let place = self.places.remove(&player)?;
        let link = self.links.swap_remove(place);
        self.places.extend(self.links.get(place).map(|moved| (moved.player, place)));
        self.order.retain(|&place| place < self.links.len());
        Some(link)
    }

    /// Prunes the next group of links, and brings together the turns of links whose listeners have
    /// come together.
    pub fn prune(&mut self, now_s: f64) {
        let group = self.links.iter_mut().skip(self.next_group).step_by(PRUNING_GROUPS);
        group.for_each(|link| link.prune(now_s));
        self.next_group = (self.next_group + 1) % PRUNING_GROUPS;
        self.order.sort_by_cached_key(|&place| {
            let listener = self.links[place].listener();
            ((listener.x / STRIP_M) as i32, listener.z as i32)
        });
    }

    /// Gives each link its turn.
    ///
    /// A thousand links do not fit the cache, and waiting for memory would take most of a tick. So
    /// turns overlap as on an assembly line: each step of a turn asks for what the next will read,
    /// and other links' steps fill the wait.
    pub fn tick(&mut self, context: &mut Context, tick: &mut Tick<'_>) {
        for front in 0..self.order.len() + Link::STEPS.len() {
            let link = |turn: usize| self.order.get(turn).map(|&place| &self.links[place]);
            link(front).into_iter().for_each(prefetch);
            link(front + 1).map(std::slice::from_ref).into_iter().for_each(prefetch_pages);
            for (step, turn) in Link::STEPS.iter().zip((0..front).rev()) {
                if let Some(&place) = self.order.get(turn) {
                    step(&mut self.links[place], turn, context, tick);
                }
            }
        }
    }
}

impl Deref for Roster {
    type Target = [Link];

    fn deref(&self) -> &[Link] {
        &self.links
    }
}

impl DerefMut for Roster {
    fn deref_mut(&mut self) -> &mut [Link] {
        &mut self.links
    }
}
