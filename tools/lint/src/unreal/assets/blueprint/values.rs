//! Lowers data wires to expressions.

use super::super::mounts::bare_class;
use super::build::{binary, call, member, named, new, not, unknown, unnamed};
use super::defaults;
use super::functions::{Lowering, event_name};
use super::graph::{Node, Socket};
use crate::Name;
use crate::code::{Argument, Expr, Operator};
use crate::scene::Data;

/// Pins in one expression, past which the rest are unknown. A pure node is copied to each of its
/// uses, so shared ones could otherwise double at every step.
const MAX_EXPRESSION_PINS: usize = 256;
/// Pins on one path through an expression. Each adds at most three levels to the code.
const MAX_EXPRESSION_DEPTH: usize = 32;

impl Lowering<'_> {
    /// The value of a node's input.
    pub fn input(&mut self, node: usize, name: &str) -> Expr {
        self.wiring
            .node(node)
            .find(name, false)
            .map_or_else(unknown, |pin| self.value(Socket { node, pin }))
    }

    /// The value at a pin of either direction.
    pub fn value(&mut self, socket: Socket) -> Expr {
        self.deeper(1, |this| {
            let is_output = |socket| this.wiring.pin(socket).is_output;
            let source = if is_output(socket) { socket } else { this.wiring.source(socket) };
            if is_output(source) { this.output(source) } else { this.unwired(source) }
        })
    }

    fn deeper(&mut self, levels: usize, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if self.expression_depth == 0 {
            self.expression_pins = 0;
        }
        self.expression_pins += 1;
        let fits = self.expression_pins <= MAX_EXPRESSION_PINS
            && self.expression_depth + levels <= MAX_EXPRESSION_DEPTH;
        if !self.spend(1) || !fits {
            return unknown();
        }
        self.expression_depth += levels;
        let value = lower(self);
        self.expression_depth -= levels;
        value
    }

    fn unwired(&mut self, socket: Socket) -> Expr {
        let (node, pin) = (self.wiring.node(socket.node), self.wiring.pin(socket));
        if !pin.parts.is_empty() {
            let field = |&part: &usize| {
                let part = Socket { pin: part, ..socket };
                named(self.field_name(part), self.value(part))
            };
            let fields = pin.parts.iter().map(field).collect();
            return new(pin.class.unwrap_or_default(), fields, node.place);
        }
        if pin.name == "self" {
            return Expr::This;
        }
        if pin.is_container {
            return unknown();
        }
        let graphs = self.wiring.graphs(socket.node);
        defaults::object(&pin.category, &pin.default_object, graphs, self.mounts).unwrap_or_else(
            || defaults::literal(&pin.category, pin.class, pin.default, node.place, self.mounts),
        )
    }

    /// A part of a split pin is named for the whole and then for its field.
    fn field_name(&self, part: Socket) -> Name {
        let (node, pin) = (self.wiring.node(part.node), self.wiring.pin(part));
        let field = pin.parent.and_then(|whole| {
            pin.name.strip_prefix(node.pins[whole].name.as_str())?.strip_prefix('_')
        });
        field.map_or(pin.name, Name::from)
    }

    fn output(&mut self, socket: Socket) -> Expr {
        let (index, node, pin) =
            (socket.node, self.wiring.node(socket.node), self.wiring.pin(socket));
        if let Some(whole) = pin.parent {
            let whole = Socket { pin: whole, ..socket };
            let whole = self.wiring.across(whole).flatten().unwrap_or(whole);
            return member(self.value(whole), self.field_name(socket));
        }
        if pin.name == "OutputDelegate" {
            return event_name(node).map_or_else(unknown, Expr::Name);
        }
        match node.kind {
            "Self" => Expr::This,
            "VariableGet" | "VariableSet" => self.variable(index),
            "DynamicCast" | "ClassDynamicCast" => self.cast(index),
            "CreateDelegate" => {
                node.text(&["SelectedFunctionName"]).map_or_else(unknown, Expr::Name)
            }
            "Literal" => self
                .wiring
                .name_in(index, &["ObjectRef"])
                .map_or_else(unknown, |actor| member(Expr::This, actor)),
            "Select" => self.select(index),
            "MakeStruct" => new(pin.class.unwrap_or_default(), self.arguments(index), node.place),
            "BreakStruct" => member(self.first_input(index), pin.name),
            "MakeArray" | "MakeSet" | "MakeMap" => Expr::Mix(self.operands(index)),
            "GetArrayItem" => {
                Expr::Element(Box::new([self.first_input(index), self.input(index, "Dimension 1")]))
            }
            "EnumEquality" => self.fold(index, Operator::Equal),
            "EnumInequality" => self.fold(index, Operator::NotEqual),
            "EnumLiteral" | "CastByteToEnum" | "ConvertAsset" | "Copy" => self.first_input(index),
            "TemporaryVariable" | "Tunnel" | "Knot" | "Timeline" => unknown(),
            _ if node.is_pure() => self.pure_call(socket),
            _ if is_entry(node) => self.read(pin.name),
            // A loop binds its element, and any other output of a macro is unknown.
            "MacroInstance" | "Composite" if pin.name != "Array Element" => unknown(),
            _ => {
                let result = self.read(self.result_name(index));
                if node.kind == "MacroInstance" { result } else { pick(result, node, socket.pin) }
            }
        }
    }

    fn pure_call(&mut self, socket: Socket) -> Expr {
        let (index, node, pin) =
            (socket.node, self.wiring.node(socket.node), self.wiring.pin(socket));
        let function = node.text(&["FunctionReference", "MemberName"]).unwrap_or_default().as_str();
        let library =
            self.wiring.name_in(index, &["FunctionReference", "MemberParent"]).unwrap_or_default();
        if library.starts_with("Kismet") || library == "BlueprintGameplayTagLibrary" {
            match function.split('_').next().unwrap_or(function) {
                "Not" if function == "Not_PreBool" => return not(self.first_input(index)),
                "BooleanAND" => return self.fold(index, Operator::And),
                "BooleanOR" => return self.fold(index, Operator::Or),
                "BooleanNAND" => return not(self.fold(index, Operator::And)),
                "BooleanNOR" => return not(self.fold(index, Operator::Or)),
                "EqualEqual" => return self.pair(index, Operator::Equal, ["A", "B"]),
                "NotEqual" | "BooleanXOR" => {
                    return self.pair(index, Operator::NotEqual, ["A", "B"]);
                }
                "Less" => return self.pair(index, Operator::Less, ["A", "B"]),
                "Greater" => return self.pair(index, Operator::Less, ["B", "A"]),
                "LessEqual" => return not(self.pair(index, Operator::Less, ["B", "A"])),
                "GreaterEqual" => return not(self.pair(index, Operator::Less, ["A", "B"])),
                "IsValid" | "IsValidClass" => return self.first_input(index),
                name if name.starts_with("MakeLiteral") => return self.first_input(index),
                name if name.starts_with("Select") => {
                    let condition = node
                        .data_pins(false)
                        .last()
                        .map_or_else(unknown, |pin| self.value(Socket { pin, ..socket }));
                    return Expr::Choice(Box::new([
                        condition,
                        self.input(index, "A"),
                        self.input(index, "B"),
                    ]));
                }
                _ => {}
            }
        }
        // Some structs are made and broken by a native function that is named for them.
        let is_for = |verb, pin: Option<usize>| {
            let class = pin
                .filter(|&pin| node.pins[pin].category == "struct")
                .and_then(|pin| node.pins[pin].class);
            class.is_some_and(|class| function.strip_prefix(verb) == Some(&class))
        };
        if is_for("Make", node.result_pin(true)) {
            return new(pin.class.unwrap_or_default(), self.arguments(index), node.place);
        }
        if is_for("Break", node.data_pins(false).next()) {
            return member(self.first_input(index), pin.name);
        }
        pick(self.call(index), node, socket.pin)
    }

    /// The call that a node makes. A node of a kind that we do not know calls its kind's name.
    pub fn call(&mut self, index: usize) -> Expr {
        let node = self.wiring.node(index);
        let mut type_argument = None;
        let callee = if let Some(function) = node.text(&["FunctionReference", "MemberName"]) {
            member(self.target(index), function)
        } else if let Some(factory) = node.text(&["ProxyFactoryFunctionName"]) {
            member(
                self.class_in(index, &["ProxyFactoryClass"]).map_or(Expr::This, Expr::Name),
                factory,
            )
        } else if node.kind == "MacroInstance" {
            member(Expr::This, self.macro_name(index))
        } else {
            type_argument = node.result_pin(true).and_then(|pin| class_of(node, pin));
            member(Expr::This, node.kind)
        };
        let mut lowered = call(callee, self.arguments(index), node.place);
        if let Expr::Call(call) = &mut lowered {
            call.type_argument = type_argument;
        }
        lowered
    }

    pub fn macro_name(&self, node: usize) -> Name {
        self.wiring.name_in(node, &["MacroGraphReference", "MacroGraph"]).unwrap_or_default()
    }

    /// The object whose function, variable or dispatcher a node uses.
    pub fn target(&mut self, index: usize) -> Expr {
        let node = self.wiring.node(index);
        if node.kind == "CallParentFunction" {
            return Expr::Super;
        }
        let own = node.find("self", false).map(|pin| Socket { node: index, pin });
        if let Some(own) = own.filter(|&own| self.wiring.links(own).next().is_some()) {
            return self.value(own);
        }
        if let Some(component) = node.text(&["MemberVariableToCallOn", "MemberName"]) {
            return member(Expr::This, component);
        }
        let is_static = own
            .map(|own| self.wiring.pin(own))
            .is_none_or(|pin| pin.is_hidden || pin.default_object != Data::Null);
        let library = self.class_in(index, &["FunctionReference", "MemberParent"]);
        library
            .filter(|_| is_static && !node.is_set(&["FunctionReference", "bSelfContext"]))
            .map_or(Expr::This, Expr::Name)
    }

    pub fn arguments(&mut self, node: usize) -> Vec<Argument> {
        let entry = self.wiring.node(node);
        entry
            .data_pins(false)
            .map(|pin| named(entry.pins[pin].name, self.value(Socket { node, pin })))
            .collect()
    }

    /// The object and the function that a node binds to a dispatcher.
    pub fn handler(&mut self, node: usize) -> Vec<Argument> {
        let source = self
            .wiring
            .node(node)
            .find("Delegate", false)
            .map(|pin| self.wiring.source(Socket { node, pin }));
        let maker = source.filter(|source| self.wiring.node(source.node).kind == "CreateDelegate");
        let object = maker.map_or(Expr::This, |maker| self.target(maker.node));
        vec![unnamed(object), unnamed(self.input(node, "Delegate"))]
    }

    pub fn variable(&mut self, index: usize) -> Expr {
        let node = self.wiring.node(index);
        let Some(name) = node.text(&["VariableReference", "MemberName"]) else { return unknown() };
        match node.text(&["VariableReference", "MemberScope"]) {
            Some(_) => self.read(name),
            None => member(self.target(index), name),
        }
    }

    pub fn cast(&mut self, node: usize) -> Expr {
        let operand = self.first_input(node);
        match self.class_in(node, &["TargetType"]) {
            Some(class) => Expr::Cast(class, Box::new(operand)),
            None => Expr::Mix(vec![operand]),
        }
    }

    fn class_in(&self, node: usize, path: &[&str]) -> Option<Name> {
        Some(match self.wiring.node(node).get(path)? {
            Data::Missing(path) => self.mounts.class_name(path).into(),
            _ => bare_class(&self.wiring.name_in(node, path)?).into(),
        })
    }

    pub fn first_input(&mut self, node: usize) -> Expr {
        self.wiring
            .node(node)
            .data_pins(false)
            .next()
            .map_or_else(unknown, |pin| self.value(Socket { node, pin }))
    }

    fn operands(&mut self, node: usize) -> Vec<Expr> {
        self.arguments(node).into_iter().map(|argument| argument.value).collect()
    }

    fn pair(&mut self, node: usize, operator: Operator, [left, right]: [&str; 2]) -> Expr {
        binary(operator, self.input(node, left), self.input(node, right))
    }

    fn fold(&mut self, node: usize, operator: Operator) -> Expr {
        let levels = self.wiring.node(node).data_pins(false).count() / 3;
        self.deeper(levels, |this| {
            this.operands(node)
                .into_iter()
                .reduce(|left, right| binary(operator, left, right))
                .unwrap_or_else(unknown)
        })
    }

    fn select(&mut self, index: usize) -> Expr {
        let node = self.wiring.node(index);
        let Some(selector) = node.find("Index", false) else { return unknown() };
        let options: Vec<usize> = node.data_pins(false).filter(|&pin| pin != selector).collect();
        let at = |pin| Socket { node: index, pin };
        if let (&[no, yes], "bool") = (&options[..], node.pins[selector].category.as_str()) {
            return Expr::Choice(Box::new([selector, yes, no].map(|pin| self.value(at(pin)))));
        }
        self.deeper(options.len() / 3, |this| {
            let mut options = options.iter().rev();
            let last = options.next().map_or_else(unknown, |&pin| this.value(at(pin)));
            options.fold(last, |rest, &pin| {
                let name = node.pins[pin].name;
                let case = case_value(name.strip_prefix("Option ").unwrap_or(&name));
                let condition = binary(Operator::Equal, this.value(at(selector)), case);
                Expr::Choice(Box::new([condition, this.value(at(pin)), rest]))
            })
        })
    }
}

/// Whether execution starts at a node.
pub fn is_entry(node: &Node) -> bool {
    let is_passage = matches!(node.kind, "Tunnel" | "Composite" | "MacroInstance" | "Knot");
    !is_passage && node.exec_pins(false).next().is_none() && node.exec_pins(true).next().is_some()
}

/// The class or struct of a pin, as code names it.
pub fn class_of(node: &Node, pin: usize) -> Option<Name> {
    node.pins[pin].class.map(|class| bare_class(&class).into())
}

/// The value that a switch's or a select's pin is named for.
pub fn case_value(pin: &str) -> Expr {
    pin.parse::<i32>().map_or_else(|_| Expr::Text(pin.into()), |number| Expr::Number(number.into()))
}

/// One output of a call: the call itself, or a member of it if it has several.
fn pick(result: Expr, node: &Node, pin: usize) -> Expr {
    if node.kind == "SetFieldsInStruct" || node.result_pin(true) == Some(pin) {
        result
    } else {
        member(result, node.pins[pin].name)
    }
}
