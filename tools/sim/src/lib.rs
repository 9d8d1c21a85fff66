//! Runs Cuecast scenarios on a virtual clock and link.

pub mod scenario;
