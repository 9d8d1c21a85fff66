//! Cuecast's engine, through its public API. Both the game's side and the audio side are timed.

use anyhow::Result;
use cuecast_engine::{Config, Engine, Renderer};
use cuecast_shared::command::{Command, Placement, Source, Start, VoiceId};
use cuecast_shared::{Clip, Falloff, Pose, Rolloff};

use super::Mixer;
use super::scene::{self, Voice, Workload};

pub struct Ours {
    engine: Engine,
    renderer: Renderer,
    clips: Vec<Clip>,
    voices: Vec<Voice>,
}

impl Ours {
    pub fn new(workload: Workload, clips: &[Clip], force_portable: bool) -> Self {
        let config = Config { max_voices: scene::VOICES, force_portable, ..Config::default() };
        let (mut engine, renderer) = Engine::offline(config);
        engine.send(Command::Listener(Some(Pose::at([0.0; 3]))));
        engine.send(Command::Headphones(workload == Workload::Hrtf));
        Self { engine, renderer, clips: clips.to_vec(), voices: Vec::new() }
    }
}

impl Mixer for Ours {
    fn start(&mut self, voices: &[Voice]) -> Result<()> {
        let falloff = Falloff {
            rolloff: Rolloff::Inverse,
            min_distance_m: scene::MIN_DISTANCE_M,
            max_distance_m: scene::MAX_DISTANCE_M,
        };
        for (id, voice) in (0..).zip(voices) {
            let start = Start {
                offset_s: voice.offset_frames as f64 / f64::from(scene::RATE_HZ),
                gain: scene::GAIN,
                pitch: voice.pitch,
                lowpass_hz: voice.muffle.map(|muffle| 10_000.0 * (1.0 - muffle)),
                placement: Placement::Placed {
                    position: voice.position.map(f64::from),
                    falloff: falloff.clone(),
                },
                ..Start::new(
                    Source::Clip { clip: self.clips[voice.clip].clone(), looped: true },
                    0.0,
                )
            };
            self.engine.send(Command::Start(VoiceId(id), start));
        }
        self.voices = voices.to_vec();
        Ok(())
    }

    fn block(&mut self, out: &mut [f32]) {
        for (id, voice) in (0..).zip(&mut self.voices) {
            voice.advance();
            let position = voice.position.map(f64::from);
            self.engine.send(Command::Move { voice: VoiceId(id), position, teleport: false });
        }
        self.engine.update(self.renderer.frames_rendered() as f64 / f64::from(scene::RATE_HZ));
        self.renderer.render(out);
    }

    fn playing(&self) -> usize {
        self.engine.counters().audible as usize
    }
}
