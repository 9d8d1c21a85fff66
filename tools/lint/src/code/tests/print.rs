//! A compact printed form of lowered code.

use crate::Name;
use crate::code::*;

fn list<T>(items: &[T], separator: &str, print: impl Fn(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(separator)
}

fn typed(class: Option<Name>) -> String {
    class.map(|class| format!(": {class}")).unwrap_or_default()
}

fn arguments(all: &[Argument]) -> String {
    list(all, ", ", |argument| match argument.name {
        Some(name) => format!("{name}: {}", expr(&argument.value)),
        None => expr(&argument.value),
    })
}

fn attributes(all: &[Attribute]) -> String {
    list(all, "", |attribute| match &attribute.arguments[..] {
        [] => format!("@{} ", attribute.name),
        all => format!("@{}({}) ", attribute.name, arguments(all)),
    })
}

/// A line for the class, and one for each member.
pub fn class(class: &Class) -> String {
    let bases = list(&class.bases, "", |base| format!(" < {base}"));
    let heading = format!("{}class {}{bases}", attributes(&class.attributes), class.name);
    let members = class.fields.iter().map(variable).chain(class.functions.iter().map(function));
    [heading.trim_end().to_owned()].into_iter().chain(members).collect::<Vec<_>>().join("\n")
}

fn variable(variable: &Variable) -> String {
    let value = variable.value.as_ref().map(|value| format!(" = {}", expr(value)));
    let (attributes, class) = (attributes(&variable.attributes), typed(variable.class));
    format!("{attributes}{}{class}{}", variable.name, value.unwrap_or_default())
}

fn function(function: &Function) -> String {
    let body = function.body.as_ref().map(|body| format!(" {{{}}}", block(body)));
    let (attributes, returns) = (attributes(&function.attributes), typed(function.returns));
    let parameters = list(&function.parameters, ", ", variable);
    format!("{attributes}fn {}({parameters}){returns}{}", function.name, body.unwrap_or_default())
}

pub fn block(body: &[Stmt]) -> String {
    list(body, "; ", |statement| match statement {
        Stmt::Eval(value) => expr(value),
        Stmt::Let(local) => format!("let {}", variable(local)),
        Stmt::If(test) => {
            let then = format!("if {} {{{}}}", expr(&test.condition), block(&test.then));
            match &test.otherwise[..] {
                [] => then,
                otherwise => format!("{then} else {{{}}}", block(otherwise)),
            }
        }
        Stmt::Loop(body) => format!("loop {{{}}}", block(body)),
        Stmt::Break => "break".into(),
        Stmt::Return(None) => "return".into(),
        Stmt::Return(Some(value)) => format!("return {}", expr(value)),
    })
}

fn call(call: &Call) -> String {
    let class = call.type_argument.map(|class| format!("<{class}>")).unwrap_or_default();
    format!("{}{class}({})", expr(&call.callee), arguments(&call.arguments))
}

fn expr(value: &Expr) -> String {
    match value {
        Expr::This => "This".into(),
        Expr::Super => "SUPER".into(),
        Expr::Null => "Null".into(),
        Expr::Bool(value) => value.to_string(),
        Expr::Number(value) => value.to_string(),
        Expr::Text(text) => format!("'{text}'"),
        Expr::Name(name) => name.to_string(),
        Expr::Member(owner, name) => format!("{}.{name}", expr(owner)),
        Expr::Element(parts) => format!("{}[{}]", expr(&parts[0]), expr(&parts[1])),
        Expr::Call(inner) => call(inner),
        Expr::New(inner) => format!("new {}", call(inner)),
        Expr::Assign(assign) => {
            let operator = if assign.adds { "+=" } else { "=" };
            format!("{} {operator} {}", expr(&assign.target), expr(&assign.value))
        }
        Expr::Not(operand) => format!("!{}", expr(operand)),
        Expr::Binary(operator, sides) => {
            let operator = match operator {
                Operator::And => "&&",
                Operator::Or => "||",
                Operator::Equal => "==",
                Operator::NotEqual => "!=",
                Operator::Less => "<",
            };
            format!("({} {operator} {})", expr(&sides[0]), expr(&sides[1]))
        }
        Expr::Choice(parts) => {
            format!("({} ? {} : {})", expr(&parts[0]), expr(&parts[1]), expr(&parts[2]))
        }
        Expr::Cast(class, operand) => format!("({} as {class})", expr(operand)),
        Expr::Lambda(lambda) => function(lambda),
        Expr::Mix(parts) => format!("~({})", list(parts, ", ", expr)),
    }
}
