//! Where a client's voice commands go.

use std::collections::VecDeque;

#[cfg(feature = "mixer")]
use cuecast_engine::{Config, Engine, Renderer};
use cuecast_shared::command::{Command, Fate, VoiceId};

/// With this many commands uncollected, the oldest is dropped.
const MAX_WAITING: usize = 1 << 20;

/// Where a player's sound comes out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// The sound device, in stereo, which the first sound opens. With no device, or without the
    /// `device` feature, the machine says so once and carries on.
    #[cfg(feature = "mixer")]
    #[default]
    Device,
    /// The same, for more or fewer speakers than two. A device with fewer gets them folded down.
    #[cfg(feature = "mixer")]
    Speakers {
        /// 1 for mono, 6 for 5.1 or 8 for 7.1.
        channels: usize,
    },
    /// A [`Renderer`] for your own audio callback, from [`take_renderer`](crate::Cuecast::take_renderer).
    #[cfg(feature = "mixer")]
    Callback {
        /// Frames a second, from 1,000 to 768,000.
        rate_hz: u32,
        /// Channels, in WAV order. Any past the eighth are silent.
        channels: usize,
    },
    /// A [`Renderer`] with no clock, for a recording or a test. Its first frame is the time of the
    /// first update, and the same calls give the same samples. For every sound to start on its
    /// exact frame, keep it 256 frames or more behind the latest update.
    #[cfg(feature = "mixer")]
    Offline {
        /// Frames a second, from 1,000 to 768,000.
        rate_hz: u32,
        /// Channels, in WAV order. Any past the eighth are silent.
        channels: usize,
    },
    /// No mixer: [`poll_command`](crate::Cuecast::poll_command) gives what yours should do.
    #[cfg_attr(not(feature = "mixer"), default)]
    Commands,
}

/// An opened [`Output`].
#[derive(Default)]
pub(crate) struct Outlet {
    #[cfg(feature = "mixer")]
    pub engine: Option<Engine>,
    #[cfg(feature = "mixer")]
    pub renderer: Option<Renderer>,
    pub waiting: VecDeque<Command>,
}

#[cfg(feature = "mixer")]
impl Outlet {
    pub fn new(output: Output, max_voices: usize) -> Self {
        let config = Config { max_voices, buses: cuecast_playback::MAX_BUSES, ..Config::default() };
        let with =
            |sample_rate_hz: u32, channels: usize| Config { sample_rate_hz, channels, ..config };
        let both = |(engine, renderer): (Engine, Renderer)| (Some(engine), Some(renderer));
        let (engine, renderer) = match output {
            Output::Device => (Some(Engine::device(config)), None),
            Output::Speakers { channels } => {
                (Some(Engine::device(Config { channels, ..config })), None)
            }
            Output::Callback { rate_hz, channels } => both(Engine::paced(with(rate_hz, channels))),
            Output::Offline { rate_hz, channels } => both(Engine::offline(with(rate_hz, channels))),
            Output::Commands => (None, None),
        };
        Self { engine, renderer, waiting: VecDeque::new() }
    }

    pub fn choose_device(&mut self, id: Option<String>) {
        if let Some(engine) = &mut self.engine {
            engine.choose_device(id);
        }
    }

    pub fn update(&mut self, now_s: f64) {
        self.engine.iter_mut().for_each(|engine| engine.update(now_s));
    }

    pub fn poll_fate(&mut self) -> Option<(VoiceId, Fate)> {
        self.engine.as_mut()?.poll_fate()
    }
}

#[cfg(not(feature = "mixer"))]
impl Outlet {
    pub fn new(_: Output, _max_voices: usize) -> Self {
        Self::default()
    }

    pub fn choose_device(&mut self, _id: Option<String>) {}

    pub fn update(&mut self, _now_s: f64) {}

    pub fn poll_fate(&mut self) -> Option<(VoiceId, Fate)> {
        None
    }
}

impl Outlet {
    #[inline]
    pub fn send(&mut self, command: Command) {
        #[cfg(feature = "mixer")]
        if let Some(engine) = &mut self.engine {
            return engine.send(command);
        }
        self.keep(command);
    }

    fn keep(&mut self, command: Command) {
        if self.waiting.len() == MAX_WAITING {
            self.waiting.pop_front();
        }
        self.waiting.push_back(command);
    }
}
