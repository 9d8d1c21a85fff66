use std::time::Duration;

use super::{in_function, print};
use crate::code::Language::{self, CSharp, Cpp, GdScript};
use crate::code::read::{MAX_SOURCE_BYTES, lower};
use crate::code::syntax::Grammar;
use crate::code::{Expr, Function, MAX_DEPTH, Stmt, csharp, parse_only, read};
use crate::files::{FileId, Files};

const LONG: usize = 600;

fn function_depth(function: &Function) -> usize {
    block_depth(function.body.as_deref().unwrap_or_default())
}

fn block_depth(body: &[Stmt]) -> usize {
    let depths = body.iter().map(|statement| match statement {
        Stmt::Eval(value) | Stmt::Return(Some(value)) => depth(value),
        Stmt::Let(local) => local.value.as_ref().map_or(0, depth),
        Stmt::If(test) => {
            depth(&test.condition).max(block_depth(&test.then)).max(block_depth(&test.otherwise))
        }
        Stmt::Loop(body) => block_depth(body),
        Stmt::Break | Stmt::Return(None) => 0,
    });
    depths.max().map_or(0, |deepest| deepest + 1)
}

fn depth(value: &Expr) -> usize {
    let deepest = |parts: &[Expr]| parts.iter().map(depth).max().unwrap_or(0);
    1 + match value {
        Expr::Member(inner, _) | Expr::Not(inner) | Expr::Cast(_, inner) => depth(inner),
        Expr::Element(parts) | Expr::Binary(_, parts) => deepest(&parts[..]),
        Expr::Choice(parts) => deepest(&parts[..]),
        Expr::Mix(parts) => deepest(parts),
        Expr::Call(call) | Expr::New(call) => {
            call.arguments.iter().map(|a| depth(&a.value)).fold(depth(&call.callee), usize::max)
        }
        Expr::Assign(assign) => depth(&assign.target).max(depth(&assign.value)),
        Expr::Lambda(lambda) => function_depth(lambda),
        _ => 0,
    }
}

/// Checks a body's depth, and gives its count of calls to `go` and what was lost.
fn lower_within_depth(language: Language, body: &str) -> (usize, Option<String>) {
    let (classes, loss) = lower(&in_function(language, body), FileId(0), language);
    let deepest = classes.iter().flat_map(|class| &class.functions).map(function_depth).max();
    assert!(deepest <= Some(MAX_DEPTH), "{deepest:?} in {body:.60}");
    (classes.iter().map(|class| print::class(class).matches("go(").count()).sum(), loss)
}

#[test]
fn long_chains_keep_every_call() {
    let anywhere = [
        ("a", ".go()", ";"),
        ("x = a", " + go()", ";"),
        ("x = a", " && go() <= 1", ";"),
        ("x = ", "go(", &format!("{};", ")".repeat(LONG))),
    ];
    let braced = [
        ("", "if (a) go(); else ", "{}"),
        ("switch (a) {", "case 1: if (b) break; go(); break; ", "}"),
        ("x = ", "a ? go() : ", "b;"),
        ("", "\n#if A\ngo();\n#endif\n", ""),
    ];
    let own = [
        (Cpp, ("switch (a) {", "case 1: go(); ", "}")),
        (CSharp, ("a", "?.go()", ";")),
        (CSharp, ("x = a switch {", "1 => go(), ", "};")),
        (GdScript, ("if a: pass", "\nelif b: go()", "")),
        (GdScript, ("match a:", "\n\t1: go()", "")),
    ];
    let cases = [Cpp, CSharp, GdScript].into_iter().flat_map(|l| anywhere.map(|case| (l, case)));
    let cases = cases.chain([Cpp, CSharp].into_iter().flat_map(|l| braced.map(|case| (l, case))));
    for (language, (start, link, end)) in cases.chain(own) {
        let body = format!("{start}{}{end}", link.repeat(LONG));
        assert_eq!(lower_within_depth(language, &body), (LONG, None), "{language:?}: {link}");
    }
}

#[test]
fn deep_blocks_are_cut_short_and_reported() {
    let nests = [
        (Cpp, "if (a <= b) { go(); ", "}"),
        (Cpp, "go([] { ", "});"),
        (Cpp, "go();\n#if A\n", "\n#endif\n"),
        (Cpp, "switch (a) { case 1: go(); if (b) break; ", "}"),
        (CSharp, "while (a) { go(); ", "}"),
        (CSharp, "foreach (var a in b) { go(); ", "}"),
        (CSharp, "go(() => { ", "});"),
    ];
    let nests = nests.map(|(l, open, close)| (l, open.repeat(LONG) + &close.repeat(LONG)));
    let indented = (0..LONG).map(|level| format!("{}if go():\n", " ".repeat(level)));
    for (language, body) in nests.into_iter().chain([(GdScript, indented.collect())]) {
        let (calls, loss) = lower_within_depth(language, &body);
        assert!((12..LONG).contains(&calls), "{calls} in {body:.60}");
        assert!(loss.unwrap().ends_with("is nested too deeply"), "{body:.60}");
    }
}

#[test]
fn scrambled_code_lowers_within_the_depth() {
    let words: Vec<_> = "class A struct func var if else elif for in while switch match case default \
        break return new is not as go go( ( ) { } [ ] < > , ; : :: . ?. -> => = == ! && ? $ % @ ' \" \
        R\"( /* */ // \\ é 1 1' \n \n\t \n#if \n#else \n#endif UPROPERTY( TEXT(\" A_API A_B( sync"
        .split(' ')
        .collect();
    let mut state = 1_u64;
    for _ in 0..300 {
        let mut text = String::new();
        for _ in 0..40 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            text.push_str(words[(state >> 33) as usize % words.len()]);
            text.push_str(if state >> 62 == 0 { "" } else { " " });
        }
        for language in [Cpp, CSharp, GdScript] {
            lower_within_depth(language, &text);
        }
    }
}

#[test]
fn a_parser_that_ran_out_of_time_starts_afresh() {
    let mut grammar = Grammar::new(&(csharp::DIALECT.grammar)());
    assert!(grammar.parse("class A { ".repeat(LONG).as_bytes(), Duration::ZERO).is_none());
    assert!(
        !grammar.parse(b"class A {}", Duration::from_secs(3600)).unwrap().root_node().has_error()
    );
}

#[test]
fn a_file_past_the_size_limit_is_left_unread() {
    let folder = tempfile::tempdir().unwrap();
    let padded = |size| format!("class A {{}}\n{}", " ".repeat(size as usize - 11));
    std::fs::write(folder.path().join("a.cs"), padded(MAX_SOURCE_BYTES)).unwrap();
    std::fs::write(folder.path().join("b.cs"), padded(MAX_SOURCE_BYTES + 1)).unwrap();
    let files = Files::list(folder.path());
    let [fits, too_big] = ["a.cs", "b.cs"].map(|path| files.find(path).unwrap());
    assert_eq!((read(&files, fits, CSharp).len(), parse_only(&files, fits, CSharp)), (1, 1));
    assert!(read(&files, too_big, CSharp).is_empty());
    assert_eq!(files.unread(), [("b.cs".into(), "it is over 4 MiB of code".into())]);
}
