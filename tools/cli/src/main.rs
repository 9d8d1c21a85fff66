//! The `cuecast` command: arguments and printing only.

mod completions;
#[cfg(feature = "full")]
mod explain;
#[cfg(feature = "full")]
mod init;
#[cfg(feature = "full")]
mod keygen;
mod lint;
#[cfg(feature = "full")]
mod pack;
#[cfg(feature = "full")]
mod play;
#[cfg(feature = "full")]
mod report;
mod schema;
#[cfg(feature = "full")]
mod serve;
#[cfg(feature = "full")]
mod simulate;
#[cfg(feature = "full")]
mod table;
#[cfg(feature = "full")]
mod token;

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
    after_help = "Exit status: 0 fine, 1 the lint or an expectation failed, 2 could not run."
)]
enum Command {
    /// Write a starter bank, sounds and scenario, or draft a bank from a folder of sounds
    #[cfg(feature = "full")]
    Init(init::Arguments),
    /// Find sound bugs in an Unreal, Unity, Godot or Cuecast project, a bank or a trace
    Lint(lint::Arguments),
    /// Run a scenario through a real server, clients and mixers, and report who heard what
    #[cfg(feature = "full")]
    Simulate(simulate::Arguments),
    /// Tell from traces who triggered each sound, who heard it, and who did not and why
    #[cfg(feature = "full")]
    Explain(explain::Arguments),
    /// Turn traces, or a simulation's folder, into one HTML page with a map, tables and sound
    #[cfg(feature = "full")]
    Report(report::Arguments),
    /// Compile a bank into one file, so that a server needs no sound files
    #[cfg(feature = "full")]
    Pack(pack::Arguments),
    /// Listen to one cue, through the sound device or into a WAV file
    #[cfg(feature = "full")]
    Play(play::Arguments),
    /// Run a dedicated server, on its own or for a game server that attaches to it
    #[cfg(feature = "full")]
    Serve(Box<serve::Arguments>),
    /// Make the key that a dedicated server and whoever issues its tokens share
    #[cfg(feature = "full")]
    Keygen(keygen::Arguments),
    /// Issue a token that lets a player or a game server connect to a dedicated server
    #[cfg(feature = "full")]
    Token(token::Arguments),
    /// Print the JSON Schema of a kind of file, so that an editor can complete it
    Schema(schema::Arguments),
    /// Print a script that makes a shell complete this command
    Completions(completions::Arguments),
}

type Outcome = Result<ExitCode, Box<dyn Error>>;

fn main() -> ExitCode {
    // First, since an error about an argument would repeat it.
    #[cfg(feature = "full")]
    if let Err(error) = std::env::args_os().try_for_each(|argument| {
        cuecast_dedicated::keys::require_no_key(&argument.to_string_lossy())
    }) {
        eprintln!("error: {error}");
        return ExitCode::from(BAD_INPUT);
    }
    let command = Command::parse();
    #[cfg(feature = "full")]
    if !matches!(command, Command::Lint(_) | Command::Serve(_)) {
        tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).init();
    }
    let outcome = match command {
        #[cfg(feature = "full")]
        Command::Init(arguments) => init::run(arguments),
        Command::Schema(arguments) => schema::run(arguments),
        Command::Completions(arguments) => completions::run(arguments),
        Command::Lint(arguments) => lint::run(arguments),
        #[cfg(feature = "full")]
        Command::Simulate(arguments) => simulate::run(arguments),
        #[cfg(feature = "full")]
        Command::Explain(arguments) => explain::run(arguments),
        #[cfg(feature = "full")]
        Command::Report(arguments) => report::run(arguments),
        #[cfg(feature = "full")]
        Command::Pack(arguments) => pack::run(arguments),
        #[cfg(feature = "full")]
        Command::Play(arguments) => play::run(arguments),
        #[cfg(feature = "full")]
        Command::Serve(arguments) => serve::run(*arguments),
        #[cfg(feature = "full")]
        Command::Keygen(arguments) => keygen::run(arguments),
        #[cfg(feature = "full")]
        Command::Token(arguments) => token::run(arguments),
    };
    outcome.unwrap_or_else(|error| {
        #[cfg(feature = "full")]
        let error = cuecast_dedicated::keys::redact(&error);
        eprintln!("error: {error}");
        ExitCode::from(BAD_INPUT)
    })
}

/// Prints a result. A reader that has gone, such as `head`, is no reason to fail.
fn print(text: &str) {
    io::stdout().write_all(text.as_bytes()).ok();
}

/// A count and its noun.
#[cfg(feature = "full")]
fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
