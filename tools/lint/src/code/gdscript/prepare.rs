//! Respells, in place, the GDScript that the grammar lacks. Names are still read from the original.

use crate::code::scan::{Mark, Prepared, is_word};

/// How many blocks may open on one line. Each is indented by one more space.
const MAX_BREAKS: usize = 3;

/// The grammar keeps an indentation in a byte, counting a tab as eight.
const MAX_INDENT: usize = 255;

pub fn prepare(source: &str) -> Prepared {
    let (prepared, nested) = respell(source);
    if nested.is_empty() {
        return prepared;
    }
    // The grammar has no `for a in b: if c: d()`, so the inner statement gets a line of its own.
    let (mut text, mut added_lines) = (String::new(), Vec::new());
    let (mut nested, mut start) = (&nested[..], 0);
    for (number, line) in (1..).zip(source.split_inclusive('\n')) {
        let here;
        (here, nested) = nested.split_at(nested.partition_point(|at| *at < start + line.len()));
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let mut copied = 0;
        for (level, at) in (1..=MAX_BREAKS).zip(here) {
            text.extend([&line[copied..at - start], "\n", indent, &" ".repeat(level)]);
            added_lines.push(number + added_lines.len() as u32 + 1);
            copied = at - start;
        }
        text.push_str(&line[copied..]);
        start += line.len();
    }
    let prepared = respell(&text).0;
    Prepared { rewritten: Some(text), added_lines, ..prepared }
}

/// Also gives the start of each statement with a block that follows a colon on the same line.
fn respell(source: &str) -> (Prepared, Vec<usize>) {
    let mut nested = Vec::new();
    let bytes = source.as_bytes();
    let mut prepared = Prepared::new(source);
    let line_end = |at: usize| source[at..].find('\n').map_or(bytes.len(), |offset| at + offset);
    let (mut at, mut in_path) = (0, false);
    while let Some(&byte) = bytes.get(at) {
        let mut end = at + 1;
        match byte {
            // The grammar lets a comment's indentation end a block.
            b'#' => {
                end = line_end(at);
                prepared.blank(at..end);
            }
            b'\n' if is_too_indented(&bytes[end..]) => {
                let line = || source[..end].matches('\n').count() as u32 + 1;
                prepared.loss.get_or_insert_with(|| (line(), "is nested too deeply"));
                end = line_end(end);
                prepared.blank(at..end);
            }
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
                let follows_colon = || source[..at].trim_end_matches([' ', '\t']).ends_with(':');
                match word {
                    "sync" | "slave" => old_keyword(&mut prepared, bytes, at, end),
                    "if" | "for" | "while" | "match" if follows_colon() => nested.push(at),
                    _ => {}
                }
            }
            _ => {}
        }
        in_path = byte == b'$' || in_path && (is_word(byte) || matches!(byte, b'/' | b'%'));
        at = end;
    }
    // The grammar wants the last line ended.
    prepared.text.push(b'\n');
    (prepared, nested)
}

fn is_too_indented(line: &[u8]) -> bool {
    let indent = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    let width: usize = indent.clone().map(|byte| if *byte == b'\t' { 8 } else { 1 }).sum();
    width > MAX_INDENT && !matches!(line.get(indent.count()), None | Some(b'\n' | b'#'))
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
