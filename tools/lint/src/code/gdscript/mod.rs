//! GDScript, versions 3 and 4: what is found inside a function.

mod declarations;
mod operators;
mod prepare;

use super::build::*;
use super::kinds::{Field, Kind};
use super::lower::{Dialect, Lowering};
use super::syntax::Node;
use super::{Expr, Stmt, Variable};

pub const DIALECT: Dialect = Dialect {
    grammar: || tree_sitter_gdscript::LANGUAGE.into(),
    prepare: prepare::prepare,
    file: declarations::file,
    expression,
    statement,
    parameter,
    cases_fall_through: false,
};

fn expression<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Option<Expr> {
    let place = lowering.place(node);
    Some(match node.kind() {
        Kind::Identifier if node.text() == "self" => Expr::This,
        Kind::Identifier if node.text() == "super" => Expr::Super,
        Kind::GetNode => {
            let (sign, path) = node.text().split_at_checked(1)?;
            let path = format!("{}{}", sign.trim_start_matches('$'), unquoted(path.trim()));
            call(
                Expr::Name("get_node".into()),
                vec![unnamed(Expr::Text(path.as_str().into()))],
                place,
            )
        }
        Kind::Call if node.first()?.text() == "super" => {
            let callee = member(Expr::Super, lowering.function);
            call(callee, lowering.arguments(node.child(Kind::Arguments)), place)
        }
        Kind::BaseCall => operators::link(lowering, Expr::Super, node),
        Kind::Attribute | Kind::Element | Kind::Binary | Kind::Unary => {
            operators::chain(lowering, node)?
        }
        _ => return None,
    })
}

fn statement<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, out: &mut Vec<Stmt>) -> bool {
    match node.kind() {
        Kind::Declaration => {
            let value = node.field(Field::Value).map(|value| lowering.expr(value));
            let name = node.field(Field::Name).map(Node::name).unwrap_or_default();
            let class = innermost_type(node.field(Field::Type));
            lowering
                .emit(Stmt::Let(Box::new(variable(name, class, value, lowering.place(node)))), out);
        }
        // Its `for` has the name that the others give to the loop with a counter.
        Kind::While if node.field(Field::Right).is_some() => lowering.for_each(node, out),
        // An error left the next function inside this one.
        Kind::Function => {
            let function = declarations::function(lowering, node, Vec::new());
            lowering.local_functions.push(function);
        }
        _ => return false,
    }
    true
}

fn parameter<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Option<Variable> {
    let name = node.subtree().find(|node| node.kind() == Kind::Identifier)?;
    let value = lowering.initial_value(node.field(Field::Value));
    Some(variable(
        name.name(),
        innermost_type(node.field(Field::Type)),
        value,
        lowering.place(name),
    ))
}
