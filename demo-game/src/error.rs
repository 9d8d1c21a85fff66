//! Why the demo could not run.

use std::io;
use std::path::PathBuf;

/// Why the demo could not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A cue or a socket could not be set up.
    #[error(transparent)]
    Cuecast(#[from] cuecast::Error),
    /// Datagrams did not get from one machine to another.
    #[error("the bots cannot reach the host over loopback UDP: is a firewall in the way?")]
    Unreachable,
    /// A recording could not be saved.
    #[error("cannot write to {}: {cause}", path.display())]
    Unwritable {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}
