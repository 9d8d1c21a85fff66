//! `cuecast report`.

use std::path::PathBuf;
use std::process::ExitCode;

use cuecast_report::Match;

use crate::{Outcome, print};

const NAME: &str = "report.html";

#[derive(clap::Args)]
pub struct Arguments {
    /// The traces of one match, or folders of them, such as the one that `simulate` wrote
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// The page to write. The default is report.html, beside the first trace
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { traces, out }: Arguments) -> Outcome {
    let mut game = Match::read(&traces)?;
    let out = match out.as_ref().unwrap_or(&traces[0]) {
        folder if folder.is_dir() => folder.join(NAME),
        _ => out.unwrap_or_else(|| traces[0].with_file_name(NAME)),
    };
    game.write_report(&out)?;
    game.warnings().for_each(|warning| eprintln!("warning: {warning}"));
    print(&format!("Wrote {}\n", out.display()));
    Ok(ExitCode::SUCCESS)
}
