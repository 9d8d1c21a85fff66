//! Reading and writing what C points to. Each `unsafe fn` needs its pointer to be null, or valid
//! for the length that it is given.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::time::Duration;
use std::{ptr, slice};

use crate::result::{Answer, Fault};

/// Somewhere to put a result.
pub(crate) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// A struct that starts with its size.
///
/// # Safety
///
/// It is `repr(C)`, starts with a `u32`, and is valid whatever its bytes.
pub(crate) unsafe trait Growable: Copy {
    /// Its size in the first header that had it. When it first grows, give the new field's offset.
    const FIRST_BYTES: usize = size_of::<Self>();
}

/// No version of a struct will be larger, so a size above this is a mistake.
const LARGEST_BYTES: usize = 4096;

pub(crate) fn need<T>(pointer: Option<T>) -> Answer<T> {
    pointer.ok_or_else(|| Fault::argument("a pointer is null"))
}

pub(crate) fn give<T>(out: Out<'_, T>, value: T) -> Answer {
    need(out)?.write(value);
    Ok(())
}

/// So that a later version can give the field a use.
pub(crate) fn refuse_spare(spare: u32) -> Answer {
    if spare == 0 { Ok(()) } else { Err(Fault::argument("`spare` must be 0")) }
}

/// A field that is set without its flag is a slip, which could let the wrong players hear.
pub(crate) fn check_flags(flags: u32, fields: &[(&str, bool, u32)]) -> Result<(), String> {
    let unflagged = fields.iter().find(|&&(_, is_set, flag)| is_set && flags & flag == 0);
    unflagged.map_or(Ok(()), |(name, ..)| Err(format!("has `{name}` set without its flag")))
}

pub(crate) fn seconds(seconds: f64) -> Answer<Duration> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| Fault::argument("a time must be a number from 0"))
}

pub(crate) unsafe fn text<'a>(text: *const c_char) -> Answer<&'a str> {
    // SAFETY: it is not null, so it ends with a zero.
    let text = need((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }))?;
    text.to_str().map_err(|_| Fault::argument("a text is not UTF-8"))
}

pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char) -> Answer<Option<&'a str>> {
    // SAFETY: the caller's promise is the same.
    (!pointer.is_null()).then(|| unsafe { text(pointer) }).transpose()
}

pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize) -> Answer<&'a [T]> {
    // SAFETY: it is checked, so it points to that many.
    Ok(if has_items(first, count)? { unsafe { slice::from_raw_parts(first, count) } } else { &[] })
}

/// Fills a buffer with zeros, which makes it fit to be a slice.
pub(crate) unsafe fn cleared<'a, T: Default>(first: *mut T, count: usize) -> Answer<&'a mut [T]> {
    if !has_items(first, count)? {
        return Ok(&mut []);
    }
    // SAFETY: it is checked, so it has room for that many, and each is written before it is lent.
    unsafe {
        (0..count).for_each(|index| first.add(index).write(T::default()));
        Ok(slice::from_raw_parts_mut(first, count))
    }
}

fn has_items<T>(first: *const T, count: usize) -> Answer<bool> {
    match count {
        0 => Ok(false),
        _ if count > i32::MAX as usize / size_of::<T>() => {
            Err(Fault::argument("a count is too large"))
        }
        _ => need((!first.is_null() && first.is_aligned()).then_some(true)),
    }
}

/// Copies as much of a text as fits, and a zero.
pub(crate) fn spell(text: &str, into: &mut [c_char]) {
    let kept = &text[..text.floor_char_boundary(into.len().saturating_sub(1))];
    into.iter_mut().zip(kept.bytes().chain([0])).for_each(|(to, byte)| *to = byte as c_char);
}

unsafe fn size_at<T: Growable>(pointer: *const T) -> Answer<usize> {
    // SAFETY: it is not null, so it starts with its size.
    let size =
        need((!pointer.is_null()).then(|| unsafe { pointer.cast::<u32>().read_unaligned() }))?
            as usize;
    let is_sane = (T::FIRST_BYTES..=LARGEST_BYTES).contains(&size);
    is_sane.then_some(size).ok_or_else(|| Fault::argument("a struct's `size` must be its sizeof"))
}

/// Reads a struct from any version of the header. What an earlier one lacks is zero.
pub(crate) unsafe fn read<T: Growable>(pointer: *const T) -> Answer<T> {
    // SAFETY: it has as many bytes as it says, no more than fit are copied, and any bytes make a `T`.
    unsafe {
        let (size, mut value) = (size_at(pointer)?, MaybeUninit::<T>::zeroed());
        let known = size.min(size_of::<T>());
        if items(pointer.cast::<u8>().add(known), size - known)?.iter().any(|&byte| byte != 0) {
            return Err(Fault::argument("a struct has fields that need a newer Cuecast"));
        }
        ptr::copy_nonoverlapping(pointer.cast::<u8>(), value.as_mut_ptr().cast(), known);
        Ok(value.assume_init())
    }
}

/// Writes as much of a struct as the caller's version has, apart from its size. What only a later
/// version has is zero.
pub(crate) unsafe fn fill<T: Growable>(
    pointer: *mut T,
    make: impl FnOnce() -> Answer<T>,
) -> Answer {
    // SAFETY: it has as many bytes as it says, and no more than that or than a `T` has are copied.
    unsafe {
        let (size, value) = (size_at(pointer)?, make()?);
        let known = size.min(size_of::<T>());
        pointer.cast::<u8>().add(known).write_bytes(0, size - known);
        ptr::copy_nonoverlapping(
            (&raw const value).cast::<u8>().add(4),
            pointer.cast::<u8>().add(4),
            known - 4,
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Grown([u32; 3]);

    // SAFETY: it is three numbers.
    unsafe impl Growable for Grown {
        const FIRST_BYTES: usize = 8;
    }

    #[test]
    fn a_struct_that_has_grown_still_serves_its_first_header() {
        let mut memory = [8, 5, 99];
        let pointer = memory.as_mut_ptr().cast::<Grown>();
        // SAFETY: there are more bytes than it says.
        let (read, filled) =
            unsafe { (read(pointer).ok(), fill(pointer, || Ok(Grown([0, 6, 7])))) };
        assert_eq!(
            (read.map(|it| it.0), filled.is_ok(), memory),
            (Some([8, 5, 0]), true, [8, 6, 99])
        );
    }
}
