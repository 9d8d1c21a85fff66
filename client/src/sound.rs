//! One sound that this client knows of, whether or not it can be heard at the moment.

use std::sync::Arc;

use cuecast_shared::bank::{Cue, Trigger};
use cuecast_shared::call::Origin;
use cuecast_shared::cueing::{Cueing, Entrance, Levels, Owner, Standing};
use cuecast_shared::fade::{Course, Fade};
use cuecast_shared::hearing::{Hearer, RANGE_MARGIN, View};
use cuecast_shared::ledger::{Seed, Subject};
use cuecast_shared::motion::Motion;
use cuecast_shared::playhead::{Playhead, Progress};
use cuecast_shared::trace::{Decision, Reason, Side};
use cuecast_shared::{Context, CueId, PlayId, PlayerId, ScopeId};
use glam::DVec3;

use crate::clock::Clock;
use crate::doubt::Doubt;
use crate::ears::{Apparent, Ears};
use crate::level::{Level, Volume};
use crate::place::{Moment, Place};
use crate::signals::{Gauged, Gauges};
use crate::timing::Turn;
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
    /// The latest request that asked the server for it, or about it.
    pub request: Option<u64>,
    /// Set if the server may be playing it too, and could stop it unheard.
    pub doubt: Option<Doubt>,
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
    /// That stop's fade, on our clock.
    pub hush_fade: Option<Fade>,
    /// Its owner, where the server has said.
    pub owner: Option<PlayerId>,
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
    /// The sounds to ask the server about.
    pub doubted: Vec<PlayId>,
    /// Whether any sound is waiting for its turn.
    pub is_queueing: bool,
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
    pub volume: Volume,
    /// How far behind its own clock it plays. A prediction is ahead, so this can be negative.
    pub delay_s: f64,
    pub place: Option<Place>,
    /// When it stops, on its own clock.
    pub stop_at_s: f64,
    /// Whether that stop is for this client alone, and so has no outro.
    pub is_withdrawn: bool,
    pub voice: Option<Voice>,
    /// Whether it has ever had a voice.
    pub was_heard: bool,
    /// Whether the trace has been told why it has none.
    pub is_explained: bool,
    pub gauges: Option<Box<Gauges>>,
    pub turn: Turn,
    /// How far in it was as it began to wait for its turn, and how far it has fallen behind since.
    pub joined_at_s: f64,
    pub waited_s: f64,
}

impl Sound {
    /// One that has no place, and has yet to be heard. It plays `delay_s` behind its own clock.
    pub fn new(
        (play, cue_id, cue): (PlayId, CueId, Arc<Cue>),
        (seed, subject, view): (Seed, Subject, View),
        source: Source,
        progress: Progress,
        delay_s: f64,
    ) -> Self {
        Self {
            play,
            cue_id,
            longest_s: cue.longest_s(),
            seed,
            subject,
            view,
            source,
            progress,
            volume: Volume::default(),
            delay_s,
            place: None,
            stop_at_s: f64::INFINITY,
            is_withdrawn: false,
            voice: None,
            was_heard: false,
            is_explained: false,
            gauges: (!cue.inputs.is_empty()).then(Box::default),
            turn: Turn::default(),
            joined_at_s: 0.0,
            waited_s: 0.0,
            cue,
        }
    }

    /// What to subtract from our time to get the time on its own clock that is sounding.
    pub fn lag_s(&self, clock: &Clock) -> f64 {
        self.delay_s + if matches!(self.source, Source::Sent(_)) { clock.offset_s } else { 0.0 }
    }

    /// How far it has got.
    pub fn position_s(&self, now_s: f64, clock: &Clock) -> f64 {
        self.progress.playhead.position_s(now_s - self.lag_s(clock)) - self.waited_s
    }

    /// The time on its fade's clock. A prediction runs ahead of the server, whose fades would
    /// then seem half over when they came.
    fn fade_time_s(&self, now_s: f64, clock: &Clock) -> f64 {
        match self.source {
            Source::Sent(_) => now_s - clock.offset_s - self.delay_s.max(clock.delay_s),
            Source::Called(_) => now_s - self.delay_s,
        }
    }

    /// Whether it has been stopped, and is fading out.
    pub fn is_leaving(&self) -> bool {
        self.progress.gone_at_s().is_some()
    }

    /// How it stands, unless a predicted stop has silenced it.
    pub fn standing(&self, now_s: f64, clock: &Clock) -> Option<Standing<'_>> {
        (!self.is_hushed(now_s) && self.stop_at_s + self.lag_s(clock) > now_s).then(|| Standing {
            play: self.play,
            cue: &self.cue,
            seed: self.seed,
            as_owner: self.view.as_owner,
            offset_s: self.position_s(now_s, clock),
            is_paused: self.progress.playhead.speed == 0.0,
        })
    }

    fn is_hushed(&self, now_s: f64) -> bool {
        matches!(&self.source, Source::Sent(sent) if sent.is_silenced(now_s))
    }

    /// What the ledger knows it by now.
    pub fn claimed_subject(&self) -> Subject {
        let position = self.place.as_ref().map(|place| place.position);
        as_server_tells(self.subject, &self.cue, self.view.as_owner, position)
    }

    /// Tells playback whatever has changed. False once the sound is over.
    pub fn conduct(&mut self, context: &mut Context, scene: &mut Scene<'_>) -> bool {
        let (now_s, lag_s) = (context.now_s, self.lag_s(scene.clock));
        match &mut self.source {
            Source::Sent(sent) => {
                let is_due = |coming: &mut Playhead| coming.at_s <= now_s - lag_s;
                self.progress.playhead =
                    sent.coming.take_if(is_due).unwrap_or(self.progress.playhead);
                // The server agrees with a predicted stop, and has only its own fade to finish.
                if now_s < sent.hushed_until_s && self.progress.gone_at_s().is_some() {
                    sent.hushed_until_s = f64::INFINITY;
                }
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

        let mut offset_s = self.progress.playhead.position_s(now_s - lag_s) - self.waited_s;
        let stop_s = self.stop_at_s + lag_s;
        if let Turn::Waiting(since_s) = self.turn {
            self.waited_s += (offset_s - self.joined_at_s).max(0.0);
            offset_s = offset_s.min(self.joined_at_s);
            if self.cue.queue.is_none_or(|queue| now_s - since_s > queue.max_wait_s) {
                self.trace(context, Reason::QueueTooLong);
                return false;
            }
        }
        let has_faded = |gone_at_s: f64| gone_at_s <= self.fade_time_s(now_s, scene.clock);
        let is_stopped = stop_s <= now_s
            || self.progress.gone_at_s().is_some_and(has_faded)
            || self.progress.playhead.position_s(self.stop_at_s) <= 0.0;
        if is_stopped {
            self.stop(now_s, scene.cueings);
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

        if self.gauges.is_some() {
            self.read_signals(context, offset_s, scene.cueings);
        }
        let aim =
            self.aim(context, scene, Playhead { at_s: now_s, offset_s, ..self.progress.playhead });
        if let Source::Called(Called { doubt: Some(doubt), .. }) = &mut self.source {
            match aim {
                Ok(_) if doubt.is_due(now_s) => scene.doubted.push(self.play),
                Err(Some(_)) => doubt.renew(),
                _ => {}
            }
        }
        match aim {
            Ok(_) if self.awaits_turn(now_s, offset_s) => scene.is_queueing = true,
            Ok(aim) => self.sound(&aim, context, scene),
            // A predicted stop sets off the outro, which must not wait for the server.
            Err(None) if self.is_hushed(now_s) => self.stop(now_s, scene.cueings),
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
            self.stop(stop_s, scene.cueings);
        }
        !stop_s.is_finite()
    }

    /// Fades out its voice, if it has one.
    pub fn cut(&mut self, at_s: f64, fade_s: f32, cueings: &mut Vec<Cueing>) {
        let cut = Cueing::Cut { play: self.play, at_s, fade_s, is_stop: false };
        cueings.extend(self.voice.take().map(|_| cut));
    }

    /// The same because it has been stopped, which sets off any outro.
    pub fn stop(&mut self, at_s: f64, cueings: &mut Vec<Cueing>) {
        let cut =
            Cueing::Cut { play: self.play, at_s, fade_s: STOP_FADE_S, is_stop: !self.is_withdrawn };
        cueings.extend(self.voice.take().map(|_| cut));
    }

    fn read_signals(&mut self, context: &Context, position_s: f64, cueings: &mut Vec<Cueing>) {
        let Some(gauges) = &mut self.gauges else { return };
        let emitter = match &self.source {
            Source::Called(called) => called.origin.emitter.map(|emitter| emitter.key),
            Source::Sent(sent) if sent.replayed => None,
            Source::Sent(_) => {
                self.subject.emitter().and_then(|id| Some(context.stage.find(id)?.0))
            }
        };
        let (is_sent, is_owned) = (matches!(self.source, Source::Sent(_)), self.view.as_owner);
        let gauged = Gauged { emitter, position_s, is_sent, is_owned };
        if gauges.update(&self.cue, context, gauged) && self.voice.is_some() {
            cueings.push(Cueing::Signals(self.play, Box::new(gauges.readings.clone())));
        }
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
        let needs_motion = Motion::matters_to(&self.cue);
        let moment = Moment {
            now_s,
            began_s,
            track_s: clock.playing_s(now_s),
            glide_s: clock.glide_s(),
            is_loop: self.cue.looped,
            needs_motion,
        };
        let teleport =
            self.place.as_mut().is_some_and(|place| place.update(&context.stage, moment));
        let replayed = match &self.source {
            Source::Sent(sent) if sent.is_silenced(now_s) => return Err(None),
            Source::Sent(sent) => sent.replayed,
            Source::Called(called) => {
                self.view =
                    Hearer::new(&context.stage, scene.me).view(&self.cue, &called.origin)?;
                false
            }
        };
        if self.cue.is_missing() {
            return Err(Some(Reason::UnknownCue));
        }
        if playhead.speed == 0.0 {
            return Err(None);
        }
        let mut apparent = None;
        if self.cue.is_placed_for(self.view.as_owner) {
            let place = self.place.as_ref().ok_or(Reason::NoPlace)?;
            let ear = self.voice.as_ref().and_then(|voice| Some(voice.apparent.as_ref()?.ear));
            let motion = needs_motion.then_some(&place.motion);
            let heard =
                scene.ears.apparent((place.position, place.shape.as_ref()), motion, replayed, ear);
            let heard = heard.ok_or(Reason::NoListener)?;
            let margin = if self.voice.is_some() { RANGE_MARGIN } else { 1.0 };
            if heard.distance_m >= f64::from(self.cue.attenuation.max_distance_m) * margin {
                return Err(Some(Reason::OutOfRange));
            }
            apparent = Some(Apparent { motion: heard.motion.for_cue(&self.cue), ..heard });
        }
        let is_behind = scene.ears.is_replaying() && !replayed && self.cue.follows_game_time();
        let (fade, time_s) = match &self.source {
            Source::Sent(sent) if now_s < sent.hushed_until_s => (sent.hush_fade, now_s),
            _ => (self.progress.fade, self.fade_time_s(now_s, clock)),
        };
        let level = Level::new(self.volume.gain(self.progress.controls.volume), fade, time_s)
            .scaled(
                self.view.muffle.map_or(1.0, |muffle| muffle.volume.gain())
                    * if is_behind { BEHIND_REPLAY } else { 1.0 },
            );
        let muffled_hz = self.view.muffle.map_or(f32::INFINITY, |muffle| muffle.lowpass_hz.into());
        let cutoff_hz =
            self.progress.controls.lowpass_hz.map_or(muffled_hz, |hz| hz.min(muffled_hz));
        let keeps_time = self.progress.is_lasting(self.longest_s);
        Ok(Aim { playhead, level, cutoff_hz, view: self.view, apparent, teleport, keeps_time })
    }

    fn owner(&self, me: PlayerId) -> Option<Owner> {
        let player = match &self.source {
            _ if self.view.as_owner => Some(me),
            Source::Sent(sent) => sent.owner,
            Source::Called(called) => called.origin.owner,
        };
        player.map(Owner::Player).or(self.subject.emitter().map(Owner::Emitter))
    }

    fn sound(&mut self, aim: &Aim, context: &mut Context, scene: &mut Scene<'_>) {
        let cueings = &mut *scene.cueings;
        if let Some(voice) = self.voice.as_mut().filter(|voice| voice.can_follow(aim)) {
            return voice.follow(self.play, aim, cueings);
        }
        let Playhead { at_s: now_s, offset_s, speed, .. } = aim.playhead;
        self.cut(now_s, BRIEF_FADE_S, cueings);
        // Less than a sample in is rounding, and the attack must not be faded for it.
        let is_ahead = offset_s < 1e-5;
        let level = aim.level;
        let (fade_in_s, glide_s) =
            if is_ahead && level.is_rising { (level.left_s, 0.0) } else { (0.0, level.left_s) };
        let entrance = Entrance {
            cue: Arc::clone(&self.cue),
            seed: self.seed,
            as_owner: aim.view.as_owner,
            owner: self.owner(scene.me),
            at_s: if is_ahead { aim.playhead.start_s() } else { now_s },
            offset_s: if is_ahead { 0.0 } else { offset_s },
            levels: Levels {
                gain: level.to,
                settles_at_s: now_s + glide_s,
                speed,
                cutoff_hz: aim.cutoff_hz,
            },
            first_gain: level.gain,
            fade_in_s: fade_in_s as f32,
            threat: self.progress.controls.threat,
            position: aim.apparent.map(|apparent| apparent.position),
            motion: aim.apparent.map(|apparent| apparent.motion).unwrap_or_default(),
            ear: aim.apparent.map_or(0, |apparent| apparent.ear as u8),
            shape: self.place.as_ref().and_then(|place| place.shape.clone()),
            is_foreign: aim.view.muffle.is_some(),
            readings: self.gauges.as_ref().map(|it| it.readings.clone()).unwrap_or_default(),
        };
        for (signal, by) in self.cue.raises.iter().filter(|_| is_ahead && !self.was_heard) {
            if let Some(declared) = context.bank.signals().get(signal).filter(|it| it.spec.local) {
                context.stage.raise(declared, *by, now_s);
            }
        }
        (self.voice, self.was_heard) = (Some(Voice::new(&entrance, aim)), true);
        cueings.push(Cueing::Enter(self.play, Box::new(entrance)));
    }
}

impl Sent {
    /// Predicts a stop, which holds until a time. `gain` is where its fade starts from.
    pub fn hush(&mut self, now_s: f64, until_s: f64, fade_s: f32, gain: f32) {
        let is_sooner = |fade: Fade| fade.end_s() <= now_s + f64::from(fade_s);
        if self.hushed_until_s <= now_s || !self.hush_fade.is_none_or(is_sooner) {
            self.hush_fade = Fade::new(now_s, fade_s, Course::Out(gain));
        }
        self.hushed_until_s = self.hushed_until_s.max(until_s);
    }

    fn is_silenced(&self, now_s: f64) -> bool {
        now_s < self.hushed_until_s && self.hush_fade.is_none_or(|fade| fade.end_s() <= now_s)
    }
}

/// A subject as the server's copy will have it: for a concealed cue, only a rough position.
pub fn as_server_tells(subject: Subject, cue: &Cue, as_owner: bool, at: Option<DVec3>) -> Subject {
    let is_concealed = cue.concealed.is_some() && cue.trigger != Trigger::Each && !as_owner;
    if is_concealed { Subject::Loose { point: at, owner: None } } else { subject }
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
