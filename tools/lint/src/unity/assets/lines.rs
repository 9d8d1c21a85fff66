//! Streams a text asset line by line, so that a scene of any size takes little memory.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use crate::files::{FileId, Files};

/// Longer lines are packed meshes and textures. They are cut here, and then dropped as bulk.
const MAX_LINE_BYTES: u64 = 64 * 1024;

pub struct Lines {
    reader: BufReader<Box<dyn Read>>,
    line: Vec<u8>,
    /// That of the latest line, counted from 1.
    pub number: u32,
}

impl Lines {
    /// `None` once the file is listed as unread.
    pub fn open(files: &Files, file: FileId) -> Option<Self> {
        let mut reader =
            BufReader::with_capacity(64 * 1024, Box::new(files.open(file)?) as Box<dyn Read>);
        let head = files.or_unread(file, reader.fill_buf())?;
        let first_ending = head.iter().position(|byte| b"\r\n\0".contains(byte)).unwrap_or(0);
        let has_bare_returns = matches!(head[first_ending..], [b'\r', next, ..] if next != b'\n');
        if has_bare_returns || matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            reader = BufReader::new(Box::new(Cursor::new(files.text(file)?)));
        } else if head.starts_with(b"\xef\xbb\xbf") {
            reader.consume(3);
        }
        Some(Self { reader, line: Vec::new(), number: 0 })
    }

    /// Why the file, of which no line has been taken, is not Unity's text format.
    pub fn not_yaml(&mut self) -> Option<&'static str> {
        let head = self.reader.fill_buf().unwrap_or_default();
        match head.trim_ascii_start() {
            [b'%', b'Y', ..] | [b'-', b'-', b'-', ..] => None,
            _ if head.contains(&0) => {
                Some("saved as binary; set Asset Serialization to Force Text")
            }
            _ => Some("not in Unity's text format"),
        }
    }

    /// The next line, without its ending.
    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.line.clear();
        if (&mut self.reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        if !self.line.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
            // A quoted text that is cut must still end, or it would swallow the fields after it.
            let value = self.line.iter().position(|&byte| byte == b':').map(|colon| colon + 2);
            if let Some(value) = value.filter(|_| self.line.len() as u64 == MAX_LINE_BYTES) {
                self.line.iter_mut().skip(value).for_each(|byte| *byte = b'_');
            }
        }
        self.number = self.number.saturating_add(1);
        Ok(Some(self.line.trim_ascii_end()))
    }

    /// Passes over indented lines, which is the rest of a document's body.
    pub fn skip_indented(&mut self) -> io::Result<()> {
        while self.reader.fill_buf()?.first() == Some(&b' ') {
            let (bytes, lines) = indented_blocks(self.reader.buffer());
            self.reader.consume(bytes);
            self.reader.skip_until(b'\n')?;
            self.number = self.number.saturating_add(lines + 1);
        }
        Ok(())
    }
}

/// The bytes and line endings in the leading blocks of `text` where every new line is indented.
///
/// Particle systems make up most of a large project, in very short lines. A block is tested without
/// branches so that the compiler can use vector instructions.
fn indented_blocks(text: &[u8]) -> (usize, u32) {
    const BLOCK: usize = 128;
    let (mut bytes, mut lines) = (0, 0);
    while let Some(block) = text[bytes..].first_chunk::<{ BLOCK + 1 }>() {
        let (mut endings, mut unindented) = (0_u8, false);
        for at in 0..BLOCK {
            endings += u8::from(block[at] == b'\n');
            unindented |= (block[at] == b'\n') & (block[at + 1] != b' ');
        }
        if unindented {
            break;
        }
        bytes += BLOCK;
        lines += u32::from(endings);
    }
    (bytes, lines)
}
