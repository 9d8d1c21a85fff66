//! Finds one's way among a project's saved objects.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::FileId;
use crate::scene::{Data, Node, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    scene: u32,
    node: u32,
}

impl NodeId {
    /// Another node of the same scene.
    pub fn beside(self, node: u32) -> Self {
        Self { node, ..self }
    }
}

pub struct Scenes<'a> {
    scenes: &'a [Scene],
    by_file: FxHashMap<FileId, u32>,
    /// For each scene, every parent and child, in order.
    families: Vec<Vec<(u32, u32)>>,
}

impl<'a> Scenes<'a> {
    pub fn new(scenes: &'a [Scene]) -> Self {
        let family = |scene: &Scene| {
            let nodes = scene.nodes.iter().zip(0..);
            let mut pairs: Vec<_> =
                nodes.filter_map(|(node, index)| Some((node.parent?, index))).collect();
            pairs.sort_unstable();
            pairs
        };
        let filled = scenes.iter().zip(0..).filter(|(scene, _)| !scene.nodes.is_empty());
        Self {
            scenes,
            by_file: filled.map(|(scene, index)| (scene.file, index)).collect(),
            families: scenes.iter().map(family).collect(),
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        (0..).zip(self.scenes).flat_map(|(scene, whole)| {
            (0..whole.nodes.len() as u32).map(move |node| NodeId { scene, node })
        })
    }

    /// The first node of each scene.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        self.nodes().filter(|id| id.node == 0)
    }

    /// The files that each scene's nodes refer to, or have as scripts.
    pub fn references(&self) -> FxHashMap<FileId, FxHashSet<FileId>> {
        let of = |scene: &Scene| {
            let mut files: FxHashSet<_> =
                scene.nodes.iter().filter_map(|node| node.script).collect();
            for (_, data) in scene.nodes.iter().flat_map(|node| &node.properties) {
                data.visit(&mut |data| {
                    files.extend(if let Data::File(file) = data { Some(*file) } else { None })
                });
            }
            (scene.file, files)
        };
        self.scenes.iter().map(of).collect()
    }

    /// Every node of the scene that holds one.
    pub fn all_beside(&self, id: NodeId) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.scenes[id.scene as usize].nodes.len() as u32).map(move |node| id.beside(node))
    }

    pub fn node(&self, id: NodeId) -> &'a Node {
        &self.scenes[id.scene as usize].nodes[id.node as usize]
    }

    /// The scene that holds a node, which need not be the one that defined it.
    pub fn file(&self, id: NodeId) -> FileId {
        self.scenes[id.scene as usize].file
    }

    pub fn root(&self, file: FileId) -> Option<NodeId> {
        Some(NodeId { scene: *self.by_file.get(&file)?, node: 0 })
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        Some(id.beside(self.node(id).parent?))
    }

    /// A node, its parent, and so on.
    pub fn upwards(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.parent(id).filter(|&parent| parent < id))
    }

    pub fn children(&self, id: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
        let family = &self.families[id.scene as usize];
        let [start, end] =
            [id.node, id.node + 1].map(|node| family.partition_point(|pair| pair.0 < node));
        family[start..end]
            .iter()
            .map(move |pair| id.beside(pair.1))
            .filter(move |&child| child > id)
    }

    /// A node and everything under it, depth first.
    pub fn downwards(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let mut waiting = vec![id];
        std::iter::from_fn(move || {
            let next = waiting.pop()?;
            waiting.extend(self.children(next).rev());
            Some(next)
        })
    }

    /// The node that a value saved in `holder` refers to.
    pub fn follow(&self, holder: NodeId, data: &Data) -> Option<NodeId> {
        match *data {
            Data::Node(node) => Some(holder.beside(node)),
            Data::File(file) => self.root(file),
            _ => None,
        }
    }

    /// The node that a property refers to.
    pub fn linked(&self, id: NodeId, property: &str) -> Option<NodeId> {
        self.follow(id, self.node(id).get(property)?)
    }

    /// A number, or a flag as 0 or 1.
    pub fn number(&self, id: NodeId, property: &str) -> Option<f64> {
        self.node(id).get(property)?.number()
    }

    pub fn is_on(&self, id: NodeId, property: &str) -> bool {
        self.number(id, property).is_some_and(|number| number != 0.0)
    }
}

/// Some files, and all that they lead to.
pub fn reached(
    references: &FxHashMap<FileId, FxHashSet<FileId>>,
    mut waiting: Vec<FileId>,
) -> FxHashSet<FileId> {
    let mut reached = FxHashSet::default();
    while let Some(file) = waiting.pop() {
        if reached.insert(file) {
            waiting.extend(references.get(&file).into_iter().flatten());
        }
    }
    reached
}

impl Data {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Bool(flag) => Some(f64::from(u8::from(flag))),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<crate::Name> {
        if let Self::Text(text) = *self { Some(text) } else { None }
    }

    /// A list's items, or else none.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Visits this and every value inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::List(items) => items.iter().for_each(|item| item.visit(visit)),
            Self::Record(fields) => fields.iter().for_each(|(_, field)| field.visit(visit)),
            _ => {}
        }
    }
}
