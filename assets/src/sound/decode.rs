//! Decodes a whole file at its own sample rate.

use std::io::Cursor;
use std::panic;
use std::path::Path;

use cuecast_shared::{Clip, ClipError};
use symphonia::core::errors::Error as CodecError;

use super::track::Track;
use super::{loop_points, resample};
use crate::{Error, Files};

/// The largest sound file, in mebibytes: [`Clip::MAX_SAMPLES`] of 32 bits.
const MAX_MIB: u64 = 1024;

/// Files that are often taken for playable ones: a mark, its offset, and what it means.
const UNSUPPORTED: &[(&[u8], usize, &str)] = &[
    (b"OpusHead", 28, "Ogg Opus"),
    (b"Speex   ", 28, "Ogg Speex"),
    (b"RIFX", 0, "a big-endian WAV"),
    (b"riff", 0, "Wave64"),
    (b".snd", 0, "Sun audio (AU)"),
    (b"wvpk", 0, "WavPack"),
    (b"\xff\xf1", 0, "AAC"),
    (b"\x0b\x77", 0, "AC-3"),
    (b"ftyp", 4, "MP4 or M4A"),
    (b"caff", 0, "Core Audio (CAF)"),
    (b"\x30\x26\xb2\x75", 0, "Windows Media"),
    (b"\x1a\x45\xdf\xa3", 0, "WebM or Matroska"),
    (b"MThd", 0, "MIDI"),
];

/// Why a file gave no clip.
enum Failure {
    Codec(CodecError),
    Shape(ClipError),
}

struct Decoded {
    clip: Clip,
    /// Whether some of the file was missing or damaged.
    incomplete: bool,
}

pub(super) fn decode(files: Files<'_>, path: &Path) -> Result<Clip, Error> {
    let bytes = files.read(path, MAX_MIB)?;
    let refuse = |message: String| {
        let help = "export it as WAV, Ogg Vorbis, MP3, FLAC or AIFF".to_owned();
        Error::new(path, message).with_help(help)
    };
    if bytes.is_empty() {
        return Err(Error::new(path, "is empty"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        let error = Error::new(path, "is a Git LFS pointer, not the sound itself");
        return Err(error.with_help("run `git lfs pull`".to_owned()));
    }
    let marked = |mark, offset| bytes.get(offset..).is_some_and(|rest| rest.starts_with(mark));
    if let Some((.., name)) = UNSUPPORTED.iter().find(|&&(mark, offset, _)| marked(mark, offset)) {
        return Err(refuse(format!("is {name}, which is not supported")));
    }
    // The decoders have panicked on damaged files before, and one bad asset must not end a game.
    match panic::catch_unwind(|| decode_bytes(bytes)) {
        Ok(Ok(Decoded { clip, incomplete })) => {
            if incomplete {
                let (path, seconds) = (path.display(), clip.duration_s());
                tracing::warn!("{path} is cut short or damaged; using the {seconds:.3} s it has");
            }
            Ok(clip)
        }
        Ok(Err(Failure::Shape(error))) => Err(Error::new(path, error.to_string())),
        Ok(Err(Failure::Codec(error))) => Err(refuse(format!("cannot be decoded ({error})"))),
        Err(_) => Err(refuse("cannot be decoded: it is damaged".to_owned())),
    }
}

fn decode_bytes(bytes: Vec<u8>) -> Result<Decoded, Failure> {
    let repeats = loop_points::find(&bytes).unwrap_or_default();
    let is_unfinished = is_unfinished_ogg(&bytes);
    let mut track = Track::open(Cursor::new(bytes)).map_err(Failure::Codec)?;
    let (findings, declared_frames) = (track.findings, track.frames.unwrap_or(0));
    if let (Some(rate_hz), Some(channels)) =
        (track.parameters.sample_rate, &track.parameters.channels)
    {
        check_shape(rate_hz, channels.count(), declared_frames)?;
    }
    let mut decoder = track.decoder().map_err(Failure::Codec)?;

    let (mut samples, mut shape, mut fault) = (Vec::<f32>::new(), None, None);
    loop {
        let packet = match track.next_packet() {
            Ok(Some(packet)) => packet,
            Ok(None) => break,
            Err(error) => {
                fault = Some(error);
                break;
            }
        };
        match decoder.decode(&packet) {
            Ok(block) => {
                let (rate_hz, channels) = (block.spec().rate(), block.spec().channels().count());
                if *shape.get_or_insert((rate_hz, channels)) != (rate_hz, channels) {
                    let changed = CodecError::Unsupported("its rate or channels change midway");
                    return Err(Failure::Codec(changed));
                }
                let (start, end) = (samples.len(), samples.len() + block.samples_interleaved());
                check_shape(rate_hz, channels, (end / channels.max(1)) as u64)?;
                samples.resize(end, 0.0);
                block.copy_to_slice_interleaved(&mut samples[start..]);
            }
            Err(error) => fault = Some(error),
        }
    }

    let Some((rate_hz, channels)) = shape else {
        return Err(fault.map_or(Failure::Shape(ClipError::Empty), Failure::Codec));
    };
    let frames = samples.len() / channels;
    // A length may be a packet out.
    let short = (frames as u64) < declared_frames - declared_frames / 100;
    samples.truncate(findings.frames.unwrap_or(frames).min(frames) * channels);
    let clip = Clip::new(rate_hz.into(), channels, &samples).map_err(Failure::Shape)?;
    let clip = clip.with_repeats(repeats);
    Ok(Decoded {
        clip,
        incomplete: findings.cut_short || is_unfinished || short || fault.is_some(),
    })
}

/// Refuses what could never become a clip, before the time and memory go into decoding it.
fn check_shape(rate_hz: u32, channels: usize, frames: u64) -> Result<(), Failure> {
    let growth = (resample::MIXER_RATE_HZ / f64::from(rate_hz)).max(1.0);
    let error = if !(1..=Clip::MAX_CHANNELS).contains(&channels) {
        ClipError::Channels(channels)
    } else if rate_hz == 0 {
        ClipError::Rate(0.0)
    } else if frames as f64 * channels as f64 * growth > Clip::MAX_SAMPLES as f64 {
        ClipError::TooLong
    } else {
        return Ok(());
    };
    Err(Failure::Shape(error))
}

/// Whether an Ogg file's last whole page lacks the end-of-stream flag. Ogg declares no length, so
/// this is the only sign that it was cut short.
fn is_unfinished_ogg(bytes: &[u8]) -> bool {
    const END_OF_STREAM: u8 = 0x04;
    fn split_page(bytes: &[u8]) -> Option<(u8, &[u8])> {
        let ([_version, flags, .., segments], rest) =
            bytes.strip_prefix(b"OggS")?.split_first_chunk::<23>()?;
        let (sizes, rest) = rest.split_at_checked(usize::from(*segments))?;
        Some((*flags, rest.get(sizes.iter().map(|&size| usize::from(size)).sum::<usize>()..)?))
    }
    let pages = std::iter::successors(split_page(bytes), |(_, rest)| split_page(rest));
    pages.last().is_some_and(|(flags, _)| flags & END_OF_STREAM == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ogg_without_its_last_page_is_unfinished() {
        let whole = include_bytes!("../../tests/fixtures/tagged.ogg");
        assert!(!is_unfinished_ogg(whole));
        assert!(is_unfinished_ogg(&whole[..whole.len() - 1]));
    }
}
