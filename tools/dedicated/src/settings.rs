//! Every setting, from a flag, the environment, a config file or its default, in that order.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use cuecast_assets::Text;
use cuecast_assets::document::{Document, Table, Value};

use crate::options::{BYTES_PER_SECOND, CLIENTS, GRACE_S, REACH_M, SEND_HZ};
use crate::{Error, LogFormat, LogLevel, Options, keys};

/// The keys of a config file.
const KEYS: &[&str] = &[
    "format",
    "bank",
    "level",
    "listen",
    "key_file",
    "match_id",
    "allow_unauthenticated",
    "max_clients",
    "authority_listen",
    "authority_grace",
    "http_listen",
    "send_hz",
    "bytes_per_second",
    "reach",
    "replays",
    "trace",
    "log_format",
    "log_level",
];

/// What a server runs with. [`Options`] describes each.
#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) bank: Option<PathBuf>,
    pub(crate) levels: Vec<PathBuf>,
    pub(crate) listen: SocketAddr,
    pub(crate) key_file: Option<PathBuf>,
    pub(crate) match_id: Option<String>,
    allow_unauthenticated: bool,
    pub(crate) max_clients: usize,
    pub(crate) authority_listen: Option<SocketAddr>,
    pub(crate) authority_grace: Duration,
    pub(crate) http_listen: Option<SocketAddr>,
    pub(crate) send_hz: u32,
    pub(crate) bytes_per_second: u32,
    pub(crate) reach_m: f64,
    pub(crate) replays: bool,
    pub(crate) trace: Option<PathBuf>,
    /// How the process writes all that it has to say.
    pub log_format: LogFormat,
    pub(crate) log_level: LogLevel,
}

impl Settings {
    /// Fills in what the options leave open from their config file, and then from the defaults.
    pub fn new(options: Options) -> Result<Self, Error> {
        let text = match &options.config {
            Some(path) => read_config(path)?,
            None => Text::decode("", b"format = 1")?,
        };
        Ok(Self::merge(options, &Document::parse(text)?.root(KEYS)?)?)
    }

    /// A key of the file is checked even where a flag overrides it.
    fn merge(given: Options, file: &Table<'_>) -> Result<Self, cuecast_assets::Error> {
        let number = |given: Option<u64>, key, range, default| {
            let written = file.get(key).map(|value| value.in_range(range)).transpose();
            written.map(|written| given.or(written).unwrap_or(default))
        };
        let switch = |given: Option<bool>, key| {
            file.optional(key).map(|written| given.or(written).unwrap_or(false))
        };
        let address = |key| file.get(key).map(read_address).transpose();
        let match_id = file
            .get("match_id")
            .map(|value| keys::read_match_id(value.to()?).map_err(|problem| value.error(problem)));
        // A key in the environment comes before the file's, as any other setting does.
        let key_file = file.optional("key_file")?.filter(|_| !keys::is_in_environment());
        // Long enough to hide a broken connection, and short enough that a dead match falls silent.
        let grace_s = number(given.authority_grace, "authority_grace", GRACE_S, 10)?;
        let budget = number(given.bytes_per_second, "bytes_per_second", BYTES_PER_SECOND, 16_000)?;
        let levels = file.optional("level")?.unwrap_or_default();
        Ok(Self {
            levels: if given.level.is_empty() { levels } else { given.level },
            bank: given.bank.or(file.optional("bank")?),
            listen: given
                .listen
                .or(address("listen")?)
                .unwrap_or((Ipv4Addr::LOCALHOST, 7447).into()),
            key_file: given.key_file.or(key_file),
            match_id: given.match_id.or(match_id.transpose()?),
            allow_unauthenticated: switch(given.allow_unauthenticated, "allow_unauthenticated")?,
            max_clients: number(given.max_clients, "max_clients", CLIENTS, 64)? as usize,
            authority_listen: given.authority_listen.or(address("authority_listen")?),
            authority_grace: Duration::from_secs(grace_s),
            http_listen: given.http_listen.or(address("http_listen")?),
            send_hz: number(given.send_hz, "send_hz", SEND_HZ, 30)? as u32,
            bytes_per_second: budget as u32,
            reach_m: number(given.reach, "reach", REACH_M, 100)? as f64,
            replays: switch(given.replays, "replays")?,
            trace: given.trace.or(file.optional("trace")?),
            log_format: given.log_format.or(read_word(file, "log_format")?).unwrap_or_default(),
            log_level: given.log_level.or(read_word(file, "log_level")?).unwrap_or_default(),
        })
    }

    /// Checks that a server with no key may run, and gives the address that exposes it, if any does.
    pub(crate) fn check_keyless(&self) -> Result<Option<SocketAddr>, Error> {
        const HOW: &str = "make one with `cuecast keygen`, and name it with `--key-file`";
        if self.authority_listen.is_some() || self.match_id.is_some() {
            let needy = if self.match_id.is_some() { "a match id" } else { "an authority" };
            return Err(format!("{needy} needs the server to have a key: {HOW}").into());
        }
        let mut addresses = [Some(self.listen), self.http_listen].into_iter().flatten();
        match addresses.find(|address| !address.ip().to_canonical().is_loopback()) {
            Some(address) if !self.allow_unauthenticated => Err(format!(
                "with no key, a server listens only on loopback, and {address} is not: {HOW}, or \
                 on a network that you trust pass `--allow-unauthenticated`"
            )
            .into()),
            exposed => Ok(exposed),
        }
    }
}

fn read_config(path: &Path) -> Result<Text, Error> {
    let text = Text::read(path)?;
    for (line, number) in text.as_str().lines().zip(1..) {
        keys::require_no_key(line)
            .map_err(|error| format!("{}:{number}: {error}", path.display()))?;
    }
    Ok(text)
}

fn read_address(value: Value<'_>) -> Result<SocketAddr, cuecast_assets::Error> {
    let problem =
        format!("`{}` needs an IP address and a port, as in \"0.0.0.0:7447\"", value.key());
    let address = value.to::<&str>().ok().and_then(|text| text.trim().parse().ok());
    address.ok_or_else(|| value.error(problem))
}

fn read_word<T: ValueEnum>(
    file: &Table<'_>,
    key: &str,
) -> Result<Option<T>, cuecast_assets::Error> {
    let choices = T::value_variants().iter();
    let named: Vec<_> = choices.filter_map(|it| Some((it.to_possible_value()?, it))).collect();
    let words: Vec<_> = named.iter().map(|(name, it)| (name.get_name(), T::clone(it))).collect();
    file.word(key, &words)
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command};

    use super::*;

    #[test]
    fn every_flag_has_a_variable_a_key_and_a_row_in_the_manual() {
        let command = Options::augment_args(Command::new("serve"));
        let mut names = vec!["format"];
        for flag in command.get_arguments() {
            let name = flag.get_id().as_str();
            assert_eq!(flag.get_env().unwrap(), &*format!("CUECAST_{}", name.to_uppercase()));
            assert!(
                include_str!("../../../docs/serve.md").contains(&format!("| `{name}` |")),
                "{name}"
            );
            names.extend((name != "config").then_some(name));
        }
        assert_eq!(names, KEYS);
    }

    #[test]
    fn with_no_key_only_an_explicit_choice_goes_beyond_loopback() {
        let check = |options| Settings::new(options).unwrap().check_keyless();
        let (open, local) = ("0.0.0.0:7447".parse().ok(), "[::1]:7447".parse().ok());
        assert!(check(Options::default()).unwrap().is_none());
        for (listen, http_listen) in [(open, None), (local, open)] {
            let options = Options { listen, http_listen, ..Options::default() };
            let error = check(options.clone()).unwrap_err().to_string();
            assert!(error.contains("--allow-unauthenticated"), "{error}");
            assert_eq!(
                check(Options { allow_unauthenticated: Some(true), ..options }).unwrap(),
                open
            );
        }
    }
}
