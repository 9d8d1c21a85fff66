//! What a player hears it all through: the renderer, the mix, their settings and their subtitles.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use cuecast::{DynamicRange, Renderer, Settings};

use crate::handles::{CuecastHandle, Kind, Object, create, try_with, with};
use crate::machine::{CUECAST_NOBODY, Machine, on_machine};
use crate::names::{CuecastName, named};
use crate::pointers::{Growable, cleared, fill, optional_text, spell};
use crate::result::{Answer, CuecastResult, Fault, guard};

/// A slider, from 0 to 1, as the next four are.
pub const CUECAST_OPTION_OVERALL: u32 = 1;
/// Music.
pub const CUECAST_OPTION_MUSIC: u32 = 2;
/// Effects, ambience and the interface.
pub const CUECAST_OPTION_EFFECTS: u32 = 3;
/// Speech.
pub const CUECAST_OPTION_DIALOGUE: u32 = 4;
/// Other players' voices.
pub const CUECAST_OPTION_VOICE_CHAT: u32 = 5;
/// 1 for headphone 3D, or 0 for plain panning.
pub const CUECAST_OPTION_HEADPHONES: u32 = 6;
/// 0 as mixed, 1 wide, or 2 for the night.
pub const CUECAST_OPTION_DYNAMIC_RANGE: u32 = 7;

/// Something to show on the screen now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastSubtitle {
    /// Its sizeof.
    pub size: u32,
    /// Not 0 if it describes a sound, and is not what somebody says.
    pub is_caption: u32,
    /// Its owner, or CUECAST_NOBODY if that is not known.
    pub player: u64,
    /// Degrees to the right of where the listener faces. For a flat sound it is not a number.
    pub bearing_deg: f32,
    /// How far away it is, or likewise.
    pub distance_m: f32,
    /// Its emitter, or CUECAST_NOBODY if that is not known.
    pub emitter: u64,
    /// The bytes in its text, whether or not they fitted.
    pub length: u64,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for CuecastSubtitle {}

impl Object for Renderer {
    const KIND: Kind = Kind::Renderer;
}

/// Changes the player's settings, unless `edit` fails.
pub(crate) fn edit_settings(
    machine: CuecastHandle,
    edit: impl FnOnce(&mut Settings) -> Answer,
) -> Answer {
    with(machine, |Machine { audio, .. }: &mut Machine| {
        let mut settings = audio.settings();
        edit(&mut settings).map(|()| audio.set_settings(settings))
    })
}

/// Takes the one renderer of a machine whose output is a callback or offline.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_take_renderer(
    machine: CuecastHandle,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    create(out, || {
        let renderer = with(machine, |it: &mut Machine| Ok(it.audio.take_renderer()))?;
        renderer.ok_or_else(|| Fault::failed("this machine has no renderer, or it has been taken"))
    })
}

/// For the audio thread: fills a buffer with `count` interleaved samples, or with silence unless it
/// is CUECAST_OK. It is CUECAST_EMPTY if another thread is rendering.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_render(
    renderer: CuecastHandle,
    samples: *mut f32,
    count: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let samples = unsafe { cleared(samples, count) }?;
        try_with(renderer, |renderer: &mut Renderer| renderer.render(samples))
    })
}

/// Sets one of the player's CUECAST_OPTIONs.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_option(
    machine: CuecastHandle,
    option: u32,
    value: f32,
) -> CuecastResult {
    guard(|| {
        edit_settings(machine, |settings| {
            match (option, value) {
                (CUECAST_OPTION_OVERALL, 0.0..=1.0) => settings.volumes.overall = value,
                (CUECAST_OPTION_MUSIC, 0.0..=1.0) => settings.volumes.music = value,
                (CUECAST_OPTION_EFFECTS, 0.0..=1.0) => settings.volumes.effects = value,
                (CUECAST_OPTION_DIALOGUE, 0.0..=1.0) => settings.volumes.dialogue = value,
                (CUECAST_OPTION_VOICE_CHAT, 0.0..=1.0) => settings.volumes.voice_chat = value,
                (CUECAST_OPTION_HEADPHONES, 0.0 | 1.0) => settings.headphones = value == 1.0,
                (CUECAST_OPTION_DYNAMIC_RANGE, 0.0) => {
                    settings.dynamic_range = DynamicRange::AsMixed
                }
                (CUECAST_OPTION_DYNAMIC_RANGE, 1.0) => settings.dynamic_range = DynamicRange::Wide,
                (CUECAST_OPTION_DYNAMIC_RANGE, 2.0) => settings.dynamic_range = DynamicRange::Night,
                _ => return Err(Fault::argument(format!("option {option} cannot be {value}"))),
            }
            Ok(())
        })
    })
}

/// Sets the language of speech and subtitles, such as "de". It is optional, and null is the bank's
/// first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_language(
    machine: CuecastHandle,
    language: *const c_char,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let language = unsafe { optional_text(language) }?.unwrap_or_default();
        edit_settings(machine, |settings| Ok(settings.language = language.into()))
    })
}

/// Sets the game's own volume for a group, such as "master", on this machine alone.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_volume_db(
    machine: CuecastHandle,
    group: CuecastName,
    db: f32,
) -> CuecastResult {
    guard(|| {
        let group = named!(Group, group)?;
        on_machine(machine, |audio| audio.set_volume_db(group, db))
    })
}

/// Moves a control to a factor, on this machine alone.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_control(
    machine: CuecastHandle,
    control: CuecastName,
    value: f32,
    over_s: f32,
) -> CuecastResult {
    guard(|| {
        let control = named!(Control, control)?;
        on_machine(machine, |audio| audio.set_control(control, value, over_s))
    })
}

/// Fades a mix on, or with 0 off, on this machine alone.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_mix(
    machine: CuecastHandle,
    mix: CuecastName,
    on: u32,
) -> CuecastResult {
    guard(|| {
        let mix = named!(Mix, mix)?;
        on_machine(machine, |audio| audio.set_mix(mix, on != 0))
    })
}

/// Gives one of the subtitles and captions to show now. Count from 0 at each frame, until it is
/// CUECAST_EMPTY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_subtitle(
    machine: CuecastHandle,
    index: usize,
    out: *mut CuecastSubtitle,
    text: *mut c_char,
    capacity: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let text = unsafe { cleared(text, capacity) }?;
        let describe = |machine: &mut Machine| {
            if index == 0 {
                machine.subtitles = machine.audio.subtitles();
            }
            let subtitle = machine.subtitles.get(index).ok_or(Fault::EMPTY)?;
            spell(&subtitle.text, text);
            Ok(CuecastSubtitle {
                size: 0,
                is_caption: subtitle.is_caption.into(),
                player: subtitle.player.map_or(CUECAST_NOBODY, |it| it.0),
                bearing_deg: subtitle.bearing_deg.unwrap_or(f32::NAN),
                distance_m: subtitle.distance_m.unwrap_or(f32::NAN),
                emitter: subtitle.emitter.map_or(CUECAST_NOBODY, |it| it.0),
                length: subtitle.text.len() as u64,
            })
        };
        // SAFETY: the header's rule for pointers.
        unsafe { fill(out, || with(machine, describe)) }
    })
}
