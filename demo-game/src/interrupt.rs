//! Ctrl-C ends a match in good order, so that its recording is whole.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, Ctrl-C does not kill the process.
pub fn catch() {
    ctrlc::set_handler(|| IS_REQUESTED.store(true, Ordering::Relaxed)).expect("it is set once");
}

/// Whether it has been pressed since.
pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::Relaxed)
}
