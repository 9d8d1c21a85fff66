//! How far a sound has got, as a function of time. Joining late, walking into range, pausing and
//! slow motion all come down to reading or re-anchoring a playhead.

use serde::{Deserialize, Serialize};

use crate::Decibels;
use crate::bank::Cue;
use crate::fade::{Course, Fade};
use crate::signal::{Signal, SignalValue};

/// A sound that lasts longer than this is state, which a listener can join part-way. A shorter
/// one is an event, heard only by those who were in range when it happened.
pub const LASTING_S: f64 = 2.0;

/// Something to do to a sound that is already playing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// Holds it where it is.
    Pause,
    /// Lets a paused sound go on.
    Resume,
    /// Jumps to this many seconds from its start.
    Seek(f64),
    /// Sets its volume in decibels, on top of the cue's own: -120 to 40.
    VolumeDb(f32),
    /// Sets its speed, on top of the cue's own: 0.0625 to 16.
    Pitch(f32),
    /// Sets a low-pass filter's cutoff, from 10 to 96,000 Hz, or with `None` removes it. Of this
    /// and the cue's own, the lower applies.
    LowpassHz(Option<f32>),
    /// Sets a signal for this play alone, in place of its emitter's or the world's.
    Signal(Signal, SignalValue),
}

impl Change {
    pub(crate) fn is_valid(self) -> bool {
        let mut controls = Controls::default();
        controls.apply(self);
        controls.is_valid() && !matches!(self, Self::Seek(to_s) if !(0.0..=1e7).contains(&to_s))
    }
}

/// What the game has set on one play.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// Its volume, on top of the cue's.
    pub volume: Decibels,
    /// Its speed, on top of the cue's.
    pub pitch: f32,
    /// The game's rating of how much it matters to those who hear it.
    pub threat: f32,
    /// The cutoff of a low-pass filter, beside the cue's.
    pub lowpass_hz: Option<f32>,
    /// Whether it is held.
    pub paused: bool,
}

impl Default for Controls {
    fn default() -> Self {
        Self { volume: Decibels(0.0), pitch: 1.0, threat: 1.0, lowpass_hz: None, paused: false }
    }
}

impl Controls {
    pub(crate) fn is_valid(&self) -> bool {
        (-120.0..=40.0).contains(&self.volume.0)
            && (0.0625..=16.0).contains(&self.pitch)
            && (0.001..=1000.0).contains(&self.threat)
            && self.lowpass_hz.is_none_or(|hz| (10.0..=96_000.0).contains(&hz))
    }

    fn speed(&self, pace: f32) -> f32 {
        if self.paused { 0.0 } else { self.pitch * pace }
    }

    fn apply(&mut self, change: Change) {
        match change {
            Change::Pause => self.paused = true,
            Change::Resume => self.paused = false,
            Change::VolumeDb(db) => self.volume = Decibels(db),
            Change::Pitch(pitch) => self.pitch = pitch,
            Change::LowpassHz(hz) => self.lowpass_hz = hz,
            Change::Seek(_) | Change::Signal(..) => {}
        }
    }
}

/// A position in a sound that advances steadily from an anchor. Positions are in seconds at the
/// pitch that the cue picked for this play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playhead {
    /// The time of the anchor.
    pub at_s: f64,
    /// The position at that time.
    pub offset_s: f64,
    /// Seconds of sound for each second of time: 0 while paused.
    pub speed: f32,
    /// Rises with each seek, pause and resume, which tells a jump from an error that should be eased away.
    pub seeks: u8,
}

impl Playhead {
    /// The position at a time. It is negative before the sound starts.
    pub fn position_s(&self, time_s: f64) -> f64 {
        self.offset_s + (time_s - self.at_s) * f64::from(self.speed)
    }

    /// When it was at the start, had it always moved as it does now.
    pub fn start_s(&self) -> f64 {
        self.at_s - self.offset_s / if self.speed > 0.0 { f64::from(self.speed) } else { 1.0 }
    }

    /// Goes on from where it is at another speed.
    pub fn set_speed(&mut self, now_s: f64, speed: f32) {
        if speed != self.speed {
            let at_s = now_s.max(self.at_s);
            let seeks = self.seeks.wrapping_add(u8::from(speed == 0.0 || self.speed == 0.0));
            *self = Self { at_s, offset_s: self.position_s(at_s), speed, seeks };
        }
    }
}

/// A play's controls, and the playhead that follows from them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// What the game has set.
    pub controls: Controls,
    /// Where that has got it.
    pub playhead: Playhead,
    /// The latest fade, on the playhead's clock.
    pub fade: Option<Fade>,
}

impl Progress {
    /// A play that starts at `at_s`. `pace` is the game's time scale as it applies to the cue.
    pub fn new(controls: Controls, at_s: f64, fade_s: f32, pace: f32) -> Self {
        Self {
            controls,
            playhead: Playhead { at_s, offset_s: 0.0, speed: controls.speed(pace), seeks: 0 },
            fade: Fade::new(at_s, fade_s, Course::In),
        }
    }

    /// Its gain at a time.
    pub fn gain(&self, time_s: f64) -> f32 {
        let volume = self.controls.volume.gain();
        self.fade.map_or(volume, |fade| fade.gain(volume, time_s))
    }

    /// When it is gone, if it has been stopped with a fade.
    pub fn gone_at_s(&self) -> Option<f64> {
        self.fade.filter(|fade| fade.is_out()).map(Fade::end_s)
    }

    /// Fades it out for good, unless it will be gone sooner anyway.
    pub fn fade_out(&mut self, now_s: f64, over_s: f32) {
        if self.gone_at_s().is_none_or(|at_s| now_s + f64::from(over_s) < at_s) {
            self.fade = Fade::new(now_s, over_s, Course::Out(self.gain(now_s)));
        }
    }

    /// Applies a change from now on. A new volume takes `fade_s` to reach.
    pub fn change(&mut self, now_s: f64, change: Change, fade_s: f32, pace: f32) {
        if let Change::VolumeDb(db) = change {
            // A game may ask for the same fade at every frame, and it must still arrive.
            if self.gone_at_s().is_some() || fade_s > 0.0 && db == self.controls.volume.0 {
                return;
            }
            let rise = self.fade.filter(|fade| fade.course == Course::In && now_s < fade.end_s());
            self.fade = Fade::new(now_s, fade_s, Course::From(self.gain(now_s))).or(rise);
        }
        self.controls.apply(change);
        if let Change::Seek(offset_s) = change {
            let seeks = self.playhead.seeks.wrapping_add(1);
            self.playhead = Playhead { at_s: now_s, offset_s, seeks, ..self.playhead };
        }
        self.set_pace(now_s, pace);
    }

    /// Follows a new time scale from now on.
    pub fn set_pace(&mut self, now_s: f64, pace: f32) {
        self.playhead.set_speed(now_s, self.controls.speed(pace));
    }

    /// Whether a sound of this length, at this speed, is long enough to be state.
    pub fn is_lasting(&self, longest_s: f64) -> bool {
        longest_s > LASTING_S * f64::from(self.playhead.speed)
    }
}

/// How much a play matters to one listener: priority, threat and loudness, multiplied. It decides
/// what fits a client's byte budget, and which voices play.
pub fn importance(cue: &Cue, controls: &Controls, distance_m: Option<f32>) -> f32 {
    let falloff = distance_m.map_or(1.0, |distance_m| cue.attenuation.gain(distance_m));
    cue.priority * controls.threat * Decibels(cue.volume.0 + controls.volume.0).gain() * falloff
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pause_slow_motion_and_seek_keep_the_place() {
        let mut progress = Progress::new(Controls::default(), 10.0, 0.0, 1.0);
        progress.change(12.0, Change::Pause, 0.0, 1.0);
        assert_eq!(progress.playhead.position_s(19.0), 2.0);
        progress.change(20.0, Change::Resume, 0.0, 0.5);
        assert_eq!(progress.playhead.position_s(24.0), 4.0);
        progress.change(24.0, Change::Seek(1.0), 0.0, 0.5);
        assert_eq!(progress.playhead.position_s(26.0), 2.0);
    }

    #[test]
    fn a_volume_change_leaves_the_anchor_alone() {
        let mut progress = Progress::new(Controls::default(), 10.0, 0.0, 1.0);
        let before = progress.playhead;
        progress.change(11.0, Change::VolumeDb(-6.0), 0.0, 1.0);
        assert_eq!(progress.playhead, before);
    }
}
