//! Whether one client hears one sound, and what it must be told about it.

use std::sync::Arc;

use cuecast_acoustics::rooms::{Earshot, Site};
use cuecast_shared::hearing::{Hearer, View, nearest_m};
use cuecast_shared::level::Route;
use cuecast_shared::playhead::importance;
use cuecast_shared::trace::{Decision, Reason, Side, Ticket, Trace};
use cuecast_shared::wire::down::Fix;
use cuecast_shared::wire::{EVENT_LIFE_S, Session};
use cuecast_shared::{PlayId, PlayerId, Pose};

use super::outbox::{Item, Outbox, URGENT_COPIES, Urgency};
use super::telling::{Telling, Tellings, fix_for};
use crate::cache::prefetch_shared;
use crate::sounds::{Sound, Sounds};
use crate::survey::{KEEN_ERROR, LOOKOUT_M, LOOSE_ERROR, entry_m, exit_m};

/// A change to a sound matters this much less than its start, so that a stream of them cannot crowd
/// out new sounds.
const CHANGE_WEIGHT: f32 = 0.1;
/// No smaller error is worth a move, however near the listener is.
const LEAST_ERROR_M: f64 = 0.02;
/// Below this importance (-30 dB at the default priority), a sound counts as quiet.
const QUIET: f32 = 0.03;

/// While a sound stays as it is and the listener stays between these distances from it, the client
/// is owed nothing.
#[derive(Clone, Copy)]
pub struct Band {
    nearest_m: f32,
    farthest_m: f32,
}

impl Band {
    /// For a sound that only news can affect.
    const ANYWHERE: Self = Self { nearest_m: f32::NEG_INFINITY, farthest_m: f32::INFINITY };
    /// For a sound that needs a look at every tick.
    const NOWHERE: Self = Self { nearest_m: f32::INFINITY, farthest_m: f32::NEG_INFINITY };

    fn between(nearest_m: f64, farthest_m: f64) -> Self {
        Self { nearest_m: nearest_m as f32, farthest_m: farthest_m as f32 }
    }

    /// Whether it is for listeners who keep some way off.
    pub fn is_distant(self) -> bool {
        self.nearest_m > 0.0
    }

    /// How far inside the band a listener is.
    pub fn leeway_m(self, distance_m: Option<f64>) -> f64 {
        let distance_m = distance_m.unwrap_or(f64::MAX);
        (distance_m - f64::from(self.nearest_m)).min(f64::from(self.farthest_m) - distance_m)
    }
}

/// What the client has been told about a sound.
pub struct Told {
    id: u64,
    latest: Arc<Telling>,
}

impl Told {
    pub fn prefetch(&self) {
        prefetch_shared(&self.latest);
    }

    /// Notes a newer telling that is being sent.
    fn update(&mut self, telling: Telling) -> Arc<Telling> {
        self.latest = Arc::new(telling.after(&self.latest));
        Arc::clone(&self.latest)
    }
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
    pub live: Hearer<'a>,
    /// What the level's walls let through to them.
    pub earshot: Option<&'a Earshot>,
    /// That level, while the trace wants to name its walls.
    pub site: Option<&'a Site>,
    /// The subject of their replay, and where that player's ears were.
    pub replay: Option<(Hearer<'a>, &'a [Pose])>,
    /// The earliest play that it may be sent as an event. `None` while it is not answering, and
    /// events would only pile up.
    pub first_event: Option<PlayId>,
    pub sounds: &'a Sounds,
    pub tellings: &'a mut Tellings,
    pub outbox: &'a mut Outbox,
    pub trace: &'a mut Trace,
}

impl Audit<'_> {
    /// Sends a sound that the client lacks, if it hears it and `has_room`. Gives what to watch for
    /// and what it was told, unless the sound is of no further concern.
    pub fn offer(
        &mut self,
        slot: u32,
        next_id: &mut u64,
        has_room: bool,
    ) -> Option<(Band, Option<Told>)> {
        let sound = &self.sounds.slots[slot];
        let obstacle = if !has_room || self.outbox.is_full() {
            Some(Reason::OverBudget)
        } else {
            let is_wanted =
                sound.lasting || self.first_event.is_some_and(|first| sound.play >= first);
            (!is_wanted).then_some(Reason::NotConnected)
        };
        let hearing = self
            .judge(sound, entry_m(&sound.cue))
            .and_then(|hearing| obstacle.map_or(Ok(hearing), Err));
        let hearing = match hearing {
            Ok(hearing) => hearing,
            Err(reason) => {
                if sound.news.fresh {
                    self.withhold(sound, reason);
                }
                return Some((self.lookout(sound, reason)?, None));
            }
        };
        let telling = self.tellings.get(slot, sound, self.player, hearing.view);
        let told = Told { id: *next_id, latest: Arc::clone(&telling) };
        *next_id += 1;
        self.outbox.add(Item::sound(told.id, telling), self.urgency(sound, hearing));
        let ticket = Ticket {
            player: self.player,
            session: self.session.number(),
            from: Side::Server,
            number: told.id,
        };
        self.trace.record(self.now_s, sound.play, &sound.cue.name, Decision::Sent { ticket });
        if sound.news.over {
            self.conclude(sound, told.id);
            return None;
        }
        Some((band(sound, hearing, 0.0), Some(told)))
    }

    /// How to watch a sound that was not sent, in case it soon should be.
    fn lookout(&self, sound: &Sound, reason: Reason) -> Option<Band> {
        if !sound.lasting || sound.news.over {
            return None;
        }
        if reason == Reason::OverBudget || sound.replay_for.is_some() {
            return Some(Band::NOWHERE);
        }
        let Some(position) = sound.origin.position else { return Some(Band::ANYWHERE) };
        let entry_m = entry_m(&sound.cue) + sound.radius_m();
        let nearest = if reason == Reason::OutOfRange { entry_m } else { f64::NEG_INFINITY };
        let is_close = nearest_m(self.live.ears(), position)? <= entry_m + LOOKOUT_M;
        // A band is measured from a point, and says nothing of the way to a shape's nearest part.
        if sound.shape.is_some() && reason == Reason::OutOfRange {
            return is_close.then_some(Band::NOWHERE);
        }
        // The far side has some slack, so that a listener who lingers there is not looked at often.
        is_close.then(|| Band::between(nearest, entry_m + 1.5 * LOOKOUT_M))
    }

    /// Traces why a new sound was not even considered for this client.
    pub fn explain(&mut self, slot: u32) {
        let sound = &self.sounds.slots[slot];
        let verdict = self.judge(sound, entry_m(&sound.cue));
        self.withhold(sound, verdict.err().unwrap_or(Reason::OutOfRange));
    }

    /// Whether this player is still in a sound's audience in the way that they were told, or if
    /// they were not told of it, still outside.
    #[inline]
    pub fn audience_stands(&self, slot: u32, told: Option<&Told>) -> bool {
        let sound = &self.sounds.slots[slot];
        self.live.view(&sound.cue, &sound.origin).ok() == told.map(|told| told.latest.record.view)
    }

    /// Whether this player hears a sound, given how far away they may be.
    fn judge(&self, sound: &Sound, within_m: f64) -> Result<Hearing, Reason> {
        let (view, ears) = match (sound.replay_for, self.replay) {
            (None, _) => (self.live.view(&sound.cue, &sound.origin)?, self.live.ears()),
            (Some(viewer), Some((subject, ears))) if viewer == self.player => {
                (subject.borrowed_view(&sound.cue, &sound.origin)?, ears)
            }
            (Some(_), _) => return Err(Reason::NotInAudience),
        };
        if sound.origin.position.is_none() || !sound.cue.is_placed_for(view.as_owner) {
            return Ok(Hearing { view, distance_m: None });
        }
        let distance_m = sound.distance_m(ears).ok_or(Reason::NoListener)?;
        // A replay is heard from other rooms, and another world's sound from none.
        let earshot = self.earshot.filter(|_| sound.replay_for.is_none() && view.muffle.is_none());
        if distance_m > within_m {
            Err(Reason::OutOfRange)
        } else if earshot.is_some_and(|earshot| !earshot.reaches(&sound.whereabouts, within_m)) {
            Err(Reason::Sealed)
        } else {
            Ok(Hearing { view, distance_m: Some(distance_m) })
        }
    }

    fn withhold(&mut self, sound: &Sound, reason: Reason) {
        let distance_m = sound.distance_m(self.live.ears());
        let decision = Decision::Withheld {
            player: self.player,
            reason,
            distance_m: distance_m.map(|metres| metres as f32),
        };
        self.trace.record(self.now_s, sound.play, &sound.cue.name, decision);
        if let Some(route) = (reason == Reason::Sealed).then(|| self.barrier(sound)).flatten() {
            let routed = Decision::Routed { player: Some(self.player), route: Box::new(route) };
            self.trace.record(self.now_s, sound.play, &sound.cue.name, routed);
        }
    }

    /// What keeps a sound from this player.
    fn barrier(&self, sound: &Sound) -> Option<Route> {
        let (site, ends) =
            (self.site?, [sound.origin.position?, self.live.ears().first()?.position().into()]);
        let mut route = Route::default();
        route.past.extend(site.barrier(ends.map(|end| site.layout.locate(end))));
        (route.points, route.bands_db) = (ends.map(Into::into).into(), [-120.0; 3]);
        Some(route)
    }

    /// Passes on a known sound's news. `None` if the client no longer hears it, or hears it in
    /// another way and must be sent it afresh.
    pub fn revisit(&mut self, slot: u32, told: &mut Told) -> Option<Band> {
        let sound = &self.sounds.slots[slot];
        if sound.news.over {
            self.conclude(sound, told.id);
            return None;
        }
        let told_view = told.latest.record.view;
        let sounds_alike = |view: View| {
            view.muffle == told_view.muffle
                && sound.cue.is_placed_for(view.as_owner)
                    == sound.cue.is_placed_for(told_view.as_owner)
        };
        let hearing =
            self.judge(sound, exit_m(&sound.cue)).ok().filter(|hearing| sounds_alike(hearing.view));
        let Some(hearing) = hearing else {
            // An event that has begun is left to finish, with nothing more said about it.
            if sound.lasting {
                self.stop(told.id, None);
            }
            return (!sound.lasting).then_some(Band::ANYWHERE);
        };
        if sound.news.changed {
            let telling = told.update(Telling::new(sound, self.player, hearing.view));
            let urgency = self.urgency(sound, hearing);
            let importance = urgency.importance * CHANGE_WEIGHT;
            self.outbox.replace(Item::sound(told.id, telling), Urgency { importance, ..urgency });
        }
        if let Some(gauges) = sound.gauges.as_ref().filter(|_| sound.news.signalled) {
            // A curve's next reading is close behind, and a timed one has a beat to catch.
            let is_timed = gauges.taken.1.0.iter().any(|reading| reading.from_s > 0.0);
            let steady = Urgency::steady(weigh(sound, hearing) / 2.0);
            let urgency = Urgency { copies: if is_timed { URGENT_COPIES } else { 1 }, ..steady };
            self.outbox
                .replace(Item::Readings { id: told.id, taken: Arc::clone(&gauges.taken) }, urgency);
        }
        Some(band(sound, hearing, self.track(sound, hearing, told)))
    }

    /// Sends a move if one is due. Gives the distance within which one would be.
    fn track(&mut self, sound: &Sound, hearing: Hearing, told: &mut Told) -> f64 {
        let (Some(fix), Some(last), Some(distance_m)) =
            (fix_for(sound, hearing.view), told.latest.record.fix, hearing.distance_m)
        else {
            return 0.0;
        };
        let error_m = fix.position.distance(last.position);
        // However far off it is, a step through a door changes all that is heard of it.
        let has_turned = !fix.motion.sounds_like(last.motion)
            || error_m > 0.0 && sound.whereabouts != told.latest.whereabouts;
        if error_m < LEAST_ERROR_M && !has_turned {
            return 0.0;
        }
        let importance = weigh(sound, hearing);
        let due_within_m =
            error_m / if sound.lasting && importance > QUIET { KEEN_ERROR } else { LOOSE_ERROR };
        if distance_m >= due_within_m && fix.jumps == last.jumps && !has_turned {
            return due_within_m;
        }
        let mut moved = Telling::clone(&told.latest);
        moved.whereabouts = sound.whereabouts;
        moved.record.fix = Some(Fix { at_s: self.now_s, ..fix });
        self.outbox.replace(
            Item::Move { id: told.id, telling: told.update(moved) },
            Urgency {
                expires_at_s: self.now_s + if sound.lasting { f64::INFINITY } else { EVENT_LIFE_S },
                ..Urgency::steady(importance / 2.0)
            },
        );
        0.0
    }

    /// How hard to try with a sound's whole state.
    fn urgency(&self, sound: &Sound, hearing: Hearing) -> Urgency {
        let Sound { lasting, progress, .. } = *sound;
        let is_news = sound.news.fresh || sound.news.changed;
        let born_s =
            if sound.news.fresh { progress.playhead.at_s.min(self.now_s) } else { self.now_s };
        Urgency {
            importance: weigh(sound, hearing),
            copies: if is_news { URGENT_COPIES } else { 1 },
            expires_at_s: if lasting { f64::INFINITY } else { born_s + EVENT_LIFE_S },
        }
    }

    /// Deals with a sound that has been stopped or has run out.
    fn conclude(&mut self, sound: &Sound, id: u64) {
        match sound.stopped_at_s {
            Some(at_s) => self.stop(id, Some(at_s)),
            None if sound.lasting => self.outbox.expire(id, self.now_s + EVENT_LIFE_S),
            None => {}
        }
    }

    /// Ends a sound for this client: when it was stopped, or else now, as it plays on for others.
    fn stop(&mut self, id: u64, stopped_at_s: Option<f64>) {
        let (at_s, is_withdrawn) = (stopped_at_s.unwrap_or(self.now_s), stopped_at_s.is_none());
        let urgency = if is_withdrawn { Urgency::steady(f32::MAX) } else { Urgency::VITAL };
        // Its start keeps trying for a while, so that a tap shorter than a tick is still heard.
        self.outbox.expire(id, self.now_s + EVENT_LIFE_S);
        self.outbox.add(Item::Stop { id, at_s, is_withdrawn }, urgency);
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

fn band(sound: &Sound, hearing: Hearing, nearest_m: f64) -> Band {
    match hearing.distance_m {
        None => Band::ANYWHERE,
        // A band is measured from the live ears to a point.
        Some(_) if sound.replay_for.is_some() || sound.shape.is_some() => Band::NOWHERE,
        Some(_) if sound.lasting => Band::between(nearest_m, exit_m(&sound.cue)),
        Some(_) => Band::between(nearest_m, f64::INFINITY),
    }
}
