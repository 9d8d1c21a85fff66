//! Decodes a file a packet at a time, from any frame and round its loop.

use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;

use cuecast_shared::Stream;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_ADPCM_IMA_WAV, CODEC_ID_ADPCM_MS};
use symphonia::core::errors::Error as CodecError;

use super::decode;
use super::track::Track;
use crate::Error;

/// A seek lands this far ahead of its frame, because Vorbis and MP3 need earlier packets to decode
/// one exactly.
const RUN_UP_FRAMES: usize = 16_384;

/// Decodes a file once to check and measure it, and keeps none of its samples.
pub fn read_stream(path: impl AsRef<Path>) -> Result<Arc<Stream>, Error> {
    let path = path.as_ref();
    let clip = decode::decode(crate::Files::Disk, path)?;
    Ok(Arc::new(Stream {
        // The game may change its working folder.
        path: std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
        rate_hz: clip.rate_hz() as u32,
        channels: clip.channels(),
        frames: clip.frames(),
        repeats: clip.repeats(),
        more: Default::default(),
    }))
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
    track: Track,
    decoder: Box<dyn AudioDecoder>,
    /// The frame that the next packet begins with, unless a seek has made that unknown.
    next_frame: Option<usize>,
}

impl Packets {
    /// Opens a file at or before a frame.
    fn open(stream: &Stream, frame: usize) -> Result<Self, CodecError> {
        let mut track = Track::open(File::open(&stream.path)?)?;
        // Seeking in ADPCM reports success and lands in the wrong place.
        let can_seek =
            ![CODEC_ID_ADPCM_MS, CODEC_ID_ADPCM_IMA_WAV].contains(&track.parameters.codec);
        let seeks = can_seek && frame > RUN_UP_FRAMES;
        if seeks && track.seek(frame - RUN_UP_FRAMES).is_err() {
            return Self::open(stream, 0);
        }
        Ok(Self { decoder: track.decoder()?, track, next_frame: (!seeks).then_some(0) })
    }

    /// Decodes a packet into `samples`, and returns its first frame, or `None` at the end.
    fn decode(
        &mut self,
        channels: usize,
        samples: &mut Vec<f32>,
    ) -> Result<Option<usize>, CodecError> {
        while let Some(packet) = self.track.next_packet()? {
            // A damaged packet is left out, as it is when the file is decoded whole.
            let block = self.decoder.decode(&packet).ok();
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
