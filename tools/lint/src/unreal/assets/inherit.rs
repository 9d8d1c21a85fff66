//! Gives each instance of a Blueprint, and each child of one, what it does not override.
//!
//! A package saves only what differs from its class's defaults.

use rustc_hash::FxHashMap;

use super::objects::for_each_leaf;
use super::package::Properties;
use crate::Name;
use crate::files::FileId;
use crate::scene::{Data, Node, Scene};

/// Blueprints that extend or contain one another. Real chains are under ten long.
const MAX_ANCESTORS: usize = 64;
/// What one scene inherits, in nodes and values. Parts that contain parts could double at each step.
const MAX_INHERITED: usize = 500_000;
/// What all scenes inherit together, which then takes about 200 MB.
const MAX_INHERITED_IN_ALL: usize = 5_000_000;

/// Returns the files that passed a limit, and so lack some of what they inherit.
pub fn inherit(scenes: &mut [Scene]) -> Vec<FileId> {
    let indices = scenes.iter().enumerate().map(|(index, scene)| (scene.file, index)).collect();
    let sizes = vec![None; scenes.len()];
    let mut heirs =
        Heirs { scenes, indices, sizes, room: MAX_INHERITED_IN_ALL, incomplete: Vec::new() };
    (0..heirs.scenes.len()).for_each(|scene| heirs.complete(scene, 0));
    heirs.incomplete
}

struct Heirs<'a> {
    scenes: &'a mut [Scene],
    indices: FxHashMap<FileId, usize>,
    /// Set once a scene has been begun.
    sizes: Vec<Option<usize>>,
    room: usize,
    incomplete: Vec<FileId>,
}

impl Heirs<'_> {
    fn complete(&mut self, scene: usize, depth: usize) {
        if self.sizes[scene].is_some() {
            return;
        }
        self.sizes[scene] = Some(0);
        // While its nodes are out, a cycle that leads back to this scene finds nothing to inherit.
        let mut nodes = std::mem::take(&mut self.scenes[scene].nodes);
        let mut children = (0..)
            .zip(&nodes)
            .filter_map(|(index, node)| Some(((node.parent?, node.name), index)))
            .collect();
        let mut inherited = 0;
        // What is merged first wins, so a parent's settings for a part beat that part's class's.
        let scripts: Vec<_> =
            (0..).zip(&nodes).filter_map(|(index, node)| Some((index, node.script?))).collect();
        for (node, script) in scripts {
            let Some(&base) = self.indices.get(&script) else { continue };
            if depth < MAX_ANCESTORS {
                self.complete(base, depth + 1);
            }
            match self.sizes[base] {
                Some(size) if size <= self.room && inherited + size <= MAX_INHERITED => {
                    (inherited, self.room) = (inherited + size, self.room - size);
                    merge(&mut nodes, &mut children, node, &self.scenes[base].nodes);
                }
                _ => self.incomplete.push(self.scenes[scene].file),
            }
        }
        let mut size = nodes.len();
        nodes.iter_mut().for_each(|node| for_each_leaf(&mut node.properties, &mut |_| size += 1));
        self.sizes[scene] = Some(size);
        self.scenes[scene].nodes = nodes;
    }
}

/// Lays the nodes of a Blueprint under one node and its descendants, matching them by name.
fn merge(
    nodes: &mut Vec<Node>,
    children: &mut FxHashMap<(u32, Name), u32>,
    at: u32,
    base: &[Node],
) {
    let Some(root) = base.first() else { return };
    nodes[at as usize].class = root.class;
    let mut targets = vec![at];
    for node in &base[1..] {
        let parent = targets[node.parent.unwrap_or(0) as usize];
        targets.push(*children.entry((parent, node.name)).or_insert_with(|| {
            nodes.push(Node { parent: Some(parent), properties: Vec::new(), ..*node });
            nodes.len() as u32 - 1
        }));
    }
    for (node, &target) in base.iter().zip(&targets) {
        let mut properties = node.properties.clone();
        for_each_leaf(&mut properties, &mut |data| {
            if let Data::Node(index) = data {
                *index = targets[*index as usize];
            }
        });
        underlay(&mut nodes[target as usize].properties, properties);
    }
}

/// A struct saves only the fields that differ, but a list is saved whole.
fn underlay(own: &mut Properties, inherited: Properties) {
    let indices: FxHashMap<Name, usize> = own.iter().map(|property| property.0).zip(0..).collect();
    for (name, value) in inherited {
        match (indices.get(&name).map(|&index| &mut own[index].1), value) {
            (Some(Data::Record(own)), Data::Record(inherited)) => underlay(own, inherited),
            (Some(_), _) => {}
            (None, value) => own.push((name, value)),
        }
    }
}
