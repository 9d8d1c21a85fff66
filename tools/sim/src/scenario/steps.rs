//! Reads `[[step]]` tables. To add a verb, give it a row in [`VERBS`].

use std::collections::HashMap;

use cuecast_assets::document::{Table, Value};
use cuecast_assets::{Error, suggest};
use cuecast_shared::bank::Bank;

use super::calls::{read_call, read_set};
use super::cast::Cast;
use super::values::{Position, Seconds};
use super::{Action, Plan, Step};

struct Verb {
    name: &'static str,
    /// The keys that it takes besides its own and `at`.
    keys: &'static [&'static str],
    /// Reads the action, given the value of the verb's own key.
    read: fn(Value<'_>, Table<'_>, &Cast, &Bank) -> Result<Action, Error>,
}

const CALL_KEYS: &[&str] =
    &["on", "position", "by", "key", "repeat", "every", "point", "with", "towards", "fade"];
/// A signal that moves over a time is set this often.
const RAMP_STEP_S: f64 = 1.0 / 60.0;

const VERBS: &[Verb] = &[
    Verb {
        name: "play",
        keys: CALL_KEYS,
        read: |cue, table, cast, bank| read_call(cue, table, cast, bank).map(Action::Play),
    },
    Verb {
        name: "stop",
        keys: CALL_KEYS,
        read: |cue, table, cast, bank| read_call(cue, table, cast, bank).map(Action::Stop),
    },
    Verb { name: "move", keys: &["position", "over"], read: read_move },
    Verb {
        name: "spawn",
        keys: &["position", "yaw", "owner", "points"],
        read: |name, table, cast, _| cast.read_emitter(name, table).map(Action::Spawn),
    },
    Verb {
        name: "despawn",
        keys: &[],
        read: |name, _, cast, _| Ok(Action::Despawn { emitter: cast.emitter(name)? }),
    },
    Verb {
        name: "give",
        keys: &["to"],
        read: |name, table, cast, _| {
            let emitter = cast.emitter(name)?;
            Ok(Action::Give { emitter, to: cast.player(table.required("to")?)? })
        },
    },
    Verb { name: "set", keys: &["on", "point", "value", "by", "from", "over"], read: read_set },
    Verb { name: "open", keys: &["value"], read: read_open },
    Verb {
        name: "stall",
        keys: &["over"],
        read: |name, table, cast, _| {
            let player = cast.player(name)?;
            Ok(Action::Stall { player, over_s: table.required::<Seconds>("over")?.0 })
        },
    },
];

/// A step as it was written, before its repeats are expanded.
struct Written<'a> {
    verb: Value<'a>,
    first: Step,
    /// How many of its repeats fall within the scenario.
    runs: u64,
    every_s: f64,
}

/// Adds the file's steps to `steps`, and sorts them all.
pub(super) fn read(
    root: Table<'_>,
    cast: &mut Cast,
    bank: &Bank,
    duration_s: f64,
    steps: &mut Vec<Step>,
) -> Result<(), Error> {
    let of_verbs = VERBS.iter().flat_map(|verb| verb.keys.iter().copied().chain([verb.name]));
    let mut keys: Vec<&str> = of_verbs.chain(["at"]).collect();
    keys.sort_unstable();
    keys.dedup();
    let tables = root.listed("step", &keys)?;
    for name in tables.iter().filter_map(|table| table.get("spawn")) {
        cast.introduce_emitter(name.to::<&str>()?.into());
    }
    tables.iter().try_for_each(|&table| cast.introduce_points(table))?;

    let (mut written, mut total) = (Vec::new(), steps.len() as u64);
    for table in tables {
        let step = read_step(table, cast, bank, duration_s)?;
        total = total.saturating_add(step.runs);
        if total > Plan::MAX_STEPS as u64 {
            let message = format!("too many steps: the limit is {}", Plan::MAX_STEPS);
            return Err(table.error("repeat", message));
        }
        written.push(step);
    }
    check_lifetimes(&written, cast)?;
    steps.extend(written.iter().flat_map(|step| (0..step.runs).map(|index| step.repeat(index))));
    steps.retain(|step| step.at_s <= duration_s);
    steps.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
    Ok(())
}

fn read_step<'a>(
    table: Table<'a>,
    cast: &Cast,
    bank: &Bank,
    duration_s: f64,
) -> Result<Written<'a>, Error> {
    let (verb, value) = find_verb(table)?;
    let Seconds(at_s) = table.required("at")?;
    let action = (verb.read)(value, table, cast, bank)?;

    let repeat = table.optional::<u64>("repeat")?.unwrap_or(1);
    let every_s = table.optional("every")?.map(|Seconds(every_s)| every_s);
    if repeat == 0 {
        return Err(table.error("repeat", "`repeat` must be 1 or more"));
    }
    if repeat > 1 && every_s.is_none() {
        return Err(table.error("repeat", "`repeat` needs `every`, the seconds between calls"));
    }
    if every_s.is_some() && table.get("repeat").is_none() {
        return Err(table.error("every", "`every` needs `repeat`, the number of calls"));
    }
    if table.optional::<u64>("key")?.is_some_and(|key| key.checked_add(repeat - 1).is_none()) {
        return Err(table.error("key", "`key` is too large to rise with each repeat"));
    }
    let (repeat, every_s) = match &action {
        Action::Set(setting, _) if let Some((_, over_s)) = setting.ramp => {
            (1 + (over_s / RAMP_STEP_S).ceil().max(1.0) as u64, RAMP_STEP_S)
        }
        _ => (repeat, every_s.unwrap_or(0.0)),
    };
    let room = match duration_s - at_s {
        ..0.0 => 0,
        _ if every_s == 0.0 => repeat,
        // Rounding up may add a repeat that is too late, which is dropped after expansion.
        left_s => ((left_s / every_s).ceil() as u64).saturating_add(1),
    };
    Ok(Written { verb: value, first: Step { at_s, action }, runs: repeat.min(room), every_s })
}

/// Finds a step's one verb, and checks that the other keys belong with it.
fn find_verb(table: Table<'_>) -> Result<(&'static Verb, Value<'_>), Error> {
    let mut verbs = table
        .values()
        .filter_map(|value| Some((VERBS.iter().find(|verb| verb.name == value.key())?, value)));
    let Some((verb, value)) = verbs.next() else {
        let names: Vec<&str> = VERBS.iter().map(|verb| verb.name).collect();
        let help = format!("add one of `{}`", names.join("`, `"));
        return Err(table.error("at", "this step does nothing").with_help(help));
    };
    if let Some((second, value)) = verbs.next() {
        let message = format!("a step cannot both `{}` and `{}`", verb.name, second.name);
        return Err(value.key_error(message).with_help("give each its own `[[step]]`".to_owned()));
    }
    let allowed = [&["at", verb.name], verb.keys].concat();
    match table.values().find(|value| !allowed.contains(&value.key())) {
        None => Ok((verb, value)),
        Some(stray) => Err(stray
            .key_error(format!("`{}` is not for a `{}` step", stray.key(), verb.name))
            .with_help(format!("it takes `{}`", allowed.join("`, `")))),
    }
}

fn read_move(name: Value<'_>, table: Table<'_>, cast: &Cast, _: &Bank) -> Result<Action, Error> {
    let emitter = cast.emitter(name)?;
    if cast.find_player(&emitter).is_some_and(|index| cast.players[index].track.is_some()) {
        return Err(name.error(format!("player `{emitter}` is moved by the recording")));
    }
    let Position(position) = table.required("position")?;
    let over_s = table.optional("over")?.map(|Seconds(over_s)| over_s);
    Ok(Action::Move { emitter, position, over_s: over_s.filter(|&over_s| over_s > 0.0) })
}

fn read_open(name: Value<'_>, table: Table<'_>, cast: &Cast, _: &Bank) -> Result<Action, Error> {
    let typed: &str = name.to()?;
    let portal = cast.portals.get(typed).cloned().ok_or_else(|| {
        let help = suggest(typed, cast.portals.iter().map(|portal| &**portal));
        let help = help
            .or_else(|| cast.portals.is_empty().then(|| "name a `level` that has it".to_owned()));
        name.error(format!("unknown portal `{typed}`")).with_help(help)
    })?;
    Ok(Action::Open { portal, value: table.required::<Value>("value")?.in_range(0.0..=1.0)? })
}

impl Written<'_> {
    fn repeat(&self, index: u64) -> Step {
        let mut step = self.first.clone();
        if index > 0 {
            // To the nanosecond, so that the fourth call of `every = 0.1` ties with `at = 0.3`.
            step.at_s = ((step.at_s + index as f64 * self.every_s) * 1e9).round() / 1e9;
        }
        if let Action::Play(call) | Action::Stop(call) = &mut step.action {
            call.key = call.key.map(|key| key + index);
        }
        if let Action::Set(setting, value) = &mut step.action
            && let Some((last, over_s)) = setting.ramp.filter(|_| index > 0)
        {
            *value += (last - *value) * (index as f64 * self.every_s / over_s).min(1.0) as f32;
        }
        step
    }
}

/// Checks that no name is spawned while in use, and that nothing is done to an absent emitter.
fn check_lifetimes(written: &[Written<'_>], cast: &Cast) -> Result<(), Error> {
    let placed = cast.players.iter().filter(|p| p.placement.is_some() || p.track.is_some());
    // Each name that is in use, and the time at which its player's leaving frees it.
    let mut in_use: HashMap<&str, Option<f64>> = placed
        .map(|player| (&*player.name, player.leave_s))
        .chain(cast.emitters.iter().map(|emitter| (&*emitter.name, None)))
        .collect();
    let mut running: Vec<&Written> = written.iter().filter(|step| step.runs > 0).collect();
    running.sort_by(|a, b| a.first.at_s.total_cmp(&b.first.at_s));
    for Written { verb, first: Step { at_s, action }, .. } in running {
        let (name, problem) = match action {
            Action::Spawn(emitter) => {
                let before = in_use.insert(&emitter.name, None);
                let taken = before.is_some_and(|freed| freed.is_none_or(|at| at > *at_s));
                (&emitter.name, taken.then_some("already exists"))
            }
            Action::Despawn { emitter } => {
                (emitter, in_use.remove(&**emitter).is_none().then_some("does not exist"))
            }
            Action::Move { emitter, .. } | Action::Give { emitter, .. } => {
                (emitter, (!in_use.contains_key(&**emitter)).then_some("does not exist"))
            }
            Action::Play(_)
            | Action::Stop(_)
            | Action::Set(..)
            | Action::Open { .. }
            | Action::Stall { .. } => {
                continue;
            }
        };
        if let Some(problem) = problem {
            return Err(verb.error(format!("emitter `{name}` {problem} at {at_s} s")));
        }
    }
    Ok(())
}
