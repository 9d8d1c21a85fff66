//! Writes lowered code as one line for each function, so that a test can state what it expects.

use crate::code::{Argument, Attribute, Expr, Function, Operator, Stmt};

pub fn function(function: &Function) -> String {
    let parameters = join(&function.parameters, ", ", |parameter| parameter.name.to_string());
    let body = block(function.body.as_deref().unwrap_or_default());
    format!("{}{}({parameters}) {body}", attributes(&function.attributes), function.name)
}

pub fn attributes(attributes: &[Attribute]) -> String {
    join(attributes, "", |attribute| match &attribute.arguments[..] {
        [] => format!("{} ", attribute.name),
        list => format!("{}({}) ", attribute.name, arguments(list)),
    })
}

fn block(body: &[Stmt]) -> String {
    format!("{{{}}}", join(body, "; ", statement))
}

fn statement(statement: &Stmt) -> String {
    match statement {
        Stmt::Eval(value) => expr(value),
        Stmt::Let(local) => {
            format!("let {} = {}", local.name, join(local.value.as_slice(), "", expr))
        }
        Stmt::If(test) if test.otherwise.is_empty() => {
            format!("if {} {}", expr(&test.condition), block(&test.then))
        }
        Stmt::If(test) => format!(
            "if {} {} else {}",
            expr(&test.condition),
            block(&test.then),
            block(&test.otherwise)
        ),
        Stmt::Loop(body) => format!("loop {}", block(body)),
        Stmt::Break => "break".into(),
        Stmt::Return(None) => "return".into(),
        Stmt::Return(Some(value)) => format!("return {}", expr(value)),
    }
}

fn expr(value: &Expr) -> String {
    match value {
        Expr::This => "this".into(),
        Expr::Super => "super".into(),
        Expr::Null => "null".into(),
        Expr::Bool(value) => value.to_string(),
        Expr::Number(value) => value.to_string(),
        Expr::Text(text) => format!("'{text}'"),
        Expr::Name(name) => name.to_string(),
        Expr::Member(target, name) => format!("{}.{name}", expr(target)),
        Expr::Element(parts) => format!("{}[{}]", expr(&parts[0]), expr(&parts[1])),
        Expr::Call(call) => format!("{}({})", expr(&call.callee), arguments(&call.arguments)),
        Expr::New(call) => format!("new {}({})", expr(&call.callee), arguments(&call.arguments)),
        Expr::Assign(assign) => format!("{} = {}", expr(&assign.target), expr(&assign.value)),
        Expr::Not(operand) => format!("!{}", expr(operand)),
        Expr::Binary(operator, parts) => {
            let sign = match operator {
                Operator::And => " && ",
                Operator::Or => " || ",
                Operator::Equal => " == ",
                Operator::NotEqual => " != ",
                Operator::Less => " < ",
            };
            format!("({})", join(&parts[..], sign, expr))
        }
        Expr::Choice(parts) => {
            format!("({} ? {})", expr(&parts[0]), join(&parts[1..], " : ", expr))
        }
        Expr::Cast(class, operand) => format!("({} as {class})", expr(operand)),
        Expr::Lambda(lambda) => function(lambda),
        Expr::Mix(parts) => format!("<{}>", join(parts, ", ", expr)),
    }
}

fn arguments(arguments: &[Argument]) -> String {
    join(arguments, ", ", |argument| match argument.name {
        Some(name) => format!("{name}: {}", expr(&argument.value)),
        None => expr(&argument.value),
    })
}

fn join<T>(items: &[T], separator: &str, print: impl Fn(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(separator)
}
