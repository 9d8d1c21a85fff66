//! Which sounds one client hears, kept up to date as they and it move. These are the server's
//! innermost loops, so they only pick out the few sounds that an [`Audit`] must look at.

use cuecast_shared::bank::Kind;
use cuecast_shared::hearing::nearest_m;
use cuecast_shared::trace::Reason;
use glam::DVec3;

use super::audit::{Audit, Told, Watch};
use crate::index::Entry;
use crate::survey::Survey;

/// The most sounds that one client is told of at once. More wait until there is room.
const MAX_HEARD: usize = 4096;

/// The sounds that one client has been sent, and that have not ended.
#[derive(Default)]
pub struct Interest {
    /// Apart from `told`, because every one is read at every tick.
    watches: Vec<Watch>,
    told: Vec<Told>,
    next_id: u64,
    candidates: Vec<u32>,
}

impl Interest {
    /// Queues every start, change, move and stop that the client is owed.
    pub fn update(&mut self, audit: &mut Audit<'_>, survey: &mut Survey) {
        self.review(audit, survey);
        self.gather(audit, survey);
        let mut spatial_explained = 0;
        for index in 0..self.candidates.len() {
            let slot = self.candidates[index];
            let sound = &audit.sounds.slots[slot as usize];
            if let Some((watch, told)) =
                audit.offer(slot, &mut self.next_id, self.watches.len() < MAX_HEARD)
            {
                self.watches.push(watch);
                self.told.push(told);
            }
            spatial_explained += u64::from(
                sound.news.fresh && sound.replay_for.is_none() && sound.cue.kind == Kind::Spatial,
            );
        }
        if !audit.trace.enabled {
            let reason =
                if audit.live.ears().is_empty() { Reason::NoListener } else { Reason::OutOfRange };
            audit.trace.count(reason, survey.fresh_spatial - spatial_explained);
            return;
        }
        let token = audit.token;
        for &slot in
            survey.fresh.iter().filter(|&&slot| survey.spots[slot as usize].seen_by != token)
        {
            audit.explain(slot);
        }
    }

    /// Goes through the sounds that the client already has.
    fn review(&mut self, audit: &mut Audit<'_>, survey: &mut Survey) {
        let ears = audit.live.ears();
        let only_ear =
            ears.first().filter(|_| ears.len() == 1).map(|ear| DVec3::from(ear.position()));
        let mut index = 0;
        while let Some(&watch) = self.watches.get(index) {
            let spot = &mut survey.spots[watch.slot as usize];
            let distance_m2 = match only_ear {
                Some(ear) => ear.distance_squared(spot.position) as f32,
                None => nearest_m(ears, spot.position)
                    .map_or(f32::INFINITY, |metres| (metres * metres) as f32),
            };
            let is_calm = !(spot.has_news | audit.reconsider)
                & (watch.nearest_m2 <= distance_m2)
                & (distance_m2 <= watch.farthest_m2);
            if is_calm || audit.revisit(&mut self.watches[index], &mut self.told[index]) {
                spot.seen_by = audit.token;
                index += 1;
            } else {
                self.watches.swap_remove(index);
                self.told.swap_remove(index);
            }
        }
    }

    /// Lists the sounds that the client lacks and might hear.
    fn gather(&mut self, audit: &Audit<'_>, survey: &mut Survey) {
        let Survey { spots, placed, global, personal, .. } = survey;
        self.candidates.clear();
        let mut consider = |slot: u32, in_reach: bool| {
            let seen_by = &mut spots[slot as usize].seen_by;
            // Nearly everything in reach is known already, so one test of both is well predicted.
            if in_reach & (*seen_by != audit.token) {
                *seen_by = audit.token;
                self.candidates.push(slot);
            }
        };
        let owners = [Some(audit.player), audit.live.followed()].into_iter().flatten();
        for &slot in owners.filter_map(|owner| personal.get(&owner)).flatten().chain(&*global) {
            consider(slot, true);
        }
        for ear in audit.live.ears().iter().map(|ear| DVec3::from(ear.position())) {
            let mut scan = |entries: &[Entry]| {
                for entry in entries {
                    consider(
                        entry.slot,
                        ear.distance_squared(entry.position) as f32 <= entry.reach_m2,
                    );
                }
            };
            if audit.test_every_pair { scan(placed.all()) } else { placed.near(ear, scan) }
        }
        // In the order that they were played, since calls without keys pair up by order.
        self.candidates.sort_unstable_by_key(|&slot| audit.sounds.slots[slot as usize].play);
    }
}
