//! The TOML bank's groups, controls and mixes.

use cuecast_shared::bank::{
    Bank, Control, ControlSpec, Group, GroupSpec, Limit, MixSpec, Mixing, WhenFull,
};

use super::effects::{read_duck, read_effect};
use super::takes::Takes;
use crate::document::{Table, Value};
use crate::{Error, suggest};

const GROUP_KEYS: &[&str] = &[
    "parent",
    "volume_db",
    "max_voices",
    "max_voices_per_owner",
    "when_full",
    "sends",
    "effects",
    "duck",
];
const CONTROL_KEYS: &[&str] = &["volume", "pitch", "cutoff"];
const MIX_KEYS: &[&str] = &["set", "fade_in", "fade_out"];

const POLICIES: &[(&str, WhenFull)] = &[
    ("farthest_then_oldest", WhenFull::FarthestThenOldest),
    ("prevent_new", WhenFull::PreventNew),
    ("stop_oldest", WhenFull::StopOldest),
    ("farthest_then_prevent_new", WhenFull::FarthestThenPreventNew),
    ("lowest_priority", WhenFull::LowestPriority),
    ("quietest", WhenFull::Quietest),
    ("lowest_priority_then_prevent_new", WhenFull::LowestPriorityThenPreventNew),
];

/// Every group and control that a bank's keys can name, wherever in the file it is declared.
pub(super) struct Names(Mixing);

impl Names {
    pub fn of(root: Table<'_>) -> Result<Self, Error> {
        let mut all = Mixing::default().complete();
        for entry in root.named("group")? {
            all.add_group(entry.key(), GroupSpec::default());
        }
        for entry in root.named("control")? {
            all.add_control(entry.key(), ControlSpec::default());
        }
        Ok(Self(all))
    }

    /// The group that a table's key names, if it has that key.
    pub fn group(&self, table: Table<'_>, key: &str) -> Result<Option<Group>, Error> {
        table.get(key).map(|value| self.find_group(value.to()?, value)).transpose()
    }

    /// `sends = { NAME = decibels, ... }`.
    pub fn sends(&self, table: Table<'_>) -> Result<Vec<(Group, f32)>, Error> {
        let send = |send: Value| Ok((self.find_group(send.key(), send)?, send.to()?));
        table.get("sends").map_or(Ok(Vec::new()), |sends| sends.entries()?.map(send).collect())
    }

    fn groups(&self, table: Table<'_>, key: &str) -> Result<Vec<Group>, Error> {
        let values = table.get(key).into_iter().flat_map(Value::items);
        values.map(|value| self.find_group(value.to()?, value)).collect()
    }

    pub fn find_group(&self, name: &str, at: Value<'_>) -> Result<Group, Error> {
        let names = self.0.groups.values().map(|group| group.name.as_str());
        Some(Group::named(name)).filter(|&group| self.0.has_group(group)).ok_or_else(|| {
            at.error(format!("unknown group `{name}`")).with_help(suggest(name, names))
        })
    }

    fn find_control(&self, at: Value<'_>) -> Result<Control, Error> {
        let (name, controls) = (at.key(), &self.0.controls);
        Some(Control::named(name)).filter(|control| controls.contains_key(control)).ok_or_else(
            || {
                at.key_error(format!("unknown control `{name}`"))
                    .with_help(suggest(name, controls.values().map(|it| it.name.as_str())))
            },
        )
    }
}

/// A bank with the file's groups, controls and mixes, and no cues yet.
pub(super) fn read(root: Table<'_>, names: &Names, library: &mut dyn Takes) -> Result<Bank, Error> {
    let mut mixing = Mixing::default();
    let mut tables = Vec::new();
    for (kind, keys) in [("group", GROUP_KEYS), ("control", CONTROL_KEYS), ("mix", MIX_KEYS)] {
        for entry in root.named(kind)? {
            let name = entry.key();
            let within = |error: Error| error.within(format_args!("{kind} `{name}`"));
            let table = entry.table(keys).map_err(within)?;
            match kind {
                "group" => {
                    _ = mixing.add_group(name, group(table, names, library).map_err(within)?)
                }
                "control" => _ = mixing.add_control(name, control(table, names).map_err(within)?),
                _ => _ = mixing.add_mix(name, mix(table, names).map_err(within)?),
            }
            tables.push(((kind, name), table));
        }
    }
    let mut bank = Bank::default();
    bank.set_mixing(mixing).map_err(|error| {
        let culprit = tables.iter().find(|(id, _)| *id == (error.table, &error.name));
        culprit.map_or(root, |&(_, table)| table).error(error.key, error.to_string())
    })?;
    Ok(bank)
}

/// `max_voices`, `max_voices_per_owner` and `when_full`, of a cue or a group.
pub(super) fn read_limit(table: Table<'_>) -> Result<Option<Limit>, Error> {
    let when_full = table.word("when_full", POLICIES)?;
    let most = |key: &str| -> Result<Option<usize>, Error> {
        Ok(table.optional::<u64>(key)?.map(|most| most.try_into().unwrap_or(usize::MAX)))
    };
    let mut limit = Limit::default();
    limit.max_voices = most("max_voices")?;
    limit.max_voices_per_owner = most("max_voices_per_owner")?;
    match when_full {
        _ if limit != Limit::default() => Ok(Some(limit.when_full(when_full.unwrap_or_default()))),
        Some(_) => Err(table.error(
            "when_full",
            "`when_full` does nothing without `max_voices` or `max_voices_per_owner`",
        )),
        None => Ok(None),
    }
}

fn group(table: Table<'_>, names: &Names, library: &mut dyn Takes) -> Result<GroupSpec, Error> {
    let mut response = |file: Value| {
        let written = file.relative_path()?;
        file.load(|path| library.take(written, path, false))
    };
    let listed = table.get("effects").into_iter().flat_map(Value::items);
    let listed = listed.map(|value| (value, read_effect(value, &mut response)));
    let mut effects = Vec::new();
    for (value, effect) in listed.chain(table.get("duck").map(|value| (value, read_duck(value)))) {
        let effect = effect?;
        effect.side_chain().map(|name| names.find_group(name, value)).transpose()?;
        effects.push(effect);
    }
    Ok(GroupSpec {
        effects,
        parent: names.group(table, "parent")?,
        volume_db: table.optional("volume_db")?.unwrap_or_default(),
        limit: read_limit(table)?,
        sends: names.sends(table)?,
        more: Default::default(),
    })
}

fn control(table: Table<'_>, names: &Names) -> Result<ControlSpec, Error> {
    Ok(ControlSpec {
        volume: names.groups(table, "volume")?,
        pitch: names.groups(table, "pitch")?,
        cutoff: names.groups(table, "cutoff")?,
        more: Default::default(),
    })
}

fn mix(table: Table<'_>, names: &Names) -> Result<MixSpec, Error> {
    let default = MixSpec::default();
    let factor = |value: Value| Ok((names.find_control(value)?, value.to()?));
    Ok(MixSpec {
        set: table
            .required::<Value>("set")?
            .entries()?
            .map(factor)
            .collect::<Result<_, Error>>()?,
        fade_in_s: table.optional("fade_in")?.unwrap_or(default.fade_in_s),
        fade_out_s: table.optional("fade_out")?.unwrap_or(default.fade_out_s),
        more: Default::default(),
    })
}
