//! What a node plays.

use cuecast_shared::graph::{Curve, Form, Node, NodeId, Quantity, Shaper, Synth, Transition, Wave};
use cuecast_shared::signal::{Mode, Sense, SignalSpec};

use super::{Builder, Within};
use crate::Error;
use crate::bank::signals::{UNITS, named_value};
use crate::document::{Table, Value};

/// Each key that says what a node plays, and the keys that go only with it.
const FORMS: [(&str, &[&str]); 11] = [
    ("sound", &[]),
    ("random", &["weights", "repeats"]),
    ("cycle", &[]),
    ("sequence", &[]),
    ("layers", &[]),
    ("switch", &["cases", "default", "live", "on", "fade", "restart"]),
    ("blend", &["cases", "follow_pitch"]),
    ("repeat", &["times", "every"]),
    ("oscillator", &["hz"]),
    ("noise", &[]),
    ("patch", &["with"]),
];
const WAVES: &[(&str, Wave)] = &[
    ("sine", Wave::Sine),
    ("triangle", Wave::Triangle),
    ("square", Wave::Square),
    ("saw", Wave::Saw),
];
const NOISES: &[(&str, Synth)] =
    &[("white", Synth::White), ("pink", Synth::Pink), ("brown", Synth::Brown)];

impl Builder<'_> {
    /// A file, or a list to pick from without repeats. An empty list is silence.
    pub(super) fn shorthand(&mut self, value: Value<'_>, within: Within) -> Result<Form, Error> {
        match value.items().len() {
            _ if value.is_text() => self.sound(value, within),
            0 => Ok(Form::Silence),
            1 => Ok(Form::Layers(self.nodes(value, within)?)),
            count => self.random(value, (vec![1.0; count], false), within),
        }
    }

    pub(super) fn form(&mut self, table: Table<'_>, within: Within) -> Result<Form, Error> {
        let mut written = table.values().filter(|it| FORMS.iter().any(|(key, _)| *key == it.key()));
        let form = written.next();
        if let Some((first, second)) = form.zip(written.next()) {
            let help = format!("put one inside the other, as in `{} = [{{ .. }}]`", first.key());
            let problem = format!("`{}` cannot go with `{}`", second.key(), first.key());
            return Err(second.key_error(problem).with_help(help));
        }
        for value in table.values() {
            let mut owners =
                FORMS.iter().filter(|(_, keys)| keys.contains(&value.key())).map(|it| it.0);
            if let Some(owner) =
                owners.clone().next().filter(|_| owners.all(|it| Some(it) != form.map(Value::key)))
            {
                return Err(value.key_error(format!("`{}` is only for a `{owner}`", value.key())));
            }
        }
        let Some(value) = form else { return Ok(Form::Silence) };
        Ok(match value.key() {
            "sound" if value.is_text() || value.is_list() => self.shorthand(value, within)?,
            "sound" => Form::Layers(vec![self.node(value, within)?]),
            "random" => {
                let count = value.items().len();
                let weights: Vec<f32> =
                    table.optional("weights")?.unwrap_or_else(|| vec![1.0; count]);
                if weights.len() != count {
                    return Err(
                        table.error("weights", "`weights` needs one number for each choice")
                    );
                }
                // Two choices that never repeat take turns, whatever their weights.
                let needs_repeats = matches!(weights[..], [first, second] if first != second);
                self.random(
                    value,
                    (weights, table.optional("repeats")?.unwrap_or(needs_repeats)),
                    within,
                )?
            }
            "cycle" => {
                self.count_plays(value, Sense::Count, within)?;
                Form::Cycle(self.nodes(value, within)?)
            }
            "sequence" => {
                let last = value.items().len().saturating_sub(1);
                let part = |(index, part)| {
                    self.node(part, Within { loops: within.loops && index == last, ..within })
                };
                Form::Sequence(value.items().enumerate().map(part).collect::<Result<_, _>>()?)
            }
            "layers" => Form::Layers(self.nodes(value, within)?),
            "switch" => self.switch(value, table, within)?,
            "blend" => self.blend(value, table, within)?,
            "repeat" => Form::Repeat {
                node: self.node(value, Within { loops: false, repeats: true, ..within })?,
                times: table
                    .get("times")
                    .map(|it| it.in_range(1..=10_000_u64))
                    .transpose()?
                    .map(|it| it as u32),
                every_s: table.get("every").map(|it| self.time_s(it)).transpose()?,
            },
            "oscillator" => Form::Synth(
                Synth::Oscillator(value.word(WAVES)?, table.optional("hz")?.unwrap_or(440.0)),
                None,
            ),
            "noise" => Form::Synth(value.word(NOISES)?, None),
            _ => Form::Layers(vec![self.patch(value, table.get("with"), within)?]),
        })
    }

    fn nodes(&mut self, list: Value<'_>, within: Within) -> Result<Vec<NodeId>, Error> {
        list.items().map(|item| self.node(item, within)).collect()
    }

    fn random(
        &mut self,
        list: Value<'_>,
        (weights, repeats): (Vec<f32>, bool),
        within: Within,
    ) -> Result<Form, Error> {
        if !repeats && weights.len() > 1 {
            self.count_plays(list, Sense::Ordinal, within)?;
        }
        Ok(Form::Random {
            choices: self.nodes(list, within)?.into_iter().zip(weights).collect(),
            repeats,
        })
    }

    /// Each case with the value of its key, in order.
    fn cases(
        &mut self,
        table: Table<'_>,
        spec: &SignalSpec,
        within: Within,
    ) -> Result<Vec<(f32, NodeId)>, Error> {
        let (written, mut cases): (Value, _) = (table.required("cases")?, Vec::new());
        for case in written.entries()? {
            let [low, high] = spec.range;
            let number = case.key().parse::<f32>().ok().filter(|it| (low..=high).contains(it));
            let value = named_value(spec, case.key()).or_else(|help| number.ok_or(help)).map_err(
                |help| {
                    let range = format!(
                        "a case is a number from {low} to {high}, in quotes if it has a point"
                    );
                    case.key_error(format!("the signal has no value `{}`", case.key()))
                        .with_help(help.or(Some(range)))
                },
            )?;
            // An unquoted `0.5` is the key 5 in the table 0.
            if case.entries().is_ok_and(|mut keys| keys.any(|it| it.key().parse::<u64>().is_ok())) {
                return Err(
                    case.key_error("a case with a decimal point needs quotes, as in `\"0.5\"`")
                );
            }
            cases.push((value, self.node(case, within)?));
        }
        written.require(!cases.is_empty(), "needs at least one case")?;
        cases.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(cases)
    }

    fn switch(
        &mut self,
        signal: Value<'_>,
        table: Table<'_>,
        within: Within,
    ) -> Result<Form, Error> {
        let (.., spec) = self.shelf.signals.find(signal)?;
        let written = self.cases(table, &spec, within)?;
        let mut cases: Vec<_> =
            written.iter().map(|&(value, node)| (spec.level(value), node)).collect();
        // A name stands for itself alone, and a number for all from there up.
        let levels = 0..if spec.values.is_empty() { 1 } else { spec.values.len() as u16 };
        let unlisted: Vec<_> =
            levels.filter(|level| cases.iter().all(|it| it.0 != *level)).collect();
        let default = match table.get("default") {
            Some(default) => self.node(default, within)?,
            None => self.push(Node::default(), signal)?,
        };
        cases.extend(unlisted.into_iter().map(|level| (level, default)));
        cases.sort_by_key(|&(level, _)| level);
        cases.dedup_by_key(|&mut (_, node)| node);

        let is_bar = table.word("on", UNITS)?;
        let is_timed = ["on", "fade", "restart"].iter().any(|key| table.get(key).is_some());
        if !table.optional("live")?.unwrap_or(is_timed) {
            return Ok(Form::Switch {
                input: self.input(signal, Mode::Held)?,
                cases,
                change: None,
            });
        }
        let unit_s = |is_bar| self.cue.tempo.map(|tempo| tempo.unit_s(is_bar));
        let grid_s = is_bar
            .map_or(Some(0.0), unit_s)
            .ok_or_else(|| table.error("on", "`on` needs the cue to have a `tempo`"))?;
        let mode = Mode::Timed { grid_s, edges: cases.iter().map(|&(level, _)| level).collect() };
        let fade_s = table.get("fade").map_or(Ok(0.0), |it| self.time_s(it))?;
        let change = Transition { fade_s, restarts: table.optional("restart")?.unwrap_or(true) };
        Ok(Form::Switch { input: self.input(signal, mode)?, cases, change: Some(change) })
    }

    /// Layers, each of which is at full power at its own value and silent at its neighbours'.
    fn blend(
        &mut self,
        signal: Value<'_>,
        table: Table<'_>,
        within: Within,
    ) -> Result<Form, Error> {
        let (.., spec) = self.shelf.signals.find(signal)?;
        let (cases, input) = (self.cases(table, &spec, within)?, self.input(signal, Mode::Live)?);
        let follows_pitch = table.optional("follow_pitch")?.unwrap_or(false);
        if follows_pitch && cases[0].0 <= 0.0 {
            return Err(
                table.error("follow_pitch", "`follow_pitch` needs every case to be above 0")
            );
        }
        let mut layers = Vec::new();
        for (index, &(own, node)) in cases.iter().enumerate() {
            let near = &cases[index.saturating_sub(1)..cases.len().min(index + 2)];
            let points = near.iter().map(|&(value, _)| [value, f32::from(value == own)]).collect();
            let mut shapers = vec![Shaper::Curve(Quantity::Power, Curve { input, points })];
            if follows_pitch {
                let points = [0.25, 4.0].map(|pitch| [own * pitch, pitch]).into();
                shapers.push(Shaper::Curve(Quantity::Pitch, Curve { input, points }));
            }
            layers
                .push(self.push(Node { shapers, ..Node::new(Form::Layers(vec![node])) }, signal)?);
        }
        Ok(Form::Layers(layers))
    }
}
