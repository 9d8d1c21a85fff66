//! The audio track of a file, opened the same way for decoding it whole and for streaming it.

use std::io::{Read, Seek};

use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as CodecError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::chunks::{Findings, Mended};
use super::vorbis;

pub(super) struct Track {
    pub findings: Findings,
    pub parameters: AudioCodecParameters,
    /// Its length, if the file states one.
    pub frames: Option<u64>,
    reader: Box<dyn FormatReader>,
    id: u32,
    /// Whether the reader has guessed the length from the first packets' bit rate, as it does for
    /// an MP3 with no LAME header. It would throw away whatever came after.
    has_guessed: bool,
}

impl Track {
    pub fn open(file: impl Read + Seek + Send + Sync + 'static) -> Result<Self, CodecError> {
        let mended = Mended::new(file)?;
        let findings = mended.findings;
        let source = MediaSourceStream::new(Box::new(mended), MediaSourceStreamOptions::default());
        let (format, metadata) = (FormatOptions::default(), MetadataOptions::default());
        let reader =
            symphonia::default::get_probe().probe(&Hint::new(), source, format, metadata)?;
        let no_audio = || CodecError::Unsupported("no audio track");
        let track = reader.default_track(TrackType::Audio).ok_or_else(no_audio)?;
        let parameters = track.codec_params.as_ref().and_then(|it| it.audio());
        let mut parameters = parameters.ok_or_else(no_audio)?.clone();
        if let (CODEC_ID_VORBIS, Some(headers)) = (parameters.codec, &mut parameters.extra_data) {
            // The decoder says what is wrong with damaged headers.
            vorbis::mend(headers);
        }
        let has_guessed = parameters.codec == CODEC_ID_MP3 && track.delay.is_none();
        let (id, frames) = (track.id, track.num_frames.filter(|_| !has_guessed));
        Ok(Self { findings, parameters, frames, reader, id, has_guessed })
    }

    pub fn decoder(&self) -> Result<Box<dyn AudioDecoder>, CodecError> {
        let options = AudioDecoderOptions::default();
        symphonia::default::get_codecs().make_audio_decoder(&self.parameters, &options)
    }

    /// Moves to the packet that holds a frame.
    pub fn seek(&mut self, frame: usize) -> Result<(), CodecError> {
        let to = SeekTo::Timestamp { ts: Timestamp::new(frame as i64), track_id: self.id };
        self.reader.seek(SeekMode::Accurate, to).map(drop)
    }

    pub fn next_packet(&mut self) -> Result<Option<Packet>, CodecError> {
        while let Some(mut packet) = self.reader.next_packet()? {
            if packet.track_id == self.id {
                if self.has_guessed {
                    packet.trim_end = Duration::ZERO;
                }
                return Ok(Some(packet));
            }
        }
        Ok(None)
    }
}
