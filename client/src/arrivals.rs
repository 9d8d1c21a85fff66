//! What the server's records do.

use std::sync::Arc;

use cuecast_shared::bank::Cue;
use cuecast_shared::ledger::{Claim, Key, PAIRING_SLACK_S, SAME_POINT_M, Seed, Subject, Verdict};
use cuecast_shared::playhead::{Controls, Progress};
use cuecast_shared::stage::Stage;
use cuecast_shared::trace::{Decision, Reason, Side};
use cuecast_shared::wire::down::{self, Fix, Record};
use cuecast_shared::wire::{EVENT_LIFE_S, Receipt};
use cuecast_shared::{Context, CueId, EmitterId, PlayId, Shape};
use rustc_hash::FxHashSet;

use crate::Client;
use crate::place::Place;
use crate::scenery::News;
use crate::sound::{STOP_FADE_S, Sent, Sound, Source};
use crate::sounds::{CONFIRMATION_SLACK_S, MAX_SOUNDS, is_in_unison, tolerance_m};
use cuecast_shared::wire::down::Name;

/// A lasting sound that is no later than this still plays from its start, attack and all.
const LASTING_LATENESS_S: f64 = 0.15;
/// After a stall only what is all but on time plays, or the backlog would come as one burst.
const STALLED_LATENESS_S: f64 = 0.05;

/// The most of the server's sounds at once: twice what an honest one sends.
const MAX_SENT: usize = 8192;
/// Music that was predicted further out of step than this starts again in step.
const UNISON_ERROR_S: f64 = 0.02;

/// The records that one update acts on.
#[derive(Default)]
pub struct Backlog {
    /// Whether the update comes after a long gap.
    pub follows_stall: bool,
    /// How late its latest sound was. Other late ones wait as long, and so keep their spacing.
    pub late_s: f64,
    /// The requests that the server has refused.
    pub denied: FxHashSet<u64>,
    /// The shape that the last record gave to the next.
    pub shape: Option<Shape>,
}

impl Client {
    /// Acts on one record.
    pub(crate) fn handle_record(
        &mut self,
        context: &mut Context,
        receipt: &Receipt,
        record: Record,
        backlog: &mut Backlog,
    ) {
        let Receipt { sequence, stamp_s, .. } = *receipt;
        let restamp = |fix: Fix| Fix { at_s: stamp_s + fix.at_s, ..fix };
        let has_room = self.sounds.notes.len() < MAX_SOUNDS;
        match record {
            Record::Sound(mut record) => {
                record.playhead.at_s += stamp_s;
                record.fix = record.fix.map(restamp);
                record.fade = record.fade.map(|fade| fade.shifted(stamp_s));
                match self.sounds.sent(record.id) {
                    Some(sound) => revise(sound, sequence, &record),
                    None => self.admit(context, sequence, &record, backlog),
                }
                backlog.shape = None;
            }
            Record::Readings { id, at_s, readings } => match self.sounds.sent(id) {
                Some(sound) => sound.gauges.get_or_insert_default().hear(stamp_s + at_s, readings),
                None if has_room => {
                    let noted = &mut self.sounds.note(id).readings;
                    let later = noted.take().filter(|old| old.0 > stamp_s + at_s);
                    *noted = later.or_else(|| Some(Box::new((stamp_s + at_s, readings))));
                }
                None => {}
            },
            Record::Signal { signal, at_s, value } => {
                let at_s = stamp_s + at_s + self.clock.offset_s;
                self.world_signals.hear(context, sequence, signal, (at_s, value));
            }
            Record::Shape(shape) => backlog.shape = Some(shape),
            Record::Scenery { epoch, world, what } => self
                .portals
                .handle(News { sequence, stamp_s, epoch, world, what }, &mut self.cueings),
            Record::Move(id, fix) => match self.sounds.sent(id) {
                Some(sound) => {
                    sound.place.iter_mut().for_each(|place| place.handle_fix(restamp(fix)))
                }
                None if has_room => {
                    let noted = &mut self.sounds.note(id).fix;
                    *noted =
                        noted.filter(|old| old.at_s > stamp_s + fix.at_s).or(Some(restamp(fix)));
                }
                None => {}
            },
            Record::Stop { id, at_s, is_withdrawn } => match self.sounds.sent(id) {
                Some(sound) => {
                    (sound.stop_at_s, sound.is_withdrawn) = (stamp_s + at_s, is_withdrawn)
                }
                None if has_room => {
                    let note = self.sounds.note(id);
                    (note.stop_at_s, note.is_withdrawn) = (Some(stamp_s + at_s), is_withdrawn);
                }
                None => {}
            },
            Record::Denied(number) => backlog.denied.extend([number]),
            Record::Name { number, name } => self.glossary.define_emitter(number, name),
            Record::Rule { number, name, rules } => {
                self.glossary.define_cue(number, &name, rules, &context.bank)
            }
            Record::TimeScale(scale) if self.time_scale_sequence < Some(sequence) => {
                self.time_scale_sequence = Some(sequence);
                self.set_time_scale(context.now_s, scale);
            }
            Record::TimeScale(_) => {}
            Record::Ears(ears) => self.ears.handle(sequence, stamp_s, ears),
        }
    }

    fn has_room(&self) -> bool {
        self.sounds.by_id.len() < MAX_SENT
            && self.sounds.notes.len() < MAX_SOUNDS
            && self.sounds.table.len() < MAX_SOUNDS
    }

    /// Deals with a sound that is not in the table.
    fn admit(
        &mut self,
        context: &mut Context,
        sequence: i64,
        record: &down::Sound,
        backlog: &mut Backlog,
    ) {
        let has_ended = self.sounds.notes.get(&record.id).is_some_and(|note| {
            note.ended.is_some_and(|seeks| {
                record.playhead.seeks.wrapping_sub(seeks) as i8 <= 0 || note.stop_at_s.is_some()
            })
        });
        if has_ended {
            return;
        }
        let known = self
            .glossary
            .cue_id(record.cue)
            .and_then(|id| Some((id, self.glossary.cue(id, &context.bank)?)));
        let Some((cue_id, cue)) = known.filter(|_| self.has_room()) else {
            return context
                .trace
                .count(if known.is_some() { Reason::Limit } else { Reason::UnknownCue }, 1);
        };
        let play = context.trace.next_play();
        let mut sound =
            self.build(&mut context.stage, (play, cue_id, Arc::clone(cue)), sequence, record);
        sound.place.iter_mut().for_each(|place| place.shape = backlog.shape.take());
        let ticket = self.ticket(Side::Server, record.id);
        context.record(play, &sound.cue.name, Decision::Received { ticket });

        let note = self.sounds.notes.remove(&record.id).unwrap_or_default();
        sound.stop_at_s = note.stop_at_s.unwrap_or(f64::INFINITY);
        sound.is_withdrawn = note.is_withdrawn;
        sound.place.iter_mut().zip(note.fix).for_each(|(place, fix)| place.handle_fix(fix));
        if let Some((at_s, readings)) = note.readings.map(|noted| *noted) {
            sound.gauges.get_or_insert_default().hear(at_s, readings);
        }

        let paired = self.pair(context, &sound, record);
        if let Err(reason) = self.set_out(&mut sound, context.now_s) {
            sound.trace(context, reason);
            return self.sounds.note(record.id).ended = Some(record.playhead.seeks);
        }
        if let Some(into) = paired {
            context.record(play, &sound.cue.name, Decision::Merged { by: Side::Client, into });
        }
        let was_called = paired.is_some() || record.requested && sound.cue.sync.is_none();
        // A prediction that has been stopped finishes its fade by itself.
        let is_called = |it: &Sound| matches!(it.source, Source::Called(_)) && !it.is_leaving();
        let predicted = paired.filter(|play| self.sounds.table.get(play).is_some_and(is_called));
        let predicted = predicted.and_then(|play| self.sounds.table.remove(&play));
        sound.play = paired.filter(|into| !self.sounds.table.contains_key(into)).unwrap_or(play);
        let stands = match predicted {
            Some(predicted) if predicted.was_heard => {
                self.succeed(context.now_s, &mut sound, predicted);
                true
            }
            // The prediction is over. A short sound has been heard; a lasting one is state, and
            // comes back unless a predicted stop holds it.
            None if was_called && !record.lasting => false,
            _ => self.schedule(context, &mut sound, record.lasting, (backlog, was_called)),
        };
        if stands {
            // One that is joined part-way did its stopping long ago.
            if !was_called && sound.position_s(context.now_s, &self.clock) < EVENT_LIFE_S {
                self.sounds.oust(context.now_s, &sound, None);
            }
            self.sounds.by_id.insert(record.id, sound.play);
            self.sounds.table.insert(sound.play, sound);
        } else {
            self.sounds.note(record.id).ended = Some(record.playhead.seeks);
        }
    }

    fn build(
        &self,
        stage: &mut Stage,
        (play, cue_id, cue): (PlayId, CueId, Arc<Cue>),
        sequence: i64,
        record: &down::Sound,
    ) -> Sound {
        let name = record.emitter.and_then(|number| self.glossary.emitter(number));
        let point = record.fix.map(|fix| fix.position);
        let loose = Subject::Loose { point, owner: record.view.as_owner.then_some(self.me) };
        let controls = controls_of(record);
        let sent = Sent {
            id: record.id,
            sequence,
            replayed: record.replayed,
            coming: None,
            hushed_until_s: f64::NEG_INFINITY,
            hush_fade: None,
            owner: record.owner,
        };
        let subject = name.map_or(loose, |name| Subject::Emitter(first_id(stage, name)));
        let progress = Progress { controls, playhead: record.playhead, fade: record.fade };
        let delay_s = if is_in_unison(&cue) { self.unison_delay_s } else { self.clock.delay_s };
        let heard = (record.seed, subject, record.view);
        let sound = Sound::new((play, cue_id, cue), heard, Source::Sent(sent), progress, delay_s);
        Sound { place: record.fix.map(|fix| Place::remote(fix, name.map(|name| name.id))), ..sound }
    }

    /// The call made here that is the same sound, if there is one.
    fn pair(&mut self, context: &Context, sound: &Sound, record: &down::Sound) -> Option<PlayId> {
        if record.replayed {
            return None;
        }
        let Sound { play, cue_id: cue, subject, seed, .. } = *sound;
        let (now_s, rtt_s) = (context.now_s, self.connection.rtt_s());
        let (window_s, tolerance_m) = (rtt_s + PAIRING_SLACK_S, tolerance_m(&sound.cue));
        let at_s = record.playhead.start_s() + self.clock.offset_s + rtt_s / 2.0;
        let key = matches!(seed, Seed::Keyed(_)).then_some(Key::Folded(seed));
        let claim = Claim { play, cue, is_stop: false, subject, key, side: Side::Server, at_s };
        // Pauses and seeks may have hidden when it began, while it was out of earshot. Its twin
        // here has been through the same, so it is known by how far it has got. Any loop will do.
        let position_s = record.playhead.position_s(now_s - self.clock.offset_s);
        let is_in_step = |twin: &Sound| {
            twin.cue.looped || (twin.position_s(now_s, &self.clock) - position_s).abs() <= window_s
        };
        let is_in_step = record.lasting.then_some(is_in_step);
        let verdict = self.sounds.claim(now_s, claim, (window_s, tolerance_m), is_in_step);
        let ledger = &mut self.sounds.ledger;
        if record.view.as_owner && now_s - at_s < window_s {
            ledger.recount(cue, subject, seed, now_s - window_s);
            let emitter = subject.emitter().and_then(|id| Some(context.stage.find(id)?.0));
            if let Some(count) = sound.gauges.as_ref().and_then(|it| it.told_count(&sound.cue)) {
                ledger.retally((cue, subject, emitter), count, now_s - window_s);
            }
        }
        if let Verdict::Pair(into) = verdict {
            return Some(into);
        }
        // Its call came before it, so if that has been forgotten it must not swallow a later one.
        if record.requested {
            ledger.close(cue, subject, play);
        }
        None
    }

    /// Lets the server's sound carry on from a prediction that is already sounding.
    fn succeed(&mut self, now_s: f64, sound: &mut Sound, mut predicted: Sound) {
        let playhead = sound.progress.playhead;
        let ahead_s = predicted.position_s(now_s, &self.clock) + predicted.waited_s
            - sound.position_s(now_s, &self.clock);
        let in_unison = is_in_unison(&sound.cue);
        let plausible_s = self.connection.rtt_s() + self.clock.delay_s + CONFIRMATION_SLACK_S;
        if ahead_s.abs()
            > if in_unison { UNISON_ERROR_S } else { plausible_s * f64::from(playhead.speed) }
        {
            // It is the same sound in the wrong place, so the server's takes over from its own.
            sound.was_heard = true;
            return predicted.cut(now_s, STOP_FADE_S, &mut self.cueings);
        }
        if !in_unison && playhead.speed > 0.0 {
            sound.delay_s -= ahead_s / f64::from(playhead.speed);
        }
        if let Some((place, predicted)) = sound.place.as_mut().zip(predicted.place.as_ref()) {
            place.succeed(predicted);
        }
        // An owner who guessed another take keeps it.
        (sound.seed, sound.subject) = (predicted.seed, predicted.subject);
        (sound.voice, sound.was_heard) = (predicted.voice, true);
        (sound.turn, sound.waited_s) = (predicted.turn, predicted.waited_s);
        if let Some(mut gauges) = predicted.gauges {
            gauges.told = sound.gauges.take().and_then(|sent| sent.told);
            sound.gauges = Some(gauges);
        }
    }

    /// Settles when a sound that nothing here has played begins. False if it is too late.
    fn schedule(
        &self,
        context: &mut Context,
        sound: &mut Sound,
        lasting: bool,
        (backlog, was_called): (&mut Backlog, bool),
    ) -> bool {
        let start_s = sound.progress.playhead.start_s();
        let late_s = context.now_s - sound.lag_s(&self.clock) - start_s;
        let tolerated_s = match (backlog.follows_stall, lasting) {
            _ if is_in_unison(&sound.cue) && lasting => 0.0,
            (true, _) => STALLED_LATENESS_S,
            (false, true) => LASTING_LATENESS_S,
            (false, false) => EVENT_LIFE_S,
        };
        if 0.0 < late_s && late_s <= tolerated_s {
            backlog.late_s = backlog.late_s.max(late_s);
            sound.delay_s += backlog.late_s.min(tolerated_s);
        } else if late_s > tolerated_s && !lasting {
            sound.trace(context, Reason::Stale);
            return false;
        }
        let hushes = self.sounds.hushes.iter().filter(|hush| {
            (hush.cue == sound.cue_id && hush.subject.matches(sound.subject, SAME_POINT_M))
                && (was_called || start_s + self.clock.offset_s <= hush.covers_s)
        });
        if let Source::Sent(sent) = &mut sound.source {
            sent.hushed_until_s = hushes.map(|hush| hush.until_s).fold(f64::NEG_INFINITY, f64::max);
        }
        true
    }
}

/// Its pitch and pauses are in its playhead.
fn controls_of(record: &down::Sound) -> Controls {
    let down::Sound { volume, threat, lowpass_hz, .. } = *record;
    Controls { volume, threat, lowpass_hz, ..Controls::default() }
}

/// Takes a newer state for a sound that is in the table.
fn revise(sound: &mut Sound, sequence: i64, record: &down::Sound) {
    let Source::Sent(sent) = &mut sound.source else { return };
    if sequence <= sent.sequence {
        return;
    }
    sent.sequence = sequence;
    sound.progress.controls = controls_of(record);
    (sound.progress.fade, sent.owner) = (record.fade, record.owner);
    // With changes in every datagram one is always coming, so the one before it cannot wait.
    if let Some(coming) = sent.coming.take_if(|coming| coming.at_s + 1e-6 < record.playhead.at_s) {
        sound.progress.playhead = coming;
    }
    sent.coming = Some(record.playhead);
    sound.place.iter_mut().zip(record.fix).for_each(|(place, fix)| place.handle_fix(fix));
}

/// The id by which this machine's calls know an emitter, once any provisional form is adopted.
fn first_id(stage: &mut Stage, name: Name) -> EmitterId {
    if let Some(provisional) = name.adopts {
        if stage.find(name.id).is_some() && stage.find(provisional).is_some() {
            return provisional;
        }
        stage.adopt(provisional, name.id);
    }
    name.adopts.filter(|_| stage.find(name.id).is_none()).unwrap_or_else(|| stage.first_id(name.id))
}
