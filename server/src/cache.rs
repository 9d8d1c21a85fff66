//! Asks for memory ahead of its use.

use std::sync::Arc;

use branches::prefetch_read_data;

const LINE_BYTES: usize = 64;
const PAGE_BYTES: usize = 4096;
/// The processor finds the rest of a longer run by itself.
const MOST_BYTES: usize = 4096;
/// Finding more pages than this would push out those that are in use.
const MOST_PAGES: usize = 4;

/// Starts to bring a value or a slice into the cache, and does not wait for it.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    let length = size_of_val(value).min(MOST_BYTES);
    touch(std::ptr::from_ref(value).cast(), length, align_of_val(value), LINE_BYTES);
}

/// The same for a shared value, with the two counts that lie before it.
#[inline(always)]
pub fn prefetch_shared<T>(value: &Arc<T>) {
    let counts = 2 * size_of::<usize>();
    let start = Arc::as_ptr(value).cast::<u8>().wrapping_sub(counts);
    touch(start, counts + size_of::<T>(), align_of::<usize>(), LINE_BYTES);
}

/// Starts to find the pages of a slice of which a few items, not yet known, will be read. Even a
/// prefetch waits for its page to be found, but the processor can look for several at once.
#[inline(always)]
pub fn prefetch_pages<T>(items: &[T]) {
    let length = size_of_val(items).min(MOST_PAGES * PAGE_BYTES);
    touch(items.as_ptr().cast(), length, align_of::<T>(), PAGE_BYTES);
}

/// Asks for a byte in each block that a run overlaps. How many requests that takes does not depend
/// on the address, so that for a type of known size there is no branch to mispredict. A value that
/// is no longer than its alignment cannot run over into a further block.
#[inline(always)]
fn touch(start: *const u8, length: usize, alignment: usize, block_bytes: usize) {
    for block in 0..length.div_ceil(block_bytes) {
        prefetch_read_data::<u8, 0>(start.wrapping_add(block * block_bytes));
    }
    if length > alignment {
        prefetch_read_data::<u8, 0>(start.wrapping_add(length - 1));
    }
}
