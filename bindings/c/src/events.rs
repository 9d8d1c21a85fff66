//! What a socket or an authority has learnt, kept until C asks.

use std::collections::VecDeque;

use cuecast::{PlayerId, authority, udp};

use crate::handles::{CuecastHandle, is, with};
use crate::machine::CUECAST_NOBODY;
use crate::pointers::{Growable, cleared, fill};
use crate::result::{CuecastResult, Fault, guard};
use crate::transport::{Attachment, Socket};

/// A player has connected.
pub const CUECAST_EVENT_JOINED: u32 = 1;
/// A player has gone.
pub const CUECAST_EVENT_LEFT: u32 = 2;
/// A player's bank has other names or rules.
pub const CUECAST_EVENT_BANK_DIFFERS: u32 = 3;
/// Somebody was not let in, or an authority's call did nothing.
pub const CUECAST_EVENT_REFUSED: u32 = 4;
/// An authority's server knows nothing of the game: describe it now. A join follows for each player.
pub const CUECAST_EVENT_ATTACHED: u32 = 5;
/// It has lost its server, and tries again by itself.
pub const CUECAST_EVENT_DETACHED: u32 = 6;
/// A client's socket has been let in.
pub const CUECAST_EVENT_CONNECTED: u32 = 7;
/// It has lost its server. Its machine's status says why.
pub const CUECAST_EVENT_DISCONNECTED: u32 = 8;
/// The game at the other end has sent these bytes. Trust nothing in a player's.
pub const CUECAST_EVENT_MESSAGE: u32 = 9;

/// Something that has happened.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CuecastEvent {
    /// Its sizeof.
    pub size: u32,
    /// A CUECAST_EVENT. Ignore any that you do not know.
    pub kind: u32,
    /// Whom it concerns, or CUECAST_NOBODY.
    pub player: u64,
    /// How many bytes it came with, whether or not they fitted.
    pub length: u64,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for CuecastEvent {}

/// With this many uncollected, the oldest is dropped.
const MAX_WAITING: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Events(VecDeque<(u32, Option<PlayerId>, Vec<u8>)>);

impl Events {
    pub fn add_server(&mut self, event: udp::ServerEvent) {
        match event {
            udp::ServerEvent::Joined(player) => self.push(CUECAST_EVENT_JOINED, player, ""),
            udp::ServerEvent::Left(player) => self.push(CUECAST_EVENT_LEFT, player, ""),
            udp::ServerEvent::BankDiffers(player) => {
                self.push(CUECAST_EVENT_BANK_DIFFERS, player, "")
            }
            udp::ServerEvent::Message(player, bytes) => {
                self.push(CUECAST_EVENT_MESSAGE, player, bytes)
            }
            udp::ServerEvent::Refused(address, why) => {
                self.push(CUECAST_EVENT_REFUSED, None, format!("{address}: {why}"))
            }
            _ => {}
        }
    }

    pub fn add_client(&mut self, event: udp::ClientEvent) {
        match event {
            udp::ClientEvent::Connected => self.push(CUECAST_EVENT_CONNECTED, None, ""),
            udp::ClientEvent::Message(bytes) => self.push(CUECAST_EVENT_MESSAGE, None, bytes),
            udp::ClientEvent::Disconnected => self.push(CUECAST_EVENT_DISCONNECTED, None, ""),
            _ => {}
        }
    }

    pub fn add_authority(&mut self, event: authority::Event) {
        match event {
            authority::Event::Attached { players, .. } => {
                self.push(CUECAST_EVENT_ATTACHED, None, "");
                players.into_iter().for_each(|player| self.push(CUECAST_EVENT_JOINED, player, ""));
            }
            authority::Event::Detached(why) => {
                self.push(CUECAST_EVENT_DETACHED, None, why.to_string())
            }
            authority::Event::Joined(player) => self.push(CUECAST_EVENT_JOINED, player, ""),
            authority::Event::Left(player) => self.push(CUECAST_EVENT_LEFT, player, ""),
            authority::Event::BankDiffers(player) => {
                self.push(CUECAST_EVENT_BANK_DIFFERS, player, "")
            }
            authority::Event::Refused { message, .. } => {
                self.push(CUECAST_EVENT_REFUSED, None, message)
            }
            _ => {}
        }
    }

    fn push(&mut self, kind: u32, player: impl Into<Option<PlayerId>>, bytes: impl Into<Vec<u8>>) {
        self.0.drain(..usize::from(self.0.len() == MAX_WAITING));
        self.0.push_back((kind, player.into(), bytes.into()));
    }
}

/// Takes the oldest event of a socket or an authority, or is CUECAST_EMPTY. The buffer takes a
/// game's message, or text for a log, and a zero. Room for a datagram and that zero is enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_poll_event(
    source: CuecastHandle,
    out: *mut CuecastEvent,
    bytes: *mut u8,
    capacity: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let bytes = unsafe { cleared(bytes, capacity) }?;
        let next = || {
            let event = match is::<Attachment>(source) {
                true => with(source, |it: &mut Attachment| Ok(it.events.0.pop_front())),
                false => with(source, |it: &mut Socket| Ok(it.events.0.pop_front())),
            };
            let (kind, player, all) = event?.ok_or(Fault::EMPTY)?;
            let kept = all.len().min(bytes.len().saturating_sub(1));
            bytes[..kept].copy_from_slice(&all[..kept]);
            Ok(CuecastEvent {
                size: 0,
                kind,
                player: player.map_or(CUECAST_NOBODY, |it| it.0),
                length: all.len() as u64,
            })
        };
        // SAFETY: the header's rule for pointers.
        unsafe { fill(out, next) }
    })
}
