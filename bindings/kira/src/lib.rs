//! Plays Cuecast through [kira], in place of its own mixer. Cuecast still decides who hears what,
//! when and from where. This is also the model for FMOD or Wwise.
//!
//! ```
//! # use std::time::Duration;
//! use cuecast::{Bank, Output, Setup};
//! use kira::track::TrackBuilder;
//! # let mut manager = kira::AudioManager::<kira::backend::mock::MockBackend>::new(Default::default()).unwrap();
//! # let (bank, now) = (Bank::new(), Duration::ZERO);
//!
//! let mut audio = Setup::new(&bank).output(Output::Commands).solo();
//! let mut mixer = cuecast_kira::Mixer::new(manager.add_sub_track(TrackBuilder::new()).unwrap());
//! // Once a frame:
//! audio.update(now);
//! mixer.update(&mut audio, now);
//! ```
//!
//! It has clips, streams, loops, fades, pitch, filters, panning, falloff, walls and the groups'
//! volumes. It leaves out effects, sends, ducking, reverb, headphone 3D and feeds: add kira's own
//! effects to the track that you give it. Sounds start within one of kira's blocks of their time.

mod buses;
mod sound;
mod space;
mod voice;

use std::collections::HashMap;
use std::time::Duration;

use cuecast::command::{Command, VoiceId};
use cuecast::{Cuecast, Pose};
use kira::track::TrackHandle;

use self::buses::Buses;
use self::sound::Clips;
use self::voice::Voice;

/// One machine's sounds, on one of kira's tracks.
pub struct Mixer {
    buses: Buses,
    clips: Clips,
    voices: HashMap<VoiceId, Voice>,
    listener: Option<Pose>,
    dropped: u64,
}

impl Mixer {
    /// Everything plays on tracks beneath this one.
    pub fn new(track: TrackHandle) -> Self {
        let (clips, voices) = Default::default();
        Self { buses: Buses::new(track), clips, voices, listener: None, dropped: 0 }
    }

    /// Carries out a machine's commands. Call it after each update and any calls, with that
    /// update's time.
    pub fn update(&mut self, audio: &mut Cuecast, now: Duration) {
        while let Some(command) = audio.poll_command() {
            self.obey(command, now.as_secs_f64());
        }
        self.voices.retain(|_, voice| voice.tend(self.listener, now.as_secs_f64()));
        self.clips.prune();
    }

    /// How many sounds could not start, because a group had 256 already or a file would not open.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    fn obey(&mut self, command: Command, now_s: f64) {
        match command {
            Command::Start(id, start) => {
                let bus = self.buses.track(start.bus);
                match bus
                    .and_then(|bus| Voice::start(start, bus, &mut self.clips, self.listener, now_s))
                {
                    Some(voice) => _ = self.voices.insert(id, voice),
                    None => self.dropped += 1,
                }
            }
            Command::Ramp { voice, parameter, to, over_s } => {
                self.with(voice, |it| it.ramp(parameter, to, over_s))
            }
            Command::Move { voice, position, .. } => {
                self.with(voice, |it| it.space.place(position))
            }
            Command::Path(voice, path) => self.with(voice, |it| it.space.path = path),
            Command::Stop { voice, at_s, fade_s } => self.with(voice, |it| it.stop(at_s, fade_s)),
            Command::Listener(pose) => self.listener = pose,
            Command::Route { bus, parent } => self.buses.route(bus, parent),
            Command::BusGain { bus, to, over_s } => self.buses.set_gain(bus, to, over_s),
            _ => {}
        }
    }

    fn with(&mut self, id: VoiceId, act: impl FnOnce(&mut Voice)) {
        self.voices.get_mut(&id).map(act);
    }
}

/// A change that begins now. One with no length is still long enough not to click.
fn tween(over_s: f32) -> kira::Tween {
    kira::Tween { duration: Duration::from_secs_f32(over_s.max(0.005)), ..Default::default() }
}

fn decibels(gain: f32) -> kira::Decibels {
    kira::Decibels((20.0 * gain.log10()).max(kira::Decibels::SILENCE.0))
}
