//! C#: what is found inside a function.

mod declarations;

use super::build::*;
use super::kinds::{Field, Kind};
use super::lower::{Dialect, Lowering};
use super::scan::Scan;
use super::syntax::Node;
use super::{Expr, Stmt, Variable};

/// The arms of a longer `switch` expression are cut into runs, as those of a statement are.
const MAX_CHOICES: usize = 16;

pub const DIALECT: Dialect = Dialect {
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    prepare: |source| Scan::run(source, |_, _| true),
    file: declarations::file,
    expression,
    statement,
    parameter,
    cases_fall_through: true,
};

fn expression<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Option<Expr> {
    Some(match node.kind() {
        Kind::Call if node.first()?.text() == "nameof" => {
            node.first()?.name();
            Expr::Text(last_name(node.child(Kind::Arguments)?.first()?.first()?).0.name())
        }
        Kind::New if node.field(Field::Type).is_none() => {
            lowering.construct(target_type(node), node)
        }
        Kind::TypeOf => Expr::Name(last_name(node.field(Field::Type)?).0.name()),
        Kind::ConditionalAccess => lowering.expr(node.children().last()?),
        Kind::Binding => {
            let owner = lowering.optional(bound_to(node));
            match node.field(Field::Name) {
                Some(name) => member(owner, last_name(name).0.name()),
                None => element(owner, lowering.index(node)),
            }
        }
        Kind::OutVariable => {
            let (name, class) = (node.field(Field::Name)?, innermost_type(node.field(Field::Type)));
            lowering.hoist(variable(name.name(), class, None, lowering.place(name)))
        }
        Kind::TypeTest => {
            let operand = lowering.field_expr(node, Field::Left);
            match innermost_type(node.field(Field::Right)) {
                Some(class) => Expr::Cast(class, Box::new(operand)),
                None => operand,
            }
        }
        Kind::PatternTest => {
            let pattern = node.field(Field::Pattern)?;
            if pattern.kind() == Kind::TypePattern {
                let operand = lowering.expr(node.first()?);
                return Some(lowering.type_pattern(operand, pattern));
            }
            let subject = lowering.subject(node.first());
            lowering.pattern(&subject, pattern)
        }
        Kind::SwitchExpression => switch_expression(lowering, node),
        _ => return None,
    })
}

/// The `a` of `a?.b`, given the `.b`.
fn bound_to(mut node: Node) -> Option<Node> {
    loop {
        let parent = node.parent()?;
        match parent.kind() {
            _ if parent.start() == node.start() => node = parent,
            Kind::ConditionalAccess => return parent.first(),
            _ => return None,
        }
    }
}

/// The type of the variable or property that a `new()` is the value of.
fn target_type(node: Node) -> Option<Node> {
    let parent = node.parent()?;
    match parent.kind() {
        Kind::Declarator => parent.parent()?.field(Field::Type),
        Kind::Property => parent.field(Field::Type),
        _ => None,
    }
}

fn switch_expression<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Expr {
    let subject = lowering.subject(node.first());
    let arms: Vec<_> = node.children().skip(1).collect();
    let choices = lowering.nested(arms.len().min(MAX_CHOICES) + 1, node, |lowering| {
        let lowered = arms.chunks(MAX_CHOICES).map(|run| {
            let mut choices = Vec::new();
            for arm in run {
                let mut heads: Vec<_> = arm.children().collect();
                let value = heads.pop();
                choices.push((lowering.guarded(&subject, &heads), lowering.optional(value)));
            }
            choices.into_iter().rfold(UNKNOWN, |otherwise, (test, value)| match test {
                Some(test) => choice(test, value, otherwise),
                None => value,
            })
        });
        lowered.collect::<Vec<_>>()
    });
    match <[Expr; 1]>::try_from(choices.unwrap_or_default()) {
        Ok([only]) => only,
        Err(runs) => mix(runs),
    }
}

fn statement<'a>(lowering: &mut Lowering<'a>, node: Node<'a>, out: &mut Vec<Stmt>) -> bool {
    match node.kind() {
        Kind::Variables => {
            let class = innermost_type(node.field(Field::Type));
            for declarator in node.all(Kind::Declarator) {
                let name = declarator.field(Field::Name).map(Node::name).unwrap_or_default();
                let value = value_of(declarator).map(|value| lowering.expr(value));
                let local = variable(name, class, value, lowering.place(declarator));
                lowering.emit(Stmt::Let(Box::new(local)), out);
            }
        }
        Kind::Function => {
            let function = declarations::function(lowering, node);
            lowering.local_functions.push(function);
        }
        _ => return false,
    }
    true
}

/// What follows the `=` of a declarator or a parameter.
fn value_of(node: Node) -> Option<Node> {
    let name = node.field(Field::Name)?;
    node.children().last().filter(|last| last.start() >= name.end())
}

fn parameter<'a>(lowering: &mut Lowering<'a>, node: Node<'a>) -> Option<Variable> {
    // A `params` array has no node of its own, so its type is the sibling before its name.
    let (name, class) = match node.role() {
        Field::Name => (node, node.parent()?.field(Field::Type)),
        Field::Type => return None,
        _ => (node.field(Field::Name)?, node.field(Field::Type)),
    };
    let value = lowering.initial_value(value_of(node));
    let mut parameter = variable(name.name(), innermost_type(class), value, lowering.place(name));
    parameter.attributes = declarations::attributes(lowering, node);
    Some(parameter)
}
