//! Keeps a feed full for each file that is being streamed.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use cuecast_assets::StreamReader;
use cuecast_shared::Stream;
use cuecast_shared::command::FeedId;

use crate::Feed;
use crate::feed::FeedReader;

/// How many files can stream at once. One more is refused.
const MAX_STREAMS: usize = 64;
/// How much is decoded ahead, which is how long a disk can stall before it is heard.
const AHEAD_S: usize = 2;
/// How long a worker rests once its feed is full.
const REST: Duration = Duration::from_millis(50);
/// No registered feed has this id, so a stream's is dropped with its voice.
const UNREGISTERED: FeedId = FeedId(u32::MAX);

struct Pump {
    reader: StreamReader,
    feed: Feed,
    channels: usize,
    /// Decoded frames that the feed had no room for.
    waiting: Vec<f32>,
    _permit: Arc<()>,
}

pub(super) struct Streams {
    /// Each pump holds a clone.
    permits: Arc<()>,
    /// An offline engine pumps for itself, so that its output does not depend on a thread's luck.
    own: Option<Vec<Pump>>,
}

impl Streams {
    pub fn new(is_offline: bool) -> Self {
        Self { permits: Arc::new(()), own: is_offline.then(Vec::new) }
    }

    pub fn open(&mut self, stream: Arc<Stream>, looped: bool, offset_s: f64) -> Option<FeedReader> {
        if Arc::strong_count(&self.permits) > MAX_STREAMS {
            return None;
        }
        let Stream { rate_hz, channels, .. } = *stream;
        let (feed, output) =
            Feed::new(UNREGISTERED, rate_hz, channels, AHEAD_S * rate_hz as usize)?;
        let reader = StreamReader::new(stream, looped, offset_s);
        let _permit = Arc::clone(&self.permits);
        let mut pump = Pump { reader, feed, channels, waiting: Vec::new(), _permit };
        match &mut self.own {
            Some(pumps) => pumps.extend(pump.fill().then_some(pump)),
            None => {
                let work = move || {
                    while pump.fill() {
                        thread::sleep(REST);
                    }
                };
                thread::Builder::new().name("cuecast-stream".into()).spawn(work).ok()?;
            }
        }
        Some(output)
    }

    pub fn update(&mut self) {
        self.own.iter_mut().for_each(|pumps| pumps.retain_mut(Pump::fill));
    }
}

impl Pump {
    /// Fills the feed, and returns whether there will be more to do.
    fn fill(&mut self) -> bool {
        while !self.feed.is_abandoned() {
            let pushed = self.feed.push(&self.waiting);
            self.waiting.drain(..pushed * self.channels);
            if !self.waiting.is_empty() {
                return true;
            }
            match self.reader.next_frames() {
                Ok(Some(frames)) => self.waiting.extend(frames),
                Ok(None) => break,
                Err(error) => {
                    tracing::warn!("a sound ends early: {error}");
                    break;
                }
            }
        }
        false
    }
}
