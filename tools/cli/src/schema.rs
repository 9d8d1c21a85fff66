//! `cuecast schema`.

use std::process::ExitCode;

use crate::{Outcome, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// The kind of TOML file
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A bank of cues
    Bank,
    /// A level: rooms, portals and geometry
    Level,
    /// A scenario for `cuecast simulate`
    Scenario,
    /// cuecast-lint.toml
    Lint,
    /// The config file of `cuecast serve`
    Serve,
}

pub fn run(Arguments { format }: Arguments) -> Outcome {
    print(match format {
        Format::Bank => cuecast_assets::schema::BANK,
        Format::Level => cuecast_assets::schema::LEVEL,
        Format::Scenario => cuecast_assets::schema::SCENARIO,
        Format::Lint => cuecast_assets::schema::LINT,
        Format::Serve => cuecast_assets::schema::SERVE,
    });
    Ok(ExitCode::SUCCESS)
}
