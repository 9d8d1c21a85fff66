//! One playing source, from the command that starts it to the end of its filters' tails.

mod envelope;
mod input;
mod reader;
mod tone;

use arrayvec::ArrayVec;
use cuecast_shared::Falloff;
use cuecast_shared::command::{Parameter, VoiceId};

use envelope::Envelope;
pub(crate) use envelope::Stop;
pub(crate) use input::Input;
use reader::Reader;
pub(crate) use reader::{MAX_QUEUED, Reading, Window};
use tone::{Bands, Lowpass};

use crate::drift;
use crate::kernels::{Block, Glide, prefetch};
use crate::time::{DECLICK_S, Now, Ramp};

/// How many other buses a voice can feed. A send to one more is refused and counted.
const MAX_SENDS: usize = 4;
/// A one-shot this late no longer belongs to anything that the player can see.
const STALE_S: f64 = 0.5;
/// A loop this late skips ahead, to stay in step. One that is less late keeps its attack.
const CATCH_UP_S: f64 = 0.02;
/// -120 dB. A quieter voice is not mixed, and only keeps its place.
const INAUDIBLE: f32 = 1e-6;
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

/// The fields that every chunk needs come first, so that a plain voice touches little memory.
#[repr(C, align(64))]
pub(crate) struct Voice {
    pub stage: Stage,
    /// Whether it is known to have no fade, stop, filter or send.
    pub plain: bool,
    /// Whether it has made room for another, and so does not count as busy. A lasting voice goes
    /// virtual, and any other fades out for good.
    pub stolen: bool,
    /// For how many more chunks its ear filters hold sound.
    pub ear_tail: u8,
    /// Whether on headphones it should share the ambisonic bus.
    pub in_crowd: bool,
    /// The frame of its first chunk on which it begins.
    pub first_frame: u16,
    pub bus: u16,
    pub slot: u32,
    /// Its gain for distance, and that times its own gain, at the end of the latest chunk.
    pub reach: f32,
    level: f32,
    /// 1, or 0 while it is virtual.
    presence: f32,
    /// The factor on its speed that keeps it in step with the caller's clock.
    trim: f32,
    gain: Ramp,
    pitch: Ramp,
    /// It is placed if it has one.
    pub falloff: Option<Falloff>,
    pub reader: Reader,
    envelope: Envelope,
    pub lowpass: Option<Lowpass>,
    pub bands: Option<Bands>,
    pub sends: ArrayVec<Send, MAX_SENDS>,
    pub id: VoiceId,
    priority: f32,
    /// The drift that it has made up for, if it lasts.
    followed_frames: Option<i64>,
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
    pub falloff: Option<Falloff>,
    pub bus: u16,
}

impl Voice {
    pub fn new(id: VoiceId, setup: Setup) -> Self {
        Self {
            stage: Stage::Waiting,
            plain: false,
            stolen: false,
            ear_tail: 0,
            in_crowd: false,
            first_frame: 0,
            bus: setup.bus,
            slot: 0,
            reach: 1.0,
            level: 0.0,
            presence: 1.0,
            trim: 1.0,
            priority: setup.priority,
            followed_frames: setup.input.lasts().then_some(0),
            gain: Ramp::steady(setup.gain),
            pitch: Ramp::steady(setup.pitch),
            reader: Reader::new(setup.input, setup.falloff.is_some()),
            falloff: setup.falloff,
            envelope: Envelope::default(),
            lowpass: setup.lowpass_hz.map(Lowpass::new),
            bands: None,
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

    /// Asks for the fields that every chunk needs, without reading any.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(std::ptr::from_ref(self).addr(), 3);
    }

    /// Asks for the samples that it is about to play and for its filters, unless it is silent.
    #[inline]
    pub fn prefetch_samples(&self) {
        if self.level != 0.0 {
            self.reader.prefetch();
            if !self.plain {
                prefetch(std::ptr::from_ref(&self.envelope).addr(), 5);
            }
        }
    }

    /// How loud it is at the listener, or is about to be, times its priority.
    pub fn importance(&self, now: &Now) -> f32 {
        let gain = self.gain.at(now.frame).abs().max(self.gain.target().abs());
        let bands = self.bands.as_ref().map_or(1.0, Bands::loudest);
        self.priority * gain * self.reach * bands * self.envelope.remaining(now.frame)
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
        self.plain = false;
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
            Parameter::Send(bus) => match self.send_to(usize::from(bus.0), now) {
                Some(send) => &mut send.gain,
                None => return false,
            },
        };
        if at_once {
            *ramp = Ramp::steady(to);
        } else {
            ramp.aim(to, over_s, now);
        }
        true
    }

    fn send_to(&mut self, bus: usize, now: &Now) -> Option<&mut Send> {
        self.sends.retain(|send| send.gain.at(now.frame) != 0.0 || send.gain.target() != 0.0);
        if !self.sends.iter().any(|send| send.bus == bus) {
            self.sends.try_push(Send { bus, gain: Ramp::steady(0.0) }).ok()?;
        }
        self.sends.iter_mut().find(|send| send.bus == bus)
    }

    pub fn set_bands(&mut self, gains: Option<[f32; 3]>) {
        let gains = gains.unwrap_or(Bands::FLAT);
        self.plain = false;
        if self.has_begun() {
            self.bands.get_or_insert_with(|| Bands::new(Bands::FLAT)).target = gains;
        } else {
            self.bands = Some(Bands::new(gains));
        }
    }

    /// Adds a source to play after the others, or hands it back if there is no room.
    pub fn enqueue(&mut self, input: Box<Input>) -> Result<(), Box<Input>> {
        let was_mono = self.reader.rows() == 1;
        self.reader.enqueue(input)?;
        if let Some(lowpass) = self.lowpass.as_mut().filter(|_| was_mono && self.reader.rows() > 1)
        {
            lowpass.state[1] = lowpass.state[0];
        }
        Ok(())
    }

    pub fn stop(&mut self, stop: Stop) {
        self.plain = false;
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
        (self.stolen, self.plain) = (true, false);
        if self.lasts() {
            self.presence = if self.stage == Stage::Playing { self.presence } else { 0.0 };
        } else if self.stage == Stage::Playing {
            self.envelope.fade_out(now.frame, now.fade_frames(DECLICK_S), now);
        } else {
            self.stage = Stage::Ended;
        }
    }

    pub fn due(&self, now: &Now) -> Due {
        let frame = now.frame_at(self.entrance.at_s);
        let input = self.reader.current();
        let can_be_stale = !(input.looped || input.is_feed() || self.entrance.patient);
        if self.envelope.stops_by(frame.clamp(now.frame, now.end()), now) {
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

    /// Moves its controls on by a chunk, and returns its level.
    #[inline]
    pub fn advance(&mut self, reach: f32, now: &Now) -> Glide {
        let audible = |level: f32| if level.abs() < INAUDIBLE { 0.0 } else { level };
        if !self.plain {
            let step = if self.is_virtual() { -PRESENCE_STEP } else { PRESENCE_STEP };
            self.presence = (self.presence + step).clamp(0.0, 1.0);
        }
        let heard = reach * self.presence;
        if self.stage == Stage::Beginning {
            self.level = audible(self.gain.at(now.frame) * heard);
        } else if drift::is_due(now)
            && let Some(followed) = &mut self.followed_frames
        {
            self.trim = drift::trim(followed, now);
        }
        let level = Glide { from: self.level, to: audible(self.gain.at(now.end()) * heard) };
        (self.reach, self.level) = (reach, level.to);
        self.reader.set_pitch(self.pitch.at(now.end()) * self.trim, now.rate_hz);
        if !self.plain {
            if !self.envelope.is_idle() {
                self.envelope.advance(now);
            }
            self.lowpass.take_if(|lowpass| !lowpass.advance(now));
            self.bands.take_if(|bands| !bands.advance(now));
            self.plain = self.presence == 1.0 && self.envelope.is_idle() && !self.needs_rows();
        }
        level
    }

    /// Whether its samples need more than a gain on their way to its bus.
    #[inline]
    pub fn needs_rows(&self) -> bool {
        !self.plain
            && (self.lowpass.is_some()
                || self.bands.is_some()
                || self.envelope.is_fading()
                || !self.sends.is_empty())
    }

    #[inline]
    pub fn fade(&self, rows: &mut [Block], now: &Now) {
        if self.envelope.is_fading() {
            rows.iter_mut().for_each(|row| self.envelope.apply(row, now));
        }
    }

    /// Forgets what its filters heard, which will be stale by the time it is audible again.
    pub fn clear_filters(&mut self) {
        if !self.plain {
            self.lowpass.iter_mut().for_each(|lowpass| lowpass.state = Default::default());
            self.bands.iter_mut().for_each(|bands| bands.state = Default::default());
        }
    }

    /// Whether its rows are silent from a frame on.
    #[inline]
    pub fn is_spent(&self, frame: i64) -> bool {
        let rings = || {
            self.lowpass.as_ref().is_some_and(Lowpass::rings)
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
