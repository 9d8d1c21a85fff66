//! How sound crosses a level. No I/O, thread or clock.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.

#[cfg(feature = "rays")]
pub mod rays;
pub mod rooms;
