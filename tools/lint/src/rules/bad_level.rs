//! A level that the game cannot load.

use cuecast_assets::Error;

use super::Rule;
use crate::files::{FileId, Files, Place};
use crate::findings::{Finding, Severity};
use crate::own::bank::Shelf;
use crate::own::calls::Lookup;

pub const RULE: &Rule = &Rule {
    name: "bad-level",
    severity: Severity::Error,
    summary: "A level does not load",
    explanation: "\
The lint reads a level and its meshes with the game's own loader, so this is the error that \
`Level::load` or `set_level` would give: a mistyped key, a portal to a room that does not exist, \
a damaged mesh, or a standing sound whose cue does not loop or is of the wrong kind.

Correct the line and run the lint again. The loader stops at the first mistake, and the level's \
other rules wait until there is none.",
};

pub fn finding(files: &Files, file: FileId, error: &Error) -> Finding {
    let line = error.line().unwrap_or(0);
    let (line, within) = match error.path() == files.location(file) {
        true => (line, String::new()),
        false => {
            let name = error.path().file_name().unwrap_or_default().to_string_lossy();
            (0, if line == 0 { format!("{name}: ") } else { format!("{name}:{line}: ") })
        }
    };
    // A missing mesh is named by its whole path, which differs from one checkout to the next.
    let folder = files.location(file).with_file_name("").display().to_string();
    let message =
        format!("the level does not load: {within}{}", error.message().replace(&folder, ""));
    let fix = error.help().unwrap_or("correct it, and run the lint again");
    Finding::new(RULE, Place::line(file, line as u32), message, fix)
}

/// A standing sound's cue must loop, and be spatial if the sound has a place and global if not.
pub fn check_cue(lookup: &Lookup, shelf: &Shelf) -> Option<Finding> {
    let (name, kind) = (lookup.name.as_deref()?, lookup.kind);
    let mut declared =
        shelf.banks.iter().flat_map(|bank| &bank.cues).filter(|it| it.cue.name == name);
    let first = declared.clone().next()?;
    if declared.any(|it| it.cue.looped && it.cue.kind == kind) {
        return None;
    }
    let message = format!("the level does not load: this needs a {kind} cue that loops");
    let fix = format!("give `{name}` the keys `kind = \"{kind}\"` and `loop = true`");
    Some(Finding::new(RULE, lookup.place, message, fix).with(first.place, "it is declared here"))
}
