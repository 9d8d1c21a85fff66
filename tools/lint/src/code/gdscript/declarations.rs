//! A script's members and inner classes.

use std::mem::{replace, take};

use crate::Name;
use crate::code::build::*;
use crate::code::kinds::{Field, Kind};
use crate::code::lower::Lowering;
use crate::code::syntax::Node;
use crate::code::{Attribute, Expr, Function, Stmt};

pub fn file<'a>(lowering: &mut Lowering<'a>, root: Node<'a>) {
    let script = lowering.add_class(class(Name::default(), lowering.line(1)));
    members(lowering, root, script);
}

fn members<'a>(lowering: &mut Lowering<'a>, list: Node<'a>, owner: usize) {
    // Annotations on lines of their own, which wait for their declaration.
    let mut waiting = Vec::new();
    lowering.nested(1, list, |lowering| {
        for node in list.children() {
            match node.kind() {
                Kind::Annotation => waiting.extend(annotation(lowering, node)),
                Kind::Bases | Kind::ClassName => heading(lowering, node, take(&mut waiting), owner),
                Kind::Class => {
                    let inner = lowering.add_class(class(Name::default(), lowering.place(node)));
                    heading(lowering, node, take(&mut waiting), inner);
                    node.fields(Field::Body).for_each(|body| members(lowering, body, inner));
                }
                Kind::Declaration => field(lowering, node, take(&mut waiting), owner),
                Kind::Function => {
                    let function = function(lowering, node, take(&mut waiting));
                    lowering.classes[owner].functions.push(function);
                }
                Kind::Error => members(lowering, node, owner),
                _ => lowering.stray(node),
            }
            lowering.classes[owner].functions.append(&mut lowering.local_functions);
        }
    });
}

/// Takes a class's name or parent from `class`, `class_name` or `extends`.
fn heading<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, earlier: Vec<Attribute>, owner: usize) {
    let attributes = attributes(lowering, node, earlier);
    let class = &mut lowering.classes[owner];
    class.attributes.extend(attributes);
    class.name = node.field(Field::Name).map_or(class.name, Node::name);
    let extends = if node.kind() == Kind::Bases { Some(node) } else { node.child(Kind::Bases) };
    class.bases.extend(extends.and_then(Node::first).and_then(|parent| match parent.kind() {
        Kind::Text => Some(unquoted(parent.text()).into()),
        _ => innermost_type(Some(parent)),
    }));
}

fn annotation<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Option<Attribute> {
    let name = node.first()?.name();
    // These head a part of the inspector, and belong to no variable.
    let is_heading = matches!(&*name, "export_group" | "export_subgroup" | "export_category");
    (!is_heading).then(|| with_arguments(lowering, name, node))
}

fn with_arguments<'a>(lowering: &mut Lowering<'a>, name: Name, node: Node<'a>) -> Attribute {
    let list = node.all(Kind::Arguments).flat_map(Node::children);
    let arguments = list.filter_map(|argument| lowering.initial_value(Some(argument)).map(unnamed));
    Attribute { name, arguments: shrunk(arguments) }
}

fn attributes<'a>(
    lowering: &mut Lowering<'a>,
    node: Node<'a>,
    mut all: Vec<Attribute>,
) -> Vec<Attribute> {
    for written in node.all(Kind::Attributes).flat_map(Node::children) {
        all.extend(annotation(lowering, written));
    }
    match node.text().split(|c: char| !c.is_ascii_alphabetic()).next() {
        Some("export") => all.push(with_arguments(lowering, "export".into(), node)),
        Some(word @ ("const" | "signal")) => all.push(flag(word)),
        _ => {}
    }
    all.extend(node.all(Kind::Modifier).map(|word| flag(word.text())));
    let marks = lowering.prepared.marks_on(node.start());
    all.extend(marks.map(|mark| flag(node.slice(mark.name.start, mark.name.end))));
    all
}

fn field<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, earlier: Vec<Attribute>, owner: usize) {
    let Some(name) = node.field(Field::Name) else { return };
    let value = lowering.initial_value(node.field(Field::Value));
    let class = innermost_type(node.field(Field::Type));
    let mut field = variable(name.name(), class, value, lowering.place(name));
    let mut attributes = attributes(lowering, node, earlier);
    if let Some(list) = node.field(Field::Setget) {
        // Such accessors are passed over by their own script, unless it goes through `self`.
        let is_old = list.text().starts_with("setget");
        attributes.extend(is_old.then(|| flag("setget")));
        for part in list.children() {
            let follows_comma = || list.slice(list.start(), part.start()).contains(',');
            let gets = part.role() == Field::Get || is_old && follows_comma();
            let accessor = accessor(lowering, part, field.name, gets);
            lowering.classes[owner].functions.push(accessor);
        }
    }
    field.attributes = shrunk(attributes);
    lowering.classes[owner].fields.push(field);
}

/// An accessor that is written in place, or one that calls the function that it names.
fn accessor<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, field: Name, gets: bool) -> Function {
    let name = format!("{}:{field}", if gets { "get" } else { "set" });
    let mut accessor = lowering.signature(name.as_str().into(), node, Vec::new());
    let place = accessor.place;
    accessor.body = Some(match node.field(Field::Body) {
        Some(body) => lowering.body(body, false),
        None if gets => vec![Stmt::Return(Some(call(Expr::Name(node.name()), Vec::new(), place)))],
        None => {
            accessor.parameters = vec![variable("value".into(), None, None, place)];
            let arguments = vec![unnamed(Expr::Name("value".into()))];
            vec![Stmt::Eval(call(Expr::Name(node.name()), arguments, place))]
        }
    });
    accessor
}

pub fn function<'a>(
    lowering: &mut Lowering<'a>,
    node: Node<'a>,
    earlier: Vec<Attribute>,
) -> Function {
    let name = node.field(Field::Name).map_or("_init".into(), Node::name);
    let attributes = attributes(lowering, node, earlier);
    let mut function = lowering.signature(name, node, attributes);
    let outer = replace(&mut lowering.function, name);
    function.body = node.field(Field::Body).map(|body| {
        let mut statements = Vec::new();
        if let Some(list) = node.field(Field::Arguments) {
            let arguments = lowering.arguments(Some(list));
            lowering.evaluate(
                call(member(Expr::Super, name), arguments, function.place),
                &mut statements,
            );
        }
        // After an error, a body's first statements may stand ahead of it.
        for part in node.all(Kind::Error).chain([body]) {
            statements.extend(lowering.body(part, false));
        }
        shrunk(statements)
    });
    lowering.function = outer;
    function
}
