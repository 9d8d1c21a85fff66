//! Turns a package's objects into a scene.

use rustc_hash::{FxHashMap, FxHashSet};

use super::contents::{self, Contents};
use super::mounts::{Mounts, bare_class};
use super::package::{Package, Properties, Result, Tables, leaf};
use crate::Name;
use crate::files::{FileId, Place};
use crate::scene::{Data, Node, Scene};

/// Ends the name of the template for a component that a Blueprint adds or overrides.
const TEMPLATE_SUFFIX: &str = "_GEN_VARIABLE";

/// Parts of the names of classes that only the editor uses, or that save no properties.
const EDITOR_CLASSES: [&str; 7] =
    ["RigVM", "RigHierarchy", "Graph", "K2Node", "ImportData", "ThumbnailInfo", "DataModel"];

/// The scene of a package, without what it inherits.
pub fn scene(
    package: &mut Package,
    contents: Contents,
    file: FileId,
    mounts: &Mounts,
) -> Result<Scene> {
    let blueprint = contents.blueprint();
    let (Contents::Redirector(main)
    | Contents::Level(main, _)
    | Contents::Animation(main)
    | Contents::Asset(main)
    | Contents::Blueprint(contents::Blueprint { asset: main, .. })) = contents;
    let defaults = blueprint.and_then(|blueprint| blueprint.defaults);
    let root = defaults.unwrap_or(main);

    let mut objects = Objects::default();
    objects.add(package, root)?;
    match contents {
        Contents::Animation(_) => {
            objects.list[0].1.retain(|(name, _)| name == "Notifies");
            objects.add_referenced(package)?;
        }
        Contents::Level(..) => objects.add_sounding(package)?,
        Contents::Blueprint(blueprint) => {
            if defaults.is_none() {
                objects.list[0].1.clear();
            }
            objects.add_parts(package, defaults, blueprint.class)?;
        }
        _ => objects.add_parts(package, Some(root), None)?,
    }

    let mut nodes = objects.into_nodes(&package.tables, file, mounts);
    if let Some(class) = blueprint.and_then(|blueprint| blueprint.class) {
        // Until the scene inherits, `script` is the parent's, as it is for any other instance.
        let parent = package.tables.data(package.tables.exports[class].parent);
        (nodes[0].class, nodes[0].script) = class_and_script(&package.tables, &parent, mounts);
    }
    Ok(Scene { file, nodes })
}

/// The exports that become nodes.
#[derive(Default)]
struct Objects {
    list: Vec<(usize, Properties)>,
    seen: FxHashSet<usize>,
}

impl Objects {
    fn add(&mut self, package: &mut Package, export: usize) -> Result<()> {
        if self.seen.insert(export) {
            self.list.push((export, package.properties(export)?));
        }
        Ok(())
    }

    /// Everything inside an object, and inside the component templates of a class.
    fn add_parts(
        &mut self,
        package: &mut Package,
        owner: Option<usize>,
        class: Option<usize>,
    ) -> Result<()> {
        for export in 0..package.tables.exports.len() {
            let tables = &package.tables;
            let is_owner = |export: usize| {
                let entry = &tables.exports[export];
                let is_in_class = class.is_some() && entry.outer.export() == class;
                Some(export) == owner || (is_in_class && entry.name.ends_with(TEMPLATE_SUFFIX))
            };
            let end = std::iter::once(export)
                .chain(tables.outers(export))
                .find(|&link| is_owner(link) || is_for_editor(tables, link));
            if end.is_some_and(is_owner) {
                self.add(package, export)?;
            }
        }
        Ok(())
    }

    /// Everything that the objects so far lead to.
    fn add_referenced(&mut self, package: &mut Package) -> Result<()> {
        let mut next = 0;
        while let Some((_, properties)) = self.list.get_mut(next) {
            let mut referenced = Vec::new();
            for_each_leaf(properties, &mut |data| {
                if let Data::Node(export) = *data {
                    referenced.push(export as usize);
                }
            });
            for export in referenced {
                if !is_for_editor(&package.tables, export) {
                    self.add(package, export)?;
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// A level's objects that refer to a sound, and the actors that they are part of.
    fn add_sounding(&mut self, package: &mut Package) -> Result<()> {
        let imports = package.tables.imports.iter();
        let sounds: FxHashSet<&str> = imports
            .filter(|import| contents::is_sound(&import.class))
            .map(|import| import.name.as_str())
            .collect();
        if sounds.is_empty() {
            return Ok(());
        }
        for export in 0..package.tables.exports.len() {
            let tables = &package.tables;
            let chain = std::iter::once(export).chain(tables.outers(export));
            let chain: Vec<_> =
                chain.take_while(|&link| tables.class_of(link) != "Level").collect();
            if chain.iter().any(|&link| is_for_editor(tables, link) || is_code(tables, link)) {
                continue;
            }
            let mut sounding = false;
            for_each_leaf(&mut package.glance(export)?, &mut |data| {
                sounding |= matches!(data, Data::Missing(path) if sounds.contains(leaf(path)));
            });
            if sounding {
                chain.into_iter().try_for_each(|link| self.add(package, link))?;
            }
        }
        Ok(())
    }

    fn into_nodes(mut self, tables: &Tables, file: FileId, mounts: &Mounts) -> Vec<Node> {
        self.list[1..].sort_by_cached_key(|&(export, _)| (tables.outers(export).count(), export));
        let indices: FxHashMap<usize, u32> =
            self.list.iter().map(|object| object.0).zip(0..).collect();
        let mut nodes: Vec<Node> = Vec::with_capacity(self.list.len());
        for (index, (export, mut properties)) in (0..).zip(self.list) {
            for_each_leaf(&mut properties, &mut |data| match *data {
                Data::Node(export) => {
                    *data = indices
                        .get(&(export as usize))
                        .map_or(Data::File(file), |&node| Data::Node(node));
                }
                Data::Missing(path) => {
                    *data = mounts.locate(&path).map_or(Data::Missing(path), Data::File)
                }
                _ => {}
            });
            let outer = tables.outers(export).next();
            let export = &tables.exports[export];
            let variable =
                export.name.strip_suffix(TEMPLATE_SUFFIX).filter(|_| index > 0).map(Name::from);
            // A level's Blueprint has each actor as a property, as an actor has its components.
            let is_actor =
                index > 0 && outer.is_some_and(|outer| tables.class_of(outer) == "Level");
            if let Some(variable) = variable.or(is_actor.then_some(export.name)) {
                nodes[0].properties.push((variable, Data::Node(index)));
            }
            let name = match export.name.strip_prefix("Default__") {
                Some(class) => bare_class(class).into(),
                None => variable.unwrap_or(export.name),
            };
            let outer = outer.and_then(|outer| indices.get(&outer).copied());
            let (class, script) = class_and_script(tables, &tables.data(export.class), mounts);
            nodes.push(Node {
                name,
                class,
                parent: (index > 0).then(|| outer.filter(|&outer| outer < index).unwrap_or(0)),
                script,
                instance_of: None,
                properties,
                place: Place { file, line: 0, node: Some(name) },
            });
        }
        nodes
    }
}

fn class_and_script(tables: &Tables, class: &Data, mounts: &Mounts) -> (Name, Option<FileId>) {
    let script = if let Data::Missing(path) = class { mounts.locate(path) } else { None };
    (tables.name_in(class).unwrap_or_default(), script)
}

fn is_for_editor(tables: &Tables, export: usize) -> bool {
    let class = tables.class_of(export);
    !class.ends_with("_C") && EDITOR_CLASSES.iter().any(|part| class.contains(part))
}

fn is_code(tables: &Tables, export: usize) -> bool {
    let class = tables.class_of(export);
    class.ends_with("GeneratedClass") || class.ends_with("Blueprint")
}

/// Visits every value that is not a list or a record.
pub fn for_each_leaf(properties: &mut Properties, visit: &mut impl FnMut(&mut Data)) {
    fn walk(data: &mut Data, visit: &mut impl FnMut(&mut Data)) {
        match data {
            Data::List(items) => items.iter_mut().for_each(|item| walk(item, visit)),
            Data::Record(fields) => for_each_leaf(fields, visit),
            leaf => visit(leaf),
        }
    }
    properties.iter_mut().for_each(|(_, data)| walk(data, visit));
}
