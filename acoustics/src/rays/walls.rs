//! The walls on a straight line, from faces that may overlap, be buried or face either way.

use glam::DVec3;
use smallvec::SmallVec;

use super::caster::{Caster, Face, LIFT, STAND_OFF_M};

/// The most faces that are followed from the listener. The one nearest the source is added.
const MAX_FACES: usize = 16;
/// An end this little behind a surface is on it, as a bullet's impact is, and is not muffled by it.
const SKIN_M: f64 = 0.1;
/// Faces with no room to walk between them are one wall, whichever way they face.
const CAVITY_M: f64 = 0.75;
/// Faces this close together are one wall, unless they face each other across the gap.
const THICKNESS_M: f64 = 2.0;

/// What lies between a listener and a source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Barrier {
    /// The listener and the source, each moved clear of any surface that it is on.
    pub ends: [DVec3; 2],
    /// The face that each of those sees.
    pub faces: [Face; 2],
    /// The share of amplitude that passes all of the walls.
    pub transmission: [f32; 3],
    /// The part with the face that passes least.
    pub part: Option<u32>,
}

/// The barrier between two points, if there is one.
pub(super) fn between(caster: &mut Caster, listener: DVec3, source: DVec3) -> Option<Barrier> {
    let mut ends = [listener + LIFT, source + LIFT];
    let along = (source - listener).try_normalize()?;
    let mut faces = faces_along(caster, ends, along);
    faces.retain(|face| {
        let heights = ends.map(|end| face.height_of(end));
        for (end, height) in ends.iter_mut().zip(heights) {
            let towards_end = face.normal * height.signum();
            // Footsteps belong above their floor, so that the room below hears them through it.
            if height.abs() < SKIN_M && !(towards_end.y > 0.5 && stands_on_floor(caster, *end)) {
                *end -= towards_end * (height.abs() + STAND_OFF_M);
                return false;
            }
        }
        true
    });
    let (&first, &last) = (faces.first()?, faces.last()?);

    // A game's cast may report only the faces that a ray enters, so the far side needs its own.
    let [_, source] = ends;
    let reach_m = (source - last.point).dot(along) + STAND_OFF_M;
    let far = caster.cast(source, -along, reach_m);
    let far = far.unwrap_or(Face { normal: -last.normal, ..last });
    if faces.len() >= MAX_FACES / 2 && far.point.distance(last.point) > CAVITY_M {
        faces.push(Face { is_entry: !far.is_entry, ..far });
    }

    let passed = |face: &&Face| face.material.transmission[1];
    let part = faces.iter().min_by(|a, b| passed(a).total_cmp(&passed(b)))?.part;
    Some(Barrier { ends, faces: [first, far], transmission: transmission(&faces, along), part })
}

/// Whether what is just below a point faces up, and so is not the ceiling that it is in.
fn stands_on_floor(caster: &mut Caster, point: DVec3) -> bool {
    caster.cast(point, DVec3::NEG_Y, 2.0 * SKIN_M).is_some_and(|face| face.is_entry)
}

type Faces = SmallVec<[Face; MAX_FACES]>;

fn faces_along(caster: &mut Caster, [from, to]: [DVec3; 2], along: DVec3) -> Faces {
    let length_m = from.distance(to);
    let (mut faces, mut gone_m, mut step_m) = (Faces::new(), 0.0, STAND_OFF_M);
    while gone_m < length_m && faces.len() < MAX_FACES {
        let Some(face) = caster.cast(from + along * gone_m, along, length_m - gone_m) else {
            break;
        };
        // A physics engine answers "here" for as long as the ray starts inside a solid.
        step_m =
            if face.distance_m > 0.0 { STAND_OFF_M } else { (4.0 * step_m).min(CAVITY_M / 2.0) };
        gone_m += face.distance_m + step_m;
        faces.push(face);
    }
    faces
}

/// Groups faces into walls. Each passes what its most opaque face does, and walls multiply.
fn transmission(faces: &[Face], along: DVec3) -> [f32; 3] {
    let (mut total, mut wall) = ([1.0f32; 3], [1.0f32; 3]);
    for (index, face) in faces.iter().enumerate() {
        wall = std::array::from_fn(|band| wall[band].min(face.material.transmission[band]));
        let (before, after) = faces.split_at(index + 1);
        if after.is_empty() || is_air(before, after, along) {
            total = std::array::from_fn(|band| total[band] * wall[band]);
            wall = [1.0; 3];
        }
    }
    total
}

/// Whether the gap between two runs of faces parts two walls. In doubt it does not, because a
/// sound that is too loud is a smaller fault than one that is lost.
fn is_air(before: &[Face], after: &[Face], along: DVec3) -> bool {
    let (near, far) = (&before[before.len() - 1], &after[0]);
    let squareness = near.normal.dot(along).abs().max(far.normal.dot(along).abs());
    let gap_m = near.point.distance(far.point) * squareness;
    // A solid spans the gap if it is entered before it, and left after it.
    let is_spanned = has_unmatched(before.iter().rev().map(|face| face.is_entry))
        && has_unmatched(after.iter().map(|face| !face.is_entry));
    if !near.is_entry && far.is_entry {
        gap_m > if is_spanned { THICKNESS_M } else { CAVITY_M }
    } else {
        gap_m > THICKNESS_M && !is_spanned
    }
}

/// Whether at some point there have been more trues than falses.
fn has_unmatched(mut brackets: impl Iterator<Item = bool>) -> bool {
    let mut depth = 0;
    brackets.any(|opens| {
        depth += if opens { 1 } else { -1 };
        depth > 0
    })
}
