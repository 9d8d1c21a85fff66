//! Cuecast on a game's own netcode.

#![cfg(feature = "mixer")]

mod byte_pipe;
mod duel;
#[cfg(feature = "udp")]
mod shared_renet;
#[cfg(feature = "udp")]
mod udp_module;
