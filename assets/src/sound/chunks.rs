//! Mends the chunk headers of WAV and AIFF files, which the decoder takes at their word.
//!
//! A program that writes to a pipe cannot go back to fill in the sizes, an interrupted copy leaves
//! them too large, and editors write tags that follow no rule. The samples are good in each case.

/// What a file's own headers said.
#[derive(Default)]
pub(super) struct Findings {
    /// The samples end before their header says that they do.
    pub cut_short: bool,
    /// The true length of ADPCM, which is stored in whole blocks.
    pub frames: Option<usize>,
}

/// A chunk's id and size.
const HEADER: usize = 8;
/// The whole file's header and its form type.
const FIRST_CHUNK: usize = 12;
/// Writers that do not know the length claim about 2 or 4 GiB, which is past our own limit.
const UNKNOWN_SIZE: usize = 0x7f00_0000;

#[derive(Clone, Copy)]
enum Container {
    Wav,
    Aiff,
}

impl Container {
    fn number(self, bytes: &[u8], at: usize) -> Option<usize> {
        let field = *bytes.get(at..)?.first_chunk()?;
        Some(match self {
            Self::Wav => u32::from_le_bytes(field),
            Self::Aiff => u32::from_be_bytes(field),
        } as usize)
    }

    fn set_size(self, bytes: &mut [u8], chunk: usize, size: usize) {
        bytes[chunk + 4..chunk + HEADER].copy_from_slice(&match self {
            Self::Wav => (size as u32).to_le_bytes(),
            Self::Aiff => (size as u32).to_be_bytes(),
        });
    }
}

/// Makes the sizes true and hides every chunk but the format and the samples. Files of other
/// types are left alone.
pub(super) fn mend(bytes: &mut Vec<u8>) -> Findings {
    let mut findings = Findings::default();
    let container = match (bytes.get(..4), bytes.get(HEADER..FIRST_CHUNK)) {
        (Some(b"RIFF"), Some(b"WAVE")) => Container::Wav,
        (Some(b"FORM"), Some(b"AIFF" | b"AIFC")) => Container::Aiff,
        _ => return findings,
    };
    let finished = container.number(bytes, 4) == Some(bytes.len() - HEADER);
    let (mut chunk, mut end) = (FIRST_CHUNK, FIRST_CHUNK);
    let (mut adpcm_block, mut fact) = (None, None);
    while let Some(mut size) = container.number(bytes, chunk + 4) {
        let (body, left) = (chunk + HEADER, bytes.len() - chunk - HEADER);
        match &bytes[chunk..chunk + 4] {
            b"data" | b"SSND" => {
                let unknown = size >= UNKNOWN_SIZE || (size == 0 && !finished);
                findings.cut_short = !unknown && size > left;
                size = if unknown { left } else { size.min(left) };
                if let (Some(block), Some(frames)) = (adpcm_block, fact) {
                    findings.frames = Some(frames);
                    // The decoder would drop a last block that is not whole.
                    if !unknown && !findings.cut_short {
                        bytes.truncate(body + size);
                        size = size.next_multiple_of(block);
                        bytes.resize(body + size, 0);
                    }
                }
                container.set_size(bytes, chunk, size);
                end = body + size;
            }
            _ if size > left => break,
            b"fmt " => (adpcm_block, end) = (adpcm_block_of(&bytes[body..][..size]), body + size),
            b"COMM" => end = body + size,
            id => {
                if id == b"fact" {
                    fact = container.number(bytes, body).filter(|&frames| frames > 0);
                }
                bytes[chunk..chunk + 4].copy_from_slice(b"JUNK");
            }
        }
        chunk = (body + size).next_multiple_of(2);
    }
    bytes.resize(end.next_multiple_of(2), 0);
    let size = bytes.len() - HEADER;
    container.set_size(bytes, 0, size);
    findings
}

/// The bytes in a block, if a WAV format chunk describes Microsoft or IMA ADPCM.
fn adpcm_block_of(format: &[u8]) -> Option<usize> {
    let field = |at: usize| Some(u16::from_le_bytes(*format.get(at..)?.first_chunk()?));
    let (codec, block) = (field(0)?, field(12)?);
    (matches!(codec, 0x02 | 0x11) && block > 0).then_some(block.into())
}
