//! A small game that shows Cuecast at work.

pub mod synth;
