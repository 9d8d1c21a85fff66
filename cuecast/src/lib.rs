//! Multiplayer game audio. Declare each sound once as a cue, and make the same call wherever your
//! gameplay code runs: the server decides who hears it, and each client plays it once, on time and
//! in the right place.
//!
//! Start with a [`Bank`] of cues and a [`Cuecast`], which is one machine: solo, host, client or
//! dedicated server. Units are metres and seconds, and axes are right-handed with Y up. At yaw 0 a
//! listener faces -Z with +X to the right.
//!
//! Clocks and the network's times are `Duration`s. Any other time is a number of seconds, with `_s`
//! in its name. A struct that says it has private fields and has a default is built with
//! `..Default::default()`, which leaves it room to grow.
//!
//! A spatial cue cannot be played without a place:
//!
//! ```compile_fail,E0277
//! # use cuecast::*;
//! # let mut bank = Bank::new();
//! let equip = bank.add("equip", CueSpec::spatial(Sound::tone(440.0, 0.2))).unwrap();
//! Cuecast::solo(&bank).play(equip);
//! ```
//!
//! With one, it compiles:
//!
//! ```
//! # use cuecast::*;
//! # let mut bank = Bank::new();
//! let equip = bank.add("equip", CueSpec::spatial(Sound::tone(440.0, 0.2))).unwrap();
//! Cuecast::solo(&bank).play(equip.at([3.0, 0.0, 0.0]));
//! ```
//!
//! And a local cue cannot be broadcast:
//!
//! ```compile_fail,E0599
//! # use cuecast::*;
//! # let mut bank = Bank::new();
//! let click = bank.add("click", CueSpec::local(Sound::tone(440.0, 0.2))).unwrap();
//! Cuecast::solo(&bank).play(click.here().to_team(TeamId(1)));
//! ```
//!
//! # Features
//!
//! | Feature | Default | Gives |
//! | --- | --- | --- |
//! | `mixer` | yes | The built-in mixer. Implies `decode` |
//! | `decode` | yes | Reading WAV, Ogg Vorbis, MP3, FLAC and AIFF files |
//! | `udp` | yes | A ready transport over renet, its tokens, and a dedicated server's authority |
//! | `renet2` | no | A channel on the game's own renet 2 connection |
//! | `sofa` | no | Loading another head for headphone 3D. Implies `mixer` |
//! | `device` | no | Playing through the sound card. On Linux it needs the ALSA headers to build |
//! | `pulseaudio` | no | On Linux, talking to a PulseAudio or PipeWire server directly. Implies `device` |

#[cfg(feature = "udp")]
pub mod authority;
mod axes;
mod bank;
mod call;
mod clock;
pub mod command;
mod cue;
mod error;
#[cfg(feature = "sofa")]
mod hrtf;
pub mod level;
mod machine;
mod output;
#[cfg(feature = "renet2")]
pub mod renet2;
mod setup;
mod sound;
mod spec;
pub mod trace;
#[cfg(feature = "udp")]
pub mod udp;
mod watcher;

pub use axes::Axes;
pub use bank::Bank;
pub use call::{Call, Outcome, Playable};
pub use cue::{Cue, CueKind, Global, Local, SharedKind, Spatial};
#[cfg(feature = "mixer")]
pub use cuecast_engine::{
    Counters as MixerCounters, DeviceInfo, DeviceState, Feed, Renderer, devices,
};
pub use cuecast_playback::{DynamicRange, Playing, Settings, Subtitle, Volumes};
pub use cuecast_server::Traffic;
pub use cuecast_shared::bank::{
    Audience, Cone, Control, ControlSpec, Group, GroupSpec, Limit, Mix, MixSpec, Trigger, WhenFull,
};
pub use cuecast_shared::command::Head;
pub use cuecast_shared::hearing::{Bleed, Query};
pub use cuecast_shared::playhead::Change;
pub use cuecast_shared::signal::{Signal, SignalValue};
pub use cuecast_shared::stage::Emitter;
pub use cuecast_shared::trace::{Counters, Reason, Side};
pub use cuecast_shared::{EmitterId, PlayerId, Pose, Rolloff, ScopeId, Status, TeamId, WorldId};
pub use error::Error;
#[cfg(feature = "sofa")]
pub use hrtf::Hrtf;
pub use level::Level;
pub use machine::{Cuecast, Layer, Peer};
pub use output::Output;
pub use setup::Setup;
pub use sound::Sound;
pub use spec::CueSpec;
pub use watcher::Watcher;

/// The longest datagram that [`Cuecast::poll_datagram`] gives, or that is accepted.
pub const MAX_DATAGRAM_BYTES: usize = cuecast_shared::wire::MAX_DATAGRAM_BYTES;

/// What a group can do to its sound. See [`GroupSpec`] and [`Cuecast::set_effects`].
pub mod effect {
    pub use cuecast_shared::effect::{
        Compression, Compressor, Convolution, Delay, Ducker, Ducking, Effect, Filter, FilterShape,
        Limiter, Multiband, Reverb, Tap,
    };
}

/// The examples in the README and the manual run as tests.
#[cfg(all(doctest, feature = "mixer", feature = "udp"))]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/hosting.md")]
    struct Hosting;
    #[doc = include_str!("../../docs/serve.md")]
    struct Serve;
    #[doc = include_str!("../../docs/who-hears-what.md")]
    struct WhoHearsWhat;
    #[doc = include_str!("../../docs/mixing.md")]
    struct Mixing;
    #[doc = include_str!("../../docs/level.md")]
    struct Level;
    #[doc = include_str!("../../docs/debugging.md")]
    struct Debugging;
    #[doc = include_str!("../../docs/sound-design.md")]
    struct SoundDesign;
    #[doc = include_str!("../../docs/presets.md")]
    struct Presets;
    #[doc = include_str!("../../docs/integration.md")]
    struct Integration;
    #[doc = include_str!("../../docs/speech.md")]
    struct Speech;
}
