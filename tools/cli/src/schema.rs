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
        Format::Bank => include_str!("../../../schemas/bank.schema.json"),
        Format::Level => include_str!("../../../schemas/level.schema.json"),
        Format::Scenario => include_str!("../../../schemas/scenario.schema.json"),
        Format::Lint => include_str!("../../../schemas/lint.schema.json"),
        Format::Serve => include_str!("../../../schemas/serve.schema.json"),
    });
    Ok(ExitCode::SUCCESS)
}
