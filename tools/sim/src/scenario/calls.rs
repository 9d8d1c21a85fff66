//! Reads `play`, `stop` and `set` steps, and holds each call to the rules of its cue's kind.

use std::sync::Arc;

use cuecast::Signal;
use cuecast_assets::Error;
use cuecast_assets::document::{Table, Value};
use cuecast_shared::CueId;
use cuecast_shared::bank::{Bank, Kind};

use super::cast::Cast;
use super::values::{Mistake, Position, Seconds, read_cue};
use super::{Action, Call, Caller, Extras, Setting, Target};

/// Reads the call of a step whose `verb` names the cue.
pub(super) fn read_call(
    verb: Value<'_>,
    table: Table<'_>,
    cast: &Cast,
    bank: &Bank,
) -> Result<Call, Error> {
    let cue = read_cue(bank, verb)?;
    let by = read_callers(table, cast)?;
    let (name, kind) = (&cue.name, cue.kind);
    let target = match (table.get("on"), table.get("position")) {
        (Some(_), Some(position)) => {
            return Err(position.key_error("a step takes `on` or `position`, not both"));
        }
        (Some(on), None) => Target::Emitter(cast.emitter(on)?),
        (None, Some(position)) if kind == Kind::Spatial => {
            Target::Position(position.to::<Position>()?.0)
        }
        (None, Some(position)) => {
            let message = format!("cue `{name}` is {kind}, so it is flat and takes no `position`");
            return Err(position.key_error(message));
        }
        (None, None) if kind == Kind::Spatial => {
            let message = format!("cue `{name}` is spatial, so it needs `on` or `position`");
            return Err(verb.error(message));
        }
        (None, None) if kind == Kind::Local && *by == [Caller::Server] => {
            let message = format!("cue `{name}` is local, so the server needs `on` to say whose");
            return Err(verb.error(message));
        }
        (None, None) => Target::None,
    };
    if let Some(towards) = table.get("towards") {
        towards.require(kind == Kind::Spatial, "is only for spatial cues")?;
    }
    let with = table.get("with").map(Value::entries).transpose()?.into_iter().flatten();
    let extras = Extras {
        point: read_point(table, cast)?,
        with: with.map(|it| read_signal(bank, (it.key(), it), it)).collect::<Result<_, _>>()?,
        towards: table.optional("towards")?.map(|Position(end)| end),
        fade_s: table.get("fade").map_or(Ok(0.0), |it| it.in_range(0.0..=3600.0))?,
    };
    let extras = (extras != Extras::default()).then(|| Arc::new(extras));
    Ok(Call { cue: CueId::of(name), target, by, key: table.optional("key")?, place: None, extras })
}

/// Reads a `set` step.
pub(super) fn read_set(
    verb: Value<'_>,
    table: Table<'_>,
    cast: &Cast,
    bank: &Bank,
) -> Result<Action, Error> {
    let read = |value| read_signal(bank, (verb.to()?, verb), value);
    let (signal, value) = read(table.required("value")?)?;
    let (first, ramp) = match (table.get("from"), table.get("over")) {
        (Some(from), Some(over)) => (read(from)?.1, Some((value, over.to::<Seconds>()?.0))),
        (None, None) => (value, None),
        (from, over) => {
            return Err(from.or(over).unwrap_or(verb).key_error("`from` and `over` go together"));
        }
    };
    let emitter = table.get("on").map(|on| cast.emitter(on)).transpose()?;
    let (point, by) = (read_point(table, cast)?, read_callers(table, cast)?);
    Ok(Action::Set(Arc::new(Setting { signal, emitter, point, by, ramp }), first))
}

/// A signal by its name and where that is written, with a number or the name of one of its values.
fn read_signal(
    bank: &Bank,
    (name, at): (&str, Value<'_>),
    value: Value<'_>,
) -> Result<(Signal, f32), Error> {
    let (signal, names) = (Signal::named(name), bank.signals().values().map(|it| &it.name[..]));
    let declared = bank
        .signals()
        .get(&signal)
        .ok_or_else(|| Mistake::unknown("signal", name, names).at(at))?;
    if !value.is_text() {
        return Ok((signal, value.to()?));
    }
    let (typed, spec): (&str, _) = (value.to()?, &declared.spec);
    let unknown =
        |_| Mistake::unknown("value", typed, spec.values.iter().map(String::as_str)).at(value);
    Ok((signal, spec.resolve(typed.into()).map_err(unknown)?))
}

fn read_point(table: Table<'_>, cast: &Cast) -> Result<Option<String>, Error> {
    let Some(point) = table.get("point") else { return Ok(None) };
    point.require(table.get("on").is_some(), "needs `on`")?;
    let name: &str = point.to()?;
    let unknown =
        || Mistake::unknown("point", name, cast.points.iter().map(String::as_str)).at(point);
    cast.points.get(name).cloned().map(Some).ok_or_else(unknown)
}

fn read_callers(table: Table<'_>, cast: &Cast) -> Result<Arc<[Caller]>, Error> {
    let Some(by) = table.get("by") else { return Ok([Caller::Server].into()) };
    let mut callers = Vec::new();
    for item in by.items() {
        let caller = cast.caller(item)?;
        item.require(!callers.contains(&caller), "lists this machine twice")?;
        callers.push(caller);
    }
    by.require(!callers.is_empty(), "must list a player or \"server\"")?;
    Ok(callers.into())
}
