//! Hashes that give the same answer on every machine and in every release.

/// Scrambles a number so that neighbouring inputs give unrelated outputs (SplitMix64's step).
pub const fn mix(value: u64) -> u64 {
    let mut z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// Folds one more number into a hash.
pub const fn combine(hash: u64, value: u64) -> u64 {
    mix(mix(hash) ^ value)
}

/// Hashes a run of bytes.
pub fn bytes(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |hash, &byte| mix(hash ^ u64::from(byte)))
}

/// Maps a hash evenly onto `0.0..1.0`.
pub fn unit(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}
