//! Bit-level writing and reading, least significant bit first.

use super::Malformed;

/// The widest field, and the widest number that a variable-length code holds.
const MAX_BITS: u32 = 56;
/// Most datagrams fit in this.
const ROOM_BYTES: usize = 256;

/// Appends fields to a datagram.
#[derive(Default)]
pub struct BitWriter {
    /// What has been written, and then room for more.
    bytes: Vec<u8>,
    end: Mark,
}

/// A place to go back to.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    bits: usize,
    /// The bits that do not yet fill a byte.
    partial: u64,
}

impl BitWriter {
    /// Writes over whatever a buffer holds.
    pub fn over(mut bytes: Vec<u8>) -> Self {
        bytes.resize(ROOM_BYTES, 0);
        Self { bytes, end: Mark::default() }
    }

    /// The low `bits` bits of a value.
    #[inline(always)]
    pub fn bits(&mut self, value: u64, bits: u32) {
        debug_assert!(bits <= MAX_BITS);
        // Storing a whole word every time is cheaper than guessing when one has filled.
        let (byte, used) = (self.end.bits / 8, self.end.bits as u32 % 8);
        let word = self.end.partial | (value & ((1 << bits) - 1)) << used;
        let end =
            Mark { bits: self.end.bits + bits as usize, partial: word >> ((used + bits) & !7) };
        match self.bytes.get_mut(byte..byte + 8) {
            Some(room) => room.copy_from_slice(&word.to_le_bytes()),
            None => self.grow(byte, word),
        }
        self.end = end;
    }

    /// One bit, which is handed back so that the caller can branch on it.
    #[inline]
    pub fn flag(&mut self, value: bool) -> bool {
        self.bits(u64::from(value), 1);
        value
    }

    /// An exponential-Golomb code: `order + 1` bits below `2^order`, and two more per doubling.
    #[inline(always)]
    pub fn unsigned(&mut self, value: u64, order: u32) {
        let shifted = value.min((1 << (MAX_BITS - 1)) - 1) + (1 << order);
        let width = shifted.ilog2();
        let (prefix, prefix_bits) = (1 << (width - order), width - order + 1);
        if prefix_bits + width <= MAX_BITS {
            self.bits(prefix | shifted << prefix_bits, prefix_bits + width);
        } else {
            self.bits(prefix, prefix_bits);
            self.bits(shifted, width);
        }
    }

    /// As [`Self::unsigned`], with small numbers of either sign the shortest.
    #[inline(always)]
    pub fn signed(&mut self, value: i64, order: u32) {
        self.unsigned(((value << 1) ^ (value >> 63)) as u64, order);
    }

    /// Any 64-bit number, shorter if it is small.
    pub fn wide(&mut self, value: u64) {
        self.unsigned(value >> 32, 0);
        self.unsigned(value & u64::from(u32::MAX), 6);
    }

    pub fn float(&mut self, value: f32) {
        self.bits(value.to_bits().into(), 32);
    }

    /// How many bits have been written.
    pub fn len(&self) -> usize {
        self.end.bits
    }

    pub fn mark(&self) -> Mark {
        self.end
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.end = mark;
    }

    /// Pads the last byte with zeros.
    pub fn finish(mut self) -> Vec<u8> {
        // Clears what a rewind may have left in that byte.
        self.bits(0, 0);
        self.bytes.truncate(self.end.bits.div_ceil(8));
        self.bytes
    }

    #[cold]
    fn grow(&mut self, byte: usize, word: u64) {
        self.bytes.resize(2 * (byte + 8), 0);
        self.bytes[byte..][..8].copy_from_slice(&word.to_le_bytes());
    }
}

/// Reads what a [`BitWriter`] wrote. Running off the end is an error.
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn bits(&mut self, bits: u32) -> Result<u64, Malformed> {
        let value = self.peek() & ((1 << bits) - 1);
        self.position += bits as usize;
        if self.position <= 8 * self.bytes.len() { Ok(value) } else { Err(Malformed) }
    }

    pub fn flag(&mut self) -> Result<bool, Malformed> {
        Ok(self.bits(1)? == 1)
    }

    /// A flag, and if it is set, a field.
    pub fn optional<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Option<T>, Malformed> {
        if self.flag()? { read(self).map(Some) } else { Ok(None) }
    }

    /// One of a few choices, by its index.
    pub fn choice<T: Copy>(&mut self, choices: &[T], bits: u32) -> Result<T, Malformed> {
        choices.get(self.bits(bits)? as usize).copied().ok_or(Malformed)
    }

    pub fn unsigned(&mut self, order: u32) -> Result<u64, Malformed> {
        let zeros = self.peek().trailing_zeros();
        let width = zeros + order;
        if width >= MAX_BITS {
            return Err(Malformed);
        }
        self.bits(zeros + 1)?;
        Ok((self.bits(width)? | 1 << width) - (1 << order))
    }

    pub fn signed(&mut self, order: u32) -> Result<i64, Malformed> {
        let folded = self.unsigned(order)? as i64;
        Ok((folded >> 1) ^ -(folded & 1))
    }

    pub fn wide(&mut self) -> Result<u64, Malformed> {
        let mut half = |order: u32| u32::try_from(self.unsigned(order)?).map_err(|_| Malformed);
        Ok(u64::from(half(0)?) << 32 | u64::from(half(6)?))
    }

    /// A float, which must lie in a range.
    pub fn float(&mut self, low: f32, high: f32) -> Result<f32, Malformed> {
        let value = f32::from_bits(self.bits(32)? as u32);
        if (low..=high).contains(&value) { Ok(value) } else { Err(Malformed) }
    }

    /// The bytes after the one being read.
    pub fn rest(self) -> &'a [u8] {
        self.bytes.get(self.position.div_ceil(8)..).unwrap_or_default()
    }

    /// At least 57 bits from here on, with zeros past the end.
    fn peek(&self) -> u64 {
        let tail = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = match tail.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => tail.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.position % 8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::mix;

    #[test]
    fn numbers_of_every_size_come_back() {
        let numbers =
            || (0..2000u64).map(|index| (mix(index), index as u32 % 54, index as u32 % 9));
        let mut writer = BitWriter::default();
        for (number, width, order) in numbers() {
            writer.bits(number, width);
            writer.signed(number as i64 >> (63 - width), order);
            writer.wide(number >> width);
        }
        let bytes = writer.finish();
        let mut reader = BitReader::new(&bytes);
        for (number, width, order) in numbers() {
            assert_eq!(reader.bits(width), Ok(number & ((1 << width) - 1)));
            assert_eq!(reader.signed(order), Ok(number as i64 >> (63 - width)));
            assert_eq!(reader.wide(), Ok(number >> width));
        }
        assert_eq!(reader.bits(8), Err(Malformed));
    }

    #[test]
    fn an_endless_code_is_malformed() {
        assert_eq!(BitReader::new(&[0; 64]).unsigned(0), Err(Malformed));
    }
}
