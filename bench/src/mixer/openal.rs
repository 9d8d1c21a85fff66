//! OpenAL Soft on a loopback device, which mixes on the calling thread. It is loaded at run time.
#![allow(unsafe_code)]

use std::env;
use std::ffi::{CStr, OsStr, OsString, c_char, c_void};
use std::path::Path;
use std::ptr::null;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use cuecast_shared::Clip;
use libloading::Library;

use super::scene::{self, Voice, Workload};
use super::{Mixer, Started};

const AL_PITCH: i32 = 0x1003;
const AL_POSITION: i32 = 0x1004;
const AL_LOOPING: i32 = 0x1007;
const AL_BUFFER: i32 = 0x1009;
const AL_GAIN: i32 = 0x100a;
const AL_SOURCE_STATE: i32 = 0x1010;
const AL_PLAYING: i32 = 0x1012;
const AL_REFERENCE_DISTANCE: i32 = 0x1020;
const AL_MAX_DISTANCE: i32 = 0x1023;
const AL_SAMPLE_OFFSET: i32 = 0x1025;
const AL_DEFAULT_RESAMPLER_SOFT: i32 = 0x1211;
const AL_RESAMPLER_NAME_SOFT: i32 = 0x1213;
const AL_FORMAT_MONO_FLOAT32: i32 = 0x10010;
const AL_DIRECT_FILTER: i32 = 0x20005;
const AL_FILTER_TYPE: i32 = 0x8001;
const AL_FILTER_LOWPASS: i32 = 1;
const AL_LOWPASS_GAINHF: i32 = 2;
const ALC_FREQUENCY: i32 = 0x1007;
const ALC_MONO_SOURCES: i32 = 0x1010;
const ALC_FLOAT_SOFT: i32 = 0x1406;
const ALC_STEREO_SOFT: i32 = 0x1501;
const ALC_FORMAT_CHANNELS_SOFT: i32 = 0x1990;
const ALC_FORMAT_TYPE_SOFT: i32 = 0x1991;
const ALC_HRTF_SOFT: i32 = 0x1992;
const ALC_OUTPUT_LIMITER_SOFT: i32 = 0x199a;

type Handle = *mut c_void;

macro_rules! api {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[expect(non_snake_case, reason = "these are OpenAL's names")]
        struct Api {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Api {
            fn load(path: &OsStr) -> Result<Self, libloading::Error> {
                // SAFETY: the signatures are those of OpenAL's headers, and the library is kept.
                unsafe {
                    let library = Library::new(path)?;
                    Ok(Self {
                        $($name: *library.get(stringify!($name).as_bytes())?,)*
                        _library: library,
                    })
                }
            }
        }
    };
}

api! {
    alcLoopbackOpenDeviceSOFT(*const c_char) -> Handle;
    alcCreateContext(Handle, *const i32) -> Handle;
    alcMakeContextCurrent(Handle) -> c_char;
    alcGetIntegerv(Handle, i32, i32, *mut i32);
    alcRenderSamplesSOFT(Handle, *mut f32, i32);
    alcDestroyContext(Handle);
    alcCloseDevice(Handle) -> c_char;
    alGetError() -> i32;
    alGetInteger(i32) -> i32;
    alGetStringiSOFT(i32, i32) -> *const c_char;
    alDeferUpdatesSOFT();
    alProcessUpdatesSOFT();
    alGenBuffers(i32, *mut u32);
    alDeleteBuffers(i32, *const u32);
    alBufferData(u32, i32, *const f32, i32, i32);
    alGenFilters(i32, *mut u32);
    alDeleteFilters(i32, *const u32);
    alFilteri(u32, i32, i32);
    alFilterf(u32, i32, f32);
    alGenSources(i32, *mut u32);
    alDeleteSources(i32, *const u32);
    alSourcei(u32, i32, i32);
    alSourcef(u32, i32, f32);
    alSourcefv(u32, i32, *const [f32; 3]);
    alGetSourcei(u32, i32, *mut i32);
    alSourcePlay(u32);
}

/// A copy of the library. Each reads its settings once, so each set of settings needs its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Build {
    System,
    Newer,
    /// The newer one again, set to third-order ambisonics.
    Ambisonic,
}

impl Build {
    pub fn is_installed(self) -> bool {
        self.path().is_some()
    }

    fn path(self) -> Option<OsString> {
        match self {
            Self::System => Some("libopenal.so.1".into()),
            Self::Newer => env::var_os("BENCH_OPENAL"),
            Self::Ambisonic => env::var_os("BENCH_OPENAL_COPY"),
        }
    }

    fn api(self) -> Result<&'static Api> {
        static APIS: [OnceLock<Result<Api, libloading::Error>>; 3] = [const { OnceLock::new() }; 3];
        let path = self.path().context("start this with bench/run")?;
        let load = || {
            let name =
                if self == Self::Ambisonic { "openal-ambisonic.conf" } else { "openal.conf" };
            // SAFETY: the only other threads are OpenAL's, which wait for events and read no variables.
            unsafe {
                env::set_var("ALSOFT_CONF", Path::new(env!("CARGO_MANIFEST_DIR")).join(name))
            };
            Api::load(&path)
        };
        APIS[self as usize].get_or_init(load).as_ref().context("OpenAL Soft did not load")
    }
}

pub struct OpenAl {
    api: &'static Api,
    device: Handle,
    context: Handle,
    buffers: Vec<u32>,
    sources: Vec<u32>,
    voices: Vec<Voice>,
}

impl OpenAl {
    pub fn start(build: Build, workload: Workload, clips: &[Clip], voices: &[Voice]) -> Started {
        let mut mixer = Self::new(build.api()?, workload, clips)?;
        let resampler = mixer.resampler();
        ensure!(resampler.starts_with("Cubic"), "OpenAL Soft resamples with {resampler}");
        mixer.play(voices)?;
        Ok(Box::new(mixer))
    }

    fn new(api: &'static Api, workload: Workload, clips: &[Clip]) -> Result<Self> {
        let hrtf = i32::from(workload.is_binaural());
        let attributes = [
            [ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT],
            [ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT],
            [ALC_FREQUENCY, scene::RATE_HZ as i32],
            [ALC_MONO_SOURCES, 2 * scene::VOICES as i32],
            [ALC_HRTF_SOFT, hrtf],
            [ALC_OUTPUT_LIMITER_SOFT, 0],
            [0, 0],
        ];
        let mut buffers = vec![0; clips.len()];
        // SAFETY: handles are checked before use, and each pointer goes with its true length.
        unsafe {
            let device = (api.alcLoopbackOpenDeviceSOFT)(null());
            ensure!(!device.is_null(), "OpenAL Soft has no loopback device");
            let context = (api.alcCreateContext)(device, attributes.as_flattened().as_ptr());
            ensure!(!context.is_null(), "OpenAL Soft refused the output format");
            (api.alcMakeContextCurrent)(context);
            let mut has_hrtf = 0;
            (api.alcGetIntegerv)(device, ALC_HRTF_SOFT, 1, &raw mut has_hrtf);
            ensure!(has_hrtf == hrtf, "OpenAL Soft did not take the HRTF setting");
            (api.alGenBuffers)(buffers.len() as i32, buffers.as_mut_ptr());
            for (&buffer, clip) in buffers.iter().zip(clips) {
                let clip = clip.channel(0);
                let (bytes, rate_hz) = (size_of_val(clip) as i32, scene::RATE_HZ as i32);
                (api.alBufferData)(buffer, AL_FORMAT_MONO_FLOAT32, clip.as_ptr(), bytes, rate_hz);
            }
            Ok(Self { api, device, context, buffers, sources: Vec::new(), voices: Vec::new() })
        }
    }

    fn resampler(&self) -> String {
        let api = self.select();
        // SAFETY: with a current context, the query returns a static C string.
        unsafe {
            let resampler = (api.alGetInteger)(AL_DEFAULT_RESAMPLER_SOFT);
            let name = (api.alGetStringiSOFT)(AL_RESAMPLER_NAME_SOFT, resampler);
            CStr::from_ptr(name).to_string_lossy().into_owned()
        }
    }

    fn select(&self) -> &'static Api {
        // SAFETY: the context lives as long as `self`.
        unsafe { (self.api.alcMakeContextCurrent)(self.context) };
        self.api
    }

    fn play(&mut self, voices: &[Voice]) -> Result<()> {
        let api = self.select();
        (self.voices, self.sources) = (voices.to_vec(), vec![0; voices.len()]);
        let mut filter = 0;
        // SAFETY: the context is current, and each pointer goes with its true length.
        let error = unsafe {
            (api.alGenSources)(voices.len() as i32, self.sources.as_mut_ptr());
            (api.alGenFilters)(1, &raw mut filter);
            (api.alFilteri)(filter, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
            for (&source, voice) in self.sources.iter().zip(voices) {
                (api.alSourcei)(source, AL_BUFFER, self.buffers[voice.clip] as i32);
                (api.alSourcei)(source, AL_LOOPING, 1);
                (api.alSourcei)(source, AL_SAMPLE_OFFSET, voice.offset_frames as i32);
                (api.alSourcef)(source, AL_GAIN, scene::GAIN);
                (api.alSourcef)(source, AL_PITCH, voice.pitch);
                (api.alSourcef)(source, AL_REFERENCE_DISTANCE, scene::MIN_DISTANCE_M);
                (api.alSourcef)(source, AL_MAX_DISTANCE, scene::MAX_DISTANCE_M);
                (api.alSourcefv)(source, AL_POSITION, &raw const voice.position);
                if let Some(muffle) = voice.muffle {
                    (api.alFilterf)(filter, AL_LOWPASS_GAINHF, 1.0 - muffle);
                    (api.alSourcei)(source, AL_DIRECT_FILTER, filter as i32);
                }
                (api.alSourcePlay)(source);
            }
            (api.alDeleteFilters)(1, &raw const filter);
            (api.alGetError)()
        };
        ensure!(error == 0, "OpenAL Soft reported error {error:#x}");
        Ok(())
    }
}

impl Mixer for OpenAl {
    fn block(&mut self, out: &mut [f32]) {
        let api = self.select();
        // SAFETY: the context is current, and the device writes two floats for each frame.
        unsafe {
            (api.alDeferUpdatesSOFT)();
            for (&source, voice) in self.sources.iter().zip(&mut self.voices) {
                voice.advance();
                (api.alSourcefv)(source, AL_POSITION, &raw const voice.position);
            }
            (api.alProcessUpdatesSOFT)();
            (api.alcRenderSamplesSOFT)(self.device, out.as_mut_ptr(), (out.len() / 2) as i32);
        }
    }

    fn playing(&self) -> usize {
        let api = self.select();
        let plays = |&&source: &&u32| {
            let mut state = 0;
            // SAFETY: the context is current, and the query writes one integer.
            unsafe { (api.alGetSourcei)(source, AL_SOURCE_STATE, &raw mut state) };
            state == AL_PLAYING
        };
        self.sources.iter().filter(plays).count()
    }
}

impl Drop for OpenAl {
    fn drop(&mut self) {
        let api = self.select();
        // SAFETY: these are this mixer's own objects, and nothing uses them afterwards.
        unsafe {
            (api.alDeleteSources)(self.sources.len() as i32, self.sources.as_ptr());
            (api.alDeleteBuffers)(self.buffers.len() as i32, self.buffers.as_ptr());
            (api.alcMakeContextCurrent)(std::ptr::null_mut());
            (api.alcDestroyContext)(self.context);
            (api.alcCloseDevice)(self.device);
        }
    }
}
