//! The two weapons.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::ticks;
use crate::random::Random;

/// What a player is holding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Weapon {
    /// Quick and true.
    Rifle,
    /// Slow, and deadly up close.
    Shotgun,
}

pub(super) struct Specification {
    pub period_ticks: u32,
    pub magazine: u8,
    pub pellets: u8,
    pub damage: f32,
    pub spread_radians: f32,
    pub range_m: f32,
}

impl Weapon {
    pub(super) const fn specification(self) -> Specification {
        match self {
            Self::Rifle => Specification {
                period_ticks: ticks(0.117),
                magazine: 24,
                pellets: 1,
                damage: 13.0,
                spread_radians: 0.03,
                range_m: 26.0,
            },
            Self::Shotgun => Specification {
                period_ticks: ticks(0.7),
                magazine: 5,
                pellets: 8,
                damage: 12.0,
                spread_radians: 0.16,
                range_m: 13.0,
            },
        }
    }

    /// The rounds in a full magazine.
    pub const fn magazine(self) -> u8 {
        self.specification().magazine
    }

    /// The direction of each pellet of a shot. It follows from the tick, so all machines agree.
    pub(super) fn pellets(self, facing: Vec2, tick: u32) -> impl Iterator<Item = Vec2> {
        let Specification { pellets, spread_radians: spread, .. } = self.specification();
        let mut random = Random::new("pellets", tick);
        (0..pellets).map(move |_| Vec2::from_angle(random.between(-spread, spread)).rotate(facing))
    }
}
