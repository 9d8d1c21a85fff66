//! Choosing a sound card.

use std::ffi::c_char;
use std::sync::Mutex;

use cuecast::DeviceInfo;

use crate::handles::{CuecastHandle, lock};
use crate::listening::edit_settings;
use crate::pointers::{cleared, optional_text, spell};
use crate::result::{CuecastResult, Fault, guard};

/// As they were when the first was last asked for.
static DEVICES: Mutex<Vec<DeviceInfo>> = Mutex::new(Vec::new());

/// Gives one sound card's id, to save, and its name, to show. Count from 0 until it is CUECAST_EMPTY.
/// The first can take a good part of a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_device(
    index: usize,
    id: *mut c_char,
    name: *mut c_char,
    capacity: usize,
) -> CuecastResult {
    guard(|| {
        let mut devices = lock(&DEVICES);
        if index == 0 {
            *devices = cuecast::devices();
        }
        let device = devices.get(index).ok_or(Fault::EMPTY)?;
        // SAFETY: the header's rule for pointers.
        [(&device.id, id), (&device.name, name)]
            .into_iter()
            .try_for_each(|(text, into)| Ok(spell(text, unsafe { cleared(into, capacity) }?)))
    })
}

/// Moves a machine to a sound card. The id is optional, and null follows the system's default, which
/// also plays while the chosen one is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_device(
    machine: CuecastHandle,
    id: *const c_char,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let id = unsafe { optional_text(id) }?;
        edit_settings(machine, |settings| Ok(settings.device = id.map(Into::into)))
    })
}
