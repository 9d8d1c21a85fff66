//! Plays Cuecast through [kira], in place of its own mixer. Cuecast still decides who hears what,
//! when and from where. This is also the model for FMOD or Wwise, of [the rules](cuecast::command)
//! that a mixer must follow.
//!
//! ```
//! # use std::time::Duration;
//! use cuecast::{Bank, Output, Setup};
//! use cuecast_kira::{Mixer, kira::track::TrackBuilder};
//! # let mut manager = kira::AudioManager::<kira::backend::mock::MockBackend>::new(Default::default()).unwrap();
//! # let (bank, now) = (Bank::new(), Duration::ZERO);
//!
//! let mut audio = Setup::new(&bank).output(Output::Commands).solo();
//! let mut mixer = Mixer::new(manager.add_sub_track(TrackBuilder::new())?)?;
//! // Once a frame:
//! audio.update(now);
//! while let Some(command) = audio.poll_command() {
//!     mixer.handle(command);
//! }
//! mixer.update(now);
//! # Ok::<(), kira::ResourceLimitReached>(())
//! ```
//!
//! It has clips, streams, loops, fades, pitch, filters, panning, falloff, walls, the groups' volumes
//! and a limiter. For a sound card, depend on kira yourself with its `cpal` feature.
//!
//! # Limits
//!
//! - It leaves out effects, sends, ducking, reverb, the dynamic range setting, headphone 3D and
//!   feeds. [`Mixer::set_bus_track`] puts kira's own effects on a bus.
//! - Clips start on their exact frame, so sequences are gapless. A join is out once when the game's
//!   clock is matched to the device's again: by up to a callback in the first second, by about 3 or
//!   10 ms as the two drift apart, and by the length of any stall.
//! - A stream opens its file in [`Mixer::update`], and is late if kira has not decoded it in time.
//!   One with over two channels is dropped. Clips of any width are folded down to stereo.
//! - A clip's copy is let go with the clip, but kira holds a bus's spent sounds until its next.
//! - The limiter does not look ahead, so it flattens the first wave of an overload.

mod buses;
mod clips;
mod clock;
mod fader;
mod limiter;
mod mixer;
mod sound;
mod space;
mod track;
mod voice;

pub use kira;
pub use mixer::Mixer;
