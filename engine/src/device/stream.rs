//! Plays a renderer through cpal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{
    BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig,
    SupportedStreamConfig,
};
use rtrb::{Producer, RingBuffer};

use super::{DeviceState, Status};
use crate::link::{RendererEnd, Shared};
use crate::{Config, Renderer};

/// About 10 ms. A device's own choice can be ten times that, and less risks gaps under load.
const CALLBACKS_PER_SECOND: u32 = 100;
/// How often to look for a lost device. The callback that finds out can only set a flag.
const WATCH_PERIOD: Duration = Duration::from_millis(100);

/// Opens the default device, and plays until `closing` hangs up or the device is lost.
pub(super) fn play(
    wanted: Config,
    link: RendererEnd,
    status: &Status,
    closing: &Receiver<()>,
) -> Result<(), String> {
    let host = cpal::default_host();
    let device = host.default_output_device().ok_or("there is no sound device")?;
    let failed = |error: cpal::Error| format!("the sound device did not open: {error}");
    let format = choose_format(&device, &wanted).map_err(failed)?;
    let (sample_rate_hz, channels) = (format.sample_rate(), usize::from(format.channels()));
    let config = Config { sample_rate_hz, channels, ..wanted };
    if config != config.clone().clamped() {
        return Err(format!("the sound device has {channels} channels at {sample_rate_hz} Hz"));
    }

    let output = Output {
        device,
        format,
        alsa_order: host.id().name().eq_ignore_ascii_case("alsa") && matches!(channels, 6 | 8),
        shared: Arc::clone(&link.shared),
        lost: Arc::default(),
    };
    let short = BufferSize::Fixed((sample_rate_hz / CALLBACKS_PER_SECOND).next_power_of_two());
    let (stream, mut inbox) =
        output.build(short).or_else(|_| output.build(BufferSize::Default)).map_err(failed)?;
    // A failed attempt drops its callback, so the renderer only joins the one that worked.
    inbox.push(Renderer::new(&config, link)).map_err(|_| "the stream has a renderer already")?;
    stream.play().map_err(failed)?;
    status.set(DeviceState::Playing);

    while closing.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
        if output.lost.load(Ordering::Relaxed) {
            return Err("the sound device was lost".into());
        }
    }
    Ok(())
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

struct Output {
    device: cpal::Device,
    format: SupportedStreamConfig,
    /// ALSA puts the back pair before the centre and the bass.
    alsa_order: bool,
    shared: Arc<Shared>,
    lost: Arc<AtomicBool>,
}

/// A paused stream, and the way to give it its renderer.
type Built = Result<(cpal::Stream, Producer<Renderer>), cpal::Error>;

impl Output {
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
        let (inbox, mut arrivals) = RingBuffer::<Renderer>::new(1);
        let mut renderer = None;
        let mut mixed = vec![0.0; 1024 * channels];
        let fill = move |out: &mut [T], _: &cpal::OutputCallbackInfo| {
            if renderer.is_none() {
                renderer = arrivals.pop().ok();
            }
            let Some(renderer) = &mut renderer else { return };
            for out in out.chunks_mut(mixed.len()) {
                let mixed = &mut mixed[..out.len()];
                renderer.render(mixed);
                if alsa_order {
                    mixed.chunks_exact_mut(channels).for_each(|frame| frame[2..6].rotate_left(2));
                }
                out.iter_mut().zip(mixed).for_each(|(out, mixed)| *out = T::from_sample(*mixed));
            }
        };
        let (shared, lost) = (Arc::clone(&self.shared), Arc::clone(&self.lost));
        let report = move |error: cpal::Error| match error.kind() {
            ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated => {
                lost.store(true, Ordering::Relaxed);
            }
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            _ => shared.counts.device_glitches.bump(),
        };
        let config = StreamConfig { buffer_size, ..self.format.config() };
        Ok((self.device.build_output_stream(config, fill, report, None)?, inbox))
    }
}
