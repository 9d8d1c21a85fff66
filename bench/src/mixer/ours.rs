//! Cuecast's engine, through its commands. Both the game's side and the audio side are timed.

use cuecast_engine::{Config, Engine, Instructions, Renderer};
use cuecast_shared::command::{Command, Placement, Source, Start, VoiceId};
use cuecast_shared::{Clip, Falloff, Pose, Rolloff};

use super::scene::{self, Voice, Workload};
use super::{Mixer, Started};

pub struct Ours {
    engine: Engine,
    renderer: Renderer,
    voices: Vec<Voice>,
}

impl Ours {
    pub fn start(
        workload: Workload,
        clips: &[Clip],
        voices: &[Voice],
        instructions: Instructions,
    ) -> Started {
        let config = Config { max_voices: voices.len(), instructions, ..Config::default() };
        let (mut engine, renderer) = Engine::offline(config);
        engine.send(Command::Listener(Some(Pose::at([0.0; 3]))));
        if workload.is_binaural() {
            engine.send(Command::Head(workload.head(), None));
            engine.send(Command::Headphones(true));
        }
        let falloff = Falloff {
            rolloff: Rolloff::Inverse,
            min_distance_m: scene::MIN_DISTANCE_M,
            max_distance_m: scene::MAX_DISTANCE_M,
            ..Default::default()
        };
        for (id, voice) in (0..).zip(voices) {
            let start = Start {
                offset_s: voice.offset_s(),
                gain: scene::GAIN,
                pitch: voice.pitch,
                lowpass_hz: voice.cutoff_hz(),
                placement: Placement::Placed {
                    position: voice.position.map(f64::from),
                    falloff: falloff.clone(),
                },
                ..Start::new(Source::Clip { clip: clips[voice.clip].clone(), looped: true }, 0.0)
            };
            engine.send(Command::Start(VoiceId(id), start));
        }
        Ok(Box::new(Self { engine, renderer, voices: voices.to_vec() }))
    }
}

impl Mixer for Ours {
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
