//! Looks through a class's code without running it.

use super::Type;
use crate::code::{Expr, Stmt};

impl<'a> Type<'a> {
    /// Visits every expression in its functions.
    pub fn visit(&self, visit: &mut dyn FnMut(&'a Expr)) {
        self.functions()
            .for_each(|function| body(function.body.as_deref().unwrap_or_default(), visit));
    }
}

impl Expr {
    /// Visits this and every expression inside it.
    pub fn visit<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        expression(self, visit);
    }
}

fn body<'a>(statements: &'a [Stmt], visit: &mut dyn FnMut(&'a Expr)) {
    for statement in statements {
        match statement {
            Stmt::Eval(value) | Stmt::Return(Some(value)) => expression(value, visit),
            Stmt::Let(variable) => variable.value.iter().for_each(|value| expression(value, visit)),
            Stmt::If(branch) => {
                expression(&branch.condition, visit);
                body(&branch.then, visit);
                body(&branch.otherwise, visit);
            }
            Stmt::Loop(inner) => body(inner, visit),
            Stmt::Break | Stmt::Return(None) => {}
        }
    }
}

fn expression<'a>(whole: &'a Expr, visit: &mut dyn FnMut(&'a Expr)) {
    visit(whole);
    let mut part = |part| expression(part, visit);
    match whole {
        Expr::Member(operand, _) | Expr::Not(operand) | Expr::Cast(_, operand) => part(operand),
        Expr::Element(parts) | Expr::Binary(_, parts) => parts.iter().for_each(part),
        Expr::Choice(parts) => parts.iter().for_each(part),
        Expr::Mix(parts) => parts.iter().for_each(part),
        Expr::Call(call) | Expr::New(call) => {
            part(&call.callee);
            call.arguments.iter().for_each(|argument| part(&argument.value));
        }
        Expr::Assign(assign) => [&assign.target, &assign.value].into_iter().for_each(part),
        Expr::Lambda(function) => body(function.body.as_deref().unwrap_or_default(), visit),
        _ => {}
    }
}
