//! From a file to its classes.

use std::cell::RefCell;
use std::time::Duration;

use super::kinds::Kind;
use super::lower::{Dialect, Lowering};
use super::scan::Prepared;
use super::syntax::{Grammar, Node};
use super::{Class, cpp, csharp, gdscript};
use crate::files::{FileId, Files};

/// A tree takes up to a hundred times its text's size. Written code stays under a tenth of this.
pub(super) const MAX_SOURCE_BYTES: u64 = 4 << 20;

/// Several times what the largest file needs. Only recovery from errors gets near it.
const MAX_PARSE_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cpp,
    CSharp,
    GdScript,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "cpp" | "cc" | "cxx" | "h" | "hpp" | "hh" | "hxx" | "inl" => Some(Self::Cpp),
            "cs" => Some(Self::CSharp),
            "gd" => Some(Self::GdScript),
            _ => None,
        }
    }

    fn dialect(self) -> &'static Dialect {
        match self {
            Self::Cpp => &cpp::DIALECT,
            Self::CSharp => &csharp::DIALECT,
            Self::GdScript => &gdscript::DIALECT,
        }
    }

    fn with_grammar<T>(self, work: impl FnOnce(&mut Grammar) -> T) -> T {
        thread_local!(static GRAMMARS: RefCell<[Option<Grammar>; 3]> = RefCell::default());
        GRAMMARS.with_borrow_mut(|grammars| {
            let new = || Grammar::new(&(self.dialect().grammar)());
            work(grammars[self as usize].get_or_insert_with(new))
        })
    }
}

/// A file's classes. If code was lost, the rest is returned and the file is listed as unread.
pub fn read(files: &Files, file: FileId, language: Language) -> Vec<Class> {
    let Some(text) = source(files, file) else { return Vec::new() };
    let (classes, loss) = lower(&text, file, language);
    if let Some(reason) = loss {
        files.mark_unread(file, reason);
    }
    classes
}

/// Reads and parses as `read` does, and no more, as a benchmark's baseline. Gives the line count.
pub fn parse_only(files: &Files, file: FileId, language: Language) -> usize {
    let Some(text) = source(files, file) else { return 0 };
    let prepared = (language.dialect().prepare)(&text);
    let tree = language.with_grammar(|grammar| grammar.parse(&prepared.text, MAX_PARSE_TIME));
    tree.map_or(0, |tree| tree.root_node().end_position().row)
}

fn source(files: &Files, file: FileId) -> Option<String> {
    if files.or_unread(file, files.open(file)?.metadata())?.len() > MAX_SOURCE_BYTES {
        files.mark_unread(file, format!("it is over {} MiB of code", MAX_SOURCE_BYTES >> 20));
        return None;
    }
    files.text(file)
}

/// The classes, and what was lost, if anything.
pub(super) fn lower(text: &str, file: FileId, language: Language) -> (Vec<Class>, Option<String>) {
    let dialect = language.dialect();
    let prepared = (dialect.prepare)(text);
    let syntax = language.with_grammar(|grammar| {
        let tree = grammar.parse(&prepared.text, MAX_PARSE_TIME)?;
        Some(grammar.flatten(tree, text))
    });
    let Some(syntax) = syntax else {
        let reason = format!("it took over {} s to parse", MAX_PARSE_TIME.as_secs());
        return (Vec::new(), Some(reason));
    };
    let mut lowering = Lowering::new(file, dialect, &prepared);
    (dialect.file)(&mut lowering, syntax.root());
    if let Some(line) = syntax.has_errors.then(|| lost_call(syntax.root(), &prepared)).flatten() {
        lowering.lose(line, "has a syntax error");
    }
    if let Some(line) = prepared.dropped_line {
        lowering.lose(line, "is in a directive's arm that cannot be read beside the first");
    }
    lowering.finish()
}

/// The line of the first call or function that an error kept out of the result.
fn lost_call(root: Node, prepared: &Prepared) -> Option<u32> {
    let mut broken_until = 0;
    let lost = root.subtree().find(|node| {
        if node.kind() == Kind::Error {
            broken_until = broken_until.max(node.end());
        }
        node.kind() == Kind::Identifier
            && node.start() < broken_until
            && !node.was_read()
            && prepared.text.get(node.end()) == Some(&b'(')
            // Otherwise it is a macro, which would not have been followed anyway.
            && node.text().bytes().any(|byte| byte.is_ascii_lowercase())
    });
    lost.map(Node::line)
}
