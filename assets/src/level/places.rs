//! A level's rooms, portals, zones, reflectors and sounds.

use cuecast_shared::Shape;
use cuecast_shared::level::{Pool, Portal, Reflector, Room, StandingSound, Zone};
use cuecast_shared::shape::Form;
use glam::DVec3;

use super::materials::bands;
use super::{Materials, Unit};
use crate::Error;
use crate::document::{Table, Value};

pub(super) const ROOM_KEYS: &[&str] = &[
    "min",
    "max",
    "points",
    "priority",
    "material",
    "transmission",
    "absorption",
    "floor",
    "ceiling",
    "reverb",
    "tone",
];
pub(super) const PORTAL_KEYS: &[&str] = &["between", "position", "size", "normal", "open"];
pub(super) const ZONE_KEYS: &[&str] = &["position", "radius", "fade", "amount", "size", "damping"];
pub(super) const REFLECTOR_KEYS: &[&str] = &["position", "size", "normal", "volume_db"];
pub(super) const SOUND_KEYS: &[&str] =
    &["points", "nearest", "count", "cue", "position", "line", "area", "min", "max", "room"];

pub(super) fn room(table: Table<'_>, unit: Unit, materials: &Materials) -> Result<Room, Error> {
    let mut room = match only_one(table, &["min", "points"])? {
        Some(listed) if listed.key() == "points" => Room::convex(points(listed, unit)?),
        _ => {
            let [min, max] = corners(table, unit)?;
            Room::cuboid(min, max)
        }
    };
    if let Some(material) = materials.of(table, "material")? {
        room = room.made_of(material);
    }
    if let Some(priority) = table.get("priority") {
        let number: f64 = priority.in_range(-1e6..=1e6)?;
        priority.require(number.fract() == 0.0, "must be a whole number")?;
        room.priority = number as i32;
    }
    room.transmission = bands(table, "transmission")?.unwrap_or(room.transmission);
    room.absorption = bands(table, "absorption")?.or(room.absorption);
    room.floor_absorption = materials.of(table, "floor")?.map(|it| it.absorption);
    room.ceiling_absorption = materials.of(table, "ceiling")?.map(|it| it.absorption);
    room.reverb = table.optional("reverb")?.unwrap_or(room.reverb);
    match ["floor", "ceiling", "reverb"].into_iter().find_map(|key| table.get(key)) {
        Some(idle) if room.absorption.is_none() => {
            let error =
                idle.key_error(format!("`{}` does nothing in a room with no reverb", idle.key()));
            Err(error.with_help("give the room a `material` or an `absorption`".to_owned()))
        }
        _ => Ok(room),
    }
}

pub(super) fn portal(table: Table<'_>, unit: Unit) -> Result<Portal, Error> {
    let (position, size) = (table.required::<[f64; 3]>("position")?, table.required("size")?);
    let mut portal =
        Portal::new(table.required("between")?, unit.metres(position), unit.metres(size));
    portal.normal = table.optional("normal")?;
    portal.open = table.optional("open")?.unwrap_or(portal.open);
    Ok(portal)
}

pub(super) fn zone(table: Table<'_>, unit: Unit) -> Result<Zone, Error> {
    let position = unit.metres(table.required::<[f64; 3]>("position")?);
    let mut zone = Zone::new(position, unit.0 * table.required::<f64>("radius")?);
    zone.fade_m = table.optional::<f64>("fade")?.map_or(zone.fade_m, |fade| unit.0 * fade);
    zone.amount = table.optional("amount")?.unwrap_or(zone.amount);
    zone.size = table.optional("size")?.unwrap_or(zone.size);
    zone.damping = table.optional("damping")?.unwrap_or(zone.damping);
    Ok(zone)
}

pub(super) fn reflector(table: Table<'_>, unit: Unit) -> Result<Reflector, Error> {
    let mut reflector = Reflector::new(unit.metres(table.required::<[f64; 3]>("position")?));
    reflector.size = unit.metres(table.optional("size")?.unwrap_or_default());
    reflector.normal = table.optional("normal")?;
    reflector.volume_db = table.optional("volume_db")?.unwrap_or_default();
    Ok(reflector)
}

pub(super) fn sound(table: Table<'_>, unit: Unit) -> Result<StandingSound, Error> {
    let mut sound = StandingSound::everywhere(table.required("cue")?);
    sound.room = table.optional("room")?;
    if let (None, Some(stray)) = (table.get("points"), table.get("nearest").or(table.get("count")))
    {
        return Err(stray.key_error(format!("`{}` needs `points`", stray.key())));
    }
    let Some(place) = only_one(table, &["position", "line", "area", "min", "points"])? else {
        return Ok(sound);
    };
    let (form, points) = match place.key() {
        "line" => (Form::Line, points(place, unit)?),
        "area" => (Form::Area, points(place, unit)?),
        "min" => (Form::Volume, corners(table, unit)?.into()),
        "points" => {
            let pool = sound.pool.insert(Pool::new(points(place, unit)?));
            pool.nearest =
                table.optional::<u64>("nearest")?.map_or(pool.nearest, |it| it.min(65) as usize);
            pool.count = table.optional("count")?;
            return Ok(sound);
        }
        _ => {
            sound.position = Some(unit.metres(place.to()?));
            return Ok(sound);
        }
    };
    let points = points.into_iter().map(DVec3::from);
    let middle = points.clone().sum::<DVec3>() / points.len().max(1) as f64;
    let shape = Shape::new(form, points.map(|point| point - middle), None);
    (sound.position, sound.shape) =
        (Some(middle.into()), Some(shape.map_err(|error| place.error(error.to_string()))?));
    Ok(sound)
}

/// The one of some keys that a table has, where `min` stands for `max` too.
fn only_one<'a>(table: Table<'a>, keys: &[&str]) -> Result<Option<Value<'a>>, Error> {
    if let (None, Some(max)) = (table.get("min"), table.get("max")) {
        return Err(max.key_error("`max` needs `min`"));
    }
    let mut given = table.values().filter(|value| keys.contains(&value.key()));
    match (given.next(), given.next()) {
        (Some(first), Some(second)) => {
            Err(second.key_error(format!("`{}` cannot go with `{}`", second.key(), first.key())))
        }
        (only, _) => Ok(only),
    }
}

fn corners(table: Table<'_>, unit: Unit) -> Result<[[f64; 3]; 2], Error> {
    let [min, max]: [[f64; 3]; 2] = [table.required("min")?, table.required("max")?];
    match min.iter().zip(max).all(|(&min, max)| min < max) {
        true => Ok([min, max].map(|corner| unit.metres(corner))),
        false => Err(table.error("max", "`max` must be above `min` on every axis")),
    }
}

fn points(value: Value<'_>, unit: Unit) -> Result<Vec<[f64; 3]>, Error> {
    value.items().map(|point| Ok(unit.metres(point.to()?))).collect()
}
