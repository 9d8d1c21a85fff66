//! TOML as people type it.

use std::path::{Path, PathBuf};

use cuecast_assets::document::{Document, FromValue};
use cuecast_assets::{Error, Text};

fn parse(text: &str) -> Result<Document, Error> {
    Document::parse(Text::decode("data/a.toml", text.as_bytes())?)
}

fn read<T: for<'a> FromValue<'a>>(value: &str) -> Result<T, Error> {
    parse(&format!("format = 1\nkey = {value}\n"))?.root(&["format", "key"])?.required("key")
}

fn failure(text: &str) -> Error {
    parse(text).and_then(|document| document.root(&["format", "key"]).map(drop)).unwrap_err()
}

#[test]
fn numbers_and_booleans_may_be_spelled_loosely() {
    assert_eq!(read::<f64>("4").unwrap(), 4.0);
    assert_eq!(read::<f64>("1_000.5").unwrap(), 1000.5);
    assert_eq!(read::<u64>("10.0").unwrap(), 10);
    assert_eq!(read::<u64>("18446744073709551615").unwrap(), u64::MAX);
    assert!(read::<bool>("True").unwrap());
}

#[test]
fn a_value_of_the_wrong_shape_says_what_is_needed() {
    let errors = [
        (read::<f64>("nan").unwrap_err(), "`key` must be a finite number"),
        (read::<f64>("-inf").unwrap_err(), "`key` must be a finite number"),
        (read::<f32>("1e300").unwrap_err(), "`key` is too large"),
        (read::<u64>("1.5").unwrap_err(), "`key` must be a whole number"),
        (read::<u64>("-1").unwrap_err(), "`key` must be 0 or more"),
        (read::<f64>("\"4\"").unwrap_err(), "`key` needs a number here, not text in quotes"),
        (read::<[f64; 3]>("[1, 2]").unwrap_err(), "`key` needs a list of 3 here, not a list of 2"),
    ];
    for (error, message) in errors {
        assert_eq!((error.line(), error.message()), (Some(2), message));
    }
}

#[test]
fn backslashes_separate_folders_however_they_are_quoted() {
    let paths = [
        (r#""sounds\new\tap.wav""#, "sounds/new/tap.wav"),
        (r#""sounds\shot.wav""#, "sounds/shot.wav"),
        (r#""sounds\uzi.wav""#, "sounds/uzi.wav"),
        (r#""sounds\uface\x41.wav""#, "sounds/uface/x41.wav"),
        (r#""sounds\\tap.wav""#, "sounds/tap.wav"),
        (r"'sounds\tap.wav'", "sounds/tap.wav"),
        (r#""caf\u00e9.wav" # "a\b""#, "café.wav"),
    ];
    for (typed, meant) in paths {
        assert_eq!(read::<PathBuf>(typed).unwrap(), Path::new("data").join(meant));
    }
}

#[test]
fn errors_point_at_what_was_typed_after_backslashes() {
    let shown = read::<Vec<String>>(r#"["a\b\c", 42]"#).unwrap_err().to_string();
    assert!(shown.ends_with("2 | key = [\"a\\b\\c\", 42]\n  |                 ^^"), "{shown}");
}

#[test]
fn an_unknown_key_shows_its_line_and_the_nearest_key() {
    assert_eq!(
        failure("format = 1\n\nkye = 2").to_string(),
        "data/a.toml:3: unknown key `kye`\n  |\n3 | kye = 2\n  | ^^^\n  = help: did you mean `key`?"
    );
}

#[test]
fn a_newer_format_is_reported_ahead_of_its_new_keys() {
    assert!(failure("novelty = 1\nformat = 2").message().starts_with("format 2 is newer"));
    assert_eq!(failure("format = 0").message(), "`format` must be 1");
    assert_eq!(failure("").help(), Some("begin the file with `format = 1`"));
}

#[test]
fn broken_syntax_has_a_line() {
    assert_eq!(failure("format = 1\nkey = 1\nkey = 2").line(), Some(3));
    assert_eq!(failure("format = 1\nkey = \"open\\").line(), Some(2));
    assert_eq!(failure(&format!("format = 1\nkey = {}", "[".repeat(100_000))).line(), Some(2));
    assert!(failure("key = “a”").help().unwrap().contains("straight quotes"));
}
