//! One sound that this client knows of, whether or not it can be heard at the moment.

use std::sync::Arc;

use cuecast_shared::bank::Cue;
use cuecast_shared::call::Origin;
use cuecast_shared::cueing::{Cueing, Entrance, Levels};
use cuecast_shared::hearing::{Hearer, RANGE_MARGIN, View};
use cuecast_shared::ledger::{Seed, Subject};
use cuecast_shared::playhead::{Playhead, Progress};
use cuecast_shared::trace::{Decision, Reason, Side};
use cuecast_shared::{Context, CueId, PlayId, PlayerId, ScopeId};

use crate::clock::Clock;
use crate::ears::{Apparent, Ears};
use crate::place::{Moment, Place};
use crate::voice::{Aim, Voice};

/// A stop is quick enough to feel immediate, and slow enough not to click.
pub const STOP_FADE_S: f32 = 0.04;
/// A sound that should never have played, or whose server is gone, leaves more gently.
pub const GENTLE_FADE_S: f32 = 0.15;
/// For a pause, and for handing over to a new voice.
const BRIEF_FADE_S: f32 = 0.02;
/// The live world is turned down to this (-12 dB) during a replay.
const BEHIND_REPLAY: f32 = 0.25;

/// A sound that the game played here, and that the server has not matched.
pub struct Called {
    pub origin: Origin,
    pub scope: Option<ScopeId>,
    pub tied: bool,
    /// For a prediction: when it fades unless confirmed, and the reason that it would be given.
    pub deadline: Option<(f64, Reason)>,
    /// The request that asked the server for it.
    pub request: Option<u64>,
}

/// A sound that the server sent. Its times are on the server's clock.
pub struct Sent {
    pub id: u64,
    /// The datagram that its state came from.
    pub sequence: i64,
    pub replayed: bool,
    /// A change of speed or position that is not due yet.
    pub coming: Option<Playhead>,
    /// A predicted stop silences it until then, by when the server should have agreed.
    pub hushed_until_s: f64,
}

/// Who decides about a sound.
pub enum Source {
    Called(Called),
    Sent(Sent),
}

/// What every sound is judged against at an update.
pub struct Scene<'a> {
    pub me: PlayerId,
    pub clock: &'a Clock,
    pub ears: &'a Ears,
    pub cueings: &'a mut Vec<Cueing>,
}

/// One play of a cue.
pub struct Sound {
    pub play: PlayId,
    pub cue_id: CueId,
    pub cue: Arc<Cue>,
    pub longest_s: f64,
    pub seed: Seed,
    pub subject: Subject,
    pub view: View,
    pub source: Source,
    pub progress: Progress,
    /// How far behind its own clock it plays. A prediction is ahead, so this can be negative.
    pub delay_s: f64,
    pub place: Option<Place>,
    /// When it stops, on its own clock.
    pub stop_at_s: f64,
    pub voice: Option<Voice>,
    /// Whether it has ever had a voice.
    pub was_heard: bool,
    /// Whether the trace has been told why it has none.
    pub is_explained: bool,
}

impl Sound {
    /// What to subtract from our time to get the time on its own clock that is sounding.
    pub fn lag_s(&self, clock: &Clock) -> f64 {
        self.delay_s + if matches!(self.source, Source::Sent(_)) { clock.offset_s } else { 0.0 }
    }

    /// How far it has got.
    pub fn position_s(&self, now_s: f64, clock: &Clock) -> f64 {
        self.progress.playhead.position_s(now_s - self.lag_s(clock))
    }

    /// Tells playback whatever has changed. False once the sound is over.
    pub fn conduct(&mut self, context: &mut Context, scene: &mut Scene<'_>) -> bool {
        let (now_s, lag_s) = (context.now_s, self.lag_s(scene.clock));
        match &mut self.source {
            Source::Sent(sent) => {
                let is_due = |coming: &mut Playhead| coming.at_s <= now_s - lag_s;
                self.progress.playhead =
                    sent.coming.take_if(is_due).unwrap_or(self.progress.playhead);
            }
            Source::Called(Called { deadline: Some((at_s, reason)), .. }) if *at_s <= now_s => {
                let reason = *reason;
                if self.was_heard {
                    self.trace(context, reason);
                }
                self.cut(now_s, GENTLE_FADE_S, scene.cueings);
                return false;
            }
            Source::Called(called) => {
                if !called.follow_emitter(context) {
                    self.stop_at_s = f64::NEG_INFINITY;
                }
            }
        }

        let offset_s = self.progress.playhead.position_s(now_s - lag_s);
        let stop_s = self.stop_at_s + lag_s;
        let is_stopped =
            stop_s <= now_s || self.progress.playhead.position_s(self.stop_at_s) <= 0.0;
        if is_stopped {
            self.cut(now_s, STOP_FADE_S, scene.cueings);
            return false;
        }
        let reached_s = self
            .voice
            .as_ref()
            .map_or(offset_s, |voice| voice.playhead.position_s(now_s).min(offset_s));
        if reached_s >= self.longest_s {
            scene.cueings.extend(self.voice.take().map(|_| Cueing::Done(self.play)));
            return false;
        }

        match self.aim(context, scene, Playhead { at_s: now_s, offset_s, ..self.progress.playhead })
        {
            Ok(aim) => self.sound(&aim, scene.cueings),
            Err(reason) => {
                self.cut(
                    now_s,
                    if reason.is_some() { STOP_FADE_S } else { BRIEF_FADE_S },
                    scene.cueings,
                );
                if let Some(reason) = reason.filter(|_| !self.was_heard && !self.is_explained) {
                    self.is_explained = true;
                    self.trace(context, reason);
                }
            }
        }
        // A stop that is known ahead is handed over at once, to land on its sample.
        if stop_s.is_finite() {
            self.cut(stop_s, STOP_FADE_S, scene.cueings);
        }
        !stop_s.is_finite()
    }

    /// Fades out its voice, if it has one.
    pub fn cut(&mut self, at_s: f64, fade_s: f32, cueings: &mut Vec<Cueing>) {
        cueings.extend(self.voice.take().map(|_| Cueing::Cut { play: self.play, at_s, fade_s }));
    }

    pub fn trace(&self, context: &mut Context, reason: Reason) {
        context.record(self.play, &self.cue.name, Decision::Dropped { by: Side::Client, reason });
    }

    /// How it should sound. If it should not, the reason, unless it is merely paused or hushed.
    fn aim(
        &mut self,
        context: &Context,
        scene: &Scene<'_>,
        playhead: Playhead,
    ) -> Result<Aim, Option<Reason>> {
        let (now_s, clock) = (context.now_s, scene.clock);
        let began_s = self.progress.playhead.start_s() + clock.offset_s;
        let moment = Moment {
            now_s,
            began_s,
            track_s: clock.playing_s(now_s),
            glide_s: clock.glide_s(),
            is_loop: self.cue.looped,
        };
        let teleport =
            self.place.as_mut().is_some_and(|place| place.update(&context.stage, moment));
        let replayed = match &self.source {
            Source::Sent(sent) if now_s < sent.hushed_until_s => return Err(None),
            Source::Sent(sent) => sent.replayed,
            Source::Called(called) => {
                self.view =
                    Hearer::new(&context.stage, scene.me).view(&self.cue, &called.origin)?;
                false
            }
        };
        if self.cue.sounds.is_empty() {
            return Err(Some(Reason::UnknownCue));
        }
        if playhead.speed == 0.0 {
            return Err(None);
        }
        let mut apparent = None;
        if self.cue.is_placed_for(self.view.as_owner) {
            let source = self
                .place
                .as_ref()
                .map(|place| (place.position, place.motion))
                .ok_or(Reason::NoPlace)?;
            let ear =
                self.voice.as_ref().and_then(|voice| voice.apparent).map(|apparent| apparent.ear);
            let heard = scene.ears.apparent(source, replayed, ear).ok_or(Reason::NoListener)?;
            let margin = if self.voice.is_some() { RANGE_MARGIN } else { 1.0 };
            if heard.distance_m >= f64::from(self.cue.attenuation.max_distance_m) * margin {
                return Err(Some(Reason::OutOfRange));
            }
            apparent = Some(Apparent { motion: heard.motion.for_cue(&self.cue), ..heard });
        }
        let is_behind = scene.ears.is_replaying() && !replayed && self.cue.follows_game_time();
        let gain = self.progress.controls.volume.gain()
            * self.view.muffle.map_or(1.0, |muffle| muffle.volume.gain())
            * if is_behind { BEHIND_REPLAY } else { 1.0 };
        let keeps_time = self.progress.is_lasting(self.longest_s);
        Ok(Aim { playhead, gain, view: self.view, apparent, teleport, keeps_time })
    }

    fn sound(&mut self, aim: &Aim, cueings: &mut Vec<Cueing>) {
        if let Some(voice) = self.voice.as_mut().filter(|voice| voice.can_follow(aim)) {
            return voice.follow(self.play, aim, cueings);
        }
        let Playhead { at_s: now_s, offset_s, speed, .. } = aim.playhead;
        self.cut(now_s, BRIEF_FADE_S, cueings);
        // Less than a sample in is rounding, and the attack must not be faded for it.
        let is_ahead = offset_s < 1e-5;
        let entrance = Entrance {
            cue: Arc::clone(&self.cue),
            seed: self.seed,
            as_owner: aim.view.as_owner,
            at_s: if is_ahead { aim.playhead.start_s() } else { now_s },
            offset_s: if is_ahead { 0.0 } else { offset_s },
            levels: Levels { gain: aim.gain, speed },
            threat: self.progress.controls.threat,
            lowpass_hz: aim.view.muffle.map(|muffle| muffle.lowpass_hz.into()),
            position: aim.apparent.map(|apparent| apparent.position),
            motion: aim.apparent.map(|apparent| apparent.motion).unwrap_or_default(),
        };
        (self.voice, self.was_heard) = (Some(Voice::new(&entrance, aim)), true);
        cueings.push(Cueing::Enter(self.play, entrance));
    }
}

impl Called {
    /// Takes up its emitter's owner and world. False if it has ended with that emitter.
    fn follow_emitter(&mut self, context: &Context) -> bool {
        let origin = &mut self.origin;
        match origin.emitter.map(|emitter| context.stage.emitter(emitter.key)) {
            Some(Some(emitter)) => (origin.owner, origin.world) = (emitter.owner, emitter.world),
            Some(None) => return !self.tied,
            None => {}
        }
        true
    }
}
