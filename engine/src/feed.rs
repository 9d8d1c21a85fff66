//! Samples that arrive from another thread while they play.

use std::fmt;
use std::ops::Range;

use cuecast_shared::Clip;
use cuecast_shared::command::FeedId;
use rtrb::{Consumer, Producer, RingBuffer};

/// Takes samples that are made while they play, such as voice chat, from any thread.
///
/// When it runs dry its voice dies away over 5 ms, waits, and fades in as fast with the next
/// samples. Dropping it ends the voice, once what was pushed has played.
pub struct Feed {
    id: FeedId,
    channels: usize,
    samples: Producer<f32>,
}

impl fmt::Debug for Feed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Feed({} channels)", self.channels)
    }
}

impl Feed {
    pub(crate) fn new(
        id: FeedId,
        rate_hz: u32,
        channels: usize,
        capacity_frames: usize,
    ) -> Option<(Self, FeedReader)> {
        if !(1..=Clip::MAX_CHANNELS).contains(&channels)
            || !(1000..=768_000).contains(&rate_hz)
            || !(4..=1 << 24).contains(&capacity_frames)
        {
            return None;
        }
        let (writer, reader) = RingBuffer::new(capacity_frames * channels);
        let reader = FeedReader { id, rate_hz, channels, samples: reader };
        Some((Self { id, channels, samples: writer }, reader))
    }

    /// The name by which commands play it. One voice at a time can.
    #[doc(hidden)]
    pub fn id(&self) -> FeedId {
        self.id
    }

    /// Whether nothing can read it any more.
    pub(crate) fn is_abandoned(&self) -> bool {
        self.samples.is_abandoned()
    }

    /// How many frames would fit now.
    pub fn free_frames(&self) -> usize {
        self.samples.slots() / self.channels
    }

    /// Appends as many whole interleaved frames as fit, and returns how many. It never blocks. A
    /// sample that is not a number becomes silence.
    pub fn push(&mut self, interleaved: &[f32]) -> usize {
        let frames = self.free_frames().min(interleaved.len() / self.channels);
        let Ok(room) = self.samples.write_chunk_uninit(frames * self.channels) else { return 0 };
        room.fill_from_iter(interleaved.iter().copied().map(Clip::clean)) / self.channels
    }
}

/// The reading end.
pub(crate) struct FeedReader {
    pub id: FeedId,
    pub rate_hz: u32,
    pub channels: usize,
    samples: Consumer<f32>,
}

impl FeedReader {
    /// Whether no more frames will come. Ask before [`FeedReader::frames`], or miss the last ones.
    pub fn is_closed(&self) -> bool {
        let closed = self.samples.is_abandoned();
        std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        closed
    }

    pub fn frames(&self) -> usize {
        self.samples.slots() / self.channels
    }

    /// Adds some channels of the frames from `first` to `out`, and leaves them in the feed.
    pub fn add_to(&mut self, channels: Range<usize>, first: usize, out: &mut [f32]) {
        let Ok(held) = self.samples.read_chunk((first + out.len()) * self.channels) else { return };
        let (older, newer) = held.as_slices();
        for channel in channels {
            let samples = older.iter().chain(newer).skip(first * self.channels + channel);
            for (sum, sample) in out.iter_mut().zip(samples.step_by(self.channels)) {
                *sum += sample;
            }
        }
    }

    pub fn discard(&mut self, frames: usize) {
        if let Ok(read) = self.samples.read_chunk(frames * self.channels) {
            read.commit_all();
        }
    }
}
