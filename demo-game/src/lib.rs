//! A small arena shooter, written only against the public API of `cuecast`.
//!
//! Start with `audio.rs`, which has every audio call, `bank.toml`, which declares the sounds, and
//! `level.rs`, which says what is in their way. Only [`window`] needs a display.

pub mod audio;
pub mod cues;
mod error;
pub mod game;
pub mod interrupt;
mod level;
pub mod net;
mod random;
pub mod recorder;
mod synth;
pub mod window;

pub use error::Error;

/// Prints a line. Unlike `println!` it outlives a closed pipe, so the files still get written.
#[macro_export]
macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write;
        writeln!(std::io::stdout(), $($text)*).ok();
    }};
}
