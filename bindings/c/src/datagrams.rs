//! For a game that carries the datagrams itself.

use std::mem::MaybeUninit;

use cuecast::{MAX_DATAGRAM_BYTES, Peer, PlayerId};

use crate::handles::{CuecastHandle, with};
use crate::machine::{CUECAST_NOBODY, Machine, on_machine, player};
use crate::pointers::{Growable, cleared, fill, items, need, seconds};
use crate::result::{CuecastResult, Fault, guard};

/// No datagram is longer.
pub const CUECAST_MAX_DATAGRAM_BYTES: usize = 1100;
const _: () = assert!(CUECAST_MAX_DATAGRAM_BYTES == MAX_DATAGRAM_BYTES);

/// One of a server's connections.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastLink {
    /// Its sizeof.
    pub size: u32,
    /// Not 0 if the player's bank has other names or rules.
    pub bank_differs: u32,
    /// Its round trip, or 0 until that is known.
    pub round_trip_s: f64,
    /// The payload that the server has sent on it.
    pub bytes_sent: u64,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for CuecastLink {}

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

/// Says that the game has lost a peer. A client's sounds fade at once. A server keeps what it was told
/// of the player until cuecast_remove_player.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_disconnect(machine: CuecastHandle, peer: u64) -> CuecastResult {
    guard(|| {
        on_machine(machine, |audio| match player(peer) {
            Some(player) => audio.disconnect_player(player),
            None => audio.disconnect(),
        })
    })
}

/// Says how a server's connection to a player stands, or is CUECAST_EMPTY if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_link(
    machine: CuecastHandle,
    player: u64,
    out: *mut CuecastLink,
) -> CuecastResult {
    let player = PlayerId(player);
    let describe = |Machine { audio, .. }: &mut Machine| {
        Ok(CuecastLink {
            size: 0,
            bank_differs: audio.bank_differs(player).ok_or(Fault::EMPTY)?.into(),
            round_trip_s: audio.round_trip(Peer::Player(player)).unwrap_or_default().as_secs_f64(),
            bytes_sent: audio.traffic(player).unwrap_or_default().bytes,
        })
    };
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe { fill(out, || with(machine, describe)) })
}

/// Plays the server's sounds this long after the server did, up to 2 s, to match the game's own
/// interpolation. Below 0, it goes back to the least that the link keeps steady.
#[unsafe(no_mangle)]
pub extern "C" fn cuecast_set_delay(machine: CuecastHandle, delay_s: f64) -> CuecastResult {
    guard(|| {
        let delay = if delay_s < 0.0 { None } else { Some(seconds(delay_s)?) };
        on_machine(machine, |audio| audio.set_delay(delay))
    })
}
