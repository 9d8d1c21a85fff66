//! Lays a tree of nodes out as a graph's exports, with their pins and wires.

use super::nodes::{Input, Node};
use super::value::{Value, fields};
use super::writer::{Buffer, Writer};

/// A node's export, and a pin's position on it.
type Socket = (i32, usize);

struct Pin {
    name: String,
    is_output: bool,
    is_hidden: bool,
    category: &'static str,
    structure: Option<String>,
    default: String,
    default_object: i32,
    links: Vec<Socket>,
    parent: Option<Socket>,
}

/// One end of a wire: a node's name in the package, and a pin's name.
type End = (String, String);

struct Layout<'a> {
    writer: &'a mut Writer,
    graph: i32,
    nodes: Vec<(i32, &'a Node, Vec<Pin>)>,
    /// From an output to an input, and whether it carries execution.
    wires: Vec<(End, End, bool)>,
}

/// Fills a graph's export with trees of nodes.
pub fn write(writer: &mut Writer, graph: i32, roots: &[Node]) {
    let mut layout = Layout { writer, graph, nodes: Vec::new(), wires: Vec::new() };
    for root in roots {
        layout.add(root);
    }
    for (from, to, is_exec) in std::mem::take(&mut layout.wires) {
        let category = if is_exec { "exec" } else { "wildcard" };
        let (from, to) =
            (layout.socket(&from, true, category), layout.socket(&to, false, category));
        layout.pin(from).links.push(to);
        layout.pin(to).links.push(from);
    }

    let Layout { writer, nodes, .. } = layout;
    for (export, node, pins) in &nodes {
        let mut out = Buffer::default();
        out.size(pins.len());
        (0..).zip(pins).for_each(|(index, pin)| write_pin(writer, (*export, index), pin, &mut out));
        writer.fill(*export, &node.properties).bytes(&out.0);
    }
    let exports = nodes.iter().map(|(export, ..)| Value::Export(*export)).collect();
    writer.fill(graph, &fields([("Nodes", Value::Array(exports))]));
}

impl<'a> Layout<'a> {
    /// Returns its name.
    fn add(&mut self, node: &'a Node) -> String {
        let class = format!("K2Node_{}", node.kind);
        let name = node.label.clone().unwrap_or_else(|| format!("{class}_{}", self.nodes.len()));
        if node.kind.is_empty() {
            return name;
        }
        let export = self.writer.add_native(&name, &class, self.graph);
        self.nodes.push((export, node, Vec::new()));
        for (pin, input) in &node.inputs {
            self.input((name.clone(), pin.clone()), input);
        }
        for pin in &node.outputs {
            self.socket(&(name.clone(), pin.clone()), true, "wildcard");
        }
        for (pin, steps) in &node.exits {
            let mut from = (name.clone(), pin.clone());
            self.socket(&from, true, "exec");
            for step in steps {
                let next = self.add(step);
                self.wires.push((from, (next.clone(), step.entrance.clone()), true));
                from = (next, "then".into());
            }
        }
        name
    }

    fn input(&mut self, end: End, input: &'a Input) -> Socket {
        let socket = self.socket(&end, false, "wildcard");
        match input {
            Input::Default(value) => self.default(socket, value),
            Input::Library => self.pin(socket).is_hidden = true,
            Input::Output(label, pin) => {
                self.wires.push(((label.clone(), pin.clone()), end, false))
            }
            Input::Pure(node, pin) => {
                let name = self.add(node);
                self.wires.push(((name, pin.clone()), end, false));
            }
            Input::Split(structure, parts) => {
                self.pin(socket).structure = Some(structure.clone());
                for (field, input) in parts {
                    let part = self.input((end.0.clone(), format!("{}_{field}", end.1)), input);
                    self.pin(part).parent = Some(socket);
                }
            }
        }
        socket
    }

    fn default(&mut self, socket: Socket, value: &Value) {
        let (category, structure, text) = match value {
            Value::Bool(value) => ("bool", None, value.to_string()),
            Value::Int(value) => ("int", None, value.to_string()),
            Value::Float(value) => ("float", None, format!("{value:.6}")),
            Value::Name(name) => ("name", None, name.clone()),
            Value::Enum(name) => {
                let (kind, name) = name.split_once("::").expect("an enum has its type");
                ("byte", Some(kind), name.into())
            }
            Value::Vector([x, y, z]) => ("struct", Some("Vector"), format!("{x}, {y}, {z}")),
            Value::Struct(name, fields) => match &fields[..] {
                [(field, Value::Name(text))] => {
                    ("struct", Some(&**name), format!("({field}=\"{text}\")"))
                }
                _ => ("struct", Some(&**name), String::new()),
            },
            object => {
                self.pin(socket).default_object = self.writer.reference(object);
                let is_class =
                    matches!(object, Value::Import(class, _) if class.ends_with("Class"));
                (if is_class { "class" } else { "object" }, None, String::new())
            }
        };
        let pin = self.pin(socket);
        (pin.category, pin.structure, pin.default) = (category, structure.map(Into::into), text);
    }

    /// Finds a pin, or makes it.
    fn socket(&mut self, (node, name): &End, is_output: bool, category: &'static str) -> Socket {
        let mut nodes = self.nodes.iter_mut().rev();
        let (export, node, pins) =
            nodes.find(|entry| self.writer.export(entry.0).name == *node).expect(node);
        let known = pins.iter().position(|pin| pin.name == *name && pin.is_output == is_output);
        let index = known.unwrap_or_else(|| {
            pins.push(Pin {
                name: name.clone(),
                is_output,
                is_hidden: false,
                category,
                structure: node.makes.clone().filter(|_| is_output),
                default: String::new(),
                default_object: 0,
                links: Vec::new(),
                parent: None,
            });
            pins.len() - 1
        });
        (*export, index)
    }

    fn pin(&mut self, (export, pin): Socket) -> &mut Pin {
        let first = self.nodes[0].0;
        &mut self.nodes[(export - first) as usize].2[pin]
    }
}

fn write_pin(writer: &mut Writer, socket: Socket, pin: &Pin, out: &mut Buffer) {
    const NO_TEXT: [u8; 9] = [0, 0, 0, 0, 255, 0, 0, 0, 0];
    let id = |(export, pin): Socket| {
        [&export.to_le_bytes()[..], &(pin as u128 + 1).to_le_bytes()].concat()
    };
    out.int(0).bytes(&id(socket)).bytes(&id(socket)).bytes(&writer.name(&pin.name)).bytes(&NO_TEXT);
    if writer.is_ue5() {
        out.int(-1);
    }
    out.string("").bytes(&[pin.is_output.into()]);
    let structure =
        pin.structure.as_ref().map(|name| Value::class(&format!("/Script/Engine.{name}")));
    writer.pin_type(pin.category, structure.as_ref(), out);
    out.string(&pin.default)
        .string("")
        .int(pin.default_object)
        .bytes(&NO_TEXT)
        .size(pin.links.len());
    for &link in &pin.links {
        out.int(0).bytes(&id(link));
    }
    out.int(0);
    match pin.parent {
        Some(parent) => out.int(0).bytes(&id(parent)),
        None => out.int(1),
    };
    out.int(1).zeros(16).int(pin.is_hidden.into());
}
