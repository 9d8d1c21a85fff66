//! miniaudio's engine with no device, through `miniaudio.c`. It resamples linearly.
#![allow(unsafe_code)]

use std::ffi::c_void;

use anyhow::{Context, ensure};
use cuecast_shared::Clip;
use libloading::Library;

use super::scene::{self, Voice, Workload};
use super::{Mixer, Started};

type Handle = *mut c_void;

struct Miniaudio {
    handle: Handle,
    place: unsafe extern "C" fn(Handle, usize, f32, f32, f32),
    render: unsafe extern "C" fn(Handle, *mut f32, usize),
    playing: unsafe extern "C" fn(Handle) -> usize,
    close: unsafe extern "C" fn(Handle),
    voices: Vec<Voice>,
    clips: Vec<Clip>,
    library: Library,
}

/// Version 0.11.26.
pub fn start(_: Workload, clips: &[Clip], voices: &[Voice]) -> Started {
    start_from("BENCH_MINIAUDIO", clips, voices)
}

/// Version 0.11.16, which pans faster. Its SSE2 code for widening mono to stereo swaps each pair of
/// frames, so its noise says nothing of its resampler.
pub fn start_older(_: Workload, clips: &[Clip], voices: &[Voice]) -> Started {
    start_from("BENCH_MINIAUDIO_OLDER", clips, voices)
}

fn start_from(variable: &str, clips: &[Clip], voices: &[Voice]) -> Started {
    type Open = unsafe extern "C" fn(u32, usize) -> Handle;
    type Play = unsafe extern "C" fn(Handle, *const f32, usize, usize, &[f32; 7]) -> i32;
    let path = std::env::var_os(variable).context("start this with bench/run")?;
    // SAFETY: the signatures are those in `miniaudio.c`, it has room for every voice, and the
    // library and the clips are kept for as long as the handle.
    unsafe {
        let library = Library::new(path)?;
        let handle = library.get::<Open>(b"bench_open")?(scene::RATE_HZ, voices.len());
        ensure!(!handle.is_null(), "miniaudio did not start");
        let mixer = Miniaudio {
            handle,
            place: *library.get(b"bench_move")?,
            render: *library.get(b"bench_render")?,
            playing: *library.get(b"bench_playing")?,
            close: *library.get(b"bench_close")?,
            voices: voices.to_vec(),
            clips: clips.to_vec(),
            library,
        };
        let play: Play = *mixer.library.get(b"bench_play")?;
        for voice in voices {
            let (clip, [x, y, z]) = (mixer.clips[voice.clip].channel(0), voice.position);
            let cutoff_hz = voice.cutoff_hz().unwrap_or(0.0);
            let numbers = [scene::GAIN, voice.pitch, cutoff_hz, scene::MIN_DISTANCE_M, x, y, z];
            let error = play(handle, clip.as_ptr(), clip.len(), voice.offset_frames, &numbers);
            ensure!(error == 0, "miniaudio refused a voice");
        }
        Ok(Box::new(mixer))
    }
}

impl Mixer for Miniaudio {
    fn block(&mut self, out: &mut [f32]) {
        for (index, voice) in self.voices.iter_mut().enumerate() {
            voice.advance();
            let [x, y, z] = voice.position;
            // SAFETY: the handle is open, and has a voice for each of ours.
            unsafe { (self.place)(self.handle, index, x, y, z) };
        }
        // SAFETY: the handle is open, and writes two floats for each frame.
        unsafe { (self.render)(self.handle, out.as_mut_ptr(), out.len() / 2) };
    }

    fn playing(&self) -> usize {
        // SAFETY: the handle is open.
        unsafe { (self.playing)(self.handle) }
    }
}

impl Drop for Miniaudio {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and nothing uses it afterwards.
        unsafe { (self.close)(self.handle) };
    }
}
