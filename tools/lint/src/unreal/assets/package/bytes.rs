//! Numbers and strings as Unreal saves them.

use std::borrow::Cow;

use super::{Error, Result};

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or(Error::Truncated)
    }

    pub fn skip(&mut self, length: usize) -> Result<()> {
        self.take(length).map(drop)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| Error::Truncated)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn size(&mut self) -> Result<usize> {
        Ok(self.u32()? as usize)
    }

    /// Four bytes. Refusing other values is what shows a wrong guess at a layout early.
    pub fn flag(&mut self) -> Result<bool> {
        match self.u32()? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(Error::Damaged("flag")),
        }
    }

    /// The length of a list, each of whose items takes at least a byte.
    pub fn count(&mut self) -> Result<usize> {
        let count = self.size()?;
        if count > self.0.len() { Err(Error::Truncated) } else { Ok(count) }
    }

    /// A negative length counts UTF-16 units. Narrow strings are Latin-1 or, lately, UTF-8.
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let length = self.i32()?;
        let units = length.unsigned_abs() as usize;
        if length < 0 {
            let wide = self.take(units.saturating_mul(2))?;
            let wide = wide.strip_suffix(&[0, 0]).unwrap_or(wide);
            return Ok(encoding_rs::UTF_16LE.decode_without_bom_handling(wide).0);
        }
        let narrow = self.take(units)?;
        let narrow = narrow.strip_suffix(&[0]).unwrap_or(narrow);
        Ok(str::from_utf8(narrow)
            .map_or_else(|_| encoding_rs::mem::decode_latin1(narrow), Cow::from))
    }
}
