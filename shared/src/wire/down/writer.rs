//! Packs records into a datagram of bounded size.

use glam::{DVec3, Quat, Vec3};

use super::{
    Ears, FAR_STEPS_PER_M, FORWARD_STEPS, MAX_GAIN, MORE_BITS, More, NEAR_BITS, NEAR_M,
    NEAR_STEPS_PER_M, Name, Preface, ROTATION_STEPS, Record, Scenery, Sound, Tag,
    VELOCITY_STEPS_PER_M_S, VOLUME_STEPS_PER_DB,
};
use crate::bank::Rules;
use crate::fade::{Course, Fade};
use crate::hearing::View;
use crate::ledger::Seed;
use crate::motion::Motion;
use crate::wire::bits::BitWriter;
use crate::wire::{Header, MAX_DATAGRAM_BYTES, Session, open, ticks};
use crate::{Decibels, Shape};

/// The end tag, and padding.
const TRAILER_BITS: usize = 5 + 7;

/// What each record is written relative to.
#[derive(Clone, Copy)]
struct Previous {
    id: Option<u64>,
    tick: i64,
    has_origin: bool,
    has_cue_bits: bool,
}

/// One datagram under construction.
pub struct Writer {
    bits: BitWriter,
    limit_bits: usize,
    origin: DVec3,
    cue_bits: u32,
    previous: Previous,
}

impl Writer {
    /// Starts a datagram stamped `now_s`. Positions are cheapest near `listener`, and cue numbers
    /// below `cues`. It is written over `buffer`, which saves allocating.
    pub fn new(
        buffer: Vec<u8>,
        (session, header): (Session, &Header),
        preface: Preface,
        now_s: f64,
        listener: DVec3,
        cues: usize,
    ) -> Self {
        let mut bits = open(buffer, session, false);
        header.write(&mut bits);
        bits.bits(preface.interval_ms.min(127).into(), 7);
        bits.flag(preface.wants_reports);
        Self {
            bits,
            limit_bits: 8 * MAX_DATAGRAM_BYTES,
            origin: listener.map(|metres| round(metres) as f64),
            cue_bits: (usize::BITS - cues.leading_zeros()).min(15),
            previous: Previous {
                id: None,
                tick: ticks(now_s),
                has_origin: false,
                has_cue_bits: false,
            },
        }
    }

    /// Lowers the size past which [`Self::push`] refuses.
    pub fn limit_to(&mut self, bytes: usize) {
        self.limit_bits = 8 * bytes.min(MAX_DATAGRAM_BYTES);
    }

    /// Adds all of some records, or none if they do not fit.
    pub fn push<'a>(&mut self, records: impl IntoIterator<Item = &'a Record>) -> bool {
        let (mark, previous) = (self.bits.mark(), self.previous);
        records.into_iter().for_each(|record| self.record(record));
        let fits = self.bits.len() + TRAILER_BITS <= self.limit_bits;
        if !fits {
            self.bits.rewind(mark);
            self.previous = previous;
        }
        fits
    }

    /// How many bits it holds so far.
    pub fn len_bits(&self) -> usize {
        self.bits.len()
    }

    /// The datagram.
    pub fn finish(mut self) -> Vec<u8> {
        self.tag(Tag::End);
        self.bits.finish()
    }

    fn record(&mut self, record: &Record) {
        match *record {
            Record::Sound(ref sound) => {
                self.bits.bits(0b1, 1);
                self.sound(sound);
            }
            Record::Move(id, fix) => {
                self.bits.bits(0b10, 2);
                self.id(id);
                self.time(fix.at_s);
                self.bits.bits(fix.jumps.into(), 2);
                self.position(fix.position);
                self.optional(
                    Some(fix.motion).filter(|&motion| motion != Motion::default()),
                    Self::motion,
                );
            }
            Record::Stop { id, at_s, is_withdrawn } => {
                self.tag(Tag::Stop);
                self.id(id);
                self.time(at_s);
                self.bits.flag(is_withdrawn);
            }
            Record::Denied(number) => {
                self.tag(Tag::Denied);
                self.bits.wide(number);
            }
            Record::Name { number, name: Name { id, adopts } } => {
                self.tag(Tag::Name);
                self.bits.unsigned(number.into(), 3);
                self.bits.wide(id.0);
                self.optional(adopts, |writer, adopts| writer.bits.wide(adopts.0));
            }
            Record::Rule { number, ref name, rules } => {
                self.tag(Tag::Rule);
                self.bits.unsigned(number.into(), 6);
                self.bits.unsigned(name.len() as u64, 4);
                name.bytes().for_each(|byte| self.bits.bits(byte.into(), 8));
                self.rules(rules);
            }
            Record::TimeScale(scale) => {
                self.tag(Tag::TimeScale);
                self.bits.float(scale);
            }
            Record::Ears(ears) => {
                self.tag(Tag::Ears);
                self.optional(ears, Self::ears);
            }
            Record::Shape(ref shape) => self.shape(shape),
            Record::Readings { id, at_s, ref readings } => {
                self.more(More::Readings);
                self.id(id);
                self.time(at_s);
                self.bits.unsigned(readings.0.len() as u64, 1);
                for reading in &readings.0 {
                    self.bits.bits(reading.tag.into(), 8);
                    self.bits.unsigned(reading.level.into(), 6);
                    let from = Some(ticks(reading.from_s)).filter(|&from| from > 0);
                    self.optional(from, |writer, from| writer.bits.unsigned(from as u64, 16));
                }
            }
            Record::Signal { signal, at_s, value } => {
                self.more(More::Signal);
                self.bits.wide(signal.0);
                self.time(at_s);
                self.bits.float(value);
            }
            Record::Scenery { epoch, world, what } => {
                self.more(match what {
                    Scenery::NoLevel => More::NoLevel,
                    Scenery::Level => More::Level,
                    Scenery::Portal(..) => More::Portal,
                });
                self.bits.unsigned(epoch.into(), 2);
                self.bits.unsigned(world.0.into(), 0);
                if let Scenery::Portal(name, opening) = what {
                    self.bits.wide(name.0);
                    self.bits.bits(opening.0.into(), 8);
                }
            }
        }
    }

    fn shape(&mut self, shape: &Shape) {
        let (form, points, room) = shape.parts();
        self.more(More::Shape);
        self.bits.bits(form as u64, 2);
        self.optional(room, |writer, room| writer.bits.wide(room.0));
        self.bits.unsigned(points.len() as u64, 2);
        for metres in points.iter().flat_map(|point| point.to_array()) {
            self.bits.signed(round(metres * FAR_STEPS_PER_M), 8);
        }
    }

    fn sound(&mut self, sound: &Sound) {
        let Sound { playhead, fix, view, .. } = *sound;
        self.id(sound.id);
        self.cue(sound.cue);
        self.time(playhead.at_s);
        let is_keyed = self.bits.flag(matches!(sound.seed, Seed::Keyed(_)));
        self.bits.bits(sound.seed.value().into(), if is_keyed { 16 } else { Seed::COUNTED_BITS });
        self.optional(sound.emitter, |writer, number| writer.bits.unsigned(number.into(), 3));
        self.optional(fix, |writer, fix| {
            writer.position(fix.position);
            writer.optional(Some(fix.jumps % 4).filter(|&jumps| jumps != 0), |writer, jumps| {
                writer.bits.bits(jumps.into(), 2);
            });
        });

        let moved_at_s = fix.map(|fix| fix.at_s).filter(|&at_s| at_s != playhead.at_s);
        let motion = fix.map(|fix| fix.motion).filter(|&motion| motion != Motion::default());
        let is_under_way = playhead.offset_s != 0.0 || playhead.speed != 1.0 || playhead.seeks != 0;
        let volume = Some(sound.volume).filter(|volume| volume.0 != 0.0);
        let threat = Some(sound.threat).filter(|&threat| threat != 1.0);
        let is_rare = sound.fade.is_some() || sound.owner.is_some() || sound.lowpass_hz.is_some();
        let is_plain = view == View::default()
            && !is_rare
            && !(sound.lasting || sound.replayed || sound.requested || is_under_way)
            && (moved_at_s, motion, volume, threat) == (None, None, None, None);
        if self.bits.flag(is_plain) {
            return;
        }
        self.bits.flag(view.as_owner);
        self.bits.flag(sound.lasting);
        self.bits.flag(sound.replayed);
        self.bits.flag(sound.requested);
        self.optional(view.muffle, |writer, muffle| {
            writer.volume(muffle.volume);
            writer.bits.bits(muffle.lowpass_hz.into(), 16);
        });
        self.optional(moved_at_s, Self::time);
        self.optional(motion, Self::motion);
        if self.bits.flag(is_under_way) {
            self.bits.unsigned(ticks(playhead.offset_s).max(0) as u64, 10);
            self.bits.float(playhead.speed);
            self.bits.unsigned(playhead.seeks.into(), 0);
        }
        self.optional(volume, Self::volume);
        self.optional(threat, |writer, threat| writer.bits.float(threat));
        if self.bits.flag(is_rare) {
            self.optional(sound.fade, Self::fade);
            self.optional(sound.owner, |writer, owner| writer.bits.wide(owner.0));
            self.optional(sound.lowpass_hz, |writer, hz| writer.bits.float(hz));
        }
    }

    fn fade(&mut self, fade: Fade) {
        self.time(fade.at_s);
        self.bits.float(fade.over_s);
        self.bits.flag(fade.course == Course::In);
        if let Course::From(gain) | Course::Out(gain) = fade.course {
            self.bits.flag(fade.is_out());
            self.bits.float(gain.clamp(0.0, MAX_GAIN));
        }
    }

    fn motion(&mut self, motion: Motion) {
        let mut vector = |vector: Option<Vec3>, steps: f32| {
            self.optional(vector, |writer, vector| {
                (vector * steps)
                    .to_array()
                    .into_iter()
                    .for_each(|part| writer.bits.signed(round(part.into()), 6));
            });
        };
        vector(motion.forward, FORWARD_STEPS);
        vector(
            Some(motion.velocity).filter(|&velocity| velocity != Vec3::ZERO),
            VELOCITY_STEPS_PER_M_S,
        );
    }

    fn rules(&mut self, rules: Rules) {
        self.bits.bits(rules.kind as u64, 2);
        self.bits.bits(rules.audience as u64, 3);
        self.bits.bits(rules.trigger as u64, 2);
        self.bits.flag(rules.looped);
        self.bits.float(rules.range_m);
        self.optional(rules.concealed, |writer, grid_m| writer.bits.float(grid_m));
        self.bits.flag(rules.has_cone);
        self.bits.flag(rules.has_doppler);
        self.bits.flag(rules.occlusion);
    }

    fn ears(&mut self, ears: Ears) {
        self.time(ears.at_s);
        self.bits.flag(ears.replay);
        self.optional(ears.pose, |writer, pose| {
            writer.position(pose.position().into());
            for part in (Quat::from_array(pose.rotation()) * ROTATION_STEPS).to_array() {
                writer.bits.signed(round(part.into()), 8);
            }
        });
    }

    fn tag(&mut self, tag: Tag) {
        self.bits.bits((tag as u64) << 2, 5);
    }

    fn more(&mut self, more: More) {
        self.tag(Tag::More);
        self.bits.bits(more as u64, MORE_BITS);
    }

    #[inline(always)]
    fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.bits.flag(value.is_some());
        if let Some(value) = value {
            write(self, value);
        }
    }

    #[inline]
    fn id(&mut self, id: u64) {
        match self.previous.id.replace(id) {
            Some(previous) => self.bits.signed(id as i64 - previous as i64 - 1, 0),
            None => self.bits.unsigned(id, 10),
        }
    }

    fn cue(&mut self, number: u32) {
        if !std::mem::replace(&mut self.previous.has_cue_bits, true) {
            self.bits.bits(self.cue_bits.into(), 4);
        }
        let escape = (1 << self.cue_bits) - 1;
        self.bits.bits(number.min(escape).into(), self.cue_bits);
        if number >= escape {
            self.bits.unsigned((number - escape).into(), 4);
        }
    }

    #[inline]
    fn time(&mut self, time_s: f64) {
        let step = ticks(time_s) - self.previous.tick;
        if self.bits.flag(step != 0) {
            self.bits.signed(step, 7);
            self.previous.tick += step;
        }
    }

    fn volume(&mut self, volume: Decibels) {
        self.bits.signed(round((volume.0 * VOLUME_STEPS_PER_DB).into()), 8);
    }

    fn position(&mut self, position: DVec3) {
        if !std::mem::replace(&mut self.previous.has_origin, true) {
            self.origin
                .to_array()
                .into_iter()
                .for_each(|metres| self.bits.signed(metres as i64, 6));
        }
        let offset = position - self.origin;
        let is_near = self.bits.flag(offset.abs().max_element() < NEAR_M - 1.0 / NEAR_STEPS_PER_M);
        for metres in offset.to_array() {
            if is_near {
                self.bits.bits(round((metres + NEAR_M) * NEAR_STEPS_PER_M) as u64, NEAR_BITS);
            } else {
                self.bits.signed(round(metres * FAR_STEPS_PER_M), 8);
            }
        }
    }
}

fn round(value: f64) -> i64 {
    (value + 0.5f64.copysign(value)) as i64
}
