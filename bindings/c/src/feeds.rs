//! Cues whose samples the game supplies, such as voice chat.

use std::mem::MaybeUninit;

use cuecast::Feed;

use crate::calls::{CuecastCall, of_any_kind, read_call};
use crate::handles::{CuecastHandle, Kind, Object, create, try_with, with};
use crate::machine::Machine;
use crate::pointers::{items, need};
use crate::result::{CuecastResult, guard};

impl Object for Feed {
    const KIND: Kind = Kind::Feed;
}

/// Plays a feed cue on this machine alone, and gives the feed that takes its samples: 1 to 8 channels
/// at 1,000 to 768,000 Hz. It ends once that has been destroyed and has played out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_play_feed(
    machine: CuecastHandle,
    call: *const CuecastCall,
    rate_hz: u32,
    channels: u32,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    create(out, || {
        // SAFETY: the header's rule for pointers.
        let call = unsafe { read_call(call) }?;
        with(machine, |it: &mut Machine| {
            Ok(of_any_kind!(call, |call| it.audio.play_feed(call, rate_hz, channels as usize))?)
        })
    })
}

/// Appends `count` interleaved samples, and says how many frames it took: those that fit within a
/// second ahead. It is CUECAST_EMPTY if another thread is pushing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_push(
    feed: CuecastHandle,
    samples: *const f32,
    count: usize,
    frames: Option<&mut MaybeUninit<usize>>,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (frames, samples) = (need(frames)?.write(0), unsafe { items(samples, count) }?);
        try_with(feed, |feed: &mut Feed| *frames = feed.push(samples))
    })
}
