//! One playing source, from the command that starts it to the end of its filters' tails.

mod envelope;
mod gap;
mod input;
mod reader;
mod tone;

use std::sync::Arc;

use arrayvec::ArrayVec;
use cuecast_shared::Falloff;
use cuecast_shared::command::{Parameter, Path, VoiceId};

use envelope::Envelope;
pub(crate) use envelope::Stop;
pub(crate) use input::Input;
use reader::Reader;
pub(crate) use reader::{Reading, Window};
use tone::{Bands, Highpass, Lowpass};

use crate::drift;
use crate::kernels::{Block, Glide, INAUDIBLE, ROLLOFFS, Strip, prefetch};
use crate::space::Space;
use crate::time::{DECLICK_S, Now, Ramp};

/// How many other buses a voice can feed. A send to one more is refused and counted.
const MAX_SENDS: usize = 8;
/// A one-shot this late no longer belongs to anything that the player can see.
const STALE_S: f64 = 0.5;
/// A loop this late skips ahead, to stay in step. One that is less late keeps its attack.
const CATCH_UP_S: f64 = 0.02;
/// The share of its level that a voice loses in each chunk as it goes virtual, or regains.
const PRESENCE_STEP: f32 = 0.25;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// In its first chunk, with no earlier gains to glide from.
    Beginning,
    Playing,
    Waiting,
    Ended,
}

/// What a voice needs only until it begins.
pub(crate) struct Entrance {
    pub at_s: f64,
    pub offset_s: f64,
    pub fade_in_s: f32,
    pub position: [f64; 3],
    pub spread_m: f32,
    pub path: Option<Path>,
    /// Whether it plays however late it is, because it is waiting for the device to open.
    pub patient: bool,
}

/// What should become of a waiting voice in this chunk.
pub(crate) enum Due {
    Later,
    Now,
    Cancelled,
    TooLate,
}

/// A further bus that a voice feeds.
pub(crate) struct Send {
    pub bus: usize,
    pub gain: Ramp,
}

/// All that is needed to go on playing a voice whose only change is its place.
pub(crate) struct Cruise {
    pub samples: Arc<[f32]>,
    pub phase: u64,
    pub step: u64,
    /// For how many chunks it stays clear of its clip's end: 1 or more.
    pub chunks: u32,
    pub strip: Option<Strip>,
    pub volume: f32,
    pub level: f32,
}

/// Where a voice's gain for distance comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Flat,
    Kernel,
    Curve,
}

/// The fields that every chunk needs come first, so that a calm voice touches little memory.
#[repr(C, align(64))]
pub(crate) struct Voice {
    pub stage: Stage,
    /// Whether all of its controls are at rest, so that they need no upkeep.
    calm: bool,
    /// Whether it is known to have no fade, high-pass, pan, band gains or send.
    pub plain: bool,
    is_filtered: bool,
    /// Whether it has made room for another, and so does not count as busy. A lasting voice goes
    /// virtual, and any other fades out for good.
    stolen: bool,
    /// For how many more chunks its ear filters hold sound.
    pub ear_tail: u8,
    /// Whether on headphones it should share the ambisonic bus.
    pub in_crowd: bool,
    reach_from: Reach,
    /// The frame of its first chunk on which it begins.
    pub first_frame: u16,
    pub bus: u16,
    pub slot: u32,
    /// Its gain for distance, its own gain and their product, at the end of the latest chunk.
    reach: f32,
    volume: f32,
    level: f32,
    /// Whether the mixer is playing it from a [`Cruise`]. If so its phase, reach, level and
    /// filter are stale.
    is_cruising: bool,
    pub reader: Reader,
    lowpass: Option<Lowpass>,
    /// 1, or 0 while it is virtual.
    presence: f32,
    /// The factor on its speed that keeps it in step with the caller's clock.
    trim: f32,
    gain: Ramp,
    pitch: Ramp,
    /// The drift that it has made up for, if it lasts.
    followed_frames: Option<i64>,
    envelope: Envelope,
    pub pan: Ramp,
    pub bands: Option<Bands>,
    pub highpass: Option<Highpass>,
    pub sends: ArrayVec<Send, MAX_SENDS>,
    /// It is placed if it has one.
    pub falloff: Option<Falloff>,
    pub id: VoiceId,
    priority: f32,
    pub entrance: Entrance,
}

/// The settings of a new voice, all of them checked.
pub(crate) struct Setup {
    pub input: Input,
    pub entrance: Entrance,
    pub gain: f32,
    pub pitch: f32,
    pub priority: f32,
    pub lowpass_hz: Option<f32>,
    pub highpass_hz: f32,
    pub pan: f32,
    pub falloff: Option<Falloff>,
    pub bus: u16,
}

impl Voice {
    pub fn new(id: VoiceId, setup: Setup) -> Self {
        Self {
            stage: Stage::Waiting,
            calm: false,
            plain: false,
            is_filtered: false,
            stolen: false,
            ear_tail: 0,
            in_crowd: false,
            reach_from: match &setup.falloff {
                None => Reach::Flat,
                Some(falloff) if ROLLOFFS.contains(&falloff.rolloff) => Reach::Kernel,
                Some(_) => Reach::Curve,
            },
            first_frame: 0,
            bus: setup.bus,
            slot: 0,
            reach: 1.0,
            volume: 0.0,
            level: 0.0,
            is_cruising: false,
            presence: 1.0,
            trim: 1.0,
            priority: setup.priority,
            followed_frames: setup.input.lasts().then_some(0),
            gain: Ramp::steady(setup.gain),
            pitch: Ramp::steady(setup.pitch),
            reader: Reader::new(setup.input, setup.falloff.is_some()),
            pan: Ramp::steady(if setup.falloff.is_some() { 0.0 } else { setup.pan }),
            highpass: Highpass::new(setup.highpass_hz),
            falloff: setup.falloff,
            envelope: Envelope::default(),
            lowpass: setup.lowpass_hz.map(Lowpass::new),
            bands: setup.entrance.path.map(|path| Bands::new(path.band_gains)),
            sends: ArrayVec::new(),
            id,
            entrance: setup.entrance,
        }
    }

    pub fn slot(&self) -> usize {
        self.slot as usize
    }

    pub fn has_begun(&self) -> bool {
        self.stage <= Stage::Playing
    }

    pub fn is_placed(&self) -> bool {
        self.reach_from != Reach::Flat
    }

    /// Whether it is sounding, and counts against the limit on voices.
    pub fn is_busy(&self) -> bool {
        self.has_begun() && !self.stolen
    }

    /// Asks for the fields that every chunk needs, without reading any.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(std::ptr::from_ref(self).addr(), 2);
    }

    /// Asks for every field that a voice which has begun can need.
    pub fn prefetch_all(&self) {
        prefetch(std::ptr::from_ref(self).addr(), std::mem::offset_of!(Self, id).div_ceil(64));
    }

    /// Asks for the samples that it is about to play and for its controls, unless it is silent.
    #[inline]
    pub fn prefetch_samples(&self) {
        if self.level != 0.0 {
            self.reader.prefetch();
            let lowpass = std::ptr::from_ref(&self.lowpass).addr();
            prefetch(lowpass, 1);
            if !(self.calm && self.plain) {
                prefetch(lowpass + 64, 6);
            }
        }
    }

    /// Makes it look at its controls again, after anything that could change them.
    pub fn stir(&mut self) {
        self.calm = false;
    }

    /// How loud it is at the listener, or is about to be, times its priority.
    pub fn importance(&self, space: &Space, now: &Now) -> f32 {
        let reach = if self.is_cruising { space.place(self.slot()).reach() } else { self.reach };
        let gain = self.gain.at(now.frame).abs().max(self.gain.target().abs());
        let bands = self.bands.as_ref().map_or(1.0, Bands::loudest);
        self.priority * gain * reach * bands * self.envelope.remaining(now.frame)
    }

    /// Sets its gain for a distance, or for there being no listener.
    pub fn estimate_reach(&mut self, distance_m: Option<f32>) {
        if let Some(falloff) = &self.falloff {
            self.reach = distance_m.map_or(0.0, |distance_m| falloff.gain(distance_m));
        }
    }

    /// Returns false if it has no room for another send.
    pub fn ramp(&mut self, parameter: Parameter, to: f32, over_s: f32, now: &Now) -> bool {
        // What has not begun cannot click, and should begin with the value asked for.
        let at_once = !self.has_begun() && over_s == 0.0;
        self.stir();
        let ramp = match parameter {
            Parameter::Gain => &mut self.gain,
            Parameter::Pitch => &mut self.pitch,
            Parameter::LowpassHz if at_once => {
                self.lowpass = Some(Lowpass::new(to));
                return true;
            }
            Parameter::LowpassHz => {
                self.lowpass.get_or_insert_with(|| Lowpass::open(now)).aim(to, over_s, now);
                return true;
            }
            Parameter::HighpassHz if at_once => {
                self.highpass = Highpass::new(to);
                return true;
            }
            Parameter::HighpassHz => {
                if self.highpass.is_some() || Highpass::new(to).is_some() {
                    self.highpass.get_or_insert_with(Highpass::open).aim(to, over_s, now);
                }
                return true;
            }
            Parameter::Pan if self.is_placed() => return true,
            Parameter::Pan => &mut self.pan,
            Parameter::Send(bus) => match self.send_to(usize::from(bus.0), now) {
                Some(send) => &mut send.gain,
                None => return false,
            },
            _ => return false,
        };
        if at_once {
            *ramp = Ramp::steady(to);
        } else {
            ramp.aim(to, over_s, now);
        }
        true
    }

    fn send_to(&mut self, bus: usize, now: &Now) -> Option<&mut Send> {
        self.sends.retain(|send| !send.gain.is_off(now));
        if !self.sends.iter().any(|send| send.bus == bus) {
            self.sends.try_push(Send { bus, gain: Ramp::steady(0.0) }).ok()?;
        }
        self.sends.iter_mut().find(|send| send.bus == bus)
    }

    pub fn set_bands(&mut self, gains: Option<[f32; 3]>) {
        let gains = gains.unwrap_or(Bands::FLAT);
        self.stir();
        if self.has_begun() {
            self.bands.get_or_insert_with(|| Bands::new(Bands::FLAT)).target = gains;
        } else {
            self.bands = Some(Bands::new(gains));
        }
    }

    pub fn stop(&mut self, stop: Stop) {
        self.stir();
        self.envelope.stop(stop);
    }

    pub fn lasts(&self) -> bool {
        self.followed_frames.is_some()
    }

    /// Whether it has made room for another, and keeps its place until there is room again.
    pub fn is_virtual(&self) -> bool {
        self.stolen && self.lasts() && self.has_begun()
    }

    /// Whether it could be dropped without a click.
    pub fn is_expendable(&self) -> bool {
        !self.has_begun() || self.presence == 0.0 && self.level == 0.0 && self.ear_tail == 0
    }

    /// Gets out of the way as fast as it can without a click.
    pub fn steal(&mut self, now: &Now) {
        self.stolen = true;
        self.stir();
        if self.lasts() {
            self.presence = if self.stage == Stage::Playing { self.presence } else { 0.0 };
        } else if self.stage == Stage::Playing {
            self.envelope.fade_out(now.frame, now.fade_frames(DECLICK_S), now);
        } else {
            self.stage = Stage::Ended;
        }
    }

    /// Comes back from being virtual.
    pub fn restore(&mut self) {
        self.stolen = false;
        self.stir();
    }

    pub fn due(&self, now: &Now) -> Due {
        let frame = now.frame_at(self.entrance.at_s);
        let input = self.reader.current();
        let can_be_stale = !(input.looped || input.is_feed() || self.entrance.patient);
        if self.envelope.forestalls(frame, now) {
            Due::Cancelled
        } else if frame >= now.end() {
            Due::Later
        } else if can_be_stale && now.frame - frame > now.frames(STALE_S) {
            Due::TooLate
        } else {
            Due::Now
        }
    }

    pub fn begin(&mut self, now: &Now) {
        let Entrance { at_s, mut offset_s, mut fade_in_s, .. } = self.entrance;
        let due = now.frame_at(at_s);
        let frame = due.max(now.frame);
        let late_s = (frame - due) as f64 / now.rate_hz;
        let input = self.reader.current();
        if (input.looped || input.keeps_time) && late_s > CATCH_UP_S {
            offset_s += late_s * f64::from(self.pitch.at(now.frame));
            fade_in_s = fade_in_s.max(DECLICK_S);
        }
        self.reader.seek(offset_s);
        self.followed_frames = self.followed_frames.map(|_| now.drift_frames);
        if fade_in_s > 0.0 {
            self.envelope.fade_in(frame, now.frames(f64::from(fade_in_s)).max(1));
        }
        self.first_frame = (frame - now.frame) as u16;
        self.stage = Stage::Beginning;
    }

    /// Moves on by a chunk, and returns its level.
    #[inline]
    pub fn advance(&mut self, space: &Space, now: &Now) -> Glide {
        let reach = match (self.reach_from, &self.falloff) {
            (Reach::Flat, _) => 1.0,
            _ if !space.has_listener() => 0.0,
            (Reach::Curve, Some(falloff)) => falloff.gain(space.place(self.slot()).distance_m()),
            _ => space.place(self.slot()).reach(),
        };
        if !self.calm {
            self.tend(reach, now);
        }
        let level = Glide { from: self.level, to: audible(self.volume * reach) };
        (self.reach, self.level) = (reach, level.to);
        level
    }

    /// Moves its controls on by a chunk, and finds out whether they have come to rest.
    fn tend(&mut self, reach: f32, now: &Now) {
        let wanted = if self.is_virtual() { 0.0 } else { 1.0 };
        self.presence += (wanted - self.presence).clamp(-PRESENCE_STEP, PRESENCE_STEP);
        if self.stage == Stage::Beginning {
            self.level = audible(self.gain.at(now.frame) * self.presence * reach);
        } else if drift::is_due(now)
            && let Some(followed) = &mut self.followed_frames
        {
            self.trim = drift::trim(followed, now);
        }
        self.volume = self.gain.at(now.end()) * self.presence;
        self.reader.set_pitch(self.pitch.at(now.end()) * self.trim, now.rate_hz);
        if !self.envelope.is_idle() {
            self.envelope.advance(now);
        }
        self.lowpass.take_if(|lowpass| !lowpass.advance(now));
        self.highpass.take_if(|highpass| !highpass.advance(now));
        self.bands.take_if(|bands| !bands.advance(now));
        self.sends.retain(|send| !send.gain.is_off(now));

        self.is_filtered = self.lowpass.is_some();
        self.plain = self.bands.is_none()
            && !self.envelope.is_fading()
            && self.sends.is_empty()
            && self.highpass.is_none()
            && self.pan.is_off(now);
        self.calm = self.presence == wanted
            && self.trim == 1.0
            && self.followed_frames.is_none_or(|followed| followed == now.drift_frames)
            && self.gain.has_arrived(now)
            && self.pitch.has_arrived(now)
            && self.envelope.is_idle()
            && self.lowpass.as_ref().is_none_or(|lowpass| lowpass.is_calm(now))
            && self.highpass.as_ref().is_none_or(|highpass| highpass.is_calm(now))
            && (self.pan.target() != 0.0 || self.pan.is_off(now))
            && self.bands.as_ref().is_none_or(Bands::is_calm)
            && self.sends.iter().all(|send| send.gain.target() != 0.0);
    }

    #[inline]
    pub fn lowpass(&mut self) -> Option<&mut Lowpass> {
        if self.is_filtered { self.lowpass.as_mut() } else { None }
    }

    /// Whether this chunk lies in its clip as it should be played, but for a gain.
    #[inline]
    pub fn can_lend(&self) -> bool {
        self.stage == Stage::Playing && self.plain && !self.is_filtered && self.reader.can_lend()
    }

    pub fn is_cruising(&self) -> bool {
        self.is_cruising
    }

    /// Lets it go unvisited from the next chunk on, if nothing but its place is changing.
    #[inline]
    pub fn begin_cruise(&mut self) -> Option<Cruise> {
        let is_steady = self.calm && self.plain && self.stage == Stage::Playing && !self.stolen;
        if !is_steady || self.reach_from != Reach::Kernel || self.level == 0.0 || self.ear_tail > 0
        {
            return None;
        }
        let (clip, chunks) = self.reader.clear_run()?;
        self.is_cruising = true;
        Some(Cruise {
            samples: Arc::clone(clip.samples()),
            phase: self.reader.phase,
            step: self.reader.step(),
            chunks,
            strip: self.lowpass.as_ref().map(Lowpass::to_strip),
            volume: self.volume,
            level: self.level,
        })
    }

    /// Carries on from where its cruise has brought it.
    pub fn end_cruise(&mut self, phase: u64, level: f32, strip: &Strip) {
        (self.is_cruising, self.reader.phase, self.level) = (false, phase, level);
        if let Some(lowpass) = self.lowpass() {
            lowpass.state[0] = strip.state();
        }
    }

    #[inline]
    pub fn fade(&self, rows: &mut [Block], now: &Now) {
        if !self.plain && self.envelope.is_fading() {
            rows.iter_mut().for_each(|row| self.envelope.apply(row, now));
        }
    }

    /// Forgets what its filters heard, which will be stale by the time it is audible again.
    pub fn clear_filters(&mut self) {
        if self.is_filtered || !self.plain {
            self.lowpass.iter_mut().for_each(|lowpass| lowpass.state = Default::default());
            self.highpass.iter_mut().for_each(|highpass| highpass.state = Default::default());
            self.bands.iter_mut().for_each(|bands| bands.state = Default::default());
        }
    }

    /// Whether its rows are silent from a frame on.
    #[inline]
    pub fn is_spent(&self, frame: i64) -> bool {
        let rings = || {
            self.lowpass.as_ref().is_some_and(Lowpass::rings)
                || self.highpass.as_ref().is_some_and(Highpass::rings)
                || self.bands.as_ref().is_some_and(Bands::rings)
        };
        self.reader.has_ended() && !rings() || !self.plain && self.envelope.remaining(frame) == 0.0
    }

    /// Closes a chunk, and returns whether the voice has ended.
    #[inline]
    pub fn finish_chunk(&mut self, now: &Now) -> bool {
        let ended = self.ear_tail == 0 && self.is_spent(now.end());
        self.stage = if ended { Stage::Ended } else { Stage::Playing };
        self.first_frame = 0;
        ended
    }
}

#[inline]
fn audible(level: f32) -> f32 {
    if level.abs() < INAUDIBLE { 0.0 } else { level }
}
