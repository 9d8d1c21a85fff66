//! The `cuecast` command: arguments and printing only.

mod pack;
mod play;
mod serve;
mod simulate;
mod table;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

/// The command could not run.
const BAD_INPUT: u8 = 2;

/// Multiplayer game audio.
#[derive(Parser)]
#[command(
    name = "cuecast",
    version,
    after_help = "Exit status: 0 fine, 1 an expectation failed, 2 could not run."
)]
enum Command {
    /// Run a scenario through a real server, clients and mixers, and report who heard what
    Simulate(simulate::Arguments),
    /// Compile a bank into one file, so that a server needs no sound files
    Pack(pack::Arguments),
    /// Listen to one cue, through the sound device or into a WAV file
    Play(play::Arguments),
    /// Run a dedicated server that relays owner-triggered cues over UDP
    Serve(serve::Arguments),
}

type Outcome = Result<ExitCode, Box<dyn Error>>;

fn main() -> ExitCode {
    let command = Command::parse();
    tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).init();
    let outcome = match command {
        Command::Simulate(arguments) => simulate::run(arguments),
        Command::Pack(arguments) => pack::run(arguments),
        Command::Play(arguments) => play::run(arguments),
        Command::Serve(arguments) => serve::run(arguments),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(BAD_INPUT)
    })
}

/// Prints a result. A reader that has gone, such as `head`, is no reason to fail.
fn print(text: &str) {
    io::stdout().write_all(text.as_bytes()).ok();
}

/// A count and its noun.
fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
