//! The demo's arguments and printing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use cuecast_demo_game::report::Report;
use cuecast_demo_game::scene::{self, Staging};
use cuecast_demo_game::script::Player;
use cuecast_demo_game::wav::Folder;
use cuecast_demo_game::{Error, speakers};

const DEFAULT_FOLDER: &str = "demo-out";

const INTRODUCTION: &str = "\
A host and two bots, on three UDP sockets, act out two classic bugs done right:
  1. A far player's weapon is heard at the world origin, because its sound had no place.
  2. A throw is played flat by code that the server runs too, so the host hears everybody's.
";

/// A host and two bots act out a short scene over loopback UDP, and report who heard what.
///
/// It plays through the speakers. With no sound device, it writes a WAV for each player to
/// `demo-out`.
#[derive(Parser)]
#[command(name = "demo", bin_name = "scripts/demo")]
struct Arguments {
    /// Whose ears to play through the speakers
    #[arg(long, value_name = "NAME", default_value = "host", ignore_case = true)]
    listen: Player,
    /// Use headphone 3D in place of panning
    #[arg(long)]
    headphones: bool,
    /// Write a WAV for each player to this folder, in place of using the speakers
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Prints a line. Unlike `println!` it outlives a closed pipe, so the files still get written.
macro_rules! say {
    ($($text:tt)*) => { drop(writeln!(io::stdout(), $($text)*)) };
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(Arguments { listen, headphones, out }: Arguments) -> Result<(), Error> {
    let out = out.or_else(|| {
        let reason = speakers::check().err()?;
        say!("Recording each player in place of playing aloud: {reason}\n");
        Some(Path::new(DEFAULT_FOLDER).to_owned())
    });
    let folder = out.as_deref().map(Folder::prepare).transpose()?;
    let on_speakers = folder.is_none().then_some(listen);

    say!("{INTRODUCTION}");
    if let Some(player) = on_speakers {
        say!("You are hearing what {player} hears. Try another player with --listen.\n");
    }
    let staging = Staging { on_speakers, headphones, real_time: true };
    let witnesses = scene::play(staging, |beat| say!("{:4.1}  {}", beat.at_s, beat.narration))?;
    say!("\nWho heard what, from the three machines' traces:\n\n{}", Report::new(&witnesses));

    if let Some(folder) = folder {
        folder.save(&witnesses)?;
        for player in Player::ALL {
            say!("What {player} heard: {}", folder.file(player).display());
        }
    }
    Ok(())
}
