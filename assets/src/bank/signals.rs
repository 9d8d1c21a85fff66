//! The TOML bank's signals and triggers, and the keys by which cues name each other.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_shared::bank::{Bank, Cue, Queue, Sync, Tempo};
use cuecast_shared::signal::{Declared, Sense, Signal, SignalSpec, Threshold};
use cuecast_shared::{CueId, hash};

use crate::document::{Table, Value};
use crate::{Error, suggest};

const SIGNAL_KEYS: &[&str] = &["range", "values", "steps", "default", "smooth", "decay", "local"];
const TRIGGER_KEYS: &[&str] = &["signal", "above", "below", "margin", "play", "stop"];
const SYNC_KEYS: &[&str] = &["to", "on"];
/// Whether each is a bar.
pub(super) const UNITS: &[(&str, bool)] = &[("beat", false), ("bar", true)];
const MAX_TRIGGERS: usize = 256;

/// Every signal and cue that a bank's keys can name, wherever in the file it is declared.
pub(super) struct Signals<'a> {
    declared: BTreeMap<&'a str, (Value<'a>, Declared)>,
    cues: BTreeSet<&'a str>,
    /// The cues that have a tempo.
    music: BTreeSet<&'a str>,
}

impl<'a> Signals<'a> {
    pub fn read(root: Table<'a>) -> Result<Self, Error> {
        let cues = root.named("cue")?;
        let has_tempo =
            |cue: &&Value<'_>| cue.entries().into_iter().flatten().any(|it| it.key() == "tempo");
        let music = cues.iter().filter(has_tempo).map(|cue| cue.key()).collect();
        let cues = cues.into_iter().map(Value::key).collect();
        let mut all = Self { declared: BTreeMap::new(), cues, music };
        for entry in root.named("signal")? {
            let name = entry.key();
            let spec =
                read_spec(entry).map_err(|error| error.within(format_args!("signal `{name}`")))?;
            all.declared.insert(
                name,
                (entry, Declared { name: name.to_owned(), spec, thresholds: Vec::new() }),
            );
        }
        for entry in root.named("trigger")? {
            all.read_trigger(entry)
                .map_err(|it| it.within(format_args!("trigger `{}`", entry.key())))?;
        }
        Ok(all)
    }

    pub fn add_to(&self, bank: &mut Bank) -> Result<(), Error> {
        self.declared.values().try_for_each(|(entry, declared)| {
            bank.add_signal(declared.clone())
                .map(drop)
                .map_err(|error| entry.key_error(error.to_string()))
        })
    }

    /// The signal that a value names, which may be built in.
    pub fn find(&self, at: Value<'_>) -> Result<(Signal, Option<Sense>, SignalSpec), Error> {
        let name: &str = at.to()?;
        match Sense::NAMED.iter().find(|(its, _)| *its == name) {
            Some(&(_, sense)) => Ok((Signal::named(name), Some(sense), sense.spec())),
            None => Ok((Signal::named(name), None, self.find_declared(name, at)?.spec.clone())),
        }
    }

    /// Reads the keys that say what a cue does to others, and when it starts.
    pub fn read_relations(&self, table: Table<'_>, cue: &mut Cue) -> Result<(), Error> {
        let stops = table.get("stops").into_iter().flat_map(Value::items);
        cue.stops = stops.map(|name| self.find_cue(name)).collect::<Result<_, _>>()?;
        for raise in table.get("raises").map(Value::entries).transpose()?.into_iter().flatten() {
            let declared = self.find_declared(raise.key(), raise)?;
            cue.raises.push((Signal::named(&declared.name), raise.to()?));
        }
        let beats = table.get("beats_per_bar").map(|it| it.in_range(1..=64_u64)).transpose()?;
        let tempo = table.get("tempo").map(|it| it.in_range(1.0..=1000.0)).transpose()?;
        cue.tempo = tempo.map(|bpm| Tempo { bpm, beats_per_bar: beats.unwrap_or(4) as u32 });
        if let Some(sync) = table.get("sync") {
            let sync = sync.table(SYNC_KEYS)?;
            let to: Value = sync.required("to")?;
            cue.sync = Some(Sync {
                to: self.find_cue(to)?,
                is_bar: sync.word("on", UNITS)?.unwrap_or(false),
            });
            to.require(
                self.music.contains(to.to::<&str>()?),
                "must name a cue that has a `tempo`",
            )?;
        }
        let max_wait_s = table.get("max_wait").map_or(Ok(10.0), |it| it.in_range(0.0..=600.0))?;
        let queue = table.optional::<&str>("queue")?;
        cue.queue = queue.map(|name| Queue { id: hash::bytes(name.as_bytes()), max_wait_s });
        Ok(())
    }

    fn find_declared(&self, name: &str, at: Value<'_>) -> Result<&Declared, Error> {
        self.declared.get(name).map(|(_, declared)| declared).ok_or_else(|| {
            if Sense::NAMED.iter().any(|(its, _)| *its == name) {
                return at.error(format!(
                    "`{name}` is built in, and only curves and switches can read it"
                ));
            }
            let known = self.declared.keys().copied().chain(Sense::NAMED.map(|(name, _)| name));
            at.error(format!("unknown signal `{name}`")).with_help(suggest(name, known))
        })
    }

    fn find_cue(&self, at: Value<'_>) -> Result<CueId, Error> {
        let name: &str = at.to()?;
        let unknown = || {
            at.error(format!("unknown cue `{name}`"))
                .with_help(suggest(name, self.cues.iter().copied()))
        };
        self.cues.contains(name).then(|| CueId::of(name)).ok_or_else(unknown)
    }

    fn read_trigger(&mut self, entry: Value<'a>) -> Result<(), Error> {
        let table = entry.table(TRIGGER_KEYS)?;
        let signal: Value = table.required("signal")?;
        let Declared { spec, thresholds, .. } = self.find_declared(signal.to()?, signal)?;
        signal
            .require(thresholds.len() < MAX_TRIGGERS, "has too many triggers: the limit is 256")?;
        let (is_rising, value) = match (table.get("above"), table.get("below")) {
            (Some(above), None) => (true, above),
            (None, Some(below)) => (false, below),
            (_, below) => {
                return Err(below
                    .unwrap_or(entry)
                    .key_error("it needs one of `above` and `below`"));
            }
        };
        let cue = |key| table.get(key).map(|name| self.find_cue(name)).transpose();
        let threshold = Threshold {
            id: hash::bytes(entry.key().as_bytes()),
            is_rising,
            value: read_value(spec, value)?,
            margin: table.get("margin").map_or(Ok(0.0), |it| it.in_range(0.0..=f32::MAX))?,
            play: cue("play")?,
            stop: cue("stop")?,
        };
        if threshold.play.or(threshold.stop).is_none() {
            return Err(entry.key_error("it needs `play` or `stop`"));
        }
        self.declared.entry(signal.to()?).and_modify(|(_, it)| it.thresholds.push(threshold));
        Ok(())
    }
}

fn read_spec(entry: Value<'_>) -> Result<SignalSpec, Error> {
    let table = entry.table(SIGNAL_KEYS)?;
    if Sense::NAMED.iter().any(|(name, _)| *name == entry.key()) {
        return Err(entry.key_error("that name is taken by a built-in signal"));
    }
    let mut spec = SignalSpec::new(table.optional("range")?.unwrap_or([0.0, 1.0]));
    spec.steps =
        table.get("steps").map_or(Ok(spec.steps.into()), |it| it.in_range(1..=65_535_u64))? as u16;
    if let Some(values) = table.get("values") {
        if let Some(other) = table.get("range").or(table.get("steps")) {
            return Err(other.key_error(format!("`{}` cannot go with `values`", other.key())));
        }
        let names: Vec<String> = values.to()?;
        values.require((1..=1024).contains(&names.len()), "must be 1 to 1,024 names")?;
        let steps = names.len().max(2) as u16 - 1;
        spec = SignalSpec {
            steps,
            values: names,
            smooth_s: 0.0,
            ..SignalSpec::new([0.0, steps.into()])
        };
    }
    let check = |spec: &SignalSpec| {
        spec.fault()
            .map_or(Ok(()), |(key, problem)| Err(table.error(key, format!("`{key}` {problem}"))))
    };
    check(&spec)?;
    spec.default = table.get("default").map_or(Ok(spec.default), |it| read_value(&spec, it))?;
    spec.smooth_s = table.optional("smooth")?.unwrap_or(spec.smooth_s);
    spec.decay = table.optional("decay")?.unwrap_or(spec.decay);
    spec.local = table.optional("local")?.unwrap_or(spec.local);
    check(&spec).map(|()| spec)
}

/// A number within a signal's range, or the name of one of its values.
fn read_value(spec: &SignalSpec, value: Value<'_>) -> Result<f32, Error> {
    match value.is_text() {
        true => named_value(spec, value.to()?)
            .map_err(|help| value.error("the signal has no such value").with_help(help)),
        false => value.in_range(spec.range[0]..=spec.range[1]).map(|it| spec.value(spec.level(it))),
    }
}

/// The error is advice.
pub(super) fn named_value(spec: &SignalSpec, name: &str) -> Result<f32, Option<String>> {
    spec.resolve(name.into()).map_err(|_| suggest(name, spec.values.iter().map(String::as_str)))
}
