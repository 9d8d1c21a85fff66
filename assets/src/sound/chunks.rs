//! Gives WAV and AIFF files true headers, since the decoder takes them at their word.
//!
//! A program that writes to a pipe cannot go back to fill in the sizes, an interrupted copy leaves
//! them too large, and editors write tags that follow no rule. The samples are good in each case.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use symphonia::core::io::MediaSource;

/// A chunk's id and size.
const HEADER: u64 = 8;
/// The whole file's header and its form type.
const FIRST_CHUNK: u64 = 12;
/// Writers that do not know the length claim about 2 or 4 GiB, which is past our own limit.
const UNKNOWN_SIZE: u64 = 0x7f00_0000;
/// A file with more chunks ahead of its samples, or a longer format, goes to the decoder as it is.
const MAX_CHUNKS: usize = 4096;
const MAX_FORMAT_BYTES: u64 = 4096;

const MS_ADPCM: u16 = 0x02;
const A_LAW: u16 = 0x06;
const MU_LAW: u16 = 0x07;
const IMA_ADPCM: u16 = 0x11;
const MP3: u16 = 0x55;
const EXTENSIBLE: u16 = 0xfffe;

/// What a file's own headers said.
#[derive(Clone, Copy, Default)]
pub(super) struct Findings {
    /// The samples end before their header says that they do.
    pub cut_short: bool,
    /// The true length of ADPCM, which is stored in whole blocks.
    pub frames: Option<usize>,
}

/// A file as the decoder sees it: a header made here, the file's own samples, and any padding.
pub(super) struct Mended<F> {
    pub findings: Findings,
    file: F,
    header: Vec<u8>,
    samples: Range<u64>,
    len: u64,
    position: u64,
}

impl<F: Read + Seek> Mended<F> {
    /// Keeps only the format and the samples. Files of other types are left alone.
    pub fn new(mut file: F) -> io::Result<Self> {
        let (len, findings) = (file.seek(SeekFrom::End(0))?, Findings::default());
        let mut whole =
            Self { findings, file, header: Vec::new(), samples: 0..len, len, position: 0 };
        whole.mend();
        Ok(whole)
    }

    fn mend(&mut self) -> Option<()> {
        let opening = self.bytes(0, FIRST_CHUNK)?;
        let is_wav = match (&opening[..4], &opening[8..]) {
            (b"RIFF" | b"RF64", b"WAVE") => true,
            (b"FORM", b"AIFF" | b"AIFC") => false,
            _ => return None,
        };
        let number = |bytes: &[u8]| {
            let read = if is_wav { u32::from_le_bytes } else { u32::from_be_bytes };
            bytes.last_chunk().map(|&field| u64::from(read(field)))
        };
        let finished = number(&opening[..8]) == Some(self.len - HEADER);
        let (mut format, mut samples, mut fact, mut wide_size) = (None, None, None, None);
        let (mut chunk, mut is_whole, mut cut_short) = (FIRST_CHUNK, false, false);
        for _ in 0..MAX_CHUNKS {
            let header = self.bytes(chunk, HEADER)?;
            let (mut size, body) = (number(&header)?, chunk + HEADER);
            match &header[..4] {
                b"data" | b"SSND" => {
                    size = wide_size.unwrap_or(size);
                    let unknown = size >= UNKNOWN_SIZE || (size == 0 && !finished);
                    let left = self.len - body;
                    (is_whole, cut_short) = (!unknown && size <= left, !unknown && size > left);
                    size = if is_whole { size } else { left };
                    samples = Some(body..body + size);
                }
                b"fmt " | b"COMM" if size <= MAX_FORMAT_BYTES => format = self.bytes(body, size),
                b"fact" => fact = number(&self.bytes(body, 4)?).filter(|&frames| frames > 0),
                b"ds64" => wide_size = number(&self.bytes(body + 8, 4)?),
                _ => {}
            }
            if format.is_some() && samples.is_some() {
                break;
            }
            chunk = (body + size).next_multiple_of(2);
        }

        let (mut format, samples) = (format?, samples?);
        let mut size = samples.end - samples.start;
        (self.samples, self.len, self.findings.cut_short) = (samples, size, cut_short);
        if is_wav {
            format = plain(format);
            match (field(&format, 0), field(&format, 12), fact) {
                // The samples are a whole file of their own.
                (Some(MP3), ..) => return Some(()),
                (Some(MS_ADPCM | IMA_ADPCM), Some(block @ 1..), Some(frames)) => {
                    self.findings.frames = Some(frames as usize);
                    // The decoder would drop a last block that is not whole.
                    size = if is_whole { size.next_multiple_of(block.into()) } else { size };
                }
                _ => {}
            }
        }
        let header = |id: &[u8], size: u64| {
            let write = if is_wav { u32::to_le_bytes } else { u32::to_be_bytes };
            [id, &write(size as u32)].concat()
        };
        let ids = if is_wav { [b"RIFF", b"fmt ", b"data"] } else { [b"FORM", b"COMM", b"SSND"] };
        let (format_header, padding) =
            (header(ids[1], format.len() as u64), &[0][..format.len() % 2]);
        let inside =
            [&opening[8..], &format_header, &format, padding, &header(ids[2], size)].concat();
        self.len = HEADER + inside.len() as u64 + size.next_multiple_of(2);
        self.header = [header(ids[0], self.len - HEADER), inside].concat();
        Some(())
    }

    fn bytes(&mut self, at: u64, count: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; count as usize];
        self.file.seek(SeekFrom::Start(at)).and_then(|_| self.file.read_exact(&mut bytes)).ok()?;
        Some(bytes)
    }
}

fn field(format: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*format.get(at..)?.first_chunk()?))
}

/// A WAV's format in the one form in which the decoder knows its codec. FFmpeg writes the
/// extensible form for anything above 48 kHz, with the codec's own fields after it.
fn plain(format: Vec<u8>) -> Vec<u8> {
    let (codec, own_fields) = match field(&format, 0) {
        Some(EXTENSIBLE) => (field(&format, 24), format.get(40..)),
        codec => (codec, format.get(18..).or(format.get(16..))),
    };
    match codec.zip(own_fields) {
        Some((codec @ (MS_ADPCM | IMA_ADPCM | A_LAW | MU_LAW), fields)) => {
            let count = (fields.len() as u16).to_le_bytes();
            [&codec.to_le_bytes(), &format[2..16], &count, fields].concat()
        }
        _ => format,
    }
}

impl<F: Read + Seek> Read for Mended<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.position.checked_sub(self.header.len() as u64) {
            None => (&self.header[self.position as usize..]).read(buffer)?,
            Some(offset) if offset < self.samples.end - self.samples.start => {
                let at = self.file.seek(SeekFrom::Start(self.samples.start + offset))?;
                self.file.by_ref().take(self.samples.end - at).read(buffer)?
            }
            Some(_) => io::repeat(0).take(self.len.saturating_sub(self.position)).read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl<F> Seek for Mended<F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(by) => self.len.checked_add_signed(by),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl<F: Read + Seek + Send + Sync> MediaSource for Mended<F> {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.len)
    }
}
