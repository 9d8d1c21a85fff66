//! Where a bank's takes come from as its text is read.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use cuecast_shared::bank::Take;
use cuecast_shared::{Clip, Stream};

use crate::Error;

type Streams = BTreeMap<String, Arc<Stream>>;

/// Gives the take for the file at `path`, which its bank calls `written`.
pub(super) trait Takes {
    fn take(&mut self, written: String, path: &Path, looped: bool) -> Result<Take, Error>;

    fn streamed_take(
        &mut self,
        written: String,
        path: &Path,
        streams: &mut Streams,
    ) -> Result<Take, Error>;
}

/// Opens no file.
pub(super) struct Unopened;

impl Takes for Unopened {
    fn take(&mut self, written: String, _: &Path, _: bool) -> Result<Take, Error> {
        Ok(Take::new(written, Clip::new(48_000.0, 1, &[0.0]).expect("one frame is a clip")))
    }

    fn streamed_take(
        &mut self,
        written: String,
        path: &Path,
        _: &mut Streams,
    ) -> Result<Take, Error> {
        self.take(written, path, false)
    }
}

#[cfg(feature = "decode")]
impl Takes for crate::sound::Library {
    fn take(&mut self, written: String, path: &Path, looped: bool) -> Result<Take, Error> {
        Self::take(self, written, path, looped)
    }

    fn streamed_take(
        &mut self,
        written: String,
        path: &Path,
        streams: &mut Streams,
    ) -> Result<Take, Error> {
        Self::streamed_take(self, written, path, streams)
    }
}
