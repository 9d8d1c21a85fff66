//! What can go wrong while setting up. Nothing that happens during play is an error.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use cuecast_shared::ClipError;
use cuecast_shared::bank::{CueError, Kind, MixingError};
use cuecast_shared::level::{LevelError, MeshError};
use cuecast_shared::shape::ShapeError;

/// A bank, level, sound, trace file, token or socket could not be used. Its message says what, where
/// and why.
#[derive(thiserror::Error)]
#[error(transparent)]
pub struct Error(Cause);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    File(#[from] cuecast_assets::Error),
    #[error(transparent)]
    Cue(#[from] CueError),
    #[error(transparent)]
    Mixing(#[from] MixingError),
    #[error(transparent)]
    Level(#[from] LevelError),
    #[error("{0}: a sound cannot be used: {1}")]
    Samples(String, ClipError),
    #[error("the bank has no {what} `{name}`{}", help.as_ref().map_or(String::new(), |help| format!(": {help}")))]
    NoSuch { what: &'static str, name: String, help: Option<String> },
    #[error("cue `{name}` is {actual}, and was looked up as {wanted}")]
    WrongKind { name: String, actual: Kind, wanted: Kind },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[cfg(feature = "udp")]
    #[error(transparent)]
    Net(#[from] cuecast_net::Error),
    #[cfg(feature = "udp")]
    #[error(transparent)]
    Parse(#[from] cuecast_net::ParseError),
    #[cfg(feature = "udp")]
    #[error("only a client can connect to a server")]
    NotAClient,
    #[cfg(feature = "udp")]
    #[error("this token is for player {token}, and the client is player {client}")]
    WrongPlayer { token: crate::PlayerId, client: crate::PlayerId },
    #[cfg(feature = "renet2")]
    #[error("renet channel {0} is already in use; give Cuecast an id of its own")]
    ChannelInUse(u8),
    #[error(transparent)]
    Mesh(#[from] MeshError),
    #[error(transparent)]
    Shape(#[from] ShapeError),
}

impl Error {
    pub(crate) fn new(cause: impl Into<Cause>) -> Self {
        Self(cause.into())
    }

    /// The file at fault, if a file is.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Cause::File(error) => Some(error.path()),
            Cause::Io { path, .. } => Some(path),
            _ => None,
        }
    }

    /// The files that could put it right.
    pub(crate) fn wanted_files(&self) -> Vec<PathBuf> {
        let Cause::File(error) = &self.0 else { return Vec::new() };
        [error.path()].into_iter().chain(error.named_file()).map(Path::to_owned).collect()
    }

    /// The line at fault, counted from 1, if a line is.
    pub fn line(&self) -> Option<usize> {
        match &self.0 {
            Cause::File(error) => error.line(),
            _ => None,
        }
    }
}

/// The same as the message, because this is what `main` prints when it returns an error.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl From<MeshError> for Error {
    fn from(error: MeshError) -> Self {
        Self::new(error)
    }
}

impl From<ShapeError> for Error {
    fn from(error: ShapeError) -> Self {
        Self::new(error)
    }
}

#[cfg(feature = "udp")]
impl From<cuecast_net::ParseError> for Error {
    fn from(error: cuecast_net::ParseError) -> Self {
        Self::new(error)
    }
}

#[cfg(feature = "udp")]
#[doc(hidden)]
impl From<cuecast_net::Error> for Error {
    fn from(error: cuecast_net::Error) -> Self {
        Self::new(error)
    }
}

#[doc(hidden)]
impl From<cuecast_assets::Error> for Error {
    fn from(error: cuecast_assets::Error) -> Self {
        Self::new(error)
    }
}
