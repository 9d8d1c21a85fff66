//! Where a key is kept: in a file or in the environment, and never in an argument or a log.

use std::env;
use std::fs::OpenOptions;
use std::io::{ErrorKind, Write};
use std::path::Path;

use cuecast::udp::Key;
use cuecast_assets::Text;
use cuecast_net::KEY_PREFIX;

use crate::Error;

const VARIABLE: &str = "CUECAST_KEY";

/// The key in a file, or else the one in `CUECAST_KEY`, if there is one. With a match id, it is
/// that match's own.
pub fn find(file: Option<&Path>, match_id: Option<&str>) -> Result<Option<Key>, Error> {
    let (place, text) = match (file, env::var_os(VARIABLE)) {
        (Some(path), _) => {
            let place = path.to_string_lossy().into_owned();
            require_no_key(&place)?;
            (place, Text::read(path)?.as_str().to_owned())
        }
        // An empty one is a secret that failed to arrive, and must not pass for none.
        (None, Some(text)) => (VARIABLE.to_owned(), text.to_string_lossy().into_owned()),
        (None, None) => return Ok(None),
    };
    let key: Key = text.parse().map_err(|error| format!("{place}: {error}"))?;
    Ok(Some(match_id.into_iter().fold(key, |key, id| key.for_match(id))))
}

/// An empty one is a variable that was never set, and would let every match share its tokens.
pub fn read_match_id(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|id| !id.is_empty()).ok_or("a match id cannot be empty")
}

/// Saves a key in a new file, which on Unix only its owner can read.
pub fn save(key: &Key, path: &Path) -> Result<(), Error> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create_new(true).open(path);
    file.and_then(|mut file| writeln!(file, "{}", key.reveal())).map_err(|cause| {
        let cause = match cause.kind() {
            ErrorKind::AlreadyExists => "already exists, and a key is never overwritten".into(),
            _ => cause.to_string(),
        };
        format!("{}: {cause}", path.display()).into()
    })
}

pub(crate) fn is_in_environment() -> bool {
    env::var_os(VARIABLE).is_some()
}

/// Refuses text that holds a key, or most of one, without repeating it.
pub fn require_no_key(text: &str) -> Result<(), Error> {
    if text.split(KEY_PREFIX).skip(1).any(|rest| rest.len() - after_digits(rest).len() >= 32) {
        return Err(format!(
            "a key does not belong here, where others can see it: put it in a file of its own or \
             in {VARIABLE}"
        )
        .into());
    }
    Ok(())
}

/// An error without any key that it quotes, as it does when a key's file is given for a bank.
pub fn redact(error: &Error) -> String {
    let text = error.to_string();
    let mut pieces = text.split(KEY_PREFIX);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, rest| {
        // A file's name may begin as a key does.
        let kept = Some(after_digits(rest)).filter(|after| rest.len() - after.len() >= 8);
        text + KEY_PREFIX + &kept.map_or(rest.to_owned(), |after| format!("(hidden){after}"))
    })
}

fn after_digits(text: &str) -> &str {
    text.trim_start_matches(|letter: char| letter.is_ascii_hexdigit())
}
