//! SubRip files, as people and their tools really save them.

use std::path::{Path, PathBuf};

use cuecast_shared::language::{Line, Localised};

use crate::{Error, Files, Text};

/// Far more than a film's.
const MAX_MIB: u64 = 8;
const ARROW: &str = "-->";
const TAGS: [&str; 8] = ["i", "b", "u", "s", "font", "c", "v", "br"];
const ENTITIES: [(&str, &str); 5] =
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&nbsp;", " "), ("&amp;", "&")];

/// Where a sound's subtitles may be: `NAME.srt`, or for a language `NAME.de.srt`, in either case.
pub fn subtitle_paths(sound: &Path, language: &str) -> [PathBuf; 2] {
    let dot = if language.is_empty() { "" } else { "." };
    ["srt", "SRT"].map(|it| sound.with_extension(format!("{language}{dot}{it}")))
}

/// Reads whichever subtitles are beside a sound. Those with no language stand for the first.
pub fn read_subtitles(
    files: Files<'_>,
    sound: &Path,
    languages: &[String],
) -> Result<Localised<Vec<Line>>, Error> {
    let mut all = Localised::default();
    for language in [""].into_iter().chain(languages.iter().map(String::as_str)) {
        for path in subtitle_paths(sound, language) {
            if let Some(bytes) = files.read_optional(&path, MAX_MIB)? {
                all.0.push((language.to_owned(), parse(&Text::decode(&path, &bytes)?)?));
                break;
            }
        }
    }
    Ok(all)
}

fn parse(text: &Text) -> Result<Vec<Line>, Error> {
    let (mut lines, mut offset) = (Vec::<Line>::new(), 0);
    let rows: Vec<&str> = text.as_str().split_inclusive('\n').collect();
    let is_timing = |row: &str| {
        let from = row.split_once("->").map(|(from, _)| from.trim());
        from.is_some_and(|from| {
            from.contains(':') && from.starts_with(|it: char| it.is_ascii_digit())
        })
    };
    for (index, whole) in rows.iter().enumerate() {
        let (row, span) =
            (whole.trim().trim_start_matches('\u{feff}'), offset..offset + whole.trim_end().len());
        offset += whole.len();
        // A number is a subtitle's own if it is all that the one before it says.
        let is_number = row.bytes().all(|byte| byte.is_ascii_digit())
            && rows[index + 1..]
                .iter()
                .find(|it| !it.trim().is_empty())
                .is_some_and(|it| is_timing(it))
            && (is_timing(rows[index + 1]) || index == 0 || rows[index - 1].trim().is_empty());
        if is_timing(row) {
            let help = || format!("write it as `00:00:01,500 {ARROW} 00:00:03,000`");
            let [from_s, to_s] = timing(row).ok_or_else(|| {
                text.error(span.clone(), "these are not two times").with_help(help())
            })?;
            if to_s < from_s {
                return Err(text.error(span, "this subtitle ends before it starts"));
            }
            lines.push(Line { from_s, to_s, text: String::new() });
        } else if row.is_empty() || is_number || row.starts_with("WEBVTT") && index == 0 {
        } else if let Some(line) = lines.last_mut() {
            line.text = format!("{}\n{}", line.text, plain(row)).trim().to_owned();
        } else {
            return Err(text.error(span, "this text has no time before it"));
        }
    }
    lines.retain(|line| !line.text.is_empty());
    Ok(lines)
}

/// Anything after the second time, such as a position, is ignored.
fn timing(row: &str) -> Option<[f64; 2]> {
    let (from, to) = row.split_once("->")?;
    Some([seconds(from.trim_end_matches('-').trim())?, seconds(to.split_whitespace().next()?)?])
}

fn seconds(time: &str) -> Option<f64> {
    let mut parts: Vec<String> = time.split(':').map(|part| part.replace(',', ".")).collect();
    if let [_, _, whole, fraction] = &mut parts[..] {
        *whole = format!("{whole}.{fraction}");
        parts.pop();
    }
    let number = |part: &String| {
        part.bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.')
            .then(|| part.parse::<f64>().ok())?
    };
    let total = parts.iter().try_fold(0.0, |total, part| Some(60.0 * total + number(part)?))?;
    ((2..=3).contains(&parts.len()) && total.is_finite()).then_some(total)
}

/// Leaves out styling, such as `<i>` and `{\an8}`, and keeps any other brackets.
fn plain(mut row: &str) -> String {
    let mut kept = String::new();
    while let Some(start) = row.find(['<', '{']) {
        let (before, rest) = row.split_at(start);
        let head = &rest[..rest.floor_char_boundary(256)];
        let tag = head.find(if rest.starts_with('<') { '>' } else { '}' }).map(|end| &rest[1..end]);
        let name = tag.and_then(|tag| tag.trim_start_matches('/').split([' ', '.', '/']).next());
        let name = name.unwrap_or_default().to_ascii_lowercase();
        kept += before;
        match tag.filter(|_| name.starts_with('\\') || TAGS.contains(&&name[..])) {
            Some(tag) => {
                kept += if name == "br" { "\n" } else { "" };
                row = &rest[tag.len() + 2..];
            }
            None => {
                kept += &rest[..1];
                row = &rest[1..];
            }
        }
    }
    let kept =
        ENTITIES.iter().fold(kept + row, |text, (entity, plain)| text.replace(entity, plain));
    kept.replace('\t', " ").replace(|it: char| it.is_control() && it != '\n', "").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Vec<(f64, f64, String)>, Error> {
        let lines = parse(&Text::decode("a.srt", bytes)?)?;
        Ok(lines.into_iter().map(|line| (line.from_s, line.to_s, line.text)).collect())
    }

    #[test]
    fn every_way_of_saving_it_reads_the_same() {
        let clean = "1\n00:00:01,500 --> 00:00:03,000\nCafé\n2 < 3\n\n2\n00:01:00,000 --> 01:00:00,250\n42\n";
        let expected = read(clean.as_bytes()).unwrap();
        assert_eq!(expected, [(1.5, 3.0, "Café\n2 < 3".into()), (60.0, 3600.25, "42".into())]);
        let windows = format!("\u{feff}{}\r\n\r\n", clean.replace('\n', "\r\n"));
        let files: [Vec<u8>; 7] = [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.into(),
            clean.chars().map(|it| it as u8).collect(),
            clean.replace(',', ".").replace(" --> ", "-->").into(),
            clean[2..].replace("\n2\n", "\n").into(),
            clean
                .replace("\n\n", "\n")
                .replace("00:00:01,500", "0:01,5")
                .replace("03,000", "03:000 X1:40")
                .into(),
            clean
                .replace("Café", r#"{\an8}<I><font color="red">Café</font></i>"#)
                .replace(" < ", " &lt; ")
                .into(),
        ];
        for bytes in files {
            assert_eq!(read(&bytes).unwrap(), expected, "{}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn a_mistake_is_shown_on_its_line() {
        let cases = [
            ("1\n00:00:01,000 --> soon\nHello", 2),
            ("1\n00:00:02,000 --> 00:00:01,000\nHello", 2),
            ("Hello\n", 1),
        ];
        for (text, line) in cases {
            assert_eq!(read(text.as_bytes()).unwrap_err().line(), Some(line), "{text}");
        }
    }
}
