//! Decodes a file a packet at a time, from any frame and round its loop.

use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;

use cuecast_shared::Stream;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_ADPCM_IMA_WAV, CODEC_ID_ADPCM_MS};
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as CodecError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::units::Timestamp;

use super::decode;
use crate::Error;

/// A seek lands this far ahead of its frame, because Vorbis and MP3 need earlier packets to decode
/// one exactly.
const RUN_UP_FRAMES: usize = 16_384;

/// Decodes a file once to check and measure it, and keeps none of its samples.
pub fn read_stream(path: impl AsRef<Path>) -> Result<Arc<Stream>, Error> {
    let path = path.as_ref();
    let clip = decode::decode(path)?;
    let stream = Arc::new(Stream {
        // The game may change its working folder.
        path: std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
        rate_hz: clip.rate_hz() as u32,
        channels: clip.channels(),
        frames: clip.frames(),
        repeats: clip.repeats(),
    });
    // A file whose headers had to be mended in memory may not open as it is on disk.
    let mut reader = StreamReader::new(Arc::clone(&stream), false, 0.0);
    match reader.next_frames() {
        Ok(Some(_)) => Ok(stream),
        Ok(None) => Err(Error::new(path, "cannot be streamed: its headers are wrong")),
        Err(error) => Err(error),
    }
    .map_err(|error| error.with_help("export it again, or leave `stream` out".to_owned()))
}

/// One play of a [`Stream`]. It touches the disk only when it is asked for frames.
pub struct StreamReader {
    stream: Arc<Stream>,
    looped: bool,
    /// The next frame to hand out.
    position: usize,
    packets: Option<Packets>,
    samples: Vec<f32>,
}

impl StreamReader {
    /// A play that begins some seconds in. A loop wraps.
    pub fn new(stream: Arc<Stream>, looped: bool, offset_s: f64) -> Self {
        let mut position = (offset_s * f64::from(stream.rate_hz)).round() as usize;
        if looped && position >= stream.repeats.end && !stream.repeats.is_empty() {
            position =
                stream.repeats.start + (position - stream.repeats.end) % stream.repeats.len();
        }
        Self { stream, looped, position, packets: None, samples: Vec::new() }
    }

    /// Some more interleaved frames, or `None` at the end.
    pub fn next_frames(&mut self) -> Result<Option<&[f32]>, Error> {
        // The decoders have panicked on damaged files before, and one bad asset must not end a game.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.refill()));
        match outcome.unwrap_or(Err(CodecError::DecodeError("it is damaged"))) {
            Ok(any) => Ok(any.then_some(&self.samples)),
            Err(error) => {
                Err(Error::new(&self.stream.path, format!("cannot be streamed ({error})")))
            }
        }
    }

    fn refill(&mut self) -> Result<bool, CodecError> {
        let Stream { channels, frames, repeats, .. } = &*self.stream;
        if self.looped && self.position >= repeats.end {
            (self.position, self.packets) = (repeats.start, None);
        }
        let end = if self.looped { repeats.end } else { *frames };
        while self.position < end {
            let packets = match &mut self.packets {
                Some(packets) => packets,
                None => self.packets.insert(Packets::open(&self.stream, self.position)?),
            };
            let Some(first) = packets.decode(*channels, &mut self.samples)? else { break };
            let last = (first + self.samples.len() / channels).min(end);
            if last > self.position.max(first) {
                self.samples.truncate((last - first) * channels);
                self.samples.drain(..self.position.saturating_sub(first) * channels);
                self.position = last;
                return Ok(true);
            }
        }
        Ok(false)
    }
}

struct Packets {
    reader: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
    /// The frame that the next packet begins with, unless a seek has made that unknown.
    next_frame: Option<usize>,
}

impl Packets {
    /// Opens a file at or before a frame.
    fn open(stream: &Stream, frame: usize) -> Result<Self, CodecError> {
        let file = Box::new(File::open(&stream.path)?);
        let source = MediaSourceStream::new(file, MediaSourceStreamOptions::default());
        let (format, metadata) = (FormatOptions::default(), MetadataOptions::default());
        let mut reader =
            symphonia::default::get_probe().probe(&Hint::new(), source, format, metadata)?;
        let no_audio = || CodecError::Unsupported("no audio track");
        let track = reader.default_track(TrackType::Audio).ok_or_else(no_audio)?;
        let parameters =
            track.codec_params.as_ref().and_then(|p| p.audio()).ok_or_else(no_audio)?;
        let options = AudioDecoderOptions::default();
        let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &options)?;
        // Seeking in ADPCM reports success and lands in the wrong place.
        let can_seek = ![CODEC_ID_ADPCM_MS, CODEC_ID_ADPCM_IMA_WAV].contains(&parameters.codec);
        let (track_id, seeks) = (track.id, can_seek && frame > RUN_UP_FRAMES);
        if seeks {
            let ts = Timestamp::new((frame - RUN_UP_FRAMES) as i64);
            if reader.seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id }).is_err() {
                return Self::open(stream, 0);
            }
        }
        Ok(Self { reader, decoder, track_id, next_frame: (!seeks).then_some(0) })
    }

    /// Decodes a packet into `samples`, and returns its first frame, or `None` at the end.
    fn decode(
        &mut self,
        channels: usize,
        samples: &mut Vec<f32>,
    ) -> Result<Option<usize>, CodecError> {
        while let Some(packet) = self.reader.next_packet()? {
            // A damaged packet is left out, as it is when the file is decoded whole.
            let ours = Some(&packet).filter(|packet| packet.track_id == self.track_id);
            let block = ours.and_then(|packet| self.decoder.decode(packet).ok());
            let Some(block) = block.filter(|block| block.samples_interleaved() > 0) else {
                continue;
            };
            if block.spec().channels().count() != channels {
                return Err(CodecError::Unsupported("it has changed since it was loaded"));
            }
            samples.resize(block.samples_interleaved(), 0.0);
            block.copy_to_slice_interleaved(&mut samples[..]);
            let stamped = packet.pts.get() + packet.trim_start.get() as i64;
            let first = self.next_frame.unwrap_or(stamped.max(0) as usize);
            self.next_frame = Some(first + samples.len() / channels);
            return Ok(Some(first));
        }
        Ok(None)
    }
}
