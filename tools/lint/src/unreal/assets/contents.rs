//! Tells from a package's tables alone what it holds, and whether that can bear on sound.

use super::package::Tables;

const SOUNDS: [&str; 7] = [
    "SoundWave",
    "SoundCue",
    "MetaSoundSource",
    "SoundAttenuation",
    "SoundSourceBus",
    "DialogueWave",
    "AkAudioEvent",
];
const ANIMATIONS: [&str; 3] = ["AnimSequence", "AnimMontage", "AnimComposite"];

/// The exports that make up a Blueprint.
#[derive(Clone, Copy)]
pub struct Blueprint {
    /// Holds the graphs and variables.
    pub asset: usize,
    /// What it compiles to. A macro library may have none.
    pub class: Option<usize>,
    pub defaults: Option<usize>,
}

/// Each has the index of its main export.
#[derive(Clone, Copy)]
pub enum Contents {
    Redirector(usize),
    Blueprint(Blueprint),
    /// A level, or an actor that a level keeps in a package of its own.
    Level(usize, Option<Blueprint>),
    Animation(usize),
    /// A sound, or something that may lead to one.
    Asset(usize),
}

impl Contents {
    /// `None` for a package that cannot matter.
    pub fn of(tables: &Tables, asset_name: &str) -> Option<Self> {
        let main = main_export(tables, asset_name)?;
        let class = tables.class_of(main);
        let blueprint = blueprint(tables);
        if class == "ObjectRedirector" {
            return Some(Self::Redirector(main));
        }
        if class == "World" || tables.exports[main].outer.0 != 0 {
            let matters = blueprint.is_some() || imports_sound(tables);
            return matters.then_some(Self::Level(main, blueprint));
        }
        if let Some(blueprint) = blueprint.filter(|blueprint| blueprint.asset == main) {
            return Some(Self::Blueprint(blueprint));
        }
        if ANIMATIONS.contains(&class.as_str()) {
            return tables.mentions("Notifies").then_some(Self::Animation(main));
        }
        // A data asset may name a sound by a soft path or through a class, and then imports none.
        let is_data =
            class.ends_with("DataTable") || class.ends_with("_C") || tables.mentions("NativeClass");
        let has_tags = ["GameplayTag", "GameplayTagContainer", "TagName"]
            .iter()
            .any(|name| tables.mentions(name));
        (is_sound(&class) || is_data || has_tags || imports_sound(tables))
            .then_some(Self::Asset(main))
    }

    pub fn blueprint(self) -> Option<Blueprint> {
        match self {
            Self::Blueprint(blueprint) => Some(blueprint),
            Self::Level(_, blueprint) => blueprint,
            _ => None,
        }
    }
}

pub fn is_sound(class: &str) -> bool {
    SOUNDS.contains(&class)
}

pub fn imports_sound(tables: &Tables) -> bool {
    tables.imports.iter().any(|import| is_sound(&import.class))
}

/// The export named for the file or, if the file was renamed outside the editor, the likeliest.
fn main_export(tables: &Tables, asset_name: &str) -> Option<usize> {
    (0..tables.exports.len()).min_by_key(|&index| {
        let export = &tables.exports[index];
        let is_top = export.outer.export().is_none();
        let is_named = export.name.eq_ignore_ascii_case(asset_name);
        let is_extra = export.name.ends_with("_C") || export.name == "PackageMetaData";
        (!is_top, !is_named, is_extra, !export.is_asset)
    })
}

fn blueprint(tables: &Tables) -> Option<Blueprint> {
    let mut exports = 0..tables.exports.len();
    let asset = exports.clone().find(|&index| {
        let class = tables.class_of(index);
        let is_top = tables.exports[index].outer.0 == 0;
        class == "LevelScriptBlueprint" || (is_top && class.ends_with("Blueprint"))
    })?;
    let name = format!("{}_C", tables.exports[asset].name);
    let class = exports.clone().find(|&index| {
        tables.exports[index].name == name && tables.class_of(index).ends_with("GeneratedClass")
    });
    let defaults = exports.find(|&index| {
        let export = &tables.exports[index];
        class.is_some() && export.class.export() == class && export.name.starts_with("Default__")
    });
    Some(Blueprint { asset, class, defaults })
}
