//! What a node does to whatever it plays.

use cuecast_shared::graph::{Curve, Envelope, Gate, Node, Quantity, Shaper};
use cuecast_shared::language::Localised;
use cuecast_shared::signal::{Mode, Sense};

use super::{Builder, Within};
use crate::document::{FromValue, Table, Value};
use crate::{Error, suggest};

/// Each quantity's key, and that of its curve.
const QUANTITIES: [(Quantity, &str, &str); 5] = [
    (Quantity::Volume, "volume_db", "volume_by"),
    (Quantity::Pitch, "pitch", "pitch_by"),
    (Quantity::Pan, "pan", "pan_by"),
    (Quantity::Lowpass, "lowpass_hz", "lowpass_by"),
    (Quantity::Highpass, "highpass_hz", "highpass_by"),
];
const CURVE_KEYS: &[&str] = &["signal", "points"];
const GLIDE_KEYS: &[&str] = &["volume_db", "pitch", "pan", "lowpass_hz", "highpass_hz", "over"];
const ENVELOPE_KEYS: &[&str] = &["attack", "decay", "sustain_db", "release"];
const COUNTER_KEYS: &[&str] = &["after", "every", "until"];
/// Within a repeat, a chance follows its signal at points this far apart.
const CHANCE_GRID_S: f64 = 0.5;

/// Reads `[lowest, highest]`, or one number that is both.
pub(in crate::bank) fn interval<'a, T: FromValue<'a> + Copy>(
    value: Value<'a>,
) -> Result<[T; 2], Error> {
    if value.is_list() { value.to() } else { Ok([value.to()?; 2]) }
}

/// Reads a text, or a table with one for each of some of the bank's languages.
pub(in crate::bank) fn localised(
    value: Option<Value<'_>>,
    languages: &[String],
) -> Result<Localised<String>, Error> {
    let Some(value) = value else { return Ok(Localised::default()) };
    if value.entries().is_err() {
        return Ok(Localised(vec![(String::new(), value.to()?)]));
    }
    let each = value.entries()?.map(|text| {
        let place = languages.iter().position(|it| it == text.key()).ok_or_else(|| {
            let help = suggest(text.key(), languages.iter().map(String::as_str));
            text.key_error(format!("`{}` is not among the bank's `languages`", text.key()))
                .with_help(help)
        })?;
        Ok((place, text.to()?))
    });
    let mut all = each.collect::<Result<Vec<(usize, String)>, Error>>()?;
    all.sort();
    Ok(Localised(all.into_iter().map(|(place, text)| (languages[place].clone(), text)).collect()))
}

impl Builder<'_> {
    pub(super) fn read_shared_keys(
        &mut self,
        table: Table<'_>,
        node: &mut Node,
        within: Within,
    ) -> Result<(), Error> {
        for (quantity, _, key) in QUANTITIES {
            if let Some(curve) = table.get(key) {
                node.shapers.push(Shaper::Curve(quantity, self.curve(curve, Mode::Live)?));
            }
        }
        for curve in table.get("sends_by").map(Value::entries).transpose()?.into_iter().flatten() {
            let (group, sends) =
                (self.shelf.names.find_group(curve.key(), curve)?, &mut self.cue.sends);
            let send = sends.iter().position(|&(to, _)| to == group).unwrap_or(sends.len());
            sends.extend((send == sends.len()).then_some((group, 0.0)));
            node.shapers
                .push(Shaper::Curve(Quantity::Send(send as u8), self.curve(curve, Mode::Live)?));
        }
        if let Some(envelope) = table.get("envelope") {
            let envelope = envelope.table(ENVELOPE_KEYS)?;
            let time_s = |key| envelope.get(key).map_or(Ok(0.0), |it| self.time_s(it));
            node.envelope = Some(Envelope {
                attack_s: time_s("attack")?,
                decay_s: time_s("decay")?,
                sustain_db: envelope.optional("sustain_db")?.unwrap_or(0.0),
                release_s: time_s("release")?,
            });
        }
        node.outro = table
            .get("outro")
            .map(|it| self.node(it, Within { loops: false, ..within }))
            .transpose()?;
        node.text = localised(table.get("text"), self.shelf.languages)?;
        Ok(())
    }

    pub(super) fn read_node_keys(
        &mut self,
        table: Table<'_>,
        node: &mut Node,
        within: Within,
    ) -> Result<(), Error> {
        let glide = table.get("glide").map(|glide| glide.table(GLIDE_KEYS)).transpose()?;
        if let Some(glide) = glide.filter(|it| it.values().all(|it| it.key() == "over")) {
            return Err(glide.error("over", "a glide needs a value to reach, such as `pitch`"));
        }
        let glide = glide
            .map(|glide| Ok::<_, Error>((glide, self.times_s(glide.required("over")?)?)))
            .transpose()?;
        for (quantity, key, _) in QUANTITIES {
            if let Some(value) = table.get(key) {
                node.shapers.push(Shaper::Fixed(quantity, interval(value)?));
            }
            if let Some((to, over_s)) =
                glide.and_then(|(glide, over_s)| Some((glide.get(key)?, over_s)))
            {
                node.shapers.push(Shaper::Glide(quantity, interval(to)?, over_s));
            }
        }
        node.delay_s = table.get("delay").map_or(Ok([0.0; 2]), |it| self.times_s(it))?;
        node.length_s = table.get("length").map(|it| self.times_s(it)).transpose()?;
        node.overlap_s = table.get("overlap").map_or(Ok(0.0), |it| self.time_s(it))?;
        node.around_m = table.get("around").map(interval).transpose()?;
        node.ahead_m = table.optional("ahead")?.unwrap_or(0.0);
        node.rings_out = table.optional("ring_out")?.unwrap_or(false);

        node.gates
            .extend(table.optional("chance")?.filter(|&chance| chance != 1.0).map(Gate::Chance));
        if let Some(curve) = table.get("chance_by") {
            let timed = Mode::Timed { grid_s: CHANCE_GRID_S, edges: Vec::new() };
            node.gates.push(Gate::ChanceBy(
                self.curve(curve, if within.repeats { timed } else { Mode::Held })?,
            ));
        }
        if let Some(counter) = table.get("counter") {
            self.count_plays(counter, Sense::Count, within)?;
            let counter = counter.table(COUNTER_KEYS)?;
            let read = |key, least: u64, default| {
                counter
                    .get(key)
                    .map_or(Ok(default), |it| it.in_range(least..=10_000).map(|it| it as u32))
            };
            let (after, every, until) =
                (read("after", 0, 0)?, read("every", 1, 1)?, read("until", 1, u32::MAX)?);
            node.gates.push(Gate::Counter { after, every, until });
        }
        Ok(())
    }

    fn curve(&mut self, value: Value<'_>, mode: Mode) -> Result<Curve, Error> {
        let table = value.table(CURVE_KEYS)?;
        Ok(Curve {
            input: self.input(table.required("signal")?, mode)?,
            points: table.required("points")?,
        })
    }

    /// Seconds, or a text such as `"2 bars"`.
    pub(super) fn time_s(&self, value: Value<'_>) -> Result<f64, Error> {
        if !value.is_text() {
            return value.to();
        }
        let (count, unit) = value.to::<&str>()?.trim().split_once(' ').unwrap_or_default();
        let is_bar = ["beat", "bar"]
            .iter()
            .position(|it| unit.trim().trim_end_matches('s').eq_ignore_ascii_case(it));
        let Some((count, is_bar)) = count.parse::<f64>().ok().zip(is_bar) else {
            return Err(value.error(format!(
                "`{}` needs seconds, or a text such as \"2 bars\" or \"1 beat\"",
                value.key()
            )));
        };
        let tempo = self
            .cue
            .tempo
            .ok_or_else(|| value.error("beats and bars need the cue to have a `tempo`"))?;
        Ok(count * tempo.unit_s(is_bar == 1))
    }

    fn times_s(&self, value: Value<'_>) -> Result<[f64; 2], Error> {
        let [low, high] = interval::<Value>(value)?;
        Ok([self.time_s(low)?, self.time_s(high)?])
    }
}
