//! Cuecast's C library. `include/cuecast.h` is generated from this, and begins with its rules.
#![allow(unsafe_code, reason = "exporting a name is unsafe, and so is reading C's pointers")]
#![allow(clippy::missing_safety_doc, reason = "the header has one rule for every pointer")]
#![expect(clippy::unit_arg, reason = "a call that cannot be refused stays on one line")]

mod assets;
mod callbacks;
mod calls;
mod commands;
mod datagrams;
mod devices;
mod events;
mod feeds;
mod handles;
mod listening;
mod log;
mod machine;
mod names;
mod pointers;
mod pose;
mod result;
mod setup;
mod transport;
mod world;
