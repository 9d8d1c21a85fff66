//! Turns a command into a message that the renderer can trust.

use std::collections::HashMap;

use cuecast_shared::WORLD_RADIUS_M;
use cuecast_shared::command::{
    BusId, Command, FeedId, Parameter, Path, Placement, Source, Start, VoiceId,
};
use glam::Vec3;

use super::streams::Streams;
use super::wiring::Wiring;
use crate::feed::FeedReader;
use crate::hrtf::Table;
use crate::link::{Change, Message};
use crate::voice::{Entrance, Input, Setup, Stop, Voice};

/// 60 dB. Larger gains are clamped.
const MAX_GAIN: f32 = 1000.0;
/// Six octaves. Higher pitches are clamped, and at 0 a voice stands still.
const MAX_PITCH: f32 = 64.0;
/// Longer durations and offsets are clamped to about 30 years.
const MAX_DURATION_S: f32 = 1e9;

/// Every registered feed, with its reading end unless a voice has that.
pub(super) type Feeds = HashMap<FeedId, Option<FeedReader>>;

pub(super) struct Checker {
    pub wiring: Wiring,
    pub feeds: Feeds,
    pub streams: Streams,
}

impl Checker {
    /// `None` if the command is refused.
    #[inline]
    pub fn check(&mut self, command: Command) -> Option<Message> {
        Some(match command {
            Command::Start(id, start) => Message::Start(self.voice(id, start)?),
            Command::Ramp { voice, parameter, to, over_s } => {
                let (to, over_s) = (self.parameter(parameter, to)?, duration(over_s)?);
                Message::Change(voice, Change::Ramp { parameter, to, over_s })
            }
            Command::Move { voice, position, teleport } => {
                Message::Change(voice, Change::Move { position: place(position)?, teleport })
            }
            Command::Path(id, None) => Message::Change(id, Change::Path(None)),
            Command::Path(id, Some(way)) => Message::Change(id, Change::Path(Some(path(way)?))),
            // Refusing a stop could leave a loop playing for good, so nonsense means at once.
            Command::Stop { voice, at_s, fade_s } => {
                let at_s = if at_s.is_finite() { at_s } else { f64::MIN };
                let fade_s = duration(fade_s).unwrap_or(0.0);
                Message::Change(voice, Change::Stop(Stop { at_s, fade_s }))
            }
            Command::Listener(Some(pose)) if !pose.is_valid() => return None,
            Command::Listener(pose) => Message::Listener(pose),
            Command::Route { bus, parent } => {
                self.wiring.route(self.bus(bus)?, self.bus(parent)?)?
            }
            Command::BusSend { bus, into, to, over_s } => {
                self.wiring.send(self.bus(bus)?, self.bus(into)?, gain(to)?, duration(over_s)?)?
            }
            Command::Effects(bus, inserts) => self.wiring.set_effects(self.bus(bus)?, inserts)?,
            Command::BusGain { bus, to, over_s } => {
                Message::BusGain { bus: self.bus(bus)?, to: gain(to)?, over_s: duration(over_s)? }
            }
            Command::BusAim { bus, direction: way } => {
                Message::BusAim { bus: self.bus(bus)?, direction: direction(way)? }
            }
            Command::Headphones(on) => Message::Headphones(on),
            Command::Head(head, measured) => {
                Message::Head(Table::new(head, measured.as_ref(), self.wiring.rate_hz)?)
            }
            _ => return None,
        })
    }

    fn voice(&mut self, id: VoiceId, start: Start) -> Option<Box<Voice>> {
        let (position, falloff) = match start.placement {
            Placement::Flat => ([0.0; 3], None),
            Placement::Placed { position, falloff } => {
                falloff.validate().ok()?;
                (place(position)?, Some(falloff))
            }
            _ => return None,
        };
        let finite = |seconds: f64| seconds.is_finite().then_some(seconds);
        let offset_s = finite(start.offset_s)?.clamp(0.0, f64::from(MAX_DURATION_S));
        let is_stream = matches!(start.source, Source::Stream { .. });
        let setup = Setup {
            entrance: Entrance {
                at_s: finite(start.at_s)?,
                // A stream's feed begins at the offset.
                offset_s: if is_stream { 0.0 } else { offset_s },
                fade_in_s: duration(start.fade_in_s)?,
                position,
                spread_m: within(start.spread_m, 0.0, 1e6)?,
                path: match start.path.filter(|_| falloff.is_some()) {
                    Some(way) => Some(path(way)?),
                    None => None,
                },
                patient: false,
            },
            gain: gain(start.gain)?,
            pitch: self.parameter(Parameter::Pitch, start.pitch)?,
            lowpass_hz: match start.lowpass_hz {
                Some(hz) => Some(self.parameter(Parameter::LowpassHz, hz)?),
                None => None,
            },
            highpass_hz: self.parameter(Parameter::HighpassHz, start.highpass_hz.unwrap_or(0.0))?,
            pan: self.parameter(Parameter::Pan, start.pan)?,
            priority: within(start.priority, 0.0, 1e9)?,
            falloff,
            bus: self.bus(start.bus)? as u16,
            // Last, so that a refused start does not take a feed with it.
            input: self.input(start.source, offset_s)?,
        };
        Some(Box::new(Voice::new(id, setup)))
    }

    fn input(&mut self, source: Source, offset_s: f64) -> Option<Input> {
        match source {
            Source::Clip { clip, looped } => Some(Input::clip(clip, looped)),
            Source::Stream { stream, looped } => {
                self.streams.open(stream, looped, offset_s).map(Input::stream)
            }
            Source::Feed(id) => self.feeds.get_mut(&id)?.take().map(Input::feed),
            Source::Sine { hz } => (hz.is_finite() && hz > 0.0).then(|| Input::sine(hz)),
            _ => None,
        }
    }

    fn parameter(&self, parameter: Parameter, value: f32) -> Option<f32> {
        match parameter {
            Parameter::Gain => gain(value),
            Parameter::Pitch => within(value, 0.0, MAX_PITCH),
            Parameter::LowpassHz | Parameter::HighpassHz => within(value, 0.0, f32::MAX),
            Parameter::Pan => within(value, -1.0, 1.0),
            Parameter::Send(bus) => self.bus(bus).and(gain(value)),
            _ => None,
        }
    }

    fn bus(&self, bus: BusId) -> Option<usize> {
        Some(usize::from(bus.0)).filter(|&bus| self.wiring.has_bus(bus))
    }
}

/// Clamps a finite number. One too small to matter becomes 0, before its products turn denormal.
fn within(value: f32, least: f32, most: f32) -> Option<f32> {
    value.is_finite().then(|| if value.abs() < 1e-9 { 0.0 } else { value.clamp(least, most) })
}

fn gain(gain: f32) -> Option<f32> {
    within(gain, -MAX_GAIN, MAX_GAIN)
}

fn duration(seconds: f32) -> Option<f32> {
    within(seconds, 0.0, MAX_DURATION_S)
}

#[inline]
pub(super) fn place(position: [f64; 3]) -> Option<[f64; 3]> {
    // NaN fails the comparison too.
    position.iter().all(|metres| metres.abs() <= WORLD_RADIUS_M).then_some(position)
}

fn direction(vector: [f32; 3]) -> Option<[f32; 3]> {
    let vector = Some(Vec3::from(vector)).filter(|vector| vector.is_finite())?;
    Some((vector.normalize_or_zero() * within(vector.length().min(1.0), 0.0, 1.0)?).into())
}

fn path(path: Path) -> Option<Path> {
    let [bass, middle, treble] = path.band_gains.map(|gain| within(gain, 0.0, MAX_GAIN));
    Some(Path {
        direction: direction(path.direction)?,
        length_m: within(path.length_m, 0.0, 1e12)?,
        band_gains: [bass?, middle?, treble?],
    })
}
