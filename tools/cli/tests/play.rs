//! `cuecast play` through the sound device, which here is a PulseAudio null sink.
#![cfg(feature = "pulseaudio")]

#[path = "../../../cuecast/tests/mixer/sound_server.rs"]
mod sound_server;

use std::fs;
use std::path::Path;
use std::process::Output;

use sound_server::{command, record, server, wait_until};

fn play(folder: &Path, options: &[&str]) -> Output {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/two-bugs");
    fs::copy(example.join("throw.wav"), folder.join("throw.wav")).unwrap();
    let bank = "format = 1\ncue.throw = { kind = 'spatial', sounds = 'throw.wav' }";
    fs::write(folder.join("bank.toml"), bank).unwrap();
    // With no ALSA devices, the machine's own speakers are out of reach.
    fs::write(folder.join("alsa.conf"), "").unwrap();
    let mut command = command(env!("CARGO_BIN_EXE_cuecast"), folder);
    command.current_dir(folder).env("ALSA_CONFIG_PATH", folder.join("alsa.conf"));
    command.args(["play", "bank.toml", "throw"]).args(options).output().unwrap()
}

fn sounding(samples: impl Iterator<Item = f32>) -> Vec<f32> {
    samples.filter(|&sample| sample != 0.0).collect()
}

#[test]
fn the_device_plays_what_the_wav_holds() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    assert!(play(folder, &["--out", "out.wav"]).status.success());
    let written = hound::WavReader::open(folder.join("out.wav")).unwrap();
    let expected = sounding(written.into_samples().map(Result::unwrap));
    assert!(expected.len() > 4800);

    let (_server, path) = (server(folder), folder.join("heard.raw"));
    let _recorder = record(folder, "one", &path);
    let output = play(folder, &[]);
    assert!(output.status.success(), "{output:?}");
    let heard =
        || sounding(fs::read(&path).unwrap().as_chunks().0.iter().copied().map(f32::from_ne_bytes));
    wait_until("the whole sound", || heard().len() >= expected.len());
    assert_eq!(heard().len(), expected.len());
    assert!(heard().iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6));
}

#[test]
fn with_no_device_it_fails_and_offers_a_wav() {
    let output = play(tempfile::tempdir().unwrap().path(), &[]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--out FILE"), "{output:?}");
}
