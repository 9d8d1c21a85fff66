//! A small game that shows Cuecast at work.
