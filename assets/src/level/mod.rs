//! The level file. To add a key, list it with its table's keys and read it there.
//!
//! Ranges are checked by the types in `cuecast_shared`, so that levels made in code obey them too.

mod materials;
mod meshes;
mod places;
mod units;

use std::path::Path;

use cuecast_shared::level::{Level, LevelError, OUTDOORS, StandingSound};
use materials::Materials;
use units::Unit;

use crate::document::{Document, Table, Value};
use crate::{Error, Files, Text, suggest};

const KEYS: &[&str] =
    &["format", "unit", "material", "mesh", "room", "portal", "zone", "reflector", "sound"];
/// Half of a level's rooms are not this tall unless its unit is wrong.
const TOO_TALL_M: f64 = 100.0;

/// Whether a level is read with its geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meshes {
    /// For a machine that plays it.
    Read,
    /// For a server, which needs no mesh files.
    Skip,
}

/// Reads a level, and gives it with whatever looked wrong and did not stop it loading.
pub fn read_level(path: impl AsRef<Path>, meshes: Meshes) -> Result<(Level, Vec<Error>), Error> {
    read_level_document(&Document::read(path)?, meshes)
}

/// The same for a file that has been parsed.
pub fn read_level_document(
    document: &Document,
    meshes: Meshes,
) -> Result<(Level, Vec<Error>), Error> {
    read(document, (meshes == Meshes::Read).then_some(Files::Disk))
}

/// The same from any files, with the meshes.
pub fn read_level_from(files: Files<'_>, path: &Path) -> Result<(Level, Vec<Error>), Error> {
    let text = Text::decode(path, &files.read(path, Text::MAX_MIB)?)?;
    read(&Document::parse(text)?, Some(files))
}

fn read(document: &Document, meshes: Option<Files<'_>>) -> Result<(Level, Vec<Error>), Error> {
    let root = document.root(KEYS)?;
    let (unit, materials) = (Unit::read(root)?, Materials::read(root)?);
    let (mut level, scale) = (Level::default(), unit.unwrap_or_default());
    each(root, "room", places::ROOM_KEYS, |name, table| {
        added(table, level.add_room(name, places::room(table, scale, &materials)?))?;
        let Some(cue) = table.optional("tone")? else { return Ok(()) };
        added(table, level.add_sound(&format!("{name} tone"), StandingSound::filling(cue, name)))
    })?;
    each(root, "portal", places::PORTAL_KEYS, |name, table| {
        table
            .required::<[Value; 2]>("between")?
            .into_iter()
            .try_for_each(|room| find_room(&level, room))?;
        added(table, level.add_portal(name, places::portal(table, scale)?))
    })?;
    each(root, "zone", places::ZONE_KEYS, |name, table| {
        added(table, level.add_zone(name, places::zone(table, scale)?))
    })?;
    each(root, "reflector", places::REFLECTOR_KEYS, |name, table| {
        added(table, level.add_reflector(name, places::reflector(table, scale)?))
    })?;
    each(root, "sound", places::SOUND_KEYS, |name, table| {
        table.get("room").into_iter().try_for_each(|room| find_room(&level, room))?;
        added(table, level.add_sound(name, places::sound(table, scale)?))
    })?;
    let mut warnings = meshes::read(root, (unit, &materials), meshes, &mut level)?;
    let is_tall = |(_, hull): &&(_, cuecast_shared::level::Hull)| {
        (hull.bounds[1] - hull.bounds[0]).min_element() > TOO_TALL_M
    };
    if unit.is_none() && 2 * level.rooms.values().filter(is_tall).count() > level.rooms.len() {
        warnings.extend(
            root.named("room")?.first().map(|room| {
                Unit::suggest(room.key_error("the rooms look a hundred times too large"))
            }),
        );
    }
    Ok((level, warnings))
}

/// Reads each `[kind.NAME]`, and says which one any error is in.
fn each<'a>(
    root: Table<'a>,
    kind: &str,
    keys: &'a [&'a str],
    mut read: impl FnMut(&'a str, Table<'a>) -> Result<(), Error>,
) -> Result<(), Error> {
    root.named(kind)?.into_iter().try_for_each(|entry| {
        let result = entry.table(keys).and_then(|table| read(entry.key(), table));
        result.map_err(|error| error.within(format_args!("{kind} `{}`", entry.key())))
    })
}

/// Points a refusal at the key that it is about.
fn added(table: Table<'_>, result: Result<(), LevelError>) -> Result<(), Error> {
    result.map_err(|LevelError { key, problem, .. }| match key {
        "name" => table.error("", format!("its name {problem}")),
        _ => table.error(key, format!("`{key}` {problem}")),
    })
}

fn find_room(level: &Level, name: Value<'_>) -> Result<(), Error> {
    let typed: &str = name.to()?;
    if typed == OUTDOORS || level.rooms.contains_key(typed) {
        return Ok(());
    }
    let names = level.rooms.keys().map(String::as_str).chain([OUTDOORS]);
    Err(name.error(format!("unknown room `{typed}`")).with_help(suggest(typed, names)))
}
