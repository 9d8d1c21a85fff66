//! Why a transport could not be set up.

use std::io;
use std::net::SocketAddr;

/// Why a token or a socket could not be used. Nothing on the network causes an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another socket holds the port.
    #[error("cannot listen on {0}: the port is already in use")]
    PortInUse(SocketAddr),
    /// The system refused to open a socket for another reason.
    #[error("cannot open a socket on {address}: {cause}")]
    Socket {
        /// The local address that was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// A client was given the authority's token.
    #[error("this is the authority's token, and a client needs a player's")]
    NotAPlayersToken,
    /// An authority was given a player's token.
    #[error("this is a player's token, and the authority needs its own")]
    NotTheAuthoritysToken,
}

impl Error {
    /// The error of a socket that could not be opened on an address.
    #[doc(hidden)]
    pub fn of_socket(address: SocketAddr, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::AddrInUse => Self::PortInUse(address),
            _ => Self::Socket { address, cause },
        }
    }
}
