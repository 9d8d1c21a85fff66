//! What a surface does to sound, in three bands.

use serde::{Deserialize, Serialize};

use crate::More;

/// What a surface does to bass (under 300 Hz), middle, and treble (over 3.2 kHz).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// The share of energy that a reflection loses, from 0 to 1.
    pub absorption: [f32; 3],
    /// The share of amplitude that passes one wall of it, from 0 to 1.
    pub transmission: [f32; 3],
    #[doc(hidden)]
    #[serde(skip)]
    pub more: More,
}

/// A share in a [`Material`] that is not from 0 to 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("its {property} is {value}, and must be from 0 to 1")]
pub struct MaterialError {
    property: &'static str,
    value: f32,
}

const fn material(absorption: [f32; 3], transmission: [f32; 3]) -> Material {
    Material { absorption, transmission, more: More }
}

/// Absorption is typical of the real thing. Walls pass far more than real ones, which lose 40 dB
/// and up, because a player expects to hear a fight next door over the rest of the mix.
const BUILT_IN: &[(&str, Material)] = &[
    ("acoustic_tile", material([0.40, 0.75, 0.70], [0.45, 0.18, 0.04])),
    ("brick", material([0.03, 0.04, 0.07], [0.14, 0.04, 0.008])),
    ("carpet", material([0.08, 0.35, 0.60], [0.20, 0.05, 0.008])),
    ("concrete", Material::CONCRETE),
    ("curtain", material([0.12, 0.50, 0.60], [0.90, 0.70, 0.40])),
    ("earth", material([0.15, 0.40, 0.55], [0.05, 0.01, 0.002])),
    ("fence", material([0.90, 0.90, 0.88], [1.00, 0.97, 0.92])),
    ("foliage", material([0.85, 0.80, 0.80], [0.95, 0.80, 0.50])),
    ("glass", material([0.25, 0.10, 0.04], [0.45, 0.20, 0.07])),
    ("grass", material([0.15, 0.60, 0.85], [0.05, 0.01, 0.002])),
    ("gravel", material([0.30, 0.65, 0.80], [0.06, 0.015, 0.003])),
    ("metal", material([0.10, 0.05, 0.04], [0.25, 0.08, 0.025])),
    ("plaster", material([0.20, 0.06, 0.06], [0.35, 0.11, 0.025])),
    ("rock", material([0.05, 0.08, 0.12], [0.05, 0.01, 0.002])),
    ("snow", material([0.45, 0.85, 0.95], [0.30, 0.06, 0.005])),
    ("soundproof", material([0.10, 0.10, 0.10], [0.0, 0.0, 0.0])),
    ("tile", material([0.01, 0.015, 0.02], [0.16, 0.05, 0.01])),
    ("water", material([0.01, 0.01, 0.02], [0.12, 0.04, 0.005])),
    ("wood", material([0.18, 0.10, 0.08], [0.40, 0.14, 0.03])),
];

impl Material {
    const CONCRETE: Self = material([0.02, 0.03, 0.05], [0.10, 0.025, 0.005]);

    /// One of the built-in materials, by one of their [`names`](Self::names).
    pub fn named(name: &str) -> Option<Self> {
        BUILT_IN.iter().find(|(known, _)| *known == name).map(|&(_, material)| material)
    }

    /// The names of the built-in materials, in alphabetical order.
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        BUILT_IN.iter().map(|&(name, _)| name)
    }

    /// Checks that every share is from 0 to 1.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), MaterialError> {
        let properties = [("absorption", self.absorption), ("transmission", self.transmission)];
        for (property, shares) in properties {
            if let Some(&value) = shares.iter().find(|share| !(0.0..=1.0).contains(*share)) {
                return Err(MaterialError { property, value });
            }
        }
        Ok(())
    }
}

/// Concrete.
impl Default for Material {
    fn default() -> Self {
        Self::CONCRETE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_wall_is_valid_and_passes_bass_best() {
        assert!(Material::names().is_sorted());
        for name in Material::names() {
            let material = Material::named(name).unwrap();
            assert_eq!(material.validate(), Ok(()), "{name}");
            assert!(material.transmission.is_sorted_by(|lower, upper| lower >= upper), "{name}");
        }
    }

    #[test]
    fn a_share_outside_0_to_1_is_named() {
        for value in [-0.1, 1.5, f32::NAN] {
            let bad = Material { transmission: [0.5, value, 0.5], ..Material::default() };
            let message = bad.validate().unwrap_err().to_string();
            assert_eq!(message, format!("its transmission is {value}, and must be from 0 to 1"));
        }
    }
}
