//! A source, in the form that a voice reads.

use std::f64::consts::TAU;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::LazyLock;

use cuecast_shared::Clip;
use cuecast_shared::playhead::LASTING_S;

use crate::feed::FeedReader;
use crate::speakers::roles;

/// One cycle. At this length, cubic interpolation is exact to better than -100 dB.
static SINE: LazyLock<Clip> = LazyLock::new(|| {
    let cycle: Vec<f32> = (0..256).map(|at| (TAU * f64::from(at) / 256.0).sin() as f32).collect();
    Clip::new(48_000.0, 1, &cycle).expect("a cycle of a sine is a valid clip")
});

enum Samples {
    Clip(Clip),
    Feed(FeedReader),
}

/// Frames at some rate. A feed's frames count from the first that it still holds.
pub(crate) struct Input {
    samples: Samples,
    pub rate_hz: f64,
    /// How many frames there were at the last [`Input::refresh`].
    pub frames: usize,
    /// Where the samples of a mono clip are, for prefetching.
    pub mono_address: Option<NonZeroUsize>,
    pub looped: bool,
    /// Whether more frames may yet arrive.
    pub open: bool,
    /// Whether it is a feed whose frames each have their time, so that late ones are skipped.
    pub keeps_time: bool,
    /// The frame that a loop goes back to.
    pub loop_start: u32,
}

/// One of the signals that a voice makes of its source.
#[derive(Clone, Copy)]
pub(super) enum Row {
    /// The mean of all channels.
    Mono,
    /// A channel of 7.1.
    Role(usize),
}

impl Input {
    pub fn clip(clip: Clip, looped: bool) -> Self {
        let (rate_hz, loop_start) = (clip.rate_hz(), clip.repeats().start as u32);
        let frames = if looped { clip.repeats().end } else { clip.frames() };
        let mono_address =
            NonZeroUsize::new(clip.channel(0).as_ptr().addr()).filter(|_| clip.channels() == 1);
        Self {
            samples: Samples::Clip(clip),
            rate_hz,
            frames,
            mono_address,
            looped,
            open: false,
            keeps_time: false,
            loop_start,
        }
    }

    pub fn sine(hz: f32) -> Self {
        Self { rate_hz: f64::from(hz) * SINE.frames() as f64, ..Self::clip(SINE.clone(), true) }
    }

    pub fn feed(feed: FeedReader) -> Self {
        let rate_hz = f64::from(feed.rate_hz);
        Self {
            samples: Samples::Feed(feed),
            rate_hz,
            frames: 0,
            mono_address: None,
            looped: false,
            open: true,
            keeps_time: false,
            loop_start: 0,
        }
    }

    pub fn stream(feed: FeedReader) -> Self {
        Self { keeps_time: true, ..Self::feed(feed) }
    }

    pub fn into_feed(self) -> Option<FeedReader> {
        match self.samples {
            Samples::Clip(_) => None,
            Samples::Feed(feed) => Some(feed),
        }
    }

    pub fn is_feed(&self) -> bool {
        matches!(self.samples, Samples::Feed(_))
    }

    /// Whether it goes on for long enough to be worth keeping in time, and coming back to.
    pub fn lasts(&self) -> bool {
        self.looped || self.is_feed() || self.frames as f64 > LASTING_S * self.rate_hz
    }

    /// How many rows it needs to keep its channels.
    pub(super) fn width(&self) -> usize {
        roles(self.channels()).last().map_or(1, |role| role + 1)
    }

    /// Catches up with what has arrived.
    pub(super) fn refresh(&mut self) {
        if let Samples::Feed(feed) = &self.samples {
            self.open = !feed.is_closed();
            self.frames = feed.frames();
        }
    }

    /// Lets a feed reuse the room of its first frames.
    pub(super) fn discard(&mut self, frames: usize) {
        if let Samples::Feed(feed) = &mut self.samples {
            feed.discard(frames);
            self.frames -= frames;
        }
    }

    pub(super) fn as_clip(&self) -> Option<&Clip> {
        match &self.samples {
            Samples::Clip(clip) => Some(clip),
            Samples::Feed(_) => None,
        }
    }

    /// The samples of a mono clip.
    #[inline]
    pub(super) fn as_mono(&self) -> Option<&[f32]> {
        match &self.samples {
            Samples::Clip(clip) if self.mono_address.is_some() => Some(clip.channel(0)),
            _ => None,
        }
    }

    /// A row's samples up to the end of any loop, if they lie in memory as they are.
    pub(super) fn as_slice(&self, row: Row) -> Option<&[f32]> {
        let channels = self.channels_of(row);
        match &self.samples {
            Samples::Clip(clip) if channels.len() == 1 => {
                clip.channel(channels.start).get(..self.frames)
            }
            _ => None,
        }
    }

    /// Copies as much of a row from frame `first` as there is and as fits, and returns how much.
    pub(super) fn copy(&mut self, row: Row, first: usize, out: &mut [f32]) -> usize {
        let count = self.frames.saturating_sub(first).min(out.len());
        let out = &mut out[..count];
        if count == 0 {
            return 0;
        }
        if let Some(samples) = self.as_slice(row) {
            out.copy_from_slice(&samples[first..][..count]);
            return count;
        }
        let channels = self.channels_of(row);
        let share = 1.0 / channels.len().max(1) as f32;
        out.fill(0.0);
        match &mut self.samples {
            Samples::Feed(feed) => feed.add_to(channels, first, out),
            Samples::Clip(clip) => channels.for_each(|channel| {
                let samples = &clip.channel(channel)[first..];
                out.iter_mut().zip(samples).for_each(|(sum, sample)| *sum += sample);
            }),
        }
        out.iter_mut().for_each(|sum| *sum *= share);
        count
    }

    fn channels(&self) -> usize {
        match &self.samples {
            Samples::Clip(clip) => clip.channels(),
            Samples::Feed(feed) => feed.channels,
        }
    }

    /// The channels whose mean makes a row. A mono source is both left and right.
    fn channels_of(&self, row: Row) -> Range<usize> {
        match (row, self.channels()) {
            (Row::Mono, channels) | (Row::Role(0 | 1), channels @ 1) => 0..channels,
            (Row::Role(role), channels) => {
                let channel = roles(channels).iter().position(|&other| other == role);
                channel.map_or(0..0, |channel| channel..channel + 1)
            }
        }
    }
}
