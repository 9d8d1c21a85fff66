//! A level's `[[mesh]]` tables.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cuecast_shared::Pose;
use cuecast_shared::level::{Level, Mesh, Part};

use super::{Materials, Unit, added};
use crate::document::{Table, Value};
use crate::mesh::read_mesh;
use crate::{Error, Files, looks_too_large, suggest};

const KEYS: &[&str] = &["file", "name", "material", "surfaces", "position", "yaw", "unit", "up"];

/// Adds every mesh as a part if it is given their files, and gives the warnings about them.
pub(super) fn read(
    root: Table<'_>,
    (unit, materials): (Option<Unit>, &Materials),
    meshes: Option<Files<'_>>,
    level: &mut Level,
) -> Result<Vec<Error>, Error> {
    let (mut warnings, mut files) = (Vec::new(), BTreeMap::<PathBuf, Mesh>::new());
    let mut copies = BTreeMap::<String, usize>::new();
    for table in root.listed("mesh", KEYS)? {
        let file: Value = table.required("file")?;
        let (material, own_unit) = (materials.of(table, "material")?, Unit::read(table)?.or(unit));
        let is_z_up = table.word("up", &[("y", false), ("z", true)])?.unwrap_or(false);
        let position =
            unit.unwrap_or_default().metres(table.optional("position")?.unwrap_or_default());
        let pose =
            Pose::at(position).with_yaw_deg(table.optional::<f32>("yaw")?.unwrap_or(0.0) % 360.0);
        let listed = table.get("surfaces").map(Value::entries).transpose()?.into_iter().flatten();
        let listed: Vec<_> =
            listed.map(|it| Ok((it, materials.find(it)?))).collect::<Result<_, Error>>()?;
        let name = table.optional("name")?.map_or_else(|| numbered(file, &mut copies), Ok)?;
        let Some(source) = meshes else { continue };

        let path: PathBuf = file.to()?;
        let mesh = files
            .get(&path)
            .cloned()
            .map_or_else(|| file.load(|path| read_mesh(source, path)), Ok)?;
        files.insert(path, mesh.clone());
        if own_unit.is_none() && looks_too_large(&mesh) {
            warnings.push(Unit::suggest(file.error("this mesh looks a hundred times too large")));
        }
        let scale = own_unit.unwrap_or_default();
        let mesh = match scale.0 == 1.0 && !is_z_up {
            true => mesh,
            false => mesh
                .map_vertices(|[x, y, z]| {
                    scale.metres(if is_z_up { [x, z, -y] } else { [x, y, z] })
                })
                .map_err(|error| file.error(error.to_string()))?,
        };
        let mut part = Part::new(mesh, material.unwrap_or_default());
        part.pose = pose;
        let names = part.mesh.surface_names();
        // With no material of its own, a mesh's surfaces are what their names say.
        let implied = names
            .iter()
            .filter(|_| material.is_none())
            .filter_map(|it| Some((it.clone(), materials.named(it)?)));
        part.surfaces.extend(implied);
        for (surface, material) in listed {
            let typed = surface.key();
            if !names.iter().any(|name| name == typed) {
                let error = surface.key_error(format!("the mesh has no surface `{typed}`"));
                return Err(error.with_help(suggest(typed, names.iter().map(String::as_str))));
            }
            part.surfaces.insert(typed.to_owned(), material);
        }
        added(table, level.add_part(&name, part))
            .map_err(|error| error.within(format_args!("mesh `{name}`")))?;
    }
    Ok(warnings)
}

/// The name of a mesh that has none: its file's, with a number for each further use.
fn numbered(file: Value<'_>, copies: &mut BTreeMap<String, usize>) -> Result<String, Error> {
    let path = file.relative_path()?;
    let name = path.rsplit('/').next().unwrap_or_default();
    let count = copies.entry(name.to_owned()).and_modify(|count| *count += 1).or_insert(1);
    Ok(if *count == 1 { name.to_owned() } else { format!("{name} {count}") })
}
