//! The lowering of control flow: chains of tests, switches, patterns, loops and directives.

use std::mem::{replace, take};

use super::build::*;
use super::kinds::{Field, Kind};
use super::lower::Lowering;
use super::syntax::Node;
use super::{Expr, Stmt, directives};
use crate::files::Place;

/// A longer chain of tests is cut into runs, with a test of nothing known to choose among them.
const MAX_RUN: usize = 64;

/// How many conditional `break`s in one case make the rest of it conditional.
const MAX_EARLY_BREAKS: usize = 4;

/// Stands for a `break` in a `switch` until its case is finished. No source lowers to it.
pub const END_OF_CASE: Stmt = Stmt::Eval(Expr::Null);

struct Arm {
    /// The locals that its condition declares.
    locals: Vec<Stmt>,
    condition: Expr,
    body: Vec<Stmt>,
    place: Place,
}

/// The most levels that halving this many things makes.
fn halvings(count: usize) -> usize {
    count.next_power_of_two().trailing_zeros() as usize
}

fn chain(mut arms: Vec<Arm>, otherwise: Vec<Stmt>, run: usize) -> Vec<Stmt> {
    if arms.len() > run {
        let later = arms.split_off(arms.len() / 2);
        let place = later[0].place;
        let halves = (chain(arms, Vec::new(), run), chain(later, otherwise, run));
        return vec![branch(UNKNOWN, halves.0, halves.1, place)];
    }
    arms.into_iter().rfold(otherwise, |otherwise, mut arm| {
        arm.locals.push(branch(arm.condition, arm.body, otherwise, arm.place));
        arm.locals
    })
}

/// Whether control never runs off the end.
fn always_leaves(body: &[Stmt]) -> bool {
    match body.last() {
        Some(Stmt::Eval(Expr::Null) | Stmt::Break | Stmt::Return(_)) => true,
        Some(Stmt::If(test)) => always_leaves(&test.then) && always_leaves(&test.otherwise),
        _ => false,
    }
}

/// Takes the `break`s out of a case, moving what follows `if (..) break;` into the `else`.
fn remove_breaks(body: &mut Vec<Stmt>, moves: &mut usize) {
    let ends_case = |body: &[Stmt]| matches!(body.last(), Some(Stmt::Eval(Expr::Null)));
    let mut rest = take(body).into_iter();
    while let Some(mut statement) = rest.next() {
        match &mut statement {
            Stmt::Eval(Expr::Null) => break,
            Stmt::If(test) => {
                let ends = (ends_case(&test.then), ends_case(&test.otherwise));
                if ends.0 != ends.1 && *moves > 0 && rest.len() > 0 {
                    *moves -= 1;
                    if ends.0 { &mut test.otherwise } else { &mut test.then }.extend(&mut rest);
                }
                remove_breaks(&mut test.then, moves);
                remove_breaks(&mut test.otherwise, moves);
            }
            _ => {}
        }
        body.push(statement);
    }
    body.shrink_to_fit();
}

impl<'a> Lowering<'a> {
    /// Makes room for a chain of this many arms, then lowers them and their last `else`.
    fn chained(
        &mut self,
        count: usize,
        node: Node,
        out: &mut Vec<Stmt>,
        work: impl FnOnce(&mut Self, &mut Vec<Arm>) -> Vec<Stmt>,
    ) {
        out.append(&mut self.hoisted);
        let run = count.min(MAX_RUN).min(self.room() / 2).max(1);
        let mut arms = Vec::with_capacity(count);
        let levels = run + halvings(count.div_ceil(run));
        if let Some(otherwise) = self.nested(levels, node, |this| work(this, &mut arms)) {
            out.extend(chain(arms, otherwise, run));
        }
    }

    /// Lowers statements that follow the byte `from`, with the directives among them.
    pub fn sequence(&mut self, mut nodes: &[Node<'a>], mut from: usize, out: &mut Vec<Stmt>) {
        while let Some(&node) = nodes.first() {
            let Some(group) = directives::around(&self.prepared.conditionals, from, node) else {
                self.statement(node, out);
                (nodes, from) = (&nodes[1..], node.end());
                continue;
            };
            self.chained(group.arms.len(), node, out, |this, arms| {
                for arm in &group.arms {
                    let inside;
                    (inside, nodes) = nodes.split_at(nodes.partition_point(|n| n.end() <= arm.end));
                    let mut body = Vec::new();
                    this.sequence(inside, arm.start + 1, &mut body);
                    let Some(condition) = arm.condition(node) else { return body };
                    let place = this.line(arm.line);
                    arms.push(Arm { locals: Vec::new(), condition, body, place });
                }
                Vec::new()
            });
            nodes = &nodes[nodes.partition_point(|node| node.end() <= group.end())..];
            from = group.end();
        }
    }

    pub fn if_chain(&mut self, node: Node<'a>, out: &mut Vec<Stmt>) {
        let (mut tests, mut last) = (vec![node], None);
        let mut next = 0;
        while let Some(&test) = tests.get(next) {
            next += 1;
            for alternative in test.fields(Field::Alternative) {
                let is_else =
                    alternative.kind() == Kind::Inline && alternative.text().starts_with("else");
                match alternative.first().filter(|_| is_else).unwrap_or(alternative) {
                    test if test.kind() == Kind::If => tests.push(test),
                    _ => last = Some(alternative),
                }
            }
        }
        self.chained(tests.len(), node, out, |this, arms| {
            for test in tests {
                let condition = this.field_expr(test, Field::Condition);
                let locals = take(&mut this.hoisted);
                let body = this.block(test.field(Field::Consequence).or(test.field(Field::Body)));
                arms.push(Arm { locals, condition, body, place: this.place(test) });
            }
            this.block(last)
        });
    }

    /// A value that is to be tested more than once.
    pub fn subject(&mut self, node: Option<Node<'a>>) -> Expr {
        match (self.optional(node), node) {
            (value, Some(node)) if copy(&value).is_none() => self.spill(value, node),
            (value, _) => value,
        }
    }

    pub fn switch(&mut self, node: Node<'a>, out: &mut Vec<Stmt>) {
        let subject = self.subject(node.field(Field::Value).or(node.field(Field::Condition)));
        let cases: Vec<_> = node.field(Field::Body).into_iter().flat_map(Node::children).collect();
        let falls = self.dialect.cases_fall_through;
        let outer = self.in_switch;
        self.in_switch |= falls;
        self.chained(cases.len(), node, out, |this, arms| {
            let levels = MAX_EARLY_BREAKS + 1 + halvings(cases.len());
            let lowered = this.nested(levels, node, |this| this.cases(&subject, &cases, arms));
            lowered.unwrap_or_default()
        });
        self.in_switch = outer;
    }

    /// Makes an arm of each run of cases that fall into each other, and gives the default's.
    fn cases(&mut self, subject: &Expr, cases: &[Node<'a>], arms: &mut Vec<Arm>) -> Vec<Stmt> {
        let falls = self.dialect.cases_fall_through;
        let mut otherwise = Vec::new();
        let (mut labels, mut locals, mut body) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_default = false;
        for (index, &case) in cases.iter().enumerate() {
            let (label, statements) = self.case(subject, case);
            locals.append(&mut self.hoisted);
            is_default |= label.is_none();
            labels.extend(label);
            let mut own = Vec::new();
            self.sequence(&statements, case.start(), &mut own);
            let place = self.place(case);
            if falls && !always_leaves(&own) && index + 1 < cases.len() {
                if !own.is_empty() {
                    let reached = if is_default { UNKNOWN } else { any_label(&labels) };
                    body.push(branch(reached, own, Vec::new(), place));
                }
                continue;
            }
            body.append(&mut own);
            if falls {
                remove_breaks(&mut body, &mut { MAX_EARLY_BREAKS });
            }
            let (labels, locals, body) = (take(&mut labels), take(&mut locals), take(&mut body));
            if take(&mut is_default) {
                otherwise.extend(locals.into_iter().chain(body));
            } else {
                arms.push(Arm { locals, condition: joined("||", labels), body, place });
            }
        }
        otherwise
    }

    /// A case's test, which the default lacks, and its statements.
    fn case(&mut self, subject: &Expr, case: Node<'a>) -> (Option<Expr>, Vec<Node<'a>>) {
        if case.kind() != Kind::Case {
            return (Some(UNKNOWN), vec![case]);
        }
        let mut parts: Vec<_> = case.children().collect();
        let heads = match self.dialect.cases_fall_through {
            true if case.text().starts_with("default") => 0,
            true => 1 + usize::from(case.child(Kind::Guard).is_some()),
            false => parts.len().saturating_sub(1),
        };
        let statements = parts.split_off(heads.min(parts.len()));
        (self.guarded(subject, &parts), statements)
    }

    /// The test that any of some patterns matches and their guard holds. `None` if it always does.
    pub fn guarded(&mut self, subject: &Expr, heads: &[Node<'a>]) -> Option<Expr> {
        let (guards, patterns): (Vec<Node>, Vec<_>) =
            heads.iter().partition(|n| n.kind() == Kind::Guard);
        let test = self.nested(1 + halvings(heads.len()), *heads.first()?, |this| {
            let tests = patterns.iter().map(|&pattern| this.pattern(subject, pattern)).collect();
            match (joined("||", tests), guards.first()) {
                (Expr::Bool(true), guard) => guard.map(|&guard| this.expr(guard)),
                (test, Some(&guard)) => Some(binary("&&", test, this.expr(guard))),
                (test, None) => Some(test),
            }
        });
        test.unwrap_or(Some(UNKNOWN))
    }

    pub fn pattern(&mut self, subject: &Expr, node: Node<'a>) -> Expr {
        let value = || copy(subject).unwrap_or(UNKNOWN);
        let test = self.nested(2, node, |this| match (node.kind(), node.first()) {
            (Kind::Discard | Kind::Identifier, _) if node.text() == "_" => Expr::Bool(true),
            (Kind::Wrapper, Some(inner)) => this.pattern(subject, inner),
            (Kind::NotPattern, Some(inner)) => match this.pattern(subject, inner) {
                Expr::Binary(super::Operator::Equal, sides) => {
                    Expr::Binary(super::Operator::NotEqual, sides)
                }
                test => not(test),
            },
            (Kind::JoinedPattern, _) => {
                let operator =
                    |node: Node<'a>| node.field(Field::Operator).map_or("or", Node::text);
                let same = |side: &Node<'a>| {
                    side.kind() == node.kind() && operator(*side) == operator(node)
                };
                let spine: Vec<_> =
                    std::iter::successors(Some(node), |n| n.first().filter(same)).collect();
                let leftmost = spine.last().and_then(|last| last.first());
                let sides = leftmost
                    .into_iter()
                    .chain(spine.iter().rev().filter_map(|n| n.field(Field::Right)));
                let tests = this.nested(halvings(spine.len()), node, |this| {
                    sides.map(|side| this.pattern(subject, side)).collect()
                });
                joined(operator(node), tests.unwrap_or_default())
            }
            (Kind::RelationalPattern, Some(bound)) => {
                binary(node.slice(node.start(), bound.start()).trim(), value(), this.expr(bound))
            }
            (Kind::TypePattern, _) => this.type_pattern(value(), node),
            _ => binary("==", value(), this.expr(node)),
        });
        test.unwrap_or(UNKNOWN)
    }

    /// `T`, `T name`, `var name` or `T { .. } name`.
    pub fn type_pattern(&mut self, value: Expr, node: Node<'a>) -> Expr {
        let class = innermost_type(node.field(Field::Type));
        let has_clauses = node.children().any(|part| {
            part.kind() == Kind::Other && part.role() != Field::Type && part.first().is_some()
        });
        let mut test = match class {
            Some(class) => Expr::Cast(class, Box::new(value)),
            None => value,
        };
        if let Some(name) = node.all(Kind::Identifier).find(|name| name.role() != Field::Type) {
            test = self.hoist(variable(name.name(), class, Some(test), self.place(name)));
        }
        match class {
            _ if has_clauses => binary("&&", test, UNKNOWN),
            None if node.text().starts_with("var") => Expr::Bool(true),
            _ => test,
        }
    }

    fn loop_body(&mut self, node: Node<'a>) -> Vec<Stmt> {
        let outer = replace(&mut self.in_switch, false);
        let body = self.nested(1, node, |this| this.block(node.field(Field::Body)));
        self.in_switch = outer;
        body.unwrap_or_default()
    }

    pub fn conditional_loop(&mut self, node: Node<'a>, out: &mut Vec<Stmt>) {
        node.fields(Field::Initializer).for_each(|start| self.statement(start, out));
        let mut body = self.loop_body(node);
        self.nested(1, node, |this| {
            node.fields(Field::Update).for_each(|step| this.statement(step, &mut body));
            if let Some(condition) = node.field(Field::Condition) {
                let condition = this.expr(condition);
                let guarded = if node.kind() == Kind::Do { Vec::new() } else { take(&mut body) };
                this.emit(branch(condition, guarded, Vec::new(), this.place(node)), &mut body);
            }
        });
        out.push(Stmt::Loop(shrunk(body)));
    }

    pub fn for_each(&mut self, node: Node<'a>, out: &mut Vec<Stmt>) {
        node.fields(Field::Initializer).for_each(|start| self.statement(start, out));
        let collection = self.nested(2, node, |this| this.field_expr(node, Field::Right));
        out.append(&mut self.hoisted);
        let declared = node.field(Field::Left).or(node.field(Field::Declarator));
        // Of a key and a value, the value is the last.
        let name = declared.and_then(|n| n.subtree().rfind(|n| n.kind() == Kind::Identifier));
        let item = variable(
            name.map(Node::name).unwrap_or_default(),
            innermost_type(node.field(Field::Type)),
            Some(element(collection.unwrap_or(UNKNOWN), UNKNOWN)),
            self.place(node),
        );
        let body = [Stmt::Let(Box::new(item))].into_iter().chain(self.loop_body(node));
        out.push(Stmt::Loop(shrunk(body)));
    }
}

/// A second test of the labels that lead to a case.
fn any_label(labels: &[Expr]) -> Expr {
    let again = |label: &Expr| match label {
        Expr::Binary(operator, sides) if labels.len() <= MAX_RUN => {
            Some(Expr::Binary(*operator, Box::new([copy(&sides[0])?, copy(&sides[1])?])))
        }
        _ => None,
    };
    joined("||", labels.iter().map(again).collect::<Option<_>>().unwrap_or_default())
}
