//! Reads the top level of a scenario file.

use std::collections::HashMap;
use std::path::Path;

use cuecast::{Cuecast, Level};
use cuecast_assets::document::{Document, Table, Value};
use cuecast_assets::{Error, Load, Meshes, read_bank};
use cuecast_shared::CueId;
use cuecast_shared::bank::Bank;

use super::cast::{Cast, EMITTER_KEYS, PLAYER_KEYS};
use super::values::read_cue;
use super::{Expectation, Network, Plan, Presentation, recording, steps};

const KEYS: &[&str] = &[
    "format",
    "bank",
    "level",
    "duration",
    "seed",
    "host",
    "hrtf",
    "network",
    "player",
    "emitter",
    "step",
    "expect",
    "recording",
];
const NETWORK_KEYS: &[&str] = &["rtt_ms", "jitter_ms", "loss", "duplicate"];
const EXPECT_KEYS: &[&str] = &["player", "cue", "count", "as"];
const PRESENTATIONS: &[(&str, Presentation)] =
    &[("spatial", Presentation::Spatial), ("flat", Presentation::Flat)];
/// A minute, long before which any real connection has timed out.
const MAX_DELAY_MS: f64 = 60_000.0;

impl Plan {
    /// Reads and checks a scenario file, with its bank, sounds and recording.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let document = Document::read(path)?;
        let root = document.root(KEYS)?;
        let duration: Value = root.required("duration")?;
        let (duration_s, longest_s) = (duration.to::<f64>()?, Self::MAX_DURATION_S);
        let possible = duration_s > 0.0 && duration_s <= longest_s;
        duration.require(possible, format_args!("must be above 0 and at most {longest_s} s"))?;
        let seed = root.optional("seed")?.unwrap_or(0);
        let hrtf = root.optional("hrtf")?.unwrap_or(false);
        let network = root.get("network").map(read_network).transpose()?.unwrap_or_default();

        let mut cast = Cast::default();
        let players = root.listed("player", PLAYER_KEYS)?;
        players.iter().try_for_each(|&player| cast.declare_player(player))?;
        let bank = root.required::<Value>("bank")?.load(|path| read_bank(path, Load::Samples))?;
        let level = root.get("level").map(|level| read_level(level, &bank)).transpose()?;
        cast.portals.extend(level.iter().flat_map(Level::portals).map(|(name, _)| name.into()));
        let mut steps = match root.get("recording") {
            Some(recording) => recording::read(recording, &mut cast, &bank)?,
            None => Vec::new(),
        };
        for emitter in root.listed("emitter", EMITTER_KEYS)? {
            cast.declare_emitter(emitter)?;
        }
        steps::read(root, &mut cast, &bank, duration_s, &mut steps)?;
        let host = root.get("host").map(|host| read_host(host, &cast)).transpose()?;
        let expectations = read_expectations(root, &cast, &bank)?;
        let Cast { players, emitters, .. } = cast;
        Ok(Self {
            bank,
            level,
            duration_s,
            seed,
            host,
            hrtf,
            network,
            players,
            emitters,
            steps,
            expectations,
        })
    }
}

fn read_level(file: Value<'_>, bank: &Bank) -> Result<Level, Error> {
    let level = Level::from(file.load(|path| cuecast_assets::read_level(path, Meshes::Read))?);
    // A server is what checks a level's standing sounds against the bank.
    let checked = Cuecast::dedicated(&bank.clone().into()).set_level(&level);
    checked.map(|()| level).map_err(|error| file.error(error.to_string()))
}

fn read_network(value: Value<'_>) -> Result<Network, Error> {
    let table = value.table(NETWORK_KEYS)?;
    let up_to = |key, most: f64| table.get(key).map_or(Ok(0.0), |value| value.in_range(0.0..=most));
    Ok(Network {
        rtt_ms: up_to("rtt_ms", MAX_DELAY_MS)?,
        jitter_ms: up_to("jitter_ms", MAX_DELAY_MS)?,
        loss: up_to("loss", 1.0)?,
        duplicate: up_to("duplicate", 1.0)?,
    })
}

fn read_host(value: Value<'_>, cast: &Cast) -> Result<usize, Error> {
    let index = cast.player(value)?;
    let host = &cast.players[index];
    let stays = host.join_s.is_none_or(|join_s| join_s == 0.0) && host.leave_s.is_none();
    value.require(stays, "runs the server, so that player cannot `join` late or `leave`")?;
    Ok(index)
}

fn read_expectations(root: Table<'_>, cast: &Cast, bank: &Bank) -> Result<Vec<Expectation>, Error> {
    let mut lines = HashMap::new();
    let read = |table: Table<'_>| {
        let player = cast.player(table.required("player")?)?;
        let cue = CueId::of(&read_cue(bank, table.required("cue")?)?.name);
        let (presentation, line) = (table.word("as", PRESENTATIONS)?, table.line());
        if let Some(first) = lines.insert((player, cue, presentation), line) {
            let message = format!("line {first} already expects this cue for this player");
            return Err(table.error("cue", message));
        }
        Ok(Expectation { player, cue, count: table.required("count")?, presentation, line })
    };
    root.listed("expect", EXPECT_KEYS)?.into_iter().map(read).collect()
}
