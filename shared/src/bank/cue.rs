//! One sound, declared once: who hears it, and what it sounds like.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Group, GroupSpec, Limit, Queue, Radiation, Sync, Tempo};
use crate::graph::{Form, Graph};
use crate::language::{Line, Localised};
use crate::signal::{Input, Mode, Signal};
use crate::{Clip, CueId, Decibels, Falloff, Stream};

/// Who hears a cue, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Only its owner, flat.
    Local,
    /// Its audience within range, from a place.
    Spatial,
    /// Its audience anywhere, flat.
    Global,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Local => "local",
            Self::Spatial => "spatial",
            Self::Global => "global",
        })
    }
}

/// Who may hear a spatial or global cue, relative to its owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Audience {
    /// Every player.
    #[default]
    Everyone,
    /// The owner and their team.
    Team,
    /// Everyone but the owner and their team.
    Enemies,
}

/// Whose call makes a spatial or global cue heard by others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Trigger {
    /// Only the server's. The owner's call is a prediction.
    #[default]
    Server,
    /// The server's or the owner's, which the server checks and relays.
    Owner,
    /// Nobody's: every client works it out for itself, and nothing is sent.
    Each,
}

/// One recording that a cue can play.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Take {
    /// Its file, relative to the bank and with forward slashes. Empty if it was made in code.
    pub path: String,
    /// Its length at pitch 1.
    pub duration_s: f64,
    /// The seconds between which it repeats, if it is looped and its file has loop points.
    pub repeats_s: Option<[f64; 2]>,
    /// Whether its file was never opened, so that its length says nothing.
    #[serde(skip)]
    pub is_unmeasured: bool,
    /// Its subtitles.
    pub lines: Localised<Vec<Line>>,
    /// Its samples, which a server does without.
    #[serde(skip)]
    pub clip: Option<Clip>,
}

impl Take {
    /// A take whose samples are in memory.
    pub fn new(path: impl Into<String>, clip: Clip) -> Self {
        let measured = Self::measured(path, clip.frames(), clip.repeats(), clip.rate_hz());
        Self { clip: Some(clip), ..measured }
    }

    /// A take that is decoded as it plays.
    pub fn streamed(path: impl Into<String>, stream: &Stream) -> Self {
        Self::measured(path, stream.frames, stream.repeats.clone(), stream.rate_hz.into())
    }

    /// A take of which only the length is known.
    pub fn unloaded(path: impl Into<String>, duration_s: f64) -> Self {
        Self {
            path: path.into(),
            duration_s,
            repeats_s: None,
            is_unmeasured: false,
            lines: Localised::default(),
            clip: None,
        }
    }

    /// Where in it a loop is that has run for this long.
    pub fn wrap(&self, position_s: f64) -> f64 {
        let [from_s, to_s] = self.repeats_s.unwrap_or([0.0, self.duration_s]);
        if position_s < to_s { position_s } else { from_s + (position_s - to_s) % (to_s - from_s) }
    }

    fn measured(path: impl Into<String>, frames: usize, repeats: Range<usize>, hz: f64) -> Self {
        let seconds = |frames: usize| frames as f64 / hz;
        let repeats_s = (repeats != (0..frames)).then(|| [repeats.start, repeats.end].map(seconds));
        Self { repeats_s, ..Self::unloaded(path, seconds(frames)) }
    }
}

/// A cue as the bank holds it. Each field is the bank key of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cue {
    /// The name that the game looks up.
    pub name: String,
    /// Who hears it, and how.
    pub kind: Kind,
    /// One of these is picked for each play, unless it has a graph to play them.
    pub sounds: Vec<Take>,
    /// If there are any, the owner of a spatial cue hears one of these instead, flat.
    pub owner_sounds: Vec<Take>,
    /// What plays `sounds`, if it is more than a pick of one.
    pub graph: Option<Graph>,
    /// The same for `owner_sounds`.
    pub owner_graph: Option<Graph>,
    /// The signals that its graphs read.
    pub inputs: Vec<Input>,
    /// Whether its files are decoded as they play, and not kept in memory.
    pub stream: bool,
    /// What a streamed cue has in place of its takes' clips, by their paths.
    #[serde(skip)]
    pub streams: BTreeMap<String, Arc<Stream>>,
    /// Whether it plays samples that the game supplies. See [`Cue::into_feed`].
    pub feed: bool,
    /// How a spatial cue fades with distance.
    pub attenuation: Falloff,
    /// The rest of its attenuation: cones, Doppler, air and spread.
    pub radiation: Radiation,
    /// Whether a level's walls and rooms stand in its way.
    pub occlusion: bool,
    /// A factor on the level's reverb. If unset, it is 1 for a spatial cue and 0 for any other.
    pub reverb: Option<f32>,
    /// Whether the level's surfaces and reflectors echo it.
    pub reflections: bool,
    /// Who may hear it.
    pub audience: Audience,
    /// Whose call makes others hear it.
    pub trigger: Trigger,
    /// Owner-triggered plays a second, for each client. The burst is one second's worth.
    pub max_rate: f32,
    /// Whether it repeats until stopped.
    pub looped: bool,
    /// Its level.
    pub volume: Decibels,
    /// Each play picks a speed between these two.
    pub pitch: [f32; 2],
    /// The cutoff of its low-pass filter, if it has one.
    pub lowpass_hz: Option<f32>,
    /// Its volume control.
    pub group: Group,
    /// Other groups that it also feeds, each at a level in decibels.
    pub sends: Vec<(Group, f32)>,
    /// How many copies play at once on one client.
    pub limit: Option<Limit>,
    /// Its weight against other cues when bytes or voices run short.
    pub priority: f32,
    /// Others are told its position only to this many metres, and not whose it is.
    pub concealed: Option<f32>,
    /// Whether those who follow a player hear it when that player does.
    pub spectators: bool,
    /// Whether it slows and pauses with the game. If unset, its group decides.
    pub game_time: Option<bool>,
    /// The cues that it stops as it starts.
    pub stops: Vec<CueId>,
    /// What it adds to signals of the world as it starts.
    pub raises: Vec<(Signal, f32)>,
    /// The speed of the bullet that it is the sound of. It is heard from where that passes.
    pub flyby: Option<f32>,
    /// Its beat.
    pub tempo: Option<Tempo>,
    /// Whose beat it waits for.
    pub sync: Option<Sync>,
    /// Which others it waits its turn among.
    pub queue: Option<Queue>,
    /// Whether its subtitles and its text are shown.
    pub subtitles: bool,
    /// What it sounds like, for players who cannot hear it.
    pub caption: Localised<String>,
}

/// Why a cue cannot go in a bank.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cue `{cue}`: `{key}` {problem}")]
pub struct CueError {
    /// The cue's name.
    pub cue: String,
    /// The bank key at fault, or `name`.
    pub key: &'static str,
    /// What it should have been.
    pub problem: &'static str,
}

impl Cue {
    /// The most takes in `sounds`, and in `owner_sounds`.
    pub const MAX_TAKES: usize = 1024;
    /// The longest name, in bytes.
    pub const MAX_NAME_BYTES: usize = 256;
    /// The longest take: a day.
    const MAX_DURATION_S: f64 = 86_400.0;

    /// A cue with every optional key at its default.
    pub fn new(name: impl Into<String>, kind: Kind, sounds: Vec<Take>) -> Self {
        Self {
            name: name.into(),
            kind,
            sounds,
            owner_sounds: Vec::new(),
            graph: None,
            owner_graph: None,
            inputs: Vec::new(),
            stream: false,
            streams: BTreeMap::new(),
            feed: false,
            attenuation: Falloff::default(),
            radiation: Radiation::default(),
            occlusion: true,
            reverb: None,
            reflections: false,
            audience: Audience::default(),
            trigger: Trigger::default(),
            max_rate: 20.0,
            looped: false,
            volume: Decibels(0.0),
            pitch: [1.0; 2],
            lowpass_hz: None,
            group: Group::default(),
            sends: Vec::new(),
            limit: None,
            priority: 1.0,
            concealed: None,
            spectators: true,
            game_time: None,
            stops: Vec::new(),
            raises: Vec::new(),
            flyby: None,
            tempo: None,
            sync: None,
            queue: None,
            subtitles: true,
            caption: Localised::default(),
        }
    }

    /// Makes it a cue whose samples the game supplies. To all but playback that is a loop of one
    /// take, which each client starts for itself.
    #[must_use]
    pub fn into_feed(self) -> Self {
        let sounds = vec![Take::unloaded("", 1.0)];
        Self { feed: true, looped: true, trigger: Trigger::Each, sounds, ..self }
    }

    /// The longest that one play can last: infinite for a loop.
    pub fn longest_s(&self) -> f64 {
        if self.looped {
            return f64::INFINITY;
        }
        let longest_s = |as_owner| match self.graph_for(as_owner) {
            Some(graph) => graph.longest_s(),
            None => self.takes_for(as_owner).iter().map(|take| take.duration_s).fold(0.0, f64::max),
        };
        longest_s(false).max(longest_s(true)) / f64::from(self.pitch[0])
    }

    /// Whether it only stands for a cue that this machine lacks.
    pub fn is_missing(&self) -> bool {
        self.sounds.is_empty() && self.graph.is_none()
    }

    /// Whether its owner hears something else than others do.
    pub fn has_first_person(&self) -> bool {
        !self.owner_sounds.is_empty() || self.owner_graph.is_some()
    }

    /// The takes that a listener hears, given whether they own it.
    pub fn takes_for(&self, is_owner: bool) -> &[Take] {
        if is_owner && self.has_first_person() { &self.owner_sounds } else { &self.sounds }
    }

    /// The graph that plays those.
    pub fn graph_for(&self, is_owner: bool) -> Option<&Graph> {
        if is_owner && self.has_first_person() { &self.owner_graph } else { &self.graph }.as_ref()
    }

    /// Whether it loops one of the takes that a listener hears.
    pub fn loops_take(&self, is_owner: bool, take: usize) -> bool {
        let loops = |form: &Form| matches!(*form, Form::Take { index, looped: true } if usize::from(index) == take);
        self.graph_for(is_owner)
            .map_or(self.looped, |graph| graph.nodes.iter().any(|it| loops(&it.form)))
    }

    /// Whether it keeps the place and the signals that it had as it set out.
    pub fn is_in_flight(&self) -> bool {
        self.kind == Kind::Spatial
            && !self.looped
            && (self.radiation.travel || self.flyby.is_some())
    }

    /// Whether a listener hears it from a place, given whether they own it.
    pub fn is_placed_for(&self, is_owner: bool) -> bool {
        self.kind == Kind::Spatial && !(is_owner && self.has_first_person())
    }

    /// Whether a listener needs to know which way its emitter faces.
    pub fn is_directional(&self) -> bool {
        let is_offset = || self.graph.as_ref().is_some_and(Graph::is_directional);
        self.kind == Kind::Spatial && (self.radiation.cone.is_some() || is_offset())
    }

    /// Whether a listener needs to know how fast its emitter moves.
    pub fn has_doppler(&self) -> bool {
        self.kind == Kind::Spatial && self.radiation.doppler > 0.0
    }

    /// The factor on the level's reverb.
    pub fn wetness(&self) -> f32 {
        self.reverb.unwrap_or(f32::from(self.kind == Kind::Spatial))
    }

    /// Whether it slows and pauses with the game. By default, all but menus, music and chat do.
    pub fn follows_game_time(&self) -> bool {
        self.game_time.unwrap_or(self.group.follows_game_time())
    }

    /// How fast it plays while the game runs at `time_scale`.
    pub fn pace(&self, time_scale: f32) -> f32 {
        if self.follows_game_time() { time_scale } else { 1.0 }
    }

    fn takes(&self) -> impl Iterator<Item = &Take> {
        self.sounds.iter().chain(&self.owner_sounds)
    }

    pub(super) fn fault(&self, key: &'static str, problem: &'static str) -> CueError {
        CueError { cue: self.name.clone(), key, problem }
    }

    /// Checks its graphs and what goes with them, and makes them ready to play.
    pub(super) fn compile(&mut self) -> Result<(), CueError> {
        let is_sound = |input: &Input| {
            let is_gridded = !matches!(input.mode, Mode::Timed { grid_s, .. } if !(0.0..=86_400.0).contains(&grid_s));
            input.spec.fault().is_none() && is_gridded
        };
        let is_brief = self.kind == Kind::Spatial && !self.looped;
        let is_flown = self.flyby.is_none_or(|speed| is_brief && (1.0..=1e5).contains(&speed));
        let is_paced = self.tempo.is_none_or(|tempo| {
            (1.0..=1000.0).contains(&tempo.bpm) && (1..=64).contains(&tempo.beats_per_bar)
        });
        let is_queued = self.queue.is_none_or(|queue| (0.0..=600.0).contains(&queue.max_wait_s));
        let rules = [
            (self.inputs.len() <= Input::MAX, "graph", "reads too many signals: the limit is 16"),
            (self.inputs.iter().all(is_sound), "graph", "is damaged"),
            (
                is_flown,
                "flyby",
                "must be from 1 to 100,000 m/s, on a spatial cue that does not loop",
            ),
            (is_paced, "tempo", "must be from 1 to 1,000, with 1 to 64 beats in a bar"),
            (self.tempo.is_none() || self.pitch == [1.0; 2], "tempo", "cannot go with a `pitch`"),
            (is_queued, "max_wait", "must be from 0 to 600 s"),
            (self.queue.is_none() || !self.looped, "queue", "is only for cues that do not loop"),
            (self.stops.len() <= 64, "stops", "must name at most 64 cues"),
            (self.raises.iter().all(|(_, by)| by.is_finite()), "raises", "needs finite numbers"),
        ];
        if let Some((_, key, problem)) = rules.into_iter().find(|(holds, ..)| !holds) {
            return Err(self.fault(key, problem));
        }
        let graphs = [(&mut self.graph, &self.sounds), (&mut self.owner_graph, &self.owner_sounds)];
        let compiled = graphs.into_iter().try_for_each(|(graph, takes)| {
            graph.as_mut().map_or(Ok(()), |graph| graph.compile(takes, &self.inputs))
        });
        compiled.map_err(|(key, problem)| self.fault(key, problem))?;
        match self.looped || self.longest_s().is_finite() {
            true => Ok(()),
            false => {
                Err(self.fault("graph", "never ends: give the cue `loop = true`, or a `length`"))
            }
        }
    }

    pub(super) fn validate(&self) -> Result<(), CueError> {
        let require = |holds: bool, key: &'static str, problem: &'static str| {
            if holds { Ok(()) } else { Err(self.fault(key, problem)) }
        };
        let named = (1..=Self::MAX_NAME_BYTES).contains(&self.name.len());
        require(named, "name", "must be 1 to 256 bytes long")?;
        let printable = !self.name.contains(char::is_control);
        require(printable, "name", "must not hold control characters")?;

        let counted = !self.is_missing() && self.sounds.len() <= Self::MAX_TAKES;
        require(counted, "sounds", "must list 1 to 1,024 sounds")?;
        let counted = self.owner_sounds.len() <= Self::MAX_TAKES;
        require(counted, "owner_sounds", "must list at most 1,024 sounds")?;
        let timed = |take: &Take| take.duration_s > 0.0 && take.duration_s <= Self::MAX_DURATION_S;
        require(self.takes().all(timed), "sounds", "must each last between one frame and a day")?;
        let is_inside = |take: &Take| {
            take.repeats_s
                .is_none_or(|[from, to]| 0.0 <= from && from < to && to <= take.duration_s)
        };
        require(self.takes().all(is_inside), "sounds", "must have their loop points inside them")?;

        let is_bare = self.sounds.len() == 1 && !self.has_first_person() && !self.stream;
        require(!self.feed || self.graph.is_none(), "feed", "cannot go with a graph or a curve")?;
        let is_own = self.looped && self.trigger == Trigger::Each;
        let fed = !self.feed || is_bare && is_own;
        require(fed, "feed", "cannot go with sounds, streaming or a trigger")?;

        let paired = self.kind == Kind::Spatial || !self.has_first_person();
        require(paired, "owner_sounds", "is only for spatial cues: other kinds are flat already")?;
        let addressed = self.kind != Kind::Local || self.audience == Audience::Everyone;
        require(addressed, "audience", "is not for local cues, which only their owner hears")?;
        self.attenuation.validate().map_err(|error| self.fault(error.key, error.problem))?;
        self.radiation.fault().map_or(Ok(()), |(key, problem)| Err(self.fault(key, problem)))?;

        require((0.0..=4.0).contains(&self.wetness()), "reverb", "must be from 0 to 4")?;
        let brief = !self.reflections || self.kind == Kind::Spatial && !self.looped && !self.stream;
        require(brief, "reflections", "is only for spatial cues that neither loop nor stream")?;

        let hideable = self.kind == Kind::Spatial || self.concealed.is_none();
        require(hideable, "concealed", "is only for spatial cues: other kinds have no position")?;
        let gridded = self.concealed.is_none_or(|grid_m| (0.1..=1000.0).contains(&grid_m));
        require(gridded, "concealed", "must be a grid size from 0.1 to 1,000 m")?;
        require(
            (0.001..=1000.0).contains(&self.priority),
            "priority",
            "must be from 0.001 to 1,000",
        )?;
        self.limit
            .and_then(Limit::fault)
            .map_or(Ok(()), |key| Err(self.fault(key, Limit::RULE)))?;
        require(GroupSpec::are_valid_sends(&self.sends), "sends", GroupSpec::SENDS_RULE)?;

        let rated = self.max_rate > 0.0 && self.max_rate <= 1000.0;
        require(rated, "max_rate", "must be above 0 and at most 1,000")?;
        require((-120.0..=40.0).contains(&self.volume.0), "volume_db", "must be from -120 to 40")?;
        let pitched = self.pitch.iter().all(|pitch| (0.0625..=16.0).contains(pitch));
        require(
            pitched,
            "pitch",
            "must be from 0.0625 to 16: it is a speed, where 1 is as recorded",
        )?;
        require(self.pitch[0] <= self.pitch[1], "pitch", "must be [lowest, highest]")?;
        let filtered = self.lowpass_hz.is_none_or(|hz| (10.0..=96_000.0).contains(&hz));
        require(filtered, "lowpass_hz", "must be from 10 to 96,000")
    }
}
