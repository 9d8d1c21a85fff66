//! One graph with its macros and collapsed graphs opened out, and wires followed end to end.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::super::package::{Error, Result, leaf};
use super::Project;
use super::graph::{Graphs, Node, Pin, Socket};
use super::work::Work;
use crate::Name;
use crate::scene::Data;

/// Macros within macros. One that is deeper, or that uses itself, stays unopened.
const MAX_MACRO_NESTING: usize = 16;
/// Nodes in a graph once its macros are opened. A very large one has a few thousand.
const MAX_NODES: usize = 100_000;
/// Reroutes and tunnels on one wire. A longer run is taken for a cycle.
const MAX_HOPS: usize = 1024;

/// One use of a graph.
struct Instance {
    graphs: Arc<Graphs>,
    export: usize,
    /// The number of its first node.
    first: usize,
    /// The node that it is the inside of.
    outer: Option<usize>,
    depth: usize,
}

impl Instance {
    fn nodes(&self) -> &[Node] {
        self.graphs.by_export[&self.export].nodes.as_deref().unwrap_or_default()
    }
}

/// Nodes are numbered across all instances, those of the graph itself first.
pub struct Wiring<'a> {
    pub work: &'a Work,
    instances: Vec<Instance>,
    /// Each node's instance.
    owners: Vec<usize>,
    /// The entry and exit tunnels of each node that was opened.
    tunnels: FxHashMap<usize, [Option<usize>; 2]>,
}

impl<'a> Wiring<'a> {
    pub fn new(
        graphs: &Arc<Graphs>,
        export: usize,
        project: &Project,
        work: &'a Work,
    ) -> Result<Self> {
        let mut wiring =
            Self { work, instances: Vec::new(), owners: Vec::new(), tunnels: FxHashMap::default() };
        wiring.add(graphs.clone(), export, None, 0)?;
        let mut node = 0;
        while node < wiring.owners.len() {
            work.spend(wiring.node(node).weight);
            work.check()?;
            let depth = wiring.instance(node).depth + 1;
            if let Some((graphs, export)) =
                wiring.inside(node, project).filter(|_| depth <= MAX_MACRO_NESTING)
            {
                wiring.add(graphs, export, Some(node), depth)?;
            }
            node += 1;
        }
        Ok(wiring)
    }

    fn add(
        &mut self,
        graphs: Arc<Graphs>,
        export: usize,
        outer: Option<usize>,
        depth: usize,
    ) -> Result<()> {
        let nodes = graphs.by_export[&export].nodes.as_ref().map_err(Error::clone)?;
        let first = self.owners.len();
        if first + nodes.len() > MAX_NODES {
            return Err(Error::Limit("nodes in a graph and its macros", MAX_NODES));
        }
        self.owners.resize(first + nodes.len(), self.instances.len());
        if let Some(outer) = outer {
            let tunnel = |is_entry| {
                let faces = |node: &Node| node.pins.iter().any(|pin| pin.is_output == is_entry);
                Some(first + nodes.iter().position(|node| node.kind == "Tunnel" && faces(node))?)
            };
            self.tunnels.insert(outer, [tunnel(true), tunnel(false)]);
        }
        self.instances.push(Instance { graphs, export, first, outer, depth });
        Ok(())
    }

    fn inside(&self, node: usize, project: &Project) -> Option<(Arc<Graphs>, usize)> {
        let (own, node) = (&self.instance(node).graphs, self.node(node));
        let graph = node.get(&["BoundGraph"]).or(node.get(&["MacroGraphReference", "MacroGraph"]));
        match graph.filter(|_| !node.is_disabled())? {
            &Data::Node(export) => own
                .by_export
                .contains_key(&(export as usize))
                .then(|| (own.clone(), export as usize)),
            Data::Missing(path) => {
                let library = (project.library)(project.mounts.locate(path)?)?;
                let export = *library.by_name.get(&leaf(path).into())?;
                library.by_export[&export].nodes.is_ok().then_some((library, export))
            }
            _ => None,
        }
    }

    fn instance(&self, node: usize) -> &Instance {
        &self.instances[self.owners[node]]
    }

    pub fn len(&self) -> usize {
        self.owners.len()
    }

    pub fn node(&self, node: usize) -> &Node {
        let instance = self.instance(node);
        &instance.nodes()[node - instance.first]
    }

    pub fn pin(&self, socket: Socket) -> &Pin {
        &self.node(socket.node).pins[socket.pin]
    }

    pub fn graphs(&self, node: usize) -> &Graphs {
        &self.instance(node).graphs
    }

    /// The bare name of an object that a node refers to.
    pub fn name_in(&self, node: usize, path: &[&str]) -> Option<Name> {
        match self.node(node).get(path)? {
            Data::Node(export) => Some(self.graphs(node).names[*export as usize]),
            Data::Missing(path) => Some(leaf(path).into()),
            _ => None,
        }
    }

    /// The pins that are wired to a pin.
    pub fn links(&self, socket: Socket) -> impl Iterator<Item = Socket> {
        let (first, pin) = (self.instance(socket.node).first, self.pin(socket));
        pin.links.iter().map(move |link| Socket { node: first + link.node, ..*link })
    }

    /// If a pin only passes a wire on, the pin on its other side, which may be missing.
    pub fn across(&self, socket: Socket) -> Option<Option<Socket>> {
        let (node, pin) = (self.node(socket.node), self.pin(socket));
        if !self.work.spend(node.weight) {
            return Some(None);
        }
        let twin = |other: Option<usize>| {
            Some(Socket { node: other?, pin: self.node(other?).find(&pin.name, !pin.is_output)? })
        };
        let here = |pin: Option<usize>| Some(Socket { node: socket.node, pin: pin? });
        if let Some(tunnels) = self.tunnels.get(&socket.node) {
            return Some(twin(tunnels[usize::from(pin.is_output)]));
        }
        match node.kind {
            "Tunnel" => Some(twin(self.instance(socket.node).outer)),
            "Knot" => {
                Some(here(node.pins.iter().position(|other| other.is_output != pin.is_output)))
            }
            _ if pin.is_exec() && node.is_disabled() => Some(here(node.find("then", true))),
            _ => None,
        }
    }

    /// The input that runs after an execution output.
    pub fn next(&self, mut output: Socket) -> Option<Socket> {
        for _ in 0..MAX_HOPS {
            let input = self.links(output).next()?;
            match self.across(input) {
                Some(beyond) => output = beyond?,
                None => return Some(input),
            }
        }
        None
    }

    /// The output that feeds an input, or else the last input on the way, whose default counts.
    pub fn source(&self, mut input: Socket) -> Socket {
        for _ in 0..MAX_HOPS {
            let Some(output) = self.links(input).next() else { break };
            match self.across(output) {
                Some(Some(beyond)) => input = beyond,
                _ => return output,
            }
        }
        input
    }
}
