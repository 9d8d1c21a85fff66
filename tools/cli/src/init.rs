//! `cuecast init`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;

use crate::{Outcome, plural, print};

/// The bank lists them all.
const MAX_LEFT_OUT_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write into, which is made if need be. No file is ever replaced
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    dir: PathBuf,
    /// Draft a cue for each family of sound files in this folder, in place of the starter's
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    sounds: Option<PathBuf>,
}

pub fn run(Arguments { dir, sounds }: Arguments) -> Outcome {
    let made = match &sounds {
        Some(sounds) => cuecast_init::draft(&dir, sounds)?,
        None => cuecast_init::starter(&dir)?,
    };
    for reason in made.left_out.iter().take(MAX_LEFT_OUT_SHOWN) {
        eprintln!("left out: {reason}");
    }
    let mut text: String = made.written.iter().map(|name| format!("  {name}\n")).collect();
    let (is_here, files) = (dir == Path::new("."), plural(made.written.len(), "file"));
    let place = if is_here { "here".to_owned() } else { format!("in {}", dir.display()) };
    text = format!("Wrote {files} {place}:\n{text}");
    if sounds.is_some() {
        let (cues, sounds) = (plural(made.cues, "cue"), plural(made.sounds, "sound"));
        text += &format!("Drafted {cues} from {sounds}. Check each `# guess:` in bank.toml.\n");
    }
    if !made.left_out.is_empty() {
        text += &format!("Left out {}, listed at its end.\n", plural(made.left_out.len(), "file"));
    }
    text += if is_here { "\nNext:\n" } else { "\nNext, in that folder:\n" };
    print(&(text + "  cuecast lint .\n  cuecast simulate scenario.toml --out out\n"));
    Ok(ExitCode::SUCCESS)
}
