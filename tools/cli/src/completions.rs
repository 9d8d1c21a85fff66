//! `cuecast completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Command, Outcome, print};

#[derive(clap::Args)]
#[command(after_help = "\
To load them, add the line for your shell to its start-up file:
  bash        source <(cuecast completions bash)
  zsh         source <(cuecast completions zsh)    # after compinit
  fish        cuecast completions fish | source
  PowerShell  cuecast completions powershell | Out-String | Invoke-Expression")]
pub struct Arguments {
    /// The shell that will load them
    shell: Shell,
}

pub fn run(Arguments { shell }: Arguments) -> Outcome {
    // The generator panics if its writer fails, as a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "cuecast", &mut script);
    print(&String::from_utf8(script)?);
    Ok(ExitCode::SUCCESS)
}
