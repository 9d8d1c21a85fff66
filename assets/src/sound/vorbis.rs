//! Makes Ogg Vorbis of more than two channels decode correctly.
//!
//! Symphonia 0.6 has two faults there, and is given a setup header that steers round both:
//!
//! - It undoes the steps of channel coupling first first, and not last first, which mixes up the
//!   channels of 5.1. So the steps are listed backwards. A test will fail once it is mended.
//! - Where channels are coded apart, the padding of one's last word of partition classes overwrites
//!   the next one's first class. So the padding is declared as partitions, which hold nothing.

/// The identification header, which the setup header follows.
const IDENTIFICATION_BYTES: usize = 30;
const CHANNELS_AT: usize = 11;
const SETUP_MARK: &[u8] = b"\x05vorbis";

/// Rewrites a decoder's headers. `None` if they are damaged.
pub(super) fn mend(headers: &mut [u8]) -> Option<()> {
    let channels = usize::from(*headers.get(CHANNELS_AT)?);
    headers.get(IDENTIFICATION_BYTES..).filter(|setup| setup.starts_with(SETUP_MARK))?;
    let mut bits = Bits { bytes: headers, at: 8 * (IDENTIFICATION_BYTES + SETUP_MARK.len()) };
    let mut dimensions = Vec::new();
    bits.list(8, |bits| read_codebook(bits).map(|book| dimensions.push(book)))?;
    bits.list(6, |bits| bits.skip(16))?;
    bits.list(6, skip_floor)?;
    bits.list(6, |bits| mend_residue(bits, channels, &dimensions))?;
    bits.list(6, |bits| {
        bits.skip(16)?;
        let submaps = if bits.read(1)? == 1 { bits.read(4)? + 1 } else { 1 };
        let count = if bits.read(1)? == 1 { bits.read(8)? + 1 } else { 0 };
        let (first, width) = (bits.at, 2 * width_of(channels.checked_sub(1)?));
        let steps: Vec<usize> = (0..count).map(|_| bits.read(width)).collect::<Option<_>>()?;
        bits.at = first;
        steps.into_iter().rev().for_each(|step| bits.write(step, width));
        bits.skip(2 + if submaps > 1 { 4 * channels } else { 0 } + 24 * submaps)
    })
}

/// Gives its number of dimensions.
fn read_codebook(bits: &mut Bits<'_>) -> Option<usize> {
    bits.skip(24)?;
    let (dimensions, entries, is_ordered) = (bits.read(16)?, bits.read(24)?, bits.read(1)? == 1);
    if is_ordered {
        bits.skip(5)?;
        let mut left = entries;
        while left > 0 {
            left = left.checked_sub(bits.read(width_of(left))?)?;
        }
    } else {
        let is_sparse = bits.read(1)? == 1;
        for _ in 0..entries {
            if !is_sparse || bits.read(1)? == 1 {
                bits.skip(5)?;
            }
        }
    }
    let fits = |side: &usize| side.checked_pow(dimensions as u32).is_some_and(|it| it <= entries);
    let values = match bits.read(4)? {
        0 => return Some(dimensions),
        1 => (1..=entries).take_while(fits).count(),
        _ => entries.checked_mul(dimensions)?,
    };
    bits.skip(64)?;
    let width = bits.read(4)? + 1;
    bits.skip(values.checked_mul(width)?.checked_add(1)?)?;
    Some(dimensions)
}

fn skip_floor(bits: &mut Bits<'_>) -> Option<()> {
    if bits.read(16)? == 0 {
        bits.skip(54)?;
        return bits.list(4, |bits| bits.skip(8));
    }
    let partitions = bits.read(5)?;
    let classes: Vec<usize> = (0..partitions).map(|_| bits.read(4)).collect::<Option<_>>()?;
    let mut dimensions = Vec::new();
    for _ in 0..classes.iter().max().map_or(0, |highest| highest + 1) {
        dimensions.push(bits.read(3)? + 1);
        let subclass_bits = bits.read(2)?;
        bits.skip(8 * (usize::from(subclass_bits > 0) + (1 << subclass_bits)))?;
    }
    bits.skip(2)?;
    let width = bits.read(4)?;
    bits.skip(classes.iter().map(|&class| dimensions[class] * width).sum())
}

fn mend_residue(bits: &mut Bits<'_>, channels: usize, dimensions: &[usize]) -> Option<()> {
    const INTERLEAVED: usize = 2;
    let (kind, begin, end_at) = (bits.read(16)?, bits.read(24)?, bits.at);
    let (end, size, classes) = (bits.read(24)?, bits.read(24)? + 1, bits.read(6)? + 1);
    let per_word = *dimensions.get(bits.read(8)?)?;
    let mut books = Vec::new();
    for _ in 0..classes {
        let low = bits.read(3)?;
        books.push((low | if bits.read(1)? == 1 { bits.read(5)? << 3 } else { 0 }).count_ones());
    }
    bits.skip(8 * books.iter().sum::<u32>() as usize)?;
    // Encoders pad with the first class, which is silence.
    if kind != INTERLEAVED && channels > 1 && books[0] == 0 {
        let partitions = (end.checked_sub(begin)? / size).checked_next_multiple_of(per_word)?;
        let end = partitions.checked_mul(size)?.checked_add(begin).filter(|&end| end < 1 << 24)?;
        let after = std::mem::replace(&mut bits.at, end_at);
        bits.write(end, 24);
        bits.at = after;
    }
    Some(())
}

/// How many bits a number takes.
fn width_of(number: usize) -> usize {
    (usize::BITS - number.leading_zeros()) as usize
}

/// Fields packed from the low bit of each byte up.
struct Bits<'a> {
    bytes: &'a mut [u8],
    at: usize,
}

impl Bits<'_> {
    fn skip(&mut self, width: usize) -> Option<()> {
        self.at = self.at.checked_add(width).filter(|&end| end <= 8 * self.bytes.len())?;
        Some(())
    }

    fn read(&mut self, width: usize) -> Option<usize> {
        self.skip(width)?;
        let bit = |at: usize| usize::from(self.bytes[at / 8] >> (at % 8) & 1);
        Some((self.at - width..self.at).rev().fold(0, |value, at| value << 1 | bit(at)))
    }

    /// Overwrites bits that have been read before.
    fn write(&mut self, value: usize, width: usize) {
        for place in 0..width {
            let (byte, shift) = (&mut self.bytes[self.at / 8], self.at % 8);
            *byte = *byte & !(1 << shift) | ((value >> place & 1) as u8) << shift;
            self.at += 1;
        }
    }

    /// Goes through a list whose length, less one, comes first.
    fn list(&mut self, width: usize, mut each: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        (0..=self.read(width)?).try_for_each(|_| each(self))
    }
}
