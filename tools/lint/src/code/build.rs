//! Small constructors for the common form.

use super::kinds::{Field, Kind};
use super::syntax::Node;
use super::{Argument, Assign, Attribute, Call, Class, Expr, If, Operator, Stmt, Variable};
use crate::Name;
use crate::files::Place;

/// A value that nothing is known of.
pub const UNKNOWN: Expr = Expr::Mix(Vec::new());

pub fn shrunk<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.shrink_to_fit();
    items
}

pub fn class(name: Name, place: Place) -> Class {
    Class { name, bases: vec![], attributes: vec![], fields: vec![], functions: vec![], place }
}

pub fn flag(name: &str) -> Attribute {
    Attribute { name: name.into(), arguments: Vec::new() }
}

pub fn variable(name: Name, class: Option<Name>, value: Option<Expr>, place: Place) -> Variable {
    Variable { name, class, value, attributes: Vec::new(), place }
}

pub fn unnamed(value: Expr) -> Argument {
    Argument { name: None, value }
}

pub fn call(callee: Expr, arguments: Vec<Argument>, place: Place) -> Expr {
    Expr::Call(Box::new(Call { callee, type_argument: None, arguments, place }))
}

pub fn member(owner: Expr, name: Name) -> Expr {
    Expr::Member(Box::new(owner), name)
}

pub fn element(collection: Expr, index: Expr) -> Expr {
    Expr::Element(Box::new([collection, index]))
}

pub fn assign(target: Expr, value: Expr, adds: bool, place: Place) -> Expr {
    Expr::Assign(Box::new(Assign { target, value, adds, place }))
}

pub fn branch(condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>, place: Place) -> Stmt {
    Stmt::If(Box::new(If { condition, then: shrunk(then), otherwise: shrunk(otherwise), place }))
}

pub fn not(operand: Expr) -> Expr {
    Expr::Not(Box::new(operand))
}

pub fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr::Choice(Box::new([condition, then, otherwise]))
}

pub fn binary(operator: &str, left: Expr, right: Expr) -> Expr {
    let join = |operator, a, b| Expr::Binary(operator, Box::new([a, b]));
    match operator {
        "&&" | "and" => join(Operator::And, left, right),
        "||" | "or" => join(Operator::Or, left, right),
        "==" => join(Operator::Equal, left, right),
        "!=" => join(Operator::NotEqual, left, right),
        "<" => join(Operator::Less, left, right),
        ">" => join(Operator::Less, right, left),
        "<=" => not(join(Operator::Less, right, left)),
        ">=" => not(join(Operator::Less, left, right)),
        "??" => choice(copy(&left).map_or(UNKNOWN, |a| binary("!=", a, Expr::Null)), left, right),
        _ => mix([left, right]),
    }
}

/// Joins any number of tests with `||` or `&&`, in a tree that is as shallow as can be.
pub fn joined(operator: &str, mut tests: Vec<Expr>) -> Expr {
    if tests.len() < 2 {
        return tests.pop().unwrap_or(UNKNOWN);
    }
    let later = tests.split_off(tests.len().div_ceil(2));
    binary(operator, joined(operator, tests), joined(operator, later))
}

pub fn mix(parts: impl IntoIterator<Item = Expr>) -> Expr {
    let mut kept = Vec::new();
    for part in parts {
        match part {
            Expr::Number(_) => {}
            Expr::Mix(inner) => kept.extend(inner),
            part => kept.push(part),
        }
    }
    Expr::Mix(shrunk(kept))
}

/// A second use of a constant or a path. Anything else might make a call twice.
pub fn copy(expr: &Expr) -> Option<Expr> {
    Some(match expr {
        Expr::This => Expr::This,
        Expr::Super => Expr::Super,
        Expr::Null => Expr::Null,
        Expr::Bool(value) => Expr::Bool(*value),
        Expr::Number(value) => Expr::Number(*value),
        Expr::Text(text) => Expr::Text(*text),
        Expr::Name(name) => Expr::Name(*name),
        Expr::Member(owner, name) => member(copy(owner)?, *name),
        _ => return None,
    })
}

pub fn number(literal: &str) -> Expr {
    let mut digits = literal.to_ascii_lowercase();
    digits.retain(|c| c != '_' && c != '\'');
    let whole = |digits: &str, radix| {
        u64::from_str_radix(digits.trim_end_matches(['u', 'l']), radix).ok().map(|n| n as f64)
    };
    let value = match digits.split_at_checked(2) {
        Some(("0x", digits)) => whole(digits, 16),
        Some(("0b", digits)) => whole(digits, 2),
        _ => digits.trim_end_matches(['f', 'd', 'm', 'u', 'l']).parse().ok(),
    };
    value.map_or(UNKNOWN, Expr::Number)
}

/// What is between a string's quotes. Escapes stay as they were written.
pub fn unquoted(literal: &str) -> &str {
    let Some(open) = literal.find(['"', '\'']) else { return literal };
    let (prefix, quoted) = literal.split_at(open);
    let triple = quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
    let width = if triple && prefix != "@" { 3 } else { 1 };
    let close = quoted.rfind(&quoted[..width]).unwrap_or(0);
    let inner = quoted.get(width..close).unwrap_or("");
    let raw = || Some(inner.split_once('(')?.1.rsplit_once(')')?.0);
    prefix.ends_with('R').then(raw).flatten().unwrap_or(inner)
}

/// A type's name as `Variable::class` has it.
pub fn innermost_type(node: Option<Node>) -> Option<Name> {
    let is_name = |node: &Node| matches!(node.kind(), Kind::Identifier | Kind::Primitive);
    let name = node?.subtree().rfind(is_name)?;
    (!matches!(name.text(), "void" | "var" | "")).then(|| name.name())
}

/// The `C` of `A.B.C<T>`, with the `T`. An expression that ends in no name is returned whole.
pub fn last_name(mut node: Node) -> (Node, Option<Name>) {
    let mut argument = None;
    loop {
        let inner = match node.kind() {
            Kind::Generic => {
                argument = innermost_type(node.child(Kind::TypeArguments));
                node.first()
            }
            Kind::Qualified | Kind::Member | Kind::Binding => node.field(Field::Name),
            Kind::Other | Kind::Wrapper => node.field(Field::Type).or(node.child(Kind::Generic)),
            _ => None,
        };
        match inner {
            Some(inner) => node = inner,
            None => return (node, argument),
        }
    }
}
