//! A clip or a stream, as one of kira's sounds.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use cuecast::command::{Clip, Source, Start};
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::sound::streaming::{StreamingSoundData, StreamingSoundHandle};
use kira::sound::{EndPosition, FromFileError, PlaybackPosition, Region};
use kira::track::TrackHandle;
use kira::{Easing, Frame, StartTime, Tween};

use crate::{decibels, tween};

/// With more clips than this, those that are not playing are let go.
const MAX_KEPT: usize = 4096;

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

/// Each clip as kira wants it, by the address of its samples, which holding the clip keeps its own.
#[derive(Default)]
pub struct Clips(HashMap<usize, (Clip, Arc<[Frame]>)>);

impl Clips {
    fn frames(&mut self, clip: &Clip) -> Arc<[Frame]> {
        let (_, frames) = self.0.entry(clip.channel(0).as_ptr().addr()).or_insert_with(|| {
            let [left, right] = [0, 1].map(|side| clip.channel(side.min(clip.channels() - 1)));
            (
                clip.clone(),
                left.iter().zip(right).map(|(&left, &right)| Frame::new(left, right)).collect(),
            )
        });
        Arc::clone(frames)
    }

    pub fn prune(&mut self) {
        if self.0.len() > MAX_KEPT {
            self.0.retain(|_, (_, frames)| Arc::strong_count(frames) > 1);
        }
    }
}

impl Sound {
    /// `None` if there is no room for it, or it is of a kind that is left out.
    pub fn play(
        start: &Start,
        pan: f32,
        track: &mut TrackHandle,
        clips: &mut Clips,
        now_s: f64,
    ) -> Option<Self> {
        let start_time = StartTime::Delayed(Duration::from_secs_f64((start.at_s - now_s).max(0.0)));
        // kira fades in decibels, and this curve brings that near to a straight line in amplitude.
        let fade_in = (start.fade_in_s > 0.0).then(|| Tween {
            start_time,
            easing: Easing::OutPowi(4),
            ..tween(start.fade_in_s)
        });
        macro_rules! play {
            ($data:expr, $rate_hz:expr, $repeats:expr) => {{
                let (position, region) = span((start.offset_s * $rate_hz) as usize, $repeats);
                let data =
                    $data.start_time(start_time).start_position(position).loop_region(region);
                let data = data.volume(decibels(start.gain)).playback_rate(f64::from(start.pitch));
                track.play(data.panning(pan).fade_in_tween(fade_in)).ok()
            }};
        }
        match &start.source {
            Source::Clip { clip, looped } => {
                let (sample_rate, frames) = (clip.rate_hz().round() as u32, clips.frames(clip));
                let data = StaticSoundData {
                    sample_rate,
                    frames,
                    settings: Default::default(),
                    slice: None,
                };
                play!(data, clip.rate_hz(), looped.then(|| clip.repeats())).map(Self::Clip)
            }
            Source::Stream { stream, looped } => {
                let data = StreamingSoundData::from_file(&stream.path).ok()?;
                play!(data, f64::from(stream.rate_hz), looped.then(|| stream.repeats.clone()))
                    .map(Self::Stream)
            }
            _ => None,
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
