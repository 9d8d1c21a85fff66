//! One voice, which keeps its place whether or not it has a track.

use cuecast::Pose;
use cuecast::command::{BusId, Parameter, Path, Placement, Source, Start};
use glam::DVec3;
use kira::track::TrackHandle;

use crate::clips::Clips;
use crate::clock::{Clock, STALE_S};
use crate::fader::Level;
use crate::space::Heard;
use crate::track::{Fault, Track};

/// A move is spread over about a frame.
const GLIDE_S: f32 = 0.02;
/// A listener who moves further than this at once has jumped.
const JUMP_M: f64 = 10.0;
/// A loop that is later than this skips ahead.
const SKIP_S: f64 = 0.02;
/// A voice that has a track counts for this much more, so that two do not trade it to and fro.
const TENURE: f32 = 1.5;

pub struct Voice {
    /// How it would start on a track now: commands and time rewrite it. Its time is the output's.
    start: Start,
    /// When it was due, on the game's clock.
    due_s: f64,
    /// In the source's own seconds. A loop's is infinite.
    length_s: f64,
    level: Level,
    listener: Option<Pose>,
    /// These wait until a frame's ramps have begun, so that they do not take a ramp's pace.
    next_position: Option<[f64; 3]>,
    next_path: Option<Path>,
    track: Option<Track>,
    has_begun: bool,
    has_jumped: bool,
    is_called_off: bool,
    is_unreadable: bool,
}

impl Voice {
    /// `None` if it is stale, or of a kind that is left out.
    pub fn new(mut start: Start, clock: &Clock) -> Option<Self> {
        let (length_s, looped) = match &start.source {
            Source::Clip { clip, looped } => (clip.duration_s(), *looped),
            Source::Stream { stream, looped } => {
                (stream.frames as f64 / f64::from(stream.rate_hz), *looped)
            }
            _ => return None,
        };
        let (due_s, at_s) = (start.at_s, clock.to_output_s(start.at_s));
        start.at_s = match clock.now_s - at_s {
            late_s if looped && late_s > SKIP_S => at_s,
            late_s if late_s > STALE_S => return None,
            _ => at_s.max(clock.now_s),
        };
        let mut level = Level::default();
        level.set(start.gain);
        if start.fade_in_s > 0.0 {
            level.rise(start.at_s, start.fade_in_s);
        }
        Some(Self {
            next_position: None,
            next_path: start.path,
            start,
            due_s,
            length_s: if looped { f64::INFINITY } else { length_s },
            level,
            listener: None,
            track: None,
            has_begun: false,
            has_jumped: false,
            is_called_off: false,
            is_unreadable: false,
        })
    }

    pub fn ramp(&mut self, parameter: Parameter, to: f32, over_s: f32, clock: &Clock) {
        let is_flat = matches!(self.start.placement, Placement::Flat);
        match parameter {
            Parameter::Gain => self.fade(|level| level.ramp(to, clock.now_s, over_s)),
            Parameter::Pitch => self.start.pitch = to,
            Parameter::Pan if is_flat => self.start.pan = to,
            Parameter::LowpassHz => self.start.lowpass_hz = Some(to),
            Parameter::HighpassHz => self.start.highpass_hz = Some(to),
            _ => {}
        }
        if let Some(track) = &mut self.track {
            track.tune(Heard::new(&self.start, self.listener), over_s);
        }
    }

    pub fn place(&mut self, to: [f64; 3], is_jump: bool) {
        self.next_position = Some(to);
        self.has_jumped |= is_jump;
    }

    pub fn set_path(&mut self, path: Option<Path>) {
        self.next_path = path;
    }

    /// One that has not begun by then never sounds. One that is merely late is heard as it fades.
    pub fn stop(&mut self, at_s: f64, fade_s: f32, clock: &Clock) {
        let is_waiting = !self.has_begun && self.start.at_s >= clock.now_s;
        let silent_at_s = clock.to_output_s(at_s) + f64::from(fade_s);
        self.is_called_off |= is_waiting && (at_s <= self.due_s || silent_at_s <= clock.now_s);
        self.fade(|level| level.fall(clock.to_output_s(at_s), clock.now_s, fade_s));
    }

    /// Follows time, its place and the listener.
    pub fn follow(&mut self, listener: Option<Pose>, clock: &Clock) {
        if clock.now_s > self.start.at_s {
            self.start.offset_s += (clock.now_s - self.start.at_s) * f64::from(self.start.pitch);
            (self.start.at_s, self.has_begun) = (clock.now_s, true);
        }
        if let Placement::Placed { position, .. } = &mut self.start.placement {
            *position = self.next_position.unwrap_or(*position);
            self.start.path = self.next_path;
        }
        let step = std::mem::replace(&mut self.listener, listener).zip(listener);
        let step_m =
            step.map(|(from, to)| DVec3::from(from.position()).distance(to.position().into()));
        let has_jumped = std::mem::take(&mut self.has_jumped) || step_m > Some(JUMP_M);
        if let Some(track) = &mut self.track {
            track.tune(Heard::new(&self.start, listener), if has_jumped { 0.0 } else { GLIDE_S });
        }
    }

    /// Whether it has to be given up before its time.
    pub fn is_lost(&mut self, clock: &Clock) -> bool {
        let is_stale = clock.is_stalled && !self.has_begun && self.length_s.is_finite();
        is_stale || self.is_unreadable || self.track.as_mut().is_some_and(Track::has_failed)
    }

    pub fn is_over(&self, clock: &Clock) -> bool {
        let has_run_out = self.start.offset_s >= self.length_s;
        self.is_called_off
            || self.level.has_fallen(clock.now_s)
            || self.track.as_ref().map_or(has_run_out, Track::has_ended)
    }

    pub fn bus(&self) -> BusId {
        self.start.bus
    }

    /// Its claim to a track.
    pub fn weight(&self, clock: &Clock) -> f32 {
        let heard = Heard::new(&self.start, self.listener);
        let tenure = if self.has_track() { TENURE } else { 1.0 };
        self.level.peak(clock.now_s) * heard.loudness() * self.start.priority * tenure
    }

    pub fn has_track(&self) -> bool {
        self.track.is_some()
    }

    pub fn take_track(&mut self, bus: &mut TrackHandle, clips: &mut Clips, clock: &Clock) {
        let heard = Heard::new(&self.start, self.listener);
        let track = Track::new(
            &self.start,
            heard,
            self.level,
            self.has_begun,
            bus,
            clips,
            clock.rendered(),
        );
        self.is_unreadable = matches!(track, Err(Fault::Unreadable));
        self.track = track.ok();
    }

    pub fn release_track(&mut self) {
        self.track = None;
    }

    fn fade(&mut self, change: impl FnOnce(&mut Level)) {
        change(&mut self.level);
        if let Some(track) = &mut self.track {
            track.set_level(self.level);
        }
    }
}
