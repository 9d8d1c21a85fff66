//! The arguments of Unreal's reflection macros, which are not C++.

use crate::code::build::{UNKNOWN, number, shrunk};
use crate::code::scan::Tokens;
use crate::code::{Argument, Expr};

/// The arguments of a macro such as `UPROPERTY`, where quotes make no difference.
pub fn arguments(text: &str) -> Vec<Argument> {
    let mut items = vec![Vec::new()];
    let mut depth = 0;
    for word in Tokens::new(text).filter_map(|token| text.get(token)) {
        depth += i32::from(word == "(") - i32::from(word == ")");
        match items.last_mut() {
            Some(item) if word != "," || depth > 0 => item.push(word),
            _ => items.push(Vec::new()),
        }
    }
    let value = |words: &[&str]| match *words {
        [word @ ("true" | "false")] => Expr::Bool(word == "true"),
        [word] if word.starts_with(|c: char| c.is_ascii_digit()) => number(word),
        [word] | ["TEXT", "(", word, ")"] | [.., ":", ":", word] => {
            Expr::Name(word.trim_matches('"').into())
        }
        _ => UNKNOWN,
    };
    shrunk(items.iter().filter(|item| !item.is_empty()).map(|item| match &item[..] {
        [name, "=", rest @ ..] => Argument { name: Some((*name).into()), value: value(rest) },
        words => Argument { name: None, value: value(words) },
    }))
}
