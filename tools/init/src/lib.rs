//! Writes a starter bank, or drafts one from a folder of sounds. Internal to Cuecast.
//!
//! Neither replaces a file, and a failure leaves the folder as it was.

mod destination;
mod draft;
mod synth;

use std::path::Path;

pub use cuecast_assets::Error;
use destination::{Destination, File, IfPresent};

const BANK: &str = "bank.toml";
const SCENARIO: &str = "scenario.toml";
const LINT_CONFIG: &str = "cuecast-lint.toml";
const SCHEMAS: [(&str, &str); 3] = [
    ("schemas/bank.schema.json", cuecast_assets::schema::BANK),
    ("schemas/scenario.schema.json", cuecast_assets::schema::SCENARIO),
    ("schemas/lint.schema.json", cuecast_assets::schema::LINT),
];

/// What was made.
#[derive(Debug, Default)]
pub struct Made {
    /// The new files, from the folder.
    pub written: Vec<String>,
    /// How many cues were drafted.
    pub cues: usize,
    /// How many files those cues play.
    pub sounds: usize,
    /// A line for each sound file that could not be used, with the reason.
    pub left_out: Vec<String>,
}

/// Writes a bank with each kind of cue, its sounds, and a scenario that tests it.
pub fn starter(folder: &Path) -> Result<Made, Error> {
    let destination = Destination::open(folder, &[BANK, SCENARIO])?;
    let (bank, scenario) =
        (include_str!("../starter/bank.toml"), include_str!("../starter/scenario.toml"));
    let sounds = synth::sounds().map(|(name, wav)| File::new(name, wav, IfPresent::KeepIfSame));
    Ok(Made { written: write(destination, bank, scenario, sounds.into())?, ..Made::default() })
}

/// Writes a bank with a cue for each family of files under `sounds`, which stay where they are,
/// and a scenario that plays the cues.
pub fn draft(folder: &Path, sounds: &Path) -> Result<Made, Error> {
    // Before any folder is made, in case this is one of them.
    let sounds = draft::Source::open(sounds)?;
    let destination = Destination::open(folder, &[BANK, SCENARIO])?;
    let draft::Draft { bank, scenario, made } = draft::draft(&sounds, &destination)?;
    Ok(Made { written: write(destination, &bank, &scenario, Vec::new())?, ..made })
}

fn write(
    destination: Destination,
    bank: &str,
    scenario: &str,
    sounds: Vec<File>,
) -> Result<Vec<String>, Error> {
    let mut files = vec![
        File::new(BANK, bank, IfPresent::Refuse),
        File::new(SCENARIO, scenario, IfPresent::Refuse),
    ];
    if !has_lint_config(destination.resolved()) {
        files.push(File::new(LINT_CONFIG, include_str!("../starter/lint.toml"), IfPresent::Keep));
    }
    files.extend(sounds);
    files.extend(SCHEMAS.map(|(name, schema)| File::new(name, schema, IfPresent::Keep)));
    destination.write(&files)
}

/// The lint takes the nearest config in a repository, so a new one would hide one further up.
fn has_lint_config(folder: &Path) -> bool {
    let depth = folder.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    folder.ancestors().take(depth + 1).any(|folder| folder.join(LINT_CONFIG).exists())
}
