//! A few reverbs, each lent to whichever room or zone is being heard.
//!
//! A voice's send comes after its distance and its path, and a room's bus has the gain of the way
//! from that room to the listener. So the send leaves that gain out, and a tail that is already
//! ringing follows the listener out of the room and is cut off by its door.

use std::collections::VecDeque;

use cuecast_acoustics::rooms::{Origin, Ring, RoomId, loudest};
use cuecast_shared::Shape;
use cuecast_shared::command::{BusId, Command, Insert, Parameter};
use cuecast_shared::effect::Effect;
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::scenery::Loaded;
use super::{Ear, Scenery};
use crate::desk::{Desk, GROUP_BUSES};
use crate::voice::Voice;

/// How many spaces can ring at once. One more takes the place of the faintest, if a listener is in
/// it, and is otherwise dry.
pub(crate) const REVERB_BUSES: usize = 6;
/// How many of them one voice feeds.
const MAX_SENDS: usize = 3;
/// How long a send or a bus takes to follow a change.
pub(super) const GLIDE_S: f32 = 0.1;
/// A smaller change than this share is not worth a command.
const NOTICED: f32 = 0.08;
/// A room's tail is half as loud this far from its door, and is not followed beyond the range.
const TAIL_HALF_M: f64 = 8.0;
const TAIL_RANGE_M: f64 = 200.0;
/// Within about this of a door, the tail from it surrounds the listener.
const DOOR_SPREAD_M: f64 = 1.5;
/// No send is raised by more than one over this, to make up for a distance or a bus.
const FAINT: f32 = 0.03;
/// The share of a room's reverb that a sound from another sets off.
const FROM_OUTSIDE: f32 = 0.7;

#[derive(Clone, Copy, PartialEq)]
enum Space {
    Room(RoomId),
    /// By its place in the level.
    Zone(usize),
}

struct Slot {
    space: Space,
    ring: Ring,
    /// For a room: its middle, and its bounds round that.
    extent: Option<(DVec3, Shape)>,
    gain: f32,
    direction: Vec3,
    /// When its tail will have died away.
    needed_until_s: f64,
}

#[derive(Default)]
pub(super) struct Reverbs {
    /// Boxed, or the optimiser compares the contents of an empty one, which valgrind reports to C games.
    slots: [Option<Box<Slot>>; REVERB_BUSES],
    /// The level that the slots are for.
    level: Option<u64>,
    /// The zones that each listener is in, with their rings at the strength that it hears them.
    zones: Vec<(u8, Space, Ring)>,
    now_s: f64,
}

type Scene<'a> = (&'a mut Scenery, &'a [Ear]);

impl Reverbs {
    /// Follows the listeners and the doors.
    pub fn update(&mut self, now_s: f64, (scenery, ears): Scene<'_>, out: &mut VecDeque<Command>) {
        self.now_s = now_s;
        self.take_up(scenery);
        self.zones.clear();
        let Some(level) = scenery.current_mut() else { return };
        for ear in ears {
            let first = self.zones.len();
            let mut total = 0.0;
            for (index, zone) in level.level.zones.values().enumerate() {
                let share = Ring::share_of_zone(zone, ear.position);
                if share > 0.0 {
                    let ring = Ring::of_zone(zone);
                    self.zones.push((
                        ear.index,
                        Space::Zone(index),
                        Ring { level: ring.level * share, ..ring },
                    ));
                    total += share * share;
                }
            }
            // Two tails add as powers do, and an overlap is to be no wetter than either zone.
            self.zones[first..]
                .iter_mut()
                .for_each(|(.., ring)| ring.level /= f32::sqrt(total).max(1.0));
        }
        for (index, place) in self.slots.iter_mut().enumerate() {
            place.take_if(|slot| slot.needed_until_s < now_s);
            place.iter_mut().for_each(|slot| slot.follow(bus(index), level, ears, GLIDE_S, out));
        }
    }

    /// Sets a voice's sends.
    pub fn feed(
        &mut self,
        voice: &mut Voice,
        desk: &Desk,
        (scenery, ears): Scene<'_>,
        over_s: f32,
        out: &mut VecDeque<Command>,
    ) {
        self.take_up(scenery);
        let mut wanted: SmallVec<[(BusId, f32); MAX_SENDS]> = SmallVec::new();
        let passage = voice.passage.as_deref();
        let ear =
            passage.map(|it| &it.ear).or(ears.iter().rfind(|it| !it.is_live())).or(ears.first());
        let is_dry = voice.cue.wetness() == 0.0 || passage.is_some_and(|it| it.is_sealed());
        if let Some((level, ear)) = scenery.current_mut().zip(ear).filter(|_| !is_dry) {
            // A tail falls with distance half as fast as its sound, and still ends at the range.
            let falloff = passage.map_or(1.0, |it| voice.cue.attenuation.gain(it.length_m()));
            let strength =
                voice.cue.wetness() * desk.level(voice.cue.group) / falloff.max(FAINT).sqrt();
            let other = passage.and_then(|it| it.other_room());
            let rooms =
                [(Some(ear.room), if other.is_some() { FROM_OUTSIDE } else { 1.0 }), (other, 1.0)];
            let mut spaces: SmallVec<[(Space, Ring); 4]> = SmallVec::new();
            for (room, share) in rooms.into_iter().filter_map(|(room, share)| Some((room?, share)))
            {
                let known =
                    self.slots.iter().flatten().find(|slot| slot.space == Space::Room(room));
                let ring = known.map(|slot| slot.ring).or_else(|| Ring::of_room(&level.site, room));
                spaces.extend(
                    ring.map(|ring| {
                        (Space::Room(room), Ring { level: ring.level * share, ..ring })
                    }),
                );
            }
            spaces.extend(
                self.zones
                    .iter()
                    .filter(|it| it.0 == ear.index)
                    .map(|&(_, space, ring)| (space, ring)),
            );
            spaces.sort_by(|a, b| b.1.level.total_cmp(&a.1.level));
            for (space, ring) in spaces.into_iter().take(MAX_SENDS) {
                let is_pressing = other.is_none_or(|room| space != Space::Room(room));
                if let Some((bus, gain)) = self.lend(space, ring, is_pressing, (level, ears), out) {
                    wanted.push((bus, strength * ring.level / gain.max(FAINT)));
                }
            }
        }
        let send = |bus, to| Command::Ramp {
            voice: voice.id,
            parameter: Parameter::Send(bus),
            to,
            over_s,
        };
        for &(bus, _) in voice.sends.iter().filter(|old| wanted.iter().all(|new| new.0 != old.0)) {
            out.push_back(send(bus, 0.0));
        }
        for (bus, to) in &mut wanted {
            match voice.sends.iter().find(|old| old.0 == *bus) {
                Some(&(_, told)) if !differs(told, *to) => *to = told,
                _ => out.push_back(send(*bus, *to)),
            }
        }
        voice.sends = wanted;
    }

    /// Lets go of the spaces of a level that is no longer heard. Their tails ring out.
    fn take_up(&mut self, scenery: &Scenery) {
        let level = scenery.current().map(|level| level.since);
        if self.level != level {
            *self = Self { level, now_s: self.now_s, ..Self::default() };
        }
    }

    /// A space's bus, and that bus's gain.
    fn lend(
        &mut self,
        space: Space,
        ring: Ring,
        is_pressing: bool,
        (level, ears): (&mut Loaded, &[Ear]),
        out: &mut VecDeque<Command>,
    ) -> Option<(BusId, f32)> {
        let own = self
            .slots
            .iter()
            .position(|slot| slot.as_ref().is_some_and(|slot| slot.space == space));
        let faintest = || {
            let gains = self.slots.iter().flatten().map(|slot| slot.gain).enumerate();
            gains
                .filter(|&(_, gain)| is_pressing && gain < 1.0)
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map(|it| it.0)
        };
        let index =
            own.or_else(|| self.slots.iter().position(Option::is_none)).or_else(faintest)?;
        let place = &mut self.slots[index];
        place.take_if(|slot| slot.space != space);
        let slot = place.get_or_insert_with(|| {
            let extent = match space {
                Space::Room(room) => extent(level, room),
                Space::Zone(_) => None,
            };
            let mut slot = Slot {
                space,
                ring,
                extent,
                gain: f32::NAN,
                direction: Vec3::NAN,
                needed_until_s: 0.0,
            };
            slot.tell_ring(bus(index), out);
            slot.follow(bus(index), level, ears, 0.0, out);
            Box::new(slot)
        });
        slot.needed_until_s = self.now_s + f64::from(slot.ring.reverb.decay_s + 2.0 * GLIDE_S);
        Some((bus(index), slot.gain))
    }
}

impl Slot {
    fn tell_ring(&self, bus: BusId, out: &mut VecDeque<Command>) {
        let insert = Insert {
            effect: Effect::Reverb(self.ring.reverb),
            side_chain: None,
            more: Default::default(),
        };
        out.push_back(Command::Effects(bus, vec![insert]));
    }

    fn follow(
        &mut self,
        bus: BusId,
        level: &mut Loaded,
        ears: &[Ear],
        over_s: f32,
        out: &mut VecDeque<Command>,
    ) {
        if let Space::Room(room) = self.space
            && let Some(ring) = Ring::of_room(&level.site, room)
        {
            self.ring.level = ring.level;
            if differs(self.ring.reverb.decay_s, ring.reverb.decay_s) {
                self.ring = ring;
                self.tell_ring(bus, out);
            }
        }
        let heard = ears.iter().map(|ear| self.heard_by(ear, level));
        let (to, direction) = heard.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        if differs(self.gain, to) || (to == 1.0) != (self.gain == 1.0) {
            self.gain = to;
            out.push_back(Command::BusGain { bus, to, over_s });
        }
        if !self.direction.abs_diff_eq(direction, NOTICED)
            || (direction == Vec3::ZERO) != (self.direction == Vec3::ZERO)
        {
            self.direction = direction;
            out.push_back(Command::BusAim { bus, direction: direction.into() });
        }
    }

    /// How loud its tail is to a listener, and from where.
    fn heard_by(&self, ear: &Ear, level: &mut Loaded) -> (f32, Vec3) {
        let Some((position, shape)) =
            self.extent.as_ref().filter(|_| self.space != Space::Room(ear.room))
        else {
            return (1.0, Vec3::ZERO);
        };
        let falloff = |metres: f64| (TAIL_HALF_M / (TAIL_HALF_M + metres)) as f32;
        let origin = Origin { position: *position, shape: Some(shape) };
        let ways =
            level.router.ways(&level.site, origin, (ear.room, ear.position), TAIL_RANGE_M, falloff);
        let heard = ways.through.iter().chain([&ways.direct]).map(|way| {
            let towards = (way.last() - ear.position).normalize_or_zero();
            let bearing = towards * way.length_m / way.length_m.hypot(DOOR_SPREAD_M);
            (loudest(way.gains) * falloff(way.length_m), ear.turn * bearing.as_vec3())
        });
        heard.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }
}

fn extent(level: &Loaded, room: RoomId) -> Option<(DVec3, Shape)> {
    let room = level.site.layout.room(room);
    let (position, shape) = room.inside.as_ref()?.1.volume().ok()?;
    Some((position, shape.in_room(&room.name)))
}

fn bus(slot: usize) -> BusId {
    BusId((GROUP_BUSES + slot) as u16)
}

/// It does if the old value is not a number.
fn differs(old: f32, new: f32) -> bool {
    old.is_nan() || (new - old).abs() > NOTICED * old.max(new)
}
