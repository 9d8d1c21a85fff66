//! Which sounds one client hears, kept up to date as they and it move. These are the server's
//! innermost loops, so they only pick out the few sounds that an [`Audit`] must look at.

use cuecast_shared::bank::Kind;
use cuecast_shared::hearing::Hearer;
use cuecast_shared::stage::MAX_LISTENERS;
use cuecast_shared::trace::Reason;
use cuecast_shared::{PlayerId, hash};
use glam::DVec3;

use super::audit::{Audit, Band, Told};
use super::telling::Tellings;
use crate::cache::{prefetch, prefetch_pages};
use crate::odometer::Odometer;
use crate::sounds::Sounds;
use crate::survey::{Catalogue, LOOKOUT_M, Spot, Survey};

/// The most sounds that one client is told of at once. More wait until there is room.
const MAX_HEARD: usize = 4096;

/// A sound that the client has, or is close to having.
#[derive(Clone, Copy)]
struct Watch {
    slot: u32,
    /// The sum of its odometer and the listener's at which it next needs a look.
    due: Odometer,
}

/// What a look at a [`Watch`] needs, kept apart because few are looked at in a tick. None
/// straddles two cache lines.
#[repr(align(32))]
struct Detail {
    band: Band,
    /// The sound's odometer when the band was worked out.
    odometer: Odometer,
    /// Set if the client has it.
    told: Option<Told>,
}

/// The sounds that concern one client.
#[derive(Default)]
pub struct Interest {
    watches: Vec<Watch>,
    details: Vec<Detail>,
    /// How many of them the client has.
    heard: usize,
    next_id: u64,
    /// Where the listeners were at the last tick, and how many, once there has been one.
    ears: [DVec3; MAX_LISTENERS],
    ear_count: Option<usize>,
    odometer: Odometer,
    /// When to search the settled sounds again.
    search_due: Odometer,
}

/// One client's circumstances at a tick.
pub struct Outlook<'a> {
    pub player: PlayerId,
    pub live: Hearer<'a>,
    /// Whether the game has described them, or whom they follow, anew since the last tick, or
    /// other rooms are in earshot.
    pub has_changed: bool,
    /// Whether anybody may have joined or left any audience since the last tick.
    pub audiences_changed: bool,
    pub is_traced: bool,
    pub test_every_pair: bool,
}

/// The sounds that may need attention in one link's turn.
#[derive(Default)]
pub struct Shortlist {
    /// Places among the watches, rising.
    due: Vec<u32>,
    /// The slots of sounds that are in reach and not being watched.
    candidates: Vec<u32>,
    /// While tracing, the slots of the other fresh sounds.
    passed_over: Vec<u32>,
    /// Whether every watch is to be considered afresh.
    reconsider: bool,
    audiences_changed: bool,
}

impl Interest {
    pub fn prefetch_pages(&self) {
        prefetch_pages(&self.watches);
        prefetch_pages(&self.details);
    }

    pub fn prefetch(&self) {
        prefetch(self.watches.as_slice());
    }

    /// Lists the watches that are due, and the sounds that have come within reach.
    pub fn sift(&mut self, outlook: &Outlook<'_>, survey: &mut Survey, list: &mut Shortlist) {
        list.reconsider = self.follow_ears(outlook.live) | outlook.has_changed;
        list.audiences_changed = outlook.audiences_changed;
        let odometer =
            if list.reconsider { self.odometer + Odometer::ALARM } else { self.odometer };
        list.due.resize(self.watches.len(), 0);
        // No branch here, since which few are due cannot be predicted.
        let (due, readings, mut count) = (&mut list.due[..], &survey.readings[..], 0);
        for (index, watch) in (0..).zip(&self.watches) {
            due[count] = index;
            count += usize::from((readings[watch.slot as usize] + odometer).has_reached(watch.due));
        }
        list.due.truncate(count);
        for &index in &list.due {
            prefetch(&self.details[index as usize]);
            prefetch(&survey.spots[self.watches[index as usize].slot as usize]);
        }
        // Short sounds come and go at the end.
        prefetch(&self.details[self.details.len().saturating_sub(4)..]);
        if list.audiences_changed {
            prefetch(self.details.as_slice());
        }
        self.seek(outlook, survey, list);
    }

    /// Lists the sounds that are in reach and not being watched.
    fn seek(&mut self, outlook: &Outlook<'_>, survey: &mut Survey, list: &mut Shortlist) {
        list.candidates.clear();
        search(outlook, &survey.recent, &mut list.candidates);
        if list.reconsider || outlook.test_every_pair || self.odometer.has_reached(self.search_due)
        {
            search(outlook, &survey.settled, &mut list.candidates);
            // Players who run side by side should not all search at the same tick.
            let share = 0.5 + 0.5 * hash::unit(hash::mix(outlook.player.0));
            self.search_due = self.odometer + Odometer::allowed(LOOKOUT_M * share);
        }
        let (turn, seen_by) = (survey.next_turn(), &mut survey.seen_by[..]);
        if !list.candidates.iter().all(|&slot| survey.spots[slot as usize].is_fresh) {
            self.watches.iter().for_each(|watch| seen_by[watch.slot as usize] = turn);
        }
        list.candidates
            .retain(|&slot| std::mem::replace(&mut seen_by[slot as usize], turn) != turn);
        list.passed_over.clear();
        if outlook.is_traced {
            let is_unseen = |&&slot: &&u32| seen_by[slot as usize] != turn;
            list.passed_over.extend(survey.fresh.iter().filter(is_unseen));
        }
    }

    /// Strikes off the watches that need only a new deadline.
    pub fn narrow(&mut self, survey: &Survey, list: &mut Shortlist) {
        let mut count = 0;
        for place in 0..list.due.len() {
            let index = list.due[place] as usize;
            let (slot, detail) = (self.watches[index].slot as usize, &self.details[index]);
            let has_news = list.reconsider | (survey.readings[slot] != detail.odometer);
            let is_in_band = self.wind(survey, index);
            list.due[count] = index as u32;
            count += usize::from(has_news | !is_in_band);
        }
        list.due.truncate(count);
    }

    /// Asks for what [`Self::update`] will read.
    pub fn prefetch_listed(&self, list: &Shortlist, sounds: &Sounds, tellings: &Tellings) {
        for &index in &list.due {
            let slot = self.watches[index as usize].slot;
            sounds.slots.prefetch(slot);
            match &self.details[index as usize].told {
                Some(told) => told.prefetch(),
                None => tellings.prefetch(slot),
            }
        }
        list.candidates.iter().for_each(|&slot| sounds.slots.prefetch(slot));
    }

    /// Queues every start, change, move and stop that the client is owed.
    pub fn update(&mut self, audit: &mut Audit<'_>, survey: &Survey, list: &mut Shortlist) {
        if list.audiences_changed {
            self.check_audiences(audit, &mut list.due);
        }
        // From the end, so that a removal moves none that is still to come.
        for index in list.due.iter().rev().map(|&index| index as usize) {
            let (slot, detail) = (self.watches[index].slot, &mut self.details[index]);
            if let Some(band) = detail.told.as_mut().and_then(|told| audit.revisit(slot, told)) {
                (detail.band, detail.odometer) = (band, survey.spots[slot as usize].odometer);
                self.wind(survey, index);
            } else {
                self.heard -= usize::from(self.details.swap_remove(index).told.is_some());
                list.candidates.push(self.watches.swap_remove(index).slot);
            }
        }
        let spatial_explained = self.offer(audit, survey, &mut list.candidates);
        if audit.trace.enabled {
            list.passed_over.iter().for_each(|&slot| audit.explain(slot));
        } else {
            let reason =
                if audit.live.ears().is_empty() { Reason::NoListener } else { Reason::OutOfRange };
            audit.trace.count(reason, survey.fresh_spatial - spatial_explained);
        }
    }

    /// Makes due the watches whose audience the client has joined or left. While the game has a
    /// filter, this runs at every tick.
    fn check_audiences(&self, audit: &Audit<'_>, due: &mut Vec<u32>) {
        for ((index, watch), detail) in (0..).zip(&self.watches).zip(&self.details) {
            // No change of audience brings a sound into range.
            let is_out_of_range = detail.told.is_none() && detail.band.is_distant();
            if !is_out_of_range && !audit.audience_stands(watch.slot, detail.told.as_ref()) {
                due.push(index);
            }
        }
        due.sort_unstable();
        due.dedup();
    }

    /// Winds the odometer on by the farthest that any listener has gone. True if one came or went.
    fn follow_ears(&mut self, live: Hearer<'_>) -> bool {
        let mut farthest_m: f64 = 0.0;
        for (ear, pose) in self.ears.iter_mut().zip(live.ears()) {
            let position = pose.position().into();
            farthest_m = farthest_m.max(std::mem::replace(ear, position).distance(position));
        }
        self.odometer = self.odometer + Odometer::travelled(farthest_m);
        let count = live.ears().len();
        self.ear_count.replace(count) != Some(count)
    }

    /// Sets a watch's next deadline. False if the listener is outside its band.
    #[inline(always)]
    fn wind(&mut self, survey: &Survey, index: usize) -> bool {
        let watch = &mut self.watches[index];
        let Spot { position, odometer, .. } = survey.spots[watch.slot as usize];
        let ears = &self.ears[..self.ear_count.unwrap_or_default()];
        let squares = ears.iter().map(|&ear| position.distance_squared(ear));
        let leeway_m = self.details[index].band.leeway_m(squares.reduce(f64::min).map(f64::sqrt));
        watch.due = self.odometer + odometer + Odometer::allowed(leeway_m);
        leeway_m > 0.0
    }

    /// Offers each candidate, and gives how many were fresh and spatial.
    fn offer(&mut self, audit: &mut Audit<'_>, survey: &Survey, candidates: &mut Vec<u32>) -> u64 {
        let sounds = &audit.sounds.slots;
        // The settled catalogue may name a slot that has since been emptied or reused.
        candidates.retain(|&slot| {
            sounds
                .get(slot)
                .is_some_and(|sound| sound.news.fresh || sound.lasting && !sound.news.over)
        });
        // In the order that they were played, since calls without keys pair up by order.
        candidates.sort_unstable_by_key(|&slot| sounds[slot].play);
        let mut fresh_spatial = 0;
        for &slot in &*candidates {
            let sound = &sounds[slot];
            fresh_spatial += u64::from(
                sound.news.fresh && sound.replay_for.is_none() && sound.cue.kind == Kind::Spatial,
            );
            let Some((band, told)) = audit.offer(slot, &mut self.next_id, self.heard < MAX_HEARD)
            else {
                continue;
            };
            self.heard += usize::from(told.is_some());
            self.watches.push(Watch { slot, due: self.odometer });
            self.details.push(Detail {
                band,
                odometer: survey.spots[slot as usize].odometer,
                told,
            });
            self.wind(survey, self.watches.len() - 1);
        }
        fresh_spatial
    }
}

/// Lists the sounds of a catalogue that are in reach, some perhaps twice.
fn search(outlook: &Outlook<'_>, catalogue: &Catalogue, found: &mut Vec<u32>) {
    let owners = [Some(outlook.player), outlook.live.followed()].into_iter().flatten();
    owners.filter_map(|owner| catalogue.personal.get(&owner)).for_each(|own| found.extend(own));
    found.extend(&catalogue.global);
    for ear in outlook.live.ears().iter().map(|ear| DVec3::from(ear.position())) {
        if outlook.test_every_pair {
            catalogue.placed.test_all(ear, found);
        } else {
            catalogue.placed.find(ear, found);
        }
    }
}
