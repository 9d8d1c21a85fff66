//! Reads `play` and `stop` steps, and holds each to the rules of its cue's kind.

use std::sync::Arc;

use cuecast_assets::Error;
use cuecast_assets::document::{Table, Value};
use cuecast_shared::CueId;
use cuecast_shared::bank::{Bank, Kind};

use super::cast::Cast;
use super::values::{Position, read_cue};
use super::{Call, Caller, Target};

/// Reads the call of a step whose `verb` names the cue.
pub(super) fn read_call(
    verb: Value<'_>,
    table: Table<'_>,
    cast: &Cast,
    bank: &Bank,
) -> Result<Call, Error> {
    let cue = read_cue(bank, verb)?;
    let by = table.get("by").map_or(Ok([Caller::Server].into()), |by| read_callers(by, cast))?;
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
    Ok(Call { cue: CueId::of(name), target, by, key: table.optional("key")?, place: None })
}

fn read_callers(by: Value<'_>, cast: &Cast) -> Result<Arc<[Caller]>, Error> {
    let mut callers = Vec::new();
    for item in by.items() {
        let caller = cast.caller(item)?;
        item.require(!callers.contains(&caller), "lists this machine twice")?;
        callers.push(caller);
    }
    by.require(!callers.is_empty(), "must list a player or \"server\"")?;
    Ok(callers.into())
}
