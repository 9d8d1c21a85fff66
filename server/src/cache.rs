//! Asks for memory ahead of its use.

use std::sync::Arc;

use branches::prefetch_read_data;

const LINE_BYTES: usize = 64;
/// The processor finds the rest of a longer run by itself.
const MOST_BYTES: usize = 4096;

/// Starts to bring a value or a slice into the cache, and does not wait for it.
#[inline]
pub fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value).min(MOST_BYTES));
}

/// The same for a shared value, with the two counts that lie before it.
#[inline]
pub fn prefetch_shared<T>(value: &Arc<T>) {
    let counts = 2 * size_of::<usize>();
    prefetch_bytes(Arc::as_ptr(value).cast::<u8>().wrapping_sub(counts), counts + size_of::<T>());
}

#[inline]
fn prefetch_bytes(start: *const u8, length: usize) {
    let end = start.wrapping_add(length);
    let mut line = start.map_addr(|address| address & !(LINE_BYTES - 1));
    while line < end && length > 0 {
        prefetch_read_data::<u8, 0>(line);
        line = line.wrapping_add(LINE_BYTES);
    }
}
