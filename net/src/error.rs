//! Why a transport could not be set up.

use std::io;
use std::net::SocketAddr;

use crate::limits::MAX_CLIENTS;

/// Why a transport could not be set up. Once it is, nothing on the network causes an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another socket holds the port.
    #[error("cannot listen on {0}: the port is already in use")]
    PortInUse(SocketAddr),
    /// The system refused to open a socket for another reason.
    #[error("cannot open a UDP socket on {address}: {cause}")]
    Socket {
        /// The local address that was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// `max_clients` is out of range.
    #[error("a server takes 1 to {MAX_CLIENTS} clients, not {0}")]
    MaxClients(usize),
    /// The game already uses the renet channel that it offered to Cuecast.
    #[error("renet channel {0} is already in use; give Cuecast an id of its own")]
    ChannelInUse(u8),
}
