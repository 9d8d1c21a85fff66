//! Making a machine, moving its time on, and carrying its datagrams.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use cuecast::trace::Writer;
use cuecast::{Cuecast, MAX_DATAGRAM_BYTES, Output, Peer, PlayerId, Setup, Status, Subtitle};

use crate::assets::copy;
use crate::handles::{CuecastHandle, Kind, Object, create, with};
use crate::pointers::{Growable, cleared, fill, items, need, read, seconds, text};
use crate::result::{Answer, CuecastResult, Fault, Reply, guard};

/// In place of a player's id. As a peer it is the server.
pub const CUECAST_NOBODY: u64 = 0xFFFF_FFFF_FFFF_FFFF;
/// No datagram is longer.
pub const CUECAST_MAX_DATAGRAM_BYTES: usize = 1100;
const _: () = assert!(CUECAST_MAX_DATAGRAM_BYTES == MAX_DATAGRAM_BYTES);

/// A single-player game, as player 0.
pub const CUECAST_ROLE_SOLO: u32 = 0;
/// A listen server with a player of its own.
pub const CUECAST_ROLE_HOST: u32 = 1;
/// A player on somebody's server.
pub const CUECAST_ROLE_CLIENT: u32 = 2;
/// A server with no player.
pub const CUECAST_ROLE_DEDICATED: u32 = 3;

/// The sound card, if the library was built with it.
pub const CUECAST_OUTPUT_DEVICE: u32 = 0;
/// A renderer for the game's own audio callback.
pub const CUECAST_OUTPUT_CALLBACK: u32 = 1;
/// A renderer with no clock, for tests. Keep it 256 frames behind the latest update.
pub const CUECAST_OUTPUT_OFFLINE: u32 = 2;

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

/// The choices that are made once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastSetup {
    /// Its sizeof.
    pub size: u32,
    /// A CUECAST_ROLE.
    pub role: u32,
    /// Its cues. This is required.
    pub bank: CuecastHandle,
    /// A host's or a client's player.
    pub player: u64,
    /// A CUECAST_OUTPUT.
    pub output: u32,
    /// A renderer's frames a second. The default is 48,000.
    pub rate_hz: u32,
    /// Its channels, in WAV order. The default is 2.
    pub channels: u32,
    /// How many voices play at once. The default is 256.
    pub max_voices: u32,
    /// How often a server sends. The default is 30.
    pub send_hz: u32,
    /// Each client's budget. The default is 16,000.
    pub bytes_per_second: u32,
    /// How many clients a server takes. The default is 16,384.
    pub max_clients: u32,
    /// Not 0 to keep what cuecast_start_replay needs.
    pub replays: u32,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for CuecastSetup {}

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
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for CuecastState {}

pub(crate) struct Machine {
    pub audio: Cuecast,
    pub trace: Option<Writer>,
    /// As they were when the first was last asked for.
    pub subtitles: Vec<Subtitle>,
}

impl Object for Machine {
    const KIND: Kind = Kind::Machine;
}

impl Machine {
    /// A trace that cannot be written is given up, so that it fails only once.
    pub fn save_trace(&mut self) -> Answer {
        let saved = self.trace.as_mut().map_or(Ok(()), |trace| trace.save(&mut self.audio));
        if saved.is_err() {
            self.trace = None;
            self.audio.set_trace(false);
        }
        Ok(saved?)
    }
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
            $crate::machine::on_machine($target, |$it| $call)
        }
    };
}
pub(crate) use on_target;

fn build(given: CuecastSetup) -> Answer<Cuecast> {
    let set = |number: u32| (number > 0).then_some(number);
    let (rate_hz, channels) =
        (set(given.rate_hz).unwrap_or(48_000), set(given.channels).unwrap_or(2) as usize);
    if !(8000..=192_000).contains(&rate_hz) || channels > 8 {
        return Err(Fault::argument("an output has 8,000 to 192,000 Hz, and up to 8 channels"));
    }
    let mut setup =
        Setup::new(&copy(given.bank)?).replays(given.replays != 0).output(match given.output {
            CUECAST_OUTPUT_DEVICE => Output::Speakers { channels },
            CUECAST_OUTPUT_CALLBACK => Output::Callback { rate_hz, channels },
            CUECAST_OUTPUT_OFFLINE => Output::Offline { rate_hz, channels },
            other => return Err(Fault::argument(format!("{other} is no output"))),
        });
    setup = set(given.max_voices).iter().fold(setup, |it, &count| it.max_voices(count as usize));
    setup = set(given.max_clients).iter().fold(setup, |it, &count| it.max_clients(count as usize));
    setup = set(given.send_hz).map(f64::from).into_iter().fold(setup, Setup::send_hz);
    setup = set(given.bytes_per_second).into_iter().fold(setup, Setup::bytes_per_second);
    let me = || player(given.player).ok_or_else(|| Fault::argument("this role needs a player"));
    Ok(match given.role {
        CUECAST_ROLE_SOLO => setup.solo(),
        CUECAST_ROLE_HOST => setup.host(me()?),
        CUECAST_ROLE_CLIENT => setup.client(me()?),
        CUECAST_ROLE_DEDICATED => setup.dedicated(),
        other => return Err(Fault::argument(format!("{other} is no role"))),
    })
}

/// Makes the audio of one machine. Every role has every function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_create(
    setup: *const CuecastSetup,
    out: Option<&mut MaybeUninit<CuecastHandle>>,
) -> CuecastResult {
    create(out, || {
        // SAFETY: the header's rule for pointers.
        let audio = build(unsafe { read(setup) }?)?;
        Ok(Machine { audio, trace: None, subtitles: Vec::new() })
    })
}

/// Call it once a frame, after moving things. `now_s` is any clock that never stops or goes back,
/// even while the game is paused.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_update(machine: CuecastHandle, now_s: f64) -> CuecastResult {
    guard(|| {
        with(machine, |machine: &mut Machine| {
            machine.audio.update(seconds(now_s)?);
            machine.save_trace()
        })
    })
}

/// Saves every decision to a file from now on, for `cuecast explain`. `name` says whose it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_start_trace(
    machine: CuecastHandle,
    path: *const c_char,
    name: *const c_char,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (path, name) = unsafe { (text(path)?, text(name)?) };
        with(machine, |machine: &mut Machine| {
            machine.trace = Some(Writer::create(path, name)?);
            machine.save_trace()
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
    }
}

/// For a game with its own netcode: takes the next datagram to send, or is CUECAST_EMPTY. Drain
/// them after each update, and send them unreliably. `capacity` is at least
/// CUECAST_MAX_DATAGRAM_BYTES.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_poll_datagram(
    machine: CuecastHandle,
    peer: Option<&mut MaybeUninit<u64>>,
    bytes: *mut u8,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let bytes = unsafe { cleared(bytes, capacity.min(MAX_DATAGRAM_BYTES)) }?;
        let (peer, length) = (need(peer)?, need(length)?);
        if bytes.len() < MAX_DATAGRAM_BYTES {
            return Err(Fault::argument("a datagram needs room for 1,100 bytes"));
        }
        let (to, datagram) =
            with(machine, |it: &mut Machine| it.audio.poll_datagram().ok_or(Fault::EMPTY))?;
        bytes[..datagram.len()].copy_from_slice(&datagram);
        peer.write(if let Peer::Player(PlayerId(id)) = to { id } else { CUECAST_NOBODY });
        length.write(datagram.len());
        Ok(())
    })
}

/// Takes in a datagram, before the update. The game's netcode vouches for the peer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_handle_datagram(
    machine: CuecastHandle,
    arrived_s: f64,
    peer: u64,
    bytes: *const u8,
    length: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (arrived, bytes) = (seconds(arrived_s)?, unsafe { items(bytes, length) }?);
        let from = player(peer).map_or(Peer::Server, Peer::Player);
        on_machine(machine, |audio| audio.handle_datagram(arrived, from, bytes))
    })
}

/// Tells a client that the game has lost its server, so that its sounds fade at once.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_disconnect(machine: CuecastHandle) -> CuecastResult {
    guard(|| on_machine(machine, Cuecast::disconnect))
}
