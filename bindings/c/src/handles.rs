//! Handles are a slot, its kind and its generation. So none is ever followed as a pointer, and a
//! stale one is found out.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use crate::pointers::{Out, need};
use crate::result::{Answer, CUECAST_BAD_HANDLE, CUECAST_PANICKED, CuecastResult, Fault, guard};

/// A bank, level, machine, renderer, socket or authority. Up to 16,384 exist at once.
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
}

pub(crate) trait Object: Any + Send {
    const KIND: Kind;
}

type Slot = Option<(CuecastHandle, Box<dyn Any + Send>)>;

/// Each has its own lock, so the audio thread shares none with the game's.
static SLOTS: [Mutex<Slot>; SLOT_COUNT] = [const { Mutex::new(None) }; SLOT_COUNT];

struct Vacancies {
    freed: Vec<usize>,
    used: usize,
    generation: u64,
}

static VACANCIES: Mutex<Vacancies> =
    Mutex::new(Vacancies { freed: Vec::new(), used: 0, generation: 0 });

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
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
        *lock(&SLOTS[index]) = Some((*out, Box::new(object)));
        Ok(())
    })
}

/// Lends out an object. Only a socket is held while another is borrowed, so none can deadlock.
pub(crate) fn with<T: Object, R>(
    handle: CuecastHandle,
    act: impl FnOnce(&mut T) -> Answer<R>,
) -> Answer<R> {
    if !is::<T>(handle) {
        return Err(bad::<T>(handle));
    }
    lend(handle, SLOTS[index_of(handle)].lock().ok(), act)
}

/// The same, but does nothing if it would have to wait.
pub(crate) fn try_with<T: Object>(
    handle: CuecastHandle,
    act: impl FnOnce(&mut T) -> Answer,
) -> Answer {
    match SLOTS[index_of(handle)].try_lock() {
        _ if !is::<T>(handle) => Err(bad::<T>(handle)),
        Err(TryLockError::WouldBlock) => Err(Fault::EMPTY),
        slot => lend(handle, slot.ok(), act),
    }
}

fn lend<T: Object, R>(
    handle: CuecastHandle,
    slot: Option<MutexGuard<'_, Slot>>,
    act: impl FnOnce(&mut T) -> Answer<R>,
) -> Answer<R> {
    let mut slot = slot
        .ok_or_else(|| Fault(CUECAST_PANICKED, "this handle has met a bug: destroy it".into()))?;
    let object =
        slot.as_mut().filter(|(its, _)| *its == handle).and_then(|(_, it)| it.downcast_mut());
    act(object.ok_or_else(|| bad::<T>(handle))?)
}

/// Destroys any handle, in any order: what was made from it lives on. A socket tells its peers.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_destroy(handle: CuecastHandle) -> CuecastResult {
    guard(|| {
        let slot = &SLOTS[index_of(handle)];
        let object = lock(slot).take_if(|(its, _)| *its == handle);
        object.ok_or_else(|| Fault(CUECAST_BAD_HANDLE, format!("handle {handle} is not alive")))?;
        slot.clear_poison();
        lock(&VACANCIES).freed.push(index_of(handle));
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
