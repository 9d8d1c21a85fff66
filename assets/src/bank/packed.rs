//! The packed bank: magic, version, checksum, then the cues, their mixing and their signals in CBOR.

use cuecast_shared::bank::{Bank, Cue, Mixing};
use cuecast_shared::hash;
use cuecast_shared::signal::Declared;
use serde::{Deserialize, Serialize};

/// The largest packed bank, in mebibytes: four kibibytes for each of the most cues that a bank holds.
pub(super) const MAX_MIB: u64 = 256;
/// No text file starts with this first byte.
const MAGIC: &[u8; 8] = b"\x89CUEBANK";
/// Fields are stored by name, so earlier files still open if each new one has a `#[serde(default)]`.
/// Raise this then too, so that an earlier Cuecast does not silently go without it.
const VERSION: u32 = 1;

/// All that a bank holds, not yet validated.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Contents {
    pub cues: Vec<Cue>,
    pub mixing: Mixing,
    pub signals: Vec<Declared>,
}

impl Contents {
    pub fn of(bank: &Bank) -> Self {
        let (cues, signals) =
            (bank.cues().cloned().collect(), bank.signals().values().cloned().collect());
        Self { cues, mixing: bank.mixing().clone(), signals }
    }
}

/// A bank's rules, durations and sound paths, without samples. The same bank gives the same bytes.
pub fn pack(bank: &Bank) -> Vec<u8> {
    let mut body = Vec::new();
    ciborium::into_writer(&Contents::of(bank), &mut body).expect("cues are plain data");
    [MAGIC, &VERSION.to_le_bytes()[..], &hash::bytes(&body).to_le_bytes(), &body].concat()
}

/// Whether these bytes are a packed bank, or the first few of one.
pub(super) fn is_packed(bytes: &[u8]) -> bool {
    !bytes.is_empty() && MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())])
}

/// The contents of a packed bank, or what is wrong with it.
pub(super) fn unpack(bytes: &[u8]) -> Result<Contents, String> {
    let damaged = || "this packed bank is damaged or cut short".to_owned();
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(damaged)?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let version = u32::from_le_bytes(*version);
    if version > VERSION {
        return Err(format!(
            "was packed by a newer Cuecast: it is version {version}, and this one reads {VERSION}"
        ));
    }
    let (checksum, mut body) = rest.split_first_chunk().ok_or_else(damaged)?;
    if u64::from_le_bytes(*checksum) != hash::bytes(body) {
        return Err(damaged());
    }
    let contents = ciborium::from_reader(&mut body).ok();
    contents.filter(|_| version > 0 && body.is_empty()).ok_or_else(damaged)
}

#[cfg(test)]
mod tests {
    use cuecast_shared::bank::{Kind, Take};

    use super::*;

    fn packed() -> Vec<u8> {
        let take = Take::unloaded("a.wav", 0.5);
        let mut bank = Bank::default();
        bank.add(Cue::new("door", Kind::Spatial, vec![take])).unwrap();
        pack(&bank)
    }

    #[test]
    fn every_cut_and_every_flipped_byte_is_noticed() {
        let whole = packed();
        assert_eq!(unpack(&whole).unwrap().cues[0].sounds[0].duration_s, 0.5);
        for index in 1..whole.len() {
            assert!(is_packed(&whole[..index]));
            assert!(unpack(&whole[..index]).unwrap_err().contains("cut short"));
            let mut flipped = whole.clone();
            flipped[index] ^= 0x10;
            assert!(unpack(&flipped).is_err(), "byte {index}");
        }
    }

    #[test]
    fn a_newer_version_says_so() {
        let mut bytes = packed();
        bytes[MAGIC.len()] += 1;
        assert!(unpack(&bytes).unwrap_err().contains("newer Cuecast"));
    }

    #[test]
    fn a_huge_length_behind_a_good_checksum_is_refused() {
        let body = [&b"\xa1\x64cues\x9b"[..], &(1u64 << 60).to_be_bytes()].concat();
        let bytes = [&packed()[..12], &hash::bytes(&body).to_le_bytes(), &body].concat();
        assert!(unpack(&bytes).unwrap_err().contains("damaged"));
    }
}
