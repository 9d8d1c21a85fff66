//! What a barrier and the way round it do to a sound, and how that eases from one answer to the next.

use std::array::from_fn;

use glam::DVec3;

use super::detour::{Detour, MAX_DETOUR_M};
use super::walls::Barrier;

/// The wavelengths in the middle of the three bands: 160 Hz, 1 kHz and 6.3 kHz.
const WAVELENGTHS_M: [f32; 3] = [343.0 / 160.0, 343.0 / 1000.0, 343.0 / 6300.0];
/// Maekawa's curve starts at 5 dB, which would be a step at the shadow's border, and behind every
/// lamp post. So that much of the loss comes in over this depth, about the size of a source.
const PENUMBRA_M: f64 = 0.4;

/// How a sound arrives at the end of a straight leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occlusion {
    /// Factors on the amplitude of bass, middle and treble, against the straight line through open
    /// air. As in Maekawa's curve, they include what the longer way round costs.
    pub band_gains: [f32; 3],
    /// Where it seems to come from: the source, the edge that it bends round, or in between if
    /// it also comes through the wall.
    pub apparent: DVec3,
    /// The part in its way, if the obstacles name one.
    pub part: Option<u32>,
}

impl Occlusion {
    /// Whether nothing is in the way, so that the sound is to be left exactly as it is.
    pub fn is_clear(&self) -> bool {
        self.band_gains == [1.0; 3]
    }
}

/// An [`Occlusion`] in a form that can be eased, and that stays true while the ends move a little.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shadow {
    /// The fourth roots of the gains, in which equal steps sound about equal.
    loudness: [f32; 3],
    /// The share of the sound that comes round `edge`.
    bent: f32,
    edge: DVec3,
    part: Option<u32>,
}

impl Shadow {
    pub const NONE: Self = Self { loudness: [1.0; 3], bent: 0.0, edge: DVec3::ZERO, part: None };

    /// Adds the energy that goes round a barrier to what goes through it.
    pub fn new(ends: [DVec3; 2], barrier: &Barrier, detour: Option<&Detour>) -> Self {
        let Barrier { transmission: through, part, .. } = *barrier;
        let loudness = |gains: [f32; 3]| gains.map(|gain| gain.sqrt().sqrt());
        let Some(detour) = detour else {
            return Self { loudness: loudness(through), part, ..Self::NONE };
        };
        let extra_m = detour.extra_m(ends) as f32;
        let width_m = detour.bends[0].distance(detour.bends[1]) as f32;
        let second_bend_m = detour.second_bend_m(ends) as f32;
        // It fades to nothing before the search gives up on it.
        let fade = (2.0 - 2.0 * extra_m / MAX_DETOUR_M as f32).clamp(0.0, 1.0);
        let shade = (detour.depth_m(barrier.ends) / PENUMBRA_M).min(1.0) as f32;
        let scale = fade * fade * 3f32.powf(1.0 - shade);
        let round: [f32; 3] = from_fn(|band| {
            let unpassed = 1.0 - through[band].powi(2);
            let [extra, width, second_bend] =
                [extra_m, width_m, second_bend_m].map(|it| it / WAVELENGTHS_M[band]);
            unpassed * scale * diffracted_energy(extra, width, second_bend)
        });
        let energy: [f32; 3] = from_fn(|band| through[band].powi(2) + round[band]);

        let bent = shade * round[1] / energy[1].max(f32::MIN_POSITIVE);
        Self {
            loudness: loudness(energy.map(|energy| energy.min(1.0).sqrt())),
            bent,
            edge: detour.bends[0],
            part,
        }
    }

    /// Goes `share` of the way to `target`, and arrives exactly once the rest cannot be heard.
    pub fn ease(&mut self, target: &Self, share: f32) {
        let towards = |from: f32, to: f32| from + (to - from) * share;
        let is_near = |a: f32, b: f32| (a - b).abs() < 1e-3;
        let bent = towards(self.bent, target.bent);
        // An edge counts for as much as is heard from it, so a new one does not fly in from afar.
        let pull = if bent > 0.0 { target.bent * share / bent } else { 0.0 };
        *self = Self {
            loudness: from_fn(|band| towards(self.loudness[band], target.loudness[band])),
            bent,
            edge: self.edge.lerp(target.edge, pull.into()),
            part: target.part.or(self.part),
        };
        if (0..3).all(|band| is_near(self.loudness[band], target.loudness[band]))
            && is_near(self.bent, target.bent)
            && (target.bent == 0.0 || self.edge.distance_squared(target.edge) < 1e-4)
        {
            *self = *target;
        }
    }

    pub fn heard(&self, [listener, source]: [DVec3; 2]) -> Occlusion {
        let straight_m = listener.distance(source);
        let mut apparent = source;
        if self.bent > 0.0 {
            let (bent, to_edge) = (f64::from(self.bent), self.edge - listener);
            let straight = (source - listener).normalize_or_zero();
            let direction = straight.lerp(to_edge.normalize_or_zero(), bent).normalize_or(straight);
            apparent = listener + direction * (straight_m + (to_edge.length() - straight_m) * bent);
        }
        Occlusion {
            band_gains: self.loudness.map(|loudness| loudness.powi(4)),
            apparent,
            part: self.part,
        }
    }
}

/// Maekawa's curve as a formula, with the factor by which ISO 9613-2 extends it to a barrier whose
/// two edges are `width` apart. Lengths are in wavelengths.
fn diffracted_energy(extra: f32, width: f32, second_bend: f32) -> f32 {
    let width = (width / 5.0).powi(2);
    let thickness = (width + 1.0) / (width / 3.0 + 1.0);
    // The standard applies all of the factor as soon as the second edge is touched, which is a step.
    let thickness = thickness.min(1.0 + 10.0 * second_bend);
    1.0 / (3.0 + 40.0 * extra * thickness)
}
