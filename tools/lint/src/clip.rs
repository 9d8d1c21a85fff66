//! Audio clips: which files are clips, and how many channels each has.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use crate::files::{FileId, Files, Place};
use crate::scene::{Data, Node, Scene};

/// Editors put a handful of chunks before the format. A file with more than this is unread.
const MAX_CHUNKS: usize = 256;
/// Holds an Ogg page's header with its first packet, or an MP3's padding and two of its frames.
const HEAD_BYTES: u64 = 16 * 1024;

/// Whether a path names a sound that an engine imports.
pub fn is_clip(path: &str) -> bool {
    const EXTENSIONS: [&str; 8] = ["wav", "aif", "aiff", "aifc", "ogg", "opus", "flac", "mp3"];
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// A clip's import settings, as a scene of one `AudioClip`.
pub fn scene(files: &Files, file: FileId, settings: &[(&str, bool)]) -> Scene {
    let name = files.path(file).rsplit('/').next().unwrap_or_default();
    let node = Node {
        name: name.rsplit_once('.').map_or(name, |(stem, _)| stem).into(),
        class: "AudioClip".into(),
        parent: None,
        script: None,
        instance_of: None,
        properties: settings.iter().map(|&(key, on)| (key.into(), Data::Bool(on))).collect(),
        place: Place::line(file, 0),
    };
    Scene { file, nodes: vec![node] }
}

/// The number of channels that a clip's header gives. `None` once it is listed as unread.
///
/// The format is told from the content, since clips are often saved under the wrong extension.
pub fn channels(files: &Files, file: FileId) -> Option<u16> {
    files.or_unread(file, read_channels(&mut BufReader::new(files.open(file)?)))
}

fn read_channels(clip: &mut (impl Read + Seek)) -> io::Result<u16> {
    let mut head = read_at(clip, 0, HEAD_BYTES)?;
    // A tag with cover art can run to megabytes, so it is stepped over.
    let mut start = 0;
    for _ in 0..MAX_CHUNKS {
        let [b'I', b'D', b'3', _, _, flags, a, b, c, d, ..] = head[..] else { break };
        let size = [a, b, c, d].iter().fold(0, |size, byte| size << 7 | u64::from(byte & 0x7f));
        start += size + if flags & 0x10 == 0 { 10 } else { 20 };
        head = read_at(clip, start, HEAD_BYTES)?;
    }
    let count = match head.get(..4).unwrap_or_default() {
        b"RIFF" | b"RF64" | b"BW64" => chunk(clip, start, b"fmt ", u32::from_le_bytes)?
            .map(|[_, _, low, high]| u16::from_le_bytes([low, high])),
        b"RIFX" => chunk(clip, start, b"fmt ", u32::from_be_bytes)?
            .map(|[_, _, high, low]| u16::from_be_bytes([high, low])),
        b"FORM" => chunk(clip, start, b"COMM", u32::from_be_bytes)?
            .map(|[high, low, _, _]| u16::from_be_bytes([high, low])),
        b"OggS" => ogg(&head),
        b"fLaC" => flac(&head),
        _ => mp3(&head),
    };
    count.filter(|&count| count > 0).ok_or_else(|| {
        io::Error::other("no WAV, AIFF, Ogg, FLAC or MP3 header gives its number of channels")
    })
}

fn read_at(clip: &mut (impl Read + Seek), offset: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    clip.seek(SeekFrom::Start(offset))?;
    clip.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The first bytes of a chunk in the WAV or AIFF container at `start`.
fn chunk(
    clip: &mut (impl Read + Seek),
    start: u64,
    id: &[u8; 4],
    size_from: fn([u8; 4]) -> u32,
) -> io::Result<Option<[u8; 4]>> {
    let mut offset = start + 12;
    for _ in 0..MAX_CHUNKS {
        let bytes = read_at(clip, offset, 12)?;
        let &[found, size, body] = bytes.as_chunks::<4>().0 else { break };
        if found == *id {
            return Ok(Some(body));
        }
        offset += 8 + u64::from(size_from(size)).next_multiple_of(2);
    }
    Ok(None)
}

fn ogg(page: &[u8]) -> Option<u16> {
    let segments = usize::from(*page.get(26)?);
    match page.get(27 + segments..)? {
        packet if packet.starts_with(b"\x01vorbis") => packet.get(11).map(|&count| count.into()),
        packet if packet.starts_with(b"OpusHead") => packet.get(9).map(|&count| count.into()),
        packet if packet.starts_with(b"\x7fFLAC") => flac(packet.get(9..)?),
        _ => None,
    }
}

fn flac(stream: &[u8]) -> Option<u16> {
    stream.get(20).map(|byte| u16::from(byte >> 1 & 7) + 1)
}

/// Any bytes can look like one frame's header, so a second must follow where the first says.
fn mp3(head: &[u8]) -> Option<u16> {
    (0..head.len()).find_map(|start| {
        let (length, channels) = mp3_frame(&head[start..])?;
        let rest = head.get(start + length..)?;
        (rest.is_empty() || mp3_frame(rest).is_some()).then_some(channels)
    })
}

/// The length in bytes and the channels of the layer III frame that begins here.
fn mp3_frame(bytes: &[u8]) -> Option<(usize, u16)> {
    const MPEG_1_KBPS: [usize; 14] =
        [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const MPEG_2_KBPS: [usize; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
    let &[0xff, version, rates, mode, ..] = bytes else { return None };
    let (kbps, samples, rate_divisor) = match version & 0xfe {
        0xfa => (MPEG_1_KBPS, 1152, 1),
        0xf2 => (MPEG_2_KBPS, 576, 2),
        0xe2 => (MPEG_2_KBPS, 576, 4),
        _ => return None,
    };
    let bytes_per_s = kbps.get(usize::from(rates >> 4).checked_sub(1)?)? * 125;
    let rate_hz = [44_100, 48_000, 32_000].get(usize::from(rates >> 2 & 3))? / rate_divisor;
    let padding = usize::from(rates >> 1 & 1);
    Some((samples * bytes_per_s / rate_hz + padding, if mode >> 6 == 3 { 1 } else { 2 }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(bytes: &[u8]) -> Result<u16, String> {
        read_channels(&mut io::Cursor::new(bytes)).map_err(|error| error.to_string())
    }

    fn ogg_page(packet: &[u8]) -> Vec<u8> {
        [b"OggS".as_slice(), &[0; 22], &[1, 30], packet].concat()
    }

    /// Two frames at 128 kbit/s and 44.1 kHz, which are 417 bytes each.
    fn mp3_frames(mode: u8) -> Vec<u8> {
        [[0xff, 0xfb, 0x90, mode].as_slice(), &[0; 413]].concat().repeat(2)
    }

    fn clips() -> Vec<(Vec<u8>, u16)> {
        let flac = [b"fLaC".as_slice(), &[0; 16], &[0x4a]].concat();
        let big_tag = [b"ID3\x03\0\0\0\x02\0\0".as_slice(), &[0xff; 1 << 15]].concat();
        vec![
            (b"RIFF\0\0\0\0WAVEJUNK\x03\0\0\0abc\0fmt \x10\0\0\0\x01\0\x02\0".to_vec(), 2),
            (b"RIFX\0\0\0\0WAVEfmt \0\0\0\x10\0\x01\0\x04".to_vec(), 4),
            (b"FORM\0\0\0\0AIFCFVER\0\0\0\x04abcdCOMM\0\0\0\x12\0\x01\0\0".to_vec(), 1),
            (ogg_page(b"\x01vorbis\0\0\0\0\x02"), 2),
            (ogg_page(b"OpusHead\x01\x01"), 1),
            (ogg_page(&[b"\x7fFLAC\x01\0\0\x01".as_slice(), &flac].concat()), 6),
            (flac, 6),
            (mp3_frames(0x40), 2),
            ([big_tag, vec![0xff, 0xfb, 0x90, 0, 0], mp3_frames(0xc0)].concat(), 1),
        ]
    }

    #[test]
    fn each_format_gives_its_channels() {
        for (index, (bytes, channels)) in clips().into_iter().enumerate() {
            assert_eq!(count(&bytes), Ok(channels), "clip {index}");
        }
    }

    #[test]
    fn clip_cut_short_is_refused_or_read_rightly() {
        for (bytes, channels) in clips() {
            for length in 0..bytes.len().min(900) {
                assert_eq!(count(&bytes[..length]).unwrap_or(channels), channels);
            }
        }
    }

    #[test]
    fn too_many_chunks_are_refused() {
        let wav = |chunks| {
            let junk = b"JUNK\0\0\0\0".repeat(chunks);
            [b"RIFF\0\0\0\0WAVE".as_slice(), &junk, b"fmt \x10\0\0\0\x01\0\x02\0"].concat()
        };
        assert_eq!(count(&wav(MAX_CHUNKS - 1)), Ok(2));
        assert!(count(&wav(MAX_CHUNKS)).is_err());
    }
}
