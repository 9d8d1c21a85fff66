//! A set of cues, from a file or from code.

use std::path::Path;

use cuecast_assets::{Load, read_bank, suggest};
use cuecast_shared::{CueId, bank};

use crate::cue::{Cue, CueKind, Global, Local, Spatial};
use crate::error::{Cause, Error};
use crate::spec::CueSpec;

/// Every sound that a game declares. A clone shares the samples.
#[derive(Clone, Debug, Default)]
pub struct Bank(pub(crate) bank::Bank);

impl Bank {
    /// A bank with no cues.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a TOML or packed bank, and decodes its sounds.
    #[cfg(feature = "decode")]
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(read_bank(path, Load::Samples)?))
    }

    /// Reads a bank's rules and durations, and keeps no samples. A packed bank needs no sound files.
    pub fn load_for_server(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(read_bank(path, Load::DurationsOnly)?))
    }

    /// Compiles a bank into one file for servers, as `cuecast pack` does, and gives it as packed.
    /// A failure leaves any earlier output as it was.
    #[cfg(feature = "decode")]
    pub fn pack(bank: impl AsRef<Path>, out: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(cuecast_assets::pack_file(bank, out)?))
    }

    /// Declares a cue. A machine that is already running takes it up through
    /// [`Cuecast::load_bank`](crate::Cuecast::load_bank).
    pub fn add<K: CueKind>(&mut self, name: &str, spec: CueSpec<K>) -> Result<Cue<K>, Error> {
        self.0.add(spec.compile(name)?).map(Cue::new).map_err(Error::new)
    }

    /// Looks up a local cue. It is an error if the cue is of another kind.
    pub fn local(&self, name: &str) -> Result<Cue<Local>, Error> {
        self.find(name)
    }

    /// Looks up a spatial cue. It is an error if the cue is of another kind.
    pub fn spatial(&self, name: &str) -> Result<Cue<Spatial>, Error> {
        self.find(name)
    }

    /// Looks up a global cue. It is an error if the cue is of another kind.
    pub fn global(&self, name: &str) -> Result<Cue<Global>, Error> {
        self.find(name)
    }

    /// The cues' names, in no particular order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.cues().map(|cue| cue.name.as_str())
    }

    fn find<K: CueKind>(&self, name: &str) -> Result<Cue<K>, Error> {
        let id = CueId::of(name);
        match self.0.cue(id).map(|cue| cue.kind) {
            Some(actual) if actual == K::KIND => Ok(Cue::new(id)),
            Some(actual) => {
                Err(Error::new(Cause::WrongKind { name: name.into(), actual, wanted: K::KIND }))
            }
            None => Err(Error::new(Cause::NoSuchCue {
                name: name.into(),
                help: suggest(name, self.names()),
            })),
        }
    }
}

#[doc(hidden)]
impl From<bank::Bank> for Bank {
    fn from(compiled: bank::Bank) -> Self {
        Self(compiled)
    }
}
