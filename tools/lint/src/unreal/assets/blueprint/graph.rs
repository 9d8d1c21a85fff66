//! A Blueprint's graphs as they were saved: nodes, pins and wires.

use rustc_hash::FxHashMap;

use super::super::package::{Error, Package, PinId, PinLayout, Properties, Result, SavedPin};
use crate::Name;
use crate::files::{FileId, Place};
use crate::scene::Data;

/// A node and one of its pins, by their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Socket {
    pub node: usize,
    pub pin: usize,
}

pub struct Pin {
    pub saved: SavedPin,
    pub links: Vec<Socket>,
    /// The struct pin that it was split from.
    pub parent: Option<usize>,
    /// The pins that it was split into.
    pub parts: Vec<usize>,
}

impl std::ops::Deref for Pin {
    type Target = SavedPin;

    fn deref(&self) -> &SavedPin {
        &self.saved
    }
}

impl Pin {
    pub fn is_exec(&self) -> bool {
        self.category == "exec"
    }
}

pub struct Node {
    /// Its class without `K2Node_`.
    pub kind: &'static str,
    /// A record.
    pub properties: Data,
    pub pins: Vec<Pin>,
    /// What a visit costs, since its pins and properties are searched one by one.
    pub weight: usize,
    pub place: Place,
}

impl Node {
    pub fn get(&self, path: &[&str]) -> Option<&Data> {
        path.iter().try_fold(&self.properties, |data, field| data.get(field))
    }

    pub fn text(&self, path: &[&str]) -> Option<Name> {
        text(self.get(path))
    }

    pub fn is_set(&self, path: &[&str]) -> bool {
        self.get(path) == Some(&Data::Bool(true))
    }

    /// The compiler wires straight through a disabled node.
    pub fn is_disabled(&self) -> bool {
        self.text(&["EnabledState"]).is_some_and(|state| state == "Disabled")
    }

    /// A node with no execution pin is evaluated wherever its value is used.
    pub fn is_pure(&self) -> bool {
        !self.pins.iter().any(Pin::is_exec)
    }

    pub fn find(&self, name: &str, is_output: bool) -> Option<usize> {
        self.pins
            .iter()
            .position(|pin| pin.is_output == is_output && pin.name.eq_ignore_ascii_case(name))
    }

    pub fn exec_pins(&self, is_output: bool) -> impl Iterator<Item = usize> {
        (0..self.pins.len()).filter(move |&index| {
            self.pins[index].is_exec() && self.pins[index].is_output == is_output
        })
    }

    /// Its arguments or its results: whole values, without the target or an event's own delegate.
    pub fn data_pins(&self, is_output: bool) -> impl Iterator<Item = usize> {
        (0..self.pins.len()).filter(move |&index| {
            let pin = &self.pins[index];
            let is_own = pin.name == if is_output { "OutputDelegate" } else { "self" };
            pin.is_output == is_output && !pin.is_exec() && pin.parent.is_none() && !is_own
        })
    }

    /// The pin that stands for a function's result: its return value, or its only output.
    pub fn result_pin(&self, is_output: bool) -> Option<usize> {
        let mut pins = self.data_pins(is_output);
        self.find("ReturnValue", is_output)
            .or_else(|| pins.next().filter(|_| pins.next().is_none()))
    }
}

/// A name that is set.
pub fn text(data: Option<&Data>) -> Option<Name> {
    match data {
        Some(Data::Text(text)) if !matches!(text.as_str(), "" | "None") => Some(*text),
        _ => None,
    }
}

pub fn list(data: Option<&Data>) -> &[Data] {
    if let Some(Data::List(items)) = data { items } else { &[] }
}

pub fn export(data: &Data) -> Option<usize> {
    if let Data::Node(export) = data { Some(*export as usize) } else { None }
}

pub struct Graph {
    pub name: Name,

    pub nodes: Result<Vec<Node>>,
}

/// Every graph of one package.
pub struct Graphs {
    pub file: FileId,
    pub by_export: FxHashMap<usize, Graph>,
    /// Those directly in the Blueprint, as against collapsed into another graph.
    pub by_name: FxHashMap<Name, usize>,
    /// The name of each export, for the references in nodes.
    pub names: Vec<Name>,
}

/// A node whose pins are still bytes.
struct SavedNode {
    export: usize,
    properties: Properties,
    pins: Vec<u8>,
}

impl Graphs {
    pub fn read(package: &mut Package, file: FileId) -> Self {
        let exports = 0..package.tables.exports.len();
        let is_graph = |&export: &usize| {
            matches!(package.tables.class_of(export).as_str(), "EdGraph" | "GameplayAbilityGraph")
        };
        let graphs: Vec<usize> = exports.filter(is_graph).collect();
        let saved: Vec<_> =
            graphs.into_iter().map(|graph| (graph, saved_nodes(package, graph))).collect();

        let tables = &package.tables;
        let nodes = saved.iter().flat_map(|(_, nodes)| nodes).flatten();
        let misfits = |layout: &PinLayout| {
            nodes.clone().filter(|node| layout.pins(tables, &node.pins).is_err()).count()
        };
        let fits =
            |layout: &PinLayout| nodes.clone().all(|node| layout.pins(tables, &node.pins).is_ok());
        let layout = PinLayout::candidates(tables)
            .find(fits)
            .or_else(|| PinLayout::candidates(tables).min_by_key(misfits));

        let top = saved
            .iter()
            .map(|&(graph, _)| graph)
            .filter(|&graph| tables.outers(graph).count() == 1);
        let by_name = top.map(|graph| (tables.exports[graph].name, graph)).collect();
        let by_export = saved.into_iter().map(|(graph, nodes)| {
            let name = tables.exports[graph].name;
            let node = |saved: SavedNode| {
                let pins = layout.ok_or(Error::Damaged("pin"))?.pins(tables, &saved.pins);
                let pins = pins.map_err(|error| match error {
                    Error::Limit(..) => error,
                    _ => Error::Damaged("graph"),
                })?;
                let class = tables.class_of(saved.export).as_str();
                let spot = format!("{name}/{}", tables.exports[saved.export].name);
                Ok(Node {
                    kind: class.split_once("K2Node_").map_or(class, |(_, kind)| kind),
                    properties: Data::Record(saved.properties),
                    pins: pins
                        .into_iter()
                        .map(|saved| Pin {
                            saved,
                            links: Vec::new(),
                            parent: None,
                            parts: Vec::new(),
                        })
                        .collect(),
                    weight: 1 + (tables.exports[saved.export].size() / 4096) as usize,
                    place: Place { file, line: 0, node: Some(spot.into()) },
                })
            };
            let nodes = nodes.and_then(|nodes| nodes.into_iter().map(node).collect()).map(wire);
            (graph, Graph { name, nodes })
        });
        let names = tables.exports.iter().map(|export| export.name).collect();
        Self { file, by_export: by_export.collect(), by_name, names }
    }
}

fn saved_nodes(package: &mut Package, graph: usize) -> Result<Vec<SavedNode>> {
    let properties = Data::Record(package.properties(graph)?);
    // Deleted nodes can stay in the package, but not in this list.
    let mut exports: Vec<usize> = list(properties.get("Nodes")).iter().filter_map(export).collect();
    exports.retain(|&node| {
        let tables = &package.tables;
        tables.exports[node].outer.export() == Some(graph)
            && !tables.class_of(node).starts_with("EdGraphNode_")
    });
    exports.sort_unstable();
    exports.dedup();
    let node = |export| {
        let (properties, pins) = package.graph_node(export)?;
        if properties.iter().any(|(name, _)| name == "Pins") {
            return Err(Error::OldGraph);
        }
        Ok(SavedNode { export, properties, pins })
    };
    exports.into_iter().map(node).collect()
}

/// Turns the ids in pins into positions. A wire to a pin that is gone is dropped, as the editor does.
fn wire(mut nodes: Vec<Node>) -> Vec<Node> {
    let mut sockets: FxHashMap<(PinId, bool), Socket> = FxHashMap::default();
    for (node, entry) in nodes.iter().enumerate() {
        sockets.extend(
            entry
                .pins
                .iter()
                .enumerate()
                .map(|(pin, saved)| ((saved.id, saved.is_output), Socket { node, pin })),
        );
    }
    for (index, node) in nodes.iter_mut().enumerate() {
        for pin in 0..node.pins.len() {
            let saved = &mut node.pins[pin].saved;
            let is_output = saved.is_output;
            let parent = saved
                .parent
                .and_then(|id| sockets.get(&(id, is_output)))
                .filter(|parent| parent.node == index);
            let links = std::mem::take(&mut saved.links);
            node.pins[pin].links =
                links.iter().filter_map(|&id| sockets.get(&(id, !is_output)).copied()).collect();
            if let Some(parent) = parent {
                node.pins[pin].parent = Some(parent.pin);
                node.pins[parent.pin].parts.push(pin);
            }
        }
    }
    nodes
}
