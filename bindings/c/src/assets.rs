//! Banks and levels.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use cuecast::{Bank, Level, WorldId};

use crate::handles::{CuecastHandle, Kind, Object, create, is, with};
use crate::machine::{on_machine, on_target};
use crate::pointers::text;
use crate::pose::CuecastPose;
use crate::result::{Answer, CuecastResult, Reply, guard};
use crate::transport::Attachment;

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

/// Takes a bank in place of the one that a machine has. Loops carry on with their new sound.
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
        with(machine, |it: &mut crate::machine::Machine| Ok(it.audio.set_level(&level)?))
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
        let (world, name) = (WorldId(world), unsafe { text(name) }?);
        if is::<Attachment>(target) {
            return with(target, |it: &mut Attachment| {
                it.authority.open_portal(world, name, open).answer()
            });
        }
        on_machine(target, |audio| audio.open_portal((world, name), open))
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
