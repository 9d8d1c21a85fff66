//! Blanks the macros that C++ cannot be parsed with, and reads those that describe a declaration.

use std::ops::Range;

use crate::code::build::{UNKNOWN, number, shrunk};
use crate::code::scan::{Mark, Prepared, Scan, Tokens, is_word};
use crate::code::{Argument, Expr};

/// How far a macro's closing bracket is looked for, so that unclosed ones cost little.
const MAX_MACRO_TOKENS: usize = 1000;

pub const TAG_DEFINITION: &str = "UE_DEFINE_GAMEPLAY_TAG";

fn is_kept(name: &str) -> bool {
    matches!(name, "UCLASS" | "USTRUCT" | "UINTERFACE" | "UFUNCTION" | "UPROPERTY")
        || name.starts_with(TAG_DEFINITION)
}

/// Whether it may stand in the midst of a declaration, and adds nothing to it.
fn is_decoration(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "UENUM",
        "UMETA",
        "UPARAM",
        "UDELEGATE",
        "PURE_VIRTUAL",
        "RESTRICT",
        "STDCALL",
        "CDECL",
        "WINAPI",
        "CALLBACK",
        "CONSTEXPR",
        "DLLEXPORT",
        "DLLIMPORT",
        "MS_ALIGN",
        "GCC_ALIGN",
        "UE_NODISCARD",
        "UE_NORETURN",
        "UE_LIFETIMEBOUND",
        "UE_EXPERIMENTAL",
        "UE_REQUIRES",
        "UE_INTERNAL",
        "OUT",
        "IN",
    ];
    const STARTS: &[&str] = &[
        "GENERATED_",
        "FORCEINLINE",
        "FORCENOINLINE",
        "UE_FORCEINLINE",
        "UE_DEPRECATED",
        "PRAGMA_",
    ];
    const ENDS: &[&str] = &["_API", "_EXPORT", "_CALL", "_CALLTYPE", "_EXTERN_C", "_PRAGMA"];
    NAMES.contains(&name)
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
}

/// Whether a name is written as macros are. Unreal's may end like `_OneParam`.
fn is_macro(name: &str) -> bool {
    let head = name.split('_').next().unwrap_or(name);
    let is_upper = |text: &str| !text.bytes().any(|byte| byte.is_ascii_lowercase() || byte >= 0x80);
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && (is_upper(name) || matches!(head, "DECLARE" | "DEFINE" | "IMPLEMENT"))
}

/// Tells the braces of classes and namespaces from those of functions and values.
#[derive(Default)]
struct Scopes {
    /// How many braces are open from the outermost function's on.
    in_code: usize,
    /// Whether the next brace opens a class or a namespace.
    heading: bool,
}

pub fn prepare(source: &str) -> Prepared {
    let mut scopes = Scopes::default();
    Scan::run(source, |scan, token| {
        let word = source.get(token.clone()).unwrap_or("");
        match word {
            "class" | "struct" | "namespace" | "extern" | "union" => scopes.heading = true,
            "(" | ";" | "=" | "enum" => scopes.heading = false,
            "{" => {
                scopes.in_code +=
                    usize::from(!std::mem::take(&mut scopes.heading) || scopes.in_code > 0)
            }
            "}" => scopes.in_code = scopes.in_code.saturating_sub(1),
            _ if word.len() > 1 && is_macro(word) => {
                return keep_macro(scan, token, scopes.in_code > 0);
            }
            _ => {}
        }
        true
    })
}

/// Says whether a macro stays. If it does not, the scan is left at its end.
fn keep_macro(scan: &mut Scan, token: Range<usize>, in_code: bool) -> bool {
    let source = scan.source;
    let name = &source[token.clone()];
    let starts_statement = b";{}:".contains(&scan.last) && !source[..token.start].ends_with("::");
    if !(is_kept(name) || is_decoration(name) || starts_statement && name.contains('_')) {
        return true;
    }
    let mut ahead = scan.tokens.clone();
    let arguments = bracketed(source, &mut ahead);
    let end = ahead.at;
    let next = ahead.next().unwrap_or(source.len()..source.len());
    let following = source.as_bytes().get(next.start).copied().unwrap_or(b'}');
    let ends_line = source[end..next.start].contains('\n');
    let stands_alone = ends_line && (is_word(following) || b"}#~[".contains(&following));
    if is_kept(name) {
        let (line, arguments) = (scan.line(token.start), arguments.unwrap_or(end..end));
        scan.prepared.marks.push(Mark { name: token, arguments, line, target: usize::MAX });
    } else if is_decoration(name) {
        // A constant may have such a name too.
        let is_operand =
            arguments.is_none() && !is_word(following) && !b"*&~}#[".contains(&following);
        if is_operand || in_code && arguments.is_some() && following == b';' {
            return true;
        }
    } else if in_code && arguments.is_some() {
        // Such a macro brings its own semicolon.
        let mut space =
            scan.prepared.text[end..next.start].iter_mut().take_while(|byte| **byte <= b' ');
        if let Some(byte) = space.find(|byte| stands_alone && **byte != b'\n') {
            *byte = b';';
        }
        return true;
    } else if !in_code
        && arguments.is_none()
        && following == b':'
        && !source[next.start..].starts_with("::")
    {
        // A macro for an access level.
        scan.tokens.at = next.end;
        return false;
    } else if !(stands_alone || arguments.is_some() && following == b';') {
        // Ahead of a name, it stands for a type.
        if arguments.is_some() && is_word(following) {
            scan.prepared.blank(token.end..end);
            scan.tokens.at = end;
        }
        return true;
    }
    scan.tokens.at = if !in_code && following == b';' && starts_statement { next.end } else { end };
    false
}

/// What is inside the brackets that come next, if any do. The tokens are left after them.
fn bracketed(source: &str, tokens: &mut Tokens) -> Option<Range<usize>> {
    let mut ahead = tokens.clone();
    let open = ahead.next().filter(|token| source.as_bytes()[token.start] == b'(')?;
    let mut depth = 1;
    let close = ahead.by_ref().take(MAX_MACRO_TOKENS).find(|token| {
        let byte = source.as_bytes()[token.start];
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })?;
    *tokens = ahead;
    Some(open.end..close.start)
}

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
