//! The trace on disk, which must never cost the match its sound.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use cuecast::Cuecast;
use cuecast::trace::Writer;

use crate::Error;

/// How often the file is measured.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Past this the trace stops, and the server goes on.
const MAX_BYTES: u64 = 1 << 30;

pub(crate) struct TraceFile {
    path: PathBuf,
    writer: Writer,
    checked_at: Duration,
}

impl TraceFile {
    /// Starts a trace. One that is there already may be that of the crash before this start, so it
    /// is moved to the first free name of `NAME.1.EXT`, `NAME.2.EXT` and so on.
    pub fn create(path: &Path) -> Result<Self, Error> {
        keep_earlier(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        let writer = Writer::create(path, "server")?;
        Ok(Self { path: path.to_owned(), writer, checked_at: Duration::ZERO })
    }

    /// Writes the records that are waiting. After an error, write no more.
    pub fn write(&mut self, audio: &mut Cuecast, now: Duration) -> Result<(), Error> {
        self.writer.save(audio)?;
        if now - self.checked_at >= CHECK_INTERVAL {
            self.checked_at = now;
            if fs::metadata(&self.path).is_ok_and(|file| file.len() > MAX_BYTES) {
                return Err(format!("{} has reached 1 GiB", self.path.display()).into());
            }
        }
        Ok(())
    }

    /// Marks it as whole.
    pub fn finish(self) -> Result<(), Error> {
        Ok(self.writer.finish()?)
    }
}

fn keep_earlier(path: &Path) -> io::Result<()> {
    if !fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(());
    }
    let extension = path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    let mut names = (1..).map(|number: u64| path.with_extension(format!("{number}{extension}")));
    names.find(|name| !name.exists()).map_or(Ok(()), |name| fs::rename(path, name))
}
