//! The shortest way round a barrier, found with rays alone.
//!
//! A way round has two bends. Each starts where the straight line meets the barrier, one on the
//! listener's side and one on the source's, and slides along that face towards some side until
//! the three legs are clear. On a screen or a corner the two meet at the edge. On a thick wall or
//! a building they are its two edges.

use std::f64::consts::{FRAC_PI_4, FRAC_PI_8};

use cuecast_shared::hash;
use glam::DVec3;

use super::caster::Caster;
use super::walls::Barrier;

/// The longest detour that is looked for. By then it is quieter than a concrete wall.
pub(super) const MAX_DETOUR_M: f64 = 16.0;
/// An opening narrower than this, such as the gap under a door, is not a way round.
const MIN_OPENING_M: f64 = 0.12;
/// Level steps are this long near the straight line, so that none steps over a doorway.
const DOORWAY_M: f64 = 0.7;
/// Another side takes over only if its detour is this share of the best, or the sound would flit
/// between two that are alike.
const BETTER: f64 = 0.9;
/// The sides, in eighths of a turn from level. Most ways round are level, or over the top.
const SIDES: [f64; 8] = [0.0, 4.0, 2.0, 1.0, 3.0, 6.0, 5.0, 7.0];

/// A clear path from a listener to a source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Detour {
    /// The bend that the listener sees, and the one that the source sees. They may be the same.
    pub bends: [DVec3; 2],
    /// The direction in which it leaves the straight line.
    side: DVec3,
    /// Where the bends were when they first cleared the barrier, which the next search starts from.
    clearing: [DVec3; 2],
}

impl Detour {
    /// How much longer it is than the straight line between these ends.
    pub fn extra_m(&self, ends: [DVec3; 2]) -> f64 {
        extra_m(ends, self.bends)
    }

    /// How much of that is owed to its having two bends, and not just the sharper one.
    pub fn second_bend_m(&self, ends: [DVec3; 2]) -> f64 {
        let [near, far] = self.bends.map(|bend| extra_m(ends, [bend; 2]));
        (self.extra_m(ends) - near.max(far)).max(0.0)
    }

    /// How far it strays from the straight line between these ends.
    pub fn depth_m(&self, [from, to]: [DVec3; 2]) -> f64 {
        let along = (to - from).normalize_or_zero();
        let [near, far] = self.bends.map(|bend| (bend - from).cross(along).length());
        near.max(far)
    }
}

fn extra_m([from, to]: [DVec3; 2], [near, far]: [DVec3; 2]) -> f64 {
    (from.distance(near) + near.distance(far) + far.distance(to) - from.distance(to)).max(0.0)
}

/// Finds a way round, starting from the last one if there was one.
///
/// Every search tries each side once, which finds the way round anything convex. One with a
/// `sweep` number also steps along each side, which finds openings. Sweep 0 keeps to the eight
/// main sides, and each later one looks in other places.
pub(super) fn find(
    caster: &mut Caster,
    barrier: &Barrier,
    last: Option<&Detour>,
    sweep: Option<u32>,
) -> Option<Detour> {
    let along = (barrier.ends[1] - barrier.ends[0]).try_normalize()?;
    let mut search = Search { caster, barrier, along, best: None };
    if let Some(last) = last {
        search.follow(last);
    }
    // A way that was just lost is worth a sweep, since the sound would otherwise drop.
    let sweep = sweep.or((last.is_some() && search.best.is_none()).then_some(0));
    let level = along.cross(DVec3::Y).try_normalize().unwrap_or(DVec3::X);
    let up = level.cross(along);
    let followed = search.best.map(|best| best.slide.side);
    let number = sweep.unwrap_or(0);
    let chance =
        |salt| if number == 0 { 0.5 } else { hash::unit(hash::combine(number.into(), salt)) };
    for turn in 0..SIDES.len() {
        // Each sweep starts elsewhere, so that a budget too small for one gets round in the end.
        let eighths = SIDES[(turn + number as usize) % SIDES.len()];
        let is_level = eighths % 4.0 == 0.0;
        let skew = if is_level { 0.0 } else { chance(0) - 0.5 };
        let (sin, cos) = ((eighths + skew) * FRAC_PI_4).sin_cos();
        let side = level * cos + up * sin;
        if sweep.is_some() {
            search.step_along(side, is_level, 0.5 + chance(1));
        } else if followed.is_none_or(|followed| followed.dot(side) < FRAC_PI_8.cos()) {
            search.try_side(side, BETTER);
        }
    }
    search.turn(if last.is_some() { &[0.15] } else { &[0.4, 0.2, 0.1] });
    search.finish()
}

struct Search<'a, 'b> {
    caster: &'a mut Caster<'b>,
    barrier: &'a Barrier,
    along: DVec3,
    best: Option<Way>,
}

/// An open way round, with both bends slid equally far.
#[derive(Clone, Copy)]
struct Way {
    slide: Slide,
    reach_m: f64,
    extra_m: f64,
}

/// The two lines on which the bends slide towards one side.
#[derive(Clone, Copy)]
struct Slide {
    side: DVec3,
    starts: [DVec3; 2],
    directions: [DVec3; 2],
}

impl Slide {
    fn bends(&self, reach_m: f64) -> [DVec3; 2] {
        [0, 1].map(|end| self.starts[end] + self.directions[end] * reach_m)
    }
}

impl Search<'_, '_> {
    fn slide(&self, side: DVec3) -> Slide {
        let directions = self.barrier.faces.map(|face| {
            let squareness = self.along.dot(face.normal);
            let in_face = side * squareness - self.along * side.dot(face.normal);
            (in_face * squareness.signum()).normalize_or(side)
        });
        Slide { side, starts: self.barrier.faces.map(|face| face.stand_off()), directions }
    }

    /// Looks for the last way round near where it was: on the same side, which suits a long
    /// edge, or else at the same place, which suits a window.
    fn follow(&mut self, last: &Detour) {
        let offsets = last.clearing.map(|bend| bend - self.barrier.ends[0]);
        for side in [last.side, offsets[0] + offsets[1]] {
            let Some(side) = side.reject_from_normalized(self.along).try_normalize() else {
                continue;
            };
            let slide = self.slide(side);
            let reaches =
                [0, 1].map(|end| offsets[end].dot(side) / slide.directions[end].dot(side));
            let was_m = reaches[0].min(reaches[1]).clamp(0.0, self.reach_m(&slide, 1.0));
            let mut blocked_m = None;
            for further_m in [0.05, 0.25, 0.7] {
                let reach_m = was_m + further_m;
                if self.is_open(&slide, reach_m) {
                    let back_m = (was_m - 0.1).max(0.0);
                    match blocked_m {
                        Some(blocked_m) => self.tighten(&slide, blocked_m, reach_m),
                        None if self.is_open(&slide, back_m) => self.tighten(&slide, 0.0, back_m),
                        None => self.tighten(&slide, back_m, reach_m),
                    }
                    break;
                }
                blocked_m = Some(reach_m);
            }
            if self.best.is_some() {
                return;
            }
        }
    }

    /// Tries one side, as far out as would beat the best so far. Returns whether it did.
    fn try_side(&mut self, side: DVec3, share: f64) -> bool {
        let slide = self.slide(side);
        let (reach_m, before_m) = (self.reach_m(&slide, share), self.best_m());
        if self.is_open(&slide, reach_m) {
            self.tighten(&slide, 0.0, reach_m);
        }
        self.best_m() < before_m
    }

    /// Steps out along one side until a way is open, or could not beat the best so far.
    fn step_along(&mut self, side: DVec3, is_level: bool, stride: f64) {
        let slide = self.slide(side);
        let limit_m = self.reach_m(&slide, BETTER);
        let (mut blocked_m, mut reach_m) = (0.0, 0.5 * stride);
        while blocked_m < limit_m && !self.caster.ran_out() {
            reach_m = reach_m.min(limit_m);
            if self.is_open(&slide, reach_m) {
                return self.tighten(&slide, blocked_m, reach_m);
            }
            blocked_m = reach_m;
            reach_m += match is_level {
                true if reach_m < 8.0 => DOORWAY_M,
                true => 0.3 * reach_m,
                false => reach_m,
            };
        }
    }

    /// Turns the best way about the straight line by each angle, which moves it along its edge.
    fn turn(&mut self, angles: &[f64]) {
        for angle in angles {
            let Some(Way { slide: Slide { side, .. }, .. }) = self.best else { return };
            let (sin, cos) = angle.sin_cos();
            let across = self.along.cross(side) * sin;
            if !self.try_side(side * cos + across, 0.97) {
                self.try_side(side * cos - across, 0.97);
            }
        }
    }

    /// Pulls an open way tight against its edge, and keeps it if it is the best.
    fn tighten(&mut self, slide: &Slide, blocked_m: f64, open_m: f64) {
        let reach_m = bisect(blocked_m, open_m, |reach_m| self.is_open(slide, reach_m));
        let extra_m = extra_m(self.barrier.ends, slide.bends(reach_m));
        let wide_m = reach_m + MIN_OPENING_M;
        let [near, far] = slide.bends(wide_m);
        if extra_m < self.best_m() && (open_m >= wide_m || self.caster.is_clear(near, far)) {
            self.best = Some(Way { slide: *slide, reach_m, extra_m });
        }
    }

    /// Makes a detour of the best way, without a bend that it does not need, or slack in one.
    fn finish(self) -> Option<Detour> {
        let Self { caster, barrier: Barrier { ends, .. }, best, .. } = self;
        let Way { slide, reach_m, .. } = best?;
        let mut bends = slide.bends(reach_m);
        // A bend that only just clears its edge may need a little more room to see the other end.
        let roomier = slide.bends(reach_m + 2.0 * tolerance_m(reach_m));
        let mut trials = [(bends, 0), (bends, 1), (roomier, 0), (roomier, 1)].into_iter();
        if let Some((_, end)) =
            trials.find(|&(bends, end)| caster.is_clear(bends[end], ends[1 - end]))
        {
            bends = [bends[end]; 2];
        } else if bends[0].distance(bends[1]) > MIN_OPENING_M {
            for end in 0..2 {
                let other = bends[1 - end];
                let mut is_open = |reach_m| {
                    let bend = slide.bends(reach_m)[end];
                    caster.is_clear(bend, other) && caster.is_clear(bend, ends[end])
                };
                let shorter_m = reach_m - 3.0 * tolerance_m(reach_m);
                if shorter_m > 0.0 && is_open(shorter_m) {
                    bends[end] = slide.bends(bisect(0.0, shorter_m, is_open))[end];
                }
            }
        }
        Some(Detour { bends, side: slide.side, clearing: slide.bends(reach_m) })
    }

    fn is_open(&mut self, slide: &Slide, reach_m: f64) -> bool {
        let ([listener, source], [near, far]) = (self.barrier.ends, slide.bends(reach_m));
        // The middle leg is the shortest, and the likeliest to be blocked.
        [(near, far), (near, listener), (far, source)]
            .into_iter()
            .all(|(from, to)| self.caster.is_clear(from, to))
    }

    fn best_m(&self) -> f64 {
        self.best.map_or(MAX_DETOUR_M, |best| best.extra_m)
    }

    /// How far the bends can slide before the detour is `share` of the best so far.
    fn reach_m(&self, slide: &Slide, share: f64) -> f64 {
        let ends = self.barrier.ends;
        let allowed_m = if self.best.is_some() { self.best_m() * share } else { MAX_DETOUR_M };
        // The detour is convex in the reach, so Newton's method closes in from above.
        let mut reach_m = ends[0].distance(ends[1]) + allowed_m;
        for _ in 0..16 {
            let [near, far] = slide.bends(reach_m);
            let [first, second] = slide.directions;
            let legs =
                [(near - ends[0], first), (far - near, second - first), (far - ends[1], second)];
            let (mut excess_m, mut slope) = (-ends[0].distance(ends[1]) - allowed_m, 0.0);
            for (leg, growth) in legs {
                let length_m = leg.length().max(1e-9);
                excess_m += length_m;
                slope += leg.dot(growth) / length_m;
            }
            if excess_m < 0.01 * allowed_m || slope <= 0.0 {
                break;
            }
            reach_m -= excess_m / slope;
        }
        reach_m.max(0.0)
    }
}

/// How closely an edge is found. An error of this size is worth about a third of a decibel.
fn tolerance_m(reach_m: f64) -> f64 {
    0.005 + 0.02 * reach_m
}

/// The least reach that is open, between one that is not and one that is.
fn bisect(mut blocked_m: f64, mut open_m: f64, mut is_open: impl FnMut(f64) -> bool) -> f64 {
    while open_m - blocked_m > tolerance_m(open_m) {
        let middle_m = blocked_m.midpoint(open_m);
        *if is_open(middle_m) { &mut open_m } else { &mut blocked_m } = middle_m;
    }
    open_m
}
