//! Why a package, or a part of one, was not read.

use std::{fmt, io};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    LargeFilePointer,
    NotAPackage,
    Cooked,
    Unversioned,
    /// The versions of the summary, of Unreal 4's objects and of Unreal 5's.
    Version([i32; 3]),
    OldGraph,
    Truncated,
    /// The part that makes no sense.
    Damaged(&'static str),
    /// What there are too many of, and the limit.
    Limit(&'static str, usize),
    Io(io::ErrorKind),
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::LargeFilePointer => write!(f, "large-file pointer"),
            Self::NotAPackage => write!(f, "not an Unreal package"),
            Self::Cooked => write!(f, "cooked package, which has lost its editor data"),
            Self::Unversioned => write!(f, "package saved without a version"),
            Self::Version([summary, ue4, ue5]) => {
                write!(f, "unknown package version ({summary}, {ue4}, {ue5})")
            }
            Self::OldGraph => write!(f, "graph last saved before Unreal 4.13"),
            Self::Truncated => write!(f, "package is cut short or damaged"),
            Self::Damaged(part) => write!(f, "package has an unreadable {part}"),
            Self::Limit(what, limit) => write!(f, "package has more than {limit} {what}"),
            Self::Io(kind) => kind.fmt(f),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            kind => Self::Io(kind),
        }
    }
}
