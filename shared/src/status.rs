//! The state of a client's connection, under one name from the socket to the game.

use std::fmt;

use crate::wire::VERSION;

/// How a client stands with its server. It displays as a message for the player.
///
/// A client keeps trying to get in unless it has been kicked or replaced. Those after
/// `WrongVersion` come only from the `udp` module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It is saying hello, for the first time or after losing the server.
    Connecting,
    /// It is hearing the server.
    Connected,
    /// The server has no room.
    ServerFull,
    /// The server speaks this other version of the protocol.
    WrongVersion(u16),
    /// Nothing has come from the server's address for some seconds.
    NoAnswer,
    /// The client's token is too old. Connect with a new one.
    TokenExpired,
    /// The server's key did not issue the client's token, or only one of the two has a key at all.
    TokenInvalid,
    /// The server said that it was stopping.
    ShutDown,
    /// The server's game turned this player out.
    Kicked,
    /// The same player has joined from somewhere else.
    Replaced,
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connecting => formatter.write_str("connecting"),
            Self::Connected => formatter.write_str("connected"),
            Self::ServerFull => formatter.write_str("the server is full"),
            Self::WrongVersion(theirs) => {
                write!(
                    formatter,
                    "the server speaks protocol version {theirs}, and this is {VERSION}"
                )
            }
            Self::NoAnswer => formatter.write_str("the server does not answer"),
            Self::TokenExpired => formatter.write_str("the token has expired"),
            Self::TokenInvalid => {
                formatter.write_str("the token is missing, or was not issued with the server's key")
            }
            Self::ShutDown => formatter.write_str("the server has shut down"),
            Self::Kicked => formatter.write_str("the server has turned this player out"),
            Self::Replaced => formatter.write_str("this player has joined from somewhere else"),
        }
    }
}
