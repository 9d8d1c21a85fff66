//! Feeds arbitrary bytes to the lint as an Unreal package, through to its scene and its class.
//!
//! `scripts/fuzz SECONDS package` runs it.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cuecast_lint::read_unreal_package(bytes);
});
