//! Plays banks through the public API, renders offline, and checks what the player would hear.
#![cfg(feature = "mixer")]

mod controls;
mod groups;
mod limits;
mod rig;
mod space;
