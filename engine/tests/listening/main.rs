//! Renders offline, and checks what the player would hear.

mod buses;
mod cruising;
mod filters;
mod headphones;
mod limits;
mod pacing;
mod rig;
mod sources;
mod space;
