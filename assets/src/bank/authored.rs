//! The TOML bank's keys. To add one, list it with its table's keys and read it below.
//!
//! Ranges are checked by the types in `cuecast_shared`, so that banks made in code obey them too.

use std::collections::BTreeMap;

use cuecast_shared::bank::{Audience, Bank, Cone, Cue, Kind, Radiation, Trigger};
use cuecast_shared::{Decibels, Falloff, Rolloff};

use super::graph::{self, Patches, Shelf, interval, localised};
use super::mixing::{self, Names};
use super::signals::Signals;
use super::takes::Takes;
use crate::document::{Document, Table, Value};
use crate::{Error, suggest};

const BANK_KEYS: &[&str] = &[
    "format",
    "languages",
    "attenuation",
    "cue",
    "group",
    "control",
    "mix",
    "signal",
    "trigger",
    "patch",
];
const ATTENUATION_KEYS: &[&str] = &[
    "rolloff",
    "min_distance",
    "max_distance",
    "cone",
    "focus",
    "doppler",
    "air_absorption",
    "spread",
    "travel",
];
const CONE_KEYS: &[&str] = &["inner", "outer", "outer_db"];
const CUE_KEYS: &[&str] = &[
    "kind",
    "sounds",
    "owner_sounds",
    "stream",
    "feed",
    "attenuation",
    "occlusion",
    "reverb",
    "reflections",
    "audience",
    "trigger",
    "max_rate",
    "loop",
    "volume_db",
    "pitch",
    "lowpass_hz",
    "group",
    "sends",
    "max_voices",
    "max_voices_per_owner",
    "when_full",
    "priority",
    "concealed",
    "spectators",
    "game_time",
    "graph",
    "owner_graph",
    "volume_by",
    "pitch_by",
    "pan_by",
    "lowpass_by",
    "highpass_by",
    "sends_by",
    "envelope",
    "outro",
    "stops",
    "raises",
    "flyby",
    "tempo",
    "beats_per_bar",
    "sync",
    "queue",
    "max_wait",
    "text",
    "subtitles",
    "caption",
];

const ROLLOFFS: &[(&str, Rolloff)] = &[
    ("natural", Rolloff::Natural),
    ("inverse", Rolloff::Inverse),
    ("linear", Rolloff::Linear),
    ("exponential", Rolloff::Exponential),
];
const KINDS: &[(&str, Kind)] =
    &[("local", Kind::Local), ("spatial", Kind::Spatial), ("global", Kind::Global)];
const AUDIENCES: &[(&str, Audience)] =
    &[("everyone", Audience::Everyone), ("team", Audience::Team), ("enemies", Audience::Enemies)];
const TRIGGERS: &[(&str, Trigger)] =
    &[("server", Trigger::Server), ("owner", Trigger::Owner), ("each", Trigger::Each)];

const DEFAULT_ATTENUATION: &str = "default";

/// Patches let a short file stand for more nodes than memory holds.
const MAX_NODES: usize = 500_000;

type Attenuation = (Falloff, Radiation);
type Attenuations<'a> = BTreeMap<&'a str, Attenuation>;

pub(super) fn read(document: &Document, library: &mut dyn Takes) -> Result<Bank, Error> {
    let root = document.root(BANK_KEYS)?;
    let mut attenuations = Attenuations::from([(DEFAULT_ATTENUATION, Attenuation::default())]);
    for entry in root.named("attenuation")? {
        let within = |error: Error| error.within(format_args!("attenuation `{}`", entry.key()));
        attenuations.insert(entry.key(), read_attenuation(entry).map_err(within)?);
    }
    let names = Names::of(root)?;
    let mut bank = mixing::read(root, &names, library)?;
    let (signals, patches, languages) =
        (Signals::read(root)?, Patches::read(root)?, read_languages(root)?);
    signals.add_to(&mut bank)?;
    let shelf =
        Shelf { names: &names, signals: &signals, patches: &patches, languages: &languages };
    let mut nodes = 0;
    for entry in root.named("cue")? {
        let within = |error: Error| error.within(format_args!("cue `{}`", entry.key()));
        let table = entry.table(CUE_KEYS).map_err(within)?;
        let cue = read_cue(entry.key(), table, &attenuations, &shelf, library).map_err(within)?;
        nodes += cue.graph.iter().chain(&cue.owner_graph).map(|it| it.nodes.len()).sum::<usize>();
        if nodes > MAX_NODES {
            let problem = "the bank's graphs are too large: the limit is 500,000 nodes in all";
            return Err(within(entry.key_error(problem)));
        }
        bank.add(cue).map_err(|error| table.error(error.key, error.to_string()))?;
    }
    Ok(bank)
}

fn read_languages(root: Table<'_>) -> Result<Vec<String>, Error> {
    let Some(languages) = root.get("languages") else { return Ok(Vec::new()) };
    languages.require(languages.items().len() <= 256, "must list at most 256")?;
    let each = languages.items().map(|value| {
        let tag: String = value.to()?;
        let is_tag = !tag.is_empty()
            && tag.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
        value.require(is_tag, "must be tags such as `en` or `pt-BR`").map(|()| tag)
    });
    each.collect()
}

fn read_attenuation(entry: Value<'_>) -> Result<Attenuation, Error> {
    let table = entry.table(ATTENUATION_KEYS)?;
    let radiation = Radiation {
        cone: table.get("cone").map(read_cone).transpose()?,
        focus: table.get("focus").map(read_cone).transpose()?,
        doppler: table.optional("doppler")?.unwrap_or_default(),
        air_absorption: table.optional("air_absorption")?.unwrap_or_default(),
        spread_m: table.optional("spread")?.unwrap_or_default(),
        travel: table.optional("travel")?.unwrap_or_default(),
    };
    match radiation.fault() {
        Some((key, problem)) => Err(table.error(key, format!("`{key}` {problem}"))),
        None => Ok((read_falloff(table)?, radiation)),
    }
}

fn read_cone(value: Value<'_>) -> Result<Cone, Error> {
    let table = value.table(CONE_KEYS)?;
    Ok(Cone {
        inner_deg: table.required("inner")?,
        outer_deg: table.required("outer")?,
        outer_db: table.required("outer_db")?,
        ..Default::default()
    })
}

fn read_falloff(table: Table<'_>) -> Result<Falloff, Error> {
    let mut falloff = Falloff::default();
    match table.get("rolloff") {
        Some(curve) if curve.is_list() => {
            let points: Vec<[f32; 2]> = curve.to()?;
            if let [[nearest_m, _], .., [farthest_m, _]] = points[..] {
                (falloff.min_distance_m, falloff.max_distance_m) = (nearest_m, farthest_m);
            }
            falloff.rolloff = Rolloff::Curve(points.into());
        }
        Some(word) => falloff.rolloff = word.word(ROLLOFFS)?,
        None => {}
    }
    falloff.min_distance_m = table.optional("min_distance")?.unwrap_or(falloff.min_distance_m);
    falloff.max_distance_m = table.optional("max_distance")?.unwrap_or(falloff.max_distance_m);
    falloff.validate().map_err(|error| table.error(error.key, error.to_string()))?;
    Ok(falloff)
}

fn read_cue(
    name: &str,
    table: Table<'_>,
    attenuations: &Attenuations<'_>,
    shelf: &Shelf<'_>,
    library: &mut dyn Takes,
) -> Result<Cue, Error> {
    let kinds = || "say who hears it: \"local\", \"spatial\" or \"global\"".to_owned();
    let kind: Value = table.required("kind").map_err(|error| error.with_help(kinds()))?;
    let default = Cue::new(name, kind.word(KINDS)?, Vec::new());
    let feed = table.optional("feed")?.unwrap_or(false);
    let mut not_for_feeds = ["sounds", "graph", "owner_sounds", "owner_graph", "loop", "trigger"]
        .iter()
        .chain(&graph::SHARED_KEYS);
    if feed && let Some(other) = not_for_feeds.find_map(|key| table.get(key)) {
        return Err(other.key_error(format!("a feed has no `{}`", other.key())));
    }
    let (attenuation, radiation) = find_attenuation(table, attenuations)?;
    let mut cue = Cue {
        attenuation,
        radiation,
        occlusion: table.optional("occlusion")?.unwrap_or(default.occlusion),
        reverb: table.optional("reverb")?,
        reflections: table.optional("reflections")?.unwrap_or(default.reflections),
        audience: table.word("audience", AUDIENCES)?.unwrap_or(default.audience),
        trigger: table.word("trigger", TRIGGERS)?.unwrap_or(default.trigger),
        max_rate: table.optional("max_rate")?.unwrap_or(default.max_rate),
        looped: table.optional("loop")?.unwrap_or(default.looped),
        volume: table.optional("volume_db")?.map_or(default.volume, Decibels),
        pitch: table.get("pitch").map_or(Ok(default.pitch), interval)?,
        lowpass_hz: table.optional("lowpass_hz")?,
        group: shelf.names.group(table, "group")?.unwrap_or(default.group),
        sends: shelf.names.sends(table)?,
        limit: mixing::read_limit(table)?,
        priority: table.optional("priority")?.unwrap_or(default.priority),
        concealed: table.optional("concealed")?,
        spectators: table.optional("spectators")?.unwrap_or(default.spectators),
        game_time: table.optional("game_time")?,
        stream: table.optional("stream")?.unwrap_or(default.stream),
        flyby: table.optional("flyby")?,
        subtitles: table.optional("subtitles")?.unwrap_or(default.subtitles),
        caption: localised(table.get("caption"), shelf.languages)?,
        ..default
    };
    shelf.signals.read_relations(table, &mut cue)?;
    if !feed && table.get("graph").is_none() {
        table.required::<Value>("sounds")?;
    }
    graph::read(table, &mut cue, shelf, library)?;
    Ok(if feed { cue.into_feed() } else { cue })
}

fn find_attenuation(
    table: Table<'_>,
    attenuations: &Attenuations<'_>,
) -> Result<Attenuation, Error> {
    let name = table.optional("attenuation")?.unwrap_or(DEFAULT_ATTENUATION);
    attenuations.get(name).cloned().ok_or_else(|| {
        table
            .error("attenuation", format!("unknown attenuation `{name}`"))
            .with_help(suggest(name, attenuations.keys().copied()))
    })
}
