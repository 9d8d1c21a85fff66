//! What every function gives back, and the guard that keeps a panic from reaching C.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::LocalKey;

use cuecast::{Outcome, Reason};

/// One of the codes from CUECAST_OK to CUECAST_PANICKED. Later versions may add errors.
pub type CuecastResult = i32;

/// It took effect.
pub const CUECAST_OK: CuecastResult = 0;
/// It did nothing on this machine, such as a play on an emitter that has gone.
pub const CUECAST_REFUSED: CuecastResult = 1;
/// There was nothing to give.
pub const CUECAST_EMPTY: CuecastResult = 2;
/// A handle is 0, destroyed or of another kind.
pub const CUECAST_BAD_HANDLE: CuecastResult = -1;
/// A pointer is null, a buffer is too small, or a value makes no sense.
pub const CUECAST_BAD_ARGUMENT: CuecastResult = -2;
/// A file, a name, a token or a socket could not be used.
pub const CUECAST_FAILED: CuecastResult = -3;
/// Cuecast has a bug. The handle that was in use can now only be destroyed.
pub const CUECAST_PANICKED: CuecastResult = -4;

/// This header's version: 10,000 times the major, 100 times the minor, and the patch.
pub const CUECAST_VERSION: u32 = 100;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
    static REASON: RefCell<CString> = RefCell::default();
}

/// Anything other than success. One with no message touches no memory.
pub(crate) struct Fault(pub CuecastResult, pub String);

pub(crate) type Answer<T = ()> = Result<T, Fault>;

impl Fault {
    pub const EMPTY: Self = Self(CUECAST_EMPTY, String::new());

    pub fn argument(problem: impl Display) -> Self {
        Self(CUECAST_BAD_ARGUMENT, problem.to_string())
    }

    pub fn failed(problem: impl Display) -> Self {
        Self(CUECAST_FAILED, problem.to_string())
    }
}

impl From<cuecast::Error> for Fault {
    fn from(error: cuecast::Error) -> Self {
        Self::failed(error)
    }
}

impl From<Reason> for Fault {
    fn from(reason: Reason) -> Self {
        keep(&REASON, serde_json::json!(reason).as_str().unwrap_or_default());
        Self(CUECAST_REFUSED, reason.to_string())
    }
}

/// What a method of a machine or of an authority returns.
pub(crate) trait Reply {
    fn answer(self) -> Answer;
}

impl Reply for () {
    fn answer(self) -> Answer {
        Ok(())
    }
}

impl Reply for Outcome {
    fn answer(self) -> Answer {
        Ok(self.into_result()?)
    }
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Answer) -> CuecastResult {
    let Fault(code, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return CUECAST_OK,
        Ok(Err(Fault(code, message))) if message.is_empty() => return code,
        Ok(Err(fault)) => fault,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Fault(CUECAST_PANICKED, format!("Cuecast has a bug: {text}"))
        }
    };
    keep(&MESSAGE, &message);
    code
}

fn keep(place: &'static LocalKey<RefCell<CString>>, text: &str) {
    // A thread that is ending has nowhere to keep it.
    place
        .try_with(|kept| kept.replace(CString::new(text.replace('\0', " ")).unwrap_or_default()))
        .ok();
}

fn kept(place: &'static LocalKey<RefCell<CString>>) -> *const c_char {
    place.try_with(|kept| kept.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Explains this thread's latest error or refusal. It is valid until the next.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_message() -> *const c_char {
    kept(&MESSAGE)
}

/// This thread's latest refusal as a trace names it, such as "unknown_emitter" or "bad_number". Unlike
/// a message, a name never changes. It is valid until the next.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_reason() -> *const c_char {
    kept(&REASON)
}

/// The library's CUECAST_VERSION.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_version() -> u32 {
    CUECAST_VERSION
}

#[cfg(test)]
#[test]
fn the_version_is_the_packages() {
    let parts = env!("CARGO_PKG_VERSION").split('.').map(|part| part.parse::<u32>().unwrap());
    assert_eq!(parts.fold(0, |sum, part| 100 * sum + part), CUECAST_VERSION);
}
