//! The flags of `cuecast serve`, and the environment variables that stand for them.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ValueEnum, value_parser};
use cuecast_net::limits::MAX_CLIENTS;

use crate::keys;

pub(crate) const CLIENTS: RangeInclusive<u64> = 1..=MAX_CLIENTS as u64;
pub(crate) const GRACE_S: RangeInclusive<u64> = 0..=3600;
pub(crate) const SEND_HZ: RangeInclusive<u64> = 10..=120;
pub(crate) const BYTES_PER_SECOND: RangeInclusive<u64> = 1000..=1_000_000;
pub(crate) const REACH_M: RangeInclusive<u64> = 0..=1_000_000;

/// How log lines are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum LogFormat {
    /// For people
    #[default]
    Text,
    /// One object a line
    Json,
}

/// The least that is logged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum LogLevel {
    /// Only what has stopped working
    Error,
    /// Also refusals, and the loss of the authority
    Warn,
    /// Also joins and leaves
    #[default]
    Info,
    /// Also commands that are refused in normal play
    Debug,
}

/// What a server's flags and environment say. Each field's comment is its help.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct Options {
    /// A TOML bank, or a packed one, which needs no sound files
    #[arg(env = "CUECAST_BANK")]
    pub bank: Option<PathBuf>,
    /// A TOML file of these settings. Flags and the environment come before it
    #[arg(long, env = "CUECAST_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A level, for its walls and standing sounds. Repeat it for more that an authority can pick
    #[arg(long, env = "CUECAST_LEVEL", value_name = "FILE")]
    pub level: Vec<PathBuf>,
    /// The IP address and UDP port for players. Port 0 picks a free one [default: 127.0.0.1:7447]
    #[arg(long, env = "CUECAST_LISTEN", value_name = "ADDR")]
    pub listen: Option<SocketAddr>,
    /// A file from `cuecast keygen`. Or put the key itself in CUECAST_KEY
    #[arg(long, env = "CUECAST_KEY_FILE", value_name = "FILE", hide_env_values = true)]
    pub key_file: Option<PathBuf>,
    /// Take only the tokens that were issued for this match, so that many servers can share a key
    #[arg(long, env = "CUECAST_MATCH_ID", value_name = "TEXT", value_parser = keys::read_match_id)]
    pub match_id: Option<String>,
    /// Listen beyond loopback with no key, so that anybody can join as any player
    #[arg(long, env = "CUECAST_ALLOW_UNAUTHENTICATED", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub allow_unauthenticated: Option<bool>,
    /// How many players to take, from 1 to 1024 [default: 64]
    #[arg(long, env = "CUECAST_MAX_CLIENTS", value_name = "N")]
    #[arg(value_parser = value_parser!(u64).range(CLIENTS))]
    pub max_clients: Option<u64>,
    /// The IP address and TCP port for a game server, whose word then replaces the players'
    #[arg(long, env = "CUECAST_AUTHORITY_LISTEN", value_name = "ADDR")]
    pub authority_listen: Option<SocketAddr>,
    /// How long a lost authority's sounds play on, up to 3600 [default: 10]
    #[arg(long, env = "CUECAST_AUTHORITY_GRACE", value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u64).range(GRACE_S))]
    pub authority_grace: Option<u64>,
    /// The IP address and TCP port for /metrics, /healthz and /readyz
    #[arg(long, env = "CUECAST_HTTP_LISTEN", value_name = "ADDR")]
    pub http_listen: Option<SocketAddr>,
    /// How often to send to each player, from 10 to 120 times a second [default: 30]
    #[arg(long, env = "CUECAST_SEND_HZ", value_name = "N")]
    #[arg(value_parser = value_parser!(u64).range(SEND_HZ))]
    pub send_hz: Option<u64>,
    /// Each player's byte budget, from 1000 to 1000000 [default: 16000]
    #[arg(long, env = "CUECAST_BYTES_PER_SECOND", value_name = "N")]
    #[arg(value_parser = value_parser!(u64).range(BYTES_PER_SECOND))]
    pub bytes_per_second: Option<u64>,
    /// How far from their listener a player may trigger a cue at a point [default: 100]
    #[arg(long, env = "CUECAST_REACH", value_name = "METRES")]
    #[arg(value_parser = value_parser!(u64).range(REACH_M))]
    pub reach: Option<u64>,
    /// Keep the last ten seconds of sound, for the authority's kill cams
    #[arg(long, env = "CUECAST_REPLAYS", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub replays: Option<bool>,
    /// Write every decision to this file, for `cuecast explain` and `cuecast report`
    #[arg(long, env = "CUECAST_TRACE", value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// How log lines are written [default: text]
    #[arg(long, env = "CUECAST_LOG_FORMAT", value_name = "FORMAT")]
    pub log_format: Option<LogFormat>,
    /// The least that is logged [default: info]
    #[arg(long, env = "CUECAST_LOG_LEVEL", value_name = "LEVEL")]
    pub log_level: Option<LogLevel>,
}
