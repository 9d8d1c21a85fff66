//! The loop points that editors leave in sound files, and that the decoder does not read.

use std::ops::Range;

/// Tags come before the samples. Cover art may come before them, but seldom more than this.
const TAG_BYTES: usize = 4 << 20;

/// The frames that a file says should repeat. The end may be past the file's.
pub(super) fn find(bytes: &[u8]) -> Option<Range<usize>> {
    match bytes.get(..4)? {
        b"RIFF" => in_sampler_chunk(bytes),
        b"OggS" | b"fLaC" => in_comments(&bytes[..bytes.len().min(TAG_BYTES)]),
        _ => None,
    }
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// The first loop of a WAV's `smpl` chunk, whose end is inclusive.
fn in_sampler_chunk(bytes: &[u8]) -> Option<Range<usize>> {
    let mut rest = bytes.get(12..)?;
    while !rest.starts_with(b"smpl") {
        rest = rest.get(number(rest, 4)?.checked_add(9)? & !1..)?;
    }
    let body = rest.get(8..)?.get(..number(rest, 4)?)?;
    number(body, 28).filter(|&loops| loops > 0)?;
    Some(number(body, 44)?..number(body, 48)?.saturating_add(1))
}

/// `LOOPSTART`, with `LOOPLENGTH` or `LOOPEND` unless it runs to the end.
fn in_comments(bytes: &[u8]) -> Option<Range<usize>> {
    let tag = |name: &[u8]| {
        let marks = bytes.windows(name.len()).enumerate();
        marks.filter(|(_, text)| text.eq_ignore_ascii_case(name)).find_map(|(at, _)| {
            // Each comment follows its own length.
            let comment = bytes[at..].get(name.len()..number(bytes, at.checked_sub(4)?)?)?;
            str::from_utf8(comment).ok()?.trim().parse::<usize>().ok()
        })
    };
    let start = tag(b"LOOPSTART=")?;
    let end = tag(b"LOOPLENGTH=").map(|length| start.saturating_add(length));
    Some(start..end.or_else(|| tag(b"LOOPEND=")).unwrap_or(usize::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_give_a_start_and_a_length_or_an_end() {
        let found = |comments: &[&str]| {
            let framed =
                |text: &&str| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
            find(&[b"OggS".to_vec(), comments.iter().flat_map(framed).collect()].concat())
        };
        // The next comment's length of 49 is the digit 1.
        assert_eq!(found(&["LoopStart=100", &"x".repeat(49), "LOOPLENGTH=50"]), Some(100..150));
        assert_eq!(found(&["LOOPEND=70", "LOOPSTART=7"]), Some(7..70));
        assert_eq!(found(&["LOOPSTART=7"]), Some(7..usize::MAX));
        assert_eq!(found(&["LOOPSTART=soon", "TITLE=LOOPSTART=5"]), None);
    }
}
