//! Whether one client hears one sound, and what it must be told about it.

use cuecast_shared::hearing::{Hearer, View, nearest_m};
use cuecast_shared::motion::Motion;
use cuecast_shared::playhead::importance;
use cuecast_shared::trace::{Decision, Reason, Side, Ticket, Trace};
use cuecast_shared::wire::down::{self, Fix, Record};
use cuecast_shared::wire::{self, EVENT_LIFE_S, Session};
use cuecast_shared::{PlayerId, Pose};

use super::glossary::Name;
use super::outbox::{Item, Outbox, Topic, URGENT_COPIES, Urgency};
use crate::sounds::{Sound, Sounds};
use crate::survey::{entry_m, exit_m};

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
pub struct Watch {
    pub slot: u32,
    pub nearest_m2: f32,
    pub farthest_m2: f32,
}

/// What the client has been told about a sound.
#[derive(Clone, Copy)]
pub struct Told {
    id: u64,
    view: View,
    fix: Option<Fix>,
}

impl Told {
    /// Notes a fix that is being sent. Each is stamped later than the last, since the client
    /// orders them by time, and a relayed sound's first may lie a little in the future.
    fn stamp(&mut self, mut fix: Fix) -> Fix {
        fix.at_s = self.fix.map_or(fix.at_s, |last| fix.at_s.max(last.at_s + wire::seconds(1)));
        *self.fix.insert(fix)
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

impl Audit<'_> {
    /// Sends a sound that the client lacks, if it hears it and `has_room`. Gives what to keep
    /// track of, unless the sound is already over.
    pub fn offer(&mut self, slot: u32, next_id: &mut u64, has_room: bool) -> Option<(Watch, Told)> {
        let sound = &self.sounds.slots[slot as usize];
        let obstacle = if !has_room || self.outbox.is_full() {
            Some(Reason::OverBudget)
        } else {
            (!self.wants_events && !sound.lasting).then_some(Reason::NotConnected)
        };
        let hearing = self
            .judge(sound, entry_m(&sound.cue))
            .and_then(|hearing| obstacle.map_or(Ok(hearing), Err));
        if let (Err(reason), true) = (hearing, sound.news.fresh) {
            self.withhold(sound, reason);
        }
        let hearing = hearing.ok()?;
        let mut told = Told { id: *next_id, view: hearing.view, fix: None };
        *next_id += 1;
        let (item, urgency) = self.describe(sound, hearing, &mut told);
        self.outbox.add(Topic::Sound(told.id), item, urgency);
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
        Some((watch(slot, sound, hearing, 0.0), told))
    }

    /// Traces why a new sound was not even considered for this client.
    pub fn explain(&mut self, slot: u32) {
        let sound = &self.sounds.slots[slot as usize];
        let verdict = self.judge(sound, entry_m(&sound.cue));
        self.withhold(sound, verdict.err().unwrap_or(Reason::OutOfRange));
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
    pub fn revisit(&mut self, old: &mut Watch, told: &mut Told) -> bool {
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
        let (Some(fix), Some(last), Some(distance_m)) =
            (fix_for(sound, hearing.view), told.fix, hearing.distance_m)
        else {
            return 0.0;
        };
        let error_m = fix.position.distance(last.position);
        let has_turned = !fix.motion.sounds_like(last.motion);
        if error_m < LEAST_ERROR_M && !has_turned
            || sound.remaining_s(self.now_s) < TOO_LATE_TO_MOVE_S
        {
            return 0.0;
        }
        let importance = weigh(sound, hearing);
        let due_within_m =
            error_m / if sound.lasting && importance > QUIET { KEEN_ERROR } else { LOOSE_ERROR };
        if distance_m >= due_within_m && fix.jumps == last.jumps && !has_turned {
            return due_within_m;
        }
        let record = Record::Move(told.id, told.stamp(Fix { at_s: self.now_s, ..fix }));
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
            .filter(|_| hearing.distance_m.is_some() || sound.origin.emitter.is_none())
            .map(|fix| told.stamp(fix));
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
    let fix = Fix {
        at_s: sound.placed_at_s,
        position: sound.origin.position?,
        jumps: sound.jumps % 4,
        motion: sound.motion,
    };
    Some(match sound.cue.concealed.filter(|_| !view.as_owner).map(f64::from) {
        Some(grid_m) => Fix {
            position: (fix.position / grid_m).round() * grid_m,
            motion: Motion::default(),
            ..fix
        },
        None => fix,
    })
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
