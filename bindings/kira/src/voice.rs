//! One voice: a sound on a track of its own, which has its filters and what distance does to it.

use std::time::Duration;

use cuecast::Pose;
use cuecast::command::{Parameter, Start};
use kira::effect::filter::{FilterBuilder, FilterHandle, FilterMode};
use kira::sound::PlaybackState;
use kira::track::{TrackBuilder, TrackHandle};
use kira::{Easing, Mix, StartTime, Tween};

use crate::sound::{Clips, Sound, either};
use crate::space::{Heard, OPEN_HZ, Space};
use crate::{decibels, tween};

/// A move is spread over about a frame.
const GLIDE_S: f32 = 0.02;
/// kira's resonance for a filter that is flat up to its cutoff.
const FLAT: f64 = 0.308;
const LOWEST_HZ: f32 = 10.0;

pub struct Voice {
    pub space: Space,
    sound: Sound,
    track: TrackHandle,
    lowpass: FilterHandle,
    highpass: FilterHandle,
    own_lowpass_hz: f32,
    told: Heard,
    at_s: f64,
    /// A fade that kira has yet to be told of: when it begins, and for how long.
    stop: Option<(f64, f32)>,
    silent_at_s: f64,
}

/// A filter that is not wanted is mixed out, so that it leaves the sound exactly as it is.
fn wetness(cutoff_hz: f32) -> Mix {
    if LOWEST_HZ < cutoff_hz && cutoff_hz < OPEN_HZ { Mix::WET } else { Mix::DRY }
}

fn tune(filter: &mut FilterHandle, cutoff_hz: f32, over_s: f32) {
    filter.set_cutoff(f64::from(cutoff_hz.clamp(LOWEST_HZ, OPEN_HZ)), tween(over_s));
    filter.set_mix(wetness(cutoff_hz), tween(over_s));
}

impl Voice {
    pub fn start(
        start: Start,
        bus: &mut TrackHandle,
        clips: &mut Clips,
        listener: Option<Pose>,
        now_s: f64,
    ) -> Option<Self> {
        let space = Space {
            placement: start.placement.clone(),
            path: start.path,
            spread_m: start.spread_m,
        };
        let (told, own_lowpass_hz) = (space.heard(listener), start.lowpass_hz.unwrap_or(OPEN_HZ));
        let mut builder =
            TrackBuilder::new().volume(decibels(told.gain)).sound_capacity(1).sub_track_capacity(1);
        let cutoffs = [
            (FilterMode::LowPass, own_lowpass_hz.min(told.lowpass_hz)),
            (FilterMode::HighPass, start.highpass_hz.unwrap_or(LOWEST_HZ)),
        ];
        let [lowpass, highpass] = cutoffs.map(|(mode, hz)| {
            builder.add_effect(
                FilterBuilder::new()
                    .mode(mode)
                    .cutoff(f64::from(hz))
                    .resonance(FLAT)
                    .mix(wetness(hz)),
            )
        });
        let mut track = bus.add_sub_track(builder).ok()?;
        let sound = Sound::play(&start, told.pan.unwrap_or(start.pan), &mut track, clips, now_s)?;
        let (at_s, silent_at_s) = (start.at_s, f64::INFINITY);
        Some(Self {
            space,
            sound,
            track,
            lowpass,
            highpass,
            own_lowpass_hz,
            told,
            at_s,
            stop: None,
            silent_at_s,
        })
    }

    pub fn ramp(&mut self, parameter: Parameter, to: f32, over_s: f32) {
        let over = tween(over_s);
        match parameter {
            Parameter::Gain => either!(&mut self.sound, |it| it.set_volume(decibels(to), over)),
            Parameter::Pitch => {
                either!(&mut self.sound, |it| it.set_playback_rate(f64::from(to), over))
            }
            Parameter::Pan if self.told.pan.is_none() => {
                either!(&mut self.sound, |it| it.set_panning(to, over))
            }
            Parameter::HighpassHz => tune(&mut self.highpass, to, over_s),
            Parameter::LowpassHz => {
                self.own_lowpass_hz = to;
                tune(&mut self.lowpass, to.min(self.told.lowpass_hz), over_s);
            }
            _ => {}
        }
    }

    /// Of two stops, the one that brings silence sooner wins. One that has not begun never sounds.
    pub fn stop(&mut self, at_s: f64, fade_s: f32) {
        let silent_at_s = if at_s <= self.at_s { f64::MIN } else { at_s + f64::from(fade_s) };
        if silent_at_s < self.silent_at_s {
            (self.stop, self.silent_at_s) = (Some((at_s, fade_s)), silent_at_s);
        }
    }

    /// Follows its place and the listener. False once it is over.
    pub fn tend(&mut self, listener: Option<Pose>, now_s: f64) -> bool {
        if let Some((at_s, fade_s)) = self.stop.take() {
            let start_time = StartTime::Delayed(Duration::from_secs_f64((at_s - now_s).max(0.0)));
            either!(&mut self.sound, |it| it.stop(Tween {
                start_time,
                easing: Easing::InPowi(4),
                ..tween(fade_s)
            }));
        }
        let heard = self.space.heard(listener);
        if std::mem::replace(&mut self.told, heard) != heard {
            self.track.set_volume(decibels(heard.gain), tween(GLIDE_S));
            either!(&mut self.sound, |it| it.set_panning(heard.pan.unwrap_or(0.0), tween(GLIDE_S)));
            tune(&mut self.lowpass, self.own_lowpass_hz.min(heard.lowpass_hz), GLIDE_S);
        }
        self.silent_at_s > f64::MIN
            && either!(&self.sound, |it| it.state()) != PlaybackState::Stopped
    }
}
