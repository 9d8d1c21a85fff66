//! The connection between a game server and a dedicated audio server.
//!
//! It is TCP, so that any language can speak it: three lines of text in which the authority proves
//! that it holds its token (`greeting`), then encrypted frames (`channel`) of JSON lines
//! (`messages`). `docs/authority-protocol.md` specifies it.

mod channel;
mod dialer;
mod greeting;
pub mod limits;
mod listener;
pub mod messages;
mod stream;

pub use dialer::{Dialed, Dialer};
pub use listener::{Heard, Listener};

/// Ends whose versions differ refuse each other, and say so. New commands, events and optional
/// fields do not change it.
pub const VERSION: u32 = 1;

/// Why an authority is not attached.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The connection could not be made, or was closed. It holds what the system said.
    #[error("the connection failed: {0}")]
    Connection(String),
    /// The other end fell silent.
    #[error("the other end has stopped answering")]
    TimedOut,
    /// The other end speaks this version of the protocol.
    #[error("the other end speaks authority protocol version {0}, and this is {VERSION}")]
    WrongVersion(u32),
    /// The token is the server's own, and too old.
    #[error("the token has expired")]
    TokenExpired,
    /// The token is a player's, or the server's key did not issue it.
    #[error("the token is not an authority's token that was issued with the server's key")]
    TokenInvalid,
    /// The other end sent something that is not of this protocol, or that was altered on its way.
    #[error("the other end does not speak the authority protocol, or its bytes were altered")]
    Garbled,
    /// More was sent at once than a frame holds, or than the other end has been reading.
    #[error("a frame is too long, or too much is waiting to be sent")]
    Overflow,
    /// Another authority attached in this one's place.
    #[error("another authority has attached")]
    Replaced,
    /// The server is stopping.
    #[error("the server has shut down")]
    ShutDown,
}
