//! For a game that keeps its own mixer.

mod record;

use std::collections::HashMap;
use std::ffi::c_char;
use std::mem::MaybeUninit;

use cuecast::command::{ClipKey, Command, Placement, Source, Start};

use self::record::{CUECAST_COMMAND_FORGET, CUECAST_COMMAND_IS_NEW, CuecastCommand};
use crate::handles::{CuecastHandle, with};
use crate::machine::Machine;
use crate::names::{CuecastName, named};
use crate::pointers::{cleared, fill, give, spell};
use crate::result::{Answer, CuecastResult, Fault, guard};

/// What a machine's mixer has been told of.
#[derive(Default)]
pub(crate) struct Sources {
    clips: HashMap<ClipKey, u64>,
    numbered: u64,
    /// The command that was last taken, if it was a start.
    start: Option<Start>,
}

impl Machine {
    fn next_command(&mut self) -> Option<CuecastCommand> {
        let Sources { clips, numbered, start: latest } = &mut self.sources;
        *latest = None;
        while let Some(command) = self.audio.poll_command() {
            let Some(mut record) = CuecastCommand::of(&command) else { continue };
            if let Command::Start(_, start) = command {
                if let Source::Clip { clip, .. } = &start.source {
                    record.clip = *clips.entry(clip.key()).or_insert_with(|| {
                        record.flags |= CUECAST_COMMAND_IS_NEW;
                        *numbered += 1;
                        *numbered
                    });
                }
                *latest = Some(start);
            }
            return Some(record);
        }
        let (_, clip) = clips.extract_if(|key, _| !key.is_alive()).next()?;
        Some(CuecastCommand { kind: CUECAST_COMMAND_FORGET, clip, ..CuecastCommand::default() })
    }
}

fn on_start(machine: CuecastHandle, act: impl FnOnce(&Start) -> Answer) -> Answer {
    with(machine, |it: &mut Machine| {
        act(it
            .sources
            .start
            .as_ref()
            .ok_or_else(|| Fault::argument("the latest command was not a start"))?)
    })
}

/// With CUECAST_OUTPUT_COMMANDS, takes the next thing for your mixer to do, or is CUECAST_EMPTY. Drain
/// them after each update. The manual has the rules that a mixer must follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_poll_command(
    machine: CuecastHandle,
    out: *mut CuecastCommand,
) -> CuecastResult {
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe {
        fill(out, || with(machine, |it: &mut Machine| it.next_command().ok_or(Fault::EMPTY)))
    })
}

/// Gives the bus that commands use for a group, or is CUECAST_EMPTY.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_bus(
    machine: CuecastHandle,
    group: CuecastName,
    out: Option<&mut MaybeUninit<u32>>,
) -> CuecastResult {
    guard(|| {
        let group = named!(Group, group)?;
        with(machine, |it: &mut Machine| {
            give(out, it.audio.bus(group).ok_or(Fault::EMPTY)?.0.into())
        })
    })
}

/// Copies the clip of the start that was just taken, interleaved. `count` is its frames times its
/// channels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_start_samples(
    machine: CuecastHandle,
    samples: *mut f32,
    count: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let samples = unsafe { cleared(samples, count) }?;
        on_start(machine, |start| match &start.source {
            Source::Clip { clip, .. } if count == clip.frames() * clip.channels() => {
                for channel in 0..clip.channels() {
                    let places = samples[channel..].iter_mut().step_by(clip.channels());
                    places.zip(clip.channel(channel)).for_each(|(to, &sample)| *to = sample);
                }
                Ok(())
            }
            _ => Err(Fault::argument("that start has no clip of this length")),
        })
    })
}

/// Gives the path of the file that the start that was just taken streams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_start_file(
    machine: CuecastHandle,
    path: *mut c_char,
    capacity: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let path = unsafe { cleared(path, capacity) }?;
        on_start(machine, |start| match &start.source {
            Source::Stream { stream, .. } => Ok(spell(&stream.path.to_string_lossy(), path)),
            _ => Err(Fault::argument("that start has no file")),
        })
    })
}

/// Gives the gain at a distance for the placed start that was just taken. Sample it for your mixer's
/// own curve.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_start_falloff(
    machine: CuecastHandle,
    distance_m: f32,
    gain: Option<&mut MaybeUninit<f32>>,
) -> CuecastResult {
    guard(|| {
        on_start(machine, |start| match &start.placement {
            Placement::Placed { falloff, .. } => give(gain, falloff.gain(distance_m)),
            _ => Err(Fault::argument("that start is flat")),
        })
    })
}
