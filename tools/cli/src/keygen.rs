//! `cuecast keygen`.

use std::path::PathBuf;
use std::process::ExitCode;

use cuecast::udp::Key;
use cuecast_dedicated::keys;

use crate::{Outcome, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to make, which must not exist yet
    #[arg(long, value_name = "FILE", default_value = "cuecast.key")]
    out: PathBuf,
    /// Print the key and make no file, to pipe it into a store of secrets
    #[arg(long, conflicts_with = "out")]
    print: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    let key = Key::generate();
    if arguments.print {
        print(&format!("{}\n", key.reveal()));
    } else {
        keys::save(&key, &arguments.out)?;
        let path = arguments.out.display();
        print(&format!("wrote {path}: keep it from players, and out of version control\n"));
    }
    Ok(ExitCode::SUCCESS)
}
