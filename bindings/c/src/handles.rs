//! Handles are a slot, its kind and its generation. So none is ever followed as a pointer, and a
//! stale one is found out.

use std::any::Any;
use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use crate::pointers::{Out, need};
use crate::result::{Answer, CUECAST_BAD_HANDLE, CUECAST_PANICKED, CuecastResult, Fault, guard};

/// A bank, level, machine, renderer, feed, socket or authority. Up to 16,384 exist at once.
pub type CuecastHandle = u64;

const SLOT_COUNT: usize = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Bank = 1,
    Level,
    Machine,
    Renderer,
    Socket,
    Authority,
    Feed,
}

pub(crate) trait Object: Any + Send {
    const KIND: Kind;
}

struct Slot {
    /// Read before the lock is taken, so that a stale handle cannot hold up its successor.
    handle: AtomicU64,
    object: Mutex<Option<Box<dyn Any + Send>>>,
}

/// Each has its own lock, so the audio thread shares none with the game's.
static SLOTS: [Slot; SLOT_COUNT] =
    [const { Slot { handle: AtomicU64::new(0), object: Mutex::new(None) } }; SLOT_COUNT];

thread_local!(static IS_IN_CALLBACK: Cell<bool> = const { Cell::new(false) });

struct Vacancies {
    freed: Vec<usize>,
    used: usize,
    generation: u64,
}

static VACANCIES: Mutex<Vacancies> =
    Mutex::new(Vacancies { freed: Vec::new(), used: 0, generation: 0 });

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn index_of(handle: CuecastHandle) -> usize {
    handle as usize % SLOT_COUNT
}

pub(crate) fn is<T: Object>(handle: CuecastHandle) -> bool {
    (handle >> 16) as u8 == T::KIND as u8
}

fn bad<T: Object>(handle: CuecastHandle) -> Fault {
    let kind = format!("{:?}", T::KIND).to_lowercase();
    Fault(CUECAST_BAD_HANDLE, format!("handle {handle} is no living {kind}"))
}

/// Makes an object, and gives its handle, or 0 if that fails.
pub(crate) fn create<T: Object>(
    out: Out<'_, CuecastHandle>,
    make: impl FnOnce() -> Answer<T>,
) -> CuecastResult {
    guard(|| {
        let out = need(out)?.write(0);
        crate::log::listen();
        let object = make()?;
        let mut vacancies = lock(&VACANCIES);
        let index = vacancies.freed.pop().unwrap_or(vacancies.used);
        if index == SLOT_COUNT {
            return Err(Fault::failed("there are too many handles: the limit is 16,384"));
        }
        (vacancies.used, vacancies.generation) =
            (vacancies.used.max(index + 1), vacancies.generation + 1);
        *out = vacancies.generation << 24 | (T::KIND as u64) << 16 | index as u64;
        drop(vacancies);
        *lock(&SLOTS[index].object) = Some(Box::new(object));
        SLOTS[index].handle.store(*out, SeqCst);
        Ok(())
    })
}

/// Calls the game, which must then use no handle: it could wait for ever for the one that we hold.
pub(crate) fn call_back<R>(callback: impl FnOnce() -> R) -> R {
    let was_in_callback = IS_IN_CALLBACK.replace(true);
    let result = callback();
    IS_IN_CALLBACK.set(was_in_callback);
    result
}

fn refuse_callbacks() -> Answer {
    if IS_IN_CALLBACK.get() {
        Err(Fault::argument("a callback cannot use a handle"))
    } else {
        Ok(())
    }
}

fn slot_of(handle: CuecastHandle) -> Option<&'static Slot> {
    Some(&SLOTS[index_of(handle)]).filter(|slot| handle != 0 && slot.handle.load(SeqCst) == handle)
}

/// Lends out an object. Only a socket is held while another is borrowed, so none can deadlock.
pub(crate) fn with<T: Object, R>(
    handle: CuecastHandle,
    act: impl FnOnce(&mut T) -> Answer<R>,
) -> Answer<R> {
    refuse_callbacks()?;
    let slot = slot_of(handle).filter(|_| is::<T>(handle)).ok_or_else(|| bad::<T>(handle))?;
    let spoilt = |_| Fault(CUECAST_PANICKED, "this handle has met a bug: destroy it".into());
    let mut object = slot.object.lock().map_err(spoilt)?;
    act(still(handle, &mut object).ok_or_else(|| bad::<T>(handle))?)
}

/// The same for an audio thread. It has no messages, and does nothing if it would have to wait.
pub(crate) fn try_with<T: Object, R>(
    handle: CuecastHandle,
    act: impl FnOnce(&mut T) -> R,
) -> Answer<R> {
    let gone = || Fault(CUECAST_BAD_HANDLE, String::new());
    match slot_of(handle).filter(|_| is::<T>(handle)).ok_or_else(gone)?.object.try_lock() {
        Ok(mut object) => still(handle, &mut object).map(act).ok_or_else(gone),
        Err(TryLockError::WouldBlock) => Err(Fault::EMPTY),
        Err(TryLockError::Poisoned(_)) => Err(Fault(CUECAST_PANICKED, String::new())),
    }
}

/// What a locked slot holds, unless it was destroyed while we waited.
fn still<T: Object>(
    handle: CuecastHandle,
    object: &mut Option<Box<dyn Any + Send>>,
) -> Option<&mut T> {
    slot_of(handle).and(object.as_mut())?.downcast_mut()
}

/// Destroys any handle, in any order: what was made from it lives on, though a socket does nothing
/// without its machine. A socket tells its peers, and a machine's lasting sounds fade.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_destroy(handle: CuecastHandle) -> CuecastResult {
    guard(|| {
        refuse_callbacks()?;
        let slot = slot_of(handle)
            .filter(|it| it.handle.compare_exchange(handle, 0, SeqCst, SeqCst).is_ok());
        let slot =
            slot.ok_or_else(|| Fault(CUECAST_BAD_HANDLE, format!("handle {handle} is not alive")))?;
        let object = lock(&slot.object).take();
        slot.object.clear_poison();
        lock(&VACANCIES).freed.push(index_of(handle));
        drop(object);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::mem::MaybeUninit;

    use cuecast::Bank;

    use super::*;
    use crate::result::CUECAST_OK;

    #[test]
    fn a_panic_becomes_a_code_and_spoils_only_its_own_handle() {
        let bank = || {
            let mut out = MaybeUninit::new(0);
            assert_eq!(create(Some(&mut out), || Ok(Bank::new())), CUECAST_OK);
            // SAFETY: it began with a value.
            unsafe { out.assume_init() }
        };
        let touch = |handle| guard(|| with(handle, |_: &mut Bank| Ok(())));
        let (spoilt, other) = (bank(), bank());
        assert_eq!(guard(|| with(spoilt, |_: &mut Bank| panic!("oh"))), CUECAST_PANICKED);
        assert_eq!([spoilt, other].map(touch), [CUECAST_PANICKED, CUECAST_OK]);
        assert_eq!(cuecast_destroy(spoilt), CUECAST_OK);
        assert_eq!([bank(), spoilt].map(touch), [CUECAST_OK, CUECAST_BAD_HANDLE]);
    }
}
