//! Merges a scene's own nodes with those of the scenes that it instances or inherits.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::document::Entry;
use super::value::{self, Fields, Value};
use super::{Project, extension};
use crate::Name;
use crate::files::{FileId, Place};
use crate::scene::Data;

/// Real scenes nest a few levels. One that is deeper is left opaque, and its user is unread.
pub const MAX_NESTING: usize = 64;
/// The nodes of one scene with its instances, far more than the engine runs well. Instances past
/// the limit are left opaque, and the scene is unread.
const MAX_NODES: usize = 250_000;
/// What a node costs in memory besides its fields, counted in values.
pub const VALUES_PER_NODE: usize = 3;

#[derive(Clone)]
pub struct Object {
    pub name: Name,
    pub class: Name,
    pub parent: Option<u32>,
    pub owner: u32,
    pub instance_of: Option<FileId>,
    pub place: Place,
    /// Shared among instances until one overrides it.
    pub fields: Arc<Fields>,
    /// Whether it is part of a model or an unread scene, and so may have unknown children.
    is_opaque: bool,
}

#[derive(Clone, Copy)]
pub struct Connection {
    pub signal: Name,
    pub from: u32,
    pub to: u32,
    pub method: Name,
}

/// A scene's nodes, with its instances merged in. That of a resource file is empty.
#[derive(Default)]
pub struct Tree {
    pub objects: Vec<Object>,
    pub connections: Vec<Connection>,
    children: FxHashMap<(u32, Name), u32>,
    /// The nodes with a unique name, by their owner and that name.
    unique: FxHashMap<(u32, Name), u32>,
}

impl Tree {
    /// Follows a relative path that names no property.
    pub fn find(&self, from: u32, path: &str) -> Option<u32> {
        path.split('/').try_fold(from, |at, step| self.step(at, step))
    }

    fn step(&self, at: u32, step: &str) -> Option<u32> {
        let object = self.objects.get(at as usize)?;
        match (step, step.strip_prefix('%')) {
            (".", _) => Some(at),
            ("..", _) => object.parent,
            (_, Some(name)) => {
                let unique = |owner| self.unique.get(&(owner, Name::from_existing(name)?));
                unique(at).or_else(|| unique(object.owner)).copied()
            }
            (name, None) => self.children.get(&(at, Name::from_existing(name)?)).copied(),
        }
    }

    /// Follows a path from the root, and makes up any nodes on it that an opaque scene may have.
    fn reach(&mut self, path: &str, place: Place) -> Option<u32> {
        path.split('/')
            .try_fold(0, |at, step| self.step(at, step).or_else(|| self.assume(at, step, place)))
    }

    fn assume(&mut self, parent: u32, name: &str, place: Place) -> Option<u32> {
        let has_room = self.objects.len() < MAX_NODES;
        let holder =
            self.objects.get(parent as usize).filter(|holder| holder.is_opaque && has_room)?;
        let owner = if holder.instance_of.is_some() { parent } else { holder.owner };
        let object = Object::new(name.into(), "Node".into(), Some(parent), place);
        Some(self.push(Object { owner, is_opaque: true, ..object }))
    }

    fn push(&mut self, object: Object) -> u32 {
        let index = self.objects.len() as u32;
        self.children.extend(object.parent.map(|parent| ((parent, object.name), index)));
        self.objects.push(object);
        index
    }

    /// Copies in another scene, whose root becomes `root`.
    fn graft(&mut self, source: &Self, root: Object) -> u32 {
        let Object { class, place, is_opaque, ref fields, .. } = source.objects[0];
        let base = self.push(Object { class, place, is_opaque, fields: fields.clone(), ..root });
        for object in &source.objects[1..] {
            let parent = object.parent.map(|parent| base + parent);
            self.push(Object { parent, owner: base + object.owner, ..object.clone() });
        }
        let moved = |c: &Connection| Connection { from: base + c.from, to: base + c.to, ..*c };
        self.connections.extend(source.connections.iter().map(moved));
        base
    }

    fn size(&self) -> usize {
        self.objects.len() + self.connections.len()
    }
}

impl Object {
    fn new(name: Name, class: Name, parent: Option<u32>, place: Place) -> Self {
        let fields = Arc::default();
        Self { name, class, parent, owner: 0, instance_of: None, place, fields, is_opaque: false }
    }

    /// Applies overrides, and returns how many values it then holds.
    fn set(&mut self, overrides: &Fields) -> usize {
        if overrides.is_empty() {
            return 0;
        }
        let keys: rustc_hash::FxHashSet<Name> = overrides.iter().map(|(key, _)| *key).collect();
        let inherited = self.fields.iter().filter(|(key, _)| !keys.contains(key));
        self.fields = Arc::new(inherited.chain(overrides).cloned().collect());
        value::count(&self.fields)
    }
}

/// The tree of every file that was read.
pub fn all(project: &Project, members: &[FileId]) -> FxHashMap<FileId, Tree> {
    let mut flattener = Flattener { project, trees: FxHashMap::default(), waiting: Vec::new() };
    members.iter().for_each(|&file| flattener.add(file));
    flattener.trees.into_iter().filter_map(|(file, tree)| Some((file, tree?))).collect()
}

struct Flattener<'a> {
    project: &'a Project<'a>,
    /// `None` for a file that was tried and is unread.
    trees: FxHashMap<FileId, Option<Tree>>,
    /// The chain of scenes that are waiting for the next to be flattened.
    waiting: Vec<FileId>,
}

impl Flattener<'_> {
    /// Flattens a file, after those that it instances.
    fn add(&mut self, file: FileId) {
        let Project { files, documents, .. } = self.project;
        let Some(document) = documents.get(&file).filter(|_| !self.trees.contains_key(&file))
        else {
            return;
        };
        self.waiting.push(file);
        for entry in &document.nodes {
            let Some(Data::File(source)) = entry.instance else { continue };
            if self.waiting.contains(&source) {
                files.mark_unread(file, "it is instanced inside itself");
            } else if self.waiting.len() < MAX_NESTING {
                self.add(source);
            } else if !self.trees.contains_key(&source) {
                files.mark_unread(file, format!("scenes are nested over {MAX_NESTING} deep"));
            }
        }
        self.waiting.pop();
        self.trees.insert(file, self.flatten(file));
    }

    fn flatten(&self, file: FileId) -> Option<Tree> {
        let document = &self.project.documents[&file];
        let mut tree = Tree::default();
        for entry in &document.nodes {
            let size = tree.size();
            let index = self.place(&mut tree, file, entry);
            let values = index.map_or(0, |index| tree.objects[index as usize].set(&entry.fields));
            self.project.budget.reserve(file, values + (tree.size() - size) * VALUES_PER_NODE)?;
        }
        for connection in &document.connections {
            let mut reach = |path: Name| tree.reach(&path, Place::line(file, 0));
            if let (Some(from), Some(to)) = (reach(connection.from), reach(connection.to)) {
                let (signal, method) = (connection.signal, connection.method);
                tree.connections.push(Connection { signal, from, to, method });
            }
        }
        let yes = Value::Plain(Data::Bool(true));
        for (index, object) in (0..).zip(&tree.objects) {
            if value::field(&object.fields, "unique_name_in_owner") == Some(&yes) {
                tree.unique.insert((object.owner, object.name), index);
            }
        }
        Some(tree)
    }

    /// Adds the node that an entry declares, or finds the one that it overrides.
    fn place(&self, tree: &mut Tree, file: FileId, entry: &Entry) -> Option<u32> {
        let files = self.project.files;
        let place = Place::line(file, entry.line);
        let parent = entry.parent.and_then(|path| tree.reach(&path, place));
        let is_first = tree.objects.is_empty();
        if !is_first && entry.class.is_none() && entry.instance.is_none() {
            // The engine drops an override of a node that has since been deleted.
            return tree
                .step(parent?, &entry.name)
                .or_else(|| tree.assume(parent?, &entry.name, place));
        }
        // It hangs a node whose parent has been deleted on the root.
        let parent = (!is_first).then(|| parent.unwrap_or(0));
        let mut object =
            Object::new(entry.name, entry.class.unwrap_or("Node".into()), parent, place);
        match entry.instance {
            Some(Data::File(source)) => {
                object.instance_of = Some(source);
                match self
                    .trees
                    .get(&source)
                    .and_then(Option::as_ref)
                    .filter(|source| source.size() > 0)
                {
                    Some(source) if tree.size() + source.size() <= MAX_NODES => {
                        return Some(tree.graft(source, object));
                    }
                    Some(_) => {
                        files.mark_unread(
                            file,
                            format!("with its instances it has over {MAX_NODES} nodes"),
                        );
                    }
                    None => {}
                }
            }
            Some(Data::Missing(path))
                if matches!(extension(&path).as_str(), "tscn" | "escn" | "scn") =>
            {
                let line = entry.line;
                files.mark_unread(
                    file,
                    format!("the scene {path}, used at line {line}, is missing"),
                );
            }
            _ => {}
        }
        Some(tree.push(Object { is_opaque: entry.instance.is_some(), ..object }))
    }
}
