//! `cuecast pack`.

use std::path::PathBuf;
use std::process::ExitCode;

use cuecast::Bank;

use crate::{Outcome, plural, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// The bank's TOML file
    bank: PathBuf,
    /// The file to write [default: the bank's name, ending in .pack]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { bank, out }: Arguments) -> Outcome {
    let out = out.unwrap_or_else(|| bank.with_extension("pack"));
    let packed = Bank::pack(&bank, &out)?;
    print(&format!("Packed {} into {}\n", plural(packed.names().len(), "cue"), out.display()));
    Ok(ExitCode::SUCCESS)
}
