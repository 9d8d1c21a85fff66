//! Blanks the macros that C++ cannot be parsed with, and notes those that describe a declaration.

use std::ops::Range;

use crate::code::scan::{Mark, Prepared, Scan, Tokens, is_word};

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
    let is_declarer = || ["DECLARE_", "DEFINE_", "IMPLEMENT_"].iter().any(|s| name.starts_with(s));
    let is_upper = |text: &str| !text.bytes().any(|byte| byte.is_ascii_lowercase() || byte >= 0x80);
    name.starts_with(|c: char| c.is_ascii_uppercase()) && (is_upper(name) || is_declarer())
        || is_assertion(name)
}

fn is_assertion(name: &str) -> bool {
    matches!(name, "check" | "checkf" | "checkSlow" | "checkNoEntry" | "verify" | "verifyf")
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
    let mut previous = "";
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
            _ => {}
        }
        let before = std::mem::replace(&mut previous, word);
        let in_code = scopes.in_code > 0;
        match word {
            "TEXT" => unwrap_text(scan, token),
            _ if is_unparsable(scan, before, word, in_code) => false,
            _ if word.len() > 1 && is_macro(word) => keep_macro(scan, token, in_code),
            _ => true,
        }
    })
}

/// Leaves only the string of `TEXT("..")`, since the grammar can join strings but not calls.
fn unwrap_text(scan: &mut Scan, token: Range<usize>) -> bool {
    if scan.source[token.end..].starts_with("(\"")
        && let Some(inner) = bracketed(scan.source, &mut scan.tokens)
    {
        scan.prepared.blank(token.start..inner.start);
        scan.prepared.blank(inner.end..inner.end + 1);
    }
    true
}

/// Whether a token is valid C++ that the grammar lacks, and that the meaning can do without.
fn is_unparsable(scan: &mut Scan, before: &str, word: &str, in_code: bool) -> bool {
    let mut ahead = scan.tokens.clone();
    let source = scan.source;
    let mut next = || ahead.next().and_then(|token| source.get(token)).unwrap_or("");
    let is_name = |word: &str| word.bytes().next().is_some_and(is_word);
    match (before, word) {
        ("new", "const") | (_, "__cdecl" | "__stdcall") => true,
        // `a->*b`, and `new T*[n]`.
        (_, "*") => {
            source[..scan.tokens.at].ends_with("->*") || source[scan.tokens.at..].starts_with('[')
        }
        // A macro's empty argument.
        (_, ",") => next() == ")",
        // A bit field's width, which cannot be followed by a value.
        (_, ":") if !in_code && next().starts_with(|c: char| c.is_ascii_digit()) => {
            scan.tokens = ahead;
            true
        }
        // `if ensure(x)`, whose brackets come with the macro.
        ("if", _) => word.starts_with("ensure"),
        ("class" | "struct", _) if is_macro(word) => {
            let name = next();
            is_name(name) && name != "final" && matches!(next(), ":" | "{" | "final")
        }
        (";" | "{" | "}" | "", _) if !in_code && is_name(word) && !is_macro(word) => {
            skip_lone_call(scan)
        }
        // A macro ahead of a type and a name.
        _ if !in_code && word.contains('_') && is_macro(word) => {
            let class = next();
            is_name(class) && !matches!(class, "const" | "operator") && is_name(next())
        }
        _ => false,
    }
}

/// Passes the brackets of a macro in lower case that has a line to itself, outside any function.
/// Left there, it would swallow the next declaration.
fn skip_lone_call(scan: &mut Scan) -> bool {
    let mut ahead = scan.tokens.clone();
    let Some(inner) = bracketed(scan.source, &mut ahead) else { return false };
    let Some(next) = ahead.next() else { return false };
    let word = scan.source.get(next.clone()).unwrap_or("");
    let is_alone = scan.source[inner.end..next.start].contains('\n')
        && word.bytes().all(is_word)
        && !matches!(word, "const" | "noexcept" | "override" | "requires" | "throw" | "try");
    if is_alone {
        scan.tokens.at = inner.end + 1;
    }
    is_alone
}

/// Says whether a macro stays. If it does not, the scan is left at its end.
fn keep_macro(scan: &mut Scan, token: Range<usize>, in_code: bool) -> bool {
    let source = scan.source;
    let name = &source[token.clone()];
    let starts_statement = b";{}:".contains(&scan.last) && !source[..token.start].ends_with("::");
    let may_be_statement = match in_code {
        true => {
            (starts_statement || scan.last == b')') && (name.contains('_') || is_assertion(name))
        }
        false => starts_statement && name.contains('_'),
    };
    if !(may_be_statement || is_kept(name) || is_decoration(name)) {
        return true;
    }
    let mut ahead = scan.tokens.clone();
    let arguments = bracketed(source, &mut ahead);
    let end = ahead.at;
    let next = ahead.next().unwrap_or(source.len()..source.len());
    let following = source.as_bytes().get(next.start).copied().unwrap_or(b'}');
    let ends_line = source[end..next.start].contains('\n') || next.is_empty();
    let stands_alone = ends_line && (is_word(following) || b"}#~[".contains(&following));
    if is_kept(name) {
        let (line, arguments) = (scan.line(token.start), arguments.unwrap_or(end..end));
        scan.prepared.marks.push(Mark { name: token, arguments, line, target: usize::MAX });
    } else if name == "PURE_VIRTUAL" && following != b';' {
        // It stands for a body, so it ends the declaration.
        scan.prepared.blank(token.start..end);
        scan.prepared.text[token.start] = b';';
        scan.tokens.at = end;
        return true;
    } else if is_decoration(name) {
        // A constant may have such a name too.
        let is_operand =
            arguments.is_none() && !is_word(following) && !b"*&~}#[".contains(&following);
        if is_operand || in_code && arguments.is_some() && b";)".contains(&following) {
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
    } else if in_code && !starts_statement {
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
