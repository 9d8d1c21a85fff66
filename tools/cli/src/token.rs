//! `cuecast token`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use cuecast::PlayerId;
use cuecast_dedicated::keys;

use crate::{Outcome, print};

const DAY_S: u64 = 86_400;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("holder").required(true)))]
pub struct Arguments {
    /// Let its holder join as this player
    #[arg(long, value_name = "ID", group = "holder")]
    player: Option<u64>,
    /// Let its holder attach as the authority
    #[arg(long, group = "holder")]
    authority: bool,
    /// How long it can be used to connect, as in 90s, 30m, 12h or 7d. Make it outlast the match
    #[arg(long, value_name = "TIME", default_value = "12h", value_parser = read_time)]
    valid_for: Duration,
    /// A file from `cuecast keygen`. Or put the key itself in CUECAST_KEY
    #[arg(long, env = "CUECAST_KEY_FILE", value_name = "FILE", hide_env_values = true)]
    key_file: Option<PathBuf>,
    /// Make it good only for the server that was started with this match id
    #[arg(long, env = "CUECAST_MATCH_ID", value_name = "TEXT", value_parser = keys::read_match_id)]
    match_id: Option<String>,
}

pub fn run(Arguments { player, valid_for, key_file, match_id, .. }: Arguments) -> Outcome {
    let key = keys::find(key_file.as_deref(), match_id.as_deref())?
        .ok_or("no key is given: name its file with `--key-file`, or set CUECAST_KEY")?;
    let expires = SystemTime::now() + valid_for;
    let token = match player {
        Some(id) => key.player_token(PlayerId(id), expires),
        None => key.authority_token(expires),
    };
    print(&format!("{}\n", token.reveal()));
    Ok(ExitCode::SUCCESS)
}

fn read_time(text: &str) -> Result<Duration, &'static str> {
    let units = [('s', 1), ('m', 60), ('h', 3600), ('d', DAY_S)];
    let seconds = units.into_iter().find_map(|(unit, unit_s)| {
        text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(unit_s)
    });
    let seconds = seconds.filter(|seconds| (1..=3650 * DAY_S).contains(seconds));
    seconds.map(Duration::from_secs).ok_or("give a whole number and a unit, from 1s to 3650d")
}
