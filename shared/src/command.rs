//! What a mixer is told. Commands name voices and buses, never cues or owners.
//!
//! The rules that a mixer must follow are with `cuecast::command`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::More;
use crate::effect::Effect;
use crate::{Clip, Falloff, Pose, Stream};

/// A playing source. The sender picks the number, and never reuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VoiceId(pub u64);

/// A place where voices are summed. Every bus feeds the master until it is routed elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BusId(pub u16);

impl BusId {
    /// The bus that goes to the speakers.
    pub const MASTER: Self = Self(0);
}

/// Samples that arrive while they play, as registered with the mixer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FeedId(pub u32);

/// What a voice reads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// Samples in memory.
    Clip {
        /// The samples.
        clip: Clip,
        /// Whether it repeats until stopped.
        looped: bool,
    },
    /// A file, decoded as it plays.
    Stream {
        /// The file.
        stream: Arc<Stream>,
        /// Whether it repeats until stopped.
        looped: bool,
    },
    /// Samples that another thread supplies, such as voice chat.
    #[doc(hidden)]
    Feed(FeedId),
    /// An endless full-scale sine wave.
    #[doc(hidden)]
    Sine {
        /// Its frequency at pitch 1.
        hz: f32,
    },
}

/// Whether a voice has a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Placement {
    /// In the listener's head, keeping its channels.
    Flat,
    /// In the world, mixed to mono. It is silent while there is no listener.
    Placed {
        /// Where, in metres.
        position: [f64; 3],
        /// How it fades with distance.
        falloff: Falloff,
    },
}

/// How a placed voice reaches the listener, where that is not a straight line through open air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Path {
    /// The direction from the listener in which it seems to lie, on the world's axes. The further
    /// that its length is below 1, the more the sound surrounds them.
    pub direction: [f32; 3],
    /// The distance that its falloff uses.
    pub length_m: f32,
    /// Further gains for bass (under 300 Hz), middle, and treble (over 3.2 kHz).
    pub band_gains: [f32; 3],
}

/// Everything that a voice starts with.
#[derive(Clone, Debug)]
pub struct Start {
    /// What it reads.
    pub source: Source,
    /// When its first sample sounds. For a time that has passed, see the module's rules.
    pub at_s: f64,
    /// How far into the source it begins, in the source's own seconds. Loops wrap.
    pub offset_s: f64,
    /// How long it takes to rise from silence. At 0 its attack is left as it is.
    pub fade_in_s: f32,
    /// The factor on its samples.
    pub gain: f32,
    /// The factor on its speed.
    pub pitch: f32,
    /// The cutoff of its low-pass filter, if it has one.
    pub lowpass_hz: Option<f32>,
    /// The cutoff of its high-pass filter, if it has one.
    pub highpass_hz: Option<f32>,
    /// Where a flat voice lies, as for [`Parameter::Pan`].
    pub pan: f32,
    /// Whether it has a place.
    pub placement: Placement,
    /// How it reaches the listener, if it is placed and that is not by a straight line.
    pub path: Option<Path>,
    /// The bus that it feeds.
    pub bus: BusId,
    /// Its loudness at the listener is multiplied by this when voices run short.
    pub priority: f32,
    /// The radius of a placed voice. The nearer the listener is to that, the more it surrounds them.
    pub spread_m: f32,
    #[doc(hidden)]
    pub more: More,
}

impl Start {
    /// A flat voice at full volume on the master bus.
    #[doc(hidden)]
    pub fn new(source: Source, at_s: f64) -> Self {
        Self {
            source,
            at_s,
            offset_s: 0.0,
            fade_in_s: 0.0,
            gain: 1.0,
            pitch: 1.0,
            lowpass_hz: None,
            highpass_hz: None,
            pan: 0.0,
            placement: Placement::Flat,
            path: None,
            bus: BusId::MASTER,
            priority: 1.0,
            spread_m: 0.0,
            more: More,
        }
    }
}

/// A number on a voice that can change while it plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Parameter {
    /// The factor on its samples.
    Gain,
    /// The factor on its speed.
    Pitch,
    /// The cutoff of its low-pass filter. Above what can be heard, it has none.
    LowpassHz,
    /// The cutoff of its high-pass filter. Under 10 Hz it has none.
    HighpassHz,
    /// Where a flat voice lies, from -1 on the left to 1 on the right, at constant power: at 0 it
    /// is left as it is, and at either end that side is 3 dB up. A placed voice ignores it.
    Pan,
    /// The gain at which it also feeds this bus, from 0. It feeds it what it does its own.
    Send(BusId),
}

/// How headphone 3D is fitted to the player. A value outside its range is clamped to it, and one
/// that is not a number takes its default.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Head {
    /// From 0, which is plain panning, to 1, the default.
    pub strength: f32,
    /// From 0.5 to 1.5 times the measured head. It scales the delay between the ears, and the
    /// frequencies that tell front from back and above from below.
    pub size: f32,
    /// A shelf from 4 kHz on placed sounds, from -12 to 12 dB.
    pub treble_db: f32,
    /// Keeps the whole delay between the ears at any strength. It also gives plain panning one.
    pub ear_delay: bool,
    /// How many of the most important voices have ear filters of their own: 32 by default. The rest
    /// share an ambisonic bus, which costs about half as much and is a little less sharp.
    pub own_filters: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

impl Default for Head {
    fn default() -> Self {
        Self {
            strength: 1.0,
            size: 1.0,
            treble_db: 0.0,
            ear_delay: false,
            own_filters: 32,
            more: More,
        }
    }
}

impl Head {
    /// With every number in its range.
    #[doc(hidden)]
    #[must_use]
    pub fn clamped(self) -> Self {
        let default = Self::default();
        let within = |value: f32, default: f32, least, most| {
            if value.is_nan() { default } else { value.clamp(least, most) }
        };
        Self {
            strength: within(self.strength, default.strength, 0.0, 1.0),
            size: within(self.size, default.size, 0.5, 1.5),
            treble_db: within(self.treble_db, default.treble_db, -12.0, 12.0),
            ..self
        }
    }
}

/// A measured head, in the form that the built-in mixer keeps its own.
#[derive(Clone, PartialEq)]
pub struct Hrtf(#[doc(hidden)] pub Arc<[f32]>);

impl std::fmt::Debug for Hrtf {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Hrtf")
    }
}

/// One effect on a bus.
#[derive(Clone, Debug)]
pub struct Insert {
    /// The effect. The name of its side chain means nothing to a mixer.
    pub effect: Effect,
    /// The bus that it listens to, after that bus's own effects and gain.
    pub side_chain: Option<BusId>,
    #[doc(hidden)]
    pub more: More,
}

/// One instruction to a mixer. A mixer may ignore those that it does not know.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Command {
    /// Starts a voice.
    Start(VoiceId, Start),
    /// Moves a parameter in a straight line, beginning now. For a cutoff, that is in octaves.
    Ramp {
        /// The voice.
        voice: VoiceId,
        /// What changes.
        parameter: Parameter,
        /// Its final value.
        to: f32,
        /// How long that takes. The mixer may take a few milliseconds more, to avoid a click.
        over_s: f32,
    },
    /// Moves a placed voice.
    Move {
        /// The voice.
        voice: VoiceId,
        /// Its new position in metres.
        position: [f64; 3],
        /// Whether it jumps there. If not, the mixer smooths the steps between updates.
        teleport: bool,
    },
    /// Sets how a placed voice reaches the listener, or with `None` goes back to a straight line.
    Path(VoiceId, Option<Path>),
    /// Fades a voice out and ends it. One that has not begun by then never sounds.
    Stop {
        /// The voice.
        voice: VoiceId,
        /// When the fade begins.
        at_s: f64,
        /// How long it takes. The mixer may take a few milliseconds more, to avoid a click.
        fade_s: f32,
    },
    /// Places the listener, or removes it.
    Listener(Option<Pose>),
    /// Makes a bus feed another. It is refused if the bus would come to feed itself.
    Route {
        /// The bus.
        bus: BusId,
        /// The bus that it feeds.
        parent: BusId,
    },
    /// Moves a bus's gain in a straight line, beginning now.
    BusGain {
        /// The bus.
        bus: BusId,
        /// Its final gain.
        to: f32,
        /// How long that takes.
        over_s: f32,
    },
    /// Moves the gain at which a bus also feeds another, after its own gain, beginning now. It is
    /// refused if the bus would come to feed itself.
    BusSend {
        /// The bus.
        bus: BusId,
        /// The other bus.
        into: BusId,
        /// The final gain. At 0 the send is removed.
        to: f32,
        /// How long that takes.
        over_s: f32,
    },
    /// Leans what a bus puts out towards one side of the listener, as for the reverb of a room
    /// that is heard through its door.
    BusAim {
        /// The bus.
        bus: BusId,
        /// As in [`Path::direction`]. At zero, the bus is left as it is.
        direction: [f32; 3],
    },
    /// Sets a bus's effects, which run in order before its gain. If they differ from those that it
    /// has only in their settings, they glide there and keep their tails. If not, the old ones are
    /// crossfaded to the new.
    Effects(BusId, Vec<Insert>),
    /// Chooses between headphone 3D and plain panning.
    Headphones(bool),
    /// Fits headphone 3D to the player, starting from a measured head or else the mixer's own.
    #[doc(hidden)]
    Head(Head, Option<Hrtf>),
}

impl Command {
    /// Moves every time in it to a clock that is this far ahead.
    #[doc(hidden)]
    pub fn delay(&mut self, by_s: f64) {
        if let Self::Start(_, Start { at_s, .. }) | Self::Stop { at_s, .. } = self {
            *at_s += by_s;
        }
    }
}

/// What a mixer has done with a voice of its own accord.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Fate {
    /// It made room for another, and keeps its place in silence.
    Virtual,
    /// It is no longer virtual.
    Restored,
    /// It made room for another, and is gone.
    Stolen,
    /// It reached the mixer too late to be worth playing.
    Late,
}
