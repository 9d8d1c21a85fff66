//! Which sounds one client hears, kept up to date as they and it move. These are the server's
//! innermost loops, so they only pick out the few sounds that an [`Audit`] must look at.

use cuecast_shared::bank::Kind;
use cuecast_shared::hash;
use cuecast_shared::hearing::nearest_m;
use cuecast_shared::stage::MAX_LISTENERS;
use cuecast_shared::trace::Reason;
use glam::DVec3;
use slab::Slab;

use super::audit::{Audit, Band, Told};
use crate::index::Entry;
use crate::odometer::Odometer;
use crate::survey::{Catalogue, Gauge, LOOKOUT_M, Spot, Survey};

/// The most sounds that one client is told of at once. More wait until there is room.
const MAX_HEARD: usize = 4096;

/// A sound that the client has, or is close to having.
#[derive(Clone, Copy)]
struct Watch {
    slot: u32,
    /// The sum of its odometer and the listener's at which it next needs a look.
    due: Odometer,
}

/// What a look at a [`Watch`] needs, kept apart because few are looked at in a tick.
#[derive(Clone, Copy)]
struct Detail {
    band: Band,
    /// The sound's odometer when the band was worked out.
    odometer: Odometer,
    /// Where in `told` it is, if the client has it.
    told: Option<u16>,
}

/// The sounds that concern one client.
#[derive(Default)]
pub struct Interest {
    watches: Vec<Watch>,
    details: Vec<Detail>,
    told: Slab<Told>,
    next_id: u64,
    /// Where the listeners were at the last tick, and how many, once there has been one.
    ears: [DVec3; MAX_LISTENERS],
    ear_count: Option<usize>,
    odometer: Odometer,
    /// When to search the settled sounds again.
    search_due: Odometer,
}

/// Working room that every link's turn shares, and so finds in the cache.
#[derive(Default)]
pub struct Scratch {
    due: Vec<u32>,
    candidates: Vec<u32>,
}

impl Interest {
    /// Queues every start, change, move and stop that the client is owed.
    pub fn update(&mut self, audit: &mut Audit<'_>, survey: &mut Survey, scratch: &mut Scratch) {
        let turn = survey.next_turn();
        let reconsider = self.follow_ears(audit) | audit.reconsider;
        scratch.candidates.clear();
        self.review(audit, survey, scratch, turn, reconsider);
        search(audit, &survey.recent, &mut survey.gauges, turn, &mut scratch.candidates);
        if reconsider || audit.test_every_pair || self.odometer.has_reached(self.search_due) {
            search(audit, &survey.settled, &mut survey.gauges, turn, &mut scratch.candidates);
            // Players who run side by side should not all search at the same tick.
            let share = 0.5 + 0.5 * hash::unit(hash::mix(audit.player.0));
            self.search_due = self.odometer + Odometer::allowed(LOOKOUT_M * share);
        }
        let spatial_explained = self.offer(audit, survey, &mut scratch.candidates);

        if audit.trace.enabled {
            let unseen =
                survey.fresh.iter().filter(|&&slot| survey.gauges[slot as usize].seen_by != turn);
            unseen.for_each(|&slot| audit.explain(slot));
        } else {
            let reason =
                if audit.live.ears().is_empty() { Reason::NoListener } else { Reason::OutOfRange };
            audit.trace.count(reason, survey.fresh_spatial - spatial_explained);
        }
    }

    /// Winds the odometer on by the farthest that any listener has gone. True if one came or went.
    fn follow_ears(&mut self, audit: &Audit<'_>) -> bool {
        let mut farthest_m: f64 = 0.0;
        for (ear, pose) in self.ears.iter_mut().zip(audit.live.ears()) {
            let position = pose.position().into();
            farthest_m = farthest_m.max(std::mem::replace(ear, position).distance(position));
        }
        self.odometer = self.odometer + Odometer::travelled(farthest_m);
        let count = audit.live.ears().len();
        self.ear_count.replace(count) != Some(count)
    }

    /// Goes through the sounds that are being watched.
    fn review(
        &mut self,
        audit: &mut Audit<'_>,
        survey: &mut Survey,
        scratch: &mut Scratch,
        turn: u32,
        reconsider: bool,
    ) {
        let odometer = if reconsider { self.odometer + Odometer::ALARM } else { self.odometer };
        if scratch.due.len() < self.watches.len() {
            scratch.due.resize(self.watches.len(), 0);
        }
        // No branch here, since which few are due cannot be predicted.
        let (due, gauges, mut count) = (&mut scratch.due[..], &mut survey.gauges[..], 0);
        for (index, watch) in (0..).zip(&self.watches) {
            let gauge = &mut gauges[watch.slot as usize];
            gauge.seen_by = turn;
            due[count] = index;
            count += usize::from((gauge.reading + odometer).has_reached(watch.due));
        }
        // From the end, so that a removal moves none that is still to come.
        for index in due[..count].iter().rev().map(|&index| index as usize) {
            if !self.look(audit, survey, index, reconsider) {
                if let Some(told) = self.details.swap_remove(index).told {
                    self.told.remove(told.into());
                }
                scratch.candidates.push(self.watches.swap_remove(index).slot);
            }
        }
    }

    /// Sets a watch's next deadline, unless the sound must be considered afresh.
    fn look(
        &mut self,
        audit: &mut Audit<'_>,
        survey: &Survey,
        index: usize,
        reconsider: bool,
    ) -> bool {
        let (watch, detail) = (&mut self.watches[index], &mut self.details[index]);
        let Spot { position, odometer } = survey.spots[watch.slot as usize];
        let distance_m = nearest_m(audit.live.ears(), position);
        let is_unchanged =
            !reconsider && survey.gauges[watch.slot as usize].reading == detail.odometer;
        if !is_unchanged || detail.band.leeway_m(distance_m) <= 0.0 {
            let Some(band) =
                detail.told.and_then(|told| audit.revisit(watch.slot, &mut self.told[told.into()]))
            else {
                return false;
            };
            (detail.band, detail.odometer) = (band, odometer);
        }
        watch.due = self.odometer + odometer + Odometer::allowed(detail.band.leeway_m(distance_m));
        true
    }

    /// Offers each candidate, and gives how many were fresh and spatial.
    fn offer(&mut self, audit: &mut Audit<'_>, survey: &Survey, candidates: &mut Vec<u32>) -> u64 {
        let sounds = &audit.sounds.slots;
        // The settled catalogue may name a slot that has since been emptied or reused.
        candidates.retain(|&slot| {
            sounds
                .get(slot as usize)
                .is_some_and(|sound| sound.news.fresh || sound.lasting && !sound.news.over)
        });
        // In the order that they were played, since calls without keys pair up by order.
        candidates.sort_unstable_by_key(|&slot| sounds[slot as usize].play);
        let mut fresh_spatial = 0;
        for &slot in &*candidates {
            let sound = &sounds[slot as usize];
            fresh_spatial += u64::from(
                sound.news.fresh && sound.replay_for.is_none() && sound.cue.kind == Kind::Spatial,
            );
            let Some((band, told)) =
                audit.offer(slot, &mut self.next_id, self.told.len() < MAX_HEARD)
            else {
                continue;
            };
            let Spot { position, odometer } = survey.spots[slot as usize];
            let leeway = Odometer::allowed(band.leeway_m(nearest_m(audit.live.ears(), position)));
            let told = told.map(|told| self.told.insert(told) as u16);
            self.watches.push(Watch { slot, due: self.odometer + odometer + leeway });
            self.details.push(Detail { band, odometer, told });
        }
        fresh_spatial
    }
}

/// Lists the sounds of a catalogue that are in reach and not being watched.
fn search(
    audit: &Audit<'_>,
    catalogue: &Catalogue,
    gauges: &mut [Gauge],
    turn: u32,
    candidates: &mut Vec<u32>,
) {
    let mut consider = |slot: u32| {
        if std::mem::replace(&mut gauges[slot as usize].seen_by, turn) != turn {
            candidates.push(slot);
        }
    };
    let owners = [Some(audit.player), audit.live.followed()].into_iter().flatten();
    let personal = owners.filter_map(|owner| catalogue.personal.get(&owner)).flatten();
    personal.chain(&catalogue.global).for_each(|&slot| consider(slot));
    for ear in audit.live.ears().iter().map(|ear| DVec3::from(ear.position())) {
        let mut scan = |entries: &[Entry]| {
            let in_reach = entries
                .iter()
                .filter(|entry| ear.distance_squared(entry.position) as f32 <= entry.reach_m2);
            in_reach.for_each(|entry| consider(entry.slot));
        };
        if audit.test_every_pair {
            scan(catalogue.placed.all())
        } else {
            catalogue.placed.near(ear, scan)
        }
    }
}
