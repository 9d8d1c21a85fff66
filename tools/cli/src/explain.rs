//! `cuecast explain`.

use std::path::PathBuf;
use std::process::ExitCode;

use cuecast_report::{Match, Question};

use crate::{Outcome, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// The traces of one match, or folders of them
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// Only what this player heard or missed, by name or id
    #[arg(long, short)]
    player: Option<String>,
    /// Only this cue
    #[arg(long, short)]
    cue: Option<String>,
    /// Only the plays from this time
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    from: Option<f64>,
    /// Only the plays up to this time
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    to: Option<f64>,
    /// Only the plays that the player missed, or without --player, that nobody heard
    #[arg(long)]
    missed: bool,
    /// Tell at most this many plays. The totals count them all
    #[arg(long, short = 'n', value_name = "PLAYS")]
    limit: Option<usize>,
}

pub fn run(Arguments { traces, player, cue, from, to, missed, limit }: Arguments) -> Outcome {
    let game = Match::read(&traces)?;
    game.warnings().for_each(|warning| eprintln!("warning: {warning}"));
    print(&game.explain(&Question { player, cue, from_s: from, to_s: to, missed, limit })?);
    Ok(ExitCode::SUCCESS)
}
