//! Chains of operators and members, grouped afresh.
//!
//! The grammar's grouping cannot be trusted: it reads `not a == b` as `(not a) == b`, and
//! `a == b.c.d()` as `(a == b.c).d()`.

use crate::code::Expr;
use crate::code::build::*;
use crate::code::kinds::{Field, Kind};
use crate::code::lower::{Lowering, conversion};
use crate::code::syntax::Node;

/// A part of a chain goes into a local once it is this deep.
const MAX_CHAIN_DEPTH: usize = 24;

#[derive(Clone, Copy)]
enum Item<'a> {
    Operand(Node<'a>),
    /// `.name`, `.name(..)`, `.name[..]` or `[..]`.
    Link(Node<'a>),
    Prefix(&'a str),
    Infix(&'a str),
}

/// A node's items in the order of the text. What is in brackets stays whole.
fn items(node: Node) -> Vec<Item> {
    let (mut items, mut pending) = (Vec::new(), vec![Item::Operand(node)]);
    while let Some(item) = pending.pop() {
        let Item::Operand(node) = item else {
            items.push(item);
            continue;
        };
        let start = pending.len();
        match (node.kind(), node.first(), node.field(Field::Right)) {
            (Kind::Binary, Some(left), Some(right)) => {
                let mut words = node.fields(Field::Operator).map(Node::text);
                let operator = match (words.next(), words.next()) {
                    (Some("is"), Some(_)) => "is not",
                    (Some("not"), _) => "not in",
                    (word, _) => word.unwrap_or(""),
                };
                pending.extend([Item::Operand(left), Item::Infix(operator), Item::Operand(right)]);
            }
            (Kind::Unary, Some(operand), _) => {
                let sign = node.slice(node.start(), operand.start());
                let sign = if sign.starts_with("not") { "!" } else { sign.get(..1).unwrap_or("") };
                pending.extend([Item::Prefix(sign), Item::Operand(operand)]);
            }
            (Kind::Attribute | Kind::Element, Some(owner), _) => {
                pending.push(Item::Operand(owner));
                pending.extend(node.children().skip(1).map(Item::Link));
            }
            _ => items.push(item),
        }
        pending[start..].reverse();
    }
    items
}

/// How tightly an operator binds. Those that only make a `Mix` are alike.
fn precedence(operator: Item) -> u8 {
    match operator {
        Item::Infix("as") => 1,
        Item::Infix("or" | "||") => 2,
        Item::Infix("and" | "&&") => 3,
        Item::Prefix("!") => 4,
        Item::Infix("in" | "not in") => 5,
        Item::Infix("==" | "!=" | "<" | ">" | "<=" | ">=") => 6,
        Item::Infix("is" | "is not" | "as type") => 9,
        Item::Prefix(_) => 8,
        _ => 7,
    }
}

/// The values so far, each with its depth, and the operators that wait for theirs.
struct Stacks<'a> {
    node: Node<'a>,
    values: Vec<(Expr, usize)>,
    operators: Vec<Item<'a>>,
}

pub fn chain<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Option<Expr> {
    let items = items(node);
    let levels = (2 * items.len().checked_sub(2)?).min(MAX_CHAIN_DEPTH);
    let mut stacks = Stacks { node, values: Vec::new(), operators: Vec::new() };
    lowering.depth += levels;
    for item in items {
        match item {
            Item::Operand(operand) => stacks.values.push((lowering.expr(operand), 0)),
            Item::Link(next) => {
                let (owner, depth) = stacks.pop(lowering);
                let added = if next.kind() == Kind::Identifier { 1 } else { 2 };
                stacks.values.push((link(lowering, owner, next), depth + added));
            }
            Item::Prefix(_) => stacks.operators.push(item),
            Item::Infix(operator) => {
                stacks.reduce(lowering, precedence(item));
                // What follows a cast's type applies to the cast.
                stacks.operators.push(if operator == "as" { Item::Infix("as type") } else { item });
            }
        }
    }
    stacks.reduce(lowering, 0);
    lowering.depth -= levels;
    stacks.values.pop().map(|(value, _)| value)
}

impl<'a> Stacks<'a> {
    fn pop(&mut self, lowering: &mut Lowering) -> (Expr, usize) {
        match self.values.pop() {
            Some((value, depth)) if depth >= MAX_CHAIN_DEPTH => {
                (lowering.spill(value, self.node), 0)
            }
            value => value.unwrap_or((UNKNOWN, 0)),
        }
    }

    /// Applies the waiting operators that bind at least this tightly.
    fn reduce(&mut self, lowering: &mut Lowering, least: u8) {
        while let Some(operator) = self.operators.pop_if(|operator| precedence(*operator) >= least)
        {
            let (right, depth) = self.pop(lowering);
            let (left, other) = match operator {
                Item::Infix(_) => self.pop(lowering),
                _ => (UNKNOWN, 0),
            };
            let value = match (operator, right) {
                (Item::Prefix("!"), operand) => not(operand),
                (Item::Prefix("-"), Expr::Number(value)) => Expr::Number(-value),
                (Item::Infix("as type"), class) => conversion(type_name(&class), left),
                (Item::Infix("is"), class) => {
                    Expr::Cast(type_name(&class).unwrap_or_default(), Box::new(left))
                }
                (Item::Infix("is not"), class) => {
                    not(Expr::Cast(type_name(&class).unwrap_or_default(), Box::new(left)))
                }
                (Item::Infix("not in"), right) => not(mix([left, right])),
                (Item::Infix(operator), right) => binary(operator, left, right),
                (_, operand) => mix([operand]),
            };
            let added = if matches!(value, Expr::Not(_)) { 2 } else { 1 };
            self.values.push((value, depth.max(other) + added));
        }
    }
}

fn type_name(class: &Expr) -> Option<crate::Name> {
    match class {
        Expr::Name(name) | Expr::Member(_, name) => Some(*name),
        Expr::Element(parts) => type_name(&parts[1]),
        _ => None,
    }
}

pub fn link<'a>(lowering: &mut Lowering<'a>, owner: Expr, node: Node<'a>) -> Expr {
    let name = node.first().unwrap_or(node);
    match (node.kind(), node.field(Field::Arguments)) {
        (Kind::Identifier, _) => member(owner, name.name()),
        (Kind::LinkElement, Some(list)) => {
            element(member(owner, name.name()), lowering.index(list))
        }
        (_, Some(list)) => {
            call(member(owner, name.name()), lowering.arguments(Some(list)), lowering.place(name))
        }
        _ if node.role() == Field::Arguments => element(owner, lowering.index(node)),
        _ => owner,
    }
}
