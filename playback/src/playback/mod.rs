//! Keeps a voice for each cue that is sounding.

mod entering;
mod limiting;
mod notes;
mod subtitles;
mod tracing;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Weak;

use cuecast_acoustics::rays::Surroundings;
use cuecast_shared::bank::{Control, Cue, Group, Kind, Mix};
use cuecast_shared::command::{
    BusId, Command, FeedId, Head, Hrtf, Parameter, Source, Start, VoiceId,
};
use cuecast_shared::cueing::{Cueing, Standing};
use cuecast_shared::effect::Effect;
use cuecast_shared::level::Route;
use cuecast_shared::playhead::LASTING_S;
use cuecast_shared::trace::{Decision, Reason};
use cuecast_shared::{Context, Decibels, PlayId, Pose};
use rustc_hash::FxHashMap;
pub use subtitles::Subtitle;

use self::subtitles::Caption;
use crate::air::Body;
use crate::desk::Desk;
use crate::level::{Acoustics, Scenery};
use crate::performance::{Performance, Senses};
use crate::voice::{Role, Voice};
use crate::{Playing, Settings};

/// How often loops that a limit holds are given another chance.
const REVIEW_S: f64 = 0.1;
/// How often the trace looks at the ways of lasting sounds.
const ROUTES_S: f64 = 0.5;

/// One client's voices.
pub struct Playback {
    /// Each play's voice, and under numbers of their own, those of its graph's notes.
    voices: FxHashMap<PlayId, Voice>,
    /// The graphs that are playing, by their plays. One is `None` only while it is lent out.
    performances: BTreeMap<PlayId, Option<Box<Performance>>>,
    senses: Senses,
    captions: VecDeque<Caption>,
    /// The mixer's voice for each play that the game feeds. It lasts as long as its feed, silent
    /// while the play is out of earshot, so that nothing stale builds up.
    feeds: FxHashMap<PlayId, VoiceId>,
    started: u64,
    recent: VecDeque<(VoiceId, PlayId, Weak<Cue>)>,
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
            performances: BTreeMap::new(),
            senses: Senses::default(),
            captions: VecDeque::new(),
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
                    self.adjust_notes(play, levels, now_s);
                }
                Cueing::Move { play, position, motion, ear, teleport } => {
                    let Some(voice) = self.voices.get_mut(&play) else { continue };
                    voice.body = Some(Body { position, motion, ear });
                    if voice.role == Role::Conductor {
                        self.move_notes(play, teleport);
                        continue;
                    }
                    // Most commands are moves, so they are spared the queue.
                    if !self.commands.is_empty() {
                        self.commands.drain(..).for_each(&mut send);
                    }
                    send(Command::Move { voice: voice.id, position: position.into(), teleport });
                }
                Cueing::Cut { play, at_s, fade_s, is_stop } => {
                    if context.trace.enabled
                        && let Some(voice) = self.voices.get(&play)
                    {
                        context.record(play, &voice.cue.name, Decision::Silenced { at_s });
                    }
                    if is_stop {
                        self.release(context, play, at_s, fade_s);
                    }
                    self.stop(play, at_s, fade_s);
                }
                Cueing::Signals(play, readings) => {
                    self.performances
                        .get_mut(&play)
                        .into_iter()
                        .flatten()
                        .for_each(|it| it.tell(&readings));
                }
                Cueing::Done(play) => {
                    self.voices.remove(&play);
                    self.detach(play, context.now_s);
                }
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
        self.perform(context, now_s - last_s);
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
            let lasting = self
                .voices
                .iter()
                .filter(|(_, it)| it.pick.duration_s > LASTING_S && it.role != Role::Note);
            let mut lasting: Vec<_> = lasting.collect();
            lasting.sort_unstable_by_key(|&(play, _)| play);
            lasting.into_iter().for_each(|(&play, voice)| self.trace_route(context, play, voice));
        }
    }

    /// How many voices are sounding.
    pub fn voices(&self) -> usize {
        let voices = self.voices.values().filter(|it| it.role != Role::Conductor);
        voices.filter(|it| it.at_s <= self.now_s && it.sounds_at(self.now_s)).count()
    }

    /// How far a play has got, counting what Doppler and controls have done to its voice.
    pub fn playing(&self, standing: Standing<'_>) -> Option<Playing> {
        let voice = self.voices.get(&standing.play);
        match voice.filter(|voice| voice.role == Role::Conductor) {
            Some(conductor) => Playing::of_graph(standing, conductor.pick.duration_s),
            None => Playing::of(standing, voice.map(|voice| voice.playhead.position_s(self.now_s))),
        }
    }

    /// The mixer's listener.
    pub fn listener(&self) -> Option<Pose> {
        self.listener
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
        let mut voices: Vec<&Voice> =
            self.voices.values().filter(|it| it.role != Role::Note).collect();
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

    /// The bus that a group's voices feed, if there is such a group.
    pub fn bus(&self, group: Group) -> Option<BusId> {
        self.desk.strip(group).map(|strip| strip.bus)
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
            Start {
                gain: 0.0,
                priority: cue.priority,
                ..Start::new(Source::Feed(feed), self.now_s)
            },
        );
        self.feeds.insert(play, id);
        id
    }

    /// Forgets a play's feed, which has ended.
    pub fn close_feed(&mut self, play: PlayId) {
        self.feeds.remove(&play);
        self.voices.remove(&play);
    }

    fn stop(&mut self, play: PlayId, at_s: f64, fade_s: f32) {
        let Some(voice) = self.voices.remove(&play) else { return };
        if self.feeds.contains_key(&play) {
            let (voice, parameter) = (voice.id, Parameter::Gain);
            self.commands.push_back(Command::Ramp { voice, parameter, to: 0.0, over_s: fade_s });
        } else {
            voice.stop(at_s, fade_s, &mut self.commands);
        }
        for note in self.performances.remove(&play).into_iter().flatten().flat_map(|it| it.notes) {
            self.stop(note.key, at_s, fade_s);
        }
    }

    fn change(&mut self, play: PlayId, now_s: f64, change: impl FnOnce(&mut Voice)) {
        let Some(voice) = self.voices.get_mut(&play) else { return };
        change(voice);
        let colour = voice.colour(&self.desk, self.listener.as_ref());
        voice.retell(colour, now_s, &mut self.commands);
    }
}
