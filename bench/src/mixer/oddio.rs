//! oddio's spatial scene. It resamples linearly, and has no filter.

use cuecast_shared::Clip;
use oddio::{Cycle, FixedGain, Frames, Seek, Signal, Spatial, SpatialOptions, SpatialScene};

use super::scene::{self, Voice, Workload};
use super::{Mixer, Started};

struct Oddio {
    scene: SpatialScene,
    _control: oddio::SpatialSceneControl,
    voices: Vec<(Voice, Spatial)>,
}

/// oddio's own speed control cannot seek, which would force its slower, buffered path.
struct Pitched(Cycle<f32>, f32);

impl Signal for Pitched {
    type Frame = f32;

    fn sample(&mut self, interval: f32, out: &mut [f32]) {
        self.0.sample(interval * self.1, out);
    }
}

impl Seek for Pitched {
    fn seek(&mut self, seconds: f32) {
        self.0.seek(seconds * self.1);
    }
}

pub fn start(_: Workload, clips: &[Clip], voices: &[Voice]) -> Started {
    let clips: Vec<_> =
        clips.iter().map(|clip| Frames::from_slice(scene::RATE_HZ, clip.channel(0))).collect();
    let (mut control, scene) = SpatialScene::new();
    let play = |voice: &Voice| {
        let mut cycle = Cycle::new(clips[voice.clip].clone());
        cycle.seek(voice.offset_s() as f32);
        let signal = FixedGain::new(Pitched(cycle, voice.pitch), 20.0 * scene::GAIN.log10());
        let (position, velocity) = (voice.position.into(), [0.0; 3].into());
        (
            *voice,
            control
                .play(signal, SpatialOptions { position, velocity, radius: scene::MIN_DISTANCE_M }),
        )
    };
    let voices = voices.iter().map(play).collect();
    Ok(Box::new(Oddio { scene, _control: control, voices }))
}

impl Mixer for Oddio {
    fn block(&mut self, out: &mut [f32]) {
        for (voice, handle) in &mut self.voices {
            voice.advance();
            handle.set_motion(voice.position.into(), [0.0; 3].into(), false);
        }
        oddio::run(&mut self.scene, scene::RATE_HZ, out.as_chunks_mut::<2>().0);
    }

    fn playing(&self) -> usize {
        self.voices.iter().filter(|(_, handle)| !handle.is_finished()).count()
    }
}
