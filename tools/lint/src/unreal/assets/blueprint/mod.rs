//! Lowers a Blueprint to a class, so that its graphs are traced like any other code.

mod build;
mod defaults;
mod flow;
mod functions;
mod graph;
mod values;
mod wiring;
mod work;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::contents::Blueprint;
use super::mounts::{Mounts, bare_class};
use super::package::{Error, Package, Result, Tables};
use crate::Name;
use crate::code::{Class, Expr, Function, Stmt, Variable};
use crate::files::{FileId, Place};
use crate::scene::Data;
use build::{attribute, call, member, named, unnamed, variable};
pub use graph::Graphs;
use graph::{export, list, text};
use wiring::Wiring;
use work::Work;

/// The functions of `GameplayStatics` that start a sound.
const PLAY_FUNCTIONS: [&str; 11] = [
    "PlaySound2D",
    "SpawnSound2D",
    "CreateSound2D",
    "PlaySoundAtLocation",
    "SpawnSoundAtLocation",
    "SpawnSoundAttached",
    "PlayDialogue2D",
    "SpawnDialogue2D",
    "PlayDialogueAtLocation",
    "SpawnDialogueAtLocation",
    "SpawnDialogueAttached",
];

/// The flag of a replicated property.
const NET: u64 = 0x20;

/// What a Blueprint needs from the packages around it.
pub struct Project<'a> {
    pub mounts: &'a Mounts,
    /// Another Blueprint's graphs, for its macros.
    pub library: &'a (dyn Fn(FileId) -> Option<Arc<Graphs>> + Sync),
}

/// Lowers as much as can be read, and tells `unread` of the rest.
pub fn class(
    package: &mut Package,
    parts: Blueprint,
    file: FileId,
    project: &Project,
    unread: &mut dyn FnMut(Error),
) -> Class {
    let mut class = Class {
        name: package.tables.exports[parts.asset].name,
        bases: Vec::new(),
        attributes: Vec::new(),
        fields: Vec::new(),
        functions: Vec::new(),
        place: Place::line(file, 0),
    };
    if let Err(error) = fill(&mut class, package, parts, project) {
        unread(error);
        class.functions.extend(unread_plays(&package.tables, file));
    }
    class
}

/// Goes on past a graph that cannot be read, and returns the first such error.
fn fill(
    class: &mut Class,
    package: &mut Package,
    parts: Blueprint,
    project: &Project,
) -> Result<()> {
    let file = class.place.file;
    let asset = Data::Record(package.properties(parts.asset)?);
    let interfaces = list(asset.get("ImplementedInterfaces"));
    let bases = asset
        .get("ParentClass")
        .into_iter()
        .chain(interfaces.iter().filter_map(|entry| entry.get("Interface")));
    class.bases =
        bases.filter_map(|base| class_name(&package.tables, base, project.mounts)).collect();

    let mut notifies = FxHashMap::default();
    for description in list(asset.get("NewVariables")) {
        let Some(field) = field(description, &package.tables, file, project.mounts) else {
            continue;
        };
        notifies.extend(text(description.get("RepNotifyFunc")).map(|notify| (field.name, notify)));
        class.fields.push(field);
    }
    class.fields.extend(components(&package.tables, parts, file, project.mounts));

    let graphs = Arc::new(Graphs::read(package, file));
    let own =
        ["UbergraphPages", "FunctionGraphs"].into_iter().flat_map(|kind| list(asset.get(kind)));
    let implemented = interfaces.iter().flat_map(|entry| list(entry.get("Graphs")));
    let overrides = overrides(&package.tables);
    let (work, mut result, mut seen) = (Work::default(), Ok(()), FxHashSet::default());
    for (graph, implements) in
        own.map(|graph| (graph, false)).chain(implemented.map(|graph| (graph, true)))
    {
        // An animation Blueprint also lists graphs of poses, in which nothing is executed.
        let Some(graph) = export(graph)
            .filter(|graph| graphs.by_export.contains_key(graph) && seen.insert(*graph))
        else {
            continue;
        };
        let name = graphs.by_export[&graph].name;
        let lowered = Wiring::new(&graphs, graph, project, &work)
            .and_then(|wiring| functions::lower(&wiring, name, project.mounts, &notifies));
        match lowered {
            Ok(functions) => class.functions.extend(functions.into_iter().map(|mut function| {
                if function.name == name && (implements || overrides.contains(&name)) {
                    function.attributes.push(attribute("override", Vec::new()));
                }
                function
            })),
            Err(error) => result = result.and(Err(error)),
        }
    }
    result
}

fn class_name(tables: &Tables, class: &Data, mounts: &Mounts) -> Option<Name> {
    Some(match class {
        Data::Missing(path) => mounts.class_name(path).into(),
        _ => bare_class(&tables.name_in(class)?).into(),
    })
}

fn field(description: &Data, tables: &Tables, file: FileId, mounts: &Mounts) -> Option<Variable> {
    let name = text(description.get("VarName"))?;
    let class = description
        .get("VarType")
        .and_then(|kind| class_name(tables, kind.get("PinSubCategoryObject")?, mounts));
    let is_replicated = matches!(description.get("PropertyFlags"), Some(&Data::Number(flags)) if flags as u64 & NET != 0);
    let replication = match text(description.get("RepNotifyFunc")) {
        Some(notify) => Some(named("ReplicatedUsing", Expr::Name(notify))),
        None => is_replicated.then(|| unnamed(Expr::Name("Replicated".into()))),
    };
    let mut field = variable(name, class, None, Place { file, line: 0, node: Some(name) });
    field.attributes.push(attribute("UPROPERTY", replication.into_iter().collect()));
    Some(field)
}

fn components(
    tables: &Tables,
    parts: Blueprint,
    file: FileId,
    mounts: &Mounts,
) -> impl Iterator<Item = Variable> {
    let templates =
        tables.exports.iter().filter(move |export| export.outer.export() == parts.class);
    templates.filter_map(move |template| {
        let name = template.name.strip_suffix("_GEN_VARIABLE")?.into();
        let class = class_name(tables, &tables.data(template.class), mounts);
        let mut field = variable(name, class, None, Place { file, line: 0, node: Some(name) });
        field.attributes.push(attribute("UPROPERTY", Vec::new()));
        Some(field)
    })
}

/// The compiled functions that have a parent's function behind them.
fn overrides(tables: &Tables) -> FxHashSet<Name> {
    let functions =
        tables.exports.iter().filter(|export| tables.name_of(export.class) == "Function");
    functions.filter(|function| function.parent.0 != 0).map(|function| function.name).collect()
}

/// A stand-in for graphs that could not be read, with each play function that they may call.
fn unread_plays(tables: &Tables, file: FileId) -> Option<Function> {
    let place = |name: &str| Place { file, line: 0, node: Some(format!("unread/{name}").into()) };
    let play = |name| {
        Stmt::Eval(call(
            member(Expr::Name("GameplayStatics".into()), name),
            Vec::new(),
            place(name),
        ))
    };
    let body: Vec<Stmt> =
        PLAY_FUNCTIONS.into_iter().filter(|name| tables.mentions(name)).map(play).collect();
    (!body.is_empty()).then(|| Function {
        name: "unread".into(),
        parameters: Vec::new(),
        returns: None,
        attributes: vec![attribute("unread", Vec::new())],
        body: Some(body),
        place: Place::line(file, 0),
    })
}
