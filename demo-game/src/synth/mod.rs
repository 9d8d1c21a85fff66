//! The demo's own sounds, synthesised so that it ships no recordings.
//!
//! Each function returns mono samples at [`SAMPLE_RATE`] that peak at -3 dBFS, the same every time.
//! Any number is a valid `take`, and gives another performance of the same sound.

mod filter;
mod foley;
mod jeep;
mod music;
mod signal;
mod sources;
mod speech;
#[cfg(test)]
mod tests;
mod tonal;
mod weapons;

pub use foley::{body_hit, bounce, death, equip, footstep, rack, reload, throw};
pub use jeep::{door, engine, engine_from_inside, horn};
pub use music::music;
pub use speech::{announce, radio};
pub use tonal::{
    generator, hit_marker, respawn, round_start, shield_alarm, shield_break, shield_charge,
    shield_hit,
};
pub use weapons::{explosion, rifle, rifle_first_person, shotgun, shotgun_first_person};

/// The sample rate of every sound, in hertz.
pub const SAMPLE_RATE: u32 = 48_000;
