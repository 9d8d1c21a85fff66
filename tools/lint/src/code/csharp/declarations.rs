//! C#'s types and their members.

use super::value_of;
use crate::Name;
use crate::code::build::*;
use crate::code::kinds::{Field, Kind};
use crate::code::lower::Lowering;
use crate::code::syntax::Node;
use crate::code::{Argument, Attribute, Expr, Function};

pub fn file<'a>(lowering: &mut Lowering<'a>, root: Node<'a>) {
    members(lowering, root, &mut None);
}

/// Reads declarations into a class. Outside any, a nameless one is made when it is needed.
fn members<'a>(lowering: &mut Lowering<'a>, list: Node<'a>, owner: &mut Option<usize>) {
    lowering.nested(1, list, |lowering| {
        for node in list.children() {
            match node.kind() {
                Kind::Class => type_declaration(lowering, node),
                Kind::Scope | Kind::Error => members(lowering, node, owner),
                Kind::Function | Kind::Declaration | Kind::Property => {
                    let nameless =
                        || lowering.add_class(class(Name::default(), lowering.place(node)));
                    let owner = *owner.get_or_insert_with(nameless);
                    declaration(lowering, node, owner);
                }
                Kind::Inline if node.child(Kind::Function).is_some() => {
                    members(lowering, node, owner)
                }
                Kind::Attributes => {}
                _ => lowering.stray(node),
            }
        }
    });
}

fn type_declaration<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) {
    let Some(name) = node.field(Field::Name) else { return };
    let mut class = class(name.name(), lowering.place(name));
    let bases = node.all(Kind::Bases).flat_map(Node::children).map(|base| last_name(base).0);
    class.bases.extend(bases.filter(|base| base.kind() == Kind::Identifier).map(Node::name));
    class.attributes = attributes(lowering, node);
    // The parameters of a primary constructor are in scope throughout, as fields are.
    class.fields = lowering.signature(class.name, node, Vec::new()).parameters;
    let owner = lowering.add_class(class);
    for body in node.children().filter(|part| matches!(part.kind(), Kind::Scope | Kind::Error)) {
        members(lowering, body, &mut Some(owner));
    }
}

fn declaration<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, owner: usize) {
    match node.kind() {
        Kind::Function => {
            let function = function(lowering, node);
            lowering.classes[owner].functions.push(function);
        }
        Kind::Property => property(lowering, node, owner),
        _ => {
            let Some(list) = node.child(Kind::Variables) else { return };
            for declarator in list.all(Kind::Declarator) {
                let Some(name) = declarator.field(Field::Name) else { continue };
                field(lowering, node, list, name, value_of(declarator), owner);
            }
        }
    }
    lowering.classes[owner].functions.append(&mut lowering.local_functions);
}

/// Adds a field of a declaration, whose type is a child of `typed`.
fn field<'a>(
    lowering: &mut Lowering<'a>,
    node: Node<'a>,
    typed: Node,
    name: Node,
    value: Option<Node<'a>>,
    owner: usize,
) {
    let class = typed.field(Field::Type);
    let value = lowering.initial_value(value);
    let mut field = variable(name.name(), innermost_type(class), value, lowering.place(name));
    let ahead = node.slice(node.start(), class.unwrap_or(name).start());
    let event = ahead.trim_end().ends_with("event").then(|| flag("event"));
    field.attributes = shrunk(attributes(lowering, node).into_iter().chain(event));
    lowering.classes[owner].fields.push(field);
}

fn property<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, owner: usize) {
    let value = node.field(Field::Value);
    let getter = value.filter(|value| value.text().starts_with("=>"));
    let name = node.field(Field::Name);
    if let Some(name) = name {
        field(lowering, node, node, name, value.filter(|_| getter.is_none()), owner);
    }
    let accessors = node.fields(Field::Accessors).flat_map(Node::children).filter_map(|accessor| {
        Some((accessor.field(Field::Name)?.text(), accessor.field(Field::Body)?))
    });
    for (verb, body) in getter.map(|body| ("get", body)).into_iter().chain(accessors) {
        let verb = if verb == "init" { "set" } else { verb };
        let full_name = format!("{verb}:{}", name.map_or("this", Node::text));
        let attributes = modifiers(node).collect();
        let mut accessor = lowering.signature(full_name.as_str().into(), node, attributes);
        accessor.place = lowering.place(body);
        if verb != "get" {
            let value = variable("value".into(), accessor.returns.take(), None, accessor.place);
            accessor.parameters = shrunk(accessor.parameters.into_iter().chain([value]));
        }
        accessor.body = Some(lowering.body(body, verb == "get"));
        lowering.classes[owner].functions.push(accessor);
    }
}

pub fn function<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Function {
    let name = match node.field(Field::Name) {
        Some(name) if node.slice(node.start(), name.start()).ends_with('~') => "Finalize".into(),
        Some(name) => name.name(),
        None => "operator".into(),
    };
    let attributes = attributes(lowering, node);
    let mut function = lowering.signature(name, node, attributes);
    function.body = node.field(Field::Body).map(|body| {
        let mut statements = Vec::new();
        if let Some(other) = node.child(Kind::ConstructorInitializer) {
            let callee =
                if other.child(Kind::Base).is_some() { Expr::Super } else { Expr::Name(name) };
            let arguments = lowering.arguments(other.child(Kind::Arguments));
            lowering.evaluate(call(callee, arguments, lowering.place(other)), &mut statements);
        }
        statements.extend(lowering.body(body, function.returns.is_some()));
        shrunk(statements)
    });
    function
}

fn modifiers(node: Node) -> impl Iterator<Item = Attribute> {
    let words = node.children().filter(|word| matches!(word.kind(), Kind::Modifier | Kind::This));
    words.filter(|word| word.role() == Field::Other).map(|word| flag(word.text()))
}

pub fn attributes<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Vec<Attribute> {
    let written = node.all(Kind::Attributes).flat_map(Node::children).filter_map(|attribute| {
        let name = last_name(attribute.field(Field::Name)?).0.name();
        let bare = name.strip_suffix("Attribute").filter(|bare| !bare.is_empty());
        let arguments = attribute.all(Kind::Arguments).flat_map(Node::children).map(|argument| {
            let (name, value) = match argument.children().last() {
                Some(pair) if pair.kind() == Kind::Assignment => {
                    (pair.first(), pair.field(Field::Right))
                }
                value => (argument.field(Field::Name), value),
            };
            Argument {
                name: name.map(Node::name),
                value: lowering.initial_value(value).unwrap_or(UNKNOWN),
            }
        });
        Some(Attribute { name: bare.map_or(name, Name::from), arguments: shrunk(arguments) })
    });
    shrunk(written.chain(modifiers(node)))
}
