//! From a file to its classes.

use std::cell::RefCell;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::kinds::Kind;
use super::lower::{Dialect, Lowering};
use super::scan::{Prepared, Tokens, is_word};
use super::syntax::{Grammar, Node};
use super::{Class, cpp, csharp, gdscript};
use crate::files::{FileId, Files};

/// A tree is many times the size of its text, and each thread holds one. Even a generated binding
/// seldom passes half a mebibyte.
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
        Some(grammar.flatten(tree, prepared.rewritten.as_deref().unwrap_or(text)))
    });
    let Some(syntax) = syntax else {
        let reason = format!("it took over {} s to parse", MAX_PARSE_TIME.as_secs());
        return (Vec::new(), Some(reason));
    };
    let mut lowering = Lowering::new(file, dialect, &prepared);
    if let Some((line, reason)) = prepared.loss {
        lowering.lose(line, reason);
    }
    (dialect.file)(&mut lowering, syntax.root());
    if let Some(line) = syntax.has_errors.then(|| lost_call(syntax.root(), &prepared)).flatten() {
        lowering.lose(line, "has a syntax error");
    }
    // An error in C++ is mostly a macro's doing. Any other may have spoiled a declaration.
    if syntax.has_errors
        && language != Language::Cpp
        && let Some(error) = syntax.root().subtree().find(|node| node.kind() == Kind::Error)
    {
        lowering.lose(error.line(), "has a syntax error");
    }
    lowering.finish()
}

/// The line of the first call or function that an error kept out of the result.
///
/// It is sought in the text, since an error may hide its tokens from the tree.
fn lost_call(root: Node, prepared: &Prepared) -> Option<u32> {
    const KEYWORDS: &[&str] = &[
        "if", "elif", "for", "foreach", "while", "switch", "return", "catch", "using", "lock",
        "new", "sizeof", "typeof", "base", "this", "super", "func", "not", "and", "or", "void",
    ];
    // A name that lies loose in an error is read, but not as a call.
    let is_loose = |node: &Node| node.parent().is_some_and(|parent| parent.kind() == Kind::Error);
    let read = root.subtree().filter(|node| node.was_read() && !is_loose(node));
    let read: FxHashSet<_> = read.map(Node::end).collect();
    let mut searched = 0;
    root.subtree().filter(|node| node.kind() == Kind::Error).find_map(|error| {
        if error.start() < searched {
            return None;
        }
        searched = error.end();
        // Without its arguments, a call has been taken for a plain name.
        if let [.., last] = prepared.text.get(..error.start())?
            && is_word(*last)
            && prepared.text.get(error.start()) == Some(&b'(')
        {
            return Some(error.line());
        }
        let text = String::from_utf8_lossy(prepared.text.get(error.start()..error.end())?);
        let lost = Tokens::new(&text).find(|token| {
            let (word, end) = (text.get(token.clone()).unwrap_or(""), error.start() + token.end);
            prepared.text.get(end) == Some(&b'(')
                && !read.contains(&end)
                && !KEYWORDS.contains(&word)
                // Otherwise it is a macro, which would not have been followed anyway.
                && word.contains(char::is_lowercase)
        })?;
        Some(error.line() + text[..lost.start].matches('\n').count() as u32)
    })
}
