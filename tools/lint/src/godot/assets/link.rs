//! Turns a flattened tree into a scene, following its node paths, resources and animations.

use rustc_hash::FxHashMap;

use super::document::Resource;
use super::flatten::{Object, Tree, VALUES_PER_NODE};
use super::value::{self, Fields, ResourceId, Value};
use super::{Project, extension};
use crate::Name;
use crate::files::{FileId, Place};
use crate::scene::{Data, Node, Scene};

/// `None` once the file is listed as unread.
pub fn scene(project: &Project, file: FileId, tree: &Tree) -> Option<Scene> {
    let mut linker =
        Linker { project, file, tree, resources: Vec::new(), numbers: FxHashMap::default() };
    let mut connections: FxHashMap<u32, Vec<Data>> = FxHashMap::default();
    for connection in &tree.connections {
        connections.entry(connection.from).or_default().push(record([
            ("signal", Data::Text(connection.signal)),
            ("to", Data::Node(connection.to)),
            ("method", Data::Text(connection.method)),
        ]));
    }
    project.budget.reserve(file, tree.connections.len() * 4)?;
    let mut nodes = Vec::with_capacity(tree.objects.len());
    for (index, object) in (0..).zip(&tree.objects) {
        nodes.push(linker.node(index, object, connections.remove(&index))?);
    }
    if let Some(main) = project.documents[&file].main {
        linker.number((file, main));
    }
    // A sub-resource joins the scene when something first refers to it.
    while let Some(&id) = linker.resources.get(nodes.len() - tree.objects.len()) {
        nodes.push(linker.resource_node(id)?);
    }
    Some(Scene { file, nodes })
}

fn record<const N: usize>(fields: [(&str, Data); N]) -> Data {
    Data::Record(fields.into_iter().map(|(key, data)| (key.into(), data)).collect())
}

fn script(fields: &Fields) -> Option<FileId> {
    if let Value::Plain(Data::File(file)) = value::field(fields, "script")? {
        Some(*file)
    } else {
        None
    }
}

/// Whether a node's field is one of those that `animations` sums up.
fn holds_animations(key: &str) -> bool {
    key == "libraries" || key.starts_with("libraries/") || key.starts_with("anims/")
}

struct Linker<'a> {
    project: &'a Project<'a>,
    file: FileId,
    tree: &'a Tree,
    /// The sub-resources in use, which follow the tree's nodes in this order.
    resources: Vec<ResourceId>,
    numbers: FxHashMap<ResourceId, u32>,
}

impl<'a> Linker<'a> {
    fn node(
        &mut self,
        index: u32,
        object: &Object,
        connections: Option<Vec<Data>>,
    ) -> Option<Node> {
        let fields = &object.fields;
        self.project.budget.reserve(self.file, VALUES_PER_NODE + 1 + value::count(fields))?;
        // A model's nodes have no known class, so its player is told by its fields.
        let is_player = object.class == "AnimationPlayer"
            || matches!(object.class.as_str(), "Node" | "AnimationTree")
                && fields.iter().any(|(key, _)| holds_animations(key));
        let mut properties = Vec::with_capacity(fields.len() + 1);
        for (key, value) in fields.iter().filter(|(key, _)| !(is_player && holds_animations(key))) {
            let data = match (key.as_str(), self.data(value, Some(index))) {
                ("_spawnable_scenes", Data::List(paths)) => {
                    Data::List(paths.into_iter().map(|path| self.locate(path)).collect())
                }
                (_, data) => data,
            };
            properties.push((*key, data));
        }
        properties.push(("owner".into(), Data::Node(object.owner)));
        properties.extend(connections.map(|list| ("connections".into(), Data::List(list))));
        if is_player {
            properties.push(("animations".into(), self.animations(index, fields)?));
        }
        if object.class == "MultiplayerSynchronizer" {
            properties.push(("synced".into(), self.synced(index, fields)?));
        }
        let Object { name, class, parent, instance_of, place, .. } = *object;
        Some(Node { name, class, parent, script: script(fields), instance_of, properties, place })
    }

    fn resource_node(&mut self, (file, index): ResourceId) -> Option<Node> {
        let Resource { name, class, ref fields, line, .. } =
            self.project.documents[&file].resources[index];
        self.project.budget.reserve(self.file, VALUES_PER_NODE + value::count(fields))?;
        Some(Node {
            name,
            class,
            parent: None,
            script: script(fields),
            instance_of: None,
            properties: fields.iter().map(|(key, value)| (*key, self.data(value, None))).collect(),
            place: Place::line(file, line),
        })
    }

    fn number(&mut self, id: ResourceId) -> u32 {
        *self.numbers.entry(id).or_insert_with(|| {
            self.resources.push(id);
            (self.tree.objects.len() + self.resources.len() - 1) as u32
        })
    }

    fn data(&mut self, value: &Value, holder: Option<u32>) -> Data {
        match value {
            Value::Plain(data) => data.clone(),
            Value::NodePath(path) => {
                let target = holder.and_then(|holder| self.tree.find(holder, path));
                target.map_or(Data::Text(*path), Data::Node)
            }
            Value::Resource(id) => Data::Node(self.number(*id)),
            Value::List(items) => {
                Data::List(items.iter().map(|item| self.data(item, holder)).collect())
            }
            Value::Record(fields) => Data::Record(
                fields.iter().map(|(key, value)| (*key, self.data(value, holder))).collect(),
            ),
        }
    }

    fn locate(&self, path: Data) -> Data {
        let Data::Text(path) = path else { return path };
        let Project { files, paths, .. } = self.project;
        paths.locate(files, self.file, &path).map_or(Data::Missing(path), Data::File)
    }

    /// The resource that a value refers to, in this file or in its own.
    fn resource(&self, value: &Value) -> Option<&'a Resource> {
        let Project { files, documents, .. } = self.project;
        match *value {
            Value::Resource((file, index)) => documents.get(&file)?.resources.get(index),
            Value::Plain(Data::File(file)) => {
                if matches!(extension(files.path(file)).as_str(), "res" | "anim") {
                    files.mark_unread(file, "a binary resource; save it as .tres");
                }
                let document = documents.get(&file)?;
                document.resources.get(document.main?)
            }
            _ => None,
        }
    }

    /// The node from which a player's or a synchronizer's paths start, by default its parent.
    fn base(&self, index: u32, fields: &Fields, key: &str) -> Option<u32> {
        match value::field(fields, key) {
            Some(Value::NodePath(path)) => self.tree.find(index, path),
            _ => self.tree.find(index, ".."),
        }
    }

    /// Each of a player's animations, by the name that `play` takes, with what it calls.
    fn animations(&self, index: u32, fields: &Fields) -> Option<Data> {
        let base = self.base(index, fields, "root_node");
        let mut animations = Vec::new();
        let mut add = |name: &str, animation: &Value| {
            let calls = self.resource(animation).map_or(&[][..], |animation| &animation.calls);
            self.project.budget.reserve(self.file, 1 + 3 * calls.len())?;
            let effect = |&(path, method): &(Name, Name)| {
                let to = Data::Node(self.tree.find(base?, &path)?);
                Some(record([("to", to), ("method", Data::Text(method))]))
            };
            animations.push((name.into(), Data::List(calls.iter().filter_map(effect).collect())));
            Some(())
        };
        let mut libraries = Vec::new();
        for (key, value) in fields {
            match (key.split_once('/').unwrap_or((key, "")), value) {
                (("anims", name), animation) => add(name, animation)?,
                (("libraries", _), Value::Record(all)) => {
                    libraries.extend(all.iter().map(|(name, library)| (name.as_str(), library)));
                }
                (("libraries", name), library) => libraries.push((name, library)),
                _ => {}
            }
        }
        for (prefix, library) in libraries {
            let data =
                self.resource(library).and_then(|library| value::field(&library.fields, "_data"));
            let Some(Value::Record(entries)) = data else { continue };
            for (name, animation) in entries {
                add(format!("{prefix}/{name}").trim_start_matches('/'), animation)?;
            }
        }
        Some(Data::Record(animations))
    }

    /// The properties that a synchronizer replicates.
    fn synced(&self, index: u32, fields: &Fields) -> Option<Data> {
        let base = self.base(index, fields, "root_path");
        let config =
            value::field(fields, "replication_config").and_then(|config| self.resource(config));
        let settings = config.map_or(&[][..], |config| &config.fields);
        self.project.budget.reserve(self.file, settings.len())?;
        let entry = |(_, setting): &(Name, Value)| {
            let Value::NodePath(path) = setting else { return None };
            let (path, property) = path.split_once(':')?;
            let node = self.tree.find(base?, if path.is_empty() { "." } else { path })?;
            Some(record([("node", Data::Node(node)), ("property", Data::Text(property.into()))]))
        };
        Some(Data::List(settings.iter().filter_map(entry).collect()))
    }
}
