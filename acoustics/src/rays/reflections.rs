//! Early reflections: rays find the surfaces nearby, and image sources give the exact paths.

use cuecast_shared::is_in_world;
use glam::DVec3;

use super::Obstacles;
use super::caster::{Caster, Face, LIFT, upward_direction};

/// The most reflections of one sound.
pub const MAX_TAPS: usize = 8;
/// How far a surface may be from the source or the listener.
const REACH_M: f64 = 100.0;
/// How many of the nearest surfaces are tried in pairs.
const PAIRED: usize = 10;
/// A reflection less than half a millisecond late would only colour the sound, as that from the
/// floor under a footstep does.
const MIN_EXTRA_M: f64 = 0.17;
/// Faces within this of one plane are one mirror, and images this close are one reflection.
const SAME_M: f64 = 0.05;

/// One reflection, as the listener hears it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tap {
    /// How far it travels.
    pub length_m: f32,
    /// How much farther that is than the straight line.
    pub extra_m: f32,
    /// The unit vector from the listener to where it comes from.
    pub direction: [f32; 3],
    /// The share of amplitude that its surfaces return, by band. Distance is not in it.
    pub band_gains: [f32; 3],
    /// Where it last bounces.
    pub point: DVec3,
}

impl Tap {
    /// Its amplitude in the middle band, beside that of the same sound heard straight through open
    /// air. A source nearer than a metre counts as a metre away, so one's own shot has an echo.
    pub fn gain(&self) -> f32 {
        self.band_gains[1] * ((self.length_m - self.extra_m).max(1.0) / self.length_m).min(1.0)
    }
}

/// The strongest reflections of one or two bounces, strongest first, from at most `rays` rays.
///
/// Half of the rays look for surfaces, and the rest check paths. 64 are enough for a plain room.
pub fn reflections(
    obstacles: &dyn Obstacles,
    source: DVec3,
    listener: DVec3,
    rays: usize,
) -> Vec<Tap> {
    if !is_in_world(source) || !is_in_world(listener) {
        return Vec::new();
    }
    let mut caster = Caster::new(obstacles, rays);
    let ends = [listener + LIFT, source + LIFT];
    let mirrors = find_mirrors(&mut caster, ends, rays / 2);

    let singles = mirrors.iter().map(|mirror| Route::new(ends, &[mirror]));
    let paired = &mirrors[..mirrors.len().min(PAIRED)];
    let pairs = paired.iter().flat_map(|a| paired.iter().map(move |b| Route::new(ends, &[a, b])));
    let mut routes: Vec<Route> = singles.chain(pairs).flatten().collect();
    routes.sort_by(|a, b| b.promise.total_cmp(&a.promise));

    let (mut taps, mut images) = (Vec::new(), Vec::<DVec3>::new());
    for route in routes {
        if taps.len() == MAX_TAPS || caster.left() < 2 {
            break;
        }
        // The lift only kept the rays off the floor, and must not change a delay.
        let image = route.mirrors().rev().fold(source, mirrored);
        let length_m = image.distance(listener);
        let extra_m = length_m - source.distance(listener);
        if extra_m >= MIN_EXTRA_M
            && images.iter().all(|other| other.distance(image) > SAME_M)
            && let Some(band_gains) = route.check(&mut caster, ends)
        {
            images.push(image);
            taps.push(Tap {
                length_m: length_m as f32,
                extra_m: extra_m as f32,
                direction: ((image - listener) / length_m).as_vec3().into(),
                band_gains,
                point: route.bounces[0].1,
            });
        }
    }
    taps.sort_by(|a, b| b.gain().total_cmp(&a.gain()));
    taps
}

/// The distinct planes that the two ends see, nearest first.
fn find_mirrors(caster: &mut Caster, ends: [DVec3; 2], rays: usize) -> Vec<Face> {
    // Most walls are square to the axes, and the far end of a corridor is easily missed otherwise.
    let axes = [DVec3::NEG_Y, DVec3::Y, DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z];
    let squarely = axes.into_iter().flat_map(|axis| ends.map(|end| (end, axis)));
    let evenly = (0..).map(|index: u32| {
        let direction = upward_direction(index / 2) * [1.0, -1.0][index as usize % 2];
        (ends[(index.count_ones() % 2) as usize], direction)
    });
    let mut mirrors: Vec<Face> = Vec::new();
    for (origin, direction) in squarely.chain(evenly).take(rays) {
        if let Some(face) = caster.cast(origin, direction, REACH_M)
            && !mirrors.iter().any(|mirror| is_on(&face, mirror))
        {
            mirrors.push(face);
        }
    }
    let remoteness = |face: &Face| face.height_of(ends[0]).abs() + face.height_of(ends[1]).abs();
    mirrors.sort_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
    mirrors
}

fn is_on(face: &Face, mirror: &Face) -> bool {
    face.normal.dot(mirror.normal) > 0.999 && mirror.height_of(face.point).abs() < SAME_M
}

fn mirrored(point: DVec3, mirror: &Face) -> DVec3 {
    point - mirror.normal * (2.0 * mirror.height_of(point))
}

fn returned(face: &Face) -> [f32; 3] {
    face.material.absorption.map(|absorbed| (1.0 - absorbed).sqrt())
}

/// A path that would exist if its mirrors were endless and nothing were in the way.
struct Route<'a> {
    /// Each mirror and the point on it, from the listener's end.
    bounces: smallvec::SmallVec<[(&'a Face, DVec3); 2]>,
    /// How strong it would be.
    promise: f64,
}

impl<'a> Route<'a> {
    fn new([listener, source]: [DVec3; 2], mirrors: &[&'a Face]) -> Option<Self> {
        let mut route = Self { bounces: Default::default(), promise: 1.0 };
        let mut from = listener;
        for (index, &mirror) in mirrors.iter().enumerate() {
            let image = mirrors[index..].iter().rev().fold(source, |point, it| mirrored(point, it));
            let (before_m, behind_m) = (mirror.height_of(from), -mirror.height_of(image));
            let is_repeat = index > 0 && std::ptr::eq(mirror, mirrors[index - 1]);
            // A bounce exactly in a corner is on both of its mirrors.
            if before_m < -1e-6 || behind_m <= 0.0 || is_repeat {
                return None;
            }
            if index == 0 {
                route.promise /= image.distance(listener);
            }
            route.promise *= f64::from(returned(mirror)[1]);
            from = from.lerp(image, before_m / (before_m + behind_m));
            route.bounces.push((mirror, from));
        }
        (route.promise > 0.0).then_some(route)
    }

    fn mirrors(&self) -> impl DoubleEndedIterator<Item = &'a Face> {
        self.bounces.iter().map(|&(mirror, _)| mirror)
    }

    /// Follows it with rays. If it is real, returns the share of amplitude that it carries.
    fn check(&self, caster: &mut Caster, [listener, source]: [DVec3; 2]) -> Option<[f32; 3]> {
        let (mut from, mut gains) = (listener, [1.0; 3]);
        for &(mirror, point) in &self.bounces {
            let length_m = from.distance(point);
            // In a corner, a ray could meet either mirror first, and there is no room for another.
            let in_corner = self.bounces.iter().all(|(_, other)| other.distance(point) < SAME_M);
            let face = if in_corner && from != listener {
                *mirror
            } else {
                let face = caster.cast(from, (point - from).try_normalize()?, length_m + SAME_M)?;
                let fits = |it: &Face| is_on(&face, it) && (in_corner || std::ptr::eq(it, mirror));
                self.mirrors().any(fits).then_some(face)?
            };
            gains = std::array::from_fn(|band| gains[band] * returned(&face)[band]);
            from = if in_corner {
                self.mirrors().fold(point, |point, it| point + it.stand_off() - it.point)
            } else {
                face.stand_off()
            };
        }
        caster.is_clear(from, source).then_some(gains)
    }
}
