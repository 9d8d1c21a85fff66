//! Keeps a voice for each cue that is sounding.

use std::collections::VecDeque;
use std::sync::Arc;

use cuecast_acoustics::rays::Surroundings;
use cuecast_shared::bank::{Control, Cue, Group, Kind, Mix};
use cuecast_shared::command::{
    Command, Fate, FeedId, Head, Hrtf, Parameter, Placement, Source, Start, VoiceId,
};
use cuecast_shared::cueing::{Cueing, Entrance, Standing};
use cuecast_shared::effect::Effect;
use cuecast_shared::level::Route;
use cuecast_shared::playhead::{LASTING_S, Playhead};
use cuecast_shared::trace::{Decision, Reason, Side};
use cuecast_shared::{Context, Decibels, PlayId, Pose};
use rustc_hash::FxHashMap;

use crate::air::Body;
use crate::choice::choose;
use crate::desk::Desk;
use crate::fade::Fade;
use crate::level::{Acoustics, Echo, Scenery};
use crate::limits::Crowd;
use crate::voice::{Colour, Pick, Voice};
use crate::{Playing, Settings};

/// A sound joined part-way rises over this long, since its waveform is not at rest there.
const JOIN_FADE_S: f32 = 0.02;
/// A sound that gives way to another fades over this long, under the other's attack.
const GIVE_WAY_S: f32 = 0.02;
/// How often loops that a limit holds are given another chance.
const REVIEW_S: f64 = 0.1;
/// How often the trace looks at the ways of lasting sounds.
const ROUTES_S: f64 = 0.5;

/// How many of the latest voices are remembered, since the mixer may speak of one that is over.
const MAX_RECENT: usize = 1024;

/// One client's voices.
pub struct Playback {
    voices: FxHashMap<PlayId, Voice>,
    /// The mixer's voice for each play that the game feeds. It lasts as long as its feed, silent
    /// while the play is out of earshot, so that nothing stale builds up.
    feeds: FxHashMap<PlayId, VoiceId>,
    started: u64,
    recent: VecDeque<(VoiceId, PlayId, Arc<Cue>)>,
    listener: Option<Pose>,
    desk: Desk,
    acoustics: Acoustics,
    settings: Settings,
    /// The head that the mixer has.
    head: (Head, Option<Hrtf>),
    /// The time of the latest update, and of the next look at held loops.
    now_s: f64,
    review_s: f64,
    commands: VecDeque<Command>,
}

impl Playback {
    /// Playback for a machine's bank.
    pub fn new(context: &Context) -> Self {
        let mut playback = Self {
            voices: FxHashMap::default(),
            feeds: FxHashMap::default(),
            started: 0,
            recent: VecDeque::new(),
            listener: None,
            desk: Desk::default(),
            acoustics: Acoustics::default(),
            settings: Settings::default(),
            head: Default::default(),
            now_s: context.now_s,
            review_s: context.now_s,
            commands: VecDeque::new(),
        };
        playback.handle_bank_change(context);
        playback
    }

    /// Takes up the groups, controls and mixes of the bank as it now is.
    pub fn handle_bank_change(&mut self, context: &Context) {
        self.desk.load(context.bank.mixing(), self.now_s, &mut self.commands);
    }

    /// Acts on the client's instructions and on the time, and gives `send` the mixer's commands,
    /// with any that other calls have left.
    pub fn update(
        &mut self,
        context: &mut Context,
        cueings: impl Iterator<Item = Cueing>,
        mut send: impl FnMut(Command),
    ) {
        for cueing in cueings {
            match cueing {
                Cueing::Enter(play, entrance) => self.enter(context, play, *entrance),
                Cueing::Adjust(play, levels) => {
                    let now_s = context.now_s;
                    self.change(play, now_s, |voice| voice.set_levels(levels, now_s));
                }
                Cueing::Move { play, position, motion, ear, teleport } => {
                    let Some(voice) = self.voices.get_mut(&play) else { continue };
                    voice.body = Some(Body { position, motion, ear });
                    // Most commands are moves, so they are spared the queue.
                    if !self.commands.is_empty() {
                        self.commands.drain(..).for_each(&mut send);
                    }
                    send(Command::Move { voice: voice.id, position: position.into(), teleport });
                }
                Cueing::Cut { play, at_s, fade_s } => {
                    if context.trace.enabled
                        && let Some(voice) = self.voices.get(&play)
                    {
                        context.record(play, &voice.cue.name, Decision::Silenced { at_s });
                    }
                    self.stop(play, at_s, fade_s);
                }
                Cueing::Done(play) => drop(self.voices.remove(&play)),
                Cueing::Listener(pose) => {
                    self.listener = pose;
                    self.acoustics.set_listener(pose);
                    self.commands.push_back(Command::Listener(pose));
                }
                Cueing::Listeners(several) => self.acoustics.set_listeners(several),
                Cueing::World(world) => self.acoustics.scenery.set_world(world),
                Cueing::Portal(portal, open) => self.acoustics.scenery.set_open(portal, open),
            }
        }
        self.advance(context);
        self.commands.drain(..).for_each(send);
    }

    /// Follows what has moved or faded since the last time.
    fn advance(&mut self, context: &mut Context) {
        let now_s = context.now_s;
        let last_s = std::mem::replace(&mut self.now_s, now_s);
        if now_s == last_s {
            return;
        }
        let is_fading = self.desk.update(now_s, last_s, &mut self.commands);
        for play in self.acoustics.update(now_s, &mut self.voices, &self.desk, &mut self.commands) {
            self.change(play, now_s, |voice| {
                // One that is let in takes its turn under any limit, as a held loop does.
                (voice.is_sealed, voice.is_held) = (!voice.is_sealed, true);
            });
            self.review_s = now_s;
        }
        let may_differ =
            |it: &&mut Voice| is_fading || it.depends_on_place() || it.level_due_s <= now_s;
        for voice in self.voices.values_mut().filter(may_differ) {
            let colour = voice.colour(&self.desk, self.listener.as_ref());
            voice.retell(colour, now_s, &mut self.commands);
        }
        if now_s >= self.review_s {
            self.review_s = now_s + REVIEW_S;
            self.review(context);
        }
        if context.trace.enabled && (now_s / ROUTES_S).floor() != (last_s / ROUTES_S).floor() {
            let lasting = self.voices.iter().filter(|(_, it)| it.pick.duration_s > LASTING_S);
            let mut lasting: Vec<_> = lasting.collect();
            lasting.sort_unstable_by_key(|&(play, _)| play);
            lasting.into_iter().for_each(|(&play, voice)| self.trace_route(context, play, voice));
        }
    }

    /// Traces what the mixer has done with a voice.
    pub fn handle_fate(&self, context: &mut Context, id: VoiceId, fate: Fate) {
        let recent = self.recent.binary_search_by_key(&id, |&(id, ..)| id).ok();
        let older = || self.voices.iter().find(|(_, voice)| voice.id == id);
        let known = (recent.map(|index| &self.recent[index]).map(|(_, play, cue)| (play, cue)))
            .or_else(|| older().map(|(play, voice)| (play, &voice.cue)));
        let Some((&play, cue)) = known else { return };
        let reason = match fate {
            Fate::Virtual => Reason::Virtual,
            Fate::Stolen => Reason::Stolen,
            Fate::Late => Reason::Stale,
            Fate::Restored => {
                if let Some(voice) = self.voices.get(&play).filter(|it| it.id == id && !it.is_held)
                {
                    let now_s = context.now_s;
                    self.trace_played(context, (play, voice), now_s, voice.offset_s(now_s));
                }
                return;
            }
        };
        context.record(play, &cue.name, Decision::Dropped { by: Side::Client, reason });
    }

    /// How many voices are sounding.
    pub fn voices(&self) -> usize {
        self.voices.values().filter(|it| it.at_s <= self.now_s && it.sounds_at(self.now_s)).count()
    }

    fn trace_played(
        &self,
        context: &mut Context,
        (play, voice): (PlayId, &Voice),
        at_s: f64,
        offset_s: f64,
    ) {
        if context.trace.enabled {
            let played = voice.played(at_s, offset_s, &self.desk, self.listener.as_ref());
            context.record(play, &voice.cue.name, played);
            self.trace_route(context, play, voice);
        } else {
            // Nobody wants to know how loud it is.
            context.trace.counters.played += 1;
        }
    }

    /// Traces a voice's way through the level, if that is news.
    fn trace_route(&self, context: &mut Context, play: PlayId, voice: &Voice) {
        let Some(passage) = voice.passage.as_ref().filter(|_| context.trace.enabled) else {
            return;
        };
        let route = self.acoustics.route(voice).unwrap_or_default();
        if passage.is_news(&route) {
            let routed = Decision::Routed { player: None, route: Box::new(route) };
            context.record(play, &voice.cue.name, routed);
        }
    }

    /// How far a play has got, counting what Doppler and controls have done to its voice.
    pub fn playing(&self, standing: Standing<'_>) -> Option<Playing> {
        let voice = self.voices.get(&standing.play);
        Playing::of(standing, voice.map(|voice| voice.playhead.position_s(self.now_s)))
    }

    /// The levels.
    pub fn scenery(&self) -> &Scenery {
        &self.acoustics.scenery
    }

    /// The same, to change them.
    pub fn scenery_mut(&mut self) -> &mut Scenery {
        &mut self.acoustics.scenery
    }

    /// Sets the most rays that one update casts.
    pub fn set_rays_per_update(&mut self, rays: usize) {
        self.acoustics.set_budget(rays);
    }

    /// What is round the listener, and the room that it is in.
    pub fn surroundings(&self) -> (Surroundings, Option<&str>) {
        self.acoustics.surroundings()
    }

    /// The cue and the way of each voice that does not come straight, oldest first.
    pub fn routes(&self) -> Vec<(&str, Route)> {
        let mut voices: Vec<&Voice> = self.voices.values().collect();
        voices.sort_unstable_by_key(|voice| voice.id);
        voices
            .into_iter()
            .filter_map(|it| Some((&it.cue.name[..], self.acoustics.route(it)?)))
            .collect()
    }

    /// Sets the game's own volume for a group.
    pub fn set_volume(&mut self, group: Group, volume: Decibels) -> Result<(), Reason> {
        self.desk.set_trim(group, volume.gain())?;
        self.desk.retell(self.now_s, crate::RAMP_S, &mut self.commands);
        Ok(())
    }

    /// A group's effects, as the bank or the game last set them.
    pub fn effects(&self, group: Group) -> &[Effect] {
        self.desk.effects(group)
    }

    /// Sets a group's effects in place of the bank's.
    pub fn set_effects(&mut self, group: Group, effects: Vec<Effect>) -> Result<(), Reason> {
        self.desk.set_effects(group, effects, &mut self.commands)
    }

    /// Moves a control to a value over a time.
    pub fn set_control(&mut self, control: Control, value: f32, over_s: f32) -> Result<(), Reason> {
        self.desk.set_control(control, value, self.now_s, over_s)?;
        self.desk.begin_fade(self.now_s, &mut self.commands);
        Ok(())
    }

    /// Fades a mix on or off.
    pub fn set_mix(&mut self, mix: Mix, on: bool) -> Result<(), Reason> {
        self.desk.set_mix(mix, on, self.now_s)?;
        self.desk.begin_fade(self.now_s, &mut self.commands);
        Ok(())
    }

    /// The player's settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Takes up the player's settings.
    pub fn set_settings(&mut self, settings: Settings) {
        let old = std::mem::replace(&mut self.settings, settings);
        let new = &self.settings;
        if let Some(head) = new.head_in_use().filter(|&head| head != self.head.0) {
            self.head.0 = head;
            self.commands.push_back(Command::Head(head, self.head.1.clone()));
        }
        if new.head_in_use().is_some() != old.head_in_use().is_some() {
            self.commands.push_back(Command::Headphones(new.head_in_use().is_some()));
        }
        if new.dynamic_range != old.dynamic_range {
            self.desk.set_dynamic_range(new.dynamic_range, &mut self.commands);
        }
        if new.volumes != old.volumes {
            self.desk.set_volumes(new.volumes);
            // With nothing sounding, a fade would only let the first sound past a slider at 0.
            let over_s = if self.started == 0 { 0.0 } else { crate::RAMP_S };
            self.desk.retell(self.now_s, over_s, &mut self.commands);
        }
    }

    /// Chooses a measured head, or with `None` the mixer's own.
    pub fn set_hrtf(&mut self, hrtf: Option<Hrtf>) {
        self.head.1 = hrtf.clone();
        self.commands.push_back(Command::Head(self.head.0, hrtf));
    }

    /// Makes a feed the sound of a play that is about to be made, and returns the mixer's voice.
    pub fn open_feed(&mut self, play: PlayId, cue: &Cue, feed: FeedId) -> VoiceId {
        self.started += 1;
        let id = VoiceId(self.started);
        let position = (cue.kind == Kind::Spatial).then_some([0.0; 3]);
        self.start(
            id,
            cue,
            position,
            Start { gain: 0.0, ..Start::new(Source::Feed(feed), self.now_s) },
        );
        self.feeds.insert(play, id);
        id
    }

    /// Forgets a play's feed, which has ended.
    pub fn close_feed(&mut self, play: PlayId) {
        self.feeds.remove(&play);
        self.voices.remove(&play);
    }

    fn enter(&mut self, context: &mut Context, play: PlayId, entrance: Entrance) {
        let Entrance { cue, seed, as_owner, at_s, offset_s, levels, position, .. } = entrance;
        let Some(choice) = choose(&cue, seed, as_owner) else { return };
        let duration_s = if cue.looped { f64::INFINITY } else { choice.take.duration_s };
        let source_offset_s = offset_s * f64::from(choice.pitch);
        if source_offset_s >= duration_s {
            return;
        }
        let fed = self.feeds.get(&play).copied();
        if cue.feed && fed.is_none() {
            let dropped = Decision::Dropped { by: Side::Client, reason: Reason::WrongKind };
            return context.record(play, &cue.name, dropped);
        }
        // A bank loaded for a server has no samples.
        let (looped, stream) = (cue.looped, cue.streams.get(&choice.take.path).cloned());
        let source = (choice.take.clip.clone().map(|clip| Source::Clip { clip, looped }))
            .or(stream.map(|stream| Source::Stream { stream, looped }));
        let cutoff_hz = cue.lowpass_hz.unwrap_or(f32::INFINITY);
        // A feed's voice has long begun, so it rises by its gain.
        let level = match entrance.fade_in_s {
            over_s if fed.is_some() && over_s > 0.0 => {
                Fade::line([0.0, levels.gain], at_s, at_s + f64::from(over_s))
            }
            _ => Fade::line([entrance.first_gain, levels.gain], context.now_s, levels.settles_at_s),
        };
        self.started += 1;
        let mut voice = Voice {
            id: fed.unwrap_or(VoiceId(self.started)),
            pick: Pick { first_person: choice.first_person, take: choice.index, duration_s },
            owner: entrance.owner,
            at_s,
            playhead: Playhead { at_s, offset_s: source_offset_s, speed: 1.0, seeks: 0 },
            own: Colour { gain: cue.volume.gain(), speed: choice.pitch, cutoff_hz },
            levels,
            level,
            level_due_s: if level.end_s > context.now_s { context.now_s } else { f64::INFINITY },
            priority: cue.priority * entrance.threat,
            body: position.map(|position| Body {
                position,
                motion: entrance.motion,
                ear: entrance.ear,
            }),
            is_held: false,
            is_sealed: false,
            told: Colour::UNKNOWN,
            shape: entrance.shape,
            is_foreign: entrance.is_foreign,
            passage: None,
            sends: Default::default(),
            echoes: Vec::new(),
            cue,
        };
        self.acoustics.admit(&mut voice);
        if voice.is_sealed {
            context.record(
                play,
                &voice.cue.name,
                Decision::Dropped { by: Side::Client, reason: Reason::Sealed },
            );
            self.trace_route(context, play, &voice);
            if duration_s <= LASTING_S {
                return;
            }
        } else if self.make_room(context, &voice, at_s) {
            self.trace_played(context, (play, &voice), at_s, offset_s);
        } else {
            context.record(play, &voice.cue.name, OVER_LIMIT);
            voice.is_held = true;
            if !voice.cue.looped {
                return;
            }
        }
        let colour = voice.colour(&self.desk, self.listener.as_ref());
        let position = position.map(Into::into);
        if let Some(id) = fed {
            let moved =
                position.map(|position| Command::Move { voice: id, position, teleport: true });
            self.commands.extend(moved);
            voice.retell(colour, at_s, &mut self.commands);
        } else if let Some(source) = source {
            let start = Start {
                offset_s: source_offset_s,
                fade_in_s: if offset_s > 0.0 { JOIN_FADE_S } else { entrance.fade_in_s },
                gain: colour.gain * level.at(context.now_s),
                pitch: colour.speed,
                lowpass_hz: colour.lowpass_hz(),
                priority: entrance.threat,
                path: voice.passage.as_mut().and_then(|passage| passage.news()).flatten(),
                ..Start::new(source, at_s)
            };
            if offset_s == 0.0 {
                self.echo(&mut voice, &start);
            }
            self.start(voice.id, &voice.cue, position, start);
            self.acoustics.send(&mut voice, &self.desk, &mut self.commands);
            if self.recent.len() == MAX_RECENT {
                self.recent.pop_front();
            }
            self.recent.push_back((voice.id, play, Arc::clone(&voice.cue)));
        }
        (voice.told, voice.playhead.speed) = (colour, colour.speed);
        voice.retell(colour, context.now_s, &mut self.commands);
        self.voices.insert(play, voice);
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
    fn start(&mut self, id: VoiceId, cue: &Cue, position: Option<[f64; 3]>, start: Start) {
        let placed = |position| Placement::Placed { position, falloff: cue.attenuation.clone() };
        let start = Start {
            placement: position.map_or(Placement::Flat, placed),
            bus: self.desk.bus(cue.group),
            priority: start.priority * cue.priority,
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

    fn stop(&mut self, play: PlayId, at_s: f64, fade_s: f32) {
        let Some(Voice { id: voice, echoes, .. }) = self.voices.remove(&play) else { return };
        let later = |(voice, delay_s): (VoiceId, f64)| Command::Stop {
            voice,
            at_s: at_s + delay_s,
            fade_s,
        };
        self.commands.extend(echoes.into_iter().map(later));
        self.commands.push_back(if self.feeds.contains_key(&play) {
            Command::Ramp { voice, parameter: Parameter::Gain, to: 0.0, over_s: fade_s }
        } else {
            Command::Stop { voice, at_s, fade_s }
        });
    }

    fn change(&mut self, play: PlayId, now_s: f64, change: impl FnOnce(&mut Voice)) {
        let Some(voice) = self.voices.get_mut(&play) else { return };
        change(voice);
        let colour = voice.colour(&self.desk, self.listener.as_ref());
        voice.retell(colour, now_s, &mut self.commands);
    }

    /// Silences whatever must give way to a voice, or returns false if that is the voice itself.
    fn make_room(&mut self, context: &mut Context, voice: &Voice, at_s: f64) -> bool {
        let (voices, desk, listener) = (&self.voices, &self.desk, self.listener.as_ref());
        let Some(losers) = Crowd { voices, desk, listener }.make_room(voice, at_s) else {
            return false;
        };
        for play in losers {
            let cue = &self.voices[&play].cue;
            context.record(play, &cue.name, OVER_LIMIT);
            if cue.looped {
                self.change(play, context.now_s, |loser| loser.is_held = true);
            } else {
                self.stop(play, at_s, GIVE_WAY_S);
            }
        }
        true
    }

    /// Lets in the held loops for which there is now room, newest first.
    fn review(&mut self, context: &mut Context) {
        let held = self.voices.iter().filter(|(_, voice)| voice.is_held && !voice.is_sealed);
        let mut held: Vec<_> = held.map(|(&play, voice)| (voice.id, play)).collect();
        held.sort_unstable();
        let now_s = context.now_s;
        for (_, play) in held.into_iter().rev() {
            let Some(voice) = self.voices.remove(&play) else { continue };
            let is_held = !self.make_room(context, &voice, now_s);
            if !is_held {
                self.trace_played(context, (play, &voice), now_s, voice.offset_s(now_s));
            }
            self.voices.insert(play, voice);
            self.change(play, now_s, |voice| voice.is_held = is_held);
        }
    }
}

const OVER_LIMIT: Decision = Decision::Dropped { by: Side::Client, reason: Reason::VoiceLimit };
