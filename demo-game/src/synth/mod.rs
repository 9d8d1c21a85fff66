//! The demo's own sounds, synthesised so that it ships no recordings.
//!
//! Each function returns mono samples at [`SAMPLE_RATE`] that peak at -3 dBFS, the same every time.
//! Any number is a valid `take`, and gives another performance of the same sound.

mod filter;
mod foley;
mod random;
mod signal;
mod sources;
#[cfg(test)]
mod tests;
mod tonal;
mod weapons;

pub use foley::{bounce, equip, footstep, throw};
pub use tonal::{generator, respawn, round_start};
pub use weapons::{explosion, rifle, rifle_first_person};

/// The sample rate of every sound, in hertz.
pub const SAMPLE_RATE: u32 = 48_000;
