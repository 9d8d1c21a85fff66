//! C++, as Unreal writes it: what is found inside a function.

mod declarations;
mod macros;
mod reflection;

use super::build::*;
use super::kinds::{Field, Kind};
use super::lower::{Dialect, Lowering, conversion};
use super::syntax::Node;
use super::{Expr, Stmt, Variable};

/// Of a longer path such as `A::B::C`, the outer namespaces are left out.
const MAX_SCOPES: usize = 8;

pub const DIALECT: Dialect = Dialect {
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    prepare: macros::prepare,
    file: declarations::file,
    expression,
    statement,
    parameter,
    cases_fall_through: true,
};

fn expression<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Option<Expr> {
    match node.kind() {
        Kind::Qualified => {
            let names = path(node);
            let mut names =
                names[names.len().saturating_sub(MAX_SCOPES)..].iter().map(|n| n.name());
            let first = names.next()?;
            Some(names.fold(if first == "Super" { Expr::Super } else { Expr::Name(first) }, member))
        }
        Kind::Texts => {
            let parts: String = node.all(Kind::Text).map(|part| unquoted(part.text())).collect();
            Some(Expr::Text(parts.as_str().into()))
        }
        Kind::Call => {
            let (callee, operand) = (node.first()?, node.child(Kind::Arguments)?.first()?);
            match callee.first().unwrap_or(callee).text() {
                "TEXT" if callee.kind() == Kind::Identifier => Some(lowering.expr(operand)),
                "Cast" | "CastChecked" | "ExactCast" | "static_cast" | "dynamic_cast"
                | "const_cast" | "reinterpret_cast" | "StaticCast"
                    if callee.kind() == Kind::Generic =>
                {
                    let class = callee.child(Kind::TypeArguments).and_then(Node::first);
                    Some(conversion(innermost_type(class), lowering.expr(operand)))
                }
                _ => None,
            }
        }
        Kind::Condition => {
            if let Some(start) = node.field(Field::Initializer).and_then(Node::first) {
                declare_ahead(lowering, start);
            }
            Some(declare_ahead(lowering, node.field(Field::Value)?))
        }
        // Statements given to a macro, which may run them as it likes.
        Kind::Block => {
            let mut lambda = lowering.signature(Default::default(), node, Vec::new());
            lambda.body = Some(lowering.body(node, false));
            Some(Expr::Lambda(Box::new(lambda)))
        }
        _ => None,
    }
}

/// The names of `A::B<T>::C`.
fn path(mut node: Node) -> Vec<Node> {
    let mut names = Vec::new();
    while let (Kind::Qualified, Some(rest)) = (node.kind(), node.field(Field::Name)) {
        names.extend(node.field(Field::Scope).map(|scope| last_name(scope).0));
        node = rest;
    }
    names.push(last_name(node).0);
    names
}

/// Lowers a part of a condition, and gives its value.
fn declare_ahead<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Expr {
    match node.kind() {
        Kind::Declaration => node.fields(Field::Declarator).fold(UNKNOWN, |_, declarator| {
            let local = declared(lowering, node, declarator);
            lowering.hoist(local)
        }),
        Kind::Inline => {
            let value = lowering.optional(node.first());
            lowering.hoisted.push(Stmt::Eval(mix([value])));
            UNKNOWN
        }
        _ => lowering.expr(node),
    }
}

fn statement<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, out: &mut Vec<Stmt>) -> bool {
    match node.kind() {
        Kind::Declaration => {
            for declarator in node.fields(Field::Declarator) {
                let local = declared(lowering, node, declarator);
                lowering.emit(Stmt::Let(Box::new(local)), out);
            }
            node.all(Kind::Error).for_each(|error| lowering.statement(error, out));
        }
        Kind::Class => declarations::class_definition(lowering, node),
        // A macro that heads a block, such as a loop's, reads as a function.
        Kind::Function => {
            let body = lowering.block(node.field(Field::Body));
            out.push(branch(UNKNOWN, body, Vec::new(), lowering.place(node)));
        }
        // A label that is not directly in its `switch`.
        Kind::Case => node.children().for_each(|inner| lowering.statement(inner, out)),
        _ => return false,
    }
    true
}

/// The name that a declarator declares, and the node with its parameters if it is a function.
fn unwrap_declarator(mut node: Node) -> (Option<Node>, Option<Node>) {
    let mut function = None;
    loop {
        match node.kind() {
            Kind::Identifier | Kind::Qualified | Kind::Generic => return (Some(node), function),
            Kind::FunctionDeclarator => function = Some(node),
            _ => {}
        }
        match node.field(Field::Declarator).or(node.children().last()) {
            Some(inner) if inner.kind() != Kind::Parameters => node = inner,
            _ => return (None, function),
        }
    }
}

/// One of the variables that a declaration declares.
fn declared<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, declarator: Node<'a>) -> Variable {
    let class = node.field(Field::Type).map(|class| match class.kind() {
        Kind::Class => class.field(Field::Name).unwrap_or(class),
        _ => class,
    });
    let (name, function) = unwrap_declarator(declarator);
    let (holder, value) = match declarator.kind() {
        Kind::InitDeclarator => (declarator, declarator.field(Field::Value)),
        _ => (node, declarator.next_sibling().filter(|next| next.role() == Field::Value)),
    };
    let is_object = innermost_type(class).is_some_and(|name| !name.starts_with(char::is_lowercase))
        && declarator.field(Field::Declarator).unwrap_or(declarator).kind() != Kind::Other;
    let value = match (value, function.and_then(|function| function.field(Field::Parameters))) {
        (Some(list), _) if matches!(list.kind(), Kind::Arguments | Kind::Initializers) => {
            Some(match is_object {
                true => {
                    let arguments = lowering.arguments(Some(list));
                    lowering.new_of(class, arguments, holder)
                }
                false => lowering.index(list),
            })
        }
        (Some(value), _) => Some(lowering.expr(value)),
        // `T x(a, b);` reads as a function whose parameters have the types `a` and `b`.
        (None, Some(list)) => {
            let arguments = shrunk(list.children().map(|node| unnamed(misread(lowering, node))));
            Some(lowering.new_of(class, arguments, node))
        }
        (None, None) => None,
    };
    let place = lowering.place(name.unwrap_or(declarator));
    variable(
        name.map(|name| last_name(name).0.name()).unwrap_or_default(),
        innermost_type(class),
        value,
        place,
    )
}

/// A constructor's argument that was read as a parameter: `a`, `f()` or `f(a)`.
fn misread<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Expr {
    let value = lowering.field_expr(node, Field::Type);
    let Some(rest) = node.field(Field::Declarator) else { return value };
    if !rest.text().starts_with('(') {
        return mix([value, lowering.expr(rest)]);
    }
    let list = rest.field(Field::Parameters).unwrap_or(rest);
    let arguments = lowering.nested(2, node, |lowering| {
        shrunk(list.children().map(|inner| match inner.kind() {
            Kind::Other => unnamed(misread(lowering, inner)),
            _ => unnamed(lowering.expr(inner)),
        }))
    });
    call(value, arguments.unwrap_or_default(), lowering.place(node))
}

fn parameter<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Option<Variable> {
    let class = innermost_type(Some(node.field(Field::Type)?));
    let declarator = node.field(Field::Declarator);
    if declarator.is_none() && node.text() == "void" {
        return None;
    }
    let name = declarator.and_then(|declarator| unwrap_declarator(declarator).0);
    let value = lowering.initial_value(node.field(Field::Value));
    Some(variable(name.map(Node::name).unwrap_or_default(), class, value, lowering.place(node)))
}
