mod cpp;
mod csharp;
mod gdscript;
mod limits;
mod print;
mod recovery;

use super::{Class, Language};
use crate::files::FileId;

fn lowered(language: Language, source: &str) -> Vec<Class> {
    let (classes, loss) = super::read::lower(source, FileId(0), language);
    assert_eq!(loss, None);
    classes
}

/// Checks a file against the printed lines of its classes.
#[track_caller]
fn assert_file(language: Language, source: &str, lines: &[&str]) {
    let printed: Vec<_> = lowered(language, source).iter().map(print::class).collect();
    assert_eq!(printed.join("\n").lines().collect::<Vec<_>>(), lines);
}

/// A file with one function, which has this body.
fn in_function(language: Language, body: &str) -> String {
    match language {
        Language::Cpp => format!("void F() {{\n{body}\n}}"),
        Language::CSharp => format!("class C {{ void F() {{\n{body}\n}} }}"),
        Language::GdScript => format!("func f():\n\t{}", body.replace('\n', "\n\t")),
    }
}

/// Checks functions' bodies against their printed forms.
#[track_caller]
fn assert_bodies(language: Language, cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        let classes = lowered(language, &in_function(language, body));
        let printed = print::block(classes[0].functions[0].body.as_ref().unwrap());
        assert_eq!(printed, *expected, "from {body}");
    }
}
