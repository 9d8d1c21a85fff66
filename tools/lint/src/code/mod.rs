//! A game's code in one form, whatever it was written in.
//!
//! Only what bears on who runs a call, and with what, is kept. Nothing here knows an engine's API.

mod branches;
mod build;
mod cpp;
mod csharp;
mod directives;
mod gdscript;
mod kinds;
mod lower;
mod read;
mod scan;
mod syntax;
#[cfg(test)]
mod tests;

pub use read::{Language, parse_only, read};

use crate::Name;
use crate::files::Place;

/// Statements and expressions are nested no deeper than this, so code may recurse over them.
pub const MAX_DEPTH: usize = 200;

/// A class, a struct, an interface, a script or a Blueprint, or the part of one that a file holds.
#[derive(Debug)]
pub struct Class {
    /// Without its namespace. Empty for free functions, and for a script with no `class_name`.
    pub name: Name,
    /// The parent comes first. A script that extends a path has the path, as it was written.
    pub bases: Vec<Name>,
    /// `partial` is among them if other files may hold more of it, as they always may in C++.
    pub attributes: Vec<Attribute>,
    /// Properties, events, signals and constants too. An accessor with a body is also a function,
    /// named `get:NAME` or `set:NAME`.
    pub fields: Vec<Variable>,
    pub functions: Vec<Function>,
    pub place: Place,
}

/// An attribute, an annotation, a reflection macro such as `UFUNCTION`, or a modifier such as
/// `static`, `override`, `public`, `event`, `signal` or `remotesync`.
#[derive(Debug)]
pub struct Attribute {
    pub name: Name,
    pub arguments: Vec<Argument>,
}

/// A field, a parameter or a local.
#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    /// Its type's bare name. For a pointer, an array or any other generic type, that of the type
    /// innermost and last: `TArray<TObjectPtr<USoundBase>>` is `USoundBase`.
    pub class: Option<Name>,
    /// Its initial or default value.
    pub value: Option<Expr>,
    pub attributes: Vec<Attribute>,
    pub place: Place,
}

#[derive(Debug)]
pub struct Function {
    /// A constructor has its class's name, and a lambda has none.
    pub name: Name,
    pub parameters: Vec<Variable>,
    /// Named like a variable's class.
    pub returns: Option<Name>,
    pub attributes: Vec<Attribute>,
    /// `None` for a declaration.
    pub body: Option<Vec<Stmt>>,
    pub place: Place,
}

#[derive(Debug)]
pub enum Stmt {
    Eval(Expr),
    Let(Box<Variable>),
    /// Also a `switch` or `match`, as a chain, and a conditional directive such as `#if`.
    If(Box<If>),
    /// A body that may run any number of times. Its condition is an `If` inside it, and the
    /// variable of a `foreach` is a `Let` of an `Element`.
    Loop(Vec<Stmt>),
    /// A `break` or `continue` that ends a turn of the innermost loop.
    Break,
    /// Also `throw` and `yield break`.
    Return(Option<Expr>),
}

#[derive(Debug)]
pub struct If {
    pub condition: Expr,
    pub then: Vec<Stmt>,
    pub otherwise: Vec<Stmt>,
    pub place: Place,
}

/// Parentheses, `await`, `yield return`, `*`, `&`, `ref` and `out` leave only their operand.
#[derive(Debug)]
pub enum Expr {
    This,
    /// `base`, `super` or `Super`.
    Super,
    Null,
    Bool(bool),
    Number(f64),
    /// A string, with `TEXT(..)` and `nameof(..)` resolved.
    Text(Name),
    Name(Name),
    /// With `.`, `?.`, `->` or `::`.
    Member(Box<Expr>, Name),
    /// A collection and an index, which is an empty `Mix` if it is any.
    Element(Box<[Expr; 2]>),
    Call(Box<Call>),
    /// `new T(..)`, or a C++ local's constructor. The callee is the type's name, and an initialiser
    /// list is named arguments.
    New(Box<Call>),
    Assign(Box<Assign>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// A condition and its two outcomes.
    Choice(Box<[Expr; 3]>),
    /// `Cast<T>(x)`, `(T)x`, `x as T` and `x is T`: the operand if it has that class, else null.
    Cast(Name, Box<Expr>),
    Lambda(Box<Function>),
    /// Anything else, such as arithmetic or an array, with those of its parts that are not numbers.
    Mix(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    Equal,
    NotEqual,
    /// `a > b` is `b < a`, and `a <= b` is `!(b < a)`.
    Less,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Expr,
    /// The `T` of `GetComponent<T>()`, named like a variable's class.
    pub type_argument: Option<Name>,
    pub arguments: Vec<Argument>,
    /// Where the called name is.
    pub place: Place,
}

#[derive(Debug)]
pub struct Argument {
    /// For `name: value`, an attribute's `Name = value`, and a Blueprint's pin.
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Assign {
    pub target: Expr,
    /// For `++` and the compound operators other than `+=`, a `Mix`.
    pub value: Expr,
    /// `+=`, which is also how C# subscribes to an event.
    pub adds: bool,
    pub place: Place,
}
