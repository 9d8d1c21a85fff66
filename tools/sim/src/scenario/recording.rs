//! Turns a recorded match into players, tracks and steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use cuecast_assets::document::Value;
use cuecast_assets::{Error, Text};
use cuecast_shared::CueId;
use cuecast_shared::bank::{Bank, Kind};

use super::cast::Cast;
use super::sheet::{Cell, Column, Sheet};
use super::values::{OUTSIDE_WORLD, find_cue, is_in_world};
use super::{Action, Call, Caller, Placement, Plan, Step, Target, Track, TrackKey};

const KEYS: &[&str] = &["positions", "events"];
const POSITIONS: [Column; 7] = [
    Column::number("time_s"),
    Column::text("player"),
    Column::text("team"),
    Column::number("x"),
    Column::number("y"),
    Column::number("z"),
    Column::number("yaw"),
];
const EVENTS: [Column; 6] = [
    Column::number("time_s"),
    Column::text("player"),
    Column::text("kind"),
    Column::number("x"),
    Column::number("y"),
    Column::number("z"),
];

/// What the rows say of one player.
struct Recorded {
    index: usize,
    /// Each with the offset of its row.
    keys: Vec<(TrackKey, usize)>,
    events: Vec<(f64, [f64; 3])>,
}

struct Reader<'a> {
    cast: &'a mut Cast,
    players: BTreeMap<Arc<str>, Recorded>,
}

/// Adds the recording's players to the cast, and returns its steps in the file's order.
///
/// A `[[player]]` with no `position` may share a recorded player's name, to give it a `world`,
/// `join` or `leave`.
pub(super) fn read(value: Value<'_>, cast: &mut Cast, bank: &Bank) -> Result<Vec<Step>, Error> {
    let table = value.table(KEYS)?;
    value.require(table.values().next().is_some(), "needs `positions`, `events` or both")?;
    let text = |key| table.get(key).map(|file| file.load(|path| Text::read(path))).transpose();
    let declared = cast.players.len();
    let mut reader = Reader { cast, players: BTreeMap::new() };
    if let Some(positions) = text("positions")? {
        reader.read_positions(&positions)?;
    }
    let steps = text("events")?.map(|events| reader.read_events(&events, bank)).transpose()?;

    for (name, Recorded { index, keys, events }) in reader.players {
        let keys = keys.into_iter().map(|(key, _)| key).collect();
        cast.players[index].track = Some(Track::new(keys, &events));
        cast.introduce_emitter(name);
    }
    // The order of the rows must not change who is who, and `p2` belongs before `p10`.
    cast.players[declared..].sort_by_key(|player| natural_order(&player.name));
    Ok(steps.unwrap_or_default())
}

impl Reader<'_> {
    fn read_positions(&mut self, text: &Text) -> Result<(), Error> {
        Sheet::open(text, POSITIONS)?.for_each_row(|[time, player, team, x, y, z, yaw]| {
            let placement =
                Placement { position: read_position([x, y, z])?, yaw_degrees: yaw.number()? };
            let key = TrackKey { time_s: read_time(time)?, placement };
            let (name, recorded) = self.player(player)?;
            recorded.keys.push((key, time.row_offset()));
            let index = recorded.index;
            if !team.text().is_empty() {
                let id = self.cast.team(team.text());
                let kept = *self.cast.players[index].team.get_or_insert(id) == id;
                team.require(kept, format_args!("changes, and `{name}` can have only one"))?;
            }
            Ok(())
        })?;
        for (name, Recorded { keys, .. }) in &mut self.players {
            keys.sort_by(|(a, _), (b, _)| a.time_s.total_cmp(&b.time_s));
            keys.dedup_by_key(|(key, _)| *key);
            let mut pairs = keys.array_windows();
            if let Some([(key, first), (_, second)]) = pairs.find(|[a, b]| a.0.time_s == b.0.time_s)
            {
                let (time_s, line) = (key.time_s, text.line_at(*first));
                let message = format!("line {line} gives `{name}` another pose at {time_s} s");
                return Err(text.error(*second..usize::MAX, message));
            }
        }
        Ok(())
    }

    fn read_events(&mut self, text: &Text, bank: &Bank) -> Result<Vec<Step>, Error> {
        let (mut steps, by) = (Vec::new(), Arc::<[Caller]>::from([Caller::Server]));
        Sheet::open(text, EVENTS)?.for_each_row(|[time, player, kind, x, y, z]| {
            if steps.len() == Plan::MAX_STEPS {
                return Err(time.error(format!("too many events: the limit is {}", steps.len())));
            }
            let at_s = read_time(time)?;
            let cue = find_cue(bank, kind.required()?).map_err(|mistake| kind.blame(mistake))?;
            let (target, place) = match (player.text(), cue.kind) {
                ("", Kind::Spatial) => (Target::Position(read_position([x, y, z])?), None),
                ("", Kind::Global) => (Target::None, None),
                ("", Kind::Local) => {
                    let message = format!("cue `{}` is local, so it needs a `player`", cue.name);
                    return Err(kind.error(message));
                }
                _ => {
                    let position = read_position([x, y, z])?;
                    let (name, recorded) = self.player(player)?;
                    recorded.events.push((at_s, position));
                    (Target::Emitter(name), Some(position))
                }
            };
            let call = Call {
                cue: CueId::of(&cue.name),
                target,
                by: by.clone(),
                key: None,
                place,
                extras: None,
            };
            steps.push(Step { at_s, action: Action::Play(call) });
            Ok(())
        })?;
        Ok(steps)
    }

    /// The player that a cell names, who joins the cast on first being seen.
    fn player(&mut self, cell: Cell<'_>) -> Result<(Arc<str>, &mut Recorded), Error> {
        let name = cell.required()?;
        let index = match self.players.get(name).map(|known| known.index) {
            Some(index) => index,
            None => match self.cast.find_player(name) {
                Some(index) if self.cast.players[index].placement.is_none() => index,
                Some(_) => {
                    let message = format!("player `{name}` has a `position` in the scenario too");
                    return Err(cell.error(message));
                }
                None => self.cast.add_player(name).map_err(|mistake| cell.blame(mistake))?,
            },
        };
        let name = &self.cast.players[index].name;
        let new = || Recorded { index, keys: Vec::new(), events: Vec::new() };
        Ok((name.clone(), self.players.entry(name.clone()).or_insert_with(new)))
    }
}

fn read_time(cell: Cell<'_>) -> Result<f64, Error> {
    let time_s = cell.number()?;
    cell.require(time_s >= 0.0, "must be 0 seconds or more").map(|()| time_s)
}

fn read_position([x, y, z]: [Cell<'_>; 3]) -> Result<[f64; 3], Error> {
    let read = |cell: Cell<'_>| {
        let coordinate_m = cell.number()?;
        cell.require(is_in_world(coordinate_m), OUTSIDE_WORLD).map(|()| coordinate_m)
    };
    Ok([read(x)?, read(y)?, read(z)?])
}

/// Sorts names by their text, and then by the number that ends them.
fn natural_order(name: &Arc<str>) -> (String, usize, Arc<str>) {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.to_owned(), name.len(), name.clone())
}
