//! What can stop the demo.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// Why the demo could not run, or go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A cue could not be declared, or a trace written.
    #[error(transparent)]
    Audio(#[from] cuecast::Error),
    /// The report could not be made.
    #[error(transparent)]
    Report(#[from] cuecast_report::Error),
    /// A recording could not be saved.
    #[error("cannot write to {}: {cause}", path.display())]
    Unwritable {
        /// The file or folder.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// The bank that was named could not be opened.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A socket could not be opened.
    #[error("cannot open {0}: {1}")]
    Socket(SocketAddr, io::Error),
    /// The connection to a server failed or ended.
    #[error("{0}: {1}")]
    Disconnected(SocketAddr, &'static str),
    /// There is no display, or it has no OpenGL.
    #[error("cannot open a window, for want of a display with OpenGL")]
    NoWindow,
}
