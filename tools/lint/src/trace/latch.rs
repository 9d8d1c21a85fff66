//! Tests that let a repeated call through only once.

use crate::Name;
use crate::code::{Expr, Stmt};

/// Whether a function sets what one of its tests reads, as in "if not open: open", a cooldown, or
/// a list that it empties. Counting something down does not stop a second call.
pub fn is_latch(test: &Expr, body: &[Stmt]) -> bool {
    body.iter().any(|statement| match statement {
        Stmt::Eval(Expr::Assign(assign)) => {
            let is_counted = |flag| {
                assign.adds
                    || reads(&assign.value, flag)
                    || matches!(&assign.value, Expr::Mix(parts) if parts.is_empty())
            };
            variable(&assign.target).is_some_and(|flag| reads(test, flag) && !is_counted(flag))
        }
        Stmt::Eval(Expr::Call(call)) => match &call.callee {
            Expr::Member(list, method)
                if matches!(method.as_str(), "Empty" | "Reset" | "Clear" | "clear") =>
            {
                variable(list).is_some_and(|flag| reads(test, flag))
            }
            _ => false,
        },
        Stmt::If(branch) => is_latch(test, &branch.then) || is_latch(test, &branch.otherwise),
        _ => false,
    })
}

/// Whether a handler destroys its object, so that later messages find none.
pub fn destroys(body: &[Stmt]) -> bool {
    body.iter().any(|statement| {
        let Stmt::Eval(Expr::Call(call)) = statement else { return false };
        let is_own = matches!(call.callee, Expr::Name(_)) && call.arguments.is_empty();
        call.callee.word().is_some_and(|name| {
            name == "Despawn" || is_own && (name == "queue_free" || name == "Destroy")
        })
    })
}

fn reads(expression: &Expr, flag: Name) -> bool {
    let mut is_read = false;
    expression.visit(&mut |part| is_read |= variable(part) == Some(flag));
    is_read
}

fn variable(expression: &Expr) -> Option<Name> {
    match expression {
        Expr::Member(replicated, member) if *member == "Value" => variable(replicated),
        Expr::Name(name) | Expr::Member(_, name) => Some(*name),
        _ => None,
    }
}
