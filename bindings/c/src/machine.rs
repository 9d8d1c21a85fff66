//! A machine, its time and how it stands.

use std::collections::HashMap;
use std::ffi::c_char;

use cuecast::trace::Writer;
use cuecast::{Cuecast, DeviceState, Layer, Peer, PlayerId, Status, Subtitle};

use crate::commands::Sources;
use crate::handles::{CuecastHandle, Kind, Object, is, with};
use crate::pointers::{Growable, fill, optional_text, seconds, text};
use crate::result::{Answer, CuecastResult, Fault, Reply, guard};
use crate::transport::{Attachment, Socket};

/// In place of a player's id. As a peer it is the server.
pub const CUECAST_NOBODY: u64 = 0xFFFF_FFFF_FFFF_FFFF;

/// It has yet to hear from its server.
pub const CUECAST_STATUS_CONNECTING: u32 = 0;
/// All is well. A server always is.
pub const CUECAST_STATUS_CONNECTED: u32 = 1;
/// The server is silent.
pub const CUECAST_STATUS_NO_ANSWER: u32 = 2;
/// It has no room.
pub const CUECAST_STATUS_SERVER_FULL: u32 = 3;
/// It speaks another protocol.
pub const CUECAST_STATUS_WRONG_VERSION: u32 = 4;
/// The token is too old.
pub const CUECAST_STATUS_TOKEN_EXPIRED: u32 = 5;
/// The token is not that server's.
pub const CUECAST_STATUS_TOKEN_INVALID: u32 = 6;
/// The server has closed.
pub const CUECAST_STATUS_SHUT_DOWN: u32 = 7;
/// It has sent this player away.
pub const CUECAST_STATUS_KICKED: u32 = 8;
/// This player has joined from elsewhere.
pub const CUECAST_STATUS_REPLACED: u32 = 9;

/// How a machine stands, and its totals.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastState {
    /// Its sizeof.
    pub size: u32,
    /// A CUECAST_STATUS.
    pub status: u32,
    /// A client's round trip, or 0 until it is known.
    pub round_trip_s: f64,
    /// Sounds that it has started.
    pub played: u64,
    /// Sounds that it has sent.
    pub sent: u64,
    /// Payload out.
    pub bytes_sent: u64,
    /// Payload in.
    pub bytes_received: u64,
    /// Voices that the built-in mixer is playing now.
    pub voices: u32,
    /// Not 0 while it wants a sound card and cannot open one. A warning says why.
    pub lacks_device: u32,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for CuecastState {}

pub(crate) struct Machine {
    pub audio: Cuecast,
    pub serves: bool,
    pub trace: Option<Writer>,
    /// As they were when the first was last asked for.
    pub subtitles: Vec<Subtitle>,
    /// By the bank that each was added from.
    pub layers: HashMap<CuecastHandle, Layer>,
    pub sources: Sources,
}

impl Object for Machine {
    const KIND: Kind = Kind::Machine;
}

impl Machine {
    pub fn new(audio: Cuecast, serves: bool) -> Self {
        let (trace, subtitles, layers, sources) = Default::default();
        Self { audio, serves, trace, subtitles, layers, sources }
    }

    /// A trace that cannot be written is given up, so that it fails only once.
    pub fn save_trace(&mut self) {
        if let Some(Err(error)) = self.trace.as_mut().map(|trace| trace.save(&mut self.audio)) {
            tracing::warn!("the trace ends here: {error}");
            self.trace = None;
            self.audio.set_trace(false);
        }
    }
}

pub(crate) fn somebody(id: u64) -> Answer<PlayerId> {
    player(id).ok_or_else(|| Fault::argument("this needs a player, and not CUECAST_NOBODY"))
}

pub(crate) fn player(id: u64) -> Option<PlayerId> {
    (id != CUECAST_NOBODY).then_some(PlayerId(id))
}

pub(crate) fn on_machine<R: Reply>(
    machine: CuecastHandle,
    act: impl FnOnce(&mut Cuecast) -> R,
) -> Answer {
    with(machine, |machine: &mut Machine| act(&mut machine.audio).answer())
}

/// Calls a method that a machine and an authority both have.
macro_rules! on_target {
    ($target:expr, |$it:ident| $call:expr) => {
        if $crate::handles::is::<$crate::transport::Attachment>($target) {
            $crate::handles::with($target, |attachment: &mut $crate::transport::Attachment| {
                let $it = &mut attachment.authority;
                $crate::result::Reply::answer($call)
            })
        } else {
            $crate::handles::with($target, |machine: &mut $crate::machine::Machine| {
                let $it = &mut machine.audio;
                $crate::result::Reply::answer($call)
            })
        }
    };
}
pub(crate) use on_target;

/// Moves a machine on, or a socket with its machine, or an authority. Call it once a frame, after
/// moving things. `now_s` is real time, which goes on while the game is paused.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_update(handle: CuecastHandle, now_s: f64) -> CuecastResult {
    guard(|| {
        let now = seconds(now_s)?;
        if is::<Socket>(handle) {
            return with(handle, |it: &mut Socket| it.update(now));
        } else if is::<Attachment>(handle) {
            return with(handle, |it: &mut Attachment| Ok(it.update(now)));
        }
        with(handle, |machine: &mut Machine| {
            machine.audio.update(now);
            Ok(machine.save_trace())
        })
    })
}

/// Saves every decision to a file from now on, for `cuecast explain`. `name` says whose it is. The
/// path is optional, and null only ends the last trace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_set_trace(
    machine: CuecastHandle,
    path: *const c_char,
    name: *const c_char,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let names = unsafe { optional_text(path)?.map(|path| Ok::<_, Fault>((path, text(name)?))) }
            .transpose()?;
        with(machine, |machine: &mut Machine| {
            machine.save_trace();
            machine.trace = names.map(|(path, name)| Writer::create(path, name)).transpose()?;
            machine.audio.set_trace(names.is_some());
            Ok(machine.save_trace())
        })
    })
}

/// Says how a machine stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_state(
    machine: CuecastHandle,
    out: *mut CuecastState,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        unsafe { fill(out, || with(machine, |machine: &mut Machine| Ok(state(&machine.audio)))) }
    })
}

fn state(audio: &Cuecast) -> CuecastState {
    let counters = audio.counters();
    CuecastState {
        size: 0,
        status: match audio.status() {
            Status::Connected => CUECAST_STATUS_CONNECTED,
            Status::NoAnswer => CUECAST_STATUS_NO_ANSWER,
            Status::ServerFull => CUECAST_STATUS_SERVER_FULL,
            Status::WrongVersion(_) => CUECAST_STATUS_WRONG_VERSION,
            Status::TokenExpired => CUECAST_STATUS_TOKEN_EXPIRED,
            Status::TokenInvalid => CUECAST_STATUS_TOKEN_INVALID,
            Status::ShutDown => CUECAST_STATUS_SHUT_DOWN,
            Status::Kicked => CUECAST_STATUS_KICKED,
            Status::Replaced => CUECAST_STATUS_REPLACED,
            _ => CUECAST_STATUS_CONNECTING,
        },
        round_trip_s: audio.round_trip(Peer::Server).unwrap_or_default().as_secs_f64(),
        played: counters.played,
        sent: counters.sent,
        bytes_sent: counters.bytes_sent,
        bytes_received: counters.bytes_received,
        voices: audio.mixer_counters().playing as u32,
        lacks_device: matches!(audio.device_state(), DeviceState::Unavailable(_)).into(),
    }
}
