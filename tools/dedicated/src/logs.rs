//! Logs that cannot flood a disk or stall a tick.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use cuecast_shared::Bucket;
use tracing::callsite::Identifier;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{fmt, registry};

use crate::{LogFormat, LogLevel, Settings};

/// The lines a second of each kind of message, so that a flood of one kind hides no other.
const LINE_RATE_HZ: f64 = 2.0;
/// Enough for a large match to join at once.
const LINE_BURST: f64 = 128.0;
/// The lines that may wait for whoever reads standard error. Further ones are dropped.
const MAX_WAITING_LINES: usize = 1024;
/// How long an exit waits for them.
const LAST_LINES_TIMEOUT: Duration = Duration::from_secs(2);

static DROPPED: AtomicU64 = AtomicU64::new(0);

/// How many lines have been left out.
pub(crate) fn dropped() -> u64 {
    DROPPED.load(Ordering::Relaxed)
}

/// The process's logger, which writes to standard error. Dropping it writes the last lines.
pub struct Logs {
    lines: Lines,
    done: Receiver<()>,
}

impl Logs {
    /// Starts it. A process can have only one.
    pub fn start(settings: &Settings) -> Self {
        let (lines, waiting) = mpsc::sync_channel::<Option<Vec<u8>>>(MAX_WAITING_LINES);
        let (finished, done) = mpsc::channel();
        thread::spawn(move || {
            waiting
                .iter()
                .map_while(|line| line)
                .for_each(|line| drop(io::stderr().write_all(&line)));
            drop(finished);
        });
        let (lines, writer) = (Lines(lines.clone()), Lines(lines));
        let text = fmt::layer().with_target(false).with_writer(move || writer.clone());
        let output = match settings.log_format {
            LogFormat::Text => text.boxed(),
            LogFormat::Json => text.json().flatten_event(true).boxed(),
        };
        let level = LevelFilter::from_level(match settings.log_level {
            LogLevel::Error => Level::ERROR,
            LogLevel::Warn => Level::WARN,
            LogLevel::Info => Level::INFO,
            LogLevel::Debug => Level::DEBUG,
        });
        let limit = RateLimit { clock: Instant::now(), kinds: Mutex::default() };
        registry().with(output).with(limit).with(level).init();
        Self { lines, done }
    }
}

impl Drop for Logs {
    fn drop(&mut self) {
        self.lines.0.try_send(None).ok();
        self.done.recv_timeout(LAST_LINES_TIMEOUT).ok();
    }
}

/// Hands each line, which comes in one write, to the thread that may block. `None` is the end.
#[derive(Clone)]
struct Lines(SyncSender<Option<Vec<u8>>>);

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        DROPPED.fetch_add(self.0.try_send(Some(line.to_vec())).is_err().into(), Ordering::Relaxed);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct RateLimit {
    clock: Instant,
    kinds: Mutex<HashMap<Identifier, Bucket>>,
}

impl<S: Subscriber> Layer<S> for RateLimit {
    fn event_enabled(&self, event: &Event<'_>, _: Context<'_, S>) -> bool {
        let Ok(mut kinds) = self.kinds.lock() else { return true };
        let bucket = kinds.entry(event.metadata().callsite()).or_default();
        let is_allowed = bucket.take(self.clock.elapsed().as_secs_f64(), LINE_RATE_HZ, LINE_BURST);
        DROPPED.fetch_add((!is_allowed).into(), Ordering::Relaxed);
        is_allowed
    }
}
