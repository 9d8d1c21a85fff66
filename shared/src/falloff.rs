//! How a sound gets quieter with distance.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::More;

/// The shape of a [`Falloff`] between its two distances.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Rolloff {
    /// Loses about the same number of decibels with each metre, and ends in silence.
    #[default]
    Natural,
    /// Halves with each doubling of distance, as in open air.
    Inverse,
    /// Falls in a straight line.
    Linear,
    /// Quarters with each doubling of distance.
    Exponential,
    /// Straight lines between `[distance in metres, gain]` points, level beyond the two ends.
    Curve(Arc<[[f32; 2]]>),
}

/// Full volume within `min_distance_m`, silence from `max_distance_m`, and a rolloff between.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Falloff {
    /// The shape between the two distances.
    pub rolloff: Rolloff,
    /// Nearer than this, the sound gets no louder.
    pub min_distance_m: f32,
    /// The sound's range.
    pub max_distance_m: f32,
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

/// Why a [`Falloff`] makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` {problem}")]
pub struct FalloffError {
    /// The bank key at fault.
    pub key: &'static str,
    /// What it should have been.
    pub problem: &'static str,
}

impl Default for Falloff {
    fn default() -> Self {
        Self { rolloff: Rolloff::Natural, min_distance_m: 4.0, max_distance_m: 44.0, more: More }
    }
}

impl Falloff {
    /// The most points in a [`Rolloff::Curve`].
    const MAX_CURVE_POINTS: usize = 32;
    /// The longest range: 1,000 km.
    pub(crate) const MAX_RANGE_M: f32 = 1e6;
    /// The natural rolloff heads for this gain (-40 dB), and is lowered by it to end at zero.
    /// A smaller value would leave the outer half of every range too quiet to hear.
    #[doc(hidden)]
    pub const NATURAL_FLOOR: f32 = 0.01;
    /// Rolloffs that would not reach zero fade out over this last share of their span, so that a
    /// listener who crosses the range hears no step.
    #[doc(hidden)]
    pub const EDGE_FADE: f32 = 0.05;

    /// The gain at a distance, from 0 to 1.
    pub fn gain(&self, distance_m: f32) -> f32 {
        if distance_m <= self.min_distance_m {
            return match &self.rolloff {
                Rolloff::Curve(points) => read_curve(points, self.min_distance_m),
                _ => 1.0,
            };
        }
        if distance_m >= self.max_distance_m || distance_m.is_nan() {
            return 0.0;
        }
        let along =
            (distance_m - self.min_distance_m) / (self.max_distance_m - self.min_distance_m);
        let edge = ((1.0 - along) / Self::EDGE_FADE).min(1.0);
        let floor = Self::NATURAL_FLOOR;
        match &self.rolloff {
            Rolloff::Natural => (floor.powf(along) - floor) / (1.0 - floor),
            Rolloff::Linear => 1.0 - along,
            Rolloff::Inverse => edge * self.min_distance_m / distance_m,
            Rolloff::Exponential => edge * (self.min_distance_m / distance_m).powi(2),
            Rolloff::Curve(points) => {
                let at_range = read_curve(points, self.max_distance_m);
                read_curve(points, distance_m) * if at_range > 0.0 { edge } else { 1.0 }
            }
        }
    }

    /// The same shape, stretched or shrunk to end at another range.
    #[must_use]
    #[doc(hidden)]
    pub fn with_range(&self, range_m: f32) -> Self {
        let scale = range_m / self.max_distance_m;
        let rolloff = match &self.rolloff {
            Rolloff::Curve(points) => Rolloff::Curve(
                points.iter().map(|&[metres, gain]| [metres * scale, gain]).collect(),
            ),
            named => named.clone(),
        };
        Self {
            rolloff,
            min_distance_m: self.min_distance_m * scale,
            max_distance_m: range_m,
            more: More,
        }
    }

    /// Checks that the distances and the curve make sense.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), FalloffError> {
        let require = |holds: bool, key: &'static str, problem: &'static str| {
            if holds { Ok(()) } else { Err(FalloffError { key, problem }) }
        };
        let (min, max) = (self.min_distance_m, self.max_distance_m);
        if let Rolloff::Curve(points) = &self.rolloff {
            let sane = |&[distance, gain]: &[f32; 2]| {
                (0.0..=Self::MAX_RANGE_M).contains(&distance) && (0.0..=1.0).contains(&gain)
            };
            let count = (2..=Self::MAX_CURVE_POINTS).contains(&points.len());
            require(count, "rolloff", "needs 2 to 32 points")?;
            require(points.iter().all(sane), "rolloff", "points are [metres, gain from 0 to 1]")?;
            let rising = points.windows(2).all(|pair| pair[0][0] < pair[1][0]);
            require(rising, "rolloff", "points must go from near to far")?;
        }
        require(min >= 0.0 && min.is_finite(), "min_distance", "must be 0 or more")?;
        require(max > min, "max_distance", "must be greater than `min_distance`")?;
        require(max <= Self::MAX_RANGE_M, "max_distance", "must be at most 1,000,000 m")?;
        let divides = matches!(self.rolloff, Rolloff::Inverse | Rolloff::Exponential);
        require(!divides || min > 0.0, "min_distance", "must be above 0 for this rolloff")
    }
}

fn read_curve(points: &[[f32; 2]], at: f32) -> f32 {
    let next = points.partition_point(|point| point[0] <= at);
    match (next.checked_sub(1).map(|index| points[index]), points.get(next)) {
        (Some([x0, y0]), Some(&[x1, y1])) => y0 + (y1 - y0) * (at - x0) / (x1 - x0),
        (Some([_, y]), None) | (None, Some(&[_, y])) => y,
        (None, None) => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn falloff(rolloff: Rolloff) -> Falloff {
        Falloff { rolloff, ..Falloff::default() }
    }

    fn curve(points: &[[f32; 2]]) -> Falloff {
        falloff(Rolloff::Curve(points.into()))
    }

    #[test]
    fn each_rolloff_follows_its_formula() {
        assert_eq!(falloff(Rolloff::Linear).gain(24.0), 0.5);
        assert_eq!(falloff(Rolloff::Inverse).gain(16.0), 0.25);
        assert_eq!(falloff(Rolloff::Exponential).gain(8.0), 0.25);
        assert!((falloff(Rolloff::Natural).gain(24.0) - 0.09 / 0.99).abs() < 1e-6);
        assert_eq!(curve(&[[4.0, 1.0], [12.0, 0.5], [44.0, 0.0]]).gain(8.0), 0.75);
    }

    #[test]
    fn every_rolloff_falls_from_full_to_silent_without_a_step() {
        let named = [Rolloff::Natural, Rolloff::Inverse, Rolloff::Linear, Rolloff::Exponential];
        for falloff in named.map(falloff).into_iter().chain([curve(&[[4.0, 1.0], [9.0, 0.8]])]) {
            let gains: Vec<f32> = (0..=4500).map(|cm| falloff.gain(cm as f32 / 100.0)).collect();
            assert_eq!((gains[400], gains[4400]), (1.0, 0.0));
            assert!(gains.windows(2).all(|g| (0.0..0.006).contains(&(g[0] - g[1]))), "{falloff:?}");
        }
    }

    #[test]
    fn a_curve_that_starts_below_full_volume_stays_there_inside_its_first_point() {
        let quiet = curve(&[[4.0, 0.5], [44.0, 0.0]]);
        assert_eq!([0.0, 4.0].map(|metres| quiet.gain(metres)), [0.5; 2]);
        assert!((quiet.gain(4.01) - 0.5).abs() < 1e-3);
    }

    #[test]
    fn nonsense_names_its_key() {
        let key = |falloff: Falloff| falloff.validate().unwrap_err().key;
        assert_eq!(key(Falloff { max_distance_m: 4.0, ..Falloff::default() }), "max_distance");
        assert_eq!(
            key(Falloff { min_distance_m: 0.0, ..falloff(Rolloff::Inverse) }),
            "min_distance"
        );
        assert_eq!(key(curve(&[[9.0, 1.0], [4.0, 0.0]])), "rolloff");
    }
}
