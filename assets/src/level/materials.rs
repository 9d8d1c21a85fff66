//! The materials that a level declares, over the built-in ones.

use std::collections::BTreeMap;

use cuecast_shared::level::Material;

use crate::document::{Table, Value};
use crate::{Error, suggest};

const KEYS: &[&str] = &["like", "absorption", "transmission"];

/// By their names in lower case.
pub(super) struct Materials(BTreeMap<String, Material>);

impl Materials {
    pub fn read(root: Table<'_>) -> Result<Self, Error> {
        let built_in =
            Material::names().filter_map(|name| Some((name.to_owned(), Material::named(name)?)));
        let mut materials = Self(built_in.collect());
        super::each(root, "material", KEYS, |name, table| {
            let like = materials.of(table, "like")?.or(materials.named(name)).unwrap_or_default();
            let material = Material {
                absorption: bands(table, "absorption")?.unwrap_or(like.absorption),
                transmission: bands(table, "transmission")?.unwrap_or(like.transmission),
                ..Default::default()
            };
            materials.0.insert(name.to_lowercase(), material);
            Ok(())
        })?;
        Ok(materials)
    }

    pub fn named(&self, name: &str) -> Option<Material> {
        self.0.get(&name.trim().to_lowercase()).copied()
    }

    /// The material that a value names.
    pub fn find(&self, name: Value<'_>) -> Result<Material, Error> {
        let typed: &str = name.to()?;
        self.named(typed).ok_or_else(|| {
            name.error(format!("unknown material `{typed}`"))
                .with_help(suggest(typed, self.0.keys().map(String::as_str)))
        })
    }

    /// The material that a key names, if it is there.
    pub fn of(&self, table: Table<'_>, key: &str) -> Result<Option<Material>, Error> {
        table.get(key).map(|name| self.find(name)).transpose()
    }
}

/// Reads `[bass, middle, treble]`, or one share that is all three.
pub(super) fn bands(table: Table<'_>, key: &str) -> Result<Option<[f32; 3]>, Error> {
    let Some(value) = table.get(key) else { return Ok(None) };
    let [bass, middle, treble] =
        if value.is_list() { value.to()? } else { [value; 3] }.map(|it| it.in_range(0.0..=1.0));
    Ok(Some([bass?, middle?, treble?]))
}
