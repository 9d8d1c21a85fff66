//! What a bank has under a name, as a number that C can keep.

use std::collections::HashMap;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use cuecast::{Bank, Control, Cue, Global, Group, Local, Mix, Signal, Spatial};

use crate::handles::{CuecastHandle, with};
use crate::pointers::{need, text};
use crate::result::{Answer, CuecastResult, Fault, guard};

/// A cue, signal, group, control or mix. It stands for the name, so it serves every bank and machine
/// in this process, and needs no destroying. It is never 0.
pub type CuecastName = u64;

/// A cue that only its owner hears, flat.
pub const CUECAST_KIND_LOCAL_CUE: u32 = 1;
/// A cue that is heard from a place.
pub const CUECAST_KIND_SPATIAL_CUE: u32 = 2;
/// A cue that is heard anywhere, flat.
pub const CUECAST_KIND_GLOBAL_CUE: u32 = 3;
/// A value that cues follow.
pub const CUECAST_KIND_SIGNAL: u32 = 4;
/// A group of cues.
pub const CUECAST_KIND_GROUP: u32 = 5;
/// A factor on some groups.
pub const CUECAST_KIND_CONTROL: u32 = 6;
/// A set of such factors.
pub const CUECAST_KIND_MIX: u32 = 7;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Named {
    Local(Cue<Local>),
    Spatial(Cue<Spatial>),
    Global(Cue<Global>),
    Signal(Signal),
    Group(Group),
    Control(Control),
    Mix(Mix),
}

#[derive(Default)]
struct Names {
    all: Vec<(Named, Arc<str>)>,
    numbers: HashMap<Named, CuecastName>,
    shared_cues: HashMap<Box<str>, CuecastName>,
}

static NAMES: LazyLock<RwLock<Names>> = LazyLock::new(RwLock::default);

/// With its text, for errors.
pub(crate) fn look_up(name: CuecastName) -> Answer<(Named, Arc<str>)> {
    let names = NAMES.read().unwrap_or_else(PoisonError::into_inner);
    let found = usize::try_from(name.wrapping_sub(1)).ok().and_then(|index| names.all.get(index));
    found
        .cloned()
        .ok_or_else(|| Fault::argument(format!("name {name} did not come from cuecast_find")))
}

/// A spatial or global cue's number, or 0 if C has never looked it up.
pub(crate) fn shared_cue(name: &str) -> CuecastName {
    NAMES.read().unwrap_or_else(PoisonError::into_inner).shared_cues.get(name).copied().unwrap_or(0)
}

/// What a name stands for, which must be of one kind.
macro_rules! named {
    ($kind:ident, $name:expr) => {
        $crate::names::look_up($name).and_then(|found| match found {
            ($crate::names::Named::$kind(it), _) => Ok(it),
            (_, text) => Err($crate::result::Fault::argument(format!(
                "`{text}` is not a {}",
                stringify!($kind).to_lowercase()
            ))),
        })
    };
}
pub(crate) use named;

fn find(bank: &Bank, kind: u32, name: &str) -> Answer<Named> {
    Ok(match kind {
        CUECAST_KIND_LOCAL_CUE => Named::Local(bank.local(name)?),
        CUECAST_KIND_SPATIAL_CUE => Named::Spatial(bank.spatial(name)?),
        CUECAST_KIND_GLOBAL_CUE => Named::Global(bank.global(name)?),
        CUECAST_KIND_SIGNAL => Named::Signal(bank.signal(name)?),
        CUECAST_KIND_GROUP => Named::Group(bank.group(name)?),
        CUECAST_KIND_CONTROL => Named::Control(bank.control(name)?),
        CUECAST_KIND_MIX => Named::Mix(bank.mix(name)?),
        _ => return Err(Fault::argument(format!("{kind} is no kind of name"))),
    })
}

/// Looks a name up, as a CUECAST_KIND. Do it once, and keep it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_find(
    bank: CuecastHandle,
    kind: u32,
    name: *const c_char,
    out: Option<&mut MaybeUninit<CuecastName>>,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (out, name) = (need(out)?.write(0), unsafe { text(name) }?);
        let named = with(bank, |bank: &mut Bank| find(bank, kind, name))?;
        let Names { all, numbers, shared_cues } =
            &mut *NAMES.write().unwrap_or_else(PoisonError::into_inner);
        let number = numbers.entry(named).or_insert_with(|| {
            all.push((named, name.into()));
            all.len() as CuecastName
        });
        *out = *number;
        if kind == CUECAST_KIND_SPATIAL_CUE || kind == CUECAST_KIND_GLOBAL_CUE {
            shared_cues.insert(name.into(), *number);
        }
        Ok(())
    })
}
