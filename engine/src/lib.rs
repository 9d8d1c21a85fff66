//! The real-time spatial mixer: voice commands in, samples out.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.
//!
//! The game's thread holds an [`Engine`], and the audio thread a [`Renderer`] that never locks,
//! logs, allocates or frees.
//!
//! ```
//! use cuecast_engine::{Config, Engine};
//! use cuecast_shared::command::{Command, Source, Start, VoiceId};
//!
//! let (mut engine, mut renderer) = Engine::offline(Config::default());
//! let beep = Start { gain: 0.5, ..Start::new(Source::Sine { hz: 440.0 }, 0.25) };
//! engine.send(Command::Start(VoiceId(1), beep));
//!
//! let mut second = vec![0.0; 2 * 48_000];
//! renderer.render(&mut second);
//! assert_eq!(second.iter().position(|&sample| sample != 0.0), Some(2 * 12_001));
//! ```

mod bus;
mod config;
mod counters;
mod device;
mod drift;
mod effects;
mod fates;
mod feed;
mod handle;
mod hrtf;
mod kernels;
mod limiter;
mod link;
mod mixer;
mod renderer;
mod space;
mod speakers;
mod time;
mod voice;

pub use config::{Config, Instructions};
pub use counters::Counters;
pub use device::{DeviceInfo, DeviceState, devices};
pub use feed::Feed;
pub use handle::Engine;
pub use hrtf::{Measurement, derive_hrtf};
pub use renderer::Renderer;

/// The frames mixed at a time, whatever the caller asks for. Gains glide across one, so a longer
/// chunk would be cheaper but would blur fast movement and add latency.
const CHUNK: usize = 128;

/// How far the mix can run ahead of the output: the chunk being handed out, and the one that the
/// limiter is looking at. A command takes effect on its exact frame if it is sent while
/// [`Renderer::frames_rendered`] is at least this far short of it.
pub const LOOKAHEAD_FRAMES: u64 = 2 * CHUNK as u64;
