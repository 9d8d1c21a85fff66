//! Whole scenarios, read from files.

mod recorded;
mod written;

use std::fs;

use cuecast_assets::Error;

use super::Plan;

const BANK: &str = r#"
format = 1
cue.shot = { kind = "spatial", sounds = ["click.wav"] }
cue.throw = { kind = "local", sounds = ["click.wav"] }
cue.news = { kind = "global", sounds = ["click.wav"] }
"#;
/// One frame of 16-bit mono at 48 kHz.
const CLICK: &[u8] =
    b"RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\xbb\0\0\0\x77\x01\0\x02\0\x10\0data\x02\0\0\0\0\x40";

/// Reads a scenario from a folder that also holds a bank and `files`.
fn read(scenario: &str, files: &[(&str, &str)]) -> Result<Plan, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("click.wav"), CLICK).unwrap();
    for (name, text) in [("bank.toml", BANK), ("scenario.toml", scenario)].iter().chain(files) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    Plan::read(folder.path().join("scenario.toml"))
}

#[track_caller]
fn assert_refused(result: Result<Plan, Error>, file: &str, line: usize, cause: &str) {
    let error = result.err().unwrap_or_else(|| panic!("accepted, despite: {cause}"));
    assert!(error.path().ends_with(file) && error.line() == Some(line), "line {line}: {error}");
    let said = format!("{} {}", error.message(), error.help().unwrap_or_default());
    assert!(said.contains(cause), "{cause}: {error}");
}
