//! Banks and levels.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;

use cuecast::{Bank, Level, WorldId};

use crate::handles::{CuecastHandle, Kind, Object, call_back, create, with};
use crate::machine::{Machine, on_machine, on_target};
use crate::pointers::{items, need, text};
use crate::pose::CuecastPose;
use crate::result::{Answer, CuecastResult, Fault, Reply, guard};
use crate::transport::Attachment;

/// Gives the bytes of the file at a path with forward slashes, and their length, or null if there is no
/// such file. They must last until it is called again, or the load ends.
pub type CuecastRead = Option<
    unsafe extern "C" fn(user: *mut c_void, path: *const c_char, length: *mut usize) -> *const u8,
>;

impl Object for Bank {
    const KIND: Kind = Kind::Bank;
}

impl Object for Level {
    const KIND: Kind = Kind::Level;
}

/// It shares the samples or the meshes.
pub(crate) fn copy<T: Object + Clone>(handle: CuecastHandle) -> Answer<T> {
    with(handle, |it: &mut T| Ok(it.clone()))
}

/// `read` must keep the promise of its type.
unsafe fn reader(read: CuecastRead, user: *mut c_void) -> Answer<impl Fn(&str) -> Option<Vec<u8>>> {
    let read = need(read)?;
    Ok(move |path: &str| {
        let (path, mut length) = (CString::new(path).ok()?, 0);
        // SAFETY: the caller's promise, and the bytes are copied before the next call.
        unsafe {
            let bytes = call_back(|| read(user, path.as_ptr(), &raw mut length));
            items(bytes, length).ok().filter(|_| !bytes.is_null()).map(<[u8]>::to_vec)
        }
    })
}

/// Reads a TOML or packed bank, and its sounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_load_bank(
    path: *const c_char,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    // SAFETY: the header's rule for pointers.
    create(out, || Ok(Bank::load(unsafe { text(path) }?)?))
}

/// The same, keeping no samples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_load_bank_for_server(
    path: *const c_char,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    // SAFETY: the header's rule for pointers.
    create(out, || Ok(Bank::load_for_server(unsafe { text(path) }?)?))
}

/// The same as cuecast_load_bank, from files that the game holds in an archive or makes in code. It
/// also asks for subtitles that may not be there. Sounds that would stream are decoded whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_load_bank_with(
    path: *const c_char,
    read: CuecastRead,
    user: *mut c_void,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    // SAFETY: the header's rule for pointers.
    create(out, || Ok(unsafe { Bank::load_with(text(path)?, reader(read, user)?) }?))
}

/// Reads a level, and its meshes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_load_level(
    path: *const c_char,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    // SAFETY: the header's rule for pointers.
    create(out, || Ok(Level::load(unsafe { text(path) }?)?))
}

/// The same, without the meshes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_load_level_for_server(
    path: *const c_char,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    // SAFETY: the header's rule for pointers.
    create(out, || Ok(Level::load_for_server(unsafe { text(path) }?)?))
}

/// The same as cuecast_load_level, from files that the game holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_load_level_with(
    path: *const c_char,
    read: CuecastRead,
    user: *mut c_void,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    // SAFETY: the header's rule for pointers.
    create(out, || Ok(unsafe { Level::load_with(text(path)?, reader(read, user)?) }?))
}

/// Adds a bank's cues to a machine, such as a map's or a mod's. Where it has a name already, the new
/// cue wins.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_add_bank(machine: CuecastHandle, bank: CuecastHandle) -> CuecastResult {
    guard(|| {
        let cues = copy(bank)?;
        with(machine, |Machine { audio, layers, .. }: &mut Machine| {
            let earlier = layers.insert(bank, audio.add_bank(&cues));
            Ok(earlier.into_iter().for_each(|layer| audio.remove_bank(layer)))
        })
    })
}

/// Undoes that, even if the bank has been destroyed since. The loops of cues that are gone end.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_remove_bank(
    machine: CuecastHandle,
    bank: CuecastHandle,
) -> CuecastResult {
    guard(|| {
        with(machine, |Machine { audio, layers, .. }: &mut Machine| {
            let layer =
                layers.remove(&bank).ok_or_else(|| Fault::argument("that bank was not added"))?;
            Ok(audio.remove_bank(layer))
        })
    })
}

/// Takes a bank in place of the one that a machine began with. Loops carry on with their new sound.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_replace_bank(
    machine: CuecastHandle,
    bank: CuecastHandle,
) -> CuecastResult {
    guard(|| {
        let bank = copy(bank)?;
        on_machine(machine, |audio| audio.replace_bank(&bank))
    })
}

/// Gives a world of a machine its level.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_level(
    machine: CuecastHandle,
    world: u32,
    level: CuecastHandle,
) -> CuecastResult {
    guard(|| {
        let level = copy::<Level>(level)?.in_world(WorldId(world));
        with(machine, |it: &mut Machine| Ok(it.audio.set_level(&level)?))
    })
}

/// Gives a world of an authority's server one of the levels that it was started with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_level_by_name(
    authority: CuecastHandle,
    world: u32,
    name: *const c_char,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let name = unsafe { text(name) }?;
        with(authority, |it: &mut Attachment| it.authority.set_level(WorldId(world), name).answer())
    })
}

/// Takes a world's level away.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_clear_level(target: CuecastHandle, world: u32) -> CuecastResult {
    guard(|| on_target!(target, |it| it.clear_level(WorldId(world))))
}

/// Opens a portal by a share from 0 to 1. The server's call reaches every client.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_open_portal(
    target: CuecastHandle,
    world: u32,
    name: *const c_char,
    open: f32,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let portal = (WorldId(world), unsafe { text(name) }?);
        on_target!(target, |it| it.open_portal(portal, open))
    })
}

/// Moves one of a level's meshes on this machine. The pose is optional, and null takes it away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_place_part(
    machine: CuecastHandle,
    world: u32,
    name: *const c_char,
    pose: Option<&CuecastPose>,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let part = (WorldId(world), unsafe { text(name) }?);
        on_machine(machine, |audio| audio.place_part(part, pose.map(|&it| cuecast::Pose::from(it))))
    })
}
