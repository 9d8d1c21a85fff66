//! What a server's socket or an authority has learnt, kept until C asks.

use std::collections::VecDeque;
use std::ffi::c_char;

use cuecast::{PlayerId, authority, udp};

use crate::handles::{CuecastHandle, is, with};
use crate::machine::CUECAST_NOBODY;
use crate::pointers::{Growable, cleared, fill, spell};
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
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for CuecastEvent {}

/// With this many uncollected, the oldest is dropped.
const MAX_WAITING: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Events(VecDeque<(u32, Option<PlayerId>, String)>);

impl Events {
    pub fn add_udp(&mut self, event: udp::Event) {
        match event {
            udp::Event::Joined(player) => self.about(CUECAST_EVENT_JOINED, player),
            udp::Event::Left(player) => self.about(CUECAST_EVENT_LEFT, player),
            udp::Event::BankDiffers(player) => self.about(CUECAST_EVENT_BANK_DIFFERS, player),
            udp::Event::Refused(address, why) => {
                self.push(CUECAST_EVENT_REFUSED, None, format!("{address}: {why}"))
            }
            _ => {}
        }
    }

    pub fn add_authority(&mut self, event: authority::Event) {
        match event {
            authority::Event::Attached { players } => {
                self.push(CUECAST_EVENT_ATTACHED, None, String::new());
                players.into_iter().for_each(|player| self.about(CUECAST_EVENT_JOINED, player));
            }
            authority::Event::Detached(why) => {
                self.push(CUECAST_EVENT_DETACHED, None, why.to_string())
            }
            authority::Event::Joined(player) => self.about(CUECAST_EVENT_JOINED, player),
            authority::Event::Left(player) => self.about(CUECAST_EVENT_LEFT, player),
            authority::Event::BankDiffers(player) => self.about(CUECAST_EVENT_BANK_DIFFERS, player),
            authority::Event::Refused { message, .. } => {
                self.push(CUECAST_EVENT_REFUSED, None, message)
            }
            _ => {}
        }
    }

    fn about(&mut self, kind: u32, player: PlayerId) {
        self.push(kind, Some(player), String::new());
    }

    fn push(&mut self, kind: u32, player: Option<PlayerId>, message: String) {
        self.0.drain(..usize::from(self.0.len() == MAX_WAITING));
        self.0.push_back((kind, player, message));
    }
}

/// Takes the oldest event of a socket or an authority, or is CUECAST_EMPTY. Any message is cut to
/// fit, and with a capacity of 0 left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuecast_poll_event(
    source: CuecastHandle,
    out: *mut CuecastEvent,
    message: *mut c_char,
    capacity: usize,
) -> CuecastResult {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let message = unsafe { cleared(message, capacity) }?;
        let next = || {
            let event = match is::<Attachment>(source) {
                true => with(source, |it: &mut Attachment| Ok(it.events.0.pop_front())),
                false => with(source, |it: &mut Socket| Ok(it.events.0.pop_front())),
            };
            let (kind, player, text) = event?.ok_or(Fault::EMPTY)?;
            spell(&text, message);
            Ok(CuecastEvent { size: 0, kind, player: player.map_or(CUECAST_NOBODY, |it| it.0) })
        };
        // SAFETY: the header's rule for pointers.
        unsafe { fill(out, next) }
    })
}
