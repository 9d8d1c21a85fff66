//! Divides a graph into functions: one for each event, and one for each part that several share.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::super::mounts::{Mounts, bare_class};
use super::super::package::{Result, leaf};
use super::build::{assign, attribute, call, member, named, unknown, unnamed, variable};
use super::defaults;
use super::flow::{self, Position};
use super::graph::{Node, Socket, list, text};
use super::values::{class_of, is_entry};
use super::wiring::Wiring;
use crate::Name;
use crate::code::{Attribute, Expr, Function, Stmt, Variable};
use crate::scene::Data;

/// Values that are passed to a shared part. Any others are unknown inside it.
const MAX_SHARED_VALUES: usize = 64;

const STATIC: u32 = 0x2000;
const RPC_KINDS: [(u32, &str); 3] =
    [(0x4000, "NetMulticast"), (0x20_0000, "Server"), (0x100_0000, "Client")];

/// The locals of one function. Sets are of strings so that their order is the same in every run.
#[derive(Default)]
struct Locals {
    bound: BTreeSet<&'static str>,
    /// Those that it, or a shared part that it calls, reads but does not bind.
    needed: BTreeSet<&'static str>,
    assigned: BTreeSet<&'static str>,
    calls: BTreeSet<Socket>,
}

pub struct Lowering<'a> {
    pub wiring: &'a Wiring<'a>,
    pub mounts: &'a Mounts,
    /// The notify function of each replicated variable.
    pub notifies: &'a FxHashMap<Name, Name>,
    pub expression_depth: usize,
    pub expression_pins: usize,
    graph: Name,

    /// How many live wires lead to each execution input.
    arrivals: FxHashMap<Socket, usize>,
    returns_value: bool,
    /// Those of the function being lowered.
    locals: Locals,
    /// Those of each shared part.
    shared: BTreeMap<Socket, Locals>,
}

pub fn lower(
    wiring: &Wiring,
    graph: Name,
    mounts: &Mounts,
    notifies: &FxHashMap<Name, Name>,
) -> Result<Vec<Function>> {
    let nodes = (0..wiring.len()).map(|index| (index, wiring.node(index)));
    let mut lowering = Lowering {
        wiring,
        mounts,
        notifies,
        expression_depth: 0,
        expression_pins: 0,
        graph,
        arrivals: FxHashMap::default(),
        returns_value: false,
        locals: Locals::default(),
        shared: BTreeMap::new(),
    };
    let mut starts = Vec::new();
    for (index, node) in nodes {
        if !lowering.spend(1 + node.pins.len()) {
            break;
        }
        lowering.returns_value |=
            node.kind == "FunctionResult" && node.data_pins(false).next().is_some();
        if is_entry(node) && !node.is_disabled() {
            let outputs = node.exec_pins(true).map(|pin| Socket { node: index, pin });
            starts
                .extend(outputs.filter(|&output| !is_input(node) || wiring.next(output).is_some()));
        }
    }
    lowering.count_arrivals(&starts);

    // What a shared part needs is known only once it is lowered, so a graph with any is lowered twice.
    let mut functions = lowering.functions(&starts);
    if !lowering.shared.is_empty() {
        lowering.spread_locals();
        functions = lowering.functions(&starts);
    }
    wiring.work.check().map(|()| functions)
}

impl Lowering<'_> {
    /// Returns whether the work may go on.
    pub fn spend(&self, steps: usize) -> bool {
        self.wiring.work.spend(steps)
    }

    fn count_arrivals(&mut self, starts: &[Socket]) {
        let mut outputs = starts.to_vec();
        while let Some(output) = outputs.pop().filter(|_| self.spend(1)) {
            let Some(input) = self.wiring.next(output) else { continue };
            let count = self.arrivals.entry(input).or_default();
            *count += 1;
            if *count == 1 {
                outputs.extend(
                    flow::exits(self.wiring.node(input.node), input.pin)
                        .map(|pin| Socket { pin, ..input }),
                );
            }
        }
    }

    fn functions(&mut self, starts: &[Socket]) -> Vec<Function> {
        let mut functions = Vec::new();
        let mut waiting = Vec::new();
        for &start in starts {
            if !self.spend(self.wiring.node(start.node).weight) {
                break;
            }
            functions.push(self.entry(start));
            waiting.extend(std::mem::take(&mut self.locals).calls);
        }
        let mut done = BTreeSet::new();
        while let Some(input) = waiting.pop() {
            if !done.insert(input) {
                continue;
            }
            let body = self.starting_at(input);
            let mut locals = std::mem::take(&mut self.locals);
            locals.needed =
                locals.needed.difference(&locals.bound).take(MAX_SHARED_VALUES).copied().collect();
            waiting.extend(&locals.calls);
            let place = self.wiring.node(input.node).place;
            let needed = self.shared.entry(input).or_insert(locals).needed.iter();
            functions.push(Function {
                parameters: needed.map(|&name| variable(name.into(), None, None, place)).collect(),
                name: self.shared_name(input),
                returns: None,
                attributes: vec![attribute("merge", Vec::new())],
                body: Some(body),
                place,
            });
        }
        functions
    }

    /// Makes each shared part need, and assign, whatever those that it calls do.
    fn spread_locals(&mut self) {
        let mut callers: FxHashMap<Socket, Vec<Socket>> = FxHashMap::default();
        for (&caller, locals) in &self.shared {
            locals.calls.iter().for_each(|&callee| callers.entry(callee).or_default().push(caller));
        }
        let mut changed: BTreeSet<Socket> = self.shared.keys().copied().collect();
        while let Some(callee) = changed.pop_last() {
            let Locals { needed, assigned, .. } = &self.shared[&callee];
            let (needed, assigned) = (needed.clone(), assigned.clone());
            for caller in callers.get(&callee).into_iter().flatten() {
                if !self.spend(1 + needed.len() + assigned.len()) {
                    return;
                }
                let Some(locals) = self.shared.get_mut(caller) else { continue };
                let before = locals.needed.len() + locals.assigned.len();
                for name in needed.difference(&locals.bound) {
                    if locals.needed.len() < MAX_SHARED_VALUES {
                        locals.needed.insert(name);
                    }
                }
                locals.assigned.extend(&assigned);
                if locals.needed.len() + locals.assigned.len() > before {
                    changed.insert(*caller);
                }
            }
        }
    }

    fn entry(&mut self, start: Socket) -> Function {
        let node = self.wiring.node(start.node);
        self.spend(node.pins.len() + list(node.get(&["LocalVariables"])).len());
        let parameter =
            |pin: usize| variable(node.pins[pin].name, class_of(node, pin), None, node.place);
        let locals =
            list(node.get(&["LocalVariables"])).iter().filter_map(|local| self.local(local, node));
        let mut body: Vec<Stmt> = locals.map(|local| Stmt::Let(Box::new(local))).collect();
        body.extend(self.after(start, Position::START));
        let mut returns = None;
        let name = if node.kind == "FunctionEntry" && self.spend(self.wiring.len()) {
            let result = (0..self.wiring.len())
                .map(|index| self.wiring.node(index))
                .find(|node| node.kind == "FunctionResult");
            returns = result.and_then(|result| class_of(result, result.result_pin(false)?));
            self.graph
        } else {
            event_name(node).unwrap_or_else(|| self.input_name(start))
        };
        Function {
            name,
            parameters: node.data_pins(true).map(parameter).collect(),
            returns,
            attributes: self.attributes(start.node),
            body: Some(body),
            place: node.place,
        }
    }

    fn local(&self, description: &Data, entry: &Node) -> Option<Variable> {
        let kind = description.get("VarType");
        let class = match kind.and_then(|kind| kind.get("PinSubCategoryObject")) {
            Some(Data::Missing(path)) => Some(bare_class(leaf(path)).into()),
            _ => None,
        };
        let is_container = kind.and_then(|kind| kind.get("IsContainer")) == Some(&Data::Bool(true));
        let category = text(kind.and_then(|kind| kind.get("PinCategory")))
            .filter(|_| !is_container)
            .unwrap_or_default();
        let default = text(description.get("DefaultValue")).unwrap_or_default();
        let value = defaults::literal(&category, class, default, entry.place, self.mounts);
        Some(variable(text(description.get("VarName"))?, class, Some(value), entry.place))
    }

    /// An input event has no name of its own, and is a function for each of its outputs.
    fn input_name(&self, start: Socket) -> Name {
        let node = self.wiring.node(start.node);
        let trigger = (node.text(&["InputActionName"]).or(node.text(&["InputKey", "KeyName"])))
            .or(self.wiring.name_in(start.node, &["InputAction"]));
        let trigger = trigger.map(|trigger| format!(" {trigger}")).unwrap_or_default();
        format!("{}{trigger} {}", node.kind, self.wiring.pin(start).name).into()
    }

    fn attributes(&self, index: usize) -> Vec<Attribute> {
        let node = self.wiring.node(index);
        let has = |property, flag: u32| matches!(node.get(&[property]), Some(&Data::Number(flags)) if flags as i64 as u32 & flag != 0);
        let word = |name: Name| unnamed(Expr::Name(name));
        let found = match node.kind {
            _ if is_input(node) => attribute("input", Vec::new()),
            "ComponentBoundEvent" | "ActorBoundEvent" => {
                let owner = node
                    .text(&["ComponentPropertyName"])
                    .or(self.wiring.name_in(index, &["EventOwner"]));
                let names = [owner, node.text(&["DelegatePropertyName"])];
                attribute("bound", names.map(|name| word(name.unwrap_or_default())).into())
            }
            "CustomEvent" => {
                let kinds = RPC_KINDS.iter().filter(|(flag, _)| has("FunctionFlags", *flag));
                attribute("UFUNCTION", kinds.map(|&(_, kind)| word(kind.into())).collect())
            }
            "FunctionEntry" if has("ExtraFlags", STATIC) => attribute("static", Vec::new()),
            "FunctionEntry" => return Vec::new(),
            _ => attribute("override", Vec::new()),
        };
        vec![found]
    }

    pub fn is_shared(&self, input: Socket) -> bool {
        // An input that was not counted could be on a cycle, which only a call can close.
        self.arrivals.get(&input) != Some(&1)
    }

    fn shared_name(&self, input: Socket) -> Name {
        format!("{}@{}.{}", self.graph, input.node, input.pin).into()
    }

    pub fn call_shared(&mut self, input: Socket, at: Position, body: &mut Vec<Stmt>) {
        self.locals.calls.insert(input);
        let place = self.wiring.node(input.node).place;
        let (needed, assigned) = self
            .shared
            .get(&input)
            .map(|locals| (locals.needed.clone(), locals.assigned.clone()))
            .unwrap_or_default();
        if !self.spend(1 + needed.len() + assigned.len()) {
            return;
        }
        let arguments =
            needed.into_iter().map(|name| named(name, Expr::Name(name.into()))).collect();
        let call = call(member(Expr::This, self.shared_name(input)), arguments, place);
        body.push(if at.is_last && self.returns_value {
            Stmt::Return(Some(call))
        } else {
            Stmt::Eval(call)
        });
        if !at.is_last {
            // The part changed only its own copies, so ours are out of date.
            body.extend(
                assigned.into_iter().map(|name| assign(Expr::Name(name.into()), unknown(), place)),
            );
        }
    }

    /// The local that holds what a node gave when it ran. No variable can have such a name.
    pub fn result_name(&self, node: usize) -> Name {
        format!("result@{node}").into()
    }

    pub fn bind(&mut self, node: usize, class: Option<Name>, value: Expr, body: &mut Vec<Stmt>) {
        let name = self.result_name(node);
        self.locals.bound.insert(name.as_str());
        body.push(Stmt::Let(Box::new(variable(
            name,
            class,
            Some(value),
            self.wiring.node(node).place,
        ))));
    }

    pub fn read(&mut self, local: Name) -> Expr {
        self.locals.needed.insert(local.as_str());
        Expr::Name(local)
    }

    pub fn note_assignment(&mut self, target: &Expr) {
        if let Expr::Name(local) = target {
            self.locals.assigned.insert(local.as_str());
        }
    }
}

fn is_input(node: &Node) -> bool {
    node.kind.starts_with("Input") || node.kind.starts_with("EnhancedInput")
}

pub fn event_name(node: &Node) -> Option<Name> {
    let (custom, inherited) =
        (node.text(&["CustomFunctionName"]), node.text(&["EventReference", "MemberName"]));
    if node.is_set(&["bOverrideFunction"]) { inherited.or(custom) } else { custom.or(inherited) }
}
