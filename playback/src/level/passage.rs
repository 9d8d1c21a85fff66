//! One voice's ways to the listener, and the single path that stands for them all in the mixer.

use std::sync::atomic::{AtomicU64, Ordering};

use cuecast_acoustics::rays::{Leg, Occluder, Occlusion};
use cuecast_acoustics::rooms::{Bands, CLEAR, Origin, RoomId, Way, Ways, loudest, product};
use cuecast_shared::bank::Cue;
use cuecast_shared::command::{Path, VoiceId};
use cuecast_shared::level::{Landmark, Route};
use cuecast_shared::shape::Form;
use cuecast_shared::{Shape, hash};
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::{Ear, Scenery};

/// As in the mixer, a sound nearer than this drifts to the centre.
const HEAD_RADIUS_M: f64 = 0.25;
/// Another listener takes a sound over only when it hears it louder by this factor.
const HANDOVER: f32 = 1.2;
/// Rays set out this share of the way from where a sound passes a portal to its middle, which
/// keeps them clear of the door's frame.
const CLEAR_OF_FRAME: f64 = 0.4;
/// A listener in a doorway hears from this far beyond it, where its last point gives no direction.
const BEYOND_DOOR_M: f64 = 0.05;

/// One way, with what rays have found on it.
#[derive(Clone, Copy)]
struct Arrival {
    gains: Bands,
    length_m: f64,
    /// Towards where it seems to be, and shorter than 1 the more that it surrounds the listener.
    bearing: DVec3,
}

pub(crate) struct Passage {
    shape: Option<Shape>,
    position: DVec3,
    /// The listener that hears it best.
    pub(super) ear: Ear,
    /// Whether that is not the one that the mixer's position for it stands to.
    is_handed_over: bool,
    pub(super) ways: Ways,
    /// What those ways were found for: the scenery's revision, and the listeners.
    found_for: Option<(u64, SmallVec<[Ear; 1]>)>,
    /// Whether they have only been kept up with their ends, and must be found anew once those rest.
    is_rough: bool,
    /// The level that they are in.
    level: Option<u64>,
    /// The middle of the last portal of the best way through any.
    last_portal: DVec3,
    /// `None` while it comes straight through open air.
    pub path: Option<Path>,
    told: Option<Path>,
    /// A hash of the route that was last traced.
    traced: AtomicU64,
}

impl Passage {
    pub(super) fn new(shape: Option<Shape>, ear: Ear) -> Self {
        let position = ear.position;
        let ways = Ways::open(Origin { position, shape: None }, position);
        Self {
            shape,
            position,
            ear,
            is_handed_over: false,
            ways,
            found_for: None,
            is_rough: false,
            level: None,
            last_portal: position,
            path: None,
            told: None,
            traced: AtomicU64::new(0),
        }
    }

    /// Whether walls keep all of it out.
    pub fn is_sealed(&self) -> bool {
        self.ways.through.is_empty() && loudest(self.ways.direct.gains) == 0.0
    }

    /// The length of the way that it seems to take.
    pub fn length_m(&self) -> f32 {
        self.path.map_or(self.ways.direct.length_m as f32, |path| path.length_m)
    }

    /// The path, if the mixer has yet to be told it.
    pub fn news(&mut self) -> Option<Option<Path>> {
        (std::mem::replace(&mut self.told, self.path) != self.path).then_some(self.path)
    }

    /// Whether a route passes other things, or turns elsewhere, than the last that was asked about.
    pub fn is_news(&self, route: &Route) -> bool {
        let names = route.past.iter().map(|landmark| match landmark {
            Landmark::Portal { name, open } => {
                hash::bytes(name.as_bytes()) ^ u64::from(*open > 0.0)
            }
            Landmark::Wall(name) | Landmark::Part(name) => !hash::bytes(name.as_bytes()),
            _ => 0,
        });
        let turns = route.points.iter().skip(1).rev().skip(1).flatten();
        let hash =
            names.chain(turns.map(|metres| (metres / 2.0) as i64 as u64)).fold(0, hash::combine);
        self.traced.swap(hash, Ordering::Relaxed) != hash
    }

    /// `own` is the nearest listener, and `is_within` says whether the level applies.
    pub(super) fn find_ways(
        &mut self,
        cue: &Cue,
        position: DVec3,
        (own, ears): (&Ear, &[Ear]),
        scenery: &mut Scenery,
        is_within: bool,
    ) {
        let is_same = self
            .found_for
            .as_ref()
            .is_some_and(|(revision, found)| (*revision, &found[..]) == (scenery.revision, ears));
        let is_still = is_same && self.position == position;
        if is_still && !self.is_rough {
            return;
        }
        (self.position, self.found_for) = (position, Some((scenery.revision, ears.into())));
        let was_in = std::mem::replace(&mut self.level, scenery.current().map(|level| level.since));
        let may_follow = !is_still
            && is_within
            && was_in == self.level
            && ears.len() == 1
            && self.shape.is_none();
        self.is_rough = scenery.current().filter(|_| may_follow).is_some_and(|level| {
            level.router.follow(&level.site, &mut self.ways, position, (own.room, own.position))
        });
        if self.is_rough {
            return (self.ear, self.is_handed_over) = (*own, false);
        }
        let origin = Origin { position, shape: self.shape.as_ref() };
        let Some(level) = scenery.current_mut().filter(|_| is_within) else {
            let mut ways = Ways::open(origin, own.position);
            ways.rooms = [own.room; 2];
            return (self.ear, self.is_handed_over, self.ways) = (*own, false, ways);
        };
        let (falloff, range_m) = (
            |metres: f64| cue.attenuation.gain(metres as f32),
            cue.attenuation.max_distance_m.into(),
        );
        let heard = ears.iter().filter(|ear| ear.is_live() == own.is_live()).map(|ear| {
            let ways =
                level.router.ways(&level.site, origin, (ear.room, ear.position), range_m, falloff);
            let favour = if ear.index == self.ear.index { HANDOVER } else { 1.0 };
            (ways.loudness(falloff) * favour, ear, ways)
        });
        let Some((_, ear, ways)) = heard.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        if let Some(&portal) = ways.through.first().and_then(|way| way.portals.last()) {
            self.last_portal = level.site.layout.portals[portal].aperture.centre;
        }
        (self.ear, self.is_handed_over, self.ways) = (*ear, ear.index != own.index, ways);
    }

    /// The straight line, and the stretch from the last portal, wherever either can be heard.
    pub(super) fn legs(
        &self,
        cue: &Cue,
        id: VoiceId,
        importance: f32,
    ) -> impl Iterator<Item = Leg> {
        // A volume has no surface for a ray to end on.
        let is_diffuse = self.shape.as_ref().is_some_and(|shape| shape.parts().0 == Form::Volume);
        let direct = (!is_diffuse).then(|| (0, &self.ways.direct, self.ways.direct.last()));
        let through = self
            .ways
            .through
            .first()
            .map(|way| (1, way, way.last().lerp(self.last_portal, CLEAR_OF_FRAME)));
        direct.into_iter().chain(through).filter_map(move |(index, way, source)| {
            let loudness = loudest(way.gains) * cue.attenuation.gain(way.length_m as f32);
            let (id, importance) = (leg_id(id, index), importance * loudness);
            (loudness > 0.0).then_some(Leg { id, source, listener: self.ear.position, importance })
        })
    }

    /// Blends its ways. Each band is as loud as its best way leaves it, so that a shut door adds
    /// nothing to its wall, and the louder ways have the most say in where it seems to be.
    pub(super) fn settle(&mut self, cue: &Cue, id: VoiceId, occluder: &Occluder) {
        let [direct, through] = self.occlusions(id, occluder);
        let is_plain = self.ways.rooms[0] == self.ways.rooms[1] && self.shape.is_none();
        if is_plain && direct.is_none() && !self.is_handed_over {
            return self.path = None;
        }
        let arrivals = self.arrivals(cue, [direct, through]);
        let falloff = |length_m: f64| cue.attenuation.gain(length_m as f32);
        let (mut levels, mut total, mut length_m, mut bearing) =
            ([0.0_f32; 3], 0.0, 0.0, DVec3::ZERO);
        for arrival in &arrivals {
            let heard = arrival.gains.map(|gain| gain * falloff(arrival.length_m));
            let weight = f64::from(heard.iter().sum::<f32>()).powi(4).max(f64::MIN_POSITIVE);
            levels = std::array::from_fn(|band| levels[band].max(heard[band]));
            (total, length_m, bearing) = (
                total + weight,
                length_m + weight * arrival.length_m,
                bearing + weight * arrival.bearing,
            );
        }
        let (length_m, bearing) = (length_m / total, bearing / total);
        self.path = Some(Path {
            direction: (self.ear.turn * bearing.as_vec3()).into(),
            length_m: length_m as f32,
            band_gains: match &arrivals[..] {
                [only] => only.gains,
                _ => levels.map(|level| (level / falloff(length_m).max(1e-9)).min(4.0)),
            },
        });
    }

    pub(super) fn route(
        &self,
        cue: &Cue,
        id: VoiceId,
        scenery: &Scenery,
        occluder: &Occluder,
    ) -> Option<Route> {
        let band_gains = self.path?.band_gains;
        let occlusions = self.occlusions(id, occluder);
        let loudness =
            |it: &Arrival| it.gains.iter().sum::<f32>() * cue.attenuation.gain(it.length_m as f32);
        let arrivals = self.arrivals(cue, occlusions);
        let best = (0..arrivals.len())
            .rev()
            .max_by(|&a, &b| loudness(&arrivals[a]).total_cmp(&loudness(&arrivals[b])))?;
        let way = best.checked_sub(1).map_or(&self.ways.direct, |index| &self.ways.through[index]);
        let occlusion = occlusions.get(best).copied().flatten();

        let mut route = Route::default();
        let edge = occlusion
            .map(|it| it.apparent)
            .filter(|edge| edge.distance(way.last()) > HEAD_RADIUS_M);
        route.points = way
            .points
            .iter()
            .copied()
            .chain(edge)
            .chain([self.ear.position])
            .map(Into::into)
            .collect();
        route.bands_db = band_gains.map(|gain| (20.0 * gain.log10()).max(-120.0));
        // The rooms of a level that has just been replaced mean nothing in this one.
        let level = scenery.current().filter(|level| self.level == Some(level.since));
        if let Some(site) = level.map(|level| &level.site) {
            route.past.extend(way.portals.iter().map(|&portal| site.landmark(portal)));
            route
                .past
                .extend((best == 0).then(|| site.barrier(self.ways.rooms)).into_iter().flatten());
        }
        route
            .past
            .extend(occlusion.map(|it| Landmark::Part(scenery.part_name(it.part).to_owned())));
        Some(route)
    }

    /// The room that it is in, if that is not its listener's.
    pub(super) fn other_room(&self) -> Option<RoomId> {
        Some(self.ways.rooms[0]).filter(|&room| room != self.ways.rooms[1])
    }

    /// Where it is nearest to its listener.
    pub(super) fn source(&self) -> DVec3 {
        self.ways.direct.points[0]
    }

    /// Towards where it seems to be from the mixer's listener.
    pub fn direction(&self) -> Option<Vec3> {
        self.path.map(|path| path.direction.into())
    }

    fn occlusions(&self, id: VoiceId, occluder: &Occluder) -> [Option<Occlusion>; 2] {
        [0, 1].map(|index| occluder.get(leg_id(id, index)).filter(|it| !it.is_clear()))
    }

    /// The straight line, then each way through portals.
    fn arrivals(
        &self,
        cue: &Cue,
        [direct, through]: [Option<Occlusion>; 2],
    ) -> SmallVec<[Arrival; 4]> {
        let ear = self.ear.position;
        // A shape closes round a listener who comes to it, as it would if it had a radius.
        let least_spread_m =
            if self.shape.is_some() { cue.attenuation.min_distance_m / 2.0 } else { 0.0 };
        let spread_m = f64::from(cue.radiation.spread_m.max(least_spread_m));
        let arrive = |way: &Way, gains: Bands, towards: DVec3, occlusion: Option<Occlusion>| {
            let length_m = way.length_m;
            let towards = occlusion.map_or(towards, |it| (it.apparent - ear).normalize_or_zero());
            Arrival {
                gains,
                length_m,
                bearing: towards * length_m / length_m.hypot(spread_m).max(HEAD_RADIUS_M),
            }
        };
        let way = &self.ways.direct;
        let towards = match &self.shape {
            Some(shape) => shape.bearing(self.position, ear),
            None => (way.last() - ear).normalize_or_zero(),
        };
        // A room's wall and the triangles that model it are one wall.
        let blocked = direct.map_or(CLEAR, |it| it.band_gains);
        let gains = std::array::from_fn(|band| way.gains[band].min(blocked[band]));
        let mut arrivals = SmallVec::from_iter([arrive(way, gains, towards, direct)]);
        for (index, way) in self.ways.through.iter().enumerate() {
            let beyond = (way.points[way.points.len() - 2] - way.last()).normalize_or_zero();
            let towards = (way.last() + beyond * BEYOND_DOOR_M - ear).normalize_or_zero();
            // Only the best way is traced, and the others must not outshine it for that alone.
            let gains = product(way.gains, through.map_or(CLEAR, |it| it.band_gains));
            arrivals.push(arrive(way, gains, towards, through.filter(|_| index == 0)));
        }
        arrivals
    }
}

fn leg_id(voice: VoiceId, index: u64) -> u64 {
    2 * voice.0 + index
}
