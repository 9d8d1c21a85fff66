//! What sound asks of a level.

use cuecast_shared::level::Material;

/// Whatever stands in the way of sound. Implement it to use the game's own ray cast.
pub trait Obstacles {
    /// The nearest surface within `max_m` metres of `origin` along the unit vector `direction`.
    ///
    /// Leave out the bodies of whoever makes and hears the sound, or they will muffle it.
    fn cast(&self, origin: [f64; 3], direction: [f32; 3], max_m: f32) -> Option<Hit>;

    /// Whether [`cast`](Self::cast) would find anything. Most rays ask only this, so implement it
    /// if you have a quicker way to tell.
    fn blocks(&self, origin: [f64; 3], direction: [f32; 3], max_m: f32) -> bool {
        self.cast(origin, direction, max_m).is_some_and(|it| (0.0..=max_m).contains(&it.distance_m))
    }

    /// A number that changes whenever an obstacle does, so that sounds which stand still cost no
    /// rays. Without one, they are checked a few times a second.
    fn revision(&self) -> Option<u64> {
        None
    }
}

/// Where a ray met a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How far along the ray, in metres.
    pub distance_m: f32,
    /// The direction out of the surface's front, whichever side the ray came from.
    pub normal: [f32; 3],
    /// What the surface is made of.
    pub material: Material,
    /// The part that it belongs to, by which a trace can name it.
    #[doc(hidden)]
    pub part: Option<u32>,
}

impl Hit {
    /// A surface of a material, at a distance and facing a way.
    pub fn new(distance_m: f32, normal: impl Into<[f32; 3]>, material: Material) -> Self {
        Self { distance_m, normal: normal.into(), material, part: None }
    }
}
