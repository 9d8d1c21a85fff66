//! A clip or a stream, as one of kira's sounds that begins on an exact frame.

use std::ops::Range;

use cuecast::command::{Placement, Source, Start};
use kira::info::Info;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::sound::streaming::{StreamingSoundData, StreamingSoundHandle};
use kira::sound::{EndPosition, FromFileError, PlaybackPosition, Region, SoundData};
use kira::track::TrackHandle;
use kira::{Frame, Tween};

use crate::clips::Clips;
use crate::clock::Rendered;

pub enum Sound {
    Clip(StaticSoundHandle),
    Stream(StreamingSoundHandle<FromFileError>),
}

/// kira's two handles have the same methods, and no trait for them.
macro_rules! either {
    ($sound:expr, |$handle:ident| $call:expr) => {
        match $sound {
            $crate::sound::Sound::Clip($handle) => $call,
            $crate::sound::Sound::Stream($handle) => $call,
        }
    };
}
pub(crate) use either;

impl Sound {
    /// `None` if it cannot be read.
    pub fn play(
        start: &Start,
        fade_in: Option<Tween>,
        track: &mut TrackHandle,
        clips: &mut Clips,
        rendered: &Rendered,
    ) -> Option<Self> {
        let is_mono = matches!(start.placement, Placement::Placed { .. });
        macro_rules! play {
            ($data:expr, $rate_hz:expr, $repeats:expr) => {{
                let (position, region) =
                    span((start.offset_s * $rate_hz).round() as usize, $repeats);
                let data = $data.start_position(position).loop_region(region);
                let inner = data.playback_rate(f64::from(start.pitch)).fade_in_tween(fade_in);
                let (at_s, rendered) = (start.at_s, rendered.clone());
                track.play(Timed { inner, at_s, is_mono, rendered }).ok()
            }};
        }
        match &start.source {
            Source::Clip { clip, looped } => {
                let data = StaticSoundData {
                    sample_rate: clip.rate_hz().round() as u32,
                    frames: clips.frames(clip, is_mono),
                    settings: Default::default(),
                    slice: None,
                };
                play!(data, clip.rate_hz(), looped.then(|| clip.repeats())).map(Self::Clip)
            }
            Source::Stream { stream, looped } if stream.channels <= 2 => {
                let data = StreamingSoundData::from_file(&stream.path).ok()?;
                play!(data, f64::from(stream.rate_hz), looped.then(|| stream.repeats.clone()))
                    .map(Self::Stream)
            }
            _ => None,
        }
    }

    /// Whether a stream has met a fault in its file.
    pub fn has_failed(&mut self) -> bool {
        match self {
            Self::Clip(_) => false,
            Self::Stream(stream) => stream.pop_error().is_some(),
        }
    }
}

/// Where to begin, which in a loop may be many times round, and what repeats.
fn span(frame: usize, repeats: Option<Range<usize>>) -> (PlaybackPosition, Option<Region>) {
    let Some(Range { start, end }) = repeats else {
        return (PlaybackPosition::Samples(frame), None);
    };
    let frame = if frame < end { frame } else { start + (frame - start) % (end - start) };
    let [frame, start, end] = [frame, start, end].map(PlaybackPosition::Samples);
    (frame, Some(Region { start, end: EndPosition::Custom(end) }))
}

/// One of kira's sounds or its data, held back until a time, and perhaps mixed to mono.
struct Timed<T> {
    inner: T,
    at_s: f64,
    is_mono: bool,
    rendered: Rendered,
}

impl<T: SoundData> SoundData for Timed<T> {
    type Error = T::Error;
    type Handle = T::Handle;

    fn into_sound(self) -> Result<(Box<dyn kira::sound::Sound>, T::Handle), T::Error> {
        let Self { inner, at_s, is_mono, rendered } = self;
        let (inner, handle) = inner.into_sound()?;
        Ok((Box::new(Timed { inner, at_s, is_mono, rendered }), handle))
    }
}

impl kira::sound::Sound for Timed<Box<dyn kira::sound::Sound>> {
    fn on_start_processing(&mut self) {
        self.inner.on_start_processing();
    }

    fn process(&mut self, out: &mut [Frame], dt: f64, info: &Info) {
        let early = ((self.at_s - self.rendered.seconds()) / dt).round() as usize;
        let (before, after) = out.split_at_mut(early.min(out.len()));
        before.fill(Frame::ZERO);
        self.inner.process(after, dt, info);
        if self.is_mono {
            after.iter_mut().for_each(|frame| *frame = frame.as_mono());
        }
    }

    fn finished(&self) -> bool {
        self.inner.finished()
    }
}
