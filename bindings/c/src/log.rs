//! Warnings, kept until C asks, since an editor shows nothing of standard error.

use std::collections::VecDeque;
use std::ffi::c_char;
use std::fmt::Debug;
use std::sync::{Mutex, Once};

use tracing::field::Field;
use tracing::{Event, Level, Metadata, Subscriber, span};

use crate::handles::lock;
use crate::pointers::{cleared, spell};
use crate::result::{CuecastResult, Fault, guard};

const MAX_WAITING: usize = 256;

static WARNINGS: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

struct Keeper;

impl Subscriber for Keeper {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= Level::WARN
    }

    fn event(&self, event: &Event<'_>) {
        let mut parts = Vec::new();
        event.record(&mut |_: &Field, value: &dyn Debug| parts.push(format!("{value:?}")));
        let mut warnings = lock(&WARNINGS);
        if warnings.len() == MAX_WAITING {
            warnings.pop_front();
        }
        warnings.push_back(parts.join(" "));
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}

pub(crate) fn listen() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| _ = tracing::subscriber::set_global_default(Keeper));
}

/// Takes the oldest of the process's last 256 warnings, such as of a damaged sound or a lost device,
/// or is CUECAST_EMPTY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_poll_warning(text: *mut c_char, capacity: usize) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let text = unsafe { cleared(text, capacity) }?;
        Ok(spell(&lock(&WARNINGS).pop_front().ok_or(Fault::EMPTY)?, text))
    })
}
