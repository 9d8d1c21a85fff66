//! Lowers execution wires to statements.

use super::build::{assign, binary, branch, call, member, new, unknown, unnamed};
use super::functions::Lowering;
use super::graph::{Node, Socket};
use super::values::{case_value, class_of};
use crate::code::{Expr, Operator, Stmt};
use crate::scene::Data;

/// Blocks within blocks, past which the rest moves to a function of its own.
const MAX_NESTING: usize = 40;
/// Cases in one chain of `If`s. A wider switch becomes several chains.
const MAX_CHAIN: usize = 48;

/// Where a run of nodes is in its function.
#[derive(Clone, Copy)]
pub struct Position {
    depth: usize,
    /// Whether nothing in the function runs after it.
    pub is_last: bool,
}

impl Position {
    pub const START: Self = Self { depth: 0, is_last: true };

    fn arm(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn followed(self) -> Self {
        Self { is_last: false, ..self.arm() }
    }
}

/// The outputs of a node that can run once it is entered by an input.
pub fn exits(node: &Node, input: usize) -> impl Iterator<Item = usize> {
    let only_sets_state = match node.pins[input].name.as_str() {
        "Reset" | "Break" | "Open" | "Close" | "Toggle" => {
            matches!(node.kind, "MacroInstance" | "MultiGate")
        }
        "Stop" | "SetNewTime" => node.kind == "Timeline",
        _ => false,
    };
    node.exec_pins(true).filter(move |_| !only_sets_state)
}

impl Lowering<'_> {
    /// What runs after an output.
    pub fn after(&mut self, output: Socket, at: Position) -> Vec<Stmt> {
        let mut body = Vec::new();
        self.follow(Some(output), at, &mut body);
        body
    }

    /// What runs from an input on, even if other wires lead there too.
    pub fn starting_at(&mut self, input: Socket) -> Vec<Stmt> {
        let mut body = Vec::new();
        let output = self.step(input, Position::START, &mut body);
        self.follow(output, Position::START, &mut body);
        body
    }

    fn follow(&mut self, mut output: Option<Socket>, at: Position, body: &mut Vec<Stmt>) {
        while let Some(input) = output.and_then(|output| self.wiring.next(output)) {
            // A return is copied to each path, since another function could not return for this one.
            let is_return = self.wiring.node(input.node).kind == "FunctionResult";
            if !is_return && (self.is_shared(input) || at.depth > MAX_NESTING) {
                return self.call_shared(input, at, body);
            }
            output = self.step(input, at, body);
        }
    }

    fn arm(&mut self, node: usize, output: &str, at: Position) -> Vec<Stmt> {
        self.exit(node, output).map(|output| self.after(output, at)).unwrap_or_default()
    }

    fn exit(&self, node: usize, name: &str) -> Option<Socket> {
        let entry = self.wiring.node(node);
        Some(Socket { node, pin: entry.find(name, true).filter(|&pin| entry.pins[pin].is_exec())? })
    }

    /// The outputs of a node that lead somewhere.
    fn wired_exits(&self, input: Socket) -> Vec<Socket> {
        let exits =
            exits(self.wiring.node(input.node), input.pin).map(|pin| Socket { pin, ..input });
        exits.filter(|&exit| self.wiring.next(exit).is_some()).collect()
    }

    fn fork(&mut self, node: usize, condition: Expr, [yes, no]: [&str; 2], at: Position) -> Stmt {
        let (then, otherwise) = (self.arm(node, yes, at.arm()), self.arm(node, no, at.arm()));
        branch(condition, then, otherwise, self.wiring.node(node).place)
    }

    /// Lowers one node, and returns the output that simply carries on from it.
    fn step(&mut self, input: Socket, at: Position, body: &mut Vec<Stmt>) -> Option<Socket> {
        let (index, node) = (input.node, self.wiring.node(input.node));
        if !self.spend(node.weight + node.pins.len()) {
            return None;
        }
        let (condition, arms) = match node.kind {
            "IfThenElse" => (self.input(index, "Condition"), ["then", "else"]),
            "DynamicCast" | "ClassDynamicCast" => (self.cast(index), ["then", "CastFailed"]),
            "VariableGet" => (self.variable(index), ["then", "else"]),
            "MacroInstance" => return self.standard_macro(input, at, body),
            "ExecutionSequence" => {
                let mut exits = self.wired_exits(input);
                let last = exits.pop();
                exits.into_iter().for_each(|exit| self.follow(Some(exit), at.followed(), body));
                return last;
            }
            "FunctionResult" => {
                body.push(Stmt::Return(self.returned(index)));
                return None;
            }
            kind if kind.starts_with("Switch") && node.find("Selection", false).is_some() => {
                let selection = self.input(index, "Selection");
                self.bind(index, None, selection, body);
                self.switch(input, at, body);
                return None;
            }
            _ => return self.action(input, at, body),
        };
        body.push(self.fork(index, condition, arms, at));
        None
    }

    fn returned(&mut self, index: usize) -> Option<Expr> {
        let node = self.wiring.node(index);
        node.data_pins(false).next()?;
        Some(match node.result_pin(false) {
            Some(pin) => self.value(Socket { node: index, pin }),
            None => new("Outputs".into(), self.arguments(index), node.place),
        })
    }

    /// A node that does something, and then carries on by one output or by several.
    fn action(&mut self, input: Socket, at: Position, body: &mut Vec<Stmt>) -> Option<Socket> {
        let (index, node) = (input.node, self.wiring.node(input.node));
        let then = self.exit(index, "then");
        let is_latent = node.find("LatentInfo", false).is_some();
        let chooses = node.get(&["FunctionReference"]).is_some()
            && !is_latent
            && node.exec_pins(true).count() > 1;
        if chooses && then.is_none() {
            let result = self.call(index);
            if self.exit(index, "True").is_none() || self.exit(index, "False").is_none() {
                self.bind(index, None, result, body);
                self.switch(input, at, body);
            } else if self.is_result_used(index) {
                self.bind(index, None, result, body);
                body.push(self.fork(
                    index,
                    Expr::Name(self.result_name(index)),
                    ["True", "False"],
                    at,
                ));
            } else {
                body.push(self.fork(index, result, ["True", "False"], at));
            }
            return None;
        }

        self.effect(input, body);
        let mut exits = self.wired_exits(input);
        if node.exec_pins(true).count() == 1 || exits == then.as_slice() {
            return exits.pop();
        }
        self.follow(then, at.followed(), body);
        for exit in exits.into_iter().filter(|&exit| Some(exit) != then) {
            body.push(branch(unknown(), self.after(exit, at.followed()), Vec::new(), node.place));
        }
        None
    }

    fn effect(&mut self, input: Socket, body: &mut Vec<Stmt>) {
        let (index, node) = (input.node, self.wiring.node(input.node));
        if let Some(dispatcher) = node.text(&["DelegateReference", "MemberName"]) {
            let (verb, arguments) = match node.kind {
                "CallDelegate" => ("Broadcast", self.arguments(index)),
                "RemoveDelegate" => ("RemoveDynamic", self.handler(index)),
                "ClearDelegate" => ("Clear", Vec::new()),
                _ => ("AddDynamic", self.handler(index)),
            };
            let callee = member(member(self.target(index), dispatcher), verb);
            return body.push(Stmt::Eval(call(callee, arguments, node.place)));
        }
        match node.kind {
            "VariableSet" => self.set_variable(index, body),
            "VariableSetRef" => {
                let target = self.input(index, "Target");
                self.note_assignment(&target);
                body.push(assign(target, self.input(index, "Value"), node.place));
            }
            "SetFieldsInStruct" => self.set_fields(index, body),
            "AssignmentStatement" | "MultiGate" => {}
            "Timeline" => {
                let timeline = member(Expr::This, node.text(&["TimelineName"]).unwrap_or_default());
                body.push(Stmt::Eval(call(
                    member(timeline, node.pins[input.pin].name),
                    Vec::new(),
                    node.place,
                )));
            }
            _ => {
                let result = self.call(index);
                if self.is_result_used(index) {
                    self.bind(
                        index,
                        node.result_pin(true).and_then(|pin| class_of(node, pin)),
                        result,
                        body,
                    );
                } else {
                    body.push(Stmt::Eval(result));
                }
            }
        }
    }

    fn is_result_used(&self, node: usize) -> bool {
        self.wiring
            .node(node)
            .pins
            .iter()
            .any(|pin| pin.is_output && !pin.is_exec() && !pin.links.is_empty())
    }

    fn set_variable(&mut self, index: usize, body: &mut Vec<Stmt>) {
        let place = self.wiring.node(index).place;
        let target = self.variable(index);
        self.note_assignment(&target);
        // Unlike C++, a Blueprint calls a variable's notify function on the machine that sets it.
        let notify = match &target {
            Expr::Member(owner, name) if matches!(**owner, Expr::This) => {
                self.notifies.get(name).copied()
            }
            _ => None,
        };
        body.push(assign(target, self.first_input(index), place));
        body.extend(
            notify.map(|notify| Stmt::Eval(call(member(Expr::This, notify), Vec::new(), place))),
        );
    }

    fn set_fields(&mut self, index: usize, body: &mut Vec<Stmt>) {
        let place = self.wiring.node(index).place;
        let whole = self.input(index, "StructRef");
        let is_variable = matches!(whole, Expr::Name(_) | Expr::Member(..));
        self.note_assignment(&whole);
        if !is_variable {
            self.bind(index, None, whole, body);
        }
        for field in self.arguments(index) {
            let Some(name) = field.name.filter(|name| name != "StructRef") else { continue };
            let whole = if is_variable {
                self.input(index, "StructRef")
            } else {
                Expr::Name(self.result_name(index))
            };
            body.push(assign(member(whole, name), field.value, place));
        }
        if is_variable && self.is_result_used(index) {
            let whole = self.input(index, "StructRef");
            self.bind(index, None, whole, body);
        }
    }

    /// Compares a node's bound result with the name of each of its outputs.
    fn switch(&mut self, input: Socket, at: Position, body: &mut Vec<Stmt>) {
        let (node, result) = (self.wiring.node(input.node), self.result_name(input.node));
        let default =
            self.exit(input.node, "Default").filter(|&exit| self.wiring.next(exit).is_some());
        // A case that leads nowhere matters only in keeping its value from the default.
        let mut cases = match default {
            Some(_) => node.exec_pins(true).map(|pin| Socket { pin, ..input }).collect(),
            None => self.wired_exits(input),
        };
        cases.retain(|&case| Some(case) != default);
        let at = Position {
            depth: at.depth + cases.len().min(MAX_CHAIN),
            is_last: at.is_last && cases.len() <= MAX_CHAIN,
        };
        let mut rest = default.map(|default| self.after(default, at.arm())).unwrap_or_default();
        for chain in cases.chunks(MAX_CHAIN) {
            for &case in chain.iter().rev() {
                let test = binary(
                    Operator::Equal,
                    Expr::Name(result),
                    case_value(&self.wiring.pin(case).name),
                );
                rest = vec![branch(test, self.after(case, at), rest, node.place)];
            }
            body.append(&mut rest);
        }
        body.append(&mut rest);
    }

    /// A macro that could not be opened, as the engine's own never can be.
    fn standard_macro(
        &mut self,
        input: Socket,
        at: Position,
        body: &mut Vec<Stmt>,
    ) -> Option<Socket> {
        let (index, node) = (input.node, self.wiring.node(input.node));
        exits(node, input.pin).next()?;
        let name = self.macro_name(index);
        let graph = node.get(&["MacroGraphReference", "MacroGraph"]);
        let is_standard =
            matches!(graph, Some(Data::Missing(path)) if path.starts_with("/Engine/"));
        let ask = |name: &str| call(member(Expr::This, name), Vec::new(), node.place);
        let (condition, arms) = match if is_standard { name.as_str() } else { "" } {
            "IsValid" => (self.first_input(index), ["Is Valid", "Is Not Valid"]),
            "Switch Has Authority" => (ask("HasAuthority"), ["Authority", "Remote"]),
            "DoOnce" => (ask("DoOnce"), ["Completed", ""]),
            "FlipFlop" => (unknown(), ["A", "B"]),
            "Gate" => (unknown(), ["Exit", ""]),
            "ForLoop"
            | "ForLoopWithBreak"
            | "WhileLoop"
            | "ForEachLoop"
            | "ForEachLoopWithBreak"
            | "ReverseForEachLoop" => {
                body.push(self.repeat(index, at));
                return self.exit(index, "Completed");
            }
            _ => {
                for exit in self.wired_exits(input) {
                    let mut arguments = vec![unnamed(Expr::Text(self.wiring.pin(exit).name))];
                    arguments.extend(self.arguments(index));
                    let condition = call(member(Expr::This, name), arguments, node.place);
                    body.push(branch(
                        condition,
                        self.after(exit, at.followed()),
                        Vec::new(),
                        node.place,
                    ));
                }
                return None;
            }
        };
        body.push(self.fork(index, condition, arms, at));
        None
    }

    fn repeat(&mut self, index: usize, at: Position) -> Stmt {
        let node = self.wiring.node(index);
        let mut turn = Vec::new();
        if let Some(pin) = node.find("Array Element", true) {
            let element = Expr::Element(Box::new([self.input(index, "Array"), unknown()]));
            self.bind(index, class_of(node, pin), element, &mut turn);
        }
        if node.find("Condition", false).is_some() {
            turn.push(branch(
                self.input(index, "Condition"),
                Vec::new(),
                vec![Stmt::Break],
                node.place,
            ));
        }
        let start = self.exit(index, "LoopBody").or(self.exit(index, "Loop Body"));
        self.follow(start, at.followed(), &mut turn);
        Stmt::Loop(turn)
    }
}
