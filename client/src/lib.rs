//! Decides whether and when a cue plays on one machine. The caller passes in time and bytes: there
//! is no socket, clock or device here.
//!
//! Internal to Cuecast, with no stable API: games depend on the `cuecast` crate.
//!
//! The game's calls and the server's records both become entries in one table of sounds, merged
//! where they mean the same. At each update every sound is asked what it should be doing now.

mod arrivals;
mod calls;
mod client;
mod clock;
mod connection;
mod doubt;
mod ears;
mod glossary;
mod level;
mod place;
mod requests;
mod scenery;
mod signals;
mod sound;
mod sounds;
mod timing;
mod track;
mod voice;

pub use client::Client;
