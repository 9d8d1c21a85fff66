//! The lowering of what the languages have in common.

use std::mem::{replace, take};

use super::build::*;
use super::kinds::{Field, Kind};
use super::scan::Prepared;
use super::syntax::Node;
use super::{Argument, Attribute, Call, Class, Expr, Function, MAX_DEPTH, Stmt, Variable};
use crate::Name;
use crate::files::{FileId, Place};

/// An expression's parts below this depth become locals, so a chain of any length is kept whole.
const EXPRESSION_DEPTH: usize = 48;

/// Room for the most that one construct adds without asking: a chain of links, or a pattern.
const SPARE_DEPTH: usize = 40;

/// What sets a language apart. Its hooks see each node first, and leave the rest to this module.
pub struct Dialect {
    pub grammar: fn() -> tree_sitter::Language,
    pub prepare: fn(&str) -> Prepared,
    pub file: for<'a> fn(&mut Lowering<'a>, Node<'a>),
    pub expression: for<'a> fn(&mut Lowering<'a>, Node<'a>) -> Option<Expr>,
    /// Says whether it took the node.
    pub statement: for<'a> fn(&mut Lowering<'a>, Node<'a>, &mut Vec<Stmt>) -> bool,
    pub parameter: for<'a> fn(&mut Lowering<'a>, Node<'a>) -> Option<Variable>,
    /// Whether a case runs on into the next, and a `break` ends it.
    pub cases_fall_through: bool,
}

pub struct Lowering<'a> {
    file: FileId,
    pub dialect: &'static Dialect,
    pub prepared: &'a Prepared,
    pub classes: Vec<Class>,
    /// Functions found inside others, which their class has yet to take.
    pub local_functions: Vec<Function>,
    /// The named function that is being lowered.
    pub function: Name,
    /// Whether a `break` would end a case rather than a loop.
    pub in_switch: bool,
    /// No less than the depth at which the result will stand.
    pub depth: usize,
    /// The depth of the outermost expression of the statement in hand.
    expression_root: Option<usize>,
    /// Locals that must be declared ahead of the statement in hand.
    pub hoisted: Vec<Stmt>,
    /// Parts of the expression in hand that were too deep, with the locals that stand for them.
    deferred: Vec<(Name, Node<'a>)>,
    temporaries: u32,
    loss: Option<String>,
}

impl<'a> Lowering<'a> {
    pub fn new(file: FileId, dialect: &'static Dialect, prepared: &'a Prepared) -> Self {
        Self {
            file,
            dialect,
            prepared,
            classes: Vec::new(),
            local_functions: Vec::new(),
            function: Name::default(),
            in_switch: false,
            depth: 0,
            expression_root: None,
            hoisted: Vec::new(),
            deferred: Vec::new(),
            temporaries: 0,
            loss: None,
        }
    }

    pub fn finish(mut self) -> (Vec<Class>, Option<String>) {
        for class in &mut self.classes {
            class.bases.shrink_to_fit();
            class.attributes.shrink_to_fit();
            class.fields.shrink_to_fit();
            class.functions.shrink_to_fit();
        }
        (shrunk(self.classes), self.loss)
    }

    pub fn lose(&mut self, line: u32, reason: &str) {
        let line = self.prepared.original_line(line);
        self.loss.get_or_insert_with(|| format!("line {line} {reason}"));
    }

    /// Gives up a statement that an error left outside any function.
    pub fn stray(&mut self, node: Node) {
        let is_macro = |call: Node| !last_name(call).0.text().contains(char::is_lowercase);
        let is_call =
            |node: &Node| matches!(node.kind(), Kind::Call | Kind::LinkCall | Kind::BaseCall);
        let mut calls = node.subtree().filter(is_call);
        if let Some(call) = calls.find(|call| !call.first().is_some_and(is_macro)) {
            self.lose(call.line(), "is outside any function, after a syntax error");
        }
    }

    pub fn place(&self, node: Node) -> Place {
        self.line(node.line())
    }

    pub fn line(&self, line: u32) -> Place {
        Place::line(self.file, self.prepared.original_line(line))
    }

    /// Adds a class, and gives its index.
    pub fn add_class(&mut self, class: Class) -> usize {
        self.classes.push(class);
        self.classes.len() - 1
    }

    pub fn room(&self) -> usize {
        (MAX_DEPTH - SPARE_DEPTH).saturating_sub(self.depth)
    }

    /// Lowers a node that many levels down, or gives it up if there is no room.
    pub fn nested<T>(
        &mut self,
        levels: usize,
        node: Node,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if levels > self.room() {
            self.lose(node.line(), "is nested too deeply");
            return None;
        }
        self.depth += levels;
        let result = work(self);
        self.depth -= levels;
        Some(result)
    }

    /// A name for a local that no source can spell.
    fn temporary(&mut self) -> Name {
        self.temporaries += 1;
        format!("local:{}", self.temporaries).as_str().into()
    }

    pub fn hoist(&mut self, local: Variable) -> Expr {
        let name = local.name;
        self.hoisted.push(Stmt::Let(Box::new(local)));
        Expr::Name(name)
    }

    /// Puts a value in a local ahead of the statement in hand, and gives the local.
    pub fn spill(&mut self, value: Expr, node: Node) -> Expr {
        let name = self.temporary();
        self.hoist(variable(name, None, Some(value), self.place(node)))
    }

    pub fn emit(&mut self, statement: Stmt, out: &mut Vec<Stmt>) {
        out.append(&mut self.hoisted);
        out.push(statement);
    }

    pub fn evaluate(&mut self, value: Expr, out: &mut Vec<Stmt>) {
        out.append(&mut self.hoisted);
        if copy(&value).is_none() && !matches!(&value, Expr::Mix(parts) if parts.is_empty()) {
            out.push(Stmt::Eval(value));
        }
    }

    /// Lowers the value of a field, a parameter or an attribute, which has no statement to put
    /// locals ahead of.
    pub fn standalone(&mut self, work: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let outer =
            (take(&mut self.hoisted), self.expression_root.take(), take(&mut self.deferred));
        let value = work(self);
        let locals = replace(&mut self.hoisted, outer.0);
        (self.expression_root, self.deferred) = (outer.1, outer.2);
        if locals.is_empty() {
            return value;
        }
        let values = locals.into_iter().filter_map(|local| match local {
            Stmt::Let(local) => local.value,
            _ => None,
        });
        mix(values.chain([value]))
    }

    pub fn initial_value(&mut self, node: Option<Node<'a>>) -> Option<Expr> {
        node.map(|node| self.standalone(|this| this.expr(node)))
    }

    pub fn field_expr(&mut self, node: Node<'a>, field: Field) -> Expr {
        self.optional(node.field(field))
    }

    pub fn optional(&mut self, node: Option<Node<'a>>) -> Expr {
        node.map_or(UNKNOWN, |node| self.expr(node))
    }

    pub fn expr(&mut self, node: Node<'a>) -> Expr {
        match self.expression_root {
            Some(root) if node.first().is_some() && self.is_deep(root) => {
                let name = self.temporary();
                self.deferred.push((name, node));
                Expr::Name(name)
            }
            Some(_) => self.expr_here(node),
            None => {
                self.expression_root = Some(self.depth);
                let start = self.hoisted.len();
                let value = self.expr_here(node);
                // A part must be declared before whatever uses it, so the last found comes first.
                let mut groups = Vec::new();
                while let Some((name, part)) = self.deferred.pop() {
                    groups.push(self.hoisted.split_off(start));
                    let value = self.expr_here(part);
                    self.hoist(variable(name, None, Some(value), self.place(part)));
                }
                self.hoisted.extend(groups.into_iter().rev().flatten());
                self.expression_root = None;
                value
            }
        }
    }

    fn is_deep(&self, root: usize) -> bool {
        self.depth - root > EXPRESSION_DEPTH || self.room() < 2
    }

    fn expr_here(&mut self, node: Node<'a>) -> Expr {
        // A node makes at most two levels, as `a <= b` does.
        self.depth += 2;
        let value = (self.dialect.expression)(self, node);
        let value = value.or_else(|| self.common_expr(node));
        let value = value.unwrap_or_else(|| self.parts(node));
        self.depth -= 2;
        value
    }

    fn parts(&mut self, node: Node<'a>) -> Expr {
        mix(node.children().filter(|part| part.role() != Field::Type).map(|part| self.expr(part)))
    }

    fn common_expr(&mut self, node: Node<'a>) -> Option<Expr> {
        Some(match node.kind() {
            Kind::This => Expr::This,
            Kind::Base => Expr::Super,
            Kind::Null => Expr::Null,
            Kind::Bool => Expr::Bool(node.text().eq_ignore_ascii_case("true")),
            Kind::Number => number(node.text()),
            Kind::Text => Expr::Text(unquoted(node.text()).into()),
            Kind::Identifier | Kind::Primitive => Expr::Name(node.name()),
            Kind::Generic => Expr::Name(last_name(node).0.name()),
            Kind::Wrapper | Kind::Guard | Kind::Argument if node.child(Kind::Error).is_none() => {
                self.expr(node.children().last()?)
            }
            Kind::Member | Kind::Qualified => {
                let name = last_name(node.field(Field::Name)?).0.name();
                member(self.expr(node.first()?), name)
            }
            Kind::Element => {
                let collection = self.expr(node.first()?);
                element(collection, self.index(node.children().last()?))
            }
            Kind::Call => {
                let callee = node.first()?;
                let (name, type_argument) = last_name(callee);
                // A call is never parted from the name that it calls.
                let callee = match callee.kind() {
                    Kind::Call => self.expr(callee),
                    _ => self.expr_here(callee),
                };
                let arguments = self.arguments(node.child(Kind::Arguments));
                let place = self.place(name);
                Expr::Call(Box::new(Call { callee, type_argument, arguments, place }))
            }
            Kind::New => self.construct(node.field(Field::Type), node),
            Kind::Assignment => {
                let target = self.field_expr(node, Field::Left);
                let value = self.field_expr(node, Field::Right);
                let operator = node.field(Field::Operator).map_or("=", Node::text);
                let value =
                    if matches!(operator, "=" | "+=" | "??=") { value } else { mix([value]) };
                assign(target, value, operator == "+=", self.place(node))
            }
            Kind::Binary => {
                let operator = node.field(Field::Operator)?.text();
                let left = self.field_expr(node, Field::Left);
                binary(operator, left, self.field_expr(node, Field::Right))
            }
            Kind::Unary => self.unary(node)?,
            Kind::Conditional => {
                let condition = self.field_expr(node, Field::Condition);
                let then = node.field(Field::Consequence).or(node.field(Field::Left));
                let otherwise = node.field(Field::Alternative).or(node.field(Field::Right));
                choice(condition, self.optional(then), self.optional(otherwise))
            }
            Kind::Cast => {
                let operand = self.field_expr(node, Field::Value);
                conversion(innermost_type(node.field(Field::Type)), operand)
            }
            Kind::Lambda => {
                let signature = node.field(Field::Declarator).unwrap_or(node);
                let body = node.field(Field::Body).or(node.child(Kind::Block));
                let mut lambda = self.signature(Name::default(), signature, Vec::new());
                lambda.body = body.map(|body| self.body(body, true));
                Expr::Lambda(Box::new(lambda))
            }
            _ => return None,
        })
    }

    fn unary(&mut self, node: Node<'a>) -> Option<Expr> {
        let inner = node.first()?;
        let prefix = node.slice(node.start(), inner.start());
        let operator = if prefix.is_empty() { node.slice(inner.end(), node.end()) } else { prefix };
        Some(
            match (
                operator.split([' ', '\t', '\n', '/']).find(|word| !word.is_empty())?,
                self.expr(inner),
            ) {
                ("!" | "not", operand) if !prefix.is_empty() => not(operand),
                ("++" | "--", operand) => assign(operand, UNKNOWN, false, self.place(node)),
                ("-", Expr::Number(value)) => Expr::Number(-value),
                ("!" | "*" | "&" | "+", operand) => operand,
                (_, operand) => mix([operand]),
            },
        )
    }

    /// The index that a bracketed list gives.
    pub fn index(&mut self, list: Node<'a>) -> Expr {
        match (list.first(), list.children().nth(1)) {
            (Some(only), None) => self.expr(only),
            _ => self.parts(list),
        }
    }

    pub fn arguments(&mut self, list: Option<Node<'a>>) -> Vec<Argument> {
        shrunk(list.into_iter().flat_map(Node::children).map(|node| self.argument(node)))
    }

    fn argument(&mut self, node: Node<'a>) -> Argument {
        let in_initializer = node.parent().is_some_and(|list| list.kind() == Kind::Initializers);
        let (name, value) = match node.kind() {
            Kind::Argument => (node.field(Field::Name), node.children().last()),
            Kind::InitializerPair => (node.first().and_then(Node::first), node.field(Field::Value)),
            Kind::Assignment if in_initializer => (node.first(), node.field(Field::Right)),
            _ => (None, Some(node)),
        };
        let name = name.filter(|name| name.kind() == Kind::Identifier).map(Node::name);
        Argument { name, value: self.optional(value) }
    }

    /// A `New` of a type, with the argument and initialiser lists among a node's children.
    pub fn construct(&mut self, class: Option<Node>, node: Node<'a>) -> Expr {
        let lists =
            node.children().filter(|n| matches!(n.kind(), Kind::Arguments | Kind::Initializers));
        let arguments = shrunk(lists.flat_map(Node::children).map(|node| self.argument(node)));
        self.new_of(class, arguments, node)
    }

    pub fn new_of(&self, class: Option<Node>, arguments: Vec<Argument>, node: Node) -> Expr {
        let (name, type_argument) = class.map(last_name).unzip();
        let callee = Expr::Name(name.map(Node::name).unwrap_or_default());
        let (type_argument, place) = (type_argument.flatten(), self.place(node));
        Expr::New(Box::new(Call { callee, type_argument, arguments, place }))
    }

    /// A function with no body yet, from the node that holds its parameters.
    pub fn signature(
        &mut self,
        name: Name,
        node: Node<'a>,
        attributes: Vec<Attribute>,
    ) -> Function {
        let mut parameters = Vec::new();
        for list in node.fields(Field::Parameters).chain(node.child(Kind::Parameters)).take(1) {
            if list.kind() == Kind::Identifier {
                parameters.push(variable(list.name(), None, None, self.place(list)));
            }
            let parameter = self.dialect.parameter;
            parameters.extend(list.children().filter_map(|node| parameter(self, node)));
        }
        Function {
            name,
            parameters: shrunk(parameters),
            returns: innermost_type(node.field(Field::Type)),
            attributes: shrunk(attributes),
            body: None,
            place: self.place(node.field(Field::Name).unwrap_or(node)),
        }
    }

    /// A function's body, which may be a bare expression.
    pub fn body(&mut self, node: Node<'a>, returns: bool) -> Vec<Stmt> {
        let outer =
            (take(&mut self.hoisted), self.expression_root.take(), take(&mut self.deferred));
        let in_switch = take(&mut self.in_switch);
        let mut out = Vec::new();
        if matches!(node.kind(), Kind::Block | Kind::Inline) || !returns {
            self.statement(node, &mut out);
        } else if let Some(value) = self.nested(1, node, |this| this.expr(node)) {
            self.emit(Stmt::Return(Some(value)), &mut out);
        }
        (self.hoisted, self.expression_root, self.deferred) = outer;
        self.in_switch = in_switch;
        shrunk(out)
    }

    pub fn block(&mut self, node: Option<Node<'a>>) -> Vec<Stmt> {
        let mut out = Vec::new();
        node.into_iter().for_each(|node| self.statement(node, &mut out));
        out
    }

    pub fn statement(&mut self, node: Node<'a>, out: &mut Vec<Stmt>) {
        self.nested(1, node, |this| {
            if !(this.dialect.statement)(this, node, out) {
                this.common_statement(node, out);
            }
        });
    }

    fn common_statement(&mut self, node: Node<'a>, out: &mut Vec<Stmt>) {
        match node.kind() {
            Kind::Block | Kind::Inline | Kind::Error => {
                self.sequence(&node.children().collect::<Vec<_>>(), node.start(), out);
            }
            // A handler seldom runs, and its `return` must not hide what follows the `try`.
            Kind::Catch => {
                let handler = self.block(node.field(Field::Body));
                if !handler.is_empty() {
                    out.push(branch(UNKNOWN, handler, Vec::new(), self.place(node)));
                }
            }
            Kind::If => self.if_chain(node, out),
            Kind::Switch => self.switch(node, out),
            Kind::While | Kind::Do => self.conditional_loop(node, out),
            Kind::ForEach => self.for_each(node, out),
            Kind::Break if self.in_switch => out.push(super::branches::END_OF_CASE),
            Kind::Goto if self.in_switch => out.push(super::branches::END_OF_CASE),
            Kind::Break | Kind::Continue => out.push(Stmt::Break),
            Kind::Return => {
                let value = node.children().last().map(|value| self.expr(value));
                self.emit(Stmt::Return(value), out);
            }
            Kind::Throw | Kind::Yield => {
                let value = self.optional(node.first());
                self.evaluate(value, out);
                if node.kind() == Kind::Throw || node.first().is_none() {
                    out.push(Stmt::Return(None));
                }
            }
            Kind::Goto | Kind::Modifier | Kind::Annotation | Kind::Scope => {}
            _ => {
                let value = self.expr(node);
                self.evaluate(value, out);
            }
        }
    }
}

/// A cast. One to a number or another built-in type, whose names are in lower case, never fails.
pub fn conversion(class: Option<Name>, operand: Expr) -> Expr {
    match class {
        Some(name) if !name.starts_with(char::is_lowercase) => Expr::Cast(name, Box::new(operand)),
        _ => operand,
    }
}
