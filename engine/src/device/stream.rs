//! Plays a renderer through one cpal device, and gives it back afterwards.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{
    BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig,
    SupportedStreamConfig,
};
use rtrb::{Consumer, Producer, RingBuffer};

use super::adapter::Adapter;
use crate::{Config, Renderer};

/// About 10 ms. A device's own choice can be ten times that, and less risks gaps under load.
const CALLBACKS_PER_SECOND: u32 = 100;
/// How many milliseconds a driver gets to drop its callback once the stream is closed.
const RELEASE_MS: u32 = 2000;

/// A device that is playing: silence at first, and the renderer once it is lent one.
pub(super) struct Stream {
    stream: cpal::Stream,
    inbox: Producer<Renderer>,
    returned: Consumer<Renderer>,
    faults: Arc<Faults>,
}

/// What the error callback tells the others.
#[derive(Default)]
struct Faults {
    lost: AtomicBool,
    glitches: AtomicU64,
}

/// The callback's hold on the renderer. Dropping a stream drops its callback, on any thread.
struct Loan {
    arrivals: Consumer<Renderer>,
    renderer: Option<Renderer>,
    returns: Producer<Renderer>,
}

impl Loan {
    fn renderer(&mut self) -> Option<&mut Renderer> {
        if self.renderer.is_none() {
            self.renderer = self.arrivals.pop().ok();
        }
        self.renderer.as_mut()
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.renderer();
        if let Some(renderer) = self.renderer.take() {
            self.returns.push(renderer).ok();
        }
    }
}

impl Stream {
    pub fn open(host: &cpal::Host, device: &cpal::Device, mix: &Config) -> Result<Self, String> {
        let failed = |error: cpal::Error| format!("the sound device did not open: {error}");
        let format = choose_format(device, mix).map_err(failed)?;
        let (sample_rate_hz, channels) = (format.sample_rate(), usize::from(format.channels()));
        let own = Config { sample_rate_hz, channels, ..*mix };
        if own != own.clone().clamped() {
            return Err(format!("the sound device has {channels} channels at {sample_rate_hz} Hz"));
        }
        let is_alsa = host.id().name().eq_ignore_ascii_case("alsa");
        let output =
            Output { device, format, mix, alsa_order: is_alsa && matches!(channels, 6 | 8) };
        let short = BufferSize::Fixed((sample_rate_hz / CALLBACKS_PER_SECOND).next_power_of_two());
        let built = output.build(short).or_else(|_| output.build(BufferSize::Default));
        built.and_then(|built| built.stream.play().map(|()| built)).map_err(failed)
    }

    pub fn lend(&mut self, renderer: Renderer) {
        self.inbox.push(renderer).ok();
    }

    pub fn is_lost(&self) -> bool {
        self.faults.lost.load(Ordering::Relaxed) || self.returned.is_abandoned()
    }

    /// Stops playing, and returns the renderer unless the driver holds on to it.
    pub fn close(mut self) -> Option<Renderer> {
        drop(self.stream);
        (0..RELEASE_MS).find_map(|_| {
            self.returned.pop().inspect_err(|_| std::thread::sleep(Duration::from_millis(1))).ok()
        })
    }
}

/// The wanted rate and channels if the device takes them, or else its own.
fn choose_format(
    device: &cpal::Device,
    wanted: &Config,
) -> Result<SupportedStreamConfig, cpal::Error> {
    let own = device.default_output_config()?;
    let offered = device.supported_output_configs().into_iter().flatten();
    let exact = offered
        .filter(|range| usize::from(range.channels()) == wanted.channels)
        .filter(|range| range.sample_format() == own.sample_format())
        .find_map(|range| range.try_with_sample_rate(wanted.sample_rate_hz));
    Ok(exact.unwrap_or(own))
}

struct Output<'a> {
    device: &'a cpal::Device,
    format: SupportedStreamConfig,
    mix: &'a Config,
    /// ALSA puts the back pair before the centre and the bass.
    alsa_order: bool,
}

type Built = Result<Stream, cpal::Error>;

impl Output<'_> {
    fn build(&self, size: BufferSize) -> Built {
        match self.format.sample_format() {
            SampleFormat::F32 => self.build_as::<f32>(size),
            SampleFormat::F64 => self.build_as::<f64>(size),
            SampleFormat::I8 => self.build_as::<i8>(size),
            SampleFormat::I16 => self.build_as::<i16>(size),
            SampleFormat::I24 => self.build_as::<cpal::I24>(size),
            SampleFormat::I32 => self.build_as::<i32>(size),
            SampleFormat::I64 => self.build_as::<i64>(size),
            SampleFormat::U8 => self.build_as::<u8>(size),
            SampleFormat::U16 => self.build_as::<u16>(size),
            SampleFormat::U24 => self.build_as::<cpal::U24>(size),
            SampleFormat::U32 => self.build_as::<u32>(size),
            SampleFormat::U64 => self.build_as::<u64>(size),
            _ => Err(ErrorKind::UnsupportedConfig.into()),
        }
    }

    fn build_as<T: SizedSample + FromSample<f32>>(&self, buffer_size: BufferSize) -> Built {
        let (channels, alsa_order) = (usize::from(self.format.channels()), self.alsa_order);
        let ((inbox, arrivals), (returns, returned)) = (RingBuffer::new(1), RingBuffer::new(1));
        let mut loan = Loan { arrivals, renderer: None, returns };
        let own = (self.format.sample_rate(), channels);
        let mut adapter = Adapter::new((self.mix.sample_rate_hz, self.mix.channels), own);
        let mut mixed = vec![0.0; 1024 * channels];
        let faults = Arc::<Faults>::default();
        let (seen, reported) = (Arc::clone(&faults), Arc::clone(&faults));
        let fill = move |out: &mut [T], _: &cpal::OutputCallbackInfo| {
            let Some(renderer) = loan.renderer() else { return };
            renderer.count_glitches(seen.glitches.swap(0, Ordering::Relaxed));
            for out in out.chunks_mut(mixed.len()) {
                let mixed = &mut mixed[..out.len()];
                adapter.render(renderer, mixed);
                if alsa_order {
                    mixed.chunks_exact_mut(channels).for_each(|frame| frame[2..6].rotate_left(2));
                }
                out.iter_mut().zip(mixed).for_each(|(out, mixed)| *out = T::from_sample(*mixed));
            }
        };
        let report = move |error: cpal::Error| match error.kind() {
            ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated => {
                reported.lost.store(true, Ordering::Relaxed);
            }
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            _ => drop(reported.glitches.fetch_add(1, Ordering::Relaxed)),
        };
        let config = StreamConfig { buffer_size, ..self.format.config() };
        let stream = self.device.build_output_stream(config, fill, report, None)?;
        Ok(Stream { stream, inbox, returned, faults })
    }
}
