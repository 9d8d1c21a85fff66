//! Which sounds one client hears, kept up to date as they and it move.

use cuecast_shared::bank::Kind;
use cuecast_shared::hearing::{Hearer, View, nearest_m};
use cuecast_shared::playhead::importance;
use cuecast_shared::trace::{Decision, Reason, Side, Ticket, Trace};
use cuecast_shared::wire::down::{self, Fix, Record};
use cuecast_shared::wire::{EVENT_LIFE_S, Session};
use cuecast_shared::{PlayerId, Pose};
use glam::DVec3;

use super::glossary::Name;
use super::outbox::{Item, Outbox, Topic, URGENT_COPIES, Urgency};
use crate::index::Entry;
use crate::sounds::{Sound, Sounds};
use crate::survey::{Survey, entry_m, exit_m};

/// The most sounds that one client is told of at once. More wait until there is room.
const MAX_HEARD: usize = 4096;
/// A move is sent once the client's idea of a position is off by this share of the distance:
/// under 2 degrees for a lasting sound, and about 6 for a short or a quiet one.
const KEEN_ERROR: f64 = 0.03;
const LOOSE_ERROR: f64 = 0.1;
/// No smaller error is worth a move, however near the listener is.
const LEAST_ERROR_M: f64 = 0.02;
/// Below this importance (-30 dB at the default priority), a sound counts as quiet.
const QUIET: f32 = 0.03;
/// A move this near the end of a sound would arrive too late to matter.
const TOO_LATE_TO_MOVE_S: f64 = 0.2;

/// While a sound has no news and the listener stays between these distances, nothing need be done.
#[derive(Clone, Copy)]
struct Watch {
    slot: u32,
    nearest_m2: f32,
    farthest_m2: f32,
}

/// What the client has been told about a sound.
#[derive(Clone, Copy)]
struct Told {
    id: u64,
    view: View,
    position: DVec3,
    jumps: u8,
}

/// How a player hears a sound that they do hear.
#[derive(Clone, Copy)]
struct Hearing {
    view: View,
    /// `None` if it is flat for them.
    distance_m: Option<f64>,
}

/// One client at one tick.
pub struct Audit<'a> {
    pub now_s: f64,
    pub player: PlayerId,
    pub session: Session,
    /// Differs from link to link within a tick, and is never 0.
    pub token: u32,
    pub live: Hearer<'a>,
    /// The subject of their replay, and where that player's ears were.
    pub replay: Option<(Hearer<'a>, &'a [Pose])>,
    /// Whether audiences may have changed since the last tick.
    pub reconsider: bool,
    /// False while the client is not answering, and events would only pile up.
    pub wants_events: bool,
    pub test_every_pair: bool,
    pub sounds: &'a Sounds,
    pub outbox: &'a mut Outbox,
    pub trace: &'a mut Trace,
}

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
            self.offer(audit, slot, sound);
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
            let sound = &audit.sounds.slots[slot as usize];
            let verdict = audit.judge(sound, entry_m(&sound.cue));
            audit.withhold(sound, verdict.err().unwrap_or(Reason::OutOfRange));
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

    fn offer(&mut self, audit: &mut Audit<'_>, slot: u32, sound: &Sound) {
        let obstacle = if self.watches.len() >= MAX_HEARD || audit.outbox.is_full() {
            Some(Reason::OverBudget)
        } else {
            (!audit.wants_events && !sound.lasting).then_some(Reason::NotConnected)
        };
        let hearing = audit.judge(sound, entry_m(&sound.cue));
        let hearing = match hearing.and_then(|hearing| obstacle.map_or(Ok(hearing), Err)) {
            Ok(hearing) => hearing,
            Err(reason) if sound.news.fresh => return audit.withhold(sound, reason),
            Err(_) => return,
        };
        let mut told =
            Told { id: self.next_id, view: hearing.view, position: DVec3::ZERO, jumps: 0 };
        self.next_id += 1;
        let (item, urgency) = audit.describe(sound, hearing, &mut told);
        audit.outbox.add(Topic::Sound(told.id), item, urgency);
        let ticket = Ticket {
            player: audit.player,
            session: audit.session.number(),
            from: Side::Server,
            number: told.id,
        };
        audit.trace.record(audit.now_s, sound.play, &sound.cue.name, Decision::Sent { ticket });
        if sound.news.over {
            return audit.conclude(sound, told.id);
        }
        self.watches.push(watch(slot, sound, hearing, 0.0));
        self.told.push(told);
    }
}

impl Audit<'_> {
    /// Whether this player hears a sound, given how far away they may be.
    fn judge(&self, sound: &Sound, within_m: f64) -> Result<Hearing, Reason> {
        let (view, ears) = match (sound.replay_for, self.replay) {
            (None, _) => (self.live.view(&sound.cue, &sound.origin)?, self.live.ears()),
            (Some(viewer), Some((subject, ears))) if viewer == self.player => {
                (subject.borrowed_view(&sound.cue, &sound.origin)?, ears)
            }
            (Some(_), _) => return Err(Reason::NotInAudience),
        };
        let Some(position) =
            sound.origin.position.filter(|_| sound.cue.is_placed_for(view.as_owner))
        else {
            return Ok(Hearing { view, distance_m: None });
        };
        match nearest_m(ears, position).ok_or(Reason::NoListener)? {
            distance_m if distance_m <= within_m => {
                Ok(Hearing { view, distance_m: Some(distance_m) })
            }
            _ => Err(Reason::OutOfRange),
        }
    }

    fn withhold(&mut self, sound: &Sound, reason: Reason) {
        let distance_m =
            sound.origin.position.and_then(|position| nearest_m(self.live.ears(), position));
        let decision = Decision::Withheld {
            player: self.player,
            reason,
            distance_m: distance_m.map(|metres| metres as f32),
        };
        self.trace.record(self.now_s, sound.play, &sound.cue.name, decision);
    }

    /// Passes on a known sound's news. False if the client no longer hears it, or hears it in
    /// another way and must be sent it afresh.
    fn revisit(&mut self, old: &mut Watch, told: &mut Told) -> bool {
        let sound = &self.sounds.slots[old.slot as usize];
        if sound.news.over {
            self.conclude(sound, told.id);
            return false;
        }
        let sounds_alike = |view: View| {
            view.muffle == told.view.muffle
                && sound.cue.is_placed_for(view.as_owner)
                    == sound.cue.is_placed_for(told.view.as_owner)
        };
        let hearing =
            self.judge(sound, exit_m(&sound.cue)).ok().filter(|hearing| sounds_alike(hearing.view));
        let Some(hearing) = hearing else {
            // An event that has begun is left to finish, with nothing more said about it.
            if sound.lasting {
                self.stop(told.id, self.now_s, Urgency::steady(f32::MAX));
            }
            return !sound.lasting;
        };
        if sound.news.changed {
            let (item, urgency) = self.describe(sound, hearing, told);
            self.outbox.replace(Topic::Sound(told.id), item, urgency);
        }
        *old = watch(old.slot, sound, hearing, self.track(sound, hearing, told));
        true
    }

    /// Sends a move if one is due. Gives the distance within which one would be.
    fn track(&mut self, sound: &Sound, hearing: Hearing, told: &mut Told) -> f64 {
        let (Some(fix), Some(distance_m)) = (fix_for(sound, hearing.view), hearing.distance_m)
        else {
            return 0.0;
        };
        let error_m = fix.position.distance(told.position);
        if error_m < LEAST_ERROR_M || sound.remaining_s(self.now_s) < TOO_LATE_TO_MOVE_S {
            return 0.0;
        }
        let importance = weigh(sound, hearing);
        let due_within_m =
            error_m / if sound.lasting && importance > QUIET { KEEN_ERROR } else { LOOSE_ERROR };
        if distance_m >= due_within_m && fix.jumps == told.jumps {
            return due_within_m;
        }
        (told.position, told.jumps) = (fix.position, fix.jumps);
        let record = Record::Move(told.id, Fix { at_s: self.now_s, ..fix });
        self.outbox.replace(
            Topic::Move(told.id),
            Item::Plain(record),
            Urgency::steady(importance / 2.0),
        );
        0.0
    }

    /// The record that gives the client a sound's whole state.
    fn describe(&self, sound: &Sound, hearing: Hearing, told: &mut Told) -> (Item, Urgency) {
        let Sound { play, seed, lasting, progress, .. } = *sound;
        let view = hearing.view;
        // A first-person sound needs its point only so that the owner can match it to a prediction.
        let fix = fix_for(sound, view)
            .filter(|_| hearing.distance_m.is_some() || sound.origin.emitter.is_none());
        if let Some(fix) = fix {
            (told.position, told.jumps) = (fix.position, fix.jumps);
        }
        let is_mine = sound.origin.owner == Some(self.player);
        let emitter =
            (sound.origin.emitter.filter(|_| sound.cue.concealed.is_none() || view.as_owner)).map(
                |emitter| Name {
                    id: emitter.id,
                    adopts: Some(emitter.first_id).filter(|&first| is_mine && first != emitter.id),
                },
            );
        let record = Record::Sound(down::Sound {
            id: told.id,
            cue: 0,
            seed,
            playhead: progress.playhead,
            volume: progress.controls.volume,
            threat: progress.controls.threat,
            emitter: None,
            fix,
            view,
            lasting,
            replayed: sound.replay_for.is_some(),
        });
        let is_news = sound.news.fresh || sound.news.changed;
        let urgency = Urgency {
            importance: weigh(sound, hearing),
            copies: if is_news { URGENT_COPIES } else { 1 },
            expires_at_s: if lasting {
                f64::INFINITY
            } else {
                progress.playhead.at_s.min(self.now_s) + EVENT_LIFE_S
            },
        };
        (Item::Sound { record, play, cue: sound.cue_id, emitter }, urgency)
    }

    /// Deals with a sound that has been stopped or has run out.
    fn conclude(&mut self, sound: &Sound, id: u64) {
        match sound.stopped_at_s {
            Some(at_s) => self.stop(id, at_s, Urgency::VITAL),
            None => self.outbox.expire(id, self.now_s + EVENT_LIFE_S),
        }
    }

    fn stop(&mut self, id: u64, at_s: f64, urgency: Urgency) {
        // Its start keeps trying for a while, so that a tap shorter than a tick is still heard.
        self.outbox.expire(id, self.now_s + EVENT_LIFE_S);
        self.outbox.add(Topic::Other, Item::Plain(Record::Stop { id, at_s }), urgency);
    }
}

fn weigh(sound: &Sound, hearing: Hearing) -> f32 {
    let muffling = hearing.view.muffle.map_or(1.0, |muffle| muffle.volume.gain());
    muffling
        * importance(
            &sound.cue,
            &sound.progress.controls,
            hearing.distance_m.map(|metres| metres as f32),
        )
}

/// A sound's position, as exactly as this view may know it.
fn fix_for(sound: &Sound, view: View) -> Option<Fix> {
    let mut position = sound.origin.position?;
    if let Some(grid_m) = sound.cue.concealed.filter(|_| !view.as_owner).map(f64::from) {
        position = (position / grid_m).round() * grid_m;
    }
    Some(Fix { at_s: sound.placed_at_s, position, jumps: sound.jumps % 4 })
}

fn watch(slot: u32, sound: &Sound, hearing: Hearing, nearest_m: f64) -> Watch {
    let (nearest_m, farthest_m) = match hearing.distance_m {
        None => (0.0, f64::INFINITY),
        // The quick test knows only the live ears, so a replayed sound must always fail it.
        Some(_) if sound.replay_for.is_some() => (0.0, f64::NAN),
        Some(_) if sound.lasting => (nearest_m, exit_m(&sound.cue)),
        Some(_) => (nearest_m, f64::INFINITY),
    };
    Watch {
        slot,
        nearest_m2: (nearest_m * nearest_m) as f32,
        farthest_m2: (farthest_m * farthest_m) as f32,
    }
}
