use super::{assert_bodies, assert_file, print};
use crate::code::Language::{self, CSharp, Cpp, GdScript};
use crate::code::read::lower;
use crate::code::{Expr, Stmt};
use crate::files::FileId;

fn printed(language: Language, source: &str) -> (String, Option<String>) {
    let (classes, loss) = lower(source, FileId(0), language);
    (classes.iter().map(print::class).collect::<Vec<_>>().join("\n"), loss)
}

#[test]
fn macros_that_stand_for_syntax_are_read() {
    assert_bodies(
        Cpp,
        &[
            ("check(A)\n B->Go();", "check(A); B.Go()"),
            ("if (A) LOG_IT(B)\n C.Go();", "if A {LOG_IT(B)}; C.Go()"),
            ("if ensure(A) { Go(); }", "if A {Go()}"),
            ("Go(TEXT(\"a\") TEXT(\"b\"));", "Go('ab')"),
            ("if (SAFE_CALL(Go())) return;", "if SAFE_CALL(Go()) {return}"),
            ("(A->*B)(new const C(1));", "A.B(new C(1))"),
        ],
    );
    let source = "
        class MY_DLL A : public B {
            MY_BOILERPLATE(A)
        PACKAGE_SCOPE:
            uint8 bOn : 1 = true;
            virtual void F() PURE_VIRTUAL(, )
            MY_INLINE void G() {}
        };
        IMPLEMENT_MODULE(A, A)";
    let lines = [
        "@partial class A < B",
        "@private bOn: uint8 = true",
        "@private @virtual fn F()",
        "@private fn G() {}",
    ];
    assert_file(Cpp, source, &lines);
}

#[test]
fn blocks_that_share_a_line_keep_their_lines() {
    assert_bodies(
        GdScript,
        &[
            ("for a in b: if a: c()\nd()", "loop {let a = b[~()]; if a {c()}}; d()"),
            ("for a in b: if a:\n\tc()\nd()", "loop {let a = b[~()]; if a {c()}}; d()"),
        ],
    );
    let classes = super::lowered(GdScript, "func f():\n\tif a: if b: c()\n\td.\\\n\t\te()");
    let Some([Stmt::If(test), Stmt::Eval(Expr::Call(call))]) =
        classes[0].functions[0].body.as_deref()
    else {
        panic!("{classes:?}");
    };
    assert_eq!((test.place.line, call.place.line), (2, 4));
}

#[test]
fn an_error_spares_the_rest_of_its_class() {
    let cases = [
        (Cpp, "class A : public B { void F() { int = = 3; One(); } ?? void G() { Two(); } };"),
        (Cpp, "void A::F() { One(); }\nodd_macro(a b, +)\nvoid A::G() { Two(); }"),
        (CSharp, "class A : B { void F() { int = = 3; One(); } ?? void G() { Two(); } }"),
        (GdScript, "class_name A\nfunc F():\n\tvar = = 3\n\tOne()\nfunc G():\n\tTwo()"),
    ];
    for (language, source) in cases {
        let (text, _) = printed(language, source);
        assert!(
            ["class A", "One()", "fn G() {Two()}"].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn a_call_is_either_kept_or_reported() {
    let cases = [
        (Cpp, "class A : public B { void F() { if (X) { Y = 1; } Play(S); } int Z; };"),
        (Cpp, "void A::F() { for (auto X : Y) { Go([&] { Z(); }); } Play(S); }"),
        (CSharp, "namespace N { class A { [B] void F() { if (x) { y = 1; } s.Play(c); } } }"),
        (GdScript, "func f(a):\n\tif a[0]:\n\t\tb = {1: 2}\n\ts.Play(c)\n"),
    ];
    for (language, source) in cases {
        for (at, _) in source.match_indices(|c: char| "(){}[];:=".contains(c)) {
            let broken = format!("{} {}", &source[..at], &source[at + 1..]);
            let (text, loss) = printed(language, &broken);
            assert!(
                text.contains("Play") || loss.is_some() || !broken.contains("Play("),
                "{broken}\n{text}"
            );
        }
    }
}

#[test]
fn lost_code_is_reported_by_line() {
    let loss = printed(Cpp, "void F() { A(); }\n}\nif (B) Play();").1;
    assert_eq!(loss.unwrap(), "line 3 is outside any function, after a syntax error");
    let loss = printed(
        CSharp,
        "class C { void F() {\n#if A\nif (a) {\n#else\nif (b) { B();\n#endif\n} } }",
    )
    .1;
    assert_eq!(
        loss.unwrap(),
        "line 4 is in a directive's arm that cannot be read beside the first"
    );
}
