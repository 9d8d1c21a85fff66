//! The whole of Cuecast as a solo game uses it: emitters, cues, a server, a client and the engine.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Context;
use cuecast::{
    Bank, Change, CueSpec, Cuecast, Emitter, EmitterId, Output, Renderer, Rolloff, Setup, Sound,
    Trigger,
};
use cuecast_shared::Clip;

use super::scene::{self, Voice, Workload};
use super::{Mixer, Started};

struct Game {
    audio: Cuecast,
    renderer: Renderer,
    voices: Vec<Voice>,
}

pub fn start(workload: Workload, clips: &[Clip], voices: &[Voice]) -> Started {
    // Voices with the same clip have the same filter.
    let (mut bank, mut cues) = (Bank::new(), HashMap::new());
    for (clip, voice) in voices.iter().map(|voice| (voice.clip, voice)).collect::<HashMap<_, _>>() {
        let mut spec = CueSpec::spatial(Sound::samples(scene::RATE_HZ, 1, clips[clip].channel(0)))
            .attenuation(Rolloff::Inverse, scene::MIN_DISTANCE_M, scene::MAX_DISTANCE_M)
            .volume_db(20.0 * scene::GAIN.log10())
            .trigger(Trigger::Each)
            .looped();
        if let Some(cutoff_hz) = voice.cutoff_hz() {
            spec = spec.lowpass_hz(cutoff_hz);
        }
        cues.insert(clip, bank.add(&clip.to_string(), spec)?);
    }
    let output = Output::Offline { rate_hz: scene::RATE_HZ, channels: 2 };
    let mut audio = Setup::new(&bank).output(output).max_voices(voices.len()).solo();
    let mut settings = audio.settings();
    (settings.headphones, settings.head) = (workload.is_binaural(), workload.head());
    audio.set_settings(settings);
    audio.set_listener([0.0; 3]);
    audio.update(Duration::ZERO);
    for (id, voice) in (0..).map(EmitterId).zip(voices) {
        let call = cues[&voice.clip].on(id);
        audio.spawn(id, Emitter::at(voice.position));
        audio.play(call.clone().pitch(voice.pitch));
        audio.change(call, Change::Seek(voice.offset_s()));
    }
    let renderer = audio.take_renderer().context("an offline output has a renderer")?;
    let mut game = Game { audio, renderer, voices: voices.to_vec() };
    // A seek fades in.
    (0..4).for_each(|_| game.block(&mut [0.0; 2 * scene::BLOCK_FRAMES]));
    Ok(Box::new(game))
}

impl Mixer for Game {
    fn block(&mut self, out: &mut [f32]) {
        for (id, voice) in (0..).map(EmitterId).zip(&mut self.voices) {
            voice.advance();
            self.audio.move_emitter(id, voice.position);
        }
        let now_s = self.renderer.frames_rendered() as f64 / f64::from(scene::RATE_HZ);
        self.audio.update(Duration::from_secs_f64(now_s));
        self.renderer.render(out);
    }

    fn playing(&self) -> usize {
        self.audio.mixer_counters().audible as usize
    }
}
