//! Carries out commands, and decides which voices have tracks.

use std::collections::BTreeMap;
use std::time::Duration;

use cuecast::Pose;
use cuecast::command::{BusId, Command, VoiceId};
use kira::ResourceLimitReached;
use kira::track::{TrackBuilder, TrackHandle};

use crate::buses::Buses;
use crate::clips::Clips;
use crate::clock::Clock;
use crate::limiter::Limiter;
use crate::voice::Voice;

const DEFAULT_MAX_VOICES: usize = 64;
const MOST_VOICES: usize = 4096;

/// One machine's sounds, on one of kira's tracks.
pub struct Mixer {
    /// kira removes a track whose handle is dropped.
    _track: TrackHandle,
    clock: Clock,
    buses: Buses,
    clips: Clips,
    waiting: Vec<Command>,
    voices: BTreeMap<VoiceId, Voice>,
    max_voices: usize,
    listener: Option<Pose>,
    dropped: u64,
}

impl Mixer {
    /// Everything plays beneath this track, whose own effects follow the limiter. It fails if the
    /// track has no room for a sub-track.
    pub fn new(mut track: TrackHandle) -> Result<Self, ResourceLimitReached> {
        let clock = Clock::default();
        let root = TrackBuilder::new()
            .with_built_effect(Box::new(Limiter::default()))
            .with_built_effect(Box::new(clock.rendered().clone()));
        Ok(Self {
            buses: Buses::new(track.add_sub_track(root)?, DEFAULT_MAX_VOICES),
            _track: track,
            clock,
            clips: Clips::default(),
            waiting: Vec::new(),
            voices: BTreeMap::new(),
            max_voices: DEFAULT_MAX_VOICES,
            listener: None,
            dropped: 0,
        })
    }

    /// Takes a command, to carry out at the next [`update`](Self::update). The game may act on it
    /// too, alter it or keep it back.
    pub fn handle(&mut self, command: Command) {
        self.waiting.push(command);
    }

    /// Brings kira up to date. Call it once a frame, with the time that the machine was last given.
    pub fn update(&mut self, now: Duration) {
        self.clock.update(now.as_secs_f64());
        for command in std::mem::take(&mut self.waiting) {
            self.obey(command);
        }
        self.voices.retain(|_, voice| {
            voice.follow(self.listener, &self.clock);
            let is_lost = voice.is_lost(&self.clock);
            self.dropped += u64::from(is_lost);
            !is_lost && !voice.is_over(&self.clock)
        });
        self.share_tracks();
        self.clips.prune();
    }

    /// Ends every sound, and forgets all that the machine has said. Call it before the first command
    /// of another machine. What was set on this mixer stays.
    pub fn clear(&mut self) {
        self.waiting.clear();
        self.voices.clear();
        self.buses.clear();
        self.listener = None;
    }

    /// Sets how many voices are mixed at once: 64 by default, and up to 4,096. Beyond that, those
    /// whose loudness times priority is least keep their place in silence until there is room.
    pub fn set_max_voices(&mut self, max_voices: usize) {
        self.max_voices = max_voices.min(MOST_VOICES);
        self.buses.make_room(self.max_voices);
    }

    /// Says how to build a bus's track, so that it can have kira's effects and sends. Its effects
    /// come before the bus's gain, and its capacity for sub-tracks is overruled.
    ///
    /// kira cannot move a track, so `build` is called again whenever one has to be replaced, as when
    /// a later bank re-routes its group. To control an effect, link it to one of kira's modulators.
    pub fn set_bus_track(
        &mut self,
        bus: BusId,
        build: impl FnMut() -> TrackBuilder + Send + Sync + 'static,
    ) {
        self.buses.set_builder(bus, Box::new(build));
    }

    /// How many voices are waiting in silence for room.
    pub fn virtual_voices(&self) -> usize {
        self.voices.values().filter(|voice| !voice.has_track()).count()
    }

    /// How many voices have been given up: one-shots over 0.5 s late, feeds, and streams that kira
    /// could not read.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    fn obey(&mut self, command: Command) {
        let Self { clock, voices, buses, .. } = self;
        let mut with = |id, act: &dyn Fn(&mut Voice)| _ = voices.get_mut(&id).map(act);
        match command {
            Command::Start(id, start) => match Voice::new(start, clock) {
                Some(voice) => _ = voices.insert(id, voice),
                None => self.dropped += 1,
            },
            Command::Ramp { voice, parameter, to, over_s } => {
                with(voice, &|it| it.ramp(parameter, to, over_s, clock))
            }
            Command::Move { voice, position, teleport } => {
                with(voice, &|it| it.place(position, teleport))
            }
            Command::Path(voice, path) => with(voice, &|it| it.set_path(path)),
            Command::Stop { voice, at_s, fade_s } => {
                with(voice, &|it| it.stop(at_s, fade_s, clock))
            }
            Command::Listener(pose) => self.listener = pose,
            Command::Route { bus, parent } => buses.route(bus, parent),
            Command::BusGain { bus, to, over_s } => buses.set_gain(bus, to, over_s, clock),
            _ => {}
        }
    }

    fn share_tracks(&mut self) {
        let Self { clock, voices, buses, clips, .. } = self;
        for voice in voices.values_mut().filter(|voice| !buses.has_track(voice.bus())) {
            voice.release_track();
        }
        let weigh = |voice: &Voice| voice.weight(clock) * buses.loudness(voice.bus(), clock);
        let mut ranked: Vec<_> = voices.iter().map(|(&id, voice)| (weigh(voice), id)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (rank, (_, id)) in ranked.into_iter().enumerate() {
            let Some(voice) = voices.get_mut(&id) else { continue };
            if rank >= self.max_voices {
                voice.release_track();
            } else if let Some(bus) = buses.track(voice.bus(), clock).filter(|_| !voice.has_track())
            {
                voice.take_track(bus, clips, clock);
            }
        }
    }
}
