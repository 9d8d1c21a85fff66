//! Bytes to text, however an editor saved them.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};

/// How much of a file's non-ASCII lines the detector sees. It is slow, and sure long before this.
const SAMPLE_BYTES: usize = 32 * 1024;
/// With fewer non-ASCII bytes than this, the detector cannot tell one Asian encoding from another.
const FEW_BYTES: usize = 16;

/// The text, with every line ending as `\n`, or `None` if the bytes are not text.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    let mut text = match declared(&bytes) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| {
            let bytes = error.as_bytes();
            guess(bytes).decode(bytes).0.into_owned()
        }),
    };
    // Re-saving can double the byte-order mark, DOS tools end a file with Ctrl-Z, and some pad it.
    text.truncate(text.trim_end_matches(['\u{1a}', '\0']).len());
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.contains('\0') {
        return None;
    }
    // CR CR LF is what Windows' text mode makes of a CRLF.
    for ending in ["\r\r\n", "\r\n", "\r"] {
        if text.contains(ending) {
            text = text.replace(ending, "\n");
        }
    }
    Some(text)
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => Some(encoding),
        (None, [1..=127, 0, 1..=127, 0, ..]) => Some(UTF_16LE),
        (None, [0, 1..=127, 0, 1..=127, ..]) => Some(UTF_16BE),
        _ => None,
    }
}

/// The encoding of bytes that are not valid UTF-8.
fn guess(bytes: &[u8]) -> &'static Encoding {
    let lines = bytes.split_inclusive(|byte| b"\r\n".contains(byte));
    let foreign = lines.filter(|line| !line.is_ascii());
    let sample: Vec<u8> = foreign.flatten().copied().take(SAMPLE_BYTES).collect();
    if is_mostly_utf8(&sample) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, sample.len() < SAMPLE_BYTES);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // A word or two is too little for the detector. Its mistake matters only where the second byte
    // of a character is that of a backslash, which would swallow a quote or the next line.
    let is_split =
        |w: &[u8]| matches!(w, [before, 0x81..=0xff, b'\\'] if !before.is_ascii_alphabetic());
    let is_unsure = sample.iter().filter(|byte| !byte.is_ascii()).count() < FEW_BYTES;
    if (is_unsure || guess.is_single_byte()) && sample.windows(3).any(is_split) {
        let backslashes = |encoding: &&'static Encoding| {
            let (text, is_malformed) = encoding.decode_without_bom_handling(bytes);
            (is_malformed, text.matches('\\').count())
        };
        return [guess, SHIFT_JIS, BIG5, GBK].into_iter().min_by_key(backslashes).unwrap_or(guess);
    }
    guess
}

/// Whether it is UTF-8 into which a few bytes of something else were pasted.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut valid, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        invalid += chunk.invalid().len();
    }
    valid > 4 * invalid
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    fn resaved(text: &str, encoding: &'static Encoding) -> String {
        decode(encoding.encode(text).0.into_owned()).unwrap()
    }

    #[test]
    fn every_unicode_form_and_line_ending_gives_the_same_text() {
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(order).collect()
        };
        let files = [
            "\u{feff}\u{feff}café\r\n€\r\n".into(),
            "café\r€\r\u{1a}".into(),
            "café\r\r\n€\n\0\0".into(),
            utf16("\u{feff}café\r\n€\r\n", u16::to_le_bytes),
            utf16("\u{feff}café\n€\n", u16::to_be_bytes),
            utf16("café\n€\n", u16::to_le_bytes),
            utf16("café\n€\n", u16::to_be_bytes),
        ];
        for bytes in files {
            assert_eq!(decode(bytes.clone()).unwrap(), "café\n€\n", "{bytes:?}");
        }
    }

    #[test]
    fn legacy_encodings_are_recognised() {
        let files = [
            ("Play(); // 効果音を再生する機能\n", SHIFT_JIS),
            ("Play(); // 播放声音并通知所有的客户端\n", GBK),
            ("Play(); // 播放聲音並通知所有的玩家是否成功\n", BIG5),
            ("Play(); // 모든 클라이언트에서 소리를 재생한다\n", EUC_KR),
            ("Play(); // воспроизвести звук выстрела\n", WINDOWS_1251),
            ("Log(\"le son \\\"café\\\" est joué\");\n", WINDOWS_1252),
        ];
        for (text, encoding) in files {
            assert_eq!(resaved(text, encoding), text);
        }
    }

    #[test]
    fn a_lone_character_never_leaves_a_backslash_behind() {
        for (character, encoding) in
            [('表', SHIFT_JIS), ('ソ', SHIFT_JIS), ('功', BIG5), ('乗', GBK)]
        {
            assert_eq!(encoding.encode(&character.to_string()).0[1], b'\\');
            let text = resaved(&format!("Log(\"{character}\"); // {character}\nPlay();"), encoding);
            assert!(!text.contains('\\') && text.ends_with("\nPlay();"), "{text}");
        }
    }

    #[test]
    fn a_stray_byte_does_not_garble_the_rest() {
        let bytes = ["// 効果音を再生する\n// caf".as_bytes(), b"\xe9\n"].concat();
        assert_eq!(decode(bytes).unwrap(), "// 効果音を再生する\n// caf\u{fffd}\n");
    }

    #[test]
    fn binary_is_not_text() {
        assert_eq!(decode(b"PK\x03\x04\0\0\x08".to_vec()), None);
    }
}
