//! Gives a play its voice, and starts that in the mixer.

use std::sync::Arc;

use cuecast_shared::bank::{Cue, Take};
use cuecast_shared::command::{Command, Parameter, Placement, Source, Start, VoiceId};
use cuecast_shared::cueing::Entrance;
use cuecast_shared::playhead::{LASTING_S, Playhead};
use cuecast_shared::trace::{Decision, Reason, Side};
use cuecast_shared::{Context, Decibels, PlayId};

use super::Playback;
use super::limiting::OVER_LIMIT;
use crate::air::Body;
use crate::choice::choose;
use crate::fade::Fade;
use crate::level::Echo;
use crate::performance::Performance;
use crate::voice::{Colour, Pick, Role, Voice};

/// A sound joined part-way rises over this long, since its waveform is not at rest there.
pub(super) const JOIN_FADE_S: f32 = 0.02;
/// How many of the latest voices are remembered, since the mixer may speak of one that is over.
const MAX_RECENT: usize = 1024;

/// What the mixer reads for a take. A bank loaded for a server has no samples.
pub(super) fn source_of(cue: &Cue, take: &Take, looped: bool) -> Option<Source> {
    let stream =
        || Some(Source::Stream { stream: Arc::clone(cue.streams.get(&take.path)?), looped });
    take.clip.clone().map(|clip| Source::Clip { clip, looped }).or_else(stream)
}

impl Playback {
    pub(super) fn enter(&mut self, context: &mut Context, play: PlayId, entrance: Entrance) {
        let Entrance { ref cue, seed, as_owner, at_s, offset_s, .. } = entrance;
        let fed = self.feeds.get(&play).copied();
        if cue.feed && fed.is_none() {
            let dropped = Decision::Dropped { by: Side::Client, reason: Reason::WrongKind };
            return context.record(play, &cue.name, dropped);
        }
        let first_person = as_owner && cue.has_first_person();
        self.senses.listener = self.listener;
        let performance = Performance::new(&entrance, context, &self.senses);
        let (take, duration_s, pitch, source) = match (&performance, choose(cue, seed, as_owner)) {
            (Some(performance), _) => (0, performance.length_s(), 1.0, None),
            (None, Some(choice)) => {
                let duration_s = if cue.looped { f64::INFINITY } else { choice.take.duration_s };
                (choice.index, duration_s, choice.pitch, source_of(cue, choice.take, cue.looped))
            }
            (None, None) => return,
        };
        // A graph that has only an outro to play, or a curve that slows it, is not over yet.
        if offset_s * f64::from(pitch) >= duration_s && performance.is_none() {
            return;
        }
        let role = if performance.is_some() { Role::Conductor } else { Role::Whole };
        let pick = Pick { first_person, take, duration_s };
        let mut voice = self.voice(&entrance, (role, pick, pitch), context.now_s);
        if let Some(id) = fed {
            voice.id = id;
            // A feed's voice has long begun, so it rises by its gain.
            if entrance.fade_in_s > 0.0 {
                let risen_s = at_s + f64::from(entrance.fade_in_s);
                (voice.level, voice.level_due_s) =
                    (Fade::line([0.0, voice.levels.gain], at_s, risen_s), context.now_s);
            }
        }
        if !self.admit(context, play, &mut voice, offset_s) {
            return;
        }
        self.caption(play, &voice, offset_s);
        if let Some(id) = fed {
            let position = entrance.position.map(Into::into);
            self.commands.extend(position.map(|position| Command::Move {
                voice: id,
                position,
                teleport: true,
            }));
            voice.retell(
                voice.colour(&self.desk, self.listener.as_ref()),
                at_s,
                &mut self.commands,
            );
        }
        let fade_in_s = if offset_s > 0.0 { JOIN_FADE_S } else { entrance.fade_in_s };
        let start = source.map(|source| Start { fade_in_s, ..Start::new(source, at_s) });
        self.launch(play, &mut voice, start, context.now_s);
        self.voices.insert(play, voice);
        if let Some(performance) = performance {
            self.performances.insert(play, Some(performance));
            self.perform_one(play, context.now_s, 0.0);
        }
    }

    /// A voice for an entrance, at a pitch of its own.
    pub(super) fn voice(
        &mut self,
        entrance: &Entrance,
        (role, pick, pitch): (Role, Pick, f32),
        now_s: f64,
    ) -> Voice {
        let Entrance { ref cue, at_s, levels, motion, ear, .. } = *entrance;
        let level = Fade::line([entrance.first_gain, levels.gain], now_s, levels.settles_at_s);
        let (offset_s, cutoff_hz) =
            (entrance.offset_s * f64::from(pitch), cue.lowpass_hz.unwrap_or(f32::INFINITY));
        self.started += 1;
        Voice {
            id: VoiceId(self.started),
            cue: Arc::clone(cue),
            role,
            pick,
            owner: entrance.owner,
            at_s,
            playhead: Playhead { at_s, offset_s, speed: 1.0, seeks: 0 },
            own: Colour { gain: cue.volume.gain(), speed: pitch, cutoff_hz },
            levels,
            level,
            level_due_s: if level.end_s > now_s { now_s } else { f64::INFINITY },
            priority: cue.priority * entrance.threat,
            body: entrance.position.map(|position| Body { position, motion, ear }),
            is_held: false,
            is_sealed: false,
            told: Colour::UNKNOWN,
            shape: entrance.shape.clone(),
            is_foreign: entrance.is_foreign,
            passage: None,
            sends: Default::default(),
            echoes: Vec::new(),
        }
    }

    /// Puts a play's voice to the level and the limits. False if it is not worth keeping.
    fn admit(
        &mut self,
        context: &mut Context,
        play: PlayId,
        voice: &mut Voice,
        offset_s: f64,
    ) -> bool {
        self.acoustics.admit(voice);
        if voice.is_sealed {
            let sealed = Decision::Dropped { by: Side::Client, reason: Reason::Sealed };
            context.record(play, &voice.cue.name, sealed);
            self.trace_route(context, play, voice);
            return voice.pick.duration_s > LASTING_S;
        }
        voice.is_held = !self.make_room(context, voice, voice.at_s);
        if voice.is_held {
            context.record(play, &voice.cue.name, OVER_LIMIT);
        } else {
            self.trace_played(context, (play, voice), voice.at_s, offset_s);
        }
        !voice.is_held || voice.cue.looped
    }

    /// Starts a voice in the mixer, if it has anything to start.
    pub(super) fn launch(
        &mut self,
        play: PlayId,
        voice: &mut Voice,
        start: Option<Start>,
        now_s: f64,
    ) {
        let colour = voice.colour(&self.desk, self.listener.as_ref());
        if let Some(start) = start {
            let start = Start {
                offset_s: voice.playhead.offset_s,
                gain: colour.gain * voice.level.at(now_s),
                pitch: colour.speed,
                lowpass_hz: colour.lowpass_hz(),
                priority: voice.priority,
                path: voice.passage.as_mut().and_then(|passage| passage.news()).flatten(),
                ..start
            };
            if start.offset_s == 0.0 {
                self.echo(voice, &start);
            }
            self.start(voice.id, &voice.cue, voice.body.map(|body| body.position.into()), start);
            self.acoustics.send(voice, &self.desk, &mut self.commands);
            if self.recent.len() == MAX_RECENT {
                self.recent.pop_front();
            }
            self.recent.push_back((voice.id, play, Arc::downgrade(&voice.cue)));
        }
        (voice.told, voice.playhead.speed) = (colour, colour.speed);
        voice.retell(colour, now_s, &mut self.commands);
    }

    /// Starts the late copies of a voice that the level's surfaces give it.
    fn echo(&mut self, voice: &mut Voice, start: &Start) {
        for Echo { delay_s, path } in self.acoustics.echoes(voice) {
            self.started += 1;
            let start = Start {
                at_s: start.at_s + delay_s,
                lowpass_hz: Some(
                    start.lowpass_hz.map_or(Echo::CUTOFF_HZ, |hz| hz.min(Echo::CUTOFF_HZ)),
                ),
                path: Some(path),
                ..start.clone()
            };
            let position = self.listener.map(|listener| listener.position());
            self.start(VoiceId(self.started), &voice.cue, position, start);
            voice.echoes.push((VoiceId(self.started), delay_s));
        }
    }

    /// Starts a voice in the mixer, with what its cue adds.
    pub(super) fn start(
        &mut self,
        id: VoiceId,
        cue: &Cue,
        position: Option<[f64; 3]>,
        start: Start,
    ) {
        let placed = |position| Placement::Placed { position, falloff: cue.attenuation.clone() };
        let start = Start {
            placement: position.map_or(Placement::Flat, placed),
            bus: self.desk.bus(cue.group),
            spread_m: cue.radiation.spread_m,
            ..start
        };
        self.commands.push_back(Command::Start(id, start));
        self.commands.extend(cue.sends.iter().map(|&(group, db)| Command::Ramp {
            voice: id,
            parameter: Parameter::Send(self.desk.bus(group)),
            to: Decibels(db).gain(),
            over_s: 0.0,
        }));
    }
}
