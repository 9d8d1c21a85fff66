//! Unpacks a server's datagram, refusing any value outside its limits.

use glam::DVec3;

use super::{
    AUDIENCES, Body, Ears, FAR_STEPS_PER_M, FORMS, Fix, KINDS, MAX_GAIN, MAX_SPEED, MAX_TIME_SCALE,
    MORE, MORE_BITS, More, NEAR_BITS, NEAR_M, NEAR_STEPS_PER_M, Name, Opening, Preface, Record,
    Scenery, Sound, TAGS, TRIGGERS, Tag, VELOCITY_STEPS_PER_M_S, VOLUME_STEPS_PER_DB,
};
use crate::bank::{Cue, Rules};
use crate::fade::{Course, Fade, MAX_FADE_S};
use crate::hearing::{Muffle, View};
use crate::ledger::Seed;
use crate::level::NameId;
use crate::motion::{MAX_SPEED_M_S, Motion};
use crate::playhead::Playhead;
use crate::signal::{Reading, Readings, Signal};
use crate::wire::bits::BitReader;
use crate::wire::{Datagram, Malformed, seconds};
use crate::{Decibels, EmitterId, Falloff, PlayerId, Pose, Shape, WORLD_RADIUS_M, WorldId};

/// No time or offset is further from now than ten years.
const MAX_TICKS: i64 = 1 << 40;

/// Reads a server's datagram.
pub fn read(bytes: &[u8]) -> Result<Datagram<Body>, Malformed> {
    crate::wire::read(bytes, |mut bits| {
        let preface = Preface { interval_ms: bits.bits(7)? as u8, wants_reports: bits.flag()? };
        let mut reader = Reader { bits, id: None, tick: 0, origin: None, cue_bits: None };
        let mut records = Vec::new();
        while let Some(record) = reader.record()? {
            records.push(record);
        }
        require(reader.bits.rest().is_empty(), Body { preface, records })
    })
}

struct Reader<'a> {
    bits: BitReader<'a>,
    id: Option<u64>,
    tick: i64,
    origin: Option<DVec3>,
    cue_bits: Option<u32>,
}

impl Reader<'_> {
    fn record(&mut self) -> Result<Option<Record>, Malformed> {
        if self.bits.flag()? {
            return Ok(Some(Record::Sound(self.sound()?)));
        }
        if self.bits.flag()? {
            let (id, at_s, jumps) = (self.id()?, self.time()?, self.bits.bits(2)? as u8);
            let (position, motion) =
                (self.position()?, self.optional(Self::motion)?.unwrap_or_default());
            return Ok(Some(Record::Move(id, Fix { at_s, jumps, position, motion })));
        }
        Ok(Some(match self.bits.choice(&TAGS, 3)? {
            Tag::End => return Ok(None),
            Tag::Stop => {
                Record::Stop { id: self.id()?, at_s: self.time()?, is_withdrawn: self.bits.flag()? }
            }
            Tag::Denied => Record::Denied(self.bits.wide()?),
            Tag::Name => Record::Name {
                number: self.number(3)?,
                name: Name {
                    id: EmitterId(self.bits.wide()?),
                    adopts: self.bits.optional(BitReader::wide)?.map(EmitterId),
                },
            },
            Tag::Rule => {
                Record::Rule { number: self.number(6)?, name: self.name()?, rules: self.rules()? }
            }
            Tag::TimeScale => Record::TimeScale(self.bits.float(0.0, MAX_TIME_SCALE)?),
            Tag::Ears => Record::Ears(self.optional(Self::ears)?),
            Tag::More => match self.bits.choice(&MORE, MORE_BITS)? {
                More::Shape => Record::Shape(self.shape()?),
                More::Readings => Record::Readings {
                    id: self.id()?,
                    at_s: self.time()?,
                    readings: self.readings()?,
                },
                More::Signal => Record::Signal {
                    signal: Signal(self.bits.wide()?),
                    at_s: self.time()?,
                    value: self.bits.float(f32::MIN, f32::MAX)?,
                },
                More::NoLevel => self.scenery(|_| Ok(Scenery::NoLevel))?,
                More::Level => self.scenery(|_| Ok(Scenery::Level))?,
                More::Portal => self.scenery(|bits| {
                    Ok(Scenery::Portal(NameId(bits.wide()?), Opening(bits.bits(8)? as u8)))
                })?,
            },
        }))
    }

    fn scenery(
        &mut self,
        what: impl FnOnce(&mut BitReader<'_>) -> Result<Scenery, Malformed>,
    ) -> Result<Record, Malformed> {
        let (epoch, world) = (self.number(2)?, WorldId(self.number(0)?));
        Ok(Record::Scenery { epoch, world, what: what(&mut self.bits)? })
    }

    fn readings(&mut self) -> Result<Readings, Malformed> {
        let count = self.number(1)?;
        require(count as usize <= Readings::MAX, ())?;
        let each = (0..count).map(|_| {
            let tag = self.bits.bits(8)? as u8;
            let level = self.number(6)?.try_into().map_err(|_| Malformed)?;
            let from = self.bits.optional(|bits| bits.unsigned(16))?.unwrap_or(0);
            require(from <= MAX_TICKS as u64, Reading { tag, level, from_s: seconds(from as i64) })
        });
        each.collect::<Result<_, _>>().map(Readings)
    }

    fn shape(&mut self) -> Result<Shape, Malformed> {
        let form = self.bits.choice(&FORMS, 2)?;
        let room = self.bits.optional(BitReader::wide)?.map(NameId);
        let count = self.number(2)?;
        require(count as usize <= Shape::MAX_POINTS, ())?;
        let points =
            (0..count).map(|_| self.vector(|bits| Ok(bits.signed(8)? as f64 / FAR_STEPS_PER_M)));
        Shape::new(form, points.collect::<Result<Vec<_>, _>>()?, room).map_err(|_| Malformed)
    }

    fn sound(&mut self) -> Result<Sound, Malformed> {
        let (id, cue, at_s) = (self.id()?, self.cue()?, self.time()?);
        let seed = match self.bits.flag()? {
            true => Seed::Keyed(self.bits.bits(16)? as u16),
            false => Seed::Counted(self.bits.bits(Seed::COUNTED_BITS)? as u16),
        };
        let emitter = self.optional(|reader| reader.number(3))?;
        let fix = self.optional(|reader| {
            let position = reader.position()?;
            let jumps = reader.bits.optional(|bits| bits.bits(2))?.unwrap_or(0) as u8;
            Ok(Fix { at_s, position, jumps, motion: Motion::default() })
        })?;
        let mut sound = Sound {
            id,
            cue,
            seed,
            playhead: Playhead { at_s, offset_s: 0.0, speed: 1.0, seeks: 0 },
            volume: Decibels(0.0),
            lowpass_hz: None,
            fade: None,
            owner: None,
            threat: 1.0,
            emitter,
            fix,
            view: View::default(),
            lasting: false,
            replayed: false,
            requested: false,
        };
        if !self.bits.flag()? {
            self.particulars(&mut sound)?;
        }
        Ok(sound)
    }

    fn particulars(&mut self, sound: &mut Sound) -> Result<(), Malformed> {
        sound.view.as_owner = self.bits.flag()?;
        sound.lasting = self.bits.flag()?;
        sound.replayed = self.bits.flag()?;
        sound.requested = self.bits.flag()?;
        sound.view.muffle = self.optional(|reader| {
            Ok(Muffle { volume: reader.volume()?, lowpass_hz: reader.bits.bits(16)? as u16 })
        })?;
        if let Some(at_s) = self.optional(Self::time)? {
            sound.fix.as_mut().ok_or(Malformed)?.at_s = at_s;
        }
        if let Some(motion) = self.optional(Self::motion)? {
            sound.fix.as_mut().ok_or(Malformed)?.motion = motion;
        }
        if self.bits.flag()? {
            let offset = self.bits.unsigned(10)? as i64;
            sound.playhead.offset_s = require(offset <= MAX_TICKS, seconds(offset))?;
            sound.playhead.speed = self.bits.float(0.0, MAX_SPEED)?;
            sound.playhead.seeks = self.number(0)?.try_into().map_err(|_| Malformed)?;
        }
        sound.volume = self.optional(Self::volume)?.unwrap_or_default();
        sound.threat = self.bits.optional(|bits| bits.float(0.001, 1000.0))?.unwrap_or(1.0);
        if self.bits.flag()? {
            sound.fade = self.optional(Self::fade)?;
            sound.owner = self.bits.optional(BitReader::wide)?.map(PlayerId);
            sound.lowpass_hz = self.bits.optional(|bits| bits.float(10.0, 96_000.0))?;
        }
        Ok(())
    }

    fn fade(&mut self) -> Result<Fade, Malformed> {
        let (at_s, over_s) = (self.time()?, self.bits.float(f32::from_bits(1), MAX_FADE_S)?);
        if self.bits.flag()? {
            return Ok(Fade { at_s, over_s, course: Course::In });
        }
        let course = if self.bits.flag()? { Course::Out } else { Course::From };
        Ok(Fade { at_s, over_s, course: course(self.bits.float(0.0, MAX_GAIN)?) })
    }

    fn motion(&mut self) -> Result<Motion, Malformed> {
        let mut vector = || {
            self.optional(|reader| Ok(reader.vector(|bits| Ok(bits.signed(6)? as f64))?.as_vec3()))
        };
        let forward = vector()?.map(|steps| steps.try_normalize().ok_or(Malformed)).transpose()?;
        let velocity = vector()?.unwrap_or_default() / VELOCITY_STEPS_PER_M_S;
        require(velocity.abs().max_element() <= MAX_SPEED_M_S, Motion { forward, velocity })
    }

    fn name(&mut self) -> Result<String, Malformed> {
        let length = self.number(4)?;
        require(length as usize <= Cue::MAX_NAME_BYTES, ())?;
        let bytes = (0..length).map(|_| Ok(self.bits.bits(8)? as u8)).collect::<Result<_, _>>()?;
        let name = String::from_utf8(bytes).map_err(|_| Malformed)?;
        require(!name.contains(char::is_control), name)
    }

    fn rules(&mut self) -> Result<Rules, Malformed> {
        Ok(Rules {
            kind: self.bits.choice(&KINDS, 2)?,
            audience: self.bits.choice(&AUDIENCES, 3)?,
            trigger: self.bits.choice(&TRIGGERS, 2)?,
            looped: self.bits.flag()?,
            range_m: self.bits.float(f32::from_bits(1), Falloff::MAX_RANGE_M)?,
            concealed: self.bits.optional(|bits| bits.float(0.1, 1000.0))?,
            has_cone: self.bits.flag()?,
            has_doppler: self.bits.flag()?,
            occlusion: self.bits.flag()?,
        })
    }

    fn ears(&mut self) -> Result<Ears, Malformed> {
        let (at_s, replay) = (self.time()?, self.bits.flag()?);
        let pose = self.optional(|reader| {
            let position = reader.position()?;
            let mut part = || reader.bits.signed(8).map(|steps| steps as f32);
            let pose = Pose::at(position).with_rotation([part()?, part()?, part()?, part()?]);
            require(pose.is_valid(), pose)
        })?;
        Ok(Ears { at_s, pose, replay })
    }

    fn optional<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Option<T>, Malformed> {
        if self.bits.flag()? { read(self).map(Some) } else { Ok(None) }
    }

    fn number(&mut self, order: u32) -> Result<u32, Malformed> {
        self.bits.unsigned(order)?.try_into().map_err(|_| Malformed)
    }

    fn id(&mut self) -> Result<u64, Malformed> {
        let id = match self.id {
            Some(previous) => {
                previous.checked_add_signed(self.bits.signed(0)? + 1).ok_or(Malformed)?
            }
            None => self.bits.unsigned(10)?,
        };
        Ok(*self.id.insert(id))
    }

    fn cue(&mut self) -> Result<u32, Malformed> {
        let bits = match self.cue_bits {
            Some(bits) => bits,
            None => *self.cue_bits.insert(self.bits.bits(4)? as u32),
        };
        let number = self.bits.bits(bits)? as u32;
        let beyond = if number == (1 << bits) - 1 { self.number(4)? } else { 0 };
        number.checked_add(beyond).ok_or(Malformed)
    }

    fn time(&mut self) -> Result<f64, Malformed> {
        self.tick += self.bits.optional(|bits| bits.signed(7))?.unwrap_or(0);
        require(self.tick.abs() <= MAX_TICKS, seconds(self.tick))
    }

    fn volume(&mut self) -> Result<Decibels, Malformed> {
        let db = self.bits.signed(8)? as f32 / VOLUME_STEPS_PER_DB;
        require((-120.0..=40.0).contains(&db), Decibels(db))
    }

    fn position(&mut self) -> Result<DVec3, Malformed> {
        let origin = match self.origin {
            Some(origin) => origin,
            None => self.vector(|bits| Ok(bits.signed(6)? as f64))?,
        };
        self.origin = Some(origin);
        let offset = match self.bits.flag()? {
            true => {
                self.vector(|bits| Ok(bits.bits(NEAR_BITS)? as f64 / NEAR_STEPS_PER_M - NEAR_M))?
            }
            false => self.vector(|bits| Ok(bits.signed(8)? as f64 / FAR_STEPS_PER_M))?,
        };
        Ok((origin + offset).map(|metres| metres.clamp(-WORLD_RADIUS_M, WORLD_RADIUS_M)))
    }

    fn vector(
        &mut self,
        read: impl Fn(&mut BitReader<'_>) -> Result<f64, Malformed>,
    ) -> Result<DVec3, Malformed> {
        Ok(DVec3::new(read(&mut self.bits)?, read(&mut self.bits)?, read(&mut self.bits)?))
    }
}

fn require<T>(holds: bool, value: T) -> Result<T, Malformed> {
    if holds { Ok(value) } else { Err(Malformed) }
}
