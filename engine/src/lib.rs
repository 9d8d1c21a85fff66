//! Voice commands in, samples out. Internal to Cuecast.
