//! The table of sounds, and what is remembered in order to recognise one that comes again.

use std::collections::BTreeMap;

use cuecast_shared::bank::{Cue, Kind, Trigger};
use cuecast_shared::ledger::{Claim, Lasting, Ledger, SAME_POINT_M, Subject, Verdict};
use cuecast_shared::signal::Readings;
use cuecast_shared::trace::{Reason, Side};
use cuecast_shared::wire::REORDER_HORIZON_S;
use cuecast_shared::wire::down::Fix;
use cuecast_shared::{Context, CueId, PlayId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sound::{Called, Scene, Sound, Source};

/// The most sounds at once, heard or not. Past this, a new one is dropped.
pub const MAX_SOUNDS: usize = 65_536;
/// A prediction, or a predicted stop, is undone after a round trip plus this.
pub const CONFIRMATION_SLACK_S: f64 = 0.5;
/// An id is remembered until no copy of its start can still arrive.
const NOTE_LIFE_S: f64 = 2.0 * REORDER_HORIZON_S + 1.0;
const PRUNE_INTERVAL_S: f64 = 0.5;

/// What is known about one of the server's ids that has no sound in the table.
#[derive(Default)]
pub struct Note {
    /// On the server's clock.
    written_at_s: f64,
    /// Set once it is over: the count of seeks that it ended with, since another would revive it.
    pub ended: Option<u8>,
    /// A stop or a move that overtook its start.
    pub stop_at_s: Option<f64>,
    pub is_withdrawn: bool,
    pub fix: Option<Fix>,
    /// Readings that came ahead of it, and their time.
    pub readings: Option<Box<(f64, Readings)>>,
}

/// A stop that the owner has predicted.
pub struct Hush {
    pub cue: CueId,
    pub subject: Subject,
    /// Starts from before then, on our clock, are the ones that it was meant for.
    pub covers_s: f64,
    pub until_s: f64,
}

/// Every sound that this client knows of.
#[derive(Default)]
pub struct Sounds {
    pub table: BTreeMap<PlayId, Sound>,
    pub by_id: FxHashMap<u64, PlayId>,
    pub notes: FxHashMap<u64, Note>,
    pub hushes: Vec<Hush>,
    pub ledger: Ledger,
    /// The newest stamp from the server, by which notes age.
    pub server_s: f64,
    pruned_at_s: f64,
}

impl Sounds {
    /// The note on an id, kept from now.
    pub fn note(&mut self, id: u64) -> &mut Note {
        let note = self.notes.entry(id).or_default();
        note.written_at_s = self.server_s;
        note
    }

    pub fn sent(&mut self, id: u64) -> Option<&mut Sound> {
        self.table.get_mut(self.by_id.get(&id)?)
    }

    /// The sounds of a cue that a stop or a change is about.
    pub fn about(&mut self, cue: CueId, subject: Subject) -> impl Iterator<Item = &mut Sound> {
        self.table.values_mut().filter(move |sound| {
            sound.cue_id == cue && sound.subject.matches(subject, SAME_POINT_M)
        })
    }

    /// Puts a call or an arrival to the ledger. If it is of a sound that lasts, `is_in_step` says
    /// which of its cue's sounds it could be part-way through.
    pub fn claim(
        &mut self,
        now_s: f64,
        claim: Claim,
        margins: (f64, f64),
        is_in_step: Option<impl Fn(&Sound) -> bool>,
    ) -> Verdict {
        let in_step = is_in_step.iter().flat_map(|is_in_step| {
            self.table.values().filter(move |sound| {
                sound.cue_id == claim.cue && !sound.is_leaving() && is_in_step(sound)
            })
        });
        let lasting = in_step.filter_map(|sound| {
            let side = match &sound.source {
                Source::Sent(sent) if !sent.replayed => Side::Server,
                // A prediction waits for a copy of its own.
                Source::Called(Called { deadline: None, .. }) => Side::Client,
                _ => return None,
            };
            Some(Lasting { play: sound.play, subject: sound.claimed_subject(), side })
        });
        self.ledger.claim(now_s, claim, margins, lasting)
    }

    /// Conducts every sound, or just one, and retires those that are over.
    pub fn conduct(&mut self, context: &mut Context, scene: &mut Scene<'_>, only: Option<PlayId>) {
        let range = only.map_or(PlayId(0)..=PlayId(u64::MAX), |play| play..=play);
        let over: Vec<(PlayId, Sound)> =
            self.table.extract_if(range, |_, sound| !sound.conduct(context, scene)).collect();
        for (play, sound) in over {
            match sound.source {
                Source::Sent(sent) => {
                    self.by_id.remove(&sent.id);
                    let note = self.note(sent.id);
                    note.ended = Some(sound.progress.playhead.seeks);
                    note.stop_at_s = Some(sound.stop_at_s).filter(|at_s| at_s.is_finite());
                }
                // One that was merely unconfirmed stays open, since loss may have held up its copy.
                Source::Called(Called { deadline: Some((_, Reason::Denied)), .. }) => {
                    self.ledger.close(sound.cue_id, sound.subject, play);
                }
                Source::Called(_) => {}
            }
        }
        if std::mem::take(&mut scene.is_queueing) {
            let (now_s, clock) = (context.now_s, scene.clock);
            for play in self.call_next(context, |sound| sound.position_s(now_s, clock)) {
                self.conduct(context, scene, Some(play));
            }
        }
    }

    /// Ends the sounds of the cues that a new one `stops`, where the server will not. With
    /// `until_s`, it also predicts that the server will end its own.
    pub fn oust(&mut self, now_s: f64, new: &Sound, until_s: Option<f64>) {
        let victims = self.table.values_mut().filter(|it| new.cue.stops.contains(&it.cue_id));
        for sound in victims {
            let is_loose = sound.cue.kind != Kind::Spatial && sound.subject.emitter().is_none();
            match (&mut sound.source, until_s) {
                _ if !is_loose && !sound.subject.matches(new.subject, SAME_POINT_M) => {}
                (Source::Called(_), _) => sound.stop_at_s = f64::NEG_INFINITY,
                (Source::Sent(sent), Some(until_s)) => sent.hush(now_s, until_s, 0.0, 0.0),
                (Source::Sent(_), None) => {}
            }
        }
    }

    /// Ends the predictions whose requests the server has refused.
    pub fn deny(&mut self, now_s: f64, denied: &FxHashSet<u64>) {
        if denied.is_empty() {
            return;
        }
        for sound in self.table.values_mut() {
            if let Source::Called(Called { request: Some(number), deadline, .. }) =
                &mut sound.source
                && denied.contains(number)
            {
                *deadline = Some((now_s, Reason::Denied));
            }
        }
    }

    /// Calls are stamped with the last update, so those before a stall may really have come after it.
    pub fn allow_for_stall(&mut self, from_s: f64, to_s: f64) {
        self.ledger.stretch(from_s, to_s);
        for sound in self.table.values_mut().filter(|sound| sound.progress.playhead.at_s >= from_s)
        {
            if let Source::Called(Called { deadline: Some((at_s, _)), .. }) = &mut sound.source {
                *at_s += to_s - from_s;
            }
        }
    }

    pub fn prune(&mut self, context: &Context) {
        let now_s = context.now_s;
        self.hushes.retain(|hush| now_s < hush.until_s);
        if (now_s - self.pruned_at_s).abs() >= PRUNE_INTERVAL_S {
            self.pruned_at_s = now_s;
            self.notes.retain(|_, note| (self.server_s - note.written_at_s).abs() < NOTE_LIFE_S);
            self.ledger.prune(now_s, PRUNE_INTERVAL_S, &context.stage, |play| {
                self.table.contains_key(&play)
            });
        }
    }
}

/// Whether every client plays a cue the same time behind the server, as music must be.
pub fn is_in_unison(cue: &Cue) -> bool {
    (cue.kind == Kind::Global && cue.looped || cue.sync.is_some()) && cue.trigger != Trigger::Each
}

/// How far apart two points of a cue may be and still be one sound.
pub fn tolerance_m(cue: &Cue) -> f64 {
    SAME_POINT_M + cue.concealed.map_or(0.0, f64::from)
}
