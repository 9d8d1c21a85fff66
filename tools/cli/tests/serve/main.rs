//! `cuecast serve` as its own process, on loopback.

// Stopping it cleanly takes a signal.
#![cfg(unix)]

mod game;
mod operating;
mod player;
mod process;
mod relay;
mod restart;
