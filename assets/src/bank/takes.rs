//! Where a bank's takes come from as its text is read.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use cuecast_shared::bank::Take;
use cuecast_shared::{Clip, Stream};

use crate::{Error, Files};

pub(super) type Streams = BTreeMap<String, Arc<Stream>>;

/// Gives the take for the file at `path`, which its bank calls `written`.
pub(super) trait Takes {
    fn take(&mut self, written: String, path: &Path, looped: bool) -> Result<Take, Error>;

    fn streamed_take(
        &mut self,
        written: String,
        path: &Path,
        looped: bool,
        _streams: &mut Streams,
    ) -> Result<Take, Error> {
        self.take(written, path, looped)
    }

    /// Whether there is such a sound.
    fn has(&mut self, _written: &str, path: &Path) -> bool {
        self.files().has(path)
    }

    /// Where its subtitles are.
    fn files(&self) -> Files<'_> {
        Files::Disk
    }
}

/// Asks the game, which knows its sounds by name.
pub(super) struct Supplied<F>(pub F);

impl<F: FnMut(&str, bool) -> Option<Result<Take, String>>> Takes for Supplied<F> {
    fn take(&mut self, written: String, path: &Path, looped: bool) -> Result<Take, Error> {
        let take =
            self.0(&written, looped).unwrap_or_else(|| Err("the game has no such sound".into()));
        take.map_err(|problem| Error::new(path, problem))
    }

    fn has(&mut self, written: &str, _: &Path) -> bool {
        self.0(written, false).is_some()
    }
}

/// Opens no file.
pub(super) struct Unopened;

impl Takes for Unopened {
    fn take(&mut self, written: String, _: &Path, _: bool) -> Result<Take, Error> {
        let clip = Clip::new(48_000.0, 1, &[0.0]).expect("one frame is a clip");
        Ok(Take { is_unmeasured: true, ..Take::new(written, clip) })
    }
}

#[cfg(feature = "decode")]
impl Takes for crate::sound::Library<'_> {
    fn files(&self) -> Files<'_> {
        self.files
    }

    fn take(&mut self, written: String, path: &Path, looped: bool) -> Result<Take, Error> {
        Self::take(self, written, path, looped)
    }

    fn streamed_take(
        &mut self,
        written: String,
        path: &Path,
        looped: bool,
        streams: &mut Streams,
    ) -> Result<Take, Error> {
        Self::streamed_take(self, written, path, looped, streams)
    }
}
