//! What triangles do to sound: occlusion, diffraction, reflections and probes.
//!
//! Everything is worked out from one question, which [`Obstacles`] answers: what does this ray hit
//! first? So it all works the same on a [`Geometry`] and on a game's own physics.

mod caster;
mod detour;
mod geometry;
mod obstacles;
mod occluder;
mod occlusion;
mod probe;
mod reflections;
mod shape;
#[cfg(test)]
mod tests;
mod walls;

pub use geometry::Geometry;
pub use obstacles::{Hit, Obstacles};
pub use occluder::{Leg, Occluder};
pub use occlusion::Occlusion;
pub use probe::{Probe, Surroundings};
pub use reflections::{MAX_TAPS, Tap, reflections};
pub use shape::Shape;
