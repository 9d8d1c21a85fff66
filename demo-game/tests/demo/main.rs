//! The demo, as its players hear it and as its users run it.

mod hearing;
mod modes;
mod netcode;
mod process;
mod rig;
#[cfg(target_os = "linux")]
mod window;
