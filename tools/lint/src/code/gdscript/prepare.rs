//! Respells, in place, the GDScript that the grammar lacks. Names are still read from the original.

use crate::code::scan::{Mark, Prepared, is_word};

pub fn prepare(source: &str) -> Prepared {
    let bytes = source.as_bytes();
    let mut prepared = Prepared::new(source);
    let (mut at, mut in_path) = (0, false);
    while let Some(&byte) = bytes.get(at) {
        let mut end = at + 1;
        match byte {
            b'#' => end = source[at..].find('\n').map_or(bytes.len(), |offset| at + offset),
            b'"' | b'\'' => end = string_end(bytes, at),
            // A unique name within a path, as in `$%A` or `$A/%B`.
            b'%' if in_path && matches!(bytes[at - 1], b'$' | b'/') => prepared.text[at] = b'_',
            _ if is_word(byte) => {
                end = at + bytes[at..].iter().take_while(|byte| is_word(**byte)).count();
                let word = &source[at..end];
                for (offset, letter) in word.char_indices().filter(|(_, c)| !c.is_ascii()) {
                    let is_letter =
                        letter.is_alphanumeric() || offset > 0 && !letter.is_whitespace();
                    if is_letter {
                        prepared.text[at + offset..][..letter.len_utf8()].fill(b'_');
                    }
                }
                if matches!(word, "sync" | "slave") {
                    old_keyword(&mut prepared, bytes, at, end);
                }
            }
            _ => {}
        }
        in_path = byte == b'$' || in_path && (is_word(byte) || matches!(byte, b'/' | b'%'));
        at = end;
    }
    // The grammar wants the last line ended.
    prepared.text.push(b'\n');
    prepared
}

/// Moves the `func` or `var` after a keyword into its place, which keeps the indentation.
fn old_keyword(prepared: &mut Prepared, bytes: &[u8], start: usize, end: usize) {
    let next = end + bytes[end..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    if let Some(word) =
        [&b"func "[..], b"var "].into_iter().find(|word| bytes[next..].starts_with(word))
    {
        prepared.blank(start..next + word.len());
        prepared.text[start..][..word.len()].copy_from_slice(word);
        prepared.marks.push(Mark { name: start..end, arguments: end..end, line: 0, target: start });
    }
}

fn string_end(bytes: &[u8], start: usize) -> usize {
    let triple = [bytes[start]; 3];
    let quote = if bytes[start..].starts_with(&triple) { &triple[..] } else { &triple[..1] };
    let mut at = start + quote.len();
    while at < bytes.len() {
        if bytes[at..].starts_with(quote) {
            return at + quote.len();
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len()
}
