//! Short ways to write the code that nodes become.

use crate::Name;
use crate::code::{Argument, Assign, Attribute, Call, Expr, If, Operator, Stmt, Variable};
use crate::files::Place;

pub fn unknown() -> Expr {
    Expr::Mix(Vec::new())
}

pub fn member(target: Expr, name: impl Into<Name>) -> Expr {
    Expr::Member(Box::new(target), name.into())
}

pub fn not(operand: Expr) -> Expr {
    Expr::Not(Box::new(operand))
}

pub fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    Expr::Binary(operator, Box::new([left, right]))
}

pub fn call(callee: Expr, arguments: Vec<Argument>, place: Place) -> Expr {
    Expr::Call(Box::new(Call { callee, type_argument: None, arguments, place }))
}

pub fn new(class: Name, arguments: Vec<Argument>, place: Place) -> Expr {
    Expr::New(Box::new(Call { callee: Expr::Name(class), type_argument: None, arguments, place }))
}

pub fn named(name: impl Into<Name>, value: Expr) -> Argument {
    Argument { name: Some(name.into()), value }
}

pub fn unnamed(value: Expr) -> Argument {
    Argument { name: None, value }
}

pub fn attribute(name: &str, arguments: Vec<Argument>) -> Attribute {
    Attribute { name: name.into(), arguments }
}

pub fn variable(name: Name, class: Option<Name>, value: Option<Expr>, place: Place) -> Variable {
    Variable { name, class, value, attributes: Vec::new(), place }
}

pub fn assign(target: Expr, value: Expr, place: Place) -> Stmt {
    Stmt::Eval(Expr::Assign(Box::new(Assign { target, value, adds: false, place })))
}

pub fn branch(condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>, place: Place) -> Stmt {
    Stmt::If(Box::new(If { condition, then, otherwise, place }))
}
