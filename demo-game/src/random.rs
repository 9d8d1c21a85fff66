//! Repeatable random numbers.

/// A SplitMix64 generator.
pub struct Random(u64);

impl Random {
    /// The stream for one use of a thing, such as a take of a sound.
    pub fn new(thing: &str, number: u32) -> Self {
        let fold = |seed: u64, byte| seed.wrapping_mul(257).wrapping_add(u64::from(byte));
        Self(thing.bytes().chain(number.to_le_bytes()).fold(0, fold))
    }

    /// A number spread evenly between `low` and `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * (z >> 40) as f32 / (1 << 24) as f32
    }

    /// Whether something with this probability happens.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    /// `value`, give or take a `share` of it.
    pub fn around(&mut self, value: f32, share: f32) -> f32 {
        value * self.between(1.0 - share, 1.0 + share)
    }
}
