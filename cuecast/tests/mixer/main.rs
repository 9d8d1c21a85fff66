//! Plays banks through the public API, renders offline, and checks what the player would hear.
#![cfg(feature = "mixer")]

mod archives;
mod clicks;
mod controls;
#[cfg(target_os = "linux")]
mod devices;
mod groups;
mod headphones;
mod lifetime;
mod limits;
mod rig;
#[cfg(feature = "pulseaudio")]
mod sound_server;
mod sources;
mod space;
