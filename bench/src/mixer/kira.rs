//! kira, with a spatial track for each voice and a backend that only keeps the renderer.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::anyhow;
use cuecast_shared::Clip;
use kira::backend::{Backend, Renderer};
use kira::effect::filter::FilterBuilder;
use kira::listener::ListenerHandle;
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use kira::track::{SpatialTrackBuilder, SpatialTrackHandle};
use kira::{AudioManager, AudioManagerSettings, Capacities, Frame, Tween};
use mint::{Quaternion, Vector3};

use super::scene::{self, Voice, Workload};
use super::{Mixer, Started};

struct Keeper(Option<Renderer>);

impl Backend for Keeper {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), scene::RATE_HZ))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

struct Kira {
    manager: AudioManager<Keeper>,
    _listener: ListenerHandle,
    voices: Vec<(Voice, SpatialTrackHandle)>,
}

pub fn start(_: Workload, clips: &[Clip], voices: &[Voice]) -> Started {
    let frames = |clip: &Clip| clip.channel(0).iter().copied().map(Frame::from_mono).collect();
    let clips: Vec<Arc<[Frame]>> = clips.iter().map(frames).collect();
    let capacities = Capacities { sub_track_capacity: voices.len(), ..Capacities::default() };
    let mut manager =
        AudioManager::<Keeper>::new(AudioManagerSettings { capacities, ..Default::default() })?;
    let listener =
        manager.add_listener(Vector3::from([0.0; 3]), Quaternion::from([0.0, 0.0, 0.0, 1.0]))?;
    let mut tracks = Vec::new();
    for voice in voices {
        let mut builder = SpatialTrackBuilder::new()
            .distances((scene::MIN_DISTANCE_M, scene::MAX_DISTANCE_M))
            .sound_capacity(1)
            .sub_track_capacity(1);
        if let Some(cutoff_hz) = voice.cutoff_hz() {
            builder = builder.with_effect(FilterBuilder::new().cutoff(f64::from(cutoff_hz)));
        }
        let mut track =
            manager.add_spatial_sub_track(&listener, Vector3::from(voice.position), builder)?;
        let settings = StaticSoundSettings::new()
            .loop_region(..)
            .start_position(voice.offset_s())
            .playback_rate(f64::from(voice.pitch))
            .volume(20.0 * scene::GAIN.log10());
        let frames = Arc::clone(&clips[voice.clip]);
        let sound = StaticSoundData { sample_rate: scene::RATE_HZ, frames, settings, slice: None };
        track.play(sound).map_err(|error| anyhow!("kira: {error}"))?;
        tracks.push((*voice, track));
    }
    Ok(Box::new(Kira { manager, _listener: listener, voices: tracks }))
}

impl Mixer for Kira {
    fn block(&mut self, out: &mut [f32]) {
        for (voice, track) in &mut self.voices {
            voice.advance();
            track.set_position(Vector3::from(voice.position), Tween::default());
        }
        if let Keeper(Some(renderer)) = self.manager.backend_mut() {
            renderer.on_start_processing();
            renderer.process(out, 2);
        }
    }

    fn playing(&self) -> usize {
        self.voices.iter().map(|(_, track)| track.num_sounds()).sum()
    }
}
